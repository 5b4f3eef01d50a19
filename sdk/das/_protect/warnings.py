"""What a protection's figures leave out."""

from collections import defaultdict
from collections.abc import Iterator

from das._editing.drafts import Editor, Paraphraser
from das._editing.pieces import Kind
from das._measure.halves import OVERSTATES
from das._protect.corpus import Corpus
from das._protect.outcome import Protection

_LONG_LITERAL = 7


def warnings_of(found: Protection, corpus: Corpus, editor: Editor) -> Iterator[str]:
    if found.estimated:
        yield f"{OVERSTATES} Such texts: {found.estimated:,}."
    if found.unmeasured:
        yield (
            f"Released texts whose risk could not be measured: {found.unmeasured:,}. They are short, "
            "and the corpus has no other by their author, which does not make them safe."
        )
    if wordless := sum(not row.draft.pieces for row in corpus.rows):
        yield f"Texts without a word, which were withheld: {wordless:,}."
    if found.max_change and (foreign := sum(not row.draft.maskable for row in corpus.own.values())):
        yield f"Texts that got no mask: {foreign:,}. DAS does not know their language's negations."
    if marked := _with_own_literal(corpus):
        yield (
            f"Texts with a telltale number or markup: {marked:,}. Only their author repeats it, it is "
            "never masked, and a search for it links them."
        )
    if isinstance(editor, Paraphraser) and editor.unfaithful:
        yield (
            "Paraphrases that were passed over for changing a number, a negation or markup, or for "
            f"running on: {len(editor.unfaithful):,} of {editor.calls:,}."
        )
    if isinstance(editor, Paraphraser) and editor.too_different:
        yield (
            f"Paraphrases that would have passed --max-change: {len(editor.too_different):,} of "
            f"{editor.calls:,}. A paraphraser needs more room than masks do."
        )


def _with_own_literal(corpus: Corpus) -> int:
    """Count the texts with something that no ranker weighs enough, and any reader sees."""
    holders: dict[str, set[int]] = defaultdict(set)
    for position, row in corpus.own.items():
        for piece in row.draft.original:
            is_long = piece.kind is Kind.LITERAL and len(piece.text) >= _LONG_LITERAL
            # A placeholder, such as [signature], is letters in brackets.
            if is_long and row.authors and not piece.text.strip("[]").isalpha():
                holders[piece.text].add(position)
    own = (rows for rows in holders.values() if len({corpus.rows[p].authors for p in rows}) == 1)
    return len(set().union(*(rows for rows in own if len(rows) > 1)))
