# promtool test rules deploy/prometheus/alerts_test.yml
rule_files: [alerts.yml]

tests:
  - name: a busy, healthy deployment raises nothing
    interval: 1m
    input_series:
      - { series: 'up{job="orthocast", component="all", instance="a"}', values: 1+0x180 }
      - { series: 'up{job="orthocast", component="all", instance="b"}', values: 0+0x180 }
      - { series: 'orthocast_ready{job="orthocast", component="all", instance="a"}', values: 1+0x180 }
      - { series: 'process_start_time_seconds{job="orthocast"}', values: 1+0x170 2+0x10 }
      - { series: 'orthocast_calls_total{job="orthocast", grpc_code="OK"}', values: 0+100x180 }
      - { series: 'orthocast_calls_total{job="orthocast", grpc_code="INTERNAL"}', values: 0+2x180 }
      - { series: 'orthocast_calls_total{job="orthocast", grpc_code="NOT_FOUND"}', values: 0+50x180 }
      - { series: 'orthocast_calls_total{job="orthocast", grpc_code="RESOURCE_EXHAUSTED"}', values: 0+2x180 }
      - { series: 'orthocast_calls_total{job="orthocast", grpc_code="UNAUTHENTICATED"}', values: 0+9x180 }
      - { series: 'orthocast_call_seconds_bucket{job="orthocast", grpc_method="Predict", le="1"}', values: 0+99x180 }
      - { series: 'orthocast_call_seconds_bucket{job="orthocast", grpc_method="Predict", le="+Inf"}', values: 0+100x180 }
      - { series: 'orthocast_queued_operations{job="orthocast"}', values: 5+0x180 }
      - { series: 'orthocast_operations_total{job="orthocast", outcome="succeeded"}', values: 0+1x180 }
      - { series: 'orthocast_errors_total{job="orthocast", reason="PROJECT_QUOTA"}', values: 0+1x180 }
      - { series: 'orthocast_damaged{job="orthocast"}', values: 0+0x180 }
      - { series: 'orthocast_backup_time_seconds{job="orthocast"}', values: 60+0x180 }
    promql_expr_test:
      - { expr: 'count_over_time(ALERTS{alertstate="firing"}[3h])', eval_time: 3h, exp_samples: [] }

  - name: nothing is scraped
    interval: 1m
    alert_rule_test:
      - alertname: OrthocastAbsent
        eval_time: 6m
        exp_alerts:
          - exp_labels: { severity: critical, job: orthocast }
            exp_annotations: { summary: Prometheus finds no Orthocast process to scrape. }

  - name: one service is dead, and another has lost its store
    interval: 1m
    input_series:
      - { series: 'up{job="orthocast", component="effects"}', values: 0+0x10 }
      - { series: 'up{job="orthocast", component="trainer"}', values: 1+0x10 }
      - { series: 'orthocast_ready{job="orthocast", component="trainer"}', values: 0+0x10 }
    alert_rule_test:
      - { alertname: OrthocastDown, eval_time: 2m, exp_alerts: [] }
      - alertname: OrthocastDown
        eval_time: 4m
        exp_alerts:
          - exp_labels: { severity: critical, component: effects }
            exp_annotations: { summary: No replica of effects is ready. }
          - exp_labels: { severity: critical, component: trainer }
            exp_annotations: { summary: No replica of trainer is ready. }

  - name: a single damaged artifact is reported for an hour, and so is the next
    interval: 1m
    input_series:
      - { series: 'orthocast_calls_total{job="orthocast", grpc_code="DATA_LOSS"}', values: _x10 1+0x100 2+0x10 }
    alert_rule_test:
      - alertname: OrthocastDataLoss
        eval_time: 12m
        exp_alerts: &damage
          - exp_labels: { severity: critical }
            exp_annotations: { summary: A stored artifact failed its checksum. }
      - { alertname: OrthocastDataLoss, eval_time: 90m, exp_alerts: [] }
      - { alertname: OrthocastDataLoss, eval_time: 115m, exp_alerts: *damage }

  - name: a store that is damaged, was full once, and is no longer backed up
    interval: 1m
    input_series:
      - { series: 'orthocast_damaged{job="orthocast"}', values: 2+0x10 }
      - { series: 'orthocast_errors_total{job="orthocast", reason="STORE_FULL"}', values: _x5 1+0x60 }
      - { series: 'orthocast_backup_time_seconds{job="orthocast"}', values: 60+0x3000 }
      - { series: 'orthocast_backup_time_seconds{job="orthocast", namespace="never"}', values: 0+0x3000 }
    alert_rule_test:
      - alertname: OrthocastDamaged
        eval_time: 5m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations: { summary: A check or a backup found damage in the store. }
      - alertname: OrthocastStoreFull
        eval_time: 7m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations: { summary: The store has no room for writes. }
      - { alertname: OrthocastStoreFull, eval_time: 30m, exp_alerts: [] }
      - { alertname: OrthocastBackupLate, eval_time: 47h, exp_alerts: [] }
      - alertname: OrthocastBackupLate
        eval_time: 49h
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations: { summary: The last backup is over two days old. }

  - name: a service in trouble
    interval: 1m
    input_series:
      - { series: 'orthocast_calls_total{job="orthocast", component="all", grpc_code="OK"}', values: 0+100x20 }
      - { series: 'orthocast_calls_total{job="orthocast", component="all", grpc_code="UNAVAILABLE"}', values: 0+20x20 }
      - { series: 'orthocast_calls_total{job="orthocast", component="all", grpc_code="RESOURCE_EXHAUSTED"}', values: 0+20x20 }
      - { series: 'orthocast_calls_total{job="orthocast", component="all", grpc_code="UNAUTHENTICATED"}', values: 0+90x20 }
      - { series: 'orthocast_call_seconds_bucket{job="orthocast", grpc_method="Translate", le="5"}', values: 0+80x20 }
      - { series: 'orthocast_call_seconds_bucket{job="orthocast", grpc_method="Translate", le="10"}', values: 0+100x20 }
      - { series: 'orthocast_call_seconds_bucket{job="orthocast", grpc_method="Translate", le="+Inf"}', values: 0+100x20 }
      - { series: 'process_start_time_seconds{job="orthocast", component="all"}', values: 1+0x4 2+0x4 3+0x4 4+0x4 }
    alert_rule_test:
      - alertname: OrthocastFailing
        eval_time: 15m
        exp_alerts:
          - exp_labels: { severity: critical, component: all }
            exp_annotations: { summary: Over 5% of the calls to all fail. }
      - alertname: OrthocastOverloaded
        eval_time: 15m
        exp_alerts:
          - exp_labels: { severity: warning, component: all }
            exp_annotations: { summary: Over 5% of the calls to all are past a limit. }
      - alertname: OrthocastSlow
        eval_time: 15m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations: { summary: One prediction in twenty takes over 5 seconds. }
      - alertname: OrthocastRestarting
        eval_time: 18m
        exp_alerts:
          - exp_labels: { severity: warning, job: orthocast, component: all }
            exp_annotations: { summary: A replica of all keeps restarting. }
      - alertname: OrthocastRefusingCallers
        eval_time: 15m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations: { summary: More than one call a second has a bad credential or too low a role. }

  - name: operations that are only ever interrupted
    interval: 1m
    input_series:
      - { series: 'orthocast_queued_operations{job="orthocast"}', values: 3+0x130 }
      - { series: 'orthocast_operations_total{job="orthocast", outcome="interrupted"}', values: 0+1x130 }
    alert_rule_test:
      - { alertname: OrthocastQueueStuck, eval_time: 1h, exp_alerts: [] }
      - alertname: OrthocastQueueStuck
        eval_time: 125m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations: { summary: "Operations are waiting, and none has ended for two hours." }
