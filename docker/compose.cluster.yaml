# Three nodes, a three-server NATS broker and Prometheus. See docs/deploy.md.
#
#   export MOBMIND_SECRET=$(openssl rand -hex 32) NATS_PASSWORD=p$(openssl rand -hex 16)
#   docker compose -f docker/compose.cluster.yaml up --build

name: mobmind-cluster

x-node: &node
  image: mobmind
  # node-1 builds it. Builds of one tag at the same time can collide.
  pull_policy: never
  command: serve ${WORLDS:-/worlds/demo.toml /worlds/boss.toml /worlds/stealth.toml}
  volumes:
    - ${WORLDS_DIR:-../worlds}:/worlds:ro
    - navmeshes:/var/cache/mobmind
  # Stopping goes in the opposite order, so a node can still store its worlds.
  depends_on: [nats-1, nats-2, nats-3]
  # Longer than --drain-timeout.
  stop_grace_period: 30s
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  ulimits:
    nofile: 65536
  restart: unless-stopped

x-settings: &settings
  MOBMIND_SECRET: ${MOBMIND_SECRET:?set it to the output of openssl rand -hex 32}
  MOBMIND_NATS: nats://nats-1:4222,nats://nats-2:4222,nats://nats-3:4222
  MOBMIND_NATS_USER: mobmind
  MOBMIND_NATS_PASSWORD: &password ${NATS_PASSWORD:?set it to a letter and then random letters and digits}
  # Where a redirect sends clients: this name, and the node's own port.
  MOBMIND_ADVERTISE: ${ADVERTISE:-127.0.0.1}
  MOBMIND_LOG_FORMAT: json

x-broker: &broker
  image: docker.io/library/nats:2.10.27
  environment:
    NATS_PASSWORD: *password
  configs: [{ source: nats, target: /etc/nats.conf }]
  restart: unless-stopped

services:
  node-1:
    <<: *node
    build: { context: .., dockerfile: docker/Dockerfile }
    environment: { <<: *settings, MOBMIND_NODE: node-1, MOBMIND_PORT: 7771 }
    ports: ["${PUBLISH_ON:-127.0.0.1}:7771:7771", "127.0.0.1:7781:7780"]
  node-2:
    <<: *node
    environment: { <<: *settings, MOBMIND_NODE: node-2, MOBMIND_PORT: 7772 }
    ports: ["${PUBLISH_ON:-127.0.0.1}:7772:7772", "127.0.0.1:7782:7780"]
  node-3:
    <<: *node
    environment: { <<: *settings, MOBMIND_NODE: node-3, MOBMIND_PORT: 7773 }
    ports: ["${PUBLISH_ON:-127.0.0.1}:7773:7773", "127.0.0.1:7783:7780"]

  nats-1:
    <<: *broker
    command: [--config, /etc/nats.conf, --name, nats-1]
    volumes: ["nats-1:/data"]
  nats-2:
    <<: *broker
    command: [--config, /etc/nats.conf, --name, nats-2]
    volumes: ["nats-2:/data"]
  nats-3:
    <<: *broker
    command: [--config, /etc/nats.conf, --name, nats-3]
    volumes: ["nats-3:/data"]

  prometheus:
    image: docker.io/prom/prometheus:v3.5.0
    ports:
      - 127.0.0.1:${PROMETHEUS_PORT:-9090}:9090
    volumes:
      - ./prometheus.cluster.yaml:/etc/prometheus/prometheus.yml:ro
      - metrics:/prometheus
    restart: unless-stopped

configs:
  nats:
    file: ./nats.conf

volumes:
  navmeshes:
  metrics:
  nats-1:
  nats-2:
  nats-3:
