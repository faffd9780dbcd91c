global:
  scrape_interval: 5s

scrape_configs:
  - job_name: mobmind
    static_configs:
      - targets: ["node-1:7780", "node-2:7780", "node-3:7780"]
