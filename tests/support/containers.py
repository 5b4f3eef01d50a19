"""Runs a manifest's pod from its image with buildah, on this machine's network."""

import json
import os
import re
import shutil
import subprocess
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil

from tests.support import manifests
from tests.support.commands import eventually, free_port
from tests.support.programs import fetch, program


def buildah(*arguments):
    return subprocess.check_output([program("buildah"), *arguments], text=True).strip()


class Container:
    def __init__(self, entrypoint, arguments, log_file, status_port):
        self._entrypoint = entrypoint
        with log_file.open("w") as log:
            self._process = subprocess.Popen(
                [*entrypoint, *arguments], stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )
        self.log_file = log_file
        self._status_port = status_port

    def is_listening(self):
        assert self._process.poll() is None, self.log_file.read_text()
        return "Listening on" in self.log_file.read_text()

    def is_ready(self):
        return self.is_listening() and fetch(f"http://127.0.0.1:{self._status_port}/ready")

    def server(self):
        """The process of `das serve`."""
        children = psutil.Process(self._process.pid).children(recursive=True)
        return next(child for child in children if child.name() == "das")

    def run(self, *arguments):
        """Another `das` command in the same container, as by `kubectl exec`."""
        return subprocess.run([*self._entrypoint, *arguments], capture_output=True, text=True)

    def stop(self):
        """As Kubernetes does. Returns the exit status."""
        self.server().terminate()
        return self._process.wait(60)

    def kill(self):
        if self._process.poll() is None:
            for child in psutil.Process(self._process.pid).children(recursive=True):
                with suppress(psutil.NoSuchProcess):
                    child.kill()
            self._process.kill()
            self._process.wait()


class Pods(ExitStack):
    """Every Service's name means loopback, with a free port in place of its own."""

    def __init__(self, folder, secrets):
        super().__init__()
        self._folder = folder
        self._secrets = secrets
        names = (
            "orchestrator",
            "embedder",
            "retriever",
            "judge",
            "study",
            "qdrant",
            "postgres",
            "vllm",
        )
        self.ports = {f"das-{name}": free_port() for name in names}
        self._hosts = folder / "hosts"
        self._hosts.write_text(f"127.0.0.1 localhost {' '.join(self.ports)}\n")

    def start(self, pod, image=None, mounts=None, **changes):
        """`mounts` adds this machine's files by their place inside, and `changes` sets variables."""
        name = pod["metadata"]["labels"]["app"]
        spec = manifests.container_of(pod)
        security = pod["spec"]["securityContext"]
        container = buildah("from", "--quiet", "--pull-never", image or spec["image"])
        self.callback(buildah, "rm", container)
        config = json.loads(buildah("inspect", container))["OCIv1"]["config"]
        assert config["User"] == str(security["runAsUser"])

        status_port = free_port()
        variables = {
            key: re.sub(r"(das-\w+):\d+", lambda to: f"{to[1]}:{self.ports[to[1]]}", value)
            for key, value in manifests.environment(pod, self._secrets).items()
        }
        variables["DAS_LISTEN"] = f"127.0.0.1:{self.ports[name]}"
        variables["DAS_STATUS_LISTEN"] = f"127.0.0.1:{status_port}"
        folder = self._folder / container
        folder.mkdir()
        volumes = self._volumes(pod, folder)
        volumes |= {place: f"{path}:{place}:ro" for place, path in (mounts or {}).items()}
        entrypoint = [
            *("buildah", "run", "--no-hosts", "--cap-drop=ALL"),
            f"--user={security['runAsUser']}:{security['runAsGroup']}",
            *(f"--volume={volume}" for volume in volumes.values()),
            *(f"--env={key}={value}" for key, value in (variables | changes).items()),
            *(container, "--", *config["Entrypoint"]),
        ]
        started = Container(entrypoint, spec["args"], folder / "log", status_port)
        self.callback(started.kill)
        eventually(started.is_listening, 300)
        assert started.server().uids().real == security["runAsUser"]
        return started

    def _volumes(self, pod, folder):
        group = pod["spec"]["securityContext"]["fsGroup"]
        sources = {volume["name"]: volume for volume in pod["spec"]["volumes"]}
        # buildah cannot make the root read-only, so this covers all that the image's user owns.
        nothing = folder / "nothing"
        nothing.mkdir()
        volumes = {place: f"{nothing}:{place}:ro" for place in ("/data", "/models", "/tmp")}
        volumes["/etc/hosts"] = f"{self._hosts}:/etc/hosts:ro"
        for mount in manifests.container_of(pod)["volumeMounts"]:
            path = folder / mount["name"]
            path.mkdir()
            _give(path, group, 0o2770)
            if secret := sources.get(mount["name"], {}).get("secret"):
                for key, value in self._secrets[secret["secretName"]].items():
                    (path / key).write_text(value)
                    _give(path / key, group, secret["defaultMode"])
            place = mount["mountPath"]
            volumes[place] = f"{path}:{place}:{'ro' if mount.get('readOnly') else 'rw'}"
        return volumes


def way_to_the_models():
    """What lets a container download a model as this machine does: arguments for `Pods.start`."""
    options = {key: value for key, value in os.environ.items() if key.startswith("HF_HUB_")}
    if authorities := os.environ.get("SSL_CERT_FILE"):
        options |= {"SSL_CERT_FILE": "/host-ca.crt", "mounts": {"/host-ca.crt": Path(authorities)}}
    return options


def _give(path, group, mode):
    """As the kubelet does for a pod's fsGroup: root owns it, and the group may use it."""
    shutil.chown(path, group=group)
    path.chmod(mode)
