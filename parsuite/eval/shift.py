"""How far a target text is from the source, and how that goes with a system's scores."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from parsuite.base.arrays import Longs, items_of, offsets_of
from parsuite.base.checks import require_choice
from parsuite.base.results import Cell, Figure, Result, Table, p_figure
from parsuite.corpus.column import Column
from parsuite.corpus.domains import Domains
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.tables.rows import folded
from parsuite.errors import InputError, UsageError
from parsuite.eval.divergence import jensen_shannon, kullback_leibler, renyi, scatter
from parsuite.eval.stats.significance import Correlation, pearson, spearman
from parsuite.words.bags import character_bags, token_bags, unit_rows
from parsuite.words.ngrams import NgramModel
from parsuite.words.normal import normal_forms

MEASURES = {
    "kl": "KL",
    "js": "Jensen-Shannon",
    "renyi": "Rényi",
    "unknown_rate": "unknown words %",
    "perplexity": "perplexity",
    "within_scatter": "within scatter",
    "between_scatter": "between scatter",
}


@dataclass(frozen=True, kw_only=True)
class Counting:
    """What the divergences and the scatter are taken over."""

    over: str
    ngram: int
    alpha: float

    def __post_init__(self) -> None:
        require_choice("over", self.over, ("words", "tags", "chars"))
        if not 0 < self.alpha < math.inf:
            raise UsageError(f"alpha is {self.alpha}, but must be a number above 0.")
        if not 1 <= self.ngram <= 10:
            raise UsageError(f"ngram is {self.ngram}, but must be from 1 to 10.")


@dataclass(frozen=True)
class Distance:
    """One target against the source. `score` is the system's there, if one was given."""

    sentences: int
    words: int
    kl: float
    js: float
    renyi: float
    unknown_rate: float
    perplexity: float
    within_scatter: float
    between_scatter: float
    score: float | None = None


@dataclass(frozen=True)
class Association:
    pearson: Correlation
    spearman: Correlation


@dataclass(frozen=True, repr=False)
class Shift(Result):
    """What `parsuite.shift` returns. `correlations` has each measure against the domains' scores.

    Attributes:
        overall: How far the whole target is from the source.
        domains: How far each of its domains is.
        settings: The options that gave this result.
        notes: What was left out or assumed, in sentences.
    """

    overall: Distance
    domains: dict[str, Distance]
    correlations: dict[str, Association]
    settings: dict[str, Any]
    notes: list[str]

    def _tables(self) -> list[Table]:
        scored = [self.settings["metric"]] if self.settings.get("metric") else []
        digits = {name: ".1f" if name in ("unknown_rate", "perplexity") else ".4f" for name in MEASURES}
        rows: list[list[Cell]] = [
            [name, each.words, *(Figure(getattr(each, m), digits[m]) for m in MEASURES), *[each.score] * len(scored)]
            for name, each in [*self.domains.items(), ("overall", self.overall)]
        ]
        tables = [Table(["domain", "words", *MEASURES.values(), *scored], rows)]
        if self.correlations:
            rows = [
                [MEASURES[name], each.pearson.r, p_figure(each.pearson.p), each.spearman.r, p_figure(each.spearman.p)]
                for name, each in self.correlations.items()
            ]
            tables.append(
                Table(
                    ["measure", "Pearson", "Pearson p", "Spearman", "Spearman p"], rows, f"Correlation with {scored[0]}"
                )
            )
        return tables

    def _notes(self) -> list[str]:
        over, ngram = self.settings["over"], self.settings["ngram"]
        things = over if ngram == 1 else f"{ngram}-grams of {over}"
        source = f" Domains come from {self.settings['domains_from']}." if self.settings["domains_from"] else ""
        return [
            f"Divergences are in bits, over {things}; Rényi's α is {self.settings['alpha']:g}.{source}",
            *self.notes,
        ]


def measure_shift(source: Sentences, target: Sentences, domains: Domains, counting: Counting) -> Shift:
    tokens = Column.join(_tokens(source, target, counting.over)).compact()
    offsets = offsets_of(np.concatenate([source.lengths, target.lengths]))
    bags = (character_bags if counting.over == "chars" else token_bags)(tokens, offsets, counting.ngram)
    vectors, source_counts = unit_rows(bags), bags[: len(source)].sum(axis=0)
    unknown = target["form"].codes_in(source["form"].compact().values) < 0
    language = NgramModel.of(normal_forms(source["form"]), source.offsets)
    likelihoods = language.log_probabilities(normal_forms(target["form"]), target.offsets)

    def distance(members: Longs) -> Distance:
        counts, words = bags[len(source) + members].sum(axis=0), items_of(target.offsets, members)
        return Distance(
            len(members),
            len(words),
            kullback_leibler(counts, source_counts),
            jensen_shannon(counts, source_counts),
            renyi(counts, source_counts, counting.alpha),
            100 * float(unknown[words].mean()),
            math.exp(-likelihoods[members].sum() / (len(words) + len(members))),
            *_balanced_scatter(vectors, len(source), len(source) + members),
        )

    by_domain = {name: distance(members) for name, members in domains.groups().items()}
    sizes = [each.words for each in by_domain.values()] or [1]
    are_unequal = max(sizes) > 4 * min(sizes)
    notes = ["The domains differ much in size, and a small text seems further away."] if are_unequal else []
    settings = {**vars(counting), "domains_from": domains.source, "metric": None}
    return Shift(distance(np.arange(len(target))), by_domain, {}, settings, notes)


def with_scores(shift: Shift, scores: Mapping[str, float | None], overall: float | None, metric: str) -> Shift:
    """Add each domain's score, and its correlation with each measure."""
    by_name = {folded(name): score for name, score in scores.items()}
    domains = {
        name: replace(each, score=scores.get(name, by_name.get(folded(name)))) for name, each in shift.domains.items()
    }
    scored = [each for each in domains.values() if each.score is not None]
    if domains and not scored:
        raise InputError(
            f"The scores are for {', '.join(scores)}, but the domains are {', '.join(domains)}. Name them alike."
        )
    notes, correlations = list(shift.notes), {}
    if missing := [name for name, each in domains.items() if each.score is None]:
        notes.append(f"The correlations leave out {', '.join(missing)}, for want of a score.")
    if len(scored) < 3:
        notes.append(f"A correlation needs three domains with scores, not {len(scored)}.")
    else:
        points = [each.score or 0.0 for each in scored]
        values = {name: [getattr(each, name) for each in scored] for name in MEASURES}
        correlations = {name: Association(pearson(x, points), spearman(x, points)) for name, x in values.items()}
    return Shift(
        replace(shift.overall, score=overall), domains, correlations, shift.settings | {"metric": metric}, notes
    )


def _tokens(source: Sentences, target: Sentences, over: str) -> list[Column]:
    if over != "tags":
        return [normal_forms(each["form"]) for each in (source, target)]
    for name in ("upos", "xpos"):
        if all(each.is_annotated(name).any() for each in (source, target)):
            return [source[name], target[name]]
    raise InputError(f"{source.name} and {target.name} have no column of tags in common. Run `parsuite tag` first.")


def _balanced_scatter(vectors: sparse.csr_array, sources: int, targets: Longs) -> tuple[float, float]:
    """The two classes are source and target sentences. Each gets half the weight, so that sizes do not matter."""
    classes = np.repeat([0, 1], [sources, len(targets)])
    return scatter(vectors[np.append(np.arange(sources), targets)], classes, 0.5 / np.bincount(classes)[classes])
