"""From comparisons to the table for a paper. Its marks rest on the same tests as their verdicts."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from statistics import fmean, stdev
from typing import NamedTuple

from parsuite.eval.comparison import Comparison, Gain, SystemComparison
from parsuite.eval.paper_table import MARKS, PaperRow, PaperScore, PaperTable
from parsuite.eval.significance import adjust_p, p_or_1
from parsuite.messages import counted
from parsuite.tables import percent

_MACRO, _OVERALL = 0, 1  # columns that no domain's name can be taken for

_Column = str | int


class _Place(NamedTuple):
    metric: str
    system: str
    column: _Column


def tabulate(comparisons: Sequence[Comparison]) -> PaperTable:
    """The comparisons are of the same systems, each by another metric."""
    first = comparisons[0]
    tested = {place: gain for each in comparisons for place, gain in _gains(each) if gain.p is not None}
    scores = {place: score for each in comparisons for place, score in _scores(each)}
    corrected = adjust_p([p_or_1(gain.p) for gain in tested.values()]) if tested else []
    for (place, gain), p in zip(tested.items(), corrected, strict=True):
        outcome = None if p > 1 - first.settings["level"] or not gain.gain else "better" if gain.gain > 0 else "worse"
        scores[place] = replace(scores[place], p_holm=p, outcome=outcome)
    decimals = 2 if tested or any(abs(each.mean) > 1 for each in scores.values()) else 4
    rows: dict[tuple[str, str], dict[_Column, PaperScore]] = {}
    for place, score in _with_the_best(scores, decimals, first.settings.get("lower_is_better", False)):
        rows.setdefault((place.system, place.metric), {})[place.column] = score
    return PaperTable([_row(*key, each) for key, each in rows.items()], _caption(comparisons, len(tested)), decimals)


def in_metrics(compare: Callable[[str], Comparison], metric: str, shown: Sequence[str]) -> Comparison:
    """Return the comparison by one metric, with a table of those that are to be `shown`."""
    found = {name: compare(name) for name in dict.fromkeys([metric, *shown])}
    return replace(found[metric], paper_table=tabulate([found[name] for name in shown or [metric]]))


def _columns(system: SystemComparison) -> dict[_Column, Gain]:
    columns: dict[_Column, Gain] = dict(system.domains.items())
    return columns | ({_OVERALL: system.overall} if system.overall else {})


def _is_complete(system: SystemComparison, comparison: Comparison) -> bool:
    """A mean over other domains than its rivals' would be no fair figure."""
    return system.domains.keys() == max((each.domains for each in comparison.systems.values()), key=len).keys()


def _gains(comparison: Comparison) -> Iterator[tuple[_Place, Gain]]:
    for name, system in comparison.systems.items():
        for column, gain in _columns(system).items():
            if column != _OVERALL or _is_complete(system, comparison):
                yield _Place(comparison.metric, name, column), gain


def _scores(comparison: Comparison) -> Iterator[tuple[_Place, PaperScore]]:
    for place, gain in _gains(comparison):
        yield place._replace(system=comparison.baseline), _score(gain.baseline, gain.baseline_seeds)
        yield place, _score(gain.system, gain.seeds)
    for name, system in comparison.systems.items():
        if len(gains := list(system.domains.values())) > 1 and _is_complete(system, comparison):
            before = _macro([(each.baseline, each.baseline_seeds) for each in gains])
            after = _macro([(each.system, each.seeds) for each in gains])
            agrees = system.outcome == ("better" if system.across.t.mean > 0 else "worse")
            yield _Place(comparison.metric, comparison.baseline, _MACRO), before
            yield (
                _Place(comparison.metric, name, _MACRO),
                replace(after, p_holm=system.p_holm, outcome=system.outcome if agrees else None),
            )


def _score(mean: float, runs: Sequence[float]) -> PaperScore:
    return PaperScore(mean, stdev(runs) if len(runs) > 1 else None)


def _macro(domains: Sequence[tuple[float, Sequence[float]]]) -> PaperScore:
    means, runs = zip(*domains, strict=True)
    has_every_seed = len(set(map(len, runs))) == 1
    return _score(fmean(means), [fmean(each) for each in zip(*runs, strict=True)] if has_every_seed else ())


def _with_the_best(
    scores: Mapping[_Place, PaperScore], decimals: int, lower_is_better: bool
) -> Iterator[tuple[_Place, PaperScore]]:
    """Scores that print alike share the honour."""
    rivals: dict[tuple[str, _Column], list[float]] = {}
    for place, score in scores.items():
        rivals.setdefault((place.metric, place.column), []).append(round(score.mean, decimals))
    best = {key: min(each) if lower_is_better else max(each) for key, each in rivals.items()}
    for place, score in scores.items():
        yield place, replace(score, is_best=round(score.mean, decimals) == best[place.metric, place.column])


def _row(system: str, metric: str, scores: Mapping[_Column, PaperScore]) -> PaperRow:
    domains = {name: score for name, score in scores.items() if isinstance(name, str)}
    return PaperRow(system, metric, domains, scores.get(_MACRO), scores.get(_OVERALL))


def _caption(comparisons: Sequence[Comparison], tests: int) -> str:
    first = comparisons[0]
    systems, settings = list(first.systems.values()), first.settings
    domains, kind = max(len(each.domains) for each in systems), first._datasets
    seeds = max(len(runs) for each in systems for _, gain in each._rows() for runs in (gain.seeds, gain.baseline_seeds))
    metrics = ", ".join(each.metric for each in comparisons)
    sentences = [
        metrics[0].upper() + metrics[1:] + f" on {domains} {kind}" * (domains > 1),
        f"Scores are means ± standard deviations over up to {seeds} seeds" * (seeds > 1),
        (f"Macro is the mean of the {kind}" + f", and All is over all {first._items}" * bool(tests)) * (domains > 1),
        "The best score is in bold",
    ]
    if tests or domains > 1:
        level = percent(round(1 - settings["level"], 10))
        sentences.append(
            f"{MARKS['better']} is better and {MARKS['worse']} worse than {first.baseline}, at the {level} level"
        )
    if tests:
        test = f"a paired permutation test over {settings['unit']}s" + " and a t test that allows for the seeds" * (
            seeds > 1
        )
        sentences[-1] += f", by {test}" + f", with Holm's correction for {counted(tests, 'test')}" * (tests > 1)
        if tests / (settings["resamples"] + 1) > 1 - settings["level"]:
            sentences.append("There are too few resamples for any of these tests to be significant")
    if domains > 1:
        test = "a random-effects meta-analysis" if tests else "Wilcoxon's signed-rank test"
        corrected = f", with Holm's correction for {len(systems)} systems" * (len(systems) > 1)
        sentences.append(f"In Macro, the marks are by {test} across the {kind}{corrected}")
    return " ".join(each + "." for each in sentences if each)
