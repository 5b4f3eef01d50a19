"""Charts as inline SVG."""

import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import matplotlib
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from das.wording import percent, points

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
_MARKERS = "osD^vP"

_GREY = "#555555"
_INCHES_WIDE = 4.6
# In characters of a legend.
_HALF_A_LINE = 20

Spans = Sequence[tuple[float, float]]


@dataclass(frozen=True, kw_only=True)
class Bar:
    """A share, with its name above it."""

    name: str
    value: float
    chance: float | None = None
    #: The share that it fell or rose from.
    earlier: float | None = None


def named_bars(panels: Mapping[str, Sequence[Bar]], earlier: str) -> str:
    """Draw bars under each title. `earlier` is the legend's name for the share before each one."""
    lines = sum(len(bars) + 0.7 for bars in panels.values())
    figure = Figure(figsize=(_INCHES_WIDE, 0.6 + 0.42 * lines), layout="constrained")
    axes = figure.subplots()
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.set(xlim=(0, 1), ylim=(lines - 0.25, 0), yticks=[])
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    marks: dict[str, Artist] = {}
    place = 0.0
    for title, bars in panels.items():
        axes.text(0, place + 0.35, title, weight="bold", size=11)
        place += 0.7
        for bar in bars:
            figures = percent(bar.value)
            middle = place + 0.5
            if bar.earlier is not None:
                figures = f"({points(bar.value - bar.earlier)}) {figures}"
                marks[earlier] = axes.barh(middle, bar.earlier, 0.36, color="#d9d9d9")[0]
            axes.barh(middle, bar.value, 0.36, color=_COLOURS[0])
            if bar.chance is not None:
                (marks["Chance"],) = axes.plot(
                    bar.chance, middle, "D", color=_COLOURS[4], mec="white", clip_on=False
                )
            axes.text(0, place + 0.2, bar.name)
            axes.text(1, place + 0.2, figures, ha="right")
            place += 1
    figure.legend(marks.values(), marks, loc="outside lower left", ncols=2, frameon=False)
    return _save(figure)


def rank_curves(
    curves: Mapping[str, Mapping[int, float]],
    chance: Mapping[int, float],
    spans: Mapping[str, Spans] | None = None,
    label: str = "Texts linked",
) -> str:
    axes = _axes("Nearest texts read", label)
    for (name, curve), colour, marker in zip(
        curves.items(), _COLOURS * 2, _MARKERS * 2, strict=False
    ):
        axes.plot(
            list(curve),
            list(curve.values()),
            color=colour,
            marker=marker,
            markersize=4,
            label=name,
            clip_on=False,
        )
        if spans and name in spans:
            low, high = zip(*spans[name], strict=True)
            axes.fill_between(list(curve), low, high, color=colour, alpha=0.15, linewidth=0)
    axes.plot(list(chance), list(chance.values()), "--", color=_GREY, label="Chance", clip_on=False)
    axes.set_xticks(list(chance))
    _legend(axes)
    return _svg(axes, shares=True)


def bars(
    labels: tuple[str, str], values: Mapping[str, float], spans: Spans, chances: Sequence[float]
) -> str:
    axes = _axes(*labels)
    names = [name.replace(" ", "\n", 1) for name in values]
    axes.bar(names, list(values.values()), color=_COLOURS[0], width=0.6)
    axes.vlines(names, *zip(*spans, strict=True), color="#222222")
    axes.plot(names, chances, "D", color=_COLOURS[4], label="Chance", clip_on=False, zorder=3)
    _legend(axes)
    return _svg(axes, shares=True)


def risk_against_use(cures: Mapping[str, tuple[float, float]], limit: float) -> str:
    """Draw each cure at its share of words kept, and of rows named."""
    axes = _axes("Words kept", "Rows named")
    for (name, point), colour, marker in zip(cures.items(), _COLOURS, _MARKERS, strict=False):
        axes.plot(*point, marker, color=colour, markersize=8, label=name, clip_on=False)
    axes.axhline(limit, linestyle="--", color=_GREY, label="Limit above chance")
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    _legend(axes)
    return _svg(axes, shares=True)


def mean_ranks(curves: Mapping[str, Sequence[float]]) -> str:
    axes = _axes("Rounds or trials played", "Mean rank")
    for (name, curve), colour, marker in zip(curves.items(), _COLOURS, _MARKERS, strict=False):
        axes.plot(curve, color=colour, marker=marker, markersize=4, label=name)
    axes.set_xticks(range(max(map(len, curves.values()))))
    _legend(axes)
    return _svg(axes, shares=False)


def _axes(across: str, up: str) -> Axes:
    axes = Figure(figsize=(_INCHES_WIDE, 3.5), layout="constrained").subplots()
    axes.set(xlabel=across, ylabel=up, axisbelow=True)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", color="#e5e5e5")
    return axes


def _legend(axes: Axes) -> None:
    """Put the legend above the axes, in one column where two would not fit."""
    _, names = axes.get_legend_handles_labels()
    columns = 2 if max(map(len, names)) <= _HALF_A_LINE else 1
    axes.figure.legend(frameon=False, loc="outside upper left", ncols=columns)


def _svg(axes: Axes, *, shares: bool) -> str:
    axes.set_ylim(0, 1 if shares else None)
    if shares:
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    figure = axes.get_figure(root=True)
    assert figure
    return _save(figure)


def _save(figure: Figure) -> str:
    out = io.StringIO()
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "das"}):
        figure.savefig(
            out, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type"))
        )
    svg = out.getvalue()[out.getvalue().index("<svg") :]
    # Matplotlib styles `*`, which would reach every drawing in a notebook.
    svg = re.sub("<style.*?</style>", "", svg, flags=re.DOTALL)
    return svg.replace("<svg", '<svg stroke-linejoin="round"', 1)
