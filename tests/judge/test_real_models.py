import pytest

import das_local
from das import Document, SearchOptions, Tournament
from das.errors import SetupError
from das_judge.registry import JudgeRegistry
from das_local import JudgeSpec
from das_serving.wire.messages import RankRequest
from tests.support import models, speeches
from tests.support.commands import eventually, free_port
from tests.support.programs import fetch, program, running

DOCUMENTS = [Document(old.id, old.text[:80]) for old in speeches.documents()[:12]]


@pytest.fixture(scope="module")
def qwen(tmp_path_factory):
    return models.tiny_qwen(tmp_path_factory.mktemp("qwen"))


def search(home, judge, options, documents=DOCUMENTS):
    with das_local.start(home, judges=[judge]) as client:
        client.index("few", documents)
        return client.search("few", documents[0].id, options)


@pytest.mark.slow
def test_the_chat_judge_completes_a_search_on_a_real_instruct_model(tmp_path, caplog):
    judge = JudgeSpec(name="chat", kind="chat", model=models.INSTRUCT)
    result = search(tmp_path, judge, SearchOptions(pool=3, trials=1, tournament=Tournament.PAPER))
    assert (result.judge_calls, result.failed_calls, result.output_tokens) == (1, 0, 0)
    assert [match.judge_score for match in result.matches[:3]] == [2, 1, 0]
    assert result.judge_model == models.INSTRUCT


@pytest.mark.slow
def test_the_chat_judge_completes_a_search_on_a_qwen_and_fits_its_context(tmp_path, qwen):
    long = [Document(old.id, old.text + "汉字" * 900) for old in DOCUMENTS]
    result = search(
        tmp_path,
        JudgeSpec(name="chat", kind="chat", model=qwen),
        SearchOptions(pool=10, trials=1, tournament=Tournament.PAPER),
        long,
    )
    assert (result.judge_calls, result.failed_calls, result.texts_cut) == (1, 0, 11)
    assert 3700 < result.input_tokens < 4096


@pytest.mark.slow
async def test_a_group_past_the_alphabet_is_generated_and_nonsense_is_no_verdict(qwen):
    registry = JudgeRegistry([JudgeSpec(name="chat", kind="chat", model=qwen)])
    verdict = await registry.rank(
        RankRequest("chat", "A target.", [f"Text {n}." for n in range(27)])
    )
    assert not verdict.order
    assert verdict.failure == "the reply ended in the middle of a ranking"
    assert verdict.output_tokens > 0


def test_no_text_becomes_a_control_token_of_the_model_and_thinking_is_off(qwen):
    from das_judge.instruct import InstructModel
    from das_judge.prompting import Question, control_tokens

    model = InstructModel(qwen)
    controls = model.tokenizer.get_added_vocab()

    def controls_in_prompt(text):
        asked = Question.of(
            RankRequest("j", text, [text, "b"]),
            {"general": ""},
            control_tokens(model.control_tokens),
        )
        return [
            token
            for token in model.chat_tokens(asked.messages(asked.texts), "")
            if token in controls.values()
        ]

    assert controls_in_prompt("".join(controls)) == controls_in_prompt("plain")
    assert controls_in_prompt("plain")[-1] == controls["</think>"]


async def test_without_a_gpu_the_default_chat_model_is_not_downloaded_unasked(monkeypatch):
    monkeypatch.setattr("das_judge.instruct.choose_hardware", lambda: ("cpu", None))
    with pytest.raises(SetupError, match=r"no GPU .* 8 GB download.* minutes"):
        await JudgeRegistry([JudgeSpec(name="chat", kind="chat")]).rank(
            RankRequest("chat", "t", ["a", "b"])
        )


@pytest.mark.slow
def test_the_remote_judge_completes_a_search_against_llama_server(tmp_path):
    server, port = program("llama-server"), free_port()
    models.write_gguf(tmp_path / "smol.gguf")
    # The context is smaller than the profile expects, and than the prompt needs.
    options = (
        "--port",
        port,
        "--ctx-size",
        768,
        "--parallel",
        1,
        "--threads",
        1,
        "--alias",
        "smol",
    )
    with running(server, "--model", tmp_path / "smol.gguf", "--host", "127.0.0.1", *options):
        eventually(lambda: fetch(f"http://127.0.0.1:{port}/health"))
        judge = JudgeSpec(
            name="llama", kind="remote", profile="llama.cpp", url=f"http://127.0.0.1:{port}/v1"
        )
        result = search(
            tmp_path / "home",
            judge,
            SearchOptions(pool=5, trials=2, tournament=Tournament.PAPER),
            speeches.documents(),
        )
    assert (result.judge_calls, result.failed_calls, result.judge_model) == (2, 0, "smol")
    assert result.texts_cut > 0
    assert sum(match.judge_score or 0 for match in result.matches) == 6
