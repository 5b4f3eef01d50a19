"""A million texts against 100,000, each made of three paragraphs of blog_train."""

import json
import random
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

from benchmarks.common import WORK, dataset, report
from benchmarks.sizing import Sizing, measure

PARAGRAPHS_IN_A_TEXT = 3
TARGETS = 100
# The corpus marks most of its paragraphs with a run of spaces.
_BREAK = re.compile(r"\s{3,}|\n")


def choices_for(number: int, paragraphs: Sequence[str]) -> list[str]:
    return random.Random(number).choices(paragraphs, k=PARAGRAPHS_IN_A_TEXT)


def measure_size(texts: int, paragraphs: Sequence[str]) -> Sizing:
    WORK.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=WORK) as folder:
        path = Path(folder, "texts.jsonl")
        text_bytes = 0
        with path.open("w", encoding="utf-8") as file:
            for number in range(texts):
                text = "\n\n".join(choices_for(number, paragraphs))
                text_bytes += len(text.encode())
                file.write(json.dumps({"id": str(number), "text": text}) + "\n")
        targets = [str(number) for number in random.Random(0).sample(range(texts), TARGETS + 1)]
        sizing = measure(f"{texts:,} texts, {text_bytes / 1e9:.2f} GB", path, text_bytes, targets)
    shared = sum(
        not set(choices_for(int(result.target), paragraphs)).isdisjoint(
            choices_for(int(result.matches[0].id), paragraphs)
        )
        for result in sizing.results
    )
    report("The best match shares a paragraph", f"for {shared} of {TARGETS} targets")
    return sizing


def main() -> None:
    pieces = (piece for post in dataset("blog_train") for piece in _BREAK.split(post.text))
    paragraphs = [piece for piece in pieces if piece.strip()]
    small = measure_size(100_000, paragraphs)
    large = measure_size(1_000_000, paragraphs)
    indexing = large.indexing_seconds / small.indexing_seconds
    retrieving = large.target_seconds / small.target_seconds
    report("Indexing", f"{indexing:.1f} times as long", "12", indexing <= 12)
    work = large.indexing_cpu_seconds / small.indexing_cpu_seconds
    report("Indexing", f"{work:.1f} times the CPU", "12", work <= 12)
    report("Retrieving", f"{retrieving:.1f} times as long", "12", retrieving <= 12)
    report("Memory", f"{large.gigabytes:.1f} GB", "8", large.gigabytes <= 8)


if __name__ == "__main__":
    main()
