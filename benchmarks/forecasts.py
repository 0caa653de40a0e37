"""Fit the prior of `forecast` on dev files, and judge it on the test domains, each left out of its own fit.

python benchmarks/forecasts.py FOLDER [--prior NAME]   # the models are kept there
python benchmarks/forecasts.py FOLDER --unusual        # on a narrow domain, and on misspelt text
"""

import argparse
import logging
import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import lsq_linear
from study_models import model_named, text_adapted_to, treebank_of

import parsuite
from parsuite.corpus.column import Column
from parsuite.corpus.corpus import sentences_of
from parsuite.corpus.domains import find_domains
from parsuite.corpus.named.catalogue import files_named
from parsuite.corpus.sampling import sample_with_domains
from parsuite.eval.counts import tally
from parsuite.experiment.data import Data
from parsuite.forecast.evidence import ParsedText
from parsuite.forecast.posterior import (
    Prior,
    TextEvidence,
    chance_variance,
    expected_odds,
    posterior,
    smoothed_odds,
    traits_of,
)
from parsuite.model.handle import trained_of

# Models of a single domain show what happens far from home.
ENGLISH_PERCEPTRONS = ("gum", "ewt", "gum-news", "gum-conversation", "gum-academic", "ewt-reviews")
WITH_GENERAL_TEXT, TARGET_ALONE = ("gum-adapted", "ewt-adapted"), ("gum-target-alone", "ewt-target-alone")
FITTED_ON = {
    "perceptron": (*ENGLISH_PERCEPTRONS, "szeged", *WITH_GENERAL_TEXT, *TARGET_ALONE),
    "neural": ("gum-teacher", "szeged-teacher", "web-20k", "hungarian"),
}
# Each group has a table of its own. A model of GUM is forecast on EWT, and one of EWT on GUM.
JUDGED_ON = {
    "perceptron": [("gum", "ewt"), WITH_GENERAL_TEXT, TARGET_ALONE],
    "neural": [("gum-teacher",), ("web-20k",)],
}
ENGLISH = {"gum": "ewt", "ewt": "gum"}
LEAST_SPREAD = 0.14  # that of the many perceptrons; a few models cannot show how much models differ
OTHER_LANGUAGES = ("pt_bosque", "hu_szeged", "da_ddt", "nl_alpino", "de_gsd", "sv_talbanken")


class Text(NamedTuple):
    """A named corpus, or a `sample` of its sentences as a study draws it."""

    files: str
    sample: int | None = None

    def read(self) -> parsuite.Corpus:
        return parsuite.Corpus(Data(tuple(files_named(self.files)), sample=self.sample).sentences)


class Row(NamedTuple):
    text: TextEvidence
    errors: dict[str, float]
    clustering: dict[str, float]


def domains_of(corpus: parsuite.Corpus) -> dict[str, np.ndarray]:
    return find_domains(sentences_of(corpus).frames).groups() or {"all": np.arange(len(corpus))}


@cache
def model_of(name: str) -> parsuite.Model:
    return model_named(name, FOLDER)


def home_of(model: str) -> str:
    return treebank_of(model)["files"].partition(":")[0]


def texts_to_fit_on(model: str) -> list[Text]:
    """The dev files in the model's language, and the text that it was adapted to."""
    home = home_of(model)
    target = (table := text_adapted_to(model)) and Text(**table)
    dev = [Text(f"{name}:dev") for name in (ENGLISH if home in ENGLISH else [home])]
    return [*dev, target] if target and target not in dev else dev


@cache
def rows_of(model: str, text: Text) -> list[Row]:
    gold = text.read()
    if text.files.endswith(":train"):
        gold = parsuite.Corpus(sample_with_domains([sentences_of(gold)], 25_000, 0, None))
    parsed = ParsedText.of(trained_of(model_of(model)), sentences_of(gold), None)
    counts, rows = tally(sentences_of(gold), parsed.sentences).counts, []
    for domain, members in domains_of(gold).items():
        row = Row(TextEvidence(domain, parsed.evidence(members)), {}, {})
        for metric in ("las", "upos"):
            right, words, _ = counts[metric][members].T
            surprises = right - np.add.reduceat(parsed.confidences[metric], parsed.sentences.offsets[:-1])[members]
            surprises -= surprises.sum() * words / words.sum()
            row.errors[metric] = errors = 1 - right.sum() / words.sum()
            row.clustering[metric] = (surprises**2).sum() / (words.sum() * errors * (1 - errors))
        rows.append(row)
    return rows


def fitted(metric: str, left_out: str | None = None) -> Prior:
    """Slopes may not be negative: beyond the data, a stranger text must not seem an easier one."""
    parts = [rows_of(model, text) for model in FITTED_ON[PRIOR] for text in texts_to_fit_on(model)]
    rows = [row for part in parts for row in part if row.text.domain != left_out]
    evidence, clustering = [row.text.evidence for row in rows], np.mean([row.clustering[metric] for row in rows])
    expected, traits = (
        np.array([expected_odds(each, metric) for each in evidence]),
        np.array([*map(traits_of, evidence)]),
    )
    excess = np.array([smoothed_odds(row.errors[metric], row.text.evidence.words) for row in rows]) - expected
    weights = lsq_linear(traits, excess, bounds=([-np.inf, 0, 0, 0, 0], np.inf)).x
    chance = chance_variance(expected + traits @ weights, np.array([each.words for each in evidence]), clustering)
    chance += chance_variance(expected, np.array([each.held_out_words for each in evidence]), clustering)
    spread = np.sqrt(max(np.mean((excess - traits @ weights) ** 2 - chance), LEAST_SPREAD**2))
    return Prior(tuple(weights.round(2).tolist()), round(float(spread), 2), round(float(clustering), 1))


def judge(metric: str, models: tuple[str, ...]) -> None:
    print(f"\n{metric} of {' and '.join(models)}: fitted on all dev files, {fitted(metric)}")
    results = {name: [] for name in ("in-domain score", "confidence", "forecast", "with other domains", "with its own")}
    for model in models:
        home, target = home_of(model), ENGLISH[home_of(model)]
        at_home = parsuite.evaluate(f"{home}:dev", model=model_of(model)).overall
        for row in rows_of(model, Text(f"{target}:test")):
            score, prior = 100 * (1 - row.errors[metric]), fitted(metric, row.text.domain)
            results["in-domain score"].append((score, getattr(at_home, metric), np.nan, np.nan))
            results["confidence"].append((score, 100 * row.text.evidence.confidence[metric], np.nan, np.nan))
            every = [(each.text, each.errors[metric]) for each in rows_of(model, Text(f"{target}:dev"))]
            others = [each for each in every if each[0].domain != row.text.domain]
            for name, scored in (("forecast", []), ("with other domains", others), ("with its own", every)):
                expected, interval = posterior(metric, [row.text], scored, prior).score(
                    np.zeros(1, int), np.ones(1), 0.9
                )
                results[name].append((score, expected, *interval))
            print(f"{row.text.domain:13}", *(f"{each:5.1f}" for each in results["forecast"][-1]))
    for name, rows in results.items():
        score, expected, low, high = np.transpose(rows)
        covered, width = np.sum((low <= score) & (score <= high)), np.mean(high - low) / 2
        intervals = "|" if np.isnan(width) else f"{covered} of {len(rows)} | ±{width:.1f}"
        print(f"| {name} | {np.mean(abs(expected - score)):.2f} | {intervals} |")


def ranges() -> None:
    """The limits of `out_of_range` must part the two lines."""
    near, far = (
        [row for model in models for name in names for row in rows_of(model, Text(f"{name}:dev"))]
        for models, names in ((ENGLISH_PERCEPTRONS, ENGLISH), (("ewt", "gum-conversation"), OTHER_LANGUAGES))
    )
    for name, rows, extreme in (("English, at most", near, max), ("other languages, at least", far, min)):
        novelty, divergence = (
            extreme(getattr(row.text.evidence, key) for row in rows) for key in ("novelty", "divergence")
        )
        print(f"{name}: novelty {novelty:.2f}, divergence {divergence:.2f}")


def misspelt(corpus: parsuite.Corpus, share: float) -> parsuite.Corpus:
    """Put the text in lower case. In a share of its words, drop, swap or double a letter, or drop the vowels."""
    random, forms = np.random.default_rng(0), [form.lower() for form in corpus.column("form")]
    for word, form in enumerate(forms):
        if form.isalpha() and len(form) > 1 and random.random() < share:
            at = random.integers(len(form) - 1)
            slips = form[at + 1 :], form[at + 1] + form[at] + form[at + 2 :], form[at] + form[at:]
            forms[word] = str(random.choice([*(form[:at] + each for each in slips), re.sub(r"\B[aeiou]", "", form)]))
    return parsuite.Corpus(sentences_of(corpus).with_cells({"form": Column.of(forms)}))


def unusual() -> None:
    texts = {f"EWT, {share:.0%} misspelt": misspelt(parsuite.read("ewt:test"), share) for share in (0.1, 0.2, 0.5)}
    for name, gold in {"Atis": parsuite.read("en_atis:test"), **texts}.items():
        score, found = parsuite.evaluate(gold, model=model_of("ewt")).overall, parsuite.forecast(model_of("ewt"), gold)
        expected, warned = found.overall, "yes" if found.warnings else "no"
        forecast = f"{expected.las:.1f} ({expected.interval[0]:.1f} to {expected.interval[1]:.1f})"
        print(f"| {name} | {score.las:.1f} | {expected.confidences['las']:.1f} | {forecast} | {warned} |")


if __name__ == "__main__":
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("folder", type=Path)
    options.add_argument("--prior", choices=FITTED_ON, default="perceptron")
    options.add_argument("--unusual", action="store_true")
    arguments = options.parse_args()
    FOLDER, PRIOR = arguments.folder, arguments.prior
    logging.disable(logging.WARNING)
    if arguments.unusual:
        unusual()
    else:
        for models in JUDGED_ON[PRIOR]:
            judge("las", models), judge("upos", models)
        if PRIOR == "perceptron":  # the limits do not depend on the kind
            ranges()
