# Each alert has a section of its name in docs/operations.md. A job is one app id.
groups:
  - name: terec-recall
    rules:
      - record: job_model:terec_predictions:increase1h
        expr: sum by (job, model) (increase(terec_predictions_total[1h]))
      # Fewer than a thousand predictions would make a noisy ratio.
      - record: job_model:terec_recall:ratio1h
        expr: |
          sum by (job, model) (increase(terec_hits_total[1h]))
            / (job_model:terec_predictions:increase1h >= 1000)
      - alert: TerecBelowYardstick
        expr: |
          job_model:terec_recall:ratio1h{model!~"trending|most-recent"}
            < on (job) group_left
          0.95 * max by (job) (job_model:terec_recall:ratio1h{model=~"trending|most-recent"})
        for: 1h
        labels: {severity: ticket}
        annotations:
          summary: A simple rule predicts better than {{ $labels.model }} in {{ $labels.job }}.
          runbook: docs/operations.md#terecbelowyardstick

  - name: terec
    rules:
      - alert: TerecDown
        expr: max by (job) (up{job=~"terec.*"}) == 0 or absent(up{job=~"terec.*"})
        for: 2m
        labels: {severity: page}
        annotations:
          summary: No terec worker answers Prometheus.
          runbook: docs/operations.md#terecdown

      - alert: TerecShardsUnserved
        expr: sum by (job) (terec_shards) < max by (job) (terec_configured_shards)
        for: 5m
        labels: {severity: page}
        annotations:
          summary: Workers of {{ $labels.job }} serve only {{ $value }} of its shards.
          runbook: docs/operations.md#terecshardsunserved

      - alert: TerecStalled
        expr: |
          sum by (job) (terec_consumer_lag_records) > 0
            unless on (job)
          sum by (job) (rate(terec_events_total[2m]) + rate(terec_skipped_total[2m])) > 0
            unless on (job)
          sum by (job) (rate(terec_rejected_total[2m])) > 0
        for: 5m
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.job }} has records waiting and is reading none."
          runbook: docs/operations.md#terecstalled

      - alert: TerecFallingBehind
        expr: |
          sum by (job) (terec_consumer_lag_records) > 100000
            and
          sum by (job) (terec_consumer_lag_records) >= sum by (job) (terec_consumer_lag_records offset 10m)
        for: 10m
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.job }} is {{ $value | humanize }} records behind and not catching up."
          runbook: docs/operations.md#terecfallingbehind

      - alert: TerecCheckpointStale
        expr: time() - (terec_last_checkpoint_timestamp_seconds > 0) > 120
        for: 3m
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.instance }} has made no checkpoint for minutes."
          runbook: docs/operations.md#tereccheckpointstale

      # The counter is born at 1, often before the first scrape, so it has no increase to see.
      - alert: TerecInputLost
        expr: terec_input_losses_total unless terec_input_losses_total <= terec_input_losses_total offset 1h
        labels: {severity: page}
        annotations:
          summary: Records of {{ $labels.topic }} were gone before they were read.
          runbook: docs/operations.md#terecinputlost

      - alert: TerecRejecting
        expr: |
          sum by (job) (rate(terec_rejected_total[10m]))
            > 0.01 * sum by (job) (rate(terec_events_total[10m]) + rate(terec_skipped_total[10m]))
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: "{{ $labels.job }} rejects more than one record for each hundred that it can use."
          runbook: docs/operations.md#terecrejecting

      # Refits wait for new events, so old themes are a fault only when many have come.
      - alert: TerecRefitStale
        expr: |
          time() - max by (job) (terec_last_refit_timestamp_seconds) > 3 * 3600
            and
          sum by (job) (increase(terec_events_total[3h])) > 200000
        for: 30m
        labels: {severity: ticket}
        annotations:
          summary: The themes of {{ $labels.job }} have not been refitted for three busy hours.
          runbook: docs/operations.md#terecrefitstale

      - alert: TerecRestoringOften
        expr: increase(terec_restarts_total[30m]) > 5
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: "{{ $labels.instance }} keeps going back to its last checkpoint."
          runbook: docs/operations.md#terecrestoringoften

      - alert: TerecReportsProblem
        expr: terec_problems > 0
        for: 30m
        labels: {severity: ticket}
        annotations:
          summary: "`terec status` lists a problem of {{ $labels.instance }}."
          runbook: docs/operations.md#terecreportsproblem
