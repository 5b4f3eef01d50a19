"""An instruct model through transformers, with its own chat template."""

import copy
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import torch

from das.errors import SetupError
from das_judge.causal import CausalModel, Prefix, choose_hardware, inference
from das_judge.chat import Completion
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
        #: What the last batch's prompts began with.
        self._shared = Prefix([])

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

    @inference
    def next_log_probabilities(self, prompt: Sequence[int]) -> Sequence[float]:
        state = self._last_state(prompt, self._new_cache() if self._piece_tokens else None)
        # Two labels would often tie in bfloat16, and a tie favours the first slot.
        head = self.model.get_output_embeddings()
        parts = [rows.float() @ state.float() for rows in head.weight.split(16_384)]
        return torch.cat(parts).log_softmax(-1).tolist()

    @inference
    def generate(self, prompt: Sequence[int], limit: int, stop: str) -> tuple[str, int]:
        """The reply up to its first `stop`, and how many tokens that took."""
        tokens = self._tensor([prompt])
        reply = self.model.generate(
            tokens,
            attention_mask=torch.ones_like(tokens),
            max_new_tokens=limit,
            do_sample=False,
            prefill_chunk_size=self._piece_tokens,
            stop_strings=[stop],
            tokenizer=self.tokenizer,
        )[0, len(prompt) :]
        return str(self.tokenizer.decode(reply, skip_special_tokens=True)), len(reply)

    @inference
    def complete(
        self, prompts: Sequence[Sequence[int]], limits: Sequence[int], opening: Sequence[int]
    ) -> list[Completion]:
        """Give each prompt's likeliest reply. What they share with `opening` is read only once."""
        if self._can_continue and prompts:
            replies = self._reply_together(prompts, limits, opening)
        else:
            replies = list(map(self._reply_alone, prompts, limits))
        completions = []
        for reply in replies:
            has_ended = reply[-1] in self._end_tokens
            text = self.tokenizer.decode(
                reply[:-1] if has_ended else reply, skip_special_tokens=True
            )
            completions.append(Completion(str(text), len(reply), cut_off=not has_ended))
        return completions

    def _reply_together(
        self, prompts: Sequence[Sequence[int]], limits: Sequence[int], opening: Sequence[int]
    ) -> list[list[int]]:
        """Advance all rows a token at a time. Some still read their prompt while others write.

        That needs no padding, which a recurrent layer could not skip.
        """
        rows = [list(prompt) for prompt in prompts]
        length = min(map(len, rows))
        columns = enumerate(zip(opening, *rows, strict=False))
        differing = (place for place, column in columns if len(set(column)) > 1)
        read = min(next(differing, len(opening)), length - 1)
        if (self._shared.tokens, self._shared.dtype) != (opening[:read], self.dtype):
            self._shared = self._prefix(opening[:read])
        cache = copy.deepcopy(self._shared.cache)
        cache.reorder_cache(self._tensor([0] * len(rows)))
        active = list(range(len(rows)))
        while active:
            tokens = self._tensor([rows[row][read:length] for row in active])
            states = self.model.base_model(tokens, cache=cache, use_cache=True)[0]
            likeliest = self._logits(states[:, -1]).argmax(-1).tolist()
            going = []
            for place, (row, token) in enumerate(zip(active, likeliest, strict=True)):
                if len(rows[row]) == length:
                    rows[row].append(token)
                    if token in self._end_tokens or length + 1 >= len(prompts[row]) + limits[row]:
                        continue
                going.append(place)
            if 0 < len(going) < len(active):
                cache.reorder_cache(self._tensor(going))
            active = [active[place] for place in going]
            read = length
            length += 1
        return [row[len(prompt) :] for row, prompt in zip(rows, prompts, strict=True)]

    def _reply_alone(self, prompt: Sequence[int], limit: int) -> list[int]:
        tokens = self._tensor([prompt])
        reply = self.model.generate(
            tokens,
            attention_mask=torch.ones_like(tokens),
            max_new_tokens=limit,
            do_sample=False,
            eos_token_id=sorted(self._end_tokens) or None,
        )
        return list(reply[0, len(prompt) :].tolist())

    @cached_property
    def _end_tokens(self) -> set[int]:
        named = self.model.generation_config.eos_token_id
        ends = [*(named if isinstance(named, list) else [named]), self.tokenizer.eos_token_id]
        return {token for token in ends if token is not None}
