"""Comparing systems by their counts on the same items."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import NamedTuple

import numpy as np

from parsuite.arrays import Bools, Doubles, Longs
from parsuite.checks import require_choice
from parsuite.errors import InputError
from parsuite.eval.comparison import Gain, SystemComparison
from parsuite.eval.counts import GOLD, f1
from parsuite.eval.effects import SCALES, error_reduction, errors_of, mistakes, pool_error_reductions
from parsuite.eval.pooling import Pooling
from parsuite.eval.resampling import Resampling, by_unit, gain_of, paired_bootstrap, permutation_p
from parsuite.eval.significance import Significance, adjust_p, mcnemar, p_or_1, paired_t, sign_test
from parsuite.eval.verdict import across_domains
from parsuite.messages import counted


class Runs(NamedTuple):
    """One system, run with one seed or several."""

    counts: Longs  # [sentence, run, (right, gold, system)]
    right: Bools | None  # [item], for a single run whose metric marks each item right or wrong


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
    everything = np.arange(len(items.units))
    overall = _gain(*counts(everything), disagreements, method.resampling)
    domains = {
        name: _gain(*counts(members), None if disagreements is None else disagreements[members], method.resampling)
        for name, members in items.domains.items()
    }
    if domains:
        corrected = adjust_p([p_or_1(each._p("permutation")) for each in domains.values()])
        domains = {name: replace(each, p_holm=p) for (name, each), p in zip(domains.items(), corrected, strict=True)}
    pairs = {name: counts(members) for name, members in (items.domains or {"overall": everything}).items()}
    errors = {name: (errors_of(before), errors_of(after)) for name, (before, after) in pairs.items()}
    return SystemComparison(
        overall,
        domains,
        pool_error_reductions(errors, method.effect, method.pooling),
        across_domains(domains or {"overall": overall}, method.pooling.level),
        seeds=tuple(f1(system.counts.sum(axis=0)).tolist()),
        baseline_seeds=tuple(f1(baseline.counts.sum(axis=0)).tolist()),
    )


def _disagreements(baseline: Runs, system: Runs, items: ScoredItems) -> Longs | None:
    """Return, for each sentence, the items that only the system gets right, and those that only the baseline does."""
    if baseline.right is None or system.right is None:
        return None
    only = (system.right & ~baseline.right, baseline.right & ~system.right)
    return np.stack([np.bincount(items.owners[each], minlength=len(items.units)) for each in only], axis=1)


def _gain(baseline: Doubles, system: Doubles, disagreements: Longs | None, plan: Resampling) -> Gain:
    before, after = baseline.mean(axis=1), system.mean(axis=1)
    old, new = (errors_of(each[:, None])[:, 0] for each in (before, after))
    gain, (bootstrap_p, ci) = gain_of(before, after), paired_bootstrap(before, after, plan)
    tests: dict[str, Significance | None] = {
        "bootstrap": Significance(gain, bootstrap_p),
        "permutation": Significance(gain, permutation_p(before, after, plan)),
        "sign": sign_test(mistakes(before), mistakes(after)),
        "t": paired_t(mistakes(before), mistakes(after), level=plan.level),
        "mcnemar": None if disagreements is None else mcnemar(*disagreements.sum(axis=0).tolist()),
    }
    scores = (float(f1(each.sum(axis=0))) for each in (before, after))
    reduction = error_reduction(float(old.sum()), float(new.sum()))
    return Gain(next(scores), next(scores), gain, reduction, round(before[:, GOLD].sum()), ci, tests)
