# echo "POSTGRES_PASSWORD=$(openssl rand -hex 24)" >> .env
# docker compose up --detach --wait
# docker compose exec api kgalign keys create
name: kgalign

x-kgalign: &kgalign
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]
  environment:
    KGALIGN_DATABASE_URL: postgresql+psycopg://kgalign@postgres:5432/kgalign
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?Set it in .env, as the top of docker-compose.yml shows}
    KGALIGN_BROKER_URL: redis://redis:6379/0
    KGALIGN_STORAGE_URL: ${KGALIGN_STORAGE_URL:-/storage}
    KGALIGN_ALLOWED_ORIGINS: ${KGALIGN_ALLOWED_ORIGINS:-}
    KGALIGN_LEASE_SECONDS: ${KGALIGN_LEASE_SECONDS:-}
    KGALIGN_MAX_MEMORY: ${KGALIGN_MAX_MEMORY:-}
    KGALIGN_MAX_QUEUED: ${KGALIGN_MAX_QUEUED:-}
    KGALIGN_MAX_UPLOAD: ${KGALIGN_MAX_UPLOAD:-}
    # For S3. These are passed on only if they are set.
    AWS_ACCESS_KEY_ID:
    AWS_SECRET_ACCESS_KEY:
    AWS_ENDPOINT_URL:
    # Holds uploads until they are complete, and the locks by which workers share out GPUs.
    TMPDIR: /scratch
  volumes:
    - storage:/storage
    - scratch:/scratch
    - /data
  depends_on:
    migrate:
      condition: service_completed_successfully
    redis:
      condition: service_healthy

x-worker-health: &worker-health
  test: [CMD, kgalign, workers, --here]
  interval: 30s
  timeout: 20s
  start_period: 1m

services:
  postgres:
    image: postgres:15-bookworm
    user: postgres
    restart: unless-stopped
    environment:
      POSTGRES_USER: kgalign
      POSTGRES_PASSWORD: *password
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, kgalign]
      interval: 5s
      retries: 12

  redis:
    image: redis:7-bookworm
    user: redis
    restart: unless-stopped
    # The queue is in Postgres, so Redis has nothing to keep.
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

  migrate:
    <<: *kgalign
    command: [kgalign, migrate]
    restart: "no"
    depends_on:
      postgres:
        condition: service_healthy

  api:
    <<: *kgalign
    command: [kgalign, serve, --host, 0.0.0.0, --port, "8000"]
    ports:
      - 127.0.0.1:${KGALIGN_PORT:-8000}:8000
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import httpx; httpx.get("http://127.0.0.1:8000/readyz", trust_env=False).raise_for_status()
      interval: 10s
      timeout: 10s
      start_period: 1m

  worker:
    <<: *kgalign
    command: [kgalign, worker, --queue, cpu]
    healthcheck: *worker-health

  gpu-worker:
    <<: *kgalign
    profiles: [gpu]
    build:
      context: .
      dockerfile: Dockerfile.gpu
    command: [kgalign, worker, --queue, gpu]
    healthcheck: *worker-health
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: all
              capabilities: [gpu]

volumes:
  postgres:
  storage:
  scratch:
