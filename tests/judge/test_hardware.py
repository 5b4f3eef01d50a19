"""The local judges on the best hardware at hand, which is a GPU where there is one.

The model and its tokenizer are built here, so it needs no network.
"""

import asyncio
import shutil

import pytest

from das.errors import SetupError
from das_judge.prompting import control_tokens
from das_judge.registry import JudgeRegistry
from das_judge.rewriting import rewrite_messages
from das_judge.spec import JudgeSpec
from das_serving.wire.messages import JudgeRewriteRequest, RankRequest
from tests.support.models import byte_tokenizer

pytestmark = pytest.mark.slow

TEXTS = ["Hi.", "The kitchen was cold.", "I love this old bike, I do."]


@pytest.fixture(scope="module")
def qwen(tmp_path_factory):
    """A Qwen3 with weights that let a prompt matter."""
    import torch
    import transformers

    tokenizer = byte_tokenizer()
    config = transformers.Qwen3Config(
        vocab_size=len(tokenizer),
        hidden_size=32,
        intermediate_size=64,
        head_dim=16,
        num_hidden_layers=2,
        num_attention_heads=2,
        num_key_value_heads=1,
        initializer_range=1.0,
    )
    folder = tmp_path_factory.mktemp("qwen")
    torch.manual_seed(0)
    transformers.Qwen3ForCausalLM(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


@pytest.fixture
def use(monkeypatch):
    """Call it with a number type's name, and models load in that type on this machine's device."""
    import torch

    from das_judge import causal

    device, _ = causal.choose_hardware()
    return lambda name: monkeypatch.setattr(
        causal, "choose_hardware", lambda: (device, getattr(torch, name))
    )


def altered(qwen, folder, change):
    """Copy the model, and let `change` alter its weights."""
    from safetensors.torch import load_file, save_file

    shutil.copytree(qwen, folder)
    weights = load_file(folder / "model.safetensors")
    change(weights)
    save_file(weights, folder / "model.safetensors", {"format": "pt"})
    return str(folder)


def overflow_in_a_layer(weights):
    weights["model.layers.0.mlp.down_proj.weight"] *= 5000


def overflow_in_the_logits(weights):
    weights["lm_head.weight"] *= 10_000


def overflow_at_a_tilde(weights):
    # The byte alphabet starts at "!".
    weights["model.embed_tokens.weight"][ord("~") - ord("!")] *= 1e6


def rewrites(model, texts):
    blank, *prompts = (
        model.chat_tokens(rewrite_messages(text, control_tokens()), "") for text in ["", *texts]
    )
    return model.complete(prompts, [4] * len(texts), blank)


USES = {
    "likelihood": lambda m: m.log_probabilities(m.read(m.tokens("Hi.")), [m.tokens(TEXTS[1])])[0],
    "labels": lambda m: m.next_log_probabilities(m.tokens(TEXTS[2])),
    "generated": lambda m: m.generate(m.tokens(TEXTS[2]), 4, stop="zzz"),
    "rewrites": lambda m: rewrites(m, TEXTS),
}


@pytest.mark.parametrize(
    ("name", "change"),
    [(name, overflow_in_a_layer) for name in USES]
    + [(name, overflow_in_the_logits) for name in ("likelihood", "generated", "rewrites")],
)
def test_a_model_that_overflows_float16_answers_in_bfloat16(qwen, tmp_path, use, name, change):
    from das_judge.instruct import InstructModel

    folder = altered(qwen, tmp_path / "model", change)
    use("float16")
    model = InstructModel(folder)
    answer = USES[name](model)
    assert str(model.model.dtype) == "torch.bfloat16"
    use("bfloat16")
    reference = InstructModel(folder)
    reference._is_old_gpu = True
    expected = USES[name](reference)
    # A prefix that was read before the overflow is read again by another path, which rounds otherwise.
    assert answer == (pytest.approx(expected, rel=0.02) if name == "likelihood" else expected)


def test_what_was_read_before_an_overflow_is_read_again(qwen, tmp_path, use):
    from das_judge.instruct import InstructModel

    use("float16")
    model = InstructModel(altered(qwen, tmp_path / "model", overflow_at_a_tilde))
    prefix = model.read(model.tokens(TEXTS[2]))
    rewrites(model, TEXTS)
    assert str(model.model.dtype) == "torch.float16"

    rows = [model.tokens("a ~ b")]
    (scores,) = model.log_probabilities(prefix, rows)
    assert str(model.model.dtype) == "torch.bfloat16"
    (fresh,) = model.log_probabilities(model.read(model.tokens(TEXTS[2])), rows)
    assert scores == pytest.approx(fresh, abs=0.5)
    assert len(rewrites(model, TEXTS)) == 3


def test_an_old_gpu_reads_a_long_prompt_in_pieces_to_the_same_result(qwen, use):
    from das_judge.instruct import InstructModel

    answers = {}
    widest = {}
    for name in ("float16", "float32"):
        use(name)
        model = InstructModel(qwen)
        model.model.float()
        widths = []
        model.model.get_input_embeddings().register_forward_hook(
            lambda _, inputs, __, widths=widths: widths.append(inputs[0].shape[1])
        )
        prompt = model.tokens("".join(TEXTS) * 25)
        answers[name] = model.next_log_probabilities(prompt), model.generate(prompt, 6, stop="zzz")
        widest[name] = max(widths)
    assert widest == {"float16": 512, "float32": len(prompt)}
    assert answers["float16"][0] == pytest.approx(answers["float32"][0], abs=0.2)
    assert answers["float16"][1] == answers["float32"][1]


@pytest.mark.parametrize("dtype", ["float16", "float32"])
@pytest.mark.parametrize("kind", ["likelihood", "chat"])
def test_a_model_that_is_never_finite_gives_an_error_and_no_ranking(
    qwen, tmp_path, use, kind, dtype
):
    use(dtype)
    folder = altered(qwen, tmp_path / "model", lambda w: w["model.norm.weight"].fill_(float("nan")))
    registry = JudgeRegistry([JudgeSpec(name="j", kind=kind, model=folder)])
    with pytest.raises(SetupError, match="not finite"):
        asyncio.run(registry.rank(RankRequest("j", "A target.", TEXTS)))


def test_a_full_gpu_is_named_with_what_to_change(qwen):
    import torch

    from das_judge.instruct import InstructModel

    def full(*_):
        raise torch.OutOfMemoryError

    model = InstructModel(qwen)
    model.model.base_model.register_forward_pre_hook(full)
    with pytest.raises(SetupError, match=r"out of memory.*--judge-context"):
        USES["labels"](model)


@pytest.mark.parametrize("dtype", ["bfloat16", "float16"])
@pytest.mark.parametrize("kind", ["likelihood", "chat"])
def test_a_local_judge_ranks_a_group(qwen, use, kind, dtype):
    use(dtype)
    registry = JudgeRegistry([JudgeSpec(name="j", kind=kind, model=qwen)])
    verdict = asyncio.run(registry.rank(RankRequest("j", "A target.", TEXTS)))
    assert sorted(verdict.order) == [0, 1, 2]


@pytest.mark.parametrize("dtype", ["bfloat16", "float16"])
def test_the_chat_judge_answers_for_each_passage(qwen, use, dtype):
    use(dtype)
    registry = JudgeRegistry([JudgeSpec(name="j", kind="chat", model=qwen)])
    answers = asyncio.run(registry.rewrite(JudgeRewriteRequest("j", TEXTS)))
    assert [bool(one.text) != bool(one.failure) for one in answers] == [True] * 3
    assert all(one.output_tokens for one in answers)


def test_a_batch_on_a_shared_prefix_writes_what_transformers_writes_for_each_alone(qwen):
    import torch

    from das_judge.instruct import InstructModel

    model = InstructModel(qwen)
    assert model.model.device.type == "cuda" or not torch.cuda.is_available()
    # In bfloat16, rounding alone can change the likeliest token.
    model.model.float()
    blank, *prompts = (
        model.chat_tokens(rewrite_messages(text, control_tokens()), "") for text in ["", *TEXTS]
    )
    limits = [12, 8, 16]
    alone = [model.generate(*one, stop="zzz") for one in zip(prompts, limits, strict=True)]
    assert len({text[:6] for text, _ in alone}) > 1
    for _ in range(2):
        together = model.complete(prompts, limits, blank)
        assert [(reply.text, reply.tokens) for reply in together] == alone
