"""An instruct model through transformers, with its own chat template."""

from collections.abc import Sequence
from pathlib import Path

import torch

from das.errors import SetupError
from das_judge.causal import CausalModel, choose_hardware
from das_judge.prompting import Messages
from das_judge.spec import JudgeSpec
from das_serving.server.logs import log


def check_hardware(spec: JudgeSpec) -> None:
    """Speak up before a download of gigabytes that this machine could hardly use."""
    if choose_hardware()[0] != "cpu" or Path(spec.model_name).is_dir():
        return
    if not spec.model:
        raise SetupError(
            f"There is no GPU here. The chat judge's {spec.model_name} is an 8 GB download, needs "
            "16 GB of memory, and takes minutes for each of a search's 124 calls on a CPU. Use "
            "--judge likelihood or --judge remote, or name the model with --judge-model to go ahead."
        )
    log.warning(
        "There is no GPU here. For each billion parameters, expect the chat judge to download 2 GB, "
        "to need 4 GB of memory, and to take about a minute a call on two cores."
    )


class InstructModel(CausalModel):
    """A causal model with a chat template, which answers the chat judge's prompts."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        if not self.tokenizer.chat_template:
            raise SetupError(
                f"{name} has no chat template. The chat judge needs an instruct model."
            )

    @property
    def control_tokens(self) -> Sequence[str]:
        return list(self.tokenizer.get_added_vocab())

    def chat_tokens(self, messages: Messages, reply_opening: str) -> list[int]:
        prompt = self.tokenizer.apply_chat_template(
            messages, tokenize=False, add_generation_prompt=True, enable_thinking=False
        )
        if prompt.rstrip().endswith("<think>"):
            prompt += "</think>\n\n"  # This template cannot be told not to think.
        return list(self.tokenizer.encode(prompt + reply_opening, add_special_tokens=False))

    @torch.inference_mode()
    def next_log_probabilities(self, prompt: Sequence[int]) -> Sequence[float]:
        states = self.model.base_model(self._tensor([prompt]), use_cache=False)[0]
        # Two labels would often tie in bfloat16, and a tie favours the first slot.
        head = self.model.get_output_embeddings()
        parts = [rows.float() @ states[0, -1].float() for rows in head.weight.split(16_384)]
        return torch.cat(parts).log_softmax(-1).tolist()

    @torch.inference_mode()
    def generate(self, prompt: Sequence[int], limit: int, stop: str) -> tuple[str, int]:
        """The reply up to its first `stop`, and how many tokens that took."""
        tokens = self._tensor([prompt])
        reply = self.model.generate(
            tokens,
            attention_mask=torch.ones_like(tokens),
            max_new_tokens=limit,
            do_sample=False,
            stop_strings=[stop],
            tokenizer=self.tokenizer,
        )[0, len(prompt) :]
        return str(self.tokenizer.decode(reply, skip_special_tokens=True)), len(reply)
