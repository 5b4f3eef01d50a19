import json
import subprocess

import grpc
import pytest
import trustme
from grpc_health.v1 import health_pb2, health_pb2_grpc

from benchmarks.endpoint import completion, listening
from das import Client, DasError, Document, SearchOptions, Target, Tls, errors
from das.v1 import orchestrator_pb2, retriever_pb2, retriever_pb2_grpc
from das_local._loop import entered
from das_serving.server.listening import Listening
from tests.support import speeches
from tests.support.commands import Command, eventually, free_port
from tests.support.endpoint import Endpoint, error
from tests.support.programs import program

MARKER = "zebra-marker-4711"
DOCUMENTS = [Document(old.id, f"{MARKER} {old.text}") for old in speeches.documents()[:12]]
FIRST = DOCUMENTS[0].id
SCOPES = {
    "owner": ("*", "search read index delete admin"),
    "searcher": ("open-*", "search"),
    "adder": ("open-*", "index"),
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    endpoint = Endpoint()
    with (
        entered(listening(endpoint.handle)) as url,
        Command(tmp_path_factory.mktemp("site")) as das,
    ):
        das.endpoint, das.tokens = endpoint, {}
        for name, (corpus, actions) in SCOPES.items():
            flags = [f"--action={action}" for action in actions.split()]
            das.tokens[name] = das(
                "token", name, "--tokens", "tokens.toml", "--corpus", corpus, *flags
            ).stdout.strip()
        das.server = das.serve(
            "all",
            "--tokens",
            "tokens.toml",
            "--judge-url",
            url,
            "--log-level",
            "debug",
            DAS_STATUS_LISTEN="127.0.0.1:0",
        )
        das.client = lambda name: Client(das.server.address, token=das.tokens.get(name, name))
        for corpus in ("open-a", "closed"):
            das.client("owner").index(corpus, DOCUMENTS)
        yield das


@pytest.mark.parametrize(
    "metadata", [(), (("authorization", "Bearer wrong"),), (("authorization", "Bearer "),)]
)
def test_every_call_without_credentials_is_refused(site, metadata):
    with grpc.insecure_channel(site.server.address) as channel:
        for method in orchestrator_pb2.DESCRIPTOR.services_by_name["Orchestrator"].methods:
            with pytest.raises(grpc.RpcError) as raised:
                list(
                    channel.stream_stream(f"/das.v1.Orchestrator/{method.name}")(
                        iter([b""]), metadata=metadata
                    )
                )
            assert raised.value.code() == grpc.StatusCode.UNAUTHENTICATED


@pytest.mark.parametrize(
    ("who", "call"),
    [
        ("searcher", lambda c: c.search("closed", FIRST)),
        ("searcher", lambda c: c.search("absent", FIRST)),
        ("searcher", lambda c: c.estimate("closed", [FIRST])),
        ("searcher", lambda c: c.submit("closed", [FIRST])),
        ("searcher", lambda c: c.corpus("closed")),
        ("searcher", lambda c: c.search("open-a", FIRST, SearchOptions(excerpt_characters=9))),
        ("searcher", lambda c: c.submit("open-a", [FIRST], SearchOptions(explain=True))),
        ("searcher", lambda c: list(c.documents("open-a"))),
        ("searcher", lambda c: c.index("open-a", DOCUMENTS)),
        ("searcher", lambda c: c.export("open-a")),
        ("searcher", lambda c: c.erasures()),
        ("searcher", lambda c: c.purge()),
        ("searcher", lambda c: c.diagnose()),
        ("adder", lambda c: c.search("open-a", FIRST)),
        ("adder", lambda c: c.delete_corpus("open-a")),
        ("adder", lambda c: c.index("open-a", [], remove=[FIRST])),
        ("adder", lambda c: c.index("open-a", DOCUMENTS[:1], replace=True)),
        ("adder", lambda c: c.index("open-a", DOCUMENTS[:1], temporary=True)),
    ],
)
def test_a_call_outside_its_tokens_scope_is_refused(site, who, call):
    with pytest.raises(errors.PermissionDenied):
        call(site.client(who))


def test_a_token_works_within_its_scope_and_the_access_log_says_who(site):
    assert [corpus.name for corpus in site.client("searcher").corpora()] == ["open-a"]
    assert site.client("adder").index("open-b", DOCUMENTS).added == 12
    shown = site(
        "search",
        "--corpus",
        "open-a",
        "--id",
        FIRST,
        DAS_SERVER=site.server.address,
        DAS_TOKEN=site.tokens["searcher"],
    ).stdout
    assert DOCUMENTS[1].id in shown
    assert MARKER not in shown
    accesses = [
        (line["caller"], line["corpus"], line["actions"])
        for line in site.server.log()
        if line.get("allowed")
    ]
    assert ("searcher", "open-a", ["search"]) in accesses


def test_a_job_exists_only_for_its_owner(site):
    job = site.client("owner").submit("open-a", [FIRST], idempotency_key="k").id
    other = site.client("searcher")
    assert other.submit("open-a", [FIRST], idempotency_key="k").id != job
    assert job not in [found.id for found in other.jobs()]
    for call in (
        other.job,
        other.cancel_job,
        other.delete_job,
        lambda name: list(other.watch(name)),
    ):
        with pytest.raises(errors.NotFound):
            call(job)
    for client in (other, site.client("owner")):
        list(client.watch(client.jobs()[0].id))


def test_a_token_is_added_and_revoked_without_a_restart(site):
    file = site.folder / "tokens.toml"
    before = file.read_text()
    client = site.client(
        site("token", "guest", "--tokens", file, "--corpus", "x", "--action", "read").stdout
    )
    assert client.corpora() == []
    file.write_text(before)
    with pytest.raises(errors.Unauthenticated):
        client.corpora()


def test_no_text_or_token_is_in_a_log_a_metric_or_an_error(site):
    client, messages = site.client("owner"), []
    for answer in (
        lambda _: completion(MARKER),
        lambda _: error(400, MARKER),
        lambda _: error(401, MARKER),
    ):
        site.endpoint.default = answer
        with pytest.raises(DasError) as raised:
            client.search("closed", Target(text=MARKER), SearchOptions(no_cache=True))
        messages.append(str(raised.value))
    site.endpoint.reset()
    with pytest.raises(DasError) as raised:
        client.index("closed", [Document("a", MARKER), Document("a", MARKER * 2)])
    everything = "".join(
        [
            *messages,
            str(raised.value),
            site.server.log_file.read_text(),
            site.server.page("/metrics"),
        ]
    )
    assert (
        'das_call_seconds_count{method="/das.v1.Orchestrator/Search",status="UNAVAILABLE"} 1.0'
        in everything
    )
    assert not [secret for secret in (MARKER, *site.tokens.values()) if secret in everything]
    assert site.tokens["owner"] not in (site.folder / "tokens.toml").read_text()


def test_grpcurl_finds_the_calls_by_reflection(site):
    request = json.dumps(
        {"corpus": "open-a", "targets": [{"id": FIRST}], "options": {"judge": "none", "top_k": 1}}
    )
    header = f"authorization: Bearer {site.tokens['searcher']}"
    command = [
        program("grpcurl"),
        "-plaintext",
        "-H",
        header,
        "-d",
        request,
        site.server.address,
        "das.v1.Orchestrator/Search",
    ]
    assert '"rank": 1' in subprocess.check_output(command, text=True)


@pytest.mark.slow
def test_the_folder_and_the_port_have_one_user_at_a_time(site, das_command):
    assert "`das serve all`" in site("corpus", "list", status=5).stderr
    assert (
        "port is in use"
        in das_command("serve", "embedder", "--listen", site.server.address, status=5).stderr
    )
    assert {path.stat().st_mode & 0o777 for path in (site.home, *site.home.iterdir())} == {0o700}
    das_command.serve("all", "--judge", "none").kill()
    das_command("corpus", "list")


@pytest.mark.parametrize(
    "address", ["0.0.0.0:0", "[::]:0", "example.test:0", "127.0.0.1.example.test:0"]
)
def test_listening_beyond_loopback_needs_credentials(address):
    with pytest.raises(errors.SetupError, match="--insecure"):
        Listening(address)
    with pytest.raises(errors.SetupError, match="--insecure"):
        Listening(address, tls=Tls(cert="c", key="k"))
    assert Listening(address, insecure=True).address == address


@pytest.mark.slow
def test_an_inner_service_wants_the_service_token_and_is_unready_without_its_store(das_command):
    server = das_command.serve(
        "retriever", DAS_SERVICE_TOKEN="s" * 16, DAS_QDRANT_URL=f"http://127.0.0.1:{free_port()}"
    )
    eventually(lambda: any("cannot reach Qdrant" in line.get("cause", "") for line in server.log()))
    with grpc.insecure_channel(server.address) as channel:
        health = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest())
        assert health.status == health.NOT_SERVING
        info, request = (
            retriever_pb2_grpc.RetrieverStub(channel).Info,
            retriever_pb2.RetrieverInfoRequest(),
        )
        assert info(request, metadata=[("authorization", f"Bearer {'s' * 16}")]).store == "server"
        with pytest.raises(grpc.RpcError, match="UNAUTHENTICATED"):
            info(request)


def test_mutual_tls_admits_only_its_authoritys_certificates_and_names_the_caller(
    das_command, tmp_path
):
    ours, other = trustme.CA(), trustme.CA()
    ours.cert_pem.write_to_path(tmp_path / "ca")

    def issue(authority, name):
        authority.issue_cert(
            "127.0.0.1", common_name=name
        ).private_key_and_cert_chain_pem.write_to_path(tmp_path / name)
        return Tls(ca=tmp_path / "ca", cert=tmp_path / name, key=tmp_path / name)

    own = issue(ours, "server")
    server = das_command.serve(
        "all",
        "--judge",
        "none",
        "--mutual-tls",
        DAS_TLS_CA=own.ca,
        DAS_TLS_CERT=own.cert,
        DAS_TLS_KEY=own.key,
    )
    Client(server.address, tls=issue(ours, "ann")).purge()
    assert "cert:ann" in [line.get("caller") for line in server.log()]
    for tls in (None, Tls(ca=own.ca), issue(other, "stranger")):
        with pytest.raises(errors.Unavailable, match="TLS settings"):
            Client(server.address, tls=tls).corpora()


def test_a_token_that_loses_read_gets_no_text_from_its_earlier_jobs(site):
    file = site.folder / "tokens.toml"
    before = file.read_text()
    client = site.client(
        site(
            "token",
            "reader",
            "--tokens",
            file,
            "--corpus",
            "*",
            "--action",
            "search",
            "--action",
            "read",
        ).stdout
    )
    job = client.submit("closed", [FIRST], SearchOptions(judge="none", excerpt_characters=30))
    assert MARKER in next(client.watch(job.id)).matches[0].excerpt
    file.write_text(before + file.read_text().removeprefix(before).replace(', "read"', ""))
    with pytest.raises(errors.PermissionDenied):
        list(client.watch(job.id))


@pytest.mark.slow
def test_a_damaged_database_is_named_and_an_emptied_tokens_file_still_works(das_command):
    for folder, file, command in (
        ("orchestrator", "state.db", ("corpus", "list")),
        ("study", "study.db", ("study", "totals")),
    ):
        (das_command.home / folder).mkdir(parents=True)
        (das_command.home / folder / file).write_text("Not a database. " * 100)
        assert f"{file} is damaged" in das_command(*command, status=5).stderr
    (das_command.folder / "tokens.toml").write_text("version = 1\n")
    das_command("token", "ann", "--tokens", "tokens.toml", "--corpus", "c", "--action", "search")
