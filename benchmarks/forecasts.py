"""Fit the constants of `forecast`, and judge it on test files, each with its language left out of the fit.

python benchmarks/forecasts.py FOLDER                        # the models are kept there
python benchmarks/forecasts.py --models TEST MODEL OTHER     # the shipped constants, on any two models
"""

import argparse
import logging
from collections import Counter
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from forecast_cases import PLAIN, Case, cases_in, cases_on
from scipy.optimize import least_squares, minimize

import parsuite
from parsuite.corpus.corpus import sentences_of
from parsuite.forecast.evidence import ParsedText
from parsuite.forecast.gain import BETTER, LEAD, VARIANCE_OF_A_WORD, LeadPrior, Rivalry
from parsuite.forecast.posterior import (
    Prior,
    TextEvidence,
    chance_variance,
    fair_odds,
    posterior,
    prior_for,
    smoothed_odds,
    strangeness,
    traits_of,
)
from parsuite.model.handle import trained_of

FITTED_TEACHERS = ("itself", "peers", "a vote")
NEVER_FITTED = ("flights", "swedish")  # one has other conventions, and the other's text is its test file
ENGLISH = ("web", "flights", "from-gum", "from-ewt", "from-news", "from-conversation")
LEAST_LEAD_SPREAD = 0.05
NO_GAIN = 0.2
LEVEL = 0.9


class Fit(NamedTuple):
    priors: dict[str, Prior]
    lead: LeadPrior


class Outcome(NamedTuple):
    case: Case
    truth: float
    expected: float
    low: float
    high: float


def fit_on(cases: list[Case], left_out: str | None = None) -> Fit:
    cases = [case for case in cases if case.text != "test" and case.target not in NEVER_FITTED]
    cases = [case for case in cases if language_of(case.target) != left_out]
    priors = {metric: fitted_prior(cases, metric) for metric in ("las", "upos")}
    return Fit(priors, fitted_lead(cases, priors["las"]))


def shares_of(cases: list[Case]) -> np.ndarray:
    """A text counts the same, however many domains it has."""
    domains = Counter(case[:3] for case in cases)
    return np.array([1 / domains[case[:3]] for case in cases])


def excess_of(cases: list[Case], metric: str, prior: Prior) -> np.ndarray:
    """Return the log odds of an error that the prior leaves unexplained."""
    return np.array(
        [
            smoothed_odds(case.errors[metric], case.evidence.words)
            - fair_odds(case.evidence, metric, prior)[0]
            - np.dot(traits_of(case.evidence), prior.weights)
            - strangeness(case.evidence)
            for case in cases
        ]
    )


def fitted_means(cases: list[Case], metric: str) -> Prior:
    """The slopes for novelty and divergence may not be negative: a stranger text must not seem an easier one."""
    shipped = prior_for(metric, neural=False)
    cases = cases + without_appraisals(cases)
    scales = shares_of(cases) ** 0.5 * [0.3 if is_unjudged(case) else 1 for case in cases]  # those are far noisier

    def prior_of(values: np.ndarray) -> Prior:
        leads = {**shipped.leads, **dict(zip(FITTED_TEACHERS, values[4:7].tolist(), strict=True))}
        return shipped._replace(weights=tuple(values[:4].tolist()), leads=leads, flattery=float(values[7]))

    bounds = [-1, 0, 0, -1, -1, -1, -1, 0], [1, 1, 1, 1, 1, 1, 1, 10]
    found = least_squares(
        lambda values: excess_of(cases, metric, prior_of(values)) * scales, np.full(8, 0.01), bounds=bounds, ftol=1e-4
    )
    return prior_of(found.x.round(2))


def fitted_prior(cases: list[Case], metric: str) -> Prior:
    """The spread is that of each language's cases under the weights of the others."""
    excess, shares = np.zeros(len(cases)), shares_of(cases)
    languages = np.array([language_of(case.target) for case in cases])
    for language in np.unique(languages):
        own, others = (list(compress(cases, chosen)) for chosen in (languages == language, languages != language))
        excess[languages == language] = excess_of(own, metric, fitted_means(others, metric))
    clustering = np.average([case.clustering[metric] for case in cases], weights=shares)
    odds = np.array([smoothed_odds(case.errors[metric], case.evidence.words) for case in cases])
    sizes = np.array([(case.evidence.words, case.evidence.held_out_words) for case in cases]).T
    variance = np.average(excess**2 - chance_variance(odds, sizes, clustering).sum(axis=0), weights=shares)
    spread = round(float(max(variance, 0) ** 0.5), 2)
    return fitted_means(cases, metric)._replace(spread=spread, clustering=round(float(clustering), 1))


def without_appraisals(cases: list[Case]) -> list[Case]:
    """Return the taught models' cases as format 2 would have stored them."""
    taught = (case for case in cases if case.evidence.appraisal)
    return [
        case._replace(method=f"{case.method}, unjudged", evidence=case.evidence._replace(appraisal=None))
        for case in taught
    ]


def is_unjudged(case: Case) -> bool:
    return case.evidence.pseudo_labelled_share > 0 and not case.evidence.appraisal


def language_of(target: str) -> str:
    return "English" if target in ENGLISH else target


def forecast_of(case: Case, metric: str, prior: Prior) -> Outcome:
    found = posterior(metric, [TextEvidence(None, case.evidence)], case.scored.get(metric, []), prior)
    expected, interval = found.score(np.zeros(1, int), np.ones(1), LEVEL)
    return Outcome(case, 100 * (1 - case.errors[metric]), expected, *interval)


def beside_the_plain(cases: list[Case]) -> list[tuple[Case, Case]]:
    plain = {(case.target, case.text, case.domain): case for case in cases if case.method == PLAIN}
    return [(case, plain[case.target, case.text, case.domain]) for case in cases if case.differs.any()]


def fitted_lead(cases: list[Case], prior: Prior) -> LeadPrior:
    pairs = [[forecast_of(case, "las", prior) for case in pair] for pair in beside_the_plain(cases)]
    gaps = np.array([(own.expected - plain.expected, own.truth - plain.truth) for own, plain in pairs])
    implied, leads = gaps.T / [100 * own.case.differs.mean() for own, _ in pairs]
    shares = shares_of([own.case for own, _ in pairs])
    sizes = [(own.case.differs.mean(), calibrated_words(own, plain)) for own, plain in pairs]
    by_chance = VARIANCE_OF_A_WORD / np.array([own.case.differs.sum() for own, _ in pairs])

    def misfit(values: np.ndarray) -> float:
        means, variances = np.transpose(
            [LeadPrior(*values).lead(one, *size) for one, size in zip(implied, sizes, strict=True)]
        )
        return shares @ (np.log(variances + by_chance) + (leads - means) ** 2 / (variances + by_chance))

    return LeadPrior(*minimize(misfit, [0.1, 0.05, 0.2], bounds=[(LEAST_LEAD_SPREAD, 1)] * 3).x.round(2).tolist())


def calibrated_words(own: Outcome, other: Outcome) -> int:
    return min(own.case.evidence.held_out_words, other.case.evidence.held_out_words)


def gain_of(own: Outcome, other: Outcome, lead: LeadPrior) -> tuple[Outcome, str]:
    rivalry = Rivalry(
        np.array([0, len(own.case.differs)]), own.case.differs, "las", calibrated_words(own, other), prior=lead
    )
    found = rivalry.gain(np.zeros(1, np.int64), own.expected - other.expected, LEVEL)
    return Outcome(own.case, own.truth - other.truth, found.gain, *found.interval), found.verdict


def summary(name: str, outcomes: list[Outcome]) -> None:
    if outcomes:
        truth, expected, low, high = np.transpose([outcome[1:] for outcome in outcomes])
        covered = f"{np.sum((low <= truth) & (truth <= high))} of {len(outcomes)}"
        errors = f"{np.mean(abs(expected - truth)):.2f} | {np.mean(expected - truth):+.2f}"
        print(f"| {name} | {errors} | {covered} | ±{np.mean(high - low) / 2:.1f} |")


def listed(outcome: Outcome, verdict: str = "") -> None:
    case, (truth, expected, low, high) = outcome.case, outcome[1:]
    print(
        f"{case.target} {case.method} {case.domain}: {truth:.1f}, forecast {expected:.1f} ({low:.1f} to {high:.1f})",
        verdict,
    )


def judge(cases: list[Case]) -> None:
    print("Fitted on all:", fit_on(cases))
    fits = {language: fit_on(cases, language) for language in {language_of(case.target) for case in cases}}
    tests = [case for case in cases if case.text == "test"]

    def outcome(case: Case, metric: str = "las") -> Outcome:
        return forecast_of(case, metric, fits[language_of(case.target)].priors[metric])

    usual = [case for case in tests if case.target != "flights"]
    taught = [case for case in usual if case.evidence.appraisal]
    groups = {
        "Not adapted": [case for case in usual if not case.evidence.appraisal],
        "Adapted": taught,
        "Adapted, and stored without an appraisal": without_appraisals(taught),
    }
    for metric in ("las", "upos"):
        print(f"\n| {metric} | Mean error | Bias | Covered | Width |")
        for name, group in groups.items():
            summary(name, [outcome(case, metric) for case in group])
    for case in tests:
        if case.target == "flights":
            listed(outcome(case))
    pairs = beside_the_plain(usual)
    gains = [gain_of(outcome(own), outcome(plain), fits[language_of(own.target)].lead) for own, plain in pairs]
    summary("The gain", [gain for gain, _ in gains])
    for name, is_real in (("none", False), ("one", True)):
        verdicts = [verdict for gain, verdict in gains if (gain.truth > NO_GAIN) == is_real]
        print(f"A gain is claimed in {verdicts.count(BETTER)} of the {len(verdicts)} cases with {name}.")
    for gain, verdict in gains:
        if gain.case.target == "medical" and gain.case.domain.startswith("emea"):
            listed(gain, verdict)


def judge_models(test: str, file: str, other_file: str) -> None:
    gold = sentences_of(parsuite.read(test))
    models = [trained_of(parsuite.load(name)) for name in (file, other_file)]
    other = ParsedText.of(models[1], gold, None)
    outcomes = []
    for model, name in zip(models, (file, other_file), strict=True):
        cases = list(cases_on(gold, model, other, (Path(test).name, Path(name).stem, "test")))
        prior = prior_for("las", neural=ParsedText.of(model, gold.select(np.arange(1)), 1).is_judged_as_neural)
        outcomes.append([forecast_of(case, "las", prior) for case in cases])
        summary(name, outcomes[-1])
    for own, others in zip(*outcomes, strict=True):
        listed(own), listed(others), listed(*gain_of(own, others, LEAD))


if __name__ == "__main__":
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("folder", type=Path, nargs="?")
    options.add_argument("--models", nargs=3, metavar=("TEST", "MODEL", "OTHER"))
    arguments = options.parse_args()
    logging.disable(logging.WARNING)
    if arguments.models:
        judge_models(*arguments.models)
    else:
        judge(cases_in(arguments.folder))
