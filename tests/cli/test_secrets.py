import os
import ssl
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from typer.testing import CliRunner

from das.errors import InvalidInput
from das_cli.main import app
from das_serving.auth.access import Action, Gate
from tests.support.manifests import DEPLOY
from tests.support.programs import program


def das_secrets(*arguments):
    return CliRunner().invoke(app, ["secrets", *map(str, arguments)], catch_exceptions=False)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def shake_hands(folder, host, name="tls", authority=None):
    """A mutual handshake in memory, as strict as Python's default is from 3.13 on."""
    contexts = []
    for purpose in (ssl.Purpose.SERVER_AUTH, ssl.Purpose.CLIENT_AUTH):
        context = ssl.create_default_context(purpose, cafile=authority or folder / "ca.crt")
        context.load_cert_chain(folder / f"{name}.crt", folder / f"{name}.key")
        context.verify_mode = ssl.CERT_REQUIRED
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        contexts.append(context)
    up = ssl.MemoryBIO()
    down = ssl.MemoryBIO()
    client = contexts[0].wrap_bio(down, up, server_hostname=host)
    server = contexts[1].wrap_bio(up, down, server_side=True)
    for side in (client, server, client):
        with suppress(ssl.SSLWantReadError):
            side.do_handshake()
    server.do_handshake()


def test_the_certificates_and_tokens_work_and_only_their_owner_can_reach_them(tmp_path):
    folder = tmp_path / "not yet" / "my secrets"
    das_secrets(folder, "--host", "das.example.org", "--host", "2001:db8::1")
    for host in (
        "127.0.0.1",
        "das-judge",
        "das-postgres.das.svc",
        "das.example.org",
        "2001:db8::1",
    ):
        shake_hands(folder, host)
    shake_hands(folder, "das-study", "study")
    for host in ("das-orchestrator", "das.example.org"):
        with pytest.raises(ssl.SSLCertVerificationError):
            shake_hands(folder, host, "study")

    gate = Gate(folder / "tokens/tokens.toml", "")
    operator, study = (
        gate.admit(f"Bearer {(folder / name).read_text().strip()}", "")
        for name in ("operator.token", "study.token")
    )
    assert set(operator.actions) == set(Action)
    assert (study.corpora, set(study.actions)) == (["study"], {Action.SEARCH, Action.READ})
    assert folder.stat().st_mode & 0o777 == 0o700
    open_to_others = {path.name for path in folder.rglob("*") if path.stat().st_mode & 0o004}
    assert open_to_others == {"ca.crt", "tls.crt", "tls.key", "tokens", "tokens.toml"}


@pytest.mark.parametrize("host", ["das.example.org:7700", "https://das", "", "bücher.example"])
def test_a_wrong_host_is_refused_and_leaves_no_half_folder(host, tmp_path):
    with pytest.raises(InvalidInput, match="is no host"):
        das_secrets(tmp_path / "secrets", "--host", host)
    assert list(tmp_path.iterdir()) == []


def test_a_folder_in_use_is_not_overwritten_and_a_renewal_changes_only_certificates(tmp_path):
    folder = tmp_path / "secrets"
    with pytest.raises(InvalidInput, match="--renew needs a folder"):
        das_secrets(folder, "--renew")
    das_secrets(folder, "--host", "first.example.org")
    before = contents(folder)
    with pytest.raises(InvalidInput, match="exists already"):
        das_secrets(folder)
    assert contents(folder) == before

    das_secrets(folder, "--renew", "--host", "second.example.org")
    changed = {name for name, content in contents(folder).items() if content != before[name]}
    assert changed == {"ca.crt", "tls.crt", "study.crt"}
    (tmp_path / "earlier.crt").write_bytes(before["ca.crt"])
    for host in ("first.example.org", "second.example.org"):
        shake_hands(folder, host, authority=tmp_path / "earlier.crt")

    (folder / "ca.key").write_bytes(before["ca.key"][:50])
    with pytest.raises(InvalidInput, match="damaged"):
        das_secrets(folder, "--renew")


def test_a_renewal_gives_an_earlier_folder_the_tokens_of_the_backup_jobs(tmp_path):
    folder = tmp_path / "secrets"
    das_secrets(folder)
    variables, tokens = folder / "secrets.env", folder / "tokens/tokens.toml"
    earlier = variables.read_text().partition("\nBACKUP_TOKEN")[0]
    variables.write_text(earlier)
    tokens.write_text(tokens.read_text().partition("[tokens.das-backup]")[0])
    das_secrets(folder, "--renew")
    assert variables.read_text().startswith(f"{earlier}\n")
    values = dict(line.split("=") for line in variables.read_text().splitlines())
    gate = Gate(tokens, "")
    assert not gate.admit(f"Bearer {values['BACKUP_TOKEN']}", "").may(Action.INDEX)
    assert not gate.admit(f"Bearer {values['RESTORE_TOKEN']}", "").may(Action.READ)


def test_a_folder_that_the_first_release_made_with_openssl_can_be_renewed(tmp_path):
    def certify(name, subject, *options):
        common = ["req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"]
        files = ["-subj", f"/CN={subject}", "-keyout", f"{name}.key", "-out", f"{name}.crt"]
        command = [program("openssl"), *common, *files, *options]
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)

    certify("ca", "das-authority", "-addext", "keyUsage=critical,keyCertSign")
    signed = ("-CA", "ca.crt", "-CAkey", "ca.key", "-addext", "subjectAltName=IP:127.0.0.1")
    certify("tls", "das", *signed)
    certify("study", "das-study", *signed)
    earlier = tmp_path / "earlier.crt"
    earlier.write_bytes((tmp_path / "ca.crt").read_bytes())
    das_secrets(tmp_path, "--renew")
    shake_hands(tmp_path, "das-qdrant-2.das-qdrant-peers", authority=earlier)


@pytest.mark.slow
def test_the_released_script_needs_das_alone_and_says_so(tmp_path):
    def script(path):
        command = [DEPLOY / "make-secrets.sh", tmp_path / "secrets"]
        return subprocess.run(
            command, env=os.environ | {"PATH": str(path)}, capture_output=True, text=True
        )

    failed = script(tmp_path)
    assert (failed.returncode, "needs das on PATH" in failed.stderr) == (1, True)
    (tmp_path / "das").symlink_to(Path(sys.executable).with_name("das"))
    assert script(tmp_path).returncode == 0
    shake_hands(tmp_path / "secrets", "localhost")
