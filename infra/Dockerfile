# One image for every node and for the Python services. From the checkout's root:
#   docker build -f infra/Dockerfile -t trackpipe .
# PyTorch's wheels bring CUDA and NCCL; the host gives the driver.
FROM python:3.14-slim-bookworm

RUN apt-get update \
    && apt-get install --yes --no-install-recommends git openssh-client \
    && rm -rf /var/lib/apt/lists/*

# In no virtual environment: KubeRay calls `ray` from a login shell, which resets the PATH.
RUN --mount=target=/source \
    pip install --no-cache-dir --constraint /source/constraints.txt /source

RUN useradd --create-home --uid 1000 trackpipe \
    && install --directory --owner trackpipe --group trackpipe /cache /workspaces
USER 1000:1000
WORKDIR /workspaces

# Without this file in its home, a Ray head probes the clouds' metadata addresses.
RUN echo '{}' > /home/trackpipe/ray_bootstrap_config.yaml

# `trackpipe` quietens the tools itself, but here they are also started directly. `ray start --head` posts
# a report even with usage statistics off, so it gets an address that is no URL.
ENV DO_NOT_TRACK=1 \
    ORT_DISABLE_TELEMETRY=1 \
    DVC_NO_ANALYTICS=1 \
    HF_HUB_DISABLE_TELEMETRY=1 \
    MLFLOW_DISABLE_TELEMETRY=true \
    MLFLOW_MODEL_CATALOG_URI="" \
    PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY=false \
    PREFECT_SERVER_ANALYTICS_ENABLED=false \
    PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT=false \
    RAY_TRAIN_ENABLE_PREEMPTION_WATCHER=0 \
    RAY_USAGE_STATS_ENABLED=0 \
    RAY_USAGE_STATS_REPORT_URL=none

ENV HOME=/home/trackpipe \
    NVIDIA_DRIVER_CAPABILITIES=compute,utility \
    PYTHONUNBUFFERED=1 \
    TRACKPIPE_CACHE=/cache

CMD ["trackpipe", "--help"]
