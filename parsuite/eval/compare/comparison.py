"""What `compare` returns, and how it prints."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from parsuite.base.arrays import Interval
from parsuite.base.results import Cell, Figure, Result, Table, p_figure, presented
from parsuite.eval.compare.paper_table import PaperTable
from parsuite.eval.stats.meta import MetaAnalysis, summary_table
from parsuite.eval.stats.significance import BinomialTest, FriedmanTest, Significance, TTest, WilcoxonTest

_TESTS = {"bootstrap": "bootstrap", "permutation": "permutation", "sign": "sign", "t": "t", "mcnemar": "McNemar"}


@dataclass(frozen=True)
class Gain:
    """Two systems on one dataset. A table of scores gives no `words`, `ci`, `tests` or p.

    `p` is the permutation test's, and `p_holm` corrects it for the number of domains. With several seeds the scores
    are means: `ci`, `p` and `p_holm` then allow for their spread, and `tests` take them as given. `seeds` and
    `baseline_seeds` hold the score of each run.
    """

    baseline: float
    system: float
    gain: float
    error_reduction: float | None
    words: int | None = None
    ci: Interval | None = None
    tests: dict[str, Significance | None] | None = None
    p_holm: float | None = None
    p: float | None = None
    seeds: tuple[float, ...] = ()
    baseline_seeds: tuple[float, ...] = ()


def _p_of(gain: Gain, test: str) -> float | None:
    found = (gain.tests or {}).get(test)
    return found.p if found else None


@dataclass(frozen=True)
class Across:
    """Tests that take each domain as one observation."""

    wilcoxon: WilcoxonTest
    sign: BinomialTest
    t: TTest


@dataclass(frozen=True)
class SystemComparison:
    """One system against the baseline.

    `outcome` is `better`, `worse`, `same` or `unclear`. It rests on `p_holm`: `p` corrected for the number of
    systems. `seeds` and `baseline_seeds` hold the overall score of each run.
    """

    overall: Gain | None
    domains: dict[str, Gain]
    meta: MetaAnalysis | None
    across: Across
    seeds: tuple[float, ...] = ()
    baseline_seeds: tuple[float, ...] = ()
    p: float = 1.0
    p_holm: float = 1.0
    outcome: str = "unclear"
    verdict: str = ""


def has_seeds(system: SystemComparison) -> bool:
    return max(len(system.seeds), len(system.baseline_seeds)) > 1


def weighed_effects(system: SystemComparison) -> dict[str, float]:
    """Return the effect in each dataset that has a say in the verdict."""
    if not system.meta:
        return {name: each.gain for name, each in system.domains.items()}
    return {name: each.estimate for name, each in system.meta.studies.items() if each.random_weight}


def gains_of(system: SystemComparison) -> Iterator[tuple[str, Gain]]:
    """Yield the gain in each domain, and then that overall."""
    yield from system.domains.items()
    if system.overall:
        yield "overall", system.overall


@dataclass(frozen=True, repr=False)
class Comparison(Result):
    """What `parsuite.compare` returns. `friedman` needs three systems, the baseline included, and two domains.

    `paper_table` has the scores as a paper prints them.

    Attributes:
        baseline: The name of the system that the others are tested against.
        metric: The score by which they are compared.
        systems: Each other system's gains and tests, by its name.
        settings: The options that gave this result.
        notes: What was left out or assumed, in sentences.
        verdict: The conclusion, in words.
    """

    baseline: str
    metric: str
    systems: dict[str, SystemComparison]
    friedman: FriedmanTest | None
    settings: dict[str, Any]
    notes: list[str]
    verdict: str
    paper_table: PaperTable | None = None

    def _tables(self) -> list[Table]:
        tables = [self._gains()]
        if tests := [(name, *row) for name, each in self.systems.items() for row in gains_of(each) if row[1].tests]:
            rows: list[list[Cell]] = [
                [name, domain, *(p_figure(_p_of(gain, test)) for test in _TESTS), p_figure(gain.p_holm)]
                for name, domain, gain in tests
            ]
            title = f"Within each dataset: p over {self.settings['unit']}s (McNemar's over {items_noun(self)})"
            is_seeded = any(has_seeds(each) for each in self.systems.values())
            corrected = "with seeds, Holm" if is_seeded else "permutation, Holm"
            tables.append(Table(["system", "domain", *_TESTS.values(), corrected], rows, title))
        if any(each.domains for each in self.systems.values()):
            tables.append(table_across(self))
        tables += [
            summary_table(each.meta, f"Meta-analysis: {name}") for name, each in self.systems.items() if each.meta
        ]
        if self.friedman:
            title = f"Friedman: χ² = {self.friedman.statistic:.2f} on {self.friedman.df} df, p = {self.friedman.p:.2g}"
            tables.append(
                Table(["system", "mean rank"], sorted(self.friedman.mean_ranks.items(), key=lambda x: x[1]), title)
            )
        return tables

    def _notes(self) -> list[str]:
        pooled = [
            f"{name}: {note}" if len(self.systems) > 1 else note
            for name, each in self.systems.items()
            if each.meta and each.meta.heterogeneity
            for note in presented(each.meta).notes
        ]
        return [*pooled, *self.notes]

    def _conclusions(self) -> list[str]:
        return [each.verdict for each in self.systems.values()]

    def _parts(self) -> Iterator[tuple[str, Result]]:
        if self.paper_table:
            yield "For a paper", self.paper_table

    def _gains(self) -> Table:
        gains = [(name, *row) for name, each in self.systems.items() for row in gains_of(each)]
        counted = any(gain.words for *_, gain in gains)
        digits = ".2f" if counted or any(abs(gain.baseline) > 1 for *_, gain in gains) else ".4f"
        rows: list[list[Cell]] = [
            [
                *(name, domain, Figure(gain.baseline, digits), Figure(gain.system, digits)),
                Figure(gain.gain, "+" + digits),
                *([*(Figure(end, "+.2f") for end in gain.ci or (None, None)), gain.words] if counted else []),
                gain.error_reduction,
            ]
            for name, domain, gain in gains
        ]
        header = ["system", "domain", "baseline", "score", "gain", *["low", "high", items_noun(self)] * counted]
        return Table([*header, "error reduction %"], rows, f"{self.metric} against {self.baseline}")


def datasets_noun(comparison: Comparison) -> str:
    return comparison.settings.get("datasets", "domains")


def items_noun(comparison: Comparison) -> str:
    return comparison.settings.get("items", "words")


def table_across(comparison: Comparison) -> Table:
    """Return the tests that take each dataset as one observation."""
    rows: list[list[Cell]] = [
        [
            *(name, each.across.sign.wins, each.across.sign.ties, each.across.sign.losses),
            Figure(each.across.t.mean, "+.3g"),
            *(p_figure(test.p) for test in (each.across.wilcoxon, each.across.sign, each.across.t)),
        ]
        for name, each in comparison.systems.items()
    ]
    title = f"Across {datasets_noun(comparison)}"
    return Table(["system", "wins", "ties", "losses", "mean gain", "Wilcoxon", "sign", "t"], rows, title)
