"""Runs the `das` command as a user does: in a process of its own."""

import json
import os
import socket
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from tests.support.programs import fetch


@dataclass
class Server:
    process: subprocess.Popen
    address: str
    log_file: Path

    def log(self):
        lines = self.log_file.read_text().splitlines()
        return [json.loads(line) for line in lines if line.startswith("{") and line.endswith("}")]

    def page(self, path):
        """One of its status pages, or None while that does not answer with 200."""
        (port,) = (line["port"] for line in self.log() if line["event"] == "status pages")
        return fetch(f"http://127.0.0.1:{port}{path}")

    def kill(self):
        self.process.kill()
        self.process.wait()


class Command:
    def __init__(self, folder):
        self.folder = folder
        self.home = folder / "home"
        self.environment = os.environ | {"DAS_HOME": str(self.home)}
        self.program = [sys.executable, "-m", "das_cli"]
        self._started = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self._started:
            process.kill()
            process.communicate()

    def __call__(self, *arguments, status=0, **environment):
        process = self.start(*arguments, **environment)
        out, err = process.communicate(timeout=300)
        assert process.returncode == status, err
        return subprocess.CompletedProcess(arguments, status, out, err)

    def json(self, *arguments, **environment):
        return json.loads(self(*arguments, "--format", "json", **environment).stdout)

    def start(self, *arguments, stderr=subprocess.PIPE, **environment):
        process = subprocess.Popen(
            [*self.program, *map(str, arguments)],
            env=self.environment | {name: str(value) for name, value in environment.items()},
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=stderr,
            text=True,
        )
        self._started.append(process)
        return process

    def serve(self, service, *arguments, listen="127.0.0.1:0", **environment):
        log_file = self.folder / f"{service}-{len(self._started)}.log"
        with log_file.open("w") as log:
            process = self.start(
                "serve", service, *arguments, stderr=log, DAS_LISTEN=listen, **environment
            )
        line = process.stdout.readline()
        assert line.startswith("Listening on "), log_file.read_text()
        return Server(process, line.split()[-1], log_file)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "The condition never came true."
        time.sleep(0.02)
    return value


def holds(folder, marker):
    """The files under a folder that hold the marker."""
    files = (path for path in folder.rglob("*") if path.is_file())
    return [path for path in files if marker.encode() in path.read_bytes()]
