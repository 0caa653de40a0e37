"""From the tests of each system to a conclusion in plain words."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from parsuite.eval.comparison import Across, Comparison, Gain, SystemComparison
from parsuite.eval.meta import Estimate, MetaAnalysis
from parsuite.eval.significance import FriedmanTest, adjust_p, friedman, least_p, p_or_1, paired_t, sign_test, wilcoxon
from parsuite.messages import counted
from parsuite.tables import percent


def across_domains(gains: Mapping[str, Gain], level: float) -> Across:
    differences = [each.gain for each in gains.values()]
    return Across(wilcoxon(differences), sign_test(differences), paired_t(differences, level=level))


def conclude(
    baseline: str, metric: str, systems: Mapping[str, SystemComparison], settings: dict[str, Any], notes: list[str]
) -> Comparison:
    level, judged = settings["level"], {}
    evidence = [_evidence(each) for each in systems.values()]
    corrected = adjust_p([p for p, _ in evidence])
    for (name, each), (p, direction), p_holm in zip(systems.items(), evidence, corrected, strict=True):
        outcome = "unclear" if p_holm > 1 - level else "better" if direction > 0 else "worse"
        if _is_identical(each):
            outcome = "same"
        each = replace(each, p=p, p_holm=p_holm, outcome=outcome)
        judged[name] = replace(each, verdict=_verdict(name, baseline, metric, each, level, len(systems)))
    counts = sorted({len(each.domains) for each in systems.values()} - {0})
    notes = [*notes, *(_too_few(count) for count in counts if least_p(count) > 1 - level)]
    if any(each.meta and None in (gain.error_reduction for _, gain in each._rows()) for each in systems.values()):
        notes.append("Where the baseline is perfect, the meta-analysis gives it half an error: its figures are rough.")
    ranks = _ranks(baseline, systems, settings.get("lower_is_better", False))
    verdict = " ".join(each.verdict for each in judged.values())
    return Comparison(baseline, metric, judged, ranks, settings, notes, verdict)


def _evidence(system: SystemComparison) -> tuple[float, float]:
    """Return the p that the verdict rests on, and a number whose sign says who is ahead."""
    if not system.meta or not system.overall:
        ranks = system.across.wilcoxon
        return p_or_1(ranks.p), p_or_1(ranks.p_less) - p_or_1(ranks.p_greater)
    within = p_or_1(system.overall._p("permutation"))
    if len(system.domains) < 2 and not _has_seeds(system):
        return within, system.overall.gain
    mean = _warier(system.meta)
    # The normal approximation needs many sentences; the permutation test speaks for a lone dataset of any size.
    return max(mean.p, within if len(system.domains) < 2 else 0.0), mean.estimate


def _warier(meta: MetaAnalysis) -> Estimate:
    """Domains that agree by chance can make Knapp and Hartung's interval narrower than their sizes allow."""
    return max(meta.random, meta.random.z, key=lambda estimate: estimate.p)


def _has_seeds(system: SystemComparison) -> bool:
    return max(len(system.seeds), len(system.baseline_seeds)) > 1


def _is_identical(system: SystemComparison) -> bool:
    return all(not gain.gain and gain.ci in (None, (0, 0)) for _, gain in system._rows())


def _verdict(name: str, baseline: str, metric: str, system: SystemComparison, level: float, rivals: int) -> str:
    domains, sign = len(system.domains), system.across.sign
    scope = f"across the {domains} {'domains' if system.meta else 'datasets'}" if domains > 1 else "on this dataset"
    if system.outcome == "same":
        return f"{name} and {baseline} have the same {metric} {scope}: there is no difference to test (p = 1)."
    claim = {
        "better": f"{name} is better than {baseline} {scope}",
        "worse": f"{name} is worse than {baseline} {scope}",
        "unclear": f"{name} is not shown to differ from {baseline} {scope}",
    }[system.outcome]
    p = f"p = {system.p_holm:.2g}" + " after Holm's correction" * (rivals > 1)
    record = f"it wins {sign.wins} and loses {sign.losses}"
    if not system.meta or not system.overall:
        first = f"{claim}: {record}, with a mean gain of {system.across.t.mean:+.3g} (Wilcoxon {p})."
        untied = sign.wins + sign.losses
        return first + " Too few datasets differ for any result to be significant." * (least_p(untied) > 1 - level)
    if domains < 2 or any(gain.error_reduction is None for gain in system.domains.values()):
        return f"{claim}: {metric} changes by {system.overall.gain:+.2f} points ({p}). {_caveat(system)}"
    mean = _warier(system.meta)
    change = f"{abs(mean.estimate):.1f} % {'fewer' if mean.estimate >= 0 else 'more'}"
    low, high = mean.ci if mean.estimate >= 0 else (-mean.ci[1], -mean.ci[0])
    interval = f"{percent(level)} interval {low:.1f} to {high:.1f}"
    posterior = ""
    if system.outcome != "unclear" and (ahead := system.meta.random.prediction_interval):
        either_way = ahead[0] < 0 < ahead[1]
        posterior = ", but a new domain could go either way" if either_way else ", which should hold in similar domains"
    return f"{claim}: {record}, with {change} {metric} errors ({interval}; {p}){posterior}. {_caveat(system)}"


def _caveat(system: SystemComparison) -> str:
    runs = len(system.baseline_seeds), len(system.seeds)
    if not _has_seeds(system):
        text = "With one seed each, this compares two models, not two methods"
    elif min(runs) == 1:
        text = f"This allows for the spread of {max(runs)} seeds, taking the lone run's method to vary as much"
    else:
        text = f"This allows for the spread of {runs[0]} and {runs[1]} seeds, so it compares the methods"
    return text + ("." if len(system.domains) > 1 else ", and one dataset says nothing of other domains.")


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
