# The services of `trackpipe services start`, in containers, at the same addresses and with the same credentials:
#   docker compose --env-file "$(trackpipe services configure)" -f infra/compose.yaml up --detach --wait
name: trackpipe

x-trackpipe: &trackpipe
  image: trackpipe
  pull_policy: never # The service `ray` builds it.
  init: true
  restart: unless-stopped

x-patience: &patience {interval: 30s, timeout: 10s, start_period: 5m, start_interval: 2s}
x-healthy: &healthy {condition: service_healthy}

x-s3-login: &s3-login
  AWS_ACCESS_KEY_ID: trackpipe
  AWS_SECRET_ACCESS_KEY: ${TRACKPIPE_S3_SECRET:?give --env-file the file that `trackpipe services configure` prints}

x-node: &node
  <<: *s3-login
  AWS_ENDPOINT_URL: http://${TRACKPIPE_HOST:?}:${TRACKPIPE_S3_PORT:?}
  RAY_AUTH_MODE: token
  RAY_AUTH_TOKEN: ${TRACKPIPE_RAY_SECRET:?}

services:
  postgres:
    image: postgres:15-bookworm
    restart: unless-stopped
    command: [postgres, --log_min_error_statement=panic] # A failed statement may hold a password's hash.
    environment:
      POSTGRES_USER: trackpipe
      POSTGRES_PASSWORD: ${TRACKPIPE_POSTGRES_SECRET:?}
    configs: [{source: databases, target: /docker-entrypoint-initdb.d/databases.sql}]
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      <<: *patience
      # Over TCP, which stays shut until the databases are made.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=trackpipe]

  s3:
    image: chrislusf/seaweedfs:4.18
    restart: unless-stopped
    entrypoint: [weed] # The image's own script would reserve 1 GB for each volume.
    command:
      - -logtostderr=true
      - server
      - -dir=/data
      - -ip=127.0.0.1 # Its inner parts check no credentials.
      - -ip.bind=127.0.0.1
      - -s3
      - -s3.ip.bind=0.0.0.0
      - -s3.port=8333
      - -s3.port.iceberg=0
      - -master.telemetry=false
      - -master.raftHashicorp
      - -master.raftBootstrap
      - -master.electionTimeout=1s
      - -master.volumeSizeLimitMB=1024
      - -volume.max=100000
      - -volume.minFreeSpace=0
      - -volume.preStopSeconds=0
    environment: *s3-login
    ports: ["${TRACKPIPE_HOST:?}:${TRACKPIPE_S3_PORT:?}:8333"]
    volumes: [s3:/data]
    healthcheck:
      <<: *patience
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8333/healthz"]

  buckets:
    <<: *trackpipe
    restart: "no"
    command:
      - python
      - -c
      - |
        import boto3
        s3 = boto3.client("s3")
        for name in {"trackpipe", "mlflow"} - {bucket["Name"] for bucket in s3.list_buckets()["Buckets"]}:
            s3.create_bucket(Bucket=name)
    environment:
      <<: *s3-login
      AWS_ENDPOINT_URL: http://s3:8333
    depends_on: {s3: *healthy}

  mlflow:
    <<: *trackpipe
    command:
      - mlflow
      - server
      - --app-name=basic-auth
      - --workers=1
      - --host=0.0.0.0
      - --port=5000
      - --backend-store-uri=postgresql+psycopg2://trackpipe@postgres/mlflow
      - --artifacts-destination=s3://mlflow
      - --allowed-hosts=${TRACKPIPE_HOST:?}:*,localhost:*,127.0.0.1:*
      - --cors-allowed-origins=http://${TRACKPIPE_HOST:?}:${TRACKPIPE_MLFLOW_PORT:?}
      - --uvicorn-opts=--lifespan=off --no-access-log --timeout-graceful-shutdown=5
    environment:
      <<: *s3-login
      AWS_ENDPOINT_URL: http://s3:8333
      MLFLOW_AUTH_ADMIN_PASSWORD: ${TRACKPIPE_MLFLOW_SECRET:?}
      MLFLOW_AUTH_ADMIN_USERNAME: trackpipe
      MLFLOW_AUTH_CONFIG_PATH: /etc/mlflow-auth.ini
      MLFLOW_FLASK_SERVER_SECRET_KEY: ${TRACKPIPE_MLFLOW_SESSION_SECRET:?}
      MLFLOW_SERVER_ENABLE_JOB_EXECUTION: "false"
      PGPASSWORD: ${TRACKPIPE_POSTGRES_SECRET:?}
    configs: [{source: mlflow-auth, target: /etc/mlflow-auth.ini}]
    ports: ["${TRACKPIPE_HOST:?}:${TRACKPIPE_MLFLOW_PORT:?}:5000"]
    depends_on: {postgres: *healthy, buckets: {condition: service_completed_successfully}}
    healthcheck:
      <<: *patience
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:5000/health')"]

  prefect:
    <<: *trackpipe
    command: [prefect, server, start, --host=0.0.0.0, --port=4200]
    environment:
      PGPASSWORD: ${TRACKPIPE_POSTGRES_SECRET:?}
      PREFECT_API_AUTH_STRING: trackpipe:${TRACKPIPE_PREFECT_SECRET:?}
      PREFECT_API_BLOCKS_REGISTER_ON_START: "false"
      PREFECT_API_URL: http://127.0.0.1:4200/api
      PREFECT_SERVER_API_AUTH_STRING: trackpipe:${TRACKPIPE_PREFECT_SECRET:?}
      PREFECT_SERVER_DATABASE_CONNECTION_URL: postgresql+asyncpg://trackpipe@postgres/prefect
      PREFECT_SERVER_UI_API_URL: /api
      PREFECT_SERVER_UI_STATIC_DIRECTORY: /tmp/pages
    ports: ["${TRACKPIPE_HOST:?}:${TRACKPIPE_PREFECT_PORT:?}:4200"]
    depends_on: {postgres: *healthy}
    healthcheck:
      <<: *patience
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:4200/api/health')"]

  # On the host's network, because Ray's nodes call each other on ports that they choose as they go.
  ray:
    <<: *trackpipe
    build: {context: .., dockerfile: infra/Dockerfile}
    pull_policy: build
    network_mode: host
    command: >-
      trackpipe cluster head --host=${TRACKPIPE_HOST:?} --port=${TRACKPIPE_RAY_PORT:?} --folder=/cache
      ${TRACKPIPE_CPUS:+--cpus=}${TRACKPIPE_CPUS:-}
    environment: *node
    shm_size: 2gb
    volumes: [cache:/cache, ray:/tmp, workspaces:/workspaces]
    healthcheck:
      <<: *patience
      test: [CMD, ray, health-check, "--address=${TRACKPIPE_HOST:?}:${TRACKPIPE_RAY_PORT:?}"]

  # A run must start on a Ray node, so the worker shares the head's processes, and its sockets in /tmp.
  worker:
    <<: *trackpipe
    network_mode: host
    pid: service:ray
    init: false
    command: [prefect, worker, start, --pool=trackpipe, --name=services, --type=process, --install-policy=never]
    environment:
      <<: *node
      MLFLOW_TRACKING_URI: http://${TRACKPIPE_HOST:?}:${TRACKPIPE_MLFLOW_PORT:?}
      MLFLOW_TRACKING_USERNAME: trackpipe
      MLFLOW_TRACKING_PASSWORD: ${TRACKPIPE_MLFLOW_SECRET:?}
      PREFECT_API_URL: http://${TRACKPIPE_HOST:?}:${TRACKPIPE_PREFECT_PORT:?}/api
      PREFECT_API_AUTH_STRING: trackpipe:${TRACKPIPE_PREFECT_SECRET:?}
      RAY_ADDRESS: ${TRACKPIPE_HOST:?}:${TRACKPIPE_RAY_PORT:?}
    volumes: [cache:/cache, ray:/tmp, workspaces:/workspaces]
    depends_on: {mlflow: *healthy, prefect: *healthy, ray: *healthy}

configs:
  databases:
    content: |
      CREATE DATABASE mlflow;
      CREATE DATABASE mlflow_users;
      CREATE DATABASE prefect;
  mlflow-auth:
    content: |
      [mlflow]
      database_uri = postgresql+psycopg2://trackpipe@postgres/mlflow_users
      default_permission = READ
      auth_cache_ttl_seconds = 60

volumes:
  cache:
  postgres:
  ray:
  s3:
  workspaces:
