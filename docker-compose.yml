# Put PD_ARENA_TOKEN, POSTGRES_PASSWORD and your keys in .env, then: docker compose up --build
name: pd-arena

x-arena: &arena
  build: .
  init: true
  restart: unless-stopped
  # Longer than PD_ARENA_CALL_TIMEOUT_SECONDS, so that the calls in flight are recorded.
  stop_grace_period: 140s
  env_file:
    - path: .env
      required: false
  depends_on:
    postgres:
      condition: service_healthy

x-environment: &environment
  PD_ARENA_DATABASE_URL: postgresql://arena@postgres/arena
  PGPASSWORD: &password ${POSTGRES_PASSWORD:?set it in .env to any long random text}
  PD_ARENA_LOG_FORMAT: ${PD_ARENA_LOG_FORMAT:-json}
  PD_ARENA_LOG_LEVEL: ${PD_ARENA_LOG_LEVEL:-info}

services:
  postgres:
    image: postgres:17
    command: [postgres, -c, max_connections=300]
    restart: unless-stopped
    environment:
      POSTGRES_USER: arena
      POSTGRES_PASSWORD: *password
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the server that sets up a new volume listens only on its socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, arena]
      interval: 5s
      start_period: 60s

  # Its health check is the image's own.
  app:
    <<: *arena
    command: [pd-arena, serve, --host, 0.0.0.0, --no-worker]
    environment:
      <<: *environment
      PD_ARENA_TOKEN: ${PD_ARENA_TOKEN:?set it in .env to a long random text, with which you sign in}
    ports:
      - ${PUBLISH:-127.0.0.1:8000}:8000

  # More of them: docker compose up --scale worker=4
  worker:
    <<: *arena
    command: [pd-arena, worker]
    environment:
      <<: *environment
      PD_ARENA_HEALTH_FILE: /tmp/healthy
    deploy:
      replicas: 2
    healthcheck:
      test: [CMD-SHELL, "find /tmp/healthy -newermt '30 seconds ago' | grep -q ."]
      interval: 10s
      start_period: 60s

volumes:
  postgres:
