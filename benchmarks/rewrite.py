"""Rewriting beside withholding alone, checked by an outsider who has its own texts rewritten too.

python -m benchmarks.rewrite MODEL [AUTHORS [WORDS]]

MODEL is an instruct model for the chat judge, and each post is cut to about WORDS words. The answers
stay in the work folder's cache, so a second run is free. Every pair is written there, to be read.
"""

import json
import random
import re
import sys
import time
from collections.abc import Sequence
from contextlib import suppress

import das
import das_local
from benchmarks.common import WORK, report
from benchmarks.outsider import Labelled, name_authors
from benchmarks.protect import prepared, split
from das._editing.conventions import Conventions
from das._rewriting.checks import Checks
from das._rewriting.facts import Facts
from das._rewriting.rewriter import CheckedRewriter, RewritingJudge
from das.errors import CallLimitReached
from das_cli.optional_models import load_meaning_model

FINDINGS = ("within", "outside", "unmeasured")
#: The share of its own passages that the outsider has rewritten, beside keeping them all.
OUTSIDER_REWRITES = 0.2


def opening(text: str, words: int) -> str:
    """Cut a text at the first end of a sentence after so many words."""
    found = re.match(rf"(?:\S+\s+){{{words}}}.{{0,200}}?[.!?](?=\s|$)", text, re.DOTALL)
    return found[0] if found else " ".join(text.split()[: words + 10])


def release(given: Labelled, **settings: object) -> tuple[das.Protection, Labelled]:
    documents = [das.Document(str(n), text) for n, (text, _) in enumerate(given)]
    labels = {str(n): frozenset([author]) for n, (_, author) in enumerate(given)}
    options = das.ProtectOptions(passages=True, accept=FINDINGS, rewrite="client" in settings)
    made = das.protect(das.Dataset(documents, labels), options, **settings)  # type: ignore[arg-type]
    return made.summary, [(one.text, given[int(made.key[one.id])][1]) for one in made.documents]


def describe(found: das.Protection, released: Labelled, held: Labelled) -> str:
    real = name_authors(released, held)
    low, high = found.after.intervals["named"]
    return (
        f"DAS names {found.after.named:.1%} ({low:.1%} to {high:.1%}; chance "
        f"{found.after.chance['named']:.1%}), scikit-learn {real.named:.1%}; words kept "
        f"{found.words_kept:.1%}; of {found.released + found.withheld} passages {found.withheld} "
        f"withheld and {found.rewritten} rewritten; unmet {list(found.unmet)}"
    )


def cached_pairs(client: das.Client, passages: Sequence[str]) -> dict[str, str]:
    """Read back the answers that were paid for."""
    answers = {}
    with suppress(CallLimitReached):
        for answer in client.rewrite(das.RewriteRequest(passages, max_calls=0)):
            answers[passages[answer.position]] = answer.text
    return answers


def main(model: str, authors: int = 20, words: int = 40) -> None:
    given, held = (
        [(opening(text, words), author) for text, author in texts]
        for texts in split("blog_dev", authors)
    )
    known = prepared(held, "cut")
    meaning = load_meaning_model("")
    conventions = Conventions.of([text for text, _ in given])
    checks = Checks(conventions, meaning=meaning)
    report("blog_dev", f"{len(given)} posts given and {len(held)} held, by {authors} authors")
    report("Withholding alone", describe(*release(given), known))

    with das_local.start(WORK / "rewrite", judge="chat", judge_model=model) as client:
        started = time.process_time()
        found, released = release(given, client=client, meaning=meaning)
        assert found.rewriting
        seconds = time.process_time() - started
        report(model, f"{found.rewriting.in_words()} {seconds:.0f} s of processor time.")
        report("Rewriting, against the same outsider", describe(found, released, known))
        cut = dict(prepared(given, "cut"))
        answers = {old: new for old, new in cached_pairs(client, list(cut)).items() if new}
        pairs = [(Facts.of(a, conventions), Facts.of(b, conventions)) for a, b in answers.items()]
        faults = checks.faults(pairs)
        rows = zip(answers, answers.values(), faults, strict=True)
        (WORK / "rewrites.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))

        some = random.Random(0).sample(known, int(OUTSIDER_REWRITES * len(known)))
        judge = RewritingJudge.find(client, "", max_calls=None, no_cache=False)
        theirs = CheckedRewriter(judge, checks)([text for text, _ in some])
    adapted = [
        *known,
        *((new, author) for new, (_, author) in zip(theirs, some, strict=True) if new),
    ]
    report("Rewriting, against one who rewrites too", describe(found, released, adapted))
    passed = [
        (old, new.text)
        for old, (_, new), fault in zip(answers, pairs, faults, strict=True)
        if not fault
    ]
    if passed:
        before = name_authors([(old, cut[old]) for old, _ in passed], adapted).named
        after = name_authors([(new, cut[old]) for old, new in passed], adapted).named
        report(f"The {len(passed)} passages that passed", f"named {before:.1%}, then {after:.1%}")


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:]))
