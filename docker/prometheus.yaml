global:
  scrape_interval: 5s

scrape_configs:
  - job_name: mobmind
    static_configs:
      - targets: ["mobmind:7780"]
