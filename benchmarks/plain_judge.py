"""The likelihood score as anyone would first write it: float32, a pair at a time, full logits."""

from typing import Any

import torch
import transformers


class PlainJudge:
    """A likelihood judge in float32 that scores one pair at a time, to compare DAS's with."""

    def __init__(self, model: str) -> None:
        self.tokenizer: Any = transformers.AutoTokenizer.from_pretrained(model)
        self._model: Any = transformers.AutoModelForCausalLM.from_pretrained(
            model, dtype=torch.float32
        )

    def score(self, target: str, candidate: str) -> float:
        opening = "A text:\n\n"
        bridge = "\n\nAnother text by the same author:\n\n"
        return self._mean([opening, target, bridge], candidate) - self._mean([opening], candidate)

    @torch.inference_mode()
    def _mean(self, context: list[str], candidate: str) -> float:
        before = [token for part in context for token in self.tokenizer.encode(part)]
        wanted = self.tokenizer.encode(candidate)
        tokens = torch.tensor([[self.tokenizer.bos_token_id, *before, *wanted]])
        logits = self._model(tokens).logits[0, len(before) : -1]
        return -float(torch.nn.functional.cross_entropy(logits, torch.tensor(wanted)))
