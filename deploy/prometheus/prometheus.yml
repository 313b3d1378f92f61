global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yaml

scrape_configs:
  # One job for each app id, with a name that begins with "terec": the rules and the dashboard go by it.
  - job_name: terec
    # Compose gives the name `worker` an address for each replica.
    dns_sd_configs:
      - names: [worker]
        type: A
        port: 6066
