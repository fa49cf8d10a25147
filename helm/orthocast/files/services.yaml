# Written by scripts/write_routes.py. The gRPC services of each process.
ingestion: [orthocast.v1.IngestionService]
effects: [orthocast.v1.EffectsService]
trainer: [orthocast.v1.TrainerService]
prediction: [orthocast.v1.PredictionService, orthocast.v1.ReportService]
applicability: [orthocast.v1.ApplicabilityService]
matching: [orthocast.v1.MatchingService]
lineage: [orthocast.v1.LineageService]
