"""Comparing systems by one score for each dataset, when their outputs are not at hand."""

from collections.abc import Mapping, Sequence
from statistics import fmean

from parsuite.base.messages import excerpt
from parsuite.corpus.tables.rows import folded
from parsuite.errors import InputError
from parsuite.eval.compare.comparison import Comparison, Gain, SystemComparison
from parsuite.eval.compare.score_tables import ScoreTable
from parsuite.eval.compare.verdict import across_domains, conclude
from parsuite.eval.stats.effects import error_reduction


def compare_table(
    table: ScoreTable, name: str, baseline: str, *, metric: str, lower_is_better: bool, level: float
) -> Comparison:
    """A dataset that lacks either score is left out of that pair's tests."""
    scores, notes = table.scores, list(table.notes)
    found = baseline if baseline in scores else next((key for key in scores if folded(key) == folded(baseline)), None)
    if found is None:
        raise InputError(f"{name} has no system {excerpt(baseline)}. Choose --baseline from: {', '.join(scores)}.")
    if len(scores) < 2:
        raise InputError(" ".join([f"{name} has scores for {found} alone. Add a system to compare it with.", *notes]))
    _check_one_scale(scores, name)
    values = [value for each in scores.values() for value in each.values()]
    perfect = None if min(values) < 0 or max(values) > 100 else 1 if max(values) <= 1 else 100
    datasets = list(dict.fromkeys(dataset for each in scores.values() for dataset in each))
    systems = {}
    for system in (key for key in scores if key != found):
        shared = [dataset for dataset in datasets if dataset in scores[found] and dataset in scores[system]]
        if not shared:
            raise InputError(f"{name}: no dataset has scores for both {found} and {system}. Fill them in.")
        if missing := [dataset for dataset in datasets if dataset not in shared]:
            notes.append(f"{system}: left out {', '.join(missing)}, where its score or the baseline's is missing.")
        gains = {at: _gain(table.runs[found][at], table.runs[system][at], perfect, lower_is_better) for at in shared}
        systems[system] = SystemComparison(None, gains, None, across_domains(gains, level))
    notes.append("Scores alone have no variances, so there is no meta-analysis. Compare the outputs to get one.")
    settings = {"level": level, "lower_is_better": lower_is_better, "datasets": "datasets"}
    settings["has_same_seeds"] = table.has_same_seeds
    return conclude(found, metric, systems, settings, notes)


def _gain(before: Sequence[float], after: Sequence[float], perfect: int | None, lower_is_better: bool) -> Gain:
    baseline, system = fmean(before), fmean(after)
    gain = baseline - system if lower_is_better else system - baseline
    errors = (each if lower_is_better else (perfect or 0) - each for each in (baseline, system))
    reduction = error_reduction(*errors) if perfect else None
    return Gain(baseline, system, gain, reduction, seeds=tuple(after), baseline_seeds=tuple(before))


def _check_one_scale(scores: Mapping[str, Mapping[str, float]], name: str) -> None:
    """0.85 beside 85 would be a huge and false win."""
    for dataset in dict.fromkeys(dataset for each in scores.values() for dataset in each):
        row = {system: each[dataset] for system, each in scores.items() if dataset in each}
        low, high = min(row, key=row.__getitem__), max(row, key=row.__getitem__)
        if 0 < row[low] <= 1 and 50 * row[low] < row[high] <= min(100, 200 * row[low]) and row[high] > 10:
            raise InputError(
                f"{name}: on {excerpt(dataset)}, {low} has {row[low]:g} and {high} has {row[high]:g}. That looks like "
                "a fraction beside a percentage. Use one scale throughout."
            )
