# One node and Prometheus. See docs/deploy.md.
#
#   export MOBMIND_SECRET=$(openssl rand -hex 32)
#   docker compose -f docker/compose.yaml up --build

name: mobmind

services:
  mobmind:
    image: mobmind
    build:
      context: ..
      dockerfile: docker/Dockerfile
    command: [serve, "/worlds/${WORLD:-demo.toml}"]
    environment:
      MOBMIND_SECRET: ${MOBMIND_SECRET:?set it to the output of openssl rand -hex 32}
      MOBMIND_PORT: ${MOBMIND_PORT:-7777}
      MOBMIND_DATA: /var/lib/mobmind
    ports:
      # The same number on both sides, since the inspector asks the server which port to use.
      - ${PUBLISH_ON:-127.0.0.1}:${MOBMIND_PORT:-7777}:${MOBMIND_PORT:-7777}
      - 127.0.0.1:${MOBMIND_HTTP_PORT:-7780}:7780
    volumes:
      - ${WORLDS_DIR:-../worlds}:/worlds:ro
      - navmeshes:/var/cache/mobmind
      - data:/var/lib/mobmind
    stop_grace_period: 30s
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    ulimits:
      nofile: 65536
    restart: unless-stopped

  prometheus:
    image: docker.io/prom/prometheus:v3.5.0
    ports:
      - 127.0.0.1:${PROMETHEUS_PORT:-9090}:9090
    volumes:
      - ./prometheus.yaml:/etc/prometheus/prometheus.yml:ro
      - metrics:/prometheus
    restart: unless-stopped

volumes:
  data:
  navmeshes:
  metrics:
