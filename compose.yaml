# Calibrant on a Postgres server. The service will not start until it has a key:
#   export POSTGRES_PASSWORD=$(openssl rand -hex 16)
#   docker compose run --rm calibrant keys create
#   docker compose up -d
services:
  calibrant:
    build: .
    environment:
      DATABASE_URL: postgres://calibrant:${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD}@postgres/calibrant
    ports:
      - 127.0.0.1:8787:8787
    depends_on:
      postgres:
        condition: service_healthy
    restart: unless-stopped
    stop_grace_period: 30s

  postgres:
    image: postgres:18
    environment:
      POSTGRES_USER: calibrant
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD}
    volumes:
      - postgres:/var/lib/postgresql
    healthcheck:
      # Over TCP, since the server answers on its socket while it is still being set up.
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "calibrant"]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  postgres:
