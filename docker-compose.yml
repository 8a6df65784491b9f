# A cluster on one machine. See docs/deploy.md.
#   docker compose up --detach --wait
#   docker compose exec api conductor keys create me --admin
name: conductor

x-conductor: &conductor
  build: .
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  volumes: [postgres-socket:/run/postgresql, redis:/run/redis]
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }
  # Any other setting, such as a search key, can go in this file.
  env_file:
    - { path: .env, required: false }
  environment:
    CONDUCTOR_DATABASE_URL: postgres://conductor@localhost/conductor?host=/run/postgresql
    CONDUCTOR_REDIS_URL: redis://localhost?path=/run/redis/redis.sock
    CONDUCTOR_LOG: json
    # These pass through from your shell.
    CONDUCTOR_MODEL:
    CONDUCTOR_FAST_MODEL:
    CONDUCTOR_MODEL_URL:
    CONDUCTOR_MODEL_KEY:
    GEMINI_API_KEY:
    ANTHROPIC_API_KEY:
    OPENAI_API_KEY:
  healthcheck:
    test: [CMD, node, -e, "fetch('http://127.0.0.1:8000/ready').then((reply) => process.exit(reply.ok ? 0 : 1))"]
    interval: 10s
    timeout: 5s
    start_period: 30s

services:
  # The HTTP API and the web page, with the queue dashboard at /queues. Every request needs an API key.
  api:
    <<: *conductor
    command: [serve, --no-worker, --host, 0.0.0.0, --port, "8000"]
    ports: ["${CONDUCTOR_PUBLISH:-127.0.0.1:8000}:8000"]

  worker:
    <<: *conductor
    command: [worker, --port, "8000"]

  # Postgres and Redis have no network, since any account on the host can reach a container's address. Only the
  # containers that mount their sockets can reach them.
  postgres:
    image: postgres:17-alpine
    restart: unless-stopped
    network_mode: none
    environment:
      POSTGRES_USER: conductor
      POSTGRES_HOST_AUTH_METHOD: trust
    volumes: [postgres:/var/lib/postgresql/data, postgres-socket:/var/run/postgresql]
    shm_size: 256mb
    healthcheck:
      # Over TCP, because the server that sets up a new database answers on the socket alone.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, conductor]
      interval: 3s
      start_period: 30s

  redis:
    image: redis:7-alpine
    restart: unless-stopped
    network_mode: none
    command: [redis-server, --appendonly, "yes", --unixsocket, /data/redis.sock, --unixsocketperm, "777"]
    volumes: [redis:/data]
    healthcheck:
      test: [CMD, redis-cli, -e, ping]
      interval: 3s

volumes:
  postgres:
  postgres-socket:
  redis:
