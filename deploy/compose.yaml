# Postgres and the dashboard, both on loopback. The password goes into a URL: use letters and digits.
#   POSTGRES_PASSWORD=... docker compose -f deploy/compose.yaml up -d
# For workers on other machines, set POSTGRES_BIND to this machine's address on their network.
services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    command: [postgres, -c, max_connections=300]  # one for each worker, four for each driver
    environment:
      POSTGRES_USER: glyphtune
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD}
    ports: ["${POSTGRES_BIND:-127.0.0.1}:5432:5432"]
    volumes: [studies:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, glyphtune]
      interval: 2s

  dashboard:
    build:
      context: ..
      dockerfile_inline: |
        FROM python:3.11-slim
        COPY pyproject.toml README.md requirements.lock /src/
        COPY clustering /src/clustering
        COPY search /src/search
        RUN pip install --no-cache-dir -c /src/requirements.lock /src
        USER nobody
    command: [glyphtune, dashboard]
    restart: unless-stopped
    network_mode: host  # the dashboard itself listens on 127.0.0.1:8080 and nowhere else
    environment:
      GLYPHTUNE_STORAGE: postgresql://glyphtune:${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD}@${POSTGRES_BIND:-127.0.0.1}/glyphtune
    depends_on:
      postgres: {condition: service_healthy}

volumes:
  studies:
