"""Which plots a result has, and writing them as SVG, PNG or PDF."""

import io
import logging
import warnings
from collections.abc import Callable
from functools import partial

import matplotlib.style
from matplotlib.figure import Figure

from parsuite.base.checks import require_choice
from parsuite.base.files import PLOT_SUFFIXES, PathLike, replacing, require_suffix
from parsuite.base.results import Result
from parsuite.classify.results import Downstream, Study, scatters_of
from parsuite.errors import UsageError
from parsuite.eval.compare.comparison import Comparison, gains_of
from parsuite.eval.counts import METRICS
from parsuite.eval.learning_curve import LearningCurve
from parsuite.eval.scores import Evaluation, score_rows
from parsuite.eval.shift import MEASURES, Shift
from parsuite.eval.stats.meta import MetaAnalysis
from parsuite.report import figures

Plots = dict[str, Callable[[], Figure]]

_log = logging.getLogger(__name__)
_STYLE = {
    "text.parse_math": False,  # a $ in a user's name is a dollar sign
    "figure.constrained_layout.h_pad": 0.06,
    "figure.constrained_layout.w_pad": 0.04,
    "font.size": 8.5,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "svg.fonttype": "none",  # the reader's fonts then cover any script
    "svg.hashsalt": "parsuite",
    "savefig.dpi": 300,
    "pdf.fonttype": 42,  # publishers refuse the default, Type 3
}
# Without dates and tool names, the same result gives the same bytes.
_NO_METADATA: dict[str, dict[str, str | None]] = {
    "svg": {"Date": None, "Creator": None, "Format": None, "Type": None},
    "pdf": {"CreationDate": None},
    "png": {},
}


def plot(result: Result, path: PathLike, *, kind: str | None = None) -> None:
    """Write a result's plot in the format that the suffix names.

    `kind` is `forest`, `scores`, `scatter`, `curve`, `shift`, or a measure of shift such as `kl`. By default it is
    the first that the result has.

    Args:
        result: Scores, a comparison, a shift or a learning curve.
        path: The file to write, which ends in `.svg`, `.png` or `.pdf`.
    """
    suffix, plots = require_suffix(path, PLOT_SUFFIXES), plots_of(result)
    if not plots:
        remedy = "Add --system, --model or --scores, and have domains." if isinstance(result, Shift) else "Print it."
        raise UsageError(f"This result has no plot. {remedy}")
    if isinstance(result, Shift):
        plots |= {name: partial(figures.score_against_shift, result, [name]) for name in MEASURES}
    require_choice("The kind of plot", kind or next(iter(plots)), plots)
    data = render(plots[kind or next(iter(plots))], suffix[1:])
    with replacing(path) as file:
        file.write(data)


def plots_of(result: Result) -> Plots:
    if isinstance(result, MetaAnalysis):
        return {"forest": partial(figures.forest, {"": result})}
    if isinstance(result, Comparison):
        return _comparison_plots(result)
    if isinstance(result, Evaluation):
        return _evaluation_plots(result)
    if isinstance(result, Shift) and any(each.score is not None for each in result.domains.values()):
        return {"shift": partial(figures.score_against_shift, result, list(MEASURES))}
    if isinstance(result, LearningCurve):
        return {"curve": partial(figures.learning_curve, result)}
    if isinstance(result, Study):
        return _study_plots(result)
    if isinstance(result, Downstream) and result.correlations:
        pairs = [("las", task) for task in result.correlations]
        return {"scatter": partial(figures.scatter_plots, result.parsers, pairs)}
    return {}


def _study_plots(result: Study) -> Plots:
    if result.meta:
        return {"forest": partial(figures.forest, {"": result.meta})}
    if scatters_of(result):
        return {"scatter": partial(figures.scatter_plots, result.problems, scatters_of(result))}
    systems = [key for key in next(iter(result.problems.values())) if key not in ("KL", "Sw")]
    series = {key: {name: (each[key], None) for name, each in result.problems.items()} for key in systems}
    return {"scores": partial(figures.domain_scores, series, "accuracy %")}


def render(draw: Callable[[], Figure], format: str) -> bytes:
    file = io.BytesIO()
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        draw().savefig(file, format=format, metadata=_NO_METADATA[format])
    if format != "svg" and any("missing from" in str(each.message) for each in caught):
        _log.warning("The plot's font lacks some characters. An .svg file shows them all.")
    return file.getvalue()


def _comparison_plots(result: Comparison) -> Plots:
    series: dict[str, dict[str, figures.Point]] = {result.baseline: {}}
    for name, system in result.systems.items():
        series[result.baseline] |= {domain: (gain.baseline, None) for domain, gain in gains_of(system)}
        series[name] = {domain: (gain.system, None) for domain, gain in gains_of(system)}
    pooled = {f"{name} against {result.baseline}": each.meta for name, each in result.systems.items() if each.meta}
    forests: Plots = {"forest": partial(figures.forest, pooled)} if pooled else {}
    return forests | {"scores": partial(figures.domain_scores, series, result.metric)}


def _evaluation_plots(result: Evaluation) -> Plots:
    scored = [metric for metric in METRICS if getattr(result.overall, metric) is not None]
    series = {
        METRICS[metric]: {
            name: (value, (each.intervals or {}).get(metric))
            for name, each in score_rows(result)
            if (value := getattr(each, metric)) is not None
        }
        for metric in [each for each in scored if each in ("upos", "uas", "las")] or scored
    }
    return {"scores": partial(figures.domain_scores, series, "score %")}
