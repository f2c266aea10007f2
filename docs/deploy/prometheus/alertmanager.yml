route:
  receiver: webhook
  group_by: [alertname, rule, team]
  group_wait: 30s
  group_interval: 1m
receivers:
  - name: webhook
    webhook_configs:
      - url: http://chat.example.com/hook
