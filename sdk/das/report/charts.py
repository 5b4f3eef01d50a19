"""Charts as inline SVG."""

import io
import textwrap
from collections.abc import Mapping, Sequence

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
_MARKERS = "osD^vP"

Spans = Sequence[tuple[float, float]]


def rank_curves(
    curves: Mapping[str, Mapping[int, float]],
    chance: Mapping[int, float],
    spans: Mapping[str, Spans] | None = None,
) -> str:
    axes = _axes("Nearest texts read", "Texts linked")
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
    axes.plot(
        list(chance), list(chance.values()), "--", color="#555555", label="Chance", clip_on=False
    )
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


def by_step(curves: Mapping[str, Mapping[str, float | None]]) -> str:
    """Draw shares after each step, by its name. A share that was not measured there is None."""
    axes = _axes("", "Rows")
    for (name, curve), colour, marker in zip(curves.items(), _COLOURS, _MARKERS, strict=False):
        points = [(place, share) for place, share in enumerate(curve.values()) if share is not None]
        if points:
            axes.plot(
                *zip(*points, strict=True), color=colour, marker=marker, label=name, clip_on=False
            )
        axes.set_xticks(range(len(curve)), [textwrap.fill(step, 10) for step in curve])
    _legend(axes)
    return _svg(axes, shares=True)


def risk_against_use(points: Mapping[str, tuple[float, float]], limit: float) -> str:
    """Draw each cure at its share of words kept, and of rows named."""
    axes = _axes("Words kept", "Rows named")
    for (name, point), colour, marker in zip(points.items(), _COLOURS, _MARKERS, strict=False):
        axes.plot(*point, marker, color=colour, markersize=8, label=name, clip_on=False)
    axes.axhline(limit, linestyle="--", color="#555555", label="Limit above chance")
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
    axes = Figure(figsize=(4.6, 3.3), layout="constrained").subplots()
    axes.set(xlabel=across, ylabel=up, axisbelow=True)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", color="#e5e5e5")
    return axes


def _legend(axes: Axes) -> None:
    axes.legend(
        frameon=False,
        loc="lower left",
        bbox_to_anchor=(0, 1),
        ncols=2,
        borderaxespad=0.2,
        fontsize="small",
        columnspacing=1,
    )


def _svg(axes: Axes, *, shares: bool) -> str:
    axes.set_ylim(0, 1 if shares else None)
    if shares:
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    figure = axes.get_figure(root=True)
    assert figure
    out = io.StringIO()
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "das"}):
        figure.savefig(
            out, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type"))
        )
    return out.getvalue()[out.getvalue().index("<svg") :]
