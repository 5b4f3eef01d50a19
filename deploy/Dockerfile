# From the repository's root:  docker build -f deploy/Dockerfile --target retriever -t das-retriever .
# The base needs glibc, `useradd`, and a `python3` with its venv module.
ARG BASE=python:3.11-slim

FROM ${BASE} AS base
ENV PATH=/opt/das/bin:$PATH PIP_NO_CACHE_DIR=1 PYTHONUNBUFFERED=1 DAS_HOME=/data HF_HOME=/models HOME=/tmp
RUN useradd --uid 10001 --no-create-home das \
    && install -d -o das -g das -m 700 /data /models \
    && python3 -m venv /opt/das
ENTRYPOINT ["das"]

# DAS is built apart from its libraries and laid on top, so a change to it reinstalls none of them.
FROM base AS package
COPY . /src
RUN pip install --no-deps --root /package /src && python /src/deploy/requirements.py /src /needs

FROM base AS bare-libraries
COPY --from=package /needs/bare.txt /src/constraints.txt /needs/
RUN pip install --constraint /needs/constraints.txt --requirement /needs/bare.txt

FROM bare-libraries AS cluster-libraries
COPY --from=package /needs/cluster.txt /needs/
RUN pip install --constraint /needs/constraints.txt --requirement /needs/cluster.txt

FROM bare-libraries AS study-libraries
COPY --from=package /needs/study.txt /needs/
RUN pip install --constraint /needs/constraints.txt --requirement /needs/study.txt

FROM bare-libraries AS models-libraries
# PyPI's torch runs on GPUs too, and is several gigabytes. An index of CPU builds can be named here.
ARG PIP_EXTRA_INDEX_URL
COPY --from=package /needs/models.txt /needs/
RUN pip install --constraint /needs/constraints.txt --requirement /needs/models.txt

FROM bare-libraries AS bare
COPY --from=package /package /
USER 10001

FROM cluster-libraries AS cluster
COPY --from=package /package /
USER 10001

FROM models-libraries AS models
COPY --from=package /package /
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

FROM study-libraries AS study
COPY --from=package /package /
USER 10001
CMD ["serve", "study"]

FROM cluster AS orchestrator
CMD ["serve", "orchestrator"]

# For jobs that run a command: a backup, or an audit and a protection.
FROM bare AS cli
CMD ["--help"]
