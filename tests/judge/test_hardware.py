"""The local judges on the best hardware at hand, which is a GPU where there is one.

The model and its tokenizer are built here, so it needs no network.
"""

import asyncio

import pytest

from das_judge.prompting import control_tokens
from das_judge.registry import JudgeRegistry
from das_judge.rewriting import rewrite_messages
from das_judge.spec import JudgeSpec
from das_serving.wire.messages import JudgeRewriteRequest, RankRequest

pytestmark = pytest.mark.slow

TEMPLATE = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
    "<|im_start|>assistant\n"
)
TEXTS = ["Hi.", "The kitchen was cold.", "I love this old bike, I do."]


@pytest.fixture(scope="module")
def qwen(tmp_path_factory):
    """A Qwen3 with a token for each byte and none to end on, and weights that let a prompt matter."""
    import tokenizers
    import torch
    import transformers

    alphabet = sorted(tokenizers.pre_tokenizers.ByteLevel.alphabet())
    by_byte = tokenizers.Tokenizer(
        tokenizers.models.BPE({c: n for n, c in enumerate(alphabet)}, [])
    )
    by_byte.pre_tokenizer = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False)
    by_byte.decoder = tokenizers.decoders.ByteLevel()
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=by_byte, chat_template=TEMPLATE
    )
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


@pytest.mark.parametrize("kind", ["likelihood", "chat"])
def test_a_local_judge_ranks_a_group(qwen, kind):
    registry = JudgeRegistry([JudgeSpec(name="j", kind=kind, model=qwen)])
    verdict = asyncio.run(registry.rank(RankRequest("j", "A target.", TEXTS)))
    assert sorted(verdict.order) == [0, 1, 2]


def test_the_chat_judge_answers_for_each_passage(qwen):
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
