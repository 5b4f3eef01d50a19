"""Rewriting on real local models, and on llama-server."""

import pytest

from das.errors import InvalidInput
from das_judge.registry import JudgeRegistry
from das_judge.rewriting import TOO_LONG
from das_judge.spec import JudgeSpec
from das_serving.wire.messages import JudgeRewriteRequest
from tests.support import models
from tests.support.commands import eventually, free_port
from tests.support.programs import fetch, program, running

pytestmark = pytest.mark.slow

PASSAGES = ["Man, the kitchen was just freezing today.", "Gotta say, I totally love this old bike."]


async def rewritten(passages, **spec):
    registry = JudgeRegistry([JudgeSpec(name="j", **spec)])
    try:
        return await registry.rewrite(JudgeRewriteRequest("j", passages))
    finally:
        await registry.judges["j"].close()


async def test_the_chat_judge_rewrites_each_passage_and_shortens_none():
    kitchen, long, bike = await rewritten(
        [PASSAGES[0], "word " * 600, PASSAGES[1]],
        kind="chat",
        model=models.INSTRUCT,
        context_tokens=700,
    )
    assert "kitchen" in kitchen.text
    assert "bike" in bike.text
    assert (long.text, long.failure, long.input_tokens) == ("", TOO_LONG, 0)


async def test_the_likelihood_judge_says_that_it_cannot_rewrite():
    with pytest.raises(InvalidInput, match="cannot rewrite"):
        await rewritten(PASSAGES, kind="likelihood")


async def test_the_remote_judge_rewrites_through_llama_server(tmp_path):
    server = program("llama-server")
    port = free_port()
    models.write_gguf(tmp_path / "smol.gguf")
    options = ("--host", "127.0.0.1", "--port", port, "--threads", 1, "--alias", "smol")
    with running(server, "--model", tmp_path / "smol.gguf", *options):
        eventually(lambda: fetch(f"http://127.0.0.1:{port}/health"))
        url = f"http://127.0.0.1:{port}/v1"
        (answer,) = await rewritten(PASSAGES[:1], kind="remote", profile="llama.cpp", url=url)
    assert "kitchen" in answer.text
    assert answer.model == "smol"
    assert answer.output_tokens > 0
