"""Comparing systems by their counts on the same items."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from statistics import fmean
from typing import NamedTuple

import numpy as np

from parsuite.base.arrays import Array, Bools, Doubles, Longs
from parsuite.base.checks import require_choice
from parsuite.base.messages import counted
from parsuite.errors import InputError
from parsuite.eval.compare.comparison import Gain, SystemComparison
from parsuite.eval.compare.verdict import FEWEST_SENTENCES, across_domains
from parsuite.eval.counts import GOLD, Tally, f1
from parsuite.eval.stats.effects import (
    SCALES,
    effect_on_one,
    error_reduction,
    errors_of,
    mistakes,
    pool_error_reductions,
)
from parsuite.eval.stats.pooling import Pooling
from parsuite.eval.stats.resampling import Resampling, by_unit, gain_of, paired_bootstrap, permutation_p
from parsuite.eval.stats.significance import Significance, adjust_p, mcnemar, p_or_1, paired_t, sign_test


class Runs(NamedTuple):
    """One system, run with one seed or several."""

    counts: Array  # [sentence, run, (right, gold, system)]
    right: Bools | None  # [item], for a single run whose metric marks each item right or wrong

    @classmethod
    def of(cls, tallies: Sequence[Tally], metric: str) -> "Runs":
        marks = tallies[0].marks.get(metric) if len(tallies) == 1 else None
        return cls(np.stack([each.counts_of(metric) for each in tallies], axis=1), marks.right if marks else None)


class ScoredItems(NamedTuple):
    """The gold side of a comparison."""

    domains: Mapping[str, Longs]  # their sentences
    units: Longs  # [sentence]
    owners: Longs  # [item]: its sentence


@dataclass(frozen=True)
class Method:
    resampling: Resampling
    pooling: Pooling
    effect: str = "log-ratio"

    def __post_init__(self) -> None:
        require_choice("The effect", self.effect, SCALES)

    def settings(self) -> dict[str, object]:
        return {**asdict(self.resampling), **asdict(self.pooling), "effect": self.effect}


def scorable(items: ScoredItems, baseline: Runs) -> tuple[ScoredItems, list[str]]:
    """Leave out the domains whose gold has nothing to score, and say so."""
    filled = baseline.counts[:, 0, GOLD] > 0
    if not filled.any():
        raise InputError("The gold file has nothing to score with this metric. Choose another with --metric.")
    kept = {name: members for name, members in items.domains.items() if filled[members].any()}
    empty = [name for name in items.domains if name not in kept]
    note = f"Left out {counted(len(empty), 'domain')} without gold annotation: {', '.join(empty)}."
    return items._replace(domains=kept), [note] if empty else []


def compare_runs(baseline: Runs, system: Runs, items: ScoredItems, method: Method) -> SystemComparison:
    def counts(members: Longs) -> tuple[Doubles, Doubles]:
        before, after = (by_unit(each.counts[members], items.units[members]) for each in (baseline, system))
        return before, after

    disagreements = _disagreements(baseline, system, items)
    overall = _gain(*counts(np.arange(len(items.units))), disagreements, method)
    domains = {
        name: _gain(*counts(members), None if disagreements is None else disagreements[members], method)
        for name, members in items.domains.items()
    }
    if domains:
        corrected = adjust_p([p_or_1(each.p) for each in domains.values()])
        domains = {name: replace(each, p_holm=p) for (name, each), p in zip(domains.items(), corrected, strict=True)}
    datasets, too_small = _datasets_to_pool(items, baseline)
    pairs = {name: counts(members) for name, members in datasets.items()}
    errors = {name: (errors_of(before), errors_of(after)) for name, (before, after) in pairs.items()}
    return SystemComparison(
        overall,
        domains,
        pool_error_reductions(errors, method.effect, method.pooling, too_small),
        across_domains(domains or {"overall": overall}, method.pooling.level),
        overall.seeds,
        overall.baseline_seeds,
    )


def _datasets_to_pool(items: ScoredItems, baseline: Runs) -> tuple[dict[str, Longs], list[str]]:
    """Return the sentences of each dataset of the meta-analysis, and the domains that are too small to weigh.

    Those are joined into one further dataset if that is large enough, or is all there is.
    """

    def is_small(members: Longs) -> bool:
        scored = baseline.counts[members, 0, GOLD]
        return bool(np.count_nonzero(scored) < FEWEST_SENTENCES)

    datasets = dict(items.domains) or {"overall": np.arange(len(items.units))}
    small = [name for name, members in datasets.items() if is_small(members)] if len(datasets) > 1 else []
    together = np.sort(np.concatenate([datasets[name] for name in small])) if small else None
    if together is not None and (len(small) == len(datasets) or not is_small(together)):
        datasets[f"the {len(small)} small domains together"] = together
    return datasets, small


def _disagreements(baseline: Runs, system: Runs, items: ScoredItems) -> Longs | None:
    """Return, for each sentence, the items that only the system gets right, and those that only the baseline does."""
    if baseline.right is None or system.right is None:
        return None
    only = (system.right & ~baseline.right, baseline.right & ~system.right)
    return np.stack([np.bincount(items.owners[each], minlength=len(items.units)) for each in only], axis=1)


def _gain(baseline: Doubles, system: Doubles, disagreements: Longs | None, method: Method) -> Gain:
    before, after, plan = baseline.mean(axis=1), system.mean(axis=1), method.resampling
    old, new = errors_of(baseline), errors_of(system)
    gain, (bootstrap_p, ci) = gain_of(before, after), paired_bootstrap(before, after, plan)
    p, size = permutation_p(before, after, plan), float(before[:, GOLD].sum())
    tests: dict[str, Significance | None] = {
        "bootstrap": Significance(gain, bootstrap_p),
        "permutation": Significance(gain, p),
        "sign": sign_test(mistakes(before), mistakes(after)),
        "t": paired_t(mistakes(before), mistakes(after), level=plan.level),
        "mcnemar": None if disagreements is None else mcnemar(*disagreements.sum(axis=0).tolist()),
    }
    old_errors, new_errors = (float(each.mean(axis=1).sum()) for each in (old, new))
    if max(old.shape[1], new.shape[1]) > 1 and not np.array_equal(baseline, system):
        # The forest plot's interval, in points, so that the two always agree on whether it holds 0.
        effect = effect_on_one(old, new, method.effect)
        errors_per_effect = (old_errors - new_errors) / effect.value if effect.value else old_errors
        low, high = (100 * end * errors_per_effect / size for end in effect.interval(plan.level))
        ci, p = (max(low, -100.0), min(high, 100.0)), max(p, effect.p)
    first, second = (tuple(f1(each.sum(axis=0)).tolist()) for each in (baseline, system))
    scores = fmean(first), fmean(second), round(fmean(second) - fmean(first), 12) + 0.0
    reduction = error_reduction(old_errors, new_errors)
    return Gain(*scores, reduction, round(size), ci, tests, p=p, seeds=second, baseline_seeds=first)
