# docs/operations.md says what to do about each. `namespace` exists only on Kubernetes.
groups:
  - name: orthocast
    rules:
      - alert: OrthocastAbsent
        expr: absent(up{job="orthocast"})
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: Prometheus finds no Orthocast process to scrape.

      - alert: OrthocastDown
        expr: |
          max by (namespace, component) (orthocast_ready{job="orthocast"} or 0 * up{job="orthocast"})
          == 0
        for: 3m
        labels: { severity: critical }
        annotations:
          summary: No replica of {{ $labels.component }} is ready.

      # A counter first appears at 1, which `increase` would not see.
      - alert: OrthocastDataLoss
        expr: |
          sum by (namespace) (
            (
              orthocast_calls_total{job="orthocast", grpc_code="DATA_LOSS"}
              unless orthocast_calls_total{job="orthocast"} offset 1h
            )
            or increase(orthocast_calls_total{job="orthocast", grpc_code="DATA_LOSS"}[1h])
          ) > 0
        labels: { severity: critical }
        annotations:
          summary: A stored artifact failed its checksum.

      - alert: OrthocastDamaged
        expr: max by (namespace) (orthocast_damaged{job="orthocast"}) > 0
        labels: { severity: critical }
        annotations:
          summary: A check or a backup found damage in the store.

      - alert: OrthocastStoreFull
        expr: |
          sum by (namespace) (
            (
              orthocast_errors_total{job="orthocast", reason="STORE_FULL"}
              unless orthocast_errors_total{job="orthocast"} offset 15m
            )
            or increase(orthocast_errors_total{job="orthocast", reason="STORE_FULL"}[15m])
          ) > 0
        labels: { severity: critical }
        annotations:
          summary: The store has no room for writes.

      - alert: OrthocastBackupLate
        expr: |
          time() - max by (namespace) (orthocast_backup_time_seconds{job="orthocast"} > 0) > 2 * 86400
        labels: { severity: warning }
        annotations:
          summary: The last backup is over two days old.

      - alert: OrthocastFailing
        expr: |
          sum by (namespace, component)
            (rate(orthocast_calls_total{job="orthocast", grpc_code=~"INTERNAL|UNAVAILABLE"}[5m]))
          / sum by (namespace, component) (rate(orthocast_calls_total{job="orthocast"}[5m])) > 0.05
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: Over 5% of the calls to {{ $labels.component }} fail.

      - alert: OrthocastOverloaded
        expr: |
          sum by (namespace, component)
            (rate(orthocast_calls_total{job="orthocast", grpc_code="RESOURCE_EXHAUSTED"}[5m]))
          / sum by (namespace, component) (rate(orthocast_calls_total{job="orthocast"}[5m])) > 0.05
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Over 5% of the calls to {{ $labels.component }} are past a limit.

      - alert: OrthocastSlow
        expr: |
          histogram_quantile(0.95, sum by (namespace, le) (
            rate(orthocast_call_seconds_bucket{job="orthocast", grpc_method=~"Predict|Translate"}[5m])
          )) > 5
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: One prediction in twenty takes over 5 seconds.

      - alert: OrthocastRestarting
        expr: changes(process_start_time_seconds{job="orthocast"}[30m]) > 2
        labels: { severity: warning }
        annotations:
          summary: A replica of {{ $labels.component }} keeps restarting.

      - alert: OrthocastQueueStuck
        expr: |
          max by (namespace) (orthocast_queued_operations{job="orthocast"}) > 0
          unless sum by (namespace)
            (increase(orthocast_operations_total{job="orthocast", outcome!="interrupted"}[10m])) > 0
        for: 2h
        labels: { severity: warning }
        annotations:
          summary: Operations are waiting, and none has ended for two hours.

      - alert: OrthocastRefusingCallers
        expr: |
          sum by (namespace) (
            rate(orthocast_calls_total{job="orthocast", grpc_code=~"UNAUTHENTICATED|PERMISSION_DENIED"}[5m])
          ) > 1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: More than one call a second has a bad credential or too low a role.
