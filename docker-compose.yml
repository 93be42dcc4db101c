# PlateClick as separate services. Run deploy/write-env once, then `docker compose up -d`. See docs/operations.md.
name: plateclick

x-common-environment: &common_environment
  PLATECLICK_INTERNAL_SECRET: ${PLATECLICK_INTERNAL_SECRET:?run deploy/write-env first}
  PLATECLICK_LOG_FORMAT: json
  PLATECLICK_LOG_REQUESTS: ${PLATECLICK_LOG_REQUESTS:-true}
  PLATECLICK_METRICS_HOST: 0.0.0.0
  PLATECLICK_METRICS_PORT: "9100"

x-container: &container
  restart: unless-stopped
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 20s
  logging:
    driver: local

x-app: &app
  <<: *container
  build:
    context: .
    dockerfile: deploy/Dockerfile
    target: app
  env_file: .env
  environment: &app_environment
    <<: *common_environment
    PLATECLICK_DATABASE_URL: ${PLATECLICK_DATABASE_URL:-postgresql://plateclick:${POSTGRES_PASSWORD}@postgres:5432/plateclick}
    PLATECLICK_REDIS_URL: ${PLATECLICK_REDIS_URL:-redis://:${REDIS_PASSWORD}@redis:6379/0}
    PLATECLICK_RECIPES_URL: http://recipes:8000
    PLATECLICK_LEARNER_URL: http://learner:8000
    PLATECLICK_EMBEDDING_URL: http://embedding:8000
    PLATECLICK_DATA_DIR: /data
  depends_on:
    migrate:
      condition: service_completed_successfully

x-readiness-check: &readiness_check
  test: [CMD, python, -c, "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/readyz'); assert c.getresponse().status == 200"]
  interval: 10s
  timeout: 8s
  start_period: 30s

x-liveness-check: &liveness_check
  <<: *readiness_check
  test: [CMD, python, -c, "import http.client as h; c = h.HTTPConnection('127.0.0.1', 9100); c.request('GET', '/metrics'); assert c.getresponse().status == 200"]

services:
  gateway:
    <<: *app
    command: [plateclick, service, gateway, --host, 0.0.0.0]
    ports: ["${PLATECLICK_PUBLISH:-127.0.0.1:8000}:8000"]
    healthcheck: *readiness_check

  recipes:
    <<: *app
    command: [plateclick, service, recipes, --host, 0.0.0.0]
    volumes: ["photos:/data"]
    healthcheck: *readiness_check

  learner:
    <<: *app
    command: [plateclick, service, learner, --host, 0.0.0.0]
    healthcheck: *readiness_check

  embedding:
    <<: *container
    build:
      context: .
      dockerfile: deploy/Dockerfile
      target: embedding
    command: [plateclick, service, embedding, --host, 0.0.0.0]
    environment:
      <<: *common_environment
      PLATECLICK_ENCODER_MODEL: ${PLATECLICK_ENCODER_MODEL:-}
      PLATECLICK_ENCODER_REVISION: ${PLATECLICK_ENCODER_REVISION:-}
      PLATECLICK_ENCODER_DEVICE: ${PLATECLICK_ENCODER_DEVICE:-}
      PLATECLICK_EMBEDDING_BATCHES: ${PLATECLICK_EMBEDDING_BATCHES:-}
      PLATECLICK_CACHE_DIR: /cache
      HF_HOME: /cache/huggingface
      HF_HUB_DISABLE_PROGRESS_BARS: "1"
    volumes: ["encoder:/cache"]
    cpu_shares: &low_cpu_priority 256  # the default is 1024; a thread's nice value applies only within its container
    healthcheck: *readiness_check

  worker:
    <<: *app
    command: [plateclick, worker]
    cpu_shares: *low_cpu_priority
    volumes: ["photos:/data"]
    healthcheck: *liveness_check

  scheduler:
    <<: *app
    command: [plateclick, scheduler]
    healthcheck: *liveness_check

  migrate:
    <<: *app
    command: [plateclick, migrate]
    restart: "no"
    depends_on:
      postgres:
        condition: service_healthy

  # The `plateclick` command, for `docker compose run --rm cli ...`.
  cli:
    <<: *app
    profiles: [tools]
    entrypoint: [plateclick]
    restart: "no"
    logging:
      driver: none  # its output can contain a backup or a new API key
    environment:
      <<: *app_environment
      PLATECLICK_URL: http://gateway:8000
    volumes: ["photos:/data"]
    depends_on: {}

  postgres:
    <<: *container
    image: postgres:17-alpine
    user: postgres
    command: [postgres, -c, max_connections=300]
    shm_size: 256mb
    environment:
      POSTGRES_USER: plateclick
      POSTGRES_DB: plateclick
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run deploy/write-env first}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      <<: *readiness_check
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, plateclick]
      interval: 3s

  # Redis needs no persistence. When full, it evicts cached user states, which have a TTL, and never the task queue.
  redis:
    <<: *container
    image: redis:7.2-alpine
    user: redis
    command:
      - redis-server
      - --bind
      - 0.0.0.0
      - --requirepass
      - ${REDIS_PASSWORD:?run deploy/write-env first}
      - --save
      - ""
      - --maxmemory
      - ${REDIS_MEMORY:-1gb}
      - --maxmemory-policy
      - volatile-ttl
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
    healthcheck:
      <<: *readiness_check
      test: [CMD, redis-cli, -e, -h, 127.0.0.1, ping]

volumes:
  postgres:
  photos:
  encoder:
