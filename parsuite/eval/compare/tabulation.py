"""Making the table for a paper from comparisons. Its marks of significance come from the same tests as the verdicts."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from statistics import fmean, stdev
from typing import NamedTuple

from parsuite.base.messages import counted
from parsuite.base.results import percent
from parsuite.eval.compare.comparison import Comparison, Gain, datasets_noun, gains_of, items_noun, weighed_effects
from parsuite.eval.compare.paper_table import MARKS, PaperRow, PaperScore, PaperTable
from parsuite.eval.stats.significance import adjust_p, p_or_1

_MACRO, _OVERALL = 0, 1  # columns that no domain's name can be taken for

_NOTES_ON_SETTINGS = {
    "no_punct": "Punctuation is left out of the attachment scores",
    "full_labels": "Relations are compared in full, with their subtypes",
    "lower_is_better": "Lower is better",
}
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
    return replace(found[metric], paper_table=tabulate([found[name] for name in shown])) if shown else found[metric]


def _all_domains(comparison: Comparison) -> set[str]:
    """A study names them, as its systems may also have domains of their own: those that they met in fewer problems."""
    found = {name for each in comparison.systems.values() for name in each.domains}
    return found.intersection(comparison.settings.get("names", found))


def _gains(comparison: Comparison) -> Iterator[tuple[_Place, Gain]]:
    """A score over other domains than its rivals' would be no fair figure, and one over a lone domain repeats it."""
    domains = _all_domains(comparison)
    for name, system in comparison.systems.items():
        yield from ((_Place(comparison.metric, name, domain), gain) for domain, gain in system.domains.items())
        if system.overall and system.domains.keys() == domains and len(domains) != 1:
            yield _Place(comparison.metric, name, _OVERALL), system.overall


def _scores(comparison: Comparison) -> Iterator[tuple[_Place, PaperScore]]:
    for place, gain in _gains(comparison):
        yield place._replace(system=comparison.baseline), _score(gain.baseline, gain.baseline_seeds)
        yield place, _score(gain.system, gain.seeds)
    domains, has_same_seeds = _all_domains(comparison), comparison.settings.get("has_same_seeds", True)
    for name, system in comparison.systems.items():
        if len(domains) > 1 and system.domains.keys() == domains:
            before = _macro([(each.baseline, each.baseline_seeds) for each in system.domains.values()], has_same_seeds)
            after = _macro([(each.system, each.seeds) for each in system.domains.values()], has_same_seeds)
            if len(weighed_effects(system)) > 1:
                agrees = system.outcome == ("better" if system.across.t.mean > 0 else "worse")
                after = replace(after, p_holm=system.p_holm, outcome=system.outcome if agrees else None)
            yield _Place(comparison.metric, comparison.baseline, _MACRO), before
            yield _Place(comparison.metric, name, _MACRO), after


def _score(mean: float, runs: Sequence[float]) -> PaperScore:
    return PaperScore(mean, stdev(runs) if len(runs) > 1 else None)


def _macro(domains: Sequence[tuple[float, Sequence[float]]], has_same_seeds: bool) -> PaperScore:
    means, runs = zip(*domains, strict=True)
    return _score(fmean(means), [fmean(each) for each in zip(*runs, strict=True)] if has_same_seeds else ())


def _with_the_best(
    scores: Mapping[_Place, PaperScore], decimals: int, lower_is_better: bool
) -> Iterator[tuple[_Place, PaperScore]]:
    """Scores that print alike are all in bold."""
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
    domains, kind = len(_all_domains(first)), datasets_noun(first)
    whole = [each for each in systems if domains > 1 and each.domains.keys() == _all_domains(first)]
    pooled = [each for each in whole if len(weighed_effects(each)) > 1]
    seeds = max(
        len(runs) for each in systems for _, gain in gains_of(each) for runs in (gain.seeds, gain.baseline_seeds)
    )
    metrics = ", ".join(each.metric for each in comparisons)
    sentences = [metrics[0].upper() + metrics[1:] + (f" on {domains} {kind}" if domains > 1 else "")]
    sentences += [note for setting, note in _NOTES_ON_SETTINGS.items() if settings.get(setting)]
    if seeds > 1:
        sentences.append(f"Scores are means ± standard deviations over up to {seeds} seeds")
    if whole:
        overall = f", and All is over all {items_noun(first)}" if tests else ""
        sentences.append(f"Macro is the mean of the {kind}{overall}")
    sentences.append("The best score is in bold")
    if tests or pooled:
        level = percent(round(1 - settings["level"], 10))
        sentences.append(
            f"{MARKS['better']} is better and {MARKS['worse']} worse than {first.baseline}, at the {level} level"
        )
    if tests:
        sentences[-1] += f", by a paired permutation test over {settings['unit']}s"
        if seeds > 1:
            sentences[-1] += " and a t test that allows for the seeds"
        if tests > 1:
            sentences[-1] += f", with Holm's correction for {counted(tests, 'test')}"
        if tests / (settings["resamples"] + 1) > 1 - settings["level"]:
            sentences.append("There are too few resamples for any of these tests to be significant")
    if pooled:
        test = "a random-effects meta-analysis" if tests else "Wilcoxon's signed-rank test"
        corrected = f", with Holm's correction for {len(systems)} systems" if len(systems) > 1 else ""
        sentences.append(f"In Macro, the marks are by {test} across the {kind}{corrected}")
        if any(each.domains.keys() - weighed_effects(each).keys() for each in pooled):
            sentences.append("It gives very small domains no weight of their own")
    return " ".join(sentence + "." for sentence in sentences)
