# Add this to the configuration of a Prometheus in the cluster.
rule_files: [alerts.yaml]
scrape_configs:
  - job_name: provider-journal-worker  # alerts.yaml needs this name.
    scrape_interval: 15s
    dns_sd_configs:
      - names: [provider-journal-worker.default.svc.cluster.local]  # "default" is the namespace.
        type: A
        port: 8001
  - job_name: provider-journal-proxy
    scrape_interval: 15s
    dns_sd_configs:
      - names: [provider-journal-proxy-pods.default.svc.cluster.local]
        type: A
        port: 8080
