"""The local judges on tiny models with recurrent layers, built from their configurations."""

import pytest

from das_judge.registry import JudgeRegistry
from das_judge.spec import JudgeSpec
from das_serving.wire.messages import RankRequest, ScoreCandidate, ScoreRequest
from tests.support.models import INSTRUCT

TARGET = "Well, I reckon it'll rain before the hay is in."
# Of different lengths, down to one token, which recurrent layers read by another path.
CANDIDATES = ["Precipitation is expected over the northern counties.", "I reckon it won't.", "No"]

ATTENTION = {"intermediate_size": 64, "num_attention_heads": 2, "num_key_value_heads": 1}
DELTA = ATTENTION | {
    "layer_types": ["linear_attention", "full_attention"],
    "head_dim": 16,
    "linear_key_head_dim": 8,
    "linear_value_head_dim": 8,
    "linear_num_key_heads": 2,
    "linear_num_value_heads": 2,
}
MAMBA = ATTENTION | {
    "mamba_n_heads": 4,
    "mamba_d_head": 16,
    "mamba_d_state": 8,
    "mamba_chunk_size": 8,
}
EXPERTS = {"num_experts": 2, "num_experts_per_tok": 1, "moe_intermediate_size": 16}
CONFIGURATIONS = {
    "qwen3_5_text": DELTA,
    "lfm2": ATTENTION | {"layer_types": ["conv", "full_attention"]},
    "jamba": ATTENTION | {"attn_layer_period": 2, "attn_layer_offset": 1, "num_experts": 1},
    "qwen3_5": DELTA,
    "qwen3_next": DELTA | EXPERTS,
    "falcon_h1": MAMBA | {"mamba_d_ssm": 64},
    "granitemoehybrid": MAMBA | {"layer_types": ["mamba", "attention"], "num_local_experts": 2},
    "mamba": {},
    "mamba2": {"num_heads": 4, "head_dim": 16, "n_groups": 1, "state_size": 8, "chunk_size": 8},
    "minimax": ATTENTION | {"layer_types": ["linear_attention", "full_attention"]},
    "recurrent_gemma": ATTENTION | {"num_hidden_layers": 3, "lru_width": 32},
    "rwkv": {},
}
QUICK = ("qwen3_5_text", "lfm2")


def save_tiny(kind, folder):
    import torch
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained(INSTRUCT)
    # Large weights, so that forgetting the target would change the scores.
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "initializer_range": 0.3}
    settings = sizes | {"vocab_size": len(tokenizer)} | CONFIGURATIONS[kind]
    torch.manual_seed(0)
    if kind == "qwen3_5":
        # As it is published: with a vision tower.
        vision = {"depth": 1, "hidden_size": 16, "intermediate_size": 16, "num_heads": 2}
        config = transformers.Qwen3_5Config(
            text_config=settings, vision_config=vision | {"out_hidden_size": 32}
        )
        model = transformers.Qwen3_5ForConditionalGeneration(config)
    else:
        config = transformers.AutoConfig.for_model(kind, **settings)
        model = transformers.AutoModelForCausalLM.from_config(config)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


@pytest.mark.parametrize(
    "kind",
    [
        pytest.param(kind, marks=() if kind in QUICK else pytest.mark.slow)
        for kind in CONFIGURATIONS
    ],
)
async def test_scores_are_those_of_reading_each_pair_whole(kind, tmp_path, monkeypatch):
    import torch

    from benchmarks.plain_judge import PlainJudge

    monkeypatch.setattr("das_judge.causal.choose_hardware", lambda: ("cpu", torch.float32))
    folder = save_tiny(kind, tmp_path)
    judges = JudgeRegistry([JudgeSpec(name="j", kind="likelihood", model=folder)])
    plain = PlainJudge(folder)
    for texts in (CANDIDATES, CANDIDATES[-1:]):
        request = ScoreRequest("j", TARGET, [ScoreCandidate(text) for text in texts])
        scores = {texts[pair.position]: pair.score async for pair in judges.score(request)}
        expected = {text: plain.score(TARGET, text) for text in texts}
        assert scores == pytest.approx(expected, abs=1e-3)
        assert max(map(abs, expected.values())) > 0.01


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["qwen3_5", "lfm2"])
async def test_both_local_judges_answer_in_this_machines_own_precision(kind, tmp_path):
    folder = save_tiny(kind, tmp_path)
    judges = JudgeRegistry(
        [JudgeSpec(name=name, kind=name, model=folder) for name in ("likelihood", "chat")]
    )
    assert sorted((await judges.rank(RankRequest("likelihood", TARGET, CANDIDATES))).order) == [
        0,
        1,
        2,
    ]
    # Random weights may well name no label.
    verdict = await judges.rank(RankRequest("chat", TARGET, CANDIDATES))
    assert len(verdict.order) == 3 or "name a label" in verdict.failure
