"""Runs every image with its manifest's user, command, variables and volumes.

It needs the images, and root, so only deploy/try-images.sh runs it.
"""

import ssl
from urllib.parse import urlsplit

import pytest
from huggingface_hub import snapshot_download

from benchmarks.endpoint import listening
from das import Client, Document, Retrieval, SearchOptions, Tls
from das_cli import secret_folder
from das_local._loop import entered
from tests.support import speeches
from tests.support.commands import eventually
from tests.support.containers import Pods, way_to_the_models
from tests.support.endpoint import Endpoint
from tests.support.manifests import BASE, OVERLAYS, container_of, pods, render, secret_values
from tests.support.postgres import postgres
from tests.support.qdrant import stand_in
from tests.support.volunteers import Volunteer

DOCUMENTS = [
    Document(one.id, one.text, {**one.metadata, "title": one.id}) for one in speeches.documents()
]


@pytest.fixture
def secrets(tmp_path):
    secret_folder.create(tmp_path / "secrets", ())
    return tmp_path / "secrets"


@pytest.fixture
def cluster(secrets, tmp_path):
    with postgres(secrets) as database, Pods(tmp_path, secret_values(secrets)) as running:
        database.database("das")
        running.ports["das-postgres"] = database.port
        yield running


def connect(cluster, secrets, containers):
    for container in containers:
        eventually(container.is_ready, 600)
    address = f"127.0.0.1:{cluster.ports['das-orchestrator']}"
    token = (secrets / "operator.token").read_text()
    return Client(address, token=token, tls=Tls(ca=secrets / "ca.crt"))


def test_the_four_services_index_and_search_with_the_local_judge(cluster, secrets):
    base = pods(render(BASE))
    with stand_in(secret_values(secrets)["das-secrets"]["QDRANT_API_KEY"]) as qdrant:
        containers = [
            cluster.start(base["das-judge"], **way_to_the_models()),
            cluster.start(base["das-embedder"]),
            cluster.start(base["das-retriever"], DAS_QDRANT_URL=qdrant.url),
            cluster.start(base["das-orchestrator"]),
        ]
        with connect(cluster, secrets, containers) as client:
            assert client.index("speeches", DOCUMENTS).added == len(DOCUMENTS)
            options = SearchOptions(judge="likelihood", pool=10, top_k=5)
            result = client.search("speeches", DOCUMENTS[0].id, options)
            assert result.judge_calls > 0
            assert "Washington" in result.matches[0].id
            assert [finding for finding in client.diagnose() if not finding.ok] == []
        assert [container.stop() for container in reversed(containers)] == [0] * 4


def test_the_other_images_serve_an_encoder_a_remote_judge_and_the_study(cluster, secrets, tmp_path):
    overlay = pods(render(OVERLAYS / "study"))
    encoder = snapshot_download(
        "sentence-transformers/all-MiniLM-L6-v2",
        local_dir=tmp_path / "encoder",
        allow_patterns=["*.json", "*.txt", "model.safetensors"],
    )
    # Here the store is Qdrant Edge, which needs a volume.
    retriever = overlay["das-retriever"]
    container_of(retriever)["volumeMounts"].append({"name": "data", "mountPath": "/data"})
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.load_cert_chain(secrets / "tls.crt", secrets / "tls.key")
    with entered(listening(Endpoint().handle, tls)) as vllm:
        cluster.ports["das-vllm"] = urlsplit(vllm).port
        containers = [
            cluster.start(
                overlay["das-embedder"],
                image="das-embedder-models",
                mounts={"/encoder": encoder},
                DAS_ENCODER="/encoder",
            ),
            cluster.start(retriever, DAS_QDRANT_URL=""),
            cluster.start(overlay["das-judge"]),
            cluster.start(overlay["das-orchestrator"]),
        ]
        with connect(cluster, secrets, containers) as client:
            client.index("study", DOCUMENTS)
            dense = SearchOptions(retrieval=Retrieval.DENSE)
            assert client.search("study", DOCUMENTS[0].id, dense).judge_calls > 0

        study = cluster.start(overlay["das-study"], DAS_STUDY_FIELDS="year title")
        assert study.run("study", "invite", "--document", "absent").returncode == 3
        code = study.run("study", "invite", "--document", DOCUMENTS[0].id).stdout
        trusting = ssl.create_default_context(cafile=secrets / "ca.crt")
        volunteer = Volunteer(f"https://127.0.0.1:{cluster.ports['das-study']}", trusting)
        volunteer.enter(code)
        assert volunteer.answer(DOCUMENTS[0]).heading == "Thank you"
        assert [container.stop() for container in (study, *reversed(containers))] == [0] * 5
