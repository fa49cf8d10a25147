# Orthocast on one machine, at localhost:50051 and :8080. docs/deployment.md says how to start it.
name: orthocast

x-confined: &confined
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped

x-service: &service
  <<: *confined
  image: ${ORTHOCAST_IMAGE:-localhost/orthocast:0.2.0}
  mem_limit: 4g
  stop_grace_period: 60s
  depends_on: [minio]
  volumes: ["witness:/var/lib/orthocast"]
  environment:
    ORTHOCAST_LISTEN: 0.0.0.0:50051
    ORTHOCAST_HTTP_LISTEN: 0.0.0.0:8080
    ORTHOCAST_METRICS_LISTEN: 0.0.0.0:9464
    ORTHOCAST_PEERS: >-
      {"ingestion": "ingestion:50051", "effects": "effects:50051", "trainer": "trainer:50051",
      "prediction": "prediction:50051", "applicability": "applicability:50051",
      "matching": "matching:50051", "lineage": "lineage:50051"}
    ORTHOCAST_ADMIN_KEY: ${ORTHOCAST_ADMIN_KEY:?make one with openssl rand -hex 32}
    ORTHOCAST_TRUSTED_NETWORK: "true" # no traffic leaves this machine
    ORTHOCAST_STORE: s3://orthocast
    ORTHOCAST_STORE_WITNESS: /var/lib/orthocast/store-was-made
    ORTHOCAST_S3_ENDPOINT: http://minio:9000
    ORTHOCAST_S3_ACCESS_KEY: orthocast
    ORTHOCAST_S3_SECRET_KEY: &minio-password ${MINIO_PASSWORD:?make one with openssl rand -hex 32}
    ORTHOCAST_INPUT_BUCKETS: ${ORTHOCAST_INPUT_BUCKETS:-}
    # Below the server's defaults, to go with mem_limit, which is also its budget of memory.
    ORTHOCAST_MAX_UPLOAD_BYTES: 536870912
    ORTHOCAST_MAX_DECOMPRESSED_BYTES: 1073741824
  healthcheck:
    test:
      - CMD
      - python
      - -c
      - import urllib.request as r; r.urlopen("http://127.0.0.1:9464/readyz")
    interval: 10s
    start_period: 2m

services:
  ingestion: { <<: *service, command: [orthocast-server, ingestion] }
  effects: { <<: *service, command: [orthocast-server, effects] }
  trainer: { <<: *service, command: [orthocast-server, trainer] }
  prediction:
    <<: *service
    command: [orthocast-server, prediction]
    ports: ["127.0.0.1:8080:8080"] # it passes the other verbs to its peers
  applicability: { <<: *service, command: [orthocast-server, applicability] }
  matching: { <<: *service, command: [orthocast-server, matching] }
  lineage: { <<: *service, command: [orthocast-server, lineage] }

  gateway:
    <<: *confined
    image: docker.io/library/traefik:v3.7.1
    user: "65534:65534"
    command:
      - --entrypoints.grpc.address=0.0.0.0:50051
      # The default would cut off any upload that takes over a minute.
      - --entrypoints.grpc.transport.respondingtimeouts.readtimeout=1h
      - --providers.file.filename=/etc/traefik/routes.yml
      - --global.checknewversion=false
      - --global.sendanonymoususage=false
    volumes: ["./deploy/gateway.yml:/etc/traefik/routes.yml:ro"]
    ports: ["127.0.0.1:50051:50051"]

  minio:
    <<: *confined
    image: ${MINIO_IMAGE:-docker.io/pgsty/silo:RELEASE.2026-11-12T00-00-00Z}
    command: [server, /data, --address=0.0.0.0:9000, --certs-dir=/tmp/certs, --quiet]
    environment:
      MINIO_ROOT_USER: orthocast
      MINIO_ROOT_PASSWORD: *minio-password
      MINIO_BROWSER: "off"
      MINIO_UPDATE: "off"
      MINIO_CALLHOME_ENABLE: "off"
    volumes: ["store:/data"]
    ports: ["127.0.0.1:9000:9000"] # for backups

  prometheus:
    <<: *confined
    image: docker.io/prom/prometheus:v3.5.0
    command:
      - --config.file=/etc/prometheus/prometheus.yml
      - --storage.tsdb.path=/prometheus
      - --web.listen-address=0.0.0.0:9090
    volumes: ["./deploy/prometheus:/etc/prometheus:ro", "metrics:/prometheus"]
    ports: ["127.0.0.1:9090:9090"]

  grafana:
    <<: *confined
    image: docker.io/grafana/grafana:12.2.0
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?make one with openssl rand -hex 32}
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
      GF_NEWS_NEWS_FEED_ENABLED: "false"
      GF_SECURITY_DISABLE_GRAVATAR: "true"
      GF_SNAPSHOTS_EXTERNAL_ENABLED: "false"
      GF_PLUGINS_PREINSTALL_DISABLED: "true"
      GF_PLUGINS_PUBLIC_KEY_RETRIEVAL_DISABLED: "true"
    volumes:
      - ./deploy/grafana/datasource.yml:/etc/grafana/provisioning/datasources/orthocast.yml:ro
      - ./deploy/grafana/provider.yml:/etc/grafana/provisioning/dashboards/orthocast.yml:ro
      - ./deploy/grafana/dashboard.json:/etc/grafana/dashboards/orthocast.json:ro
      - grafana:/var/lib/grafana
    ports: ["127.0.0.1:3000:3000"]

volumes:
  store:
  witness: # tells a store that was lost from one that was never made
  metrics:
  grafana:
