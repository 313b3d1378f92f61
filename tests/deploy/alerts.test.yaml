# For `promtool test rules`. Only the job terec-bad may fire; the others look like it and are healthy.
rule_files: [../../deploy/prometheus/alerts.yaml]
evaluation_interval: 1m
tests:
  - name: one worker down is not an outage, and all are
    interval: 1m
    input_series:
      - {series: 'up{job="terec-bad", instance="a"}', values: '1 0x10'}
      - {series: 'up{job="terec", instance="a"}', values: '0x10'}
      - {series: 'up{job="terec", instance="b"}', values: '1x10'}
    promql_expr_test:
      - expr: ALERTS{alertname="TerecDown", alertstate="firing"} * 1
        eval_time: 2m
        exp_samples: []
      - expr: ALERTS{alertname="TerecDown", alertstate="firing"} * 1
        eval_time: 4m
        exp_samples:
          - labels: '{alertname="TerecDown", alertstate="firing", job="terec-bad", severity="page"}'
            value: 1

  - name: workers that vanish from discovery are down too
    interval: 1m
    input_series:
      - {series: 'up{job="terec"}', values: '1 1 stale'}
    promql_expr_test:
      - expr: ALERTS{alertname="TerecDown", alertstate="firing"} * 1
        eval_time: 1m
        exp_samples: []
      - expr: ALERTS{alertname="TerecDown", alertstate="firing"} * 1
        eval_time: 5m
        exp_samples:
          - labels: '{alertname="TerecDown", alertstate="firing", severity="page"}'
            value: 1

  - name: a rebalance passes, and unserved shards stay
    interval: 1m
    input_series:
      - {series: 'terec_shards{job="terec-bad"}', values: '4x10'}
      - {series: 'terec_configured_shards{job="terec-bad"}', values: '8x10'}
      - {series: 'terec_shards{job="terec"}', values: '8 8 8 8 8 0 0 8 8 8'}
      - {series: 'terec_configured_shards{job="terec"}', values: '8x10'}
    promql_expr_test:
      - expr: ALERTS{alertname="TerecShardsUnserved", alertstate="firing"} * 1
        eval_time: 6m
        exp_samples:
          - labels: '{alertname="TerecShardsUnserved", alertstate="firing", job="terec-bad", severity="page"}'
            value: 1

  - name: stalled is lag without progress of any kind
    interval: 1m
    input_series:
      - {series: 'terec_consumer_lag_records{job="terec-bad"}', values: '5x10'}
      - {series: 'terec_events_total{job="terec-bad"}', values: '100+0x10'}
      - {series: 'terec_skipped_total{job="terec-bad"}', values: '0x10'}
      - {series: 'terec_rejected_total{job="terec-bad", reason="r"}', values: '0+0x10'}
      - {series: 'terec_consumer_lag_records{job="terec"}', values: '5x10'}
      - {series: 'terec_events_total{job="terec"}', values: '100+9x10'}
      - {series: 'terec_skipped_total{job="terec"}', values: '0x10'}
      - {series: 'terec_rejected_total{job="terec", reason="r"}', values: '0+0x10'}
      - {series: 'terec_consumer_lag_records{job="terec-idle"}', values: '0x10'}
      - {series: 'terec_events_total{job="terec-idle"}', values: '100+0x10'}
      - {series: 'terec_skipped_total{job="terec-idle"}', values: '0x10'}
      - {series: 'terec_rejected_total{job="terec-idle", reason="r"}', values: '0+0x10'}
      - {series: 'terec_consumer_lag_records{job="terec-rejecting"}', values: '5x10'}
      - {series: 'terec_events_total{job="terec-rejecting"}', values: '100+0x10'}
      - {series: 'terec_skipped_total{job="terec-rejecting"}', values: '0x10'}
      - {series: 'terec_rejected_total{job="terec-rejecting", reason="r"}', values: '0+9x10'}
    promql_expr_test:
      - expr: ALERTS{alertname="TerecStalled", alertstate="firing"} * 1
        eval_time: 3m
        exp_samples: []
      - expr: ALERTS{alertname="TerecStalled", alertstate="firing"} * 1
        eval_time: 8m
        exp_samples:
          - labels: '{alertname="TerecStalled", alertstate="firing", job="terec-bad", severity="page"}'
            value: 1

  - name: a backlog that shrinks is no alarm
    interval: 1m
    input_series:
      - {series: 'terec_consumer_lag_records{job="terec-bad"}', values: '200000+1000x30'}
      - {series: 'terec_consumer_lag_records{job="terec"}', values: '9000000-100000x30'}
    promql_expr_test:
      - expr: ALERTS{alertname="TerecFallingBehind", alertstate="firing"} * 1
        eval_time: 25m
        exp_samples:
          - labels: '{alertname="TerecFallingBehind", alertstate="firing", job="terec-bad", severity="page"}'
            value: 1

  - name: a worker that is starting has no checkpoint yet
    interval: 1m
    input_series:
      - {series: 'terec_last_checkpoint_timestamp_seconds{job="terec-bad"}', values: '60x10'}
      - {series: 'terec_last_checkpoint_timestamp_seconds{job="terec"}', values: '1+60x10'}
      - {series: 'terec_last_checkpoint_timestamp_seconds{job="terec-new"}', values: '0x10'}
    promql_expr_test:
      - expr: ALERTS{alertname="TerecCheckpointStale", alertstate="firing"} * 1
        eval_time: 5m
        exp_samples: []
      - expr: ALERTS{alertname="TerecCheckpointStale", alertstate="firing"} * 1
        eval_time: 9m
        exp_samples:
          - labels: '{alertname="TerecCheckpointStale", alertstate="firing", job="terec-bad", severity="page"}'
            value: 1

  - name: each loss of input pages for an hour, the first one too
    interval: 1m
    input_series:
      - {series: 'terec_input_losses_total{job="terec-bad", topic="t"}', values: '1x89 2x30'}
    promql_expr_test:
      - expr: ALERTS{alertname="TerecInputLost", alertstate="firing"} * 1
        eval_time: 1m
        exp_samples:
          - labels: '{alertname="TerecInputLost", alertstate="firing", job="terec-bad", topic="t", severity="page"}'
            value: 1
      - expr: ALERTS{alertname="TerecInputLost", alertstate="firing"} * 1
        eval_time: 80m
        exp_samples: []
      - expr: ALERTS{alertname="TerecInputLost", alertstate="firing"} * 1
        eval_time: 95m
        exp_samples:
          - labels: '{alertname="TerecInputLost", alertstate="firing", job="terec-bad", topic="t", severity="page"}'
            value: 1

  - name: a few rejects among many are no alarm
    interval: 1m
    input_series:
      - {series: 'terec_events_total{job="terec-bad"}', values: '0+0x30'}
      - {series: 'terec_skipped_total{job="terec-bad"}', values: '0x30'}
      - {series: 'terec_rejected_total{job="terec-bad", reason="r"}', values: '0+50x30'}
      - {series: 'terec_events_total{job="terec"}', values: '0+10000x30'}
      - {series: 'terec_skipped_total{job="terec"}', values: '0x30'}
      - {series: 'terec_rejected_total{job="terec", reason="r"}', values: '0+50x30'}
    promql_expr_test:
      - expr: ALERTS{alertname="TerecRejecting", alertstate="firing"} * 1
        eval_time: 25m
        exp_samples:
          - labels: '{alertname="TerecRejecting", alertstate="firing", job="terec-bad", severity="ticket"}'
            value: 1

  - name: old themes are right on a quiet stream
    interval: 1m
    input_series:
      - {series: 'terec_events_total{job="terec-bad"}', values: '0+5000x240'}
      - {series: 'terec_last_refit_timestamp_seconds{job="terec-bad"}', values: '1x240'}
      - {series: 'terec_events_total{job="terec"}', values: '0+5000x240'}
      - {series: 'terec_last_refit_timestamp_seconds{job="terec"}', values: '1+60x240'}
      - {series: 'terec_events_total{job="terec-quiet"}', values: '0+10x240'}
      - {series: 'terec_last_refit_timestamp_seconds{job="terec-quiet"}', values: '1x240'}
    promql_expr_test:
      - expr: ALERTS{alertname="TerecRefitStale", alertstate="firing"} * 1
        eval_time: 3h
        exp_samples: []
      - expr: ALERTS{alertname="TerecRefitStale", alertstate="firing"} * 1
        eval_time: 4h
        exp_samples:
          - labels: '{alertname="TerecRefitStale", alertstate="firing", job="terec-bad", severity="ticket"}'
            value: 1

  - name: one restore is no alarm
    interval: 1m
    input_series:
      - {series: 'terec_restarts_total{job="terec-bad"}', values: '0+1x30'}
      - {series: 'terec_restarts_total{job="terec"}', values: '0 1x30'}
    promql_expr_test:
      - expr: ALERTS{alertname="TerecRestoringOften", alertstate="firing"} * 1
        eval_time: 25m
        exp_samples:
          - labels: '{alertname="TerecRestoringOften", alertstate="firing", job="terec-bad", severity="ticket"}'
            value: 1

  - name: a problem that passes is no alarm
    interval: 1m
    input_series:
      - {series: 'terec_problems{job="terec-bad"}', values: '1x40'}
      - {series: 'terec_problems{job="terec"}', values: '0x30 1x10'}
    promql_expr_test:
      - expr: ALERTS{alertname="TerecReportsProblem", alertstate="firing"} * 1
        eval_time: 35m
        exp_samples:
          - labels: '{alertname="TerecReportsProblem", alertstate="firing", job="terec-bad", severity="ticket"}'
            value: 1

  - name: recall is compared with the better yardstick, on enough predictions
    interval: 1m
    input_series:
      - {series: 'terec_predictions_total{job="terec-bad", model="blend"}', values: '0+100x90'}
      - {series: 'terec_hits_total{job="terec-bad", model="blend"}', values: '0+30x90'}
      - {series: 'terec_predictions_total{job="terec-bad", model="trending"}', values: '0+100x90'}
      - {series: 'terec_hits_total{job="terec-bad", model="trending"}', values: '0+10x90'}
      - {series: 'terec_predictions_total{job="terec-bad", model="most-recent"}', values: '0+100x90'}
      - {series: 'terec_hits_total{job="terec-bad", model="most-recent"}', values: '0+40x90'}
      - {series: 'terec_predictions_total{job="terec", model="blend"}', values: '0+100x90'}
      - {series: 'terec_hits_total{job="terec", model="blend"}', values: '0+50x90'}
      - {series: 'terec_predictions_total{job="terec", model="trending"}', values: '0+100x90'}
      - {series: 'terec_hits_total{job="terec", model="trending"}', values: '0+10x90'}
      - {series: 'terec_predictions_total{job="terec", model="most-recent"}', values: '0+100x90'}
      - {series: 'terec_hits_total{job="terec", model="most-recent"}', values: '0+40x90'}
      - {series: 'terec_predictions_total{job="terec-quiet", model="blend"}', values: '0+5x90'}
      - {series: 'terec_hits_total{job="terec-quiet", model="blend"}', values: '0+0x90'}
      - {series: 'terec_predictions_total{job="terec-quiet", model="trending"}', values: '0+5x90'}
      - {series: 'terec_hits_total{job="terec-quiet", model="trending"}', values: '0+1x90'}
      - {series: 'terec_predictions_total{job="terec-quiet", model="most-recent"}', values: '0+5x90'}
      - {series: 'terec_hits_total{job="terec-quiet", model="most-recent"}', values: '0+2x90'}
    promql_expr_test:
      - expr: ALERTS{alertname="TerecBelowYardstick", alertstate="firing"} * 1
        eval_time: 30m
        exp_samples: []
      - expr: ALERTS{alertname="TerecBelowYardstick", alertstate="firing"} * 1
        eval_time: 85m
        exp_samples:
          - labels: '{alertname="TerecBelowYardstick", alertstate="firing", job="terec-bad", model="blend", severity="ticket"}'
            value: 1
