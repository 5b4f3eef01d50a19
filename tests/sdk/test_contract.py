import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from das.v1 import common_pb2, embedder_pb2, judge_pb2, orchestrator_pb2, retriever_pb2

ROOT = Path(__file__).parents[2]
FILES = [
    m.DESCRIPTOR for m in (common_pb2, embedder_pb2, judge_pb2, orchestrator_pb2, retriever_pb2)
]


def test_the_committed_stubs_are_current(tmp_path):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    subprocess.run(
        [ROOT / "proto/generate.sh", tmp_path], check=True, env=os.environ | {"PATH": path}
    )

    def stubs(folder):
        return {file.name: file.read_text() for file in folder.glob("das/v1/*_pb2*")}

    assert stubs(tmp_path) == stubs(ROOT / "sdk"), "Run `make stubs`."


def test_no_message_has_a_field_for_an_author_or_a_url():
    messages = [message for file in FILES for message in file.message_types_by_name.values()]
    names = {field.name for message in messages for field in message.fields}
    assert "text" in names
    assert not [name for name in names if re.search("author|label|url", name)]


@pytest.mark.parametrize(
    "proto", sorted((ROOT / "proto/das/v1").glob("*.proto")), ids=lambda path: path.name
)
def test_every_field_and_call_has_a_comment(proto):
    lines = [line.strip() for line in proto.read_text().splitlines()]
    declared = [n for n, line in enumerate(lines) if re.search(r"= \d+;$|^rpc |^message ", line)]
    assert declared
    assert [lines[n] for n in declared if not lines[n - 1].startswith("//")] == []


def test_import_linter_protects_every_private_module():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]
    contracts = settings["importlinter"]["contracts"]
    protected = {name for contract in contracts for name in contract.get("protected_modules", ())}
    packages = [
        ROOT / folder for folder in settings["hatch"]["build"]["targets"]["wheel"]["packages"]
    ]
    private = {
        ".".join(path.relative_to(package.parent).with_suffix("").parts)
        for package in packages
        for path in package.rglob("_[!_]*")
        if path.suffix in ("", ".py")
    }
    assert private == protected
