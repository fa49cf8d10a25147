image:
  repository: localhost/orthocast # no image is published: build it, and push it to your registry
  tag: "" # the chart's appVersion
  pullPolicy: IfNotPresent
  pullSecrets: []

# false: one deployment runs every service. true: a deployment for each, which callers reach
# through `ingress` or `grpcRoute`.
split: false

services:
  default:
    replicas: 2 # the least, if it autoscales
    autoscaling: { enabled: false, maxReplicas: 6, cpuPercent: 70 }
    resources:
      requests: { cpu: 500m, memory: 1Gi }
      limits: { memory: 4Gi }
  # With `split`, a service's name holds what it changes: `trainer: { replicas: 1 }`.

# Any other ORTHOCAST_ variable, without the prefix. These two are below the server's defaults,
# to go with the memory limit, which is also the default MEMORY_BYTES.
settings:
  MAX_UPLOAD_BYTES: 536870912
  MAX_DECOMPRESSED_BYTES: 1073741824

# Authentication is always on.
auth:
  adminKey: true # false retires it, and leaves API keys and OIDC
  existingSecret: "" # holds admin-key; else one is generated
  oidc: {} # issuer, audience, roles and, if not "groups", claim

tls:
  enabled: true # false only where a mesh encrypts the traffic
  existingSecret: "" # holds tls.crt, tls.key and ca.crt; else they are generated
  mutual: false # callers need a certificate that ca.crt signs

s3:
  endpoint: "" # the URL of an outside store; without one, the chart runs MinIO
  bucket: orthocast
  create: true # an install makes the store; false to restore a backup into it instead
  region: us-east-1
  identity: keys # or the service account's, with no secret: web-identity (IRSA) or pod-identity
  stsEndpoint: "" # the token service, for web-identity
  existingSecret: "" # holds access-key and secret-key; for MinIO, they can be generated
  caSecret: "" # holds ca.crt, if a private authority signs the outside endpoint
  inputBuckets: {} # project → the list of s3://bucket/folder on this store that it may read

minio:
  image: docker.io/pgsty/silo:RELEASE.2026-11-12T00-00-00Z
  size: 50Gi
  storageClass: ""
  resources:
    requests: { cpu: 250m, memory: 512Mi }
    limits: { memory: 2Gi }

# Runs the shards of long work on a Dask cluster of its own.
dask:
  enabled: false
  workers: 2
  threads: 2 # of each worker
  existingSecret: "" # as tls.existingSecret, but from an authority that signs nothing else
  workerResources:
    requests: { cpu: "2", memory: 2Gi }
    limits: { memory: 4Gi }
  schedulerResources:
    requests: { cpu: 250m, memory: 512Mi }
    limits: { memory: 4Gi }

ingress:
  enabled: false
  className: ""
  host: ""
  tlsSecret: "" # the certificate that callers see
  annotations: {} # must make the controller speak gRPC to the pods
  serviceAnnotations: {} # for controllers that read that from the Services

# The same, for HTTP and the page. It needs a host of its own.
httpIngress:
  enabled: false
  className: ""
  host: ""
  tlsSecret: ""
  annotations: {}
  serviceAnnotations: {}

grpcRoute:
  enabled: false
  parentRefs: []
  hostnames: []
  caConfigMap: "" # holds a copy of ca.crt, for a gateway that cannot read it from the TLS secret

networkPolicy:
  enabled: true
  clients: # who may call, as NetworkPolicy peers
    - podSelector: {} # this namespace
  gatewayNamespace: "" # needed with an Ingress or `grpcRoute`
  prometheusNamespace: "" # needed with monitoring.serviceMonitor

monitoring:
  serviceMonitor: false
  rules: false # a PrometheusRule with the alerts
  dashboard: false # a ConfigMap for Grafana's sidecar
  labels: {} # by which your Prometheus selects the first two

serviceAccount:
  create: false
  name: "" # the release's if it is created; else one that exists, or the namespace's default
  annotations: {}

# Of every pod and container. Set a key to null to drop it, as OpenShift needs for the three ids.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: { type: RuntimeDefault }
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: { drop: [ALL] }

# For the servers and Dask, as Kubernetes writes them.
extraEnv: []
extraEnvFrom: []
extraVolumes: []
extraVolumeMounts: []

podAnnotations: {}
nodeSelector: {}
tolerations: []
