# Written by scripts/write_routes.py. Traefik's routes for Compose.
http:
  routers:
    ingestion: {rule: PathPrefix(`/orthocast.v1.IngestionService/`), service: ingestion}
    effects: {rule: PathPrefix(`/orthocast.v1.EffectsService/`), service: effects}
    trainer: {rule: PathPrefix(`/orthocast.v1.TrainerService/`), service: trainer}
    prediction: {rule: PathPrefix(`/orthocast.v1.PredictionService/`) || PathPrefix(`/orthocast.v1.ReportService/`), service: prediction}
    applicability: {rule: PathPrefix(`/orthocast.v1.ApplicabilityService/`), service: applicability}
    matching: {rule: PathPrefix(`/orthocast.v1.MatchingService/`), service: matching}
    lineage: {rule: PathPrefix(`/orthocast.v1.LineageService/`), service: lineage}
    any: {rule: PathPrefix(`/`), service: any}
  services:
    ingestion:
      loadBalancer:
        servers:
        - {url: 'h2c://ingestion:50051'}
    effects:
      loadBalancer:
        servers:
        - {url: 'h2c://effects:50051'}
    trainer:
      loadBalancer:
        servers:
        - {url: 'h2c://trainer:50051'}
    prediction:
      loadBalancer:
        servers:
        - {url: 'h2c://prediction:50051'}
    applicability:
      loadBalancer:
        servers:
        - {url: 'h2c://applicability:50051'}
    matching:
      loadBalancer:
        servers:
        - {url: 'h2c://matching:50051'}
    lineage:
      loadBalancer:
        servers:
        - {url: 'h2c://lineage:50051'}
    any:
      loadBalancer:
        healthCheck: {mode: grpc, interval: 2s}
        servers:
        - {url: 'h2c://ingestion:50051'}
        - {url: 'h2c://effects:50051'}
        - {url: 'h2c://trainer:50051'}
        - {url: 'h2c://prediction:50051'}
        - {url: 'h2c://applicability:50051'}
        - {url: 'h2c://matching:50051'}
        - {url: 'h2c://lineage:50051'}
