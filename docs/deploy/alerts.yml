# Prometheus rules for one consumer group, scraped as the job "skyhouse".
# docs/reference/metrics.md explains the metrics, and docs/how-to/operate.md what to do.
groups:
  - name: skyhouse
    rules:
      # Every loader reports the lag of the whole group.
      - record: topic:skyhouse_lag:sum
        expr: sum by (topic) (max by (topic, partition) (skyhouse_partition_lag))

      - alert: SkyhouseDown
        expr: absent(up{job="skyhouse"} == 1)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No loader is running. Records wait in Kafka until its retention ends.

      - alert: SkyhouseStalled
        expr: sum(topic:skyhouse_lag:sum) > 0 unless sum(rate(skyhouse_records_total[5m])) > 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: Records are waiting and none is being loaded. Read the loader's log.

      - alert: SkyhouseFallingBehind
        expr: topic:skyhouse_lag:sum > 100000 and deriv(topic:skyhouse_lag:sum[10m]) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The backlog of {{ $labels.topic }} keeps growing.

      # The second half catches a counter's first value, which increase() cannot see.
      - alert: SkyhouseOffsetsExpired
        expr: >
          increase(skyhouse_skipped_offsets_total{cause="expired"}[1h]) > 0
          or (skyhouse_skipped_offsets_total{cause="expired"} > 0 unless skyhouse_skipped_offsets_total offset 1h)
        labels: {severity: critical}
        annotations:
          summary: Kafka deleted records before they were loaded. They are lost.

      - alert: SkyhouseRejectingRecords
        expr: sum by (reason) (rate(skyhouse_rejected_records_total[10m])) / scalar(sum(rate(skyhouse_records_total[10m]))) > 0.01
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Over 1% of the records are set aside as {{ $labels.reason }}. See rejected_records.

      - alert: SkyhouseRetrying
        expr: sum by (step) (rate(skyhouse_retries_total[5m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The step "{{ $labels.step }}" keeps failing. Read the loader's log.

      - alert: SkyhouseHeld
        expr: sum(skyhouse_held_workers) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: A schema change or a rebuild has held loading for ten minutes.
