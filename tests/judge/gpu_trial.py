"""The chat judge's memory at the default model's size. It needs a GPU of 40 GB, and no network.

    pytest -s --noconftest tests/judge/gpu_trial.py

The weights are random. An old GPU is imitated by leaving out the attention kernels that it lacks.
"""

import asyncio
import gc
import time

import pytest
import torch
import transformers
from torch.nn.attention import SDPBackend, sdpa_kernel

from das_judge import causal
from das_judge.chat import ChatJudge
from das_judge.instruct import InstructModel
from das_judge.likelihood import LikelihoodJudge
from das_judge.spec import JudgeSpec
from das_serving.wire.messages import RankRequest
from tests.support.models import byte_tokenizer

# A T4 has 15 GiB, of which the driver and CUDA take some.
T4_BYTES = 14 << 30
OLD_KERNELS = [SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
ALL_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.CUDNN_ATTENTION, *OLD_KERNELS]
LONG = "Text {} goes on and on about the weather. " * 60


@pytest.fixture(scope="module")
def qwen_4b(tmp_path_factory):
    config = transformers.Qwen3Config(
        vocab_size=151_936,
        hidden_size=2560,
        intermediate_size=9728,
        head_dim=128,
        num_hidden_layers=36,
        num_attention_heads=32,
        num_key_value_heads=8,
        tie_word_embeddings=True,
    )
    folder = tmp_path_factory.mktemp("qwen")
    torch.manual_seed(0)
    with torch.device("cuda"):
        model = transformers.AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16)
    model.save_pretrained(folder)
    byte_tokenizer().save_pretrained(folder)
    return str(folder)


def group(size):
    return RankRequest("j", LONG, [LONG.replace("{}", str(n)) for n in range(size)])


@pytest.mark.parametrize(
    ("dtype", "kernels", "overflows"),
    [
        (torch.bfloat16, ALL_KERNELS, False),
        (torch.float16, OLD_KERNELS, False),
        # On an old GPU, the efficient kernel does not take bfloat16.
        (torch.float16, [SDPBackend.MATH], True),
    ],
    ids=["bfloat16", "float16", "float16 that overflows"],
)
def test_a_full_context_fits_a_t4(qwen_4b, monkeypatch, dtype, kernels, overflows):
    monkeypatch.setattr(causal, "choose_hardware", lambda: ("cuda", dtype))
    gc.collect()
    torch.cuda.reset_peak_memory_stats()
    model = InstructModel(qwen_4b)
    if overflows:
        model.model.base_model.layers[3].mlp.down_proj.weight.data.fill_(60_000)
    chat = ChatJudge(JudgeSpec(name="j", kind="chat"), lambda: model)
    likelihood = LikelihoodJudge(JudgeSpec(name="j", kind="likelihood"), lambda: model)

    async def work():
        for name, call in {
            "labels": lambda: chat.rank(group(10)),
            "labels again": lambda: chat.rank(group(10)),
            "generated": lambda: chat.rank(group(27)),
            "likelihood": lambda: likelihood.rank(group(16)),
            "rewrites": lambda: chat.rewrite([LONG[: 100 + n] for n in range(16)]),
        }.items():
            start = time.monotonic()
            answer = await call()
            first = answer[0] if name == "rewrites" else answer
            print(
                f"\n{name}: {first.input_tokens} tokens in, {first.output_tokens} out, "
                f"{time.monotonic() - start:.1f} s, "
                f"peak so far {torch.cuda.max_memory_allocated() / 2**30:.1f} GiB, {first.failure}"
            )

    with sdpa_kernel(kernels):
        asyncio.run(work())
    assert model.dtype == (torch.bfloat16 if overflows else dtype)
    assert torch.cuda.max_memory_allocated() < T4_BYTES


def test_one_pass_over_half_the_context_would_not_fit_a_t4(qwen_4b, monkeypatch):
    monkeypatch.setattr(causal, "choose_hardware", lambda: ("cuda", torch.float16))
    monkeypatch.setattr(causal, "_PIECE_TOKENS", None)
    gc.collect()
    torch.cuda.reset_peak_memory_stats()
    with sdpa_kernel(OLD_KERNELS):
        InstructModel(qwen_4b).next_log_probabilities([1] * 8192)
    print(f"\none pass: {torch.cuda.max_memory_allocated() / 2**30:.1f} GiB")
    assert torch.cuda.max_memory_allocated() > T4_BYTES
