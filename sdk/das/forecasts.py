"""Says what a long run will take before it starts, and refuses one that the memory cannot hold."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from das import machine
from das.errors import SetupError
from das.wording import duration
from das_linking.batching import THREADS
from das_linking.features.counts import count_features

# Less text takes seconds, and hardly more memory than the libraries.
_LONG_CHARACTERS = 1_000_000
_SAMPLED_TEXTS = 200
_SAMPLED_CHARACTERS = 300_000
# Each further core adds this much of one, since some of the work is serial.
_FURTHER_CORE = 0.7


@dataclass(frozen=True)
class Forecast:
    """The time and the peak memory that a run expects on an idle machine, within a factor of two."""

    seconds: float
    gigabytes: float
    #: The work that comes on top, such as a judge's.
    leaves_out: Sequence[str] = ()

    def __str__(self) -> str:
        more = f", apart from {' and '.join(self.leaves_out)}" if self.leaves_out else ""
        return f"Expect about {duration(self.seconds)} and {self.gigabytes:.1f} GB of memory{more}."


OnForecast = Callable[[Forecast], None]


@dataclass(frozen=True)
class Size:
    """How much there is of a corpus, in the units that its costs grow with."""

    texts: float
    characters: float
    features: float
    authors: float

    @classmethod
    def of(cls, texts: Sequence[str], authors: int) -> "Size":
        """Estimate the features from texts of every length."""
        characters = sum(map(len, texts))
        wanted = min(_SAMPLED_TEXTS, _SAMPLED_CHARACTERS * len(texts) // characters + 1)
        step = max(len(texts) // wanted, 1)
        sample = sorted(texts, key=len)[step // 2 :: step]
        rate = len(count_features(sample).indices) / max(sum(map(len, sample)), 1)
        return cls(len(texts), characters, rate * characters, authors)

    def part(self, share: float) -> "Size":
        share = min(share, 1)
        return Size(
            *(share * n for n in (self.texts, self.characters, self.features, self.authors))
        )

    def products(self, pairs: float) -> float:
        """Estimate the seconds of CPU that comparing so many pairs of these texts takes."""
        return pairs * (8e-9 + 5e-11 * self.features / self.texts)


def is_long(texts: Sequence[str]) -> bool:
    return sum(map(len, texts)) > _LONG_CHARACTERS


def wall_seconds(cpu_seconds: float) -> float:
    """Turn seconds of CPU on the forecasts' processor into the time that they take here."""
    return cpu_seconds * machine.slowness() / (1 + _FURTHER_CORE * (THREADS - 1))


def announce(forecast: Forecast, way_out: str, on_forecast: OnForecast | None) -> None:
    """Pass the forecast on, or refuse the run where it needs more memory than there is."""
    gigabytes = machine.memory_bytes() / 1e9
    if forecast.gigabytes > gigabytes:
        raise SetupError(
            f"This would take about {forecast.gigabytes:.1f} GB of memory, and there is "
            f"{gigabytes:.1f} GB. {way_out} To try all the same, set DAS_MEMORY_GB higher."
        )
    if on_forecast:
        on_forecast(forecast)
