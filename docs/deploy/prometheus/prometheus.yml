# Scrapes Skyhouse's alerts and service measures from ClickHouse. See docs/how-to/alert.md.
global:
  scrape_interval: 30s
  evaluation_interval: 30s
rule_files: [forward.yml]
alerting:
  alertmanagers:
    - static_configs:
        - targets: ['alertmanager:9093']
scrape_configs:
  - job_name: skyhouse_sql
    metrics_path: /
    params:
      database: [obs_dw]
      query: [SELECT * FROM prometheus_metrics FORMAT Prometheus]
    basic_auth:
      username: skyhouse_monitor
      password_file: /etc/prometheus/skyhouse_password
    static_configs:
      - targets: ['clickhouse1:8123']
