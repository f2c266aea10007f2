# The rules are rows in ClickHouse. Prometheus only passes on what fires there.
groups:
  - name: skyhouse_sql
    rules:
      # A scrape that fails must not resolve the alerts, so they stay for ten minutes while ClickHouse is away.
      - alert: Skyhouse
        expr: >
          max without (instance) (skyhouse_alert)
          or (max without (instance) (last_over_time(skyhouse_alert[10m])) unless on () up{job="skyhouse_sql"} == 1)
        annotations:
          summary: '{{ $labels.rule }} for {{ $labels.name }}: {{ $value }}'

      - alert: SkyhouseIsNotJudging
        expr: absent(skyhouse_refresh_age_seconds{view="alert_judge"} < 300)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: ClickHouse does not answer, or its view alert_judge fails. Run skyhouse check.
