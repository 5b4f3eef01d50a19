# das secrets deploy/secrets
# docker compose -f deploy/compose.yaml --env-file deploy/secrets/secrets.env up --build
name: das

x-environment: &environment
  DAS_LISTEN: 0.0.0.0:7700
  DAS_STATUS_LISTEN: 127.0.0.1:9100
  DAS_SERVICE_TOKEN: ${SERVICE_TOKEN:?}
  DAS_TLS_CA: /run/secrets/ca
  DAS_TLS_CERT: /run/secrets/cert
  DAS_TLS_KEY: /run/secrets/key

x-service: &service
  environment: *environment
  secrets: [ca, cert, key]
  networks: [inner]
  read_only: true
  cap_drop: [ALL]
  restart: unless-stopped
  stop_grace_period: 40s
  tmpfs: [/tmp]
  healthcheck:
    test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:9100/ready')"]
    start_period: 5m

services:
  das-orchestrator:
    <<: *service
    build: {context: .., dockerfile: deploy/Dockerfile, target: orchestrator}
    environment:
      <<: *environment
      DAS_TOKENS: /tokens/tokens.toml
      DAS_EMBEDDER_ADDRESS: das-embedder:7700
      DAS_RETRIEVER_ADDRESS: das-retriever:7700
      DAS_JUDGE_ADDRESS: das-judge:7700
      DAS_DATABASE_URL: postgresql://das@das-postgres/das?sslmode=verify-full&sslrootcert=/run/secrets/ca
      PGPASSWORD: ${POSTGRES_PASSWORD:?}
    # A folder, so that a file that an editor replaces is still seen.
    volumes: ["${DAS_SECRETS:-./secrets}/tokens:/tokens:ro"]
    networks: [inner, outer]
    ports: ["127.0.0.1:7700:7700"]
    depends_on:
      das-postgres: {condition: service_healthy}

  das-embedder:
    <<: *service
    build: {context: .., dockerfile: deploy/Dockerfile, target: embedder}

  das-retriever:
    <<: *service
    build: {context: .., dockerfile: deploy/Dockerfile, target: retriever}
    environment:
      <<: *environment
      DAS_QDRANT_URL: https://das-qdrant:6333
      DAS_QDRANT_API_KEY: ${QDRANT_API_KEY:?}
      SSL_CERT_FILE: /run/secrets/ca
      # A build holds its documents here, which could outgrow memory.
      TMPDIR: /data
    volumes: [spool:/data]

  das-judge:
    <<: *service
    build: {context: .., dockerfile: deploy/Dockerfile, target: judge}
    networks: [inner, outer]
    volumes: [models:/models]

  das-backup:
    <<: *service
    build: {context: .., dockerfile: deploy/Dockerfile, target: cli}
    # Once a day, and after a failure once an hour.
    entrypoint:
      - sh
      - -c
      - while :; do das corpus backup /data && touch /tmp/done && sleep 86400 || sleep 3600; done
    init: true
    environment:
      DAS_SERVER: das-orchestrator:7700
      DAS_TLS_CA: /run/secrets/ca
      DAS_TOKEN: ${BACKUP_TOKEN:-}
      DAS_KEEP_DAYS: ${DAS_KEEP_DAYS:-7}
    secrets: [ca]
    volumes: [backups:/data]
    healthcheck:
      test: [CMD-SHELL, "find /tmp/done -mmin -1560 | grep -q ."]
      start_period: 1h
    depends_on:
      das-orchestrator: {condition: service_healthy}

  das-qdrant:
    image: qdrant/qdrant:v1.20.2-unprivileged
    environment:
      QDRANT__SERVICE__API_KEY: ${QDRANT_API_KEY:?}
      QDRANT__SERVICE__ENABLE_TLS: "true"
      QDRANT__TLS__CERT: /run/secrets/cert
      QDRANT__TLS__KEY: /run/secrets/key
      QDRANT__TELEMETRY_DISABLED: "true"
      # DAS makes no snapshot. One that you make should not lie outside the volume.
      QDRANT__STORAGE__SNAPSHOTS_PATH: /qdrant/storage/snapshots
    secrets: [cert, key]
    networks: [inner]
    volumes: [qdrant:/qdrant/storage]
    restart: unless-stopped

  das-postgres:
    image: postgres:17
    # PostgreSQL refuses a key that others can read.
    entrypoint:
      - sh
      - -c
      - >-
        install -o postgres -m 600 /run/secrets/key /tmp/key &&
        exec docker-entrypoint.sh postgres -c ssl=on -c ssl_cert_file=/run/secrets/cert -c ssl_key_file=/tmp/key
    environment:
      POSTGRES_USER: das
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    secrets: [cert, key]
    networks: [inner]
    volumes: [postgres:/var/lib/postgresql/data]
    restart: unless-stopped
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, das]
      interval: 5s

networks:
  inner: {internal: true}
  outer:

volumes:
  backups:
  models:
  postgres:
  qdrant:
  spool:

secrets:
  ca: {file: "${DAS_SECRETS:-./secrets}/ca.crt"}
  cert: {file: "${DAS_SECRETS:-./secrets}/tls.crt"}
  key: {file: "${DAS_SECRETS:-./secrets}/tls.key"}
