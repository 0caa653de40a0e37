"""The kinds of plot: forest, scores by domain, score against shift, learning curves, and scatter plots."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence
from itertools import cycle
from statistics import fmean
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from parsuite.base.arrays import Interval
from parsuite.base.results import percent, visible
from parsuite.eval.learning_curve import CHOICES, LearningCurve
from parsuite.eval.shift import MEASURES, Shift
from parsuite.eval.stats.meta import MetaAnalysis, effect_heading

# Okabe and Ito's colours, which colour-blind readers can tell apart. In grey, shapes and fillings do that.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_SHAPES = "osD^vPX"
_GREY = "#666666"
_MAX_HEIGHT = 120  # inches
_COLUMN = 3.6  # inches: a paper's column is 3 to 3.5, so the type is about 7 points there
_NAME_WIDTH = 16  # characters in a line of a row's name

Point = tuple[float, Interval | None]


def forest(analyses: Mapping[str, MetaAnalysis]) -> Figure:
    """A panel for each analysis. A square's area is its dataset's weight; a hollow one has none."""
    heights = [(len(each.studies) + 3) * _row_height(each.studies) + 0.9 for each in analyses.values()]
    figure = _figure(_COLUMN, sum(heights))
    panels = figure.subplots(len(analyses), squeeze=False, sharex=True, height_ratios=heights)[:, 0]
    for axes, (title, analysis) in zip(panels, analyses.items(), strict=True):
        _draw_forest(axes, analysis)
        axes.set_title(_wrapped(title, 30))
    return figure


def domain_scores(series: Mapping[str, Mapping[str, Point]], measure: str) -> Figure:
    """A row for each domain, and a mark in it for each of the `series`."""
    domains = list(dict.fromkeys(name for points in series.values() for name in points))
    columns = max(1, min(len(series), 48 // (8 + max(map(len, series)))))
    legend_height = 0.2 * -(-len(series) // columns)
    figure = _figure(_COLUMN, 0.7 + legend_height + len(domains) * max(_row_height(domains), 0.1 + 0.08 * len(series)))
    axes, marks = figure.subplots(), []
    for number, (points, colour, shape) in enumerate(zip(series.values(), cycle(_COLOURS), cycle(_SHAPES))):
        rows = [domains.index(name) + 0.6 * ((number + 0.5) / len(series) - 0.5) for name in points]
        style: dict[str, Any] = {"color": colour, "markerfacecolor": "white" if number % 2 else colour, "zorder": 3}
        marks += axes.plot([value for value, _ in points.values()], rows, shape, markersize=5, **style)
        for row, (_, interval) in zip(rows, points.values(), strict=True):
            if interval:
                axes.plot(interval, [row, row], color=colour, linewidth=1.2)
    for row in range(0, len(domains), 2):
        axes.axhspan(row - 0.5, row + 0.5, color="#F2F2F2", zorder=0)
    _name_rows(axes, domains)
    axes.set_xlabel(_label(measure))
    axes.grid(axis="x", color="#DDDDDD")
    # Given outright, as a legend would hide a name that starts with an underscore.
    legend = figure.legend(
        marks,
        ["name"] * len(marks),
        loc="outside upper center",
        ncols=columns,
        frameon=False,
        columnspacing=0.8,
        handletextpad=0.2,
    )
    for text, name in zip(legend.get_texts(), series, strict=True):
        text.set_text(_label(name, 44))
    return figure


def score_against_shift(shift: Shift, measures: Sequence[str]) -> Figure:
    """A panel for each measure."""
    figure, panels = _panels(len(measures))
    for axes, measure in zip(panels, measures, strict=True):
        points = {
            name: (getattr(row, measure), row.score) for name, row in shift.domains.items() if row.score is not None
        }
        _draw_scatter(axes, points, MEASURES[measure], shift.settings["metric"], most_names=30)
        found = shift.correlations.get(measure)
        if found and found.pearson.r is not None:
            axes.set_title(f"Pearson {found.pearson.r:.2f}, Spearman {found.spearman.r:.2f}", loc="left", fontsize=9)
    return figure


def scatter_plots(points: Mapping[str, Mapping[str, float | None]], pairs: Sequence[tuple[str, str]]) -> Figure:
    """A panel for each pair of measures. Where the second is named after the first, a line shows no change."""
    figure, panels = _panels(len(pairs))
    for axes, (across, up) in zip(panels, pairs, strict=True):
        places = {name: (row[across] or 0.0, row[up] or 0.0) for name, row in points.items()}
        _draw_scatter(axes, places, across, up, most_names=10)
        if up.startswith(across + ","):
            start, _ = next(iter(places.values()))
            axes.axline((start, start), slope=1, color=_GREY, linewidth=0.8)
    return figure


def learning_curve(curve: LearningCurve) -> Figure:
    """A line for each way of choosing, in a band from its worst seed to its best."""
    figure, sizes = _figure(_COLUMN, 2.9), [each.sentences for each in curve.points]
    axes = figure.subplots()
    for choice, colour, shape in zip(CHOICES, _COLOURS, _SHAPES, strict=False):
        runs = [getattr(each, choice) for each in curve.points]
        axes.plot(sizes, list(map(fmean, runs)), marker=shape, markersize=4, color=colour, label=choice)
        axes.fill_between(sizes, list(map(min, runs)), list(map(max, runs)), color=colour, alpha=0.15, linewidth=0)
    axes.set_xscale("symlog", linthresh=min(filter(None, sizes)), linscale=0.5)
    axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
    axes.minorticks_off()
    axes.set(xlabel="annotated sentences", ylabel=_label(curve.metric))
    axes.grid(axis="y", color="#DDDDDD")
    axes.legend(frameon=False, loc="lower right")
    return figure


def _panels(count: int) -> tuple[Figure, list[Axes]]:
    columns = min(2, count)
    rows = -(-count // columns)
    figure = _figure(_COLUMN * columns, 2.9 * rows)
    return figure, [figure.add_subplot(rows, columns, number + 1) for number in range(count)]


def _draw_scatter(
    axes: Axes, points: Mapping[str, tuple[float, float]], across: str, up: str, *, most_names: int
) -> None:
    axes.scatter([x for x, _ in points.values()], [y for _, y in points.values()], color=_COLOURS[0], s=22)
    if len(points) <= most_names:
        for name, point in points.items():
            axes.annotate(_label(name, 20), point, (0, 4), textcoords="offset points", ha="center", fontsize=7.5)
    axes.set(xlabel=_label(across), ylabel=_label(up))
    axes.margins(0.13)


def _draw_forest(axes: Axes, analysis: MetaAnalysis) -> None:
    rows: list[tuple[str, float, Interval]] = [
        (name, each.estimate, each.ci) for name, each in analysis.studies.items()
    ]
    heaviest = max(each.random_weight for each in analysis.studies.values())
    for row, study in enumerate(analysis.studies.values()):
        # The wide interval of a dataset without weight would squeeze the rest, so it sets no limits.
        axes.add_artist(Line2D(study.ci, [row, row], color=_COLOURS[0], linewidth=1.2))
        axes.update_datalim([(end, row) for end in study.ci if study.random_weight])
        filling, area = _COLOURS[0] if study.random_weight else "white", 8 + 42 * study.random_weight / heaviest
        axes.scatter(study.estimate, row, area, filling, marker="s", edgecolors=_COLOURS[0], zorder=3)
    for name, mean in (("Fixed effect", analysis.fixed), ("Random effects", analysis.random)):
        row, (low, high) = len(rows), mean.ci
        axes.fill([low, mean.estimate, high, mean.estimate], [row, row - 0.3, row, row + 0.3], color=_COLOURS[1])
        rows.append((name, mean.estimate, mean.ci))
    if ahead := analysis.random.prediction_interval:
        axes.plot(ahead, [len(rows)] * 2, "|--", color=_COLOURS[1], linewidth=1.2)
        rows.append(("A new dataset", analysis.random.estimate, ahead))
    axes.axvline(0, color=_GREY, linewidth=0.8, zorder=0)
    axes.axhline(len(analysis.studies) - 0.5, color="#DDDDDD", linewidth=0.8)
    _name_rows(axes, [name for name, _, _ in rows])
    digits = ".1f" if analysis.effect["unit"] == "percent" else ".3g"
    figures = axes.secondary_yaxis("right")
    figures.set_ticks(
        range(len(rows)), [f"{mid:{digits}} [{low:{digits}}, {high:{digits}}]" for _, mid, (low, high) in rows]
    )
    figures.tick_params(length=0, labelcolor="#333333", labelsize=8)
    figures.spines["right"].set_visible(False)
    axes.set_xlabel(f"{effect_heading(analysis)},\nwith {percent(analysis.settings['level'])} intervals")
    axes.tick_params(labelbottom=True)


def _figure(width: float, height: float) -> Figure:
    return Figure((width, min(height, _MAX_HEIGHT)), layout="constrained")


def _name_rows(axes: Axes, names: Sequence[str]) -> None:
    axes.set_yticks(range(len(names)), [_wrapped(name, _NAME_WIDTH) for name in names])
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)


def _row_height(names: Iterable[str]) -> float:
    return 0.07 + 0.135 * max(_wrapped(name, _NAME_WIDTH).count("\n") + 1 for name in names)


def _wrapped(text: str, width: int) -> str:
    return textwrap.fill(_label(text, 3 * width + 8), width)


def _label(text: str, limit: int = 36) -> str:
    text = visible(text)
    return text if len(text) <= limit else text[: limit // 2] + "…" + text[1 - limit // 2 :]
