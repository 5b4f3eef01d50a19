# From the repository's root:  docker build -f deploy/Dockerfile --target retriever -t das-retriever .
FROM python:3.11-slim AS bare
ENV PIP_NO_CACHE_DIR=1 PYTHONUNBUFFERED=1 DAS_HOME=/data HF_HOME=/models HOME=/tmp
RUN useradd --uid 10001 --no-create-home das && install -d -o das -m 700 /data /models
RUN --mount=target=/src pip install /src
ENTRYPOINT ["das"]
USER 10001

FROM bare AS cluster
USER root
RUN --mount=target=/src pip install "/src[cluster]"
USER 10001

FROM bare AS models
# PyPI's torch runs on GPUs too, and is several gigabytes. An index of CPU builds can be named here.
ARG PIP_EXTRA_INDEX_URL
USER root
RUN --mount=target=/src pip install --constraint /src/constraints.txt "/src[models]"
USER 10001

FROM bare AS embedder
CMD ["serve", "embedder"]

# For an embedder with DAS_ENCODER.
FROM models AS embedder-models
CMD ["serve", "embedder"]

FROM cluster AS retriever
CMD ["serve", "retriever"]

FROM models AS judge
CMD ["serve", "judge"]

# For a judge that only calls an endpoint.
FROM bare AS judge-remote
CMD ["serve", "judge"]

FROM bare AS study
USER root
RUN --mount=target=/src pip install "/src[study]"
USER 10001
CMD ["serve", "study"]

FROM cluster AS orchestrator
CMD ["serve", "orchestrator"]
