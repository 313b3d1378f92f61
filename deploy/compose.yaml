# Kafka, two workers, Prometheus and Grafana on one machine, reachable only from that machine.
#   TEREC_ADMIN_TOKEN=$(openssl rand -hex 24) docker compose -f deploy/compose.yaml up --build
name: terec

services:
  kafka:
    image: apache/kafka:4.4.0
    restart: unless-stopped
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    environment:
      KAFKA_NODE_ID: 0
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_LISTENERS: INSIDE://:29092,OUTSIDE://:9092,CONTROLLER://:29093
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:29092,OUTSIDE://localhost:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,OUTSIDE:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 0@localhost:29093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-cluster.sh, cluster-id, --bootstrap-server, "localhost:9092"]
      interval: 30s
      start_period: 2m
      start_interval: 3s

  worker:
    image: terec:0.1.0
    pull_policy: build
    build:
      context: ..
      dockerfile: deploy/container/Dockerfile
    restart: unless-stopped
    depends_on:
      kafka: {condition: service_healthy}
    deploy:
      replicas: 2
    ports: ["127.0.0.1:6066-6073:6066"]
    environment:
      TEREC_BROKER: kafka:29092
      TEREC_ADMIN_TOKEN: ${TEREC_ADMIN_TOKEN:?set it to a long random secret}
      TEREC_LOG_FORMAT: json
    # Each worker locks a folder of its own in the one volume.
    volumes: ["workers:/data"]
    tmpfs: [/tmp]
    read_only: true
    init: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 30s

  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./prometheus:/etc/prometheus:ro
      - prometheus:/prometheus

  grafana:
    image: grafana/grafana:12.1.0
    restart: unless-stopped
    ports: ["127.0.0.1:3000:3000"]
    environment:
      # Anyone who can reach it may look, and there is no account with a well-known password.
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/terec/dashboard.json
    volumes:
      - ./grafana/datasource.yaml:/etc/grafana/provisioning/datasources/terec.yaml:ro
      - ./grafana/provider.yaml:/etc/grafana/provisioning/dashboards/terec.yaml:ro
      - ./grafana/dashboard.json:/etc/terec/dashboard.json:ro

volumes:
  kafka:
  workers:
  prometheus:
