"""A real PostgreSQL server of the tests' own."""

import os
import shutil
import subprocess
import tempfile
import uuid
from contextlib import contextmanager
from pathlib import Path

import psycopg

from tests.support.commands import free_port
from tests.support.programs import program

# PostgreSQL refuses to run as root.
_USER = {"user": "nobody"} if os.geteuid() == 0 else {}


class Postgres:
    def __init__(self, port):
        self.port = port
        self._url = f"postgresql://das@127.0.0.1:{port}"

    def database(self, name=None, copy_of=""):
        name = name or f"test_{uuid.uuid4().hex}"
        with psycopg.connect(f"{self._url}/postgres", autocommit=True) as connection:
            template = copy_of.rpartition("/")[2] or "template1"
            connection.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        return f"{self._url}/{name}"


@contextmanager
def postgres(certificates=None):
    """With a folder that holds tls.crt and tls.key, it offers TLS."""
    initdb, control, port = program("initdb"), program("pg_ctl"), free_port()
    with tempfile.TemporaryDirectory() as name:
        folder, options = Path(name), f"-p {port} -k {name} -h 127.0.0.1 -c fsync=off"
        if certificates:
            for file in ("tls.crt", "tls.key"):
                Path(shutil.copy(certificates / file, folder)).chmod(0o600)
            options += f" -c ssl=on -c ssl_cert_file={name}/tls.crt -c ssl_key_file={name}/tls.key"
        for path in [folder, *folder.iterdir()] if _USER else []:
            shutil.chown(path, **_USER)

        def run(*command):
            subprocess.run(
                [*command, "-D", folder / "data"],
                check=True,
                stdout=subprocess.DEVNULL,
                cwd=folder,
                **_USER,
            )

        run(initdb, "-U", "das", "-A", "trust", "--no-sync")
        run(control, "start", "-w", "-o", options, "-l", folder / "log")
        try:
            yield Postgres(port)
        finally:
            run(control, "stop", "-m", "immediate")
