"""From the tests of each system to a conclusion in plain words."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from parsuite.base.messages import counted
from parsuite.base.results import percent
from parsuite.eval.compare.comparison import (
    Across,
    Comparison,
    Gain,
    SystemComparison,
    datasets_noun,
    gains_of,
    has_seeds,
    items_noun,
    weighed_effects,
)
from parsuite.eval.compare.tabulation import tabulate
from parsuite.eval.stats.significance import (
    FriedmanTest,
    adjust_p,
    friedman,
    least_p,
    p_or_1,
    paired_t,
    sign_test,
    wilcoxon,
)

FEWEST_SENTENCES = 10  # in a smaller domain, the effect's variance cannot be estimated well enough to weigh it


def across_domains(gains: Mapping[str, Gain], level: float) -> Across:
    differences = [each.gain for each in gains.values()]
    return Across(wilcoxon(differences), sign_test(differences), paired_t(differences, level=level))


def conclude(
    baseline: str, metric: str, systems: Mapping[str, SystemComparison], settings: dict[str, Any], notes: list[str]
) -> Comparison:
    level, judged = settings["level"], {}
    ranks = _ranks(baseline, systems, settings.get("lower_is_better", False))
    result = Comparison(baseline, metric, dict(systems), ranks, settings, [*notes, *_limits(systems, settings)], "")
    evidence = [_evidence(each) for each in systems.values()]
    corrected = adjust_p([p for p, _ in evidence])
    for (name, each), (p, direction), p_holm in zip(systems.items(), evidence, corrected, strict=True):
        outcome = "unclear" if p_holm > 1 - level else "better" if direction > 0 else "worse"
        each = replace(each, p=p, p_holm=p_holm, outcome="same" if _is_identical(each) else outcome)
        judged[name] = replace(each, verdict=_verdict(name, each, direction, result))
    result = replace(result, systems=judged, verdict=" ".join(each.verdict for each in judged.values()))
    return replace(result, paper_table=tabulate([result]))


def _evidence(system: SystemComparison) -> tuple[float, float]:
    """Return the p that the verdict rests on, and a number whose sign says who is ahead."""
    if not system.meta or not system.overall:
        ranks = system.across.wilcoxon
        return p_or_1(ranks.p), p_or_1(ranks.p_less) - p_or_1(ranks.p_greater)
    if len(weighed_effects(system)) < 2:  # the permutation test needs no variance, so it suits a dataset of any size
        return p_or_1(system.overall.p), system.overall.gain
    return system.meta.random.p, system.meta.random.estimate


def _is_identical(system: SystemComparison) -> bool:
    return all(not gain.gain and gain.ci in (None, (0, 0)) for _, gain in gains_of(system))


def _verdict(name: str, system: SystemComparison, direction: float, comparison: Comparison) -> str:
    baseline, metric, level = comparison.baseline, comparison.metric, comparison.settings["level"]
    effects, scope = list(weighed_effects(system).values()), _scope(system, comparison)
    if system.outcome == "same":
        return f"{name} and {baseline} have the same {metric} {scope}: there is no difference to test (p = 1)."
    claim = {
        "better": f"{name} is better than {baseline} {scope}",
        "worse": f"{name} is worse than {baseline} {scope}",
        "unclear": f"{name} is not shown to differ from {baseline} {scope}",
    }[system.outcome]
    p = f"p = {system.p_holm:.2g}" + (" after Holm's correction" if len(comparison.systems) > 1 else "")
    if not system.meta or not system.overall:
        sign, mean = system.across.sign, system.across.t.mean
        link = "but its mean gain is" if mean * direction < 0 else "with a mean gain of"
        first = f"{claim}: it wins {sign.wins} and loses {sign.losses}, {link} {mean:+.3g} (Wilcoxon {p})."
        is_hopeless = least_p(sign.wins + sign.losses) > 1 - level
        return first + (" Too few datasets differ for any result to be significant." if is_hopeless else "")
    change, caveat = f"{metric} changes by {system.overall.gain:+.2f} points", _caveat(system)
    if len(effects) < 2:
        return f"{claim}: {change} ({p}, over {comparison.settings['unit']}s). {caveat}"
    record = f"it wins {sum(each > 0 for each in effects)} and loses {sum(each < 0 for each in effects)}"
    if any(gain.error_reduction is None for gain in system.domains.values()):
        first = f"{claim}: {record} ({p})"
    else:
        first = f"{claim}: {record}, with {_pooled_effect(system, metric, level, p)}"
    if system.overall.gain * direction < 0:
        turn = "falls" if system.overall.gain < 0 else "rises"
        first += (
            f". Over all {items_noun(comparison)}, however, {metric} {turn} by {abs(system.overall.gain):.2f} points"
        )
    return f"{first}. {caveat}"


def _scope(system: SystemComparison, comparison: Comparison) -> str:
    """Name what the test takes as one observation."""
    weighed, kind = weighed_effects(system), datasets_noun(comparison)
    if len(weighed) < 2:
        return "on this dataset"
    own = len(weighed.keys() & system.domains.keys())
    if own == len(system.domains):
        return f"across the {own} {kind}"
    larger = counted(own, f"larger {kind.removesuffix('s')}")
    return f"across the {larger}" + (" and the small ones taken as one" if own < len(weighed) else "")


def _pooled_effect(system: SystemComparison, metric: str, level: float, p: str) -> str:
    assert system.meta
    mean, outlook = system.meta.random, ""
    change = f"{abs(mean.estimate):.1f} % {'fewer' if mean.estimate >= 0 else 'more'}"
    low, high = mean.ci if mean.estimate >= 0 else (-mean.ci[1], -mean.ci[0])
    if system.outcome != "unclear" and (ahead := mean.prediction_interval):
        either_way = ahead[0] < 0 < ahead[1]
        outlook = ", but a new domain could go either way" if either_way else ", which should hold in similar domains"
    return f"{change} {metric} errors ({percent(level)} interval {low:.1f} to {high:.1f}; {p}){outlook}"


def _caveat(system: SystemComparison) -> str:
    runs = len(system.baseline_seeds), len(system.seeds)
    if not has_seeds(system):
        text = "With one seed each, this compares two models, not two methods"
    elif min(runs) == 1:
        text = f"This allows for the spread of {max(runs)} seeds, taking the lone run's method to vary as much"
    else:
        text = f"This allows for the spread of {runs[0]} and {runs[1]} seeds, so it compares the methods"
    return text + ("." if len(weighed_effects(system)) > 1 else ", and one dataset says nothing of other domains.")


def _limits(systems: Mapping[str, SystemComparison], settings: Mapping[str, Any]) -> Iterator[str]:
    counts = sorted({len(each.domains) for each in systems.values()} - {0})
    yield from (_too_few(count) for count in counts if least_p(count) > 1 - settings["level"])
    if any(each.meta and None in (gain.error_reduction for _, gain in gains_of(each)) for each in systems.values()):
        yield "Where the baseline is perfect, the meta-analysis gives it half an error: its figures are rough."
    if small := sorted(
        {name for each in systems.values() for name in each.domains.keys() - weighed_effects(each).keys()}
    ):
        items = "documents" if settings.get("items") == "documents" else "sentences"
        more = f" and {len(small) - 8:,} more" if len(small) > 8 else ""
        yield (
            f"Too small to weigh alone, with fewer than {FEWEST_SENTENCES} {items}: "
            f"{', '.join(small[:8])}{more}. "
            "The Wilcoxon, sign and t tests count them like any other; the verdict does not."
        )


def _too_few(count: int) -> str:
    return (
        f"With {counted(count, 'dataset')}, no Wilcoxon or sign test can be significant: "
        f"that is too few, as the best possible p is {least_p(count):g}."
    )


def _ranks(baseline: str, systems: Mapping[str, SystemComparison], lower_is_better: bool) -> FriedmanTest | None:
    first, *others = systems.values()
    shared = [name for name in first.domains if all(name in other.domains for other in others)]
    if not others or len(shared) < 2:
        return None
    sign = -1 if lower_is_better else 1
    rows = [
        [first.domains[name].baseline, *(each.domains[name].system for each in systems.values())] for name in shared
    ]
    return friedman([[sign * score for score in row] for row in rows], [baseline, *systems])
