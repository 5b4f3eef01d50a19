"""Makes the folder of secrets that deploy/compose.yaml and the Kubernetes manifests read."""

import secrets
import tempfile
from collections.abc import Sequence
from pathlib import Path

from das.errors import InvalidInput
from das.files import private_file, writing
from das_cli import certificates
from das_serving.auth.access import Action, Token, new_token, token_hash
from das_serving.auth.token_files import add_token

_PARTS = ("orchestrator", "embedder", "retriever", "judge", "qdrant", "postgres", "vllm")
_HOSTS = (
    "localhost",
    "127.0.0.1",
    *(f"das-{part}" for part in _PARTS),
    *(f"das-{part}.das.svc" for part in _PARTS),
    *(f"das-qdrant-{number}.das-qdrant-peers" for number in range(3)),
)
_STUDY_HOSTS = ("das-study", "das-study.das.svc", "127.0.0.1")
_PASSWORDS = ("SERVICE_TOKEN", "QDRANT_API_KEY", "POSTGRES_PASSWORD", "VLLM_API_KEY")
# By their variable in secrets.env: the tokens of the jobs that back up and restore the corpora.
_JOB_TOKENS = {
    "BACKUP_TOKEN": ("das-backup", [Action.READ, Action.ADMIN]),
    "RESTORE_TOKEN": ("das-restore", [Action.INDEX, Action.DELETE, Action.ADMIN]),
}
_KUSTOMIZATION = """\
namespace: das
generatorOptions: {disableNameSuffixHash: true}
secretGenerator:
  - {name: das-tls, files: [ca.crt, tls.crt, tls.key]}
  - {name: das-secrets, envs: [secrets.env]}
  - {name: das-tokens, files: [tokens/tokens.toml]}
  - {name: das-study, files: [study.token, ca.crt, study.crt, study.key]}
"""
# Compose's containers read these as other users. The folder itself keeps everyone else out.
_READ_BY_CONTAINERS = {"ca.crt", "tls.crt", "tls.key"}


def create(folder: Path, hosts: Sequence[str]) -> None:
    """Make the folder with all its secrets. It appears whole, or not at all."""
    with writing(folder):
        if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
            raise InvalidInput(
                f"{folder} exists already, and a deployment may depend on its passwords. "
                "Name a new folder, or renew its certificates with --renew."
            )
        # A link or "." stands for the folder that is to be filled.
        place = folder.resolve()
        place.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".das-", dir=place.parent) as temporary:
            unfinished = Path(temporary, "secrets")
            unfinished.mkdir(mode=0o700)
            _fill(unfinished, hosts)
            unfinished.replace(place)


def renew(folder: Path, hosts: Sequence[str]) -> None:
    """Sign the same keys anew, for the hosts that they had and these. Add any job's token that is missing."""
    try:
        had = certificates.hosts_of((folder / "tls.crt").read_bytes())
        study_had = certificates.hosts_of((folder / "study.crt").read_bytes())
        _certify(folder, [*had, *hosts], study_had)
        if (folder / "secrets.env").exists():
            _add_job_tokens(folder)
    except OSError as error:
        raise InvalidInput(
            f"{error.filename}: {error.strerror}. --renew needs a folder from `das secrets`."
        ) from None
    except (ValueError, TypeError):
        raise InvalidInput(
            f"A key or certificate in {folder} is damaged, or was not made by `das secrets`. "
            "Restore it, or renew it where it was made."
        ) from None


def _fill(folder: Path, hosts: Sequence[str]) -> None:
    # The study faces the public, so it must not hold the key of the other parts.
    for name in ("ca.key", "tls.key", "study.key"):
        _write(folder / name, certificates.new_key().decode())
    _certify(folder, hosts, ())
    passwords = "".join(f"{name}={secrets.token_hex(32)}\n" for name in _PASSWORDS)
    _write(folder / "secrets.env", passwords)
    _write(folder / "kustomization.yaml", _KUSTOMIZATION)

    (folder / "tokens").mkdir()
    (folder / "tokens").chmod(0o755)
    holders = (
        ("operator", "*", list(Action)),
        ("study", "study", [Action.SEARCH, Action.READ]),
    )
    for name, corpus, actions in holders:
        _write(folder / f"{name}.token", f"{_add_token(folder, name, corpus, actions)}\n")
    _add_job_tokens(folder)


def _add_job_tokens(folder: Path) -> None:
    for variable, (name, actions) in _JOB_TOKENS.items():
        lines = (folder / "secrets.env").read_text().splitlines()
        if not any(line.startswith(f"{variable}=") for line in lines):
            lines.append(f"{variable}={_add_token(folder, name, '*', actions)}")
            _write(folder / "secrets.env", "".join(f"{line}\n" for line in lines))


def _add_token(folder: Path, name: str, corpus: str, actions: Sequence[Action]) -> str:
    """Add a token to the folder's tokens file, and return its secret."""
    tokens, secret = folder / "tokens" / "tokens.toml", new_token()
    add_token(
        tokens, Token(name=name, corpora=[corpus], actions=actions, sha256=token_hash(secret))
    )
    tokens.chmod(0o644)
    return secret


def _certify(folder: Path, hosts: Sequence[str], study_hosts: Sequence[str]) -> None:
    authority = certificates.read_key((folder / "ca.key").read_bytes())
    shared = certificates.read_key((folder / "tls.key").read_bytes())
    study = certificates.read_key((folder / "study.key").read_bytes())
    made = {
        "ca.crt": certificates.authority_certificate(authority),
        "tls.crt": certificates.certificate("das", shared, [*_HOSTS, *hosts], authority),
        "study.crt": certificates.certificate(
            "das-study", study, [*_STUDY_HOSTS, *study_hosts], authority
        ),
    }
    for name, pem in made.items():
        _write(folder / name, pem.decode())


def _write(path: Path, content: str) -> None:
    with private_file(path) as file:
        file.write(content)
    if path.name in _READ_BY_CONTAINERS:
        path.chmod(0o644)
