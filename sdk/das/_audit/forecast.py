"""Forecasts an audit's time and memory. The constants are fitted to `benchmarks/laptop.py`'s runs."""

from das._audit.settings import AuditOptions
from das._measure.adversaries import TEXT
from das._measure.suspects import FOLDS
from das._readers.corpus import Dataset
from das.forecasts import Forecast, OnForecast, Size, announce, is_long, wall_seconds
from das_linking.ranking.crowding import REFERENCE_SIZE

# Beside the crowding's reference, each text meets the calibration's twice, and the outside targets.
_OTHER_PAIRS_EACH = 2500
_START_SECONDS = 3
# In seconds of CPU: for each feature to count and index it, and to pool it in one fold.
_INDEXING = 4e-7
_POOLING = 1.5e-7
# A server also sends each feature on, stores it and searches the store.
_SERVING = 2.5e-6
# Comparing a target with an author costs as much as with this many texts.
_TEXTS_AN_AUTHOR = 3
_FIXED_BYTES = 8e8
_BYTES_A_CHARACTER = 8
# An index holds each feature's count and its value, each with its number.
_BYTES_A_FEATURE = 16


def check_audit(
    dataset: Dataset,
    options: AuditOptions,
    *,
    every_row: bool,
    served: bool,
    leaves_out: list[str],
    on_forecast: OnForecast | None,
) -> None:
    """Tell what a long audit will take, or refuse it. If it is `served`, another process has the index."""
    texts = [document.text for document in dataset]
    if not is_long(texts):
        return
    whole = Size.of(texts, len(set().union(*dataset.authors.values())) or len(texts))
    size = _sampled(whole, options)
    indexes = 2 if options.defence or options.rewritten is not None else 1
    work = _cpu_seconds(size, options, every_row) + served * _SERVING * size.features
    seconds = wall_seconds(_START_SECONDS + indexes * work)
    features = 0 if served else indexes * size.features
    # Those who hold labels keep two scores for each target of a fold and each author.
    scores = 8 * size.authors * _targets(size, options, every_row) / FOLDS
    memory = _FIXED_BYTES + _BYTES_A_CHARACTER * whole.characters + _BYTES_A_FEATURE * features
    way_out = "Audit a sample of the authors with --authors N"
    way_out += "." if served else ", or let a server hold the index, with --server."
    announce(Forecast(seconds, (memory + scores) / 1e9, leaves_out), way_out, on_forecast)


def _sampled(size: Size, options: AuditOptions) -> Size:
    part = size.part((options.authors or size.authors) / size.authors)
    if not options.per_author:
        return part
    fewer = part.part(options.per_author * part.authors / part.texts)
    return Size(fewer.texts, fewer.characters, fewer.features, part.authors)


def _targets(size: Size, options: AuditOptions, every_row: bool) -> float:
    return size.texts if every_row else min(options.queries or size.texts, size.texts)


def _cpu_seconds(size: Size, options: AuditOptions, every_row: bool) -> float:
    targets = _targets(size, options, every_row)
    searched = targets * max(len(options.one_to_many), 1)
    pairs = size.texts * (min(size.texts, REFERENCE_SIZE) + _OTHER_PAIRS_EACH + searched)
    # It takes folds until half of the targets are reached.
    folds = FOLDS if targets == size.texts else min(FOLDS, 1 + FOLDS * targets // (2 * size.texts))
    labelled = sum(name != TEXT for name in options.adversaries)
    pooling = folds * _POOLING * size.features + size.products(
        targets * size.authors * _TEXTS_AN_AUTHOR
    )
    return _INDEXING * size.features + size.products(pairs) + labelled * pooling
