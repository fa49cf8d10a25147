# A deployment per service behind the Gateway API, with Dask and the Prometheus operator.
split: true
services:
  default: { replicas: 1 }
  prediction:
    replicas: 2
    autoscaling: { enabled: true, maxReplicas: 10 }
  trainer:
    resources:
      limits: { memory: 16Gi }
dask: { enabled: true, workers: 1 }
grpcRoute:
  enabled: true
  parentRefs: [{ name: internal, namespace: gateways }]
  hostnames: [orthocast.example.org]
httpIngress: { enabled: true, host: page.example.org, tlsSecret: orthocast-public }
networkPolicy: { gatewayNamespace: gateways, prometheusNamespace: monitoring }
monitoring:
  serviceMonitor: true
  rules: true
  dashboard: true
  labels: { release: prometheus }
