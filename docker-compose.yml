# A team server on one machine. docs/team.md says what to put in .env.

x-stores: &stores
  SHONIN_DATABASE_URL: postgres://shonin:${POSTGRES_PASSWORD:?set it in .env, from openssl rand -hex 24}@postgres:5432/shonin
  SHONIN_REDIS_URL: redis://:${REDIS_PASSWORD:?set it in .env, from openssl rand -hex 24}@redis:6379
  SHONIN_PUBLIC_URL: ${SHONIN_PUBLIC_URL:-http://127.0.0.1:7466}
  SHONIN_HOME: /var/lib/shonin

x-service: &service
  restart: unless-stopped
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local

x-health: &health
  interval: 10s
  timeout: 5s
  retries: 3
  start_period: 60s

x-after-stores: &after-stores
  postgres:
    condition: service_healthy
  redis:
    condition: service_healthy

services:
  postgres:
    <<: *service
    image: postgres:15-bookworm
    user: postgres
    environment:
      POSTGRES_USER: shonin
      POSTGRES_DB: shonin
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env, from openssl rand -hex 24}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      <<: *health
      # Over TCP, because the image's first start runs a passing server that has only a socket.
      test: ["CMD", "pg_isready", "-h", "127.0.0.1", "-p", "5432", "-U", "shonin"]

  redis:
    <<: *service
    image: redis:7-bookworm
    user: redis
    command:
      - redis-server
      - --maxmemory-policy
      - noeviction
      - --appendonly
      - "yes"
      - --requirepass
      - ${REDIS_PASSWORD:?set it in .env, from openssl rand -hex 24}
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in .env, from openssl rand -hex 24}
    volumes: ["redis:/data"]
    healthcheck:
      <<: *health
      test: ["CMD-SHELL", "redis-cli -p 6379 ping | grep -q PONG"]

  server:
    <<: *service
    build: { context: ., target: server }
    command: ["shonin", "serve", "--host", "0.0.0.0", "--port", "7466", "--concurrency", "0"]
    environment: *stores
    depends_on: *after-stores
    ports: ["127.0.0.1:7466:7466"]
    volumes: ["server:/var/lib/shonin", "ssh:/home/node/.ssh"]
    healthcheck:
      <<: *health
      test: ["CMD", "curl", "--fail", "--silent", "--noproxy", "*", "http://127.0.0.1:7466/readyz"]

  worker:
    <<: *service
    build: { context: ., target: worker }
    # shonin would size itself by the whole machine. Keep --memory under mem_limit.
    command: ["shonin", "worker", "--concurrency", "2", "--memory", "6G"]
    mem_limit: 8g
    shm_size: 512m
    # What root needs to run steps as another user, to measure and end them, and to work on their files.
    cap_drop: [ALL]
    cap_add: [CHOWN, DAC_OVERRIDE, FOWNER, KILL, SETGID, SETUID, SYS_PTRACE]
    environment:
      <<: *stores
      # Set one of the two in .env. The token is a subscription's, from `claude setup-token`.
      ANTHROPIC_API_KEY: ${ANTHROPIC_API_KEY:-}
      CLAUDE_CODE_OAUTH_TOKEN: ${CLAUDE_CODE_OAUTH_TOKEN:-}
    depends_on: *after-stores
    # The home is unnamed, so that each replica has its own: its locks hold pids, which containers do not share.
    volumes: ["/var/lib/shonin", "ssh:/home/node/.ssh:ro"]
    # TERM lets running steps finish. What is killed after this long moves to another worker.
    stop_grace_period: 1h
    healthcheck:
      <<: *health
      test: ["CMD-SHELL", 'find "$$SHONIN_HOME"/worker-*/heartbeat -newermt ''30 seconds ago'' | grep -q .']

volumes:
  postgres:
  redis:
  server:
  ssh:
