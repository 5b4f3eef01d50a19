import json
import os
import re
import shlex
import ssl
import subprocess
import sys
import urllib.request
from ipaddress import ip_address, ip_network
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import yaml

from benchmarks.endpoint import listening
from das import Client, Tls
from das_cli import certificates, secret_folder
from das_local._loop import entered
from tests.support import manifests, speeches
from tests.support.commands import eventually, free_port
from tests.support.endpoint import Endpoint
from tests.support.manifests import BASE, DEPLOY, OVERLAYS, container_of, pods, render
from tests.support.postgres import postgres
from tests.support.programs import program, running

FOLDERS = [BASE, *sorted(OVERLAYS.iterdir())]


@pytest.fixture(scope="module")
def secrets(tmp_path_factory):
    folder = tmp_path_factory.mktemp("deploy") / "secrets"
    secret_folder.create(folder, ())
    return folder


@pytest.fixture(scope="module")
def secret_values(secrets):
    return manifests.secret_values(secrets)


@pytest.fixture(scope="module")
def kubectl(secrets, tmp_path_factory):
    folder, (etcd, peer, port) = tmp_path_factory.mktemp("cluster"), (free_port() for _ in range(3))
    (folder / "tokens.csv").write_text("test,admin,1,system:masters\n")
    store, key = f"http://127.0.0.1:{etcd}", secrets / "tls.key"
    etcd_command = (
        f"--data-dir {folder}/etcd --listen-client-urls {store} --advertise-client-urls {store} "
        f"--listen-peer-urls http://127.0.0.1:{peer}"
    )
    server_command = (
        f"--etcd-servers {store} --bind-address 127.0.0.1 --advertise-address 127.0.0.1 --secure-port {port} "
        f"--tls-cert-file {secrets}/tls.crt --tls-private-key-file {key} --token-auth-file "
        f"{folder}/tokens.csv "
        f"--service-account-key-file {secrets}/tls.crt --service-account-signing-key-file {key} "
        "--service-account-issuer test "
        "--endpoint-reconciler-type none --service-cluster-ip-range 10.0.0.0/24"
    )
    client = (
        f"--kubeconfig {os.devnull} --cache-dir {folder} -s https://127.0.0.1:{port} "
        f"--certificate-authority {secrets}/ca.crt --token test"
    )

    def run(arguments, objects=()):
        command = [program("kubectl"), *shlex.split(f"{client} {arguments}")]
        return subprocess.run(command, input=yaml.dump_all(objects), capture_output=True, text=True)

    with (
        running(program("etcd"), *shlex.split(etcd_command)),
        running(program("kube-apiserver"), *shlex.split(server_command)),
    ):
        eventually(lambda: run("get --raw /readyz").returncode == 0, 120)
        assert run(f"apply -f {FOLDERS[0]}/namespace.yaml").returncode == 0
        yield run


@pytest.mark.slow
@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_a_real_api_server_accepts_it_under_the_restricted_level(kubectl, secrets, folder):
    apply, objects = (
        "apply --dry-run=server --validate=strict --warnings-as-errors -f -",
        render(folder),
    )
    done = kubectl(apply, objects + render(secrets))
    assert done.returncode == 0, done.stderr
    del pods(objects)["das-judge"]["spec"]["securityContext"]
    assert "violate PodSecurity" in kubectl(apply, objects).stderr


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_every_secret_image_and_network_path_that_a_pod_needs_exists(folder, secret_values):
    objects = render(folder)
    policies = [o["spec"] for o in objects if o["kind"] == "NetworkPolicy"]
    stages = re.findall(r" AS (\S+)", (DEPLOY / "Dockerfile").read_text())

    def allowed(way, peers, own, other, port):
        rules = [
            rule
            for policy in policies
            if f'"{own}"' in json.dumps(policy["podSelector"])
            for rule in policy.get(way, [])
        ]
        return any(
            f'"{other}"' in json.dumps(rule[peers]) and {"port": int(port)} in rule["ports"]
            for rule in rules
        )

    made = {(one["kind"], one["metadata"]["name"]) for one in objects}
    made |= {("Secret", name) for name in secret_values}
    hosts = certificates.hosts_of(secret_values["das-tls"]["tls.crt"].encode())
    for pod in pods(objects).values():
        name = pod["metadata"]["labels"]["app"]
        image = container_of(pod)["image"]
        assert not image.startswith("das-") or image.removeprefix("das-") in stages
        for volume in pod["spec"]["volumes"]:
            for source, kind, key in (
                ("secret", "Secret", "secretName"),
                ("configMap", "ConfigMap", "name"),
                ("persistentVolumeClaim", "PersistentVolumeClaim", "claimName"),
            ):
                assert source not in volume or (kind, volume[source][key]) in made
        variables = manifests.environment(pod, secret_values)
        addresses = [*variables.values(), f"{variables.get('PGHOST')}:{variables.get('PGPORT')}"]
        for peer, port in re.findall(r"(das-\w+):(\d+)", " ".join(addresses)):
            assert ("Service", peer) in made
            assert peer in hosts
            assert allowed("egress", "to", name, peer, port)
            assert allowed("ingress", "from", peer, name, port)


def test_each_qdrant_peer_has_a_name_that_its_certificate_and_the_others_know(secret_values):
    objects = render(OVERLAYS / "qdrant-cluster")
    specs = {(one["kind"], one["metadata"]["name"]): one.get("spec") for one in objects}
    peers = specs["StatefulSet", "das-qdrant"]
    service = specs["Service", peers["serviceName"]]
    assert (service["clusterIP"], service["publishNotReadyAddresses"]) == ("None", True)
    flags = dict(word.split("=") for word in container_of(peers["template"])["args"])
    addresses = [
        urlsplit(flags["--uri"].replace("$(POD_NAME)", f"das-qdrant-{number}"))
        for number in range(peers["replicas"])
    ]
    assert addresses[0].geturl() == flags["--bootstrap"]

    hosts = certificates.hosts_of(secret_values["das-tls"]["tls.crt"].encode())
    policy = specs["NetworkPolicy", "qdrant-peers"]
    for address in addresses:
        assert address.hostname in hosts
        assert address.hostname.endswith(f".{peers['serviceName']}")
        assert all(
            {"port": address.port} in policy[way][0]["ports"] for way in ("ingress", "egress")
        )
    retriever = manifests.environment(pods(objects)["das-retriever"], secret_values)
    assert int(retriever["DAS_QDRANT_REPLICAS"]) == peers["replicas"] == 3


@pytest.mark.parametrize(
    ("resolver", "port", "is_allowed"),
    [
        ("kube-system", 53, True),
        ("openshift-dns", 5353, True),
        # NodeLocal DNSCache, on its own address and on those of kubeadm's and EKS's Services.
        ("169.254.20.10", 53, True),
        ("10.96.0.10", 53, True),
        ("172.20.0.10", 53, True),
        ("10.96.0.10", 443, False),
        ("192.0.2.1", 53, False),
    ],
)
def test_the_dns_policy_allows_each_kind_of_cluster_resolver(resolver, port, is_allowed):
    (policy,) = (one["spec"] for one in render(BASE) if one["metadata"]["name"] == "dns")

    def matches(peer):
        if "ipBlock" in peer:
            network = ip_network(peer["ipBlock"]["cidr"])
            return resolver[0].isdigit() and ip_address(resolver) in network
        return peer["namespaceSelector"]["matchLabels"]["kubernetes.io/metadata.name"] == resolver

    rules = [rule for rule in policy["egress"] if any(map(matches, rule["to"]))]
    protocols = {one["protocol"] for rule in rules for one in rule["ports"] if one["port"] == port}
    assert protocols == ({"TCP", "UDP"} if is_allowed else set())


def test_vllm_runs_in_the_group_that_its_image_expects():
    security = pods(render(OVERLAYS / "gpu"))["das-vllm"]["spec"]["securityContext"]
    assert (security["runAsNonRoot"], security["runAsGroup"], security["fsGroup"]) == (True, 0, 0)


@pytest.mark.slow
def test_the_corpora_are_backed_up_and_restored_by_the_jobs_commands_and_tokens(
    das_command, secrets, secret_values
):
    server = das_command.serve(
        *("all", "--judge", "none", "--tokens", secrets / "tokens/tokens.toml"),
        *("--tls-cert", secrets / "tls.crt", "--tls-key", secrets / "tls.key"),
    )
    backups = str(das_command.folder / "backups")

    def run(name, status=0, **changes):
        pod = pods(render(BASE))[name]
        here = {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "DAS_SERVER": server.address,
            "DAS_TLS_CA": str(secrets / "ca.crt"),
        }
        variables = os.environ | manifests.environment(pod, secret_values) | here | changes
        command = [word.replace("/backups", backups) for word in container_of(pod)["command"]]
        done = subprocess.run(command, env=variables, capture_output=True, text=True)
        assert done.returncode == status, done.stderr

    documents = speeches.documents()[:5]
    token = (secrets / "operator.token").read_text()
    with Client(server.address, token=token, tls=Tls(ca=secrets / "ca.crt")) as client:
        client.index("c", documents)
        run("das-corpus-backup")
        client.delete_corpus("c")
        run("das-corpus-restore", RESTORE=f"{backups} --all --replace")
        assert not client.corpora()
        run("das-corpus-restore", RESTORE=f"{backups} --corpus c --undelete --replace")
        assert sorted(client.documents("c"), key=str) == sorted(documents, key=str)


def test_the_compose_file_is_valid(secrets):
    command = [
        program("docker-compose"),
        "-f",
        DEPLOY / "compose.yaml",
        "--env-file",
        secrets / "secrets.env",
        "config",
    ]
    resolved = yaml.safe_load(
        subprocess.check_output(command, env=os.environ | {"DAS_SECRETS": str(secrets)})
    )
    assert all(Path(secret["file"]).exists() for secret in resolved["secrets"].values())
    services = resolved["services"]
    assert services["das-backup"]["environment"]["DAS_TOKEN"].startswith("das_")
    assert (
        services["das-qdrant"]["image"] == container_of(pods(render(BASE))["das-qdrant"])["image"]
    )


@pytest.mark.slow
def test_each_service_starts_with_its_manifests_command_and_environment(
    das_command, secrets, secret_values
):
    """Only names, ports and paths change. Qdrant Edge stands in for the server, and a script for vLLM."""
    tls, vllm = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH), Endpoint()
    tls.load_cert_chain(secrets / "tls.crt", secrets / "tls.key")
    with postgres(secrets) as database, entered(listening(vllm.handle, tls)) as vllm_url:
        database.database("das")
        ports = {
            f"das-{name}": free_port()
            for name in ("embedder", "retriever", "judge", "orchestrator", "study", "qdrant")
        }
        ports |= {
            "das-postgres": database.port,
            "das-vllm": int(re.findall(r":(\d+)", vllm_url)[0]),
        }

        def start(pod, **changes):
            container = container_of(pod)
            environment = {}
            for name, value in manifests.environment(pod, secret_values).items():
                value = re.sub(
                    r"(das-\w+):\d+", lambda found: f"127.0.0.1:{ports[found[1]]}", value
                )
                environment[name] = re.sub("^/(tls|data|(?=tokens))", f"{secrets}/", value)
            environment |= {"DAS_STATUS_LISTEN": "127.0.0.1:0"} | changes
            listen = re.sub(
                r"\d+$", str(ports[pod["metadata"]["labels"]["app"]]), environment.pop("DAS_LISTEN")
            )
            return das_command.serve(*container["args"][1:], listen=listen, **environment)

        base, overlay = pods(render(FOLDERS[0])), pods(render(DEPLOY / "kubernetes/overlays/study"))
        start(base["das-retriever"]).kill()
        local_judge = start(
            base["das-judge"], HF_HOME=os.environ.get("HF_HOME", Path.home() / ".cache/huggingface")
        )
        eventually(lambda: local_judge.page("/ready"), 300)
        local_judge.kill()
        servers = [
            start(overlay[f"das-{name}"], DAS_QDRANT_URL="")
            for name in ("embedder", "retriever", "judge", "orchestrator")
        ]
        eventually(lambda: all(server.page("/ready") for server in servers))
        with Client(
            f"127.0.0.1:{ports['das-orchestrator']}",
            token=(secrets / "operator.token").read_text(),
            tls=Tls(ca=secrets / "ca.crt"),
        ) as client:
            client.index(
                "study",
                [
                    type(d)(d.id, d.text, d.metadata | {"title": "t", "code": d.id})
                    for d in speeches.documents()
                ],
            )
            assert (
                0
                < client.search("study", speeches.documents()[0].id).judge_calls
                <= speeches.most_calls()
            )
        assert (
            vllm.headers[0]["authorization"]
            == f"Bearer {secret_values['das-secrets']['VLLM_API_KEY']}"
        )

        start(overlay["das-study"])
        trusting = urllib.request.HTTPSHandler(
            context=ssl.create_default_context(cafile=secrets / "ca.crt")
        )
        with urllib.request.build_opener(trusting, urllib.request.ProxyHandler({})).open(
            f"https://127.0.0.1:{ports['das-study']}/ready"
        ) as page:
            assert page.status == 200
