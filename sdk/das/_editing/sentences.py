"""Splits a text's pieces into whole sentences."""

from das._editing.pieces import Kind, Pieces


def split_sentences(pieces: Pieces) -> list[Pieces]:
    """Whole sentences, each of which renders alone."""
    ends = [end for end, piece in enumerate(pieces, start=1) if piece.kind is Kind.STOP]
    return [pieces[start:end] for start, end in zip([0, *ends], ends, strict=False)]
