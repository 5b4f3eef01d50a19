from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import permutations
from statistics import fmean, pstdev

import pytest

import das_local
from das import Document, SearchOptions, Tournament
from das.errors import SetupError
from tests.support import speeches

MODEL = "HuggingFaceTB/SmolLM2-135M"
DOCUMENTS = [
    Document(old.id, old.text[: 100 + 8 * n]) for n, old in enumerate(speeches.documents()[::14])
]
TARGET = DOCUMENTS[0]


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with das_local.start(tmp_path_factory.mktemp("home"), judge="likelihood") as started:
        started.index("few", DOCUMENTS)
        yield started


@pytest.fixture(scope="module")
def plain_scores():
    from benchmarks.plain_judge import PlainJudge

    plain = PlainJudge(MODEL)
    return {
        (target.id, other.id): plain.score(target.text, other.text)
        for target, other in permutations(DOCUMENTS, 2)
    }


def judged_scores(client):
    targets = [document.id for document in DOCUMENTS]
    results = list(client.search_many("few", targets, SearchOptions(no_cache=True)))
    assert {(result.judge_model, result.judge_calls) for result in results} == {(MODEL, 5)}
    return {
        (result.target, match.id): match.judge_score
        for result in results
        for match in result.matches
    }


@pytest.mark.slow
def test_scores_in_float32_are_those_of_a_plain_transformers_loop(
    plain_scores, tmp_path, monkeypatch
):
    import torch

    monkeypatch.setattr("das_judge.causal.choose_hardware", lambda: ("cpu", torch.float32))
    with das_local.start(tmp_path, judge="likelihood") as client:
        client.index("few", DOCUMENTS)
        assert judged_scores(client) == pytest.approx(plain_scores, abs=1e-3)


@pytest.mark.slow
def test_this_hardwares_rounding_is_small_beside_the_spread_of_scores(client, plain_scores):
    """In bfloat16 one short pair can be 0.05 off, and which pair depends on the processor."""
    scores = judged_scores(client)
    error = fmean(abs(scores[pair] - plain) for pair, plain in plain_scores.items())
    assert error < 0.15 * pstdev(plain_scores.values())


@pytest.mark.slow
def test_the_papers_tournament_runs_on_it_and_agrees_with_its_scores(client):
    best = max(client.search("few", TARGET.id).matches, key=lambda match: match.judge_score)
    played = client.search("few", TARGET.id, SearchOptions(tournament=Tournament.PAPER))
    assert (played.matches[0].id, played.matches[0].score) == (best.id, 10)


@pytest.mark.slow
def test_a_repeated_search_costs_no_call_and_baselines_outlive_a_target(client):
    first, again = (client.search("few", DOCUMENTS[1].id) for _ in range(2))
    assert (again.judge_calls, again.cached_calls, again.matches) == (0, 5, first.matches)
    options = SearchOptions(no_cache=True)
    cold, warm = (
        client.search("few", DOCUMENTS[2].id, replace(options, no_cache=no)) for no in (True, False)
    )
    assert warm.input_tokens < 0.75 * cold.input_tokens


@pytest.mark.slow
def test_identical_searches_at_once_score_each_pair_once(client):
    with ThreadPoolExecutor() as threads:
        results = list(threads.map(client.search, ["few"] * 4, [DOCUMENTS[3].id] * 4))
    assert sorted(result.judge_calls for result in results) == [0, 0, 0, 5]


def test_a_folder_without_a_model_is_named(tmp_path):
    with das_local.start(tmp_path / "home", judge_model=str(tmp_path)) as client:
        client.index("few", DOCUMENTS)
        with pytest.raises(SetupError, match=f"Cannot load the model {tmp_path}"):
            client.search("few", TARGET.id)


@pytest.mark.parametrize("gpu", [False, True])
@pytest.mark.parametrize("native", [False, True])
def test_bfloat16_is_used_only_where_the_hardware_has_it(monkeypatch, gpu, native):
    import torch

    from das_judge.causal import choose_hardware

    monkeypatch.setattr(torch.cuda, "is_available", lambda: gpu)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
    monkeypatch.setattr(
        torch.cuda, "is_bf16_supported", lambda including_emulation: native or including_emulation
    )
    monkeypatch.setattr(
        torch.cpu, "get_capabilities", lambda: {"avx512_bf16": native != gpu}, raising=False
    )
    otherwise = torch.float16 if gpu else torch.float32
    assert choose_hardware() == ("cuda" if gpu else "cpu", torch.bfloat16 if native else otherwise)


def test_a_torch_that_cannot_describe_the_cpu_runs_in_float32(monkeypatch):
    import torch

    from das_judge.causal import choose_hardware

    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
    monkeypatch.delattr(torch.cpu, "get_capabilities", raising=False)
    assert choose_hardware() == ("cpu", torch.float32)


def test_unless_it_is_named_it_serves_only_searches_that_ask_for_a_judge(tmp_path):
    with das_local.start(tmp_path) as client:
        client.index("few", DOCUMENTS)
        result = client.search("few", TARGET.id)
        assert (result.judge, result.warnings) == ("none", ())
        for options in (
            SearchOptions(judge="likelihood"),
            SearchOptions(tournament=Tournament.PAPER),
        ):
            assert client.estimate("few", [TARGET.id], options).judge_calls
