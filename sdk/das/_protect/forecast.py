"""Forecasts a protection's time and memory. The constants are fitted to `benchmarks/laptop.py`'s runs."""

from das._protect.alternatives import TRIAL_TEXTS
from das._protect.cures.table import CURES
from das._protect.sampling import share_measured
from das._protect.settings import ProtectOptions
from das._readers.corpus import Dataset
from das.forecasts import Forecast, OnForecast, Size, announce, is_long, wall_seconds

_START_SECONDS = 15
# In seconds of CPU for each character: to scrub and even it out, and to put its doubts to a name model.
_PREPARING = 4e-6
_NAME_MODEL = 1.5e-5
# To cut and score it as a passage, to mask it, and to try the adversaries on it.
_PASSAGES = 3e-6
_MASKING = 2.5e-5
_MEASURING = 3.5e-5
# Whole texts are all searched for again after each round of masks.
_ROUNDS = 15
_FIXED_BYTES = 1.2e9
# For each character of the corpus, and more for each that is masked or measured.
_BYTES = 30
_BYTES_MASKED = 50
_BYTES_MEASURED = 70


def check_protection(
    dataset: Dataset,
    options: ProtectOptions,
    *,
    has_name_model: bool,
    on_forecast: OnForecast | None,
) -> None:
    """Tell what a long protection will take, or refuse it."""
    texts = [document.text for document in dataset]
    if not is_long(texts):
        return
    size = Size.of(texts, len(set().union(*dataset.authors.values())) or len(texts))
    measured = size.part(share_measured(size.texts, size.authors, options.sample))
    cured = size
    leaves_out = ["the rewriting"] if options.rewrite or options.rewriter else []
    if not options.passages and "outside" in options.accept:
        measured = size
    elif not options.passages and measured.texts < size.texts:
        cured = measured
        leaves_out.append("masking all texts if a sample passes")
    masked = cured.characters if options.change else 0
    seconds = _START_SECONDS + (_PREPARING + has_name_model * _NAME_MODEL) * size.characters
    seconds += _MASKING * masked + _MEASURING * measured.characters
    if options.passages:
        seconds += _PASSAGES * size.characters
    else:
        seconds += cured.products(_ROUNDS * cured.texts**2)
    # Whole texts are mostly refused, and a refusal tries passages.
    trials = len(CURES) if options.compare else int(not options.passages)
    seconds += trials * (_PASSAGES + _MEASURING) * size.part(TRIAL_TEXTS / size.texts).characters
    memory = _FIXED_BYTES + _BYTES * size.characters + _BYTES_MASKED * masked
    memory += _BYTES_MEASURED * measured.characters
    announce(
        Forecast(wall_seconds(seconds), memory / 1e9, leaves_out), _way_out(options), on_forecast
    )


def _way_out(options: ProtectOptions) -> str:
    if options.change:
        return "--passages without --max-change takes least, or use a larger machine."
    return "Use a larger machine, or release the texts of fewer authors, each with all of theirs."
