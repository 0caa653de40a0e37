"""The lecture's comparisons on 20 Newsgroups. Figures marked `slides` are from Søgaard's lecture."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from joblib import Parallel, delayed

from parsuite.classify.documents import Documents
from parsuite.classify.lectures.newsgroups import Problem, problem, problems
from parsuite.classify.lectures.trials import Outcome, Outcomes, Trial
from parsuite.classify.results import Finding, Study
from parsuite.corpus.named import catalogue
from parsuite.eval.stats.effects import pool_error_reductions
from parsuite.eval.stats.pooling import Pooling
from parsuite.eval.stats.significance import mcnemar, paired_t
from parsuite.runtime.progress import task
from parsuite.runtime.threads import one_thread

_TWEET = 140


class NewsgroupDesign(NamedTuple):
    """`problems` is how many are drawn, or lists the lecture's own."""

    title: str
    problems: int | tuple[str, ...]
    run: Callable[[Trial], Outcome]
    report: Callable[[Outcomes, Study], Study]


def run_study(name: str, chosen: int | Sequence[Problem | int | str] | None, seed: int, jobs: int) -> Study:
    design = STUDIES[name]
    wanted = design.problems if chosen is None else chosen
    if isinstance(wanted, int):
        listed = problems(wanted, seed=seed)
    else:
        listed = [each if isinstance(each, Problem) else problem(each) for each in wanted]
    catalogue.locate("20news:bydate")  # fetched once, before the workers start
    work = (delayed(_run)(name, Trial(each, seed)) for each in listed)
    outcomes = {}
    with task("Problems", len(listed)) as advance:
        for each, outcome in zip(listed, Parallel(min(jobs, len(listed)), return_as="generator")(work), strict=True):
            outcomes[each.name] = outcome
            advance(1)
    results = Outcomes(outcomes)
    study = design.report(results, Study(name, design.title, [], results.scores, []))
    if chosen is not None and not isinstance(design.problems, int):  # the slides' figures are for their own groups
        return replace(study, findings=[replace(each, slides=None) for each in study.findings])
    return study


@one_thread
def _run(name: str, trial: Trial) -> Outcome:
    return STUDIES[name].run(trial)


def _three_learners(trial: Trial) -> Outcome:
    return {name: trial.marks(name)[0] for name in ("nn", "nb", "perceptron")} | {"KL": trial.divergence(trial.test)}


def _report_101(results: Outcomes, study: Study) -> Study:
    accuracies = {"nn": 95.1, "nb": 99.2, "perceptron": 98.4}
    findings = [Finding(name, "accuracy", results.mean(name), slides) for name, slides in accuracies.items()]
    for (one, other), slides in zip(combinations(accuracies, 2), ("< 0.01", "< 0.05", "≥ 0.05"), strict=True):
        first, second = (np.concatenate(list(results.errors(each).values())) for each in (one, other))
        exact = mcnemar(int((first > second).sum()), int((second > first).sum()))
        findings += [Finding(f"{one} against {other}", "t test p", paired_t(first, second).p, slides)]
        findings += [Finding(f"{one} against {other}", "McNemar p", exact.p)]
    return replace(study, findings=findings, notes=["One pair of groups says nothing of any other: see study 102."])


def _report_102(results: Outcomes, study: Study) -> Study:
    slides = {"nb": (77.8, -0.36), "perceptron": (72.7, -0.21), "nn": (62.7, -0.39)}
    findings = [Finding(name, "accuracy", results.mean(name), each[0]) for name, each in slides.items()]
    findings += [Finding(name, "ρ(KL)", results.correlation(name, "KL"), each[1]) for name, each in slides.items()]
    return replace(study, findings=findings, _scatters=[("KL", name) for name in slides])


def _weighted(trial: Trial) -> Outcome:
    found: Outcome = {"KL": trial.divergence(trial.test), "Sw": trial.within_scatter()}
    for name in ("nb", "perceptron"):
        found |= {name: trial.marks(name)[0], f"weighted {name}": trial.marks(name, weights="classifier")[0]}
    return found


def _weighted_with_control(trial: Trial) -> Outcome:
    return _weighted(trial) | {
        f"random {name}": trial.marks(name, weights="random")[0] for name in ("nb", "perceptron")
    }


_SLIDES_201 = {
    "hockey,ibm,baseball,mac": (94.76, 95.14, 86.32, 90.28),
    "hockey,crypt,baseball,electronics": (88.99, 90.63, 76.58, 77.22),
    "guns,electronics,mideast,med": (72.93, 65.16, 69.69, 71.24),
    "graphics,politics.misc,ms-windows,religion.misc": (94.58, 95.36, 89.16, 89.94),
}
_WEIGHTED = ("nb", "weighted nb", "perceptron", "weighted perceptron")


def _report_201(results: Outcomes, study: Study) -> Study:
    slides = {problem(groups).name: figures for groups, figures in _SLIDES_201.items()}
    findings = [
        Finding(name, system, scores[system], slides[name][at] if name in slides else None)
        for name, scores in results.scores.items()
        for at, system in enumerate(_WEIGHTED)
    ]
    return replace(study, findings=findings, notes=["The weights are the odds of a domain classifier."])


def _report_202(results: Outcomes, study: Study) -> Study:
    slides = [(72.0, 0.01, -0.02), (74.5, -0.12, -0.16), (52.8, -0.22, -0.27), (70.5, -0.01, -0.05)]
    findings = []
    for name, (accuracy, within, divergence) in zip(_WEIGHTED, slides, strict=True):
        findings += [
            Finding(name, "accuracy", results.mean(name), accuracy),
            Finding(name, "ρ(Sw)", results.correlation(name, "Sw"), within),
            Finding(name, "ρ(KL)", results.correlation(name, "KL"), divergence),
            *(results.gain(name.removeprefix("weighted "), name) if name.startswith("weighted") else []),
        ]
    for name in ("nb", "perceptron"):
        row = f"random {name}"
        findings += [Finding(row, "accuracy", results.mean(row)), *results.gain(name, row)]
    notes = [
        "Sw is the within-class scatter of the test documents. p is Wilcoxon's, against the unweighted learner.",
        "The last rows are a control, with random weights.",
    ]
    return replace(study, findings=findings, notes=notes, _scatters=[(x, y) for y in _WEIGHTED for x in ("Sw", "KL")])


_SLIDES_RLRS = {  # for the perceptron and for SGD: without RLRS, with it, the error reduction, p
    25: ((67.2, 70.1, 9.0, "< 0.01"), (75.2, None, 2.0, "0.17")),
    50: ((63.8, 66.2, 7.0, "< 0.01"), (68.6, 70.9, 7.0, "0.02")),
    75: ((73.2, 75.3, 8.0, "< 0.01"), (76.3, 78.9, 11.0, "< 0.01")),
    100: ((72.0, 73.3, 5.0, "0.06"), (73.6, 77.1, 15.0, "< 0.01")),
    150: ((72.3, 76.2, 14.0, "< 0.01"), (74.6, 79.2, 18.0, "< 0.01")),
    250: ((70.4, 72.6, 7.0, "0.02"), (75.0, 78.7, 15.0, "< 0.01")),
}


def _in_subspaces(
    trial: Trial, learners: Sequence[str] = ("perceptron", "sgd"), runs: Sequence[int] = (*_SLIDES_RLRS,)
) -> Outcome:
    found: Outcome = {name: trial.marks(name)[0] for name in learners}
    return found | {f"{name}, R = {r}": marks for name in learners for r, marks in trial.rlrs_marks(name, runs).items()}


def _report_rlrs(results: Outcomes, study: Study) -> Study:
    findings = []
    for at, name in enumerate(("perceptron", "sgd")):
        for runs, figures in _SLIDES_RLRS.items():
            row, (plain, robust, reduction, p) = f"{name}, R = {runs}", figures[at]
            findings += [
                Finding(row, "plain", results.mean(name), plain),
                Finding(row, "RLRS", results.mean(row), robust),
            ]
            findings += results.gain(name, row, slides=(reduction, p))
    notes = [
        "Each run lacks a quarter of the features. p is Wilcoxon's.",
        "The slides draw new problems for each R; these rows share theirs.",
    ]
    scatters = [(name, f"{name}, R = {runs}") for runs in (25, 250) for name in ("perceptron", "sgd")]
    return replace(study, findings=findings, notes=notes, _scatters=scatters)


_CONDITIONS = ("tw", "dom", "tw+dom")
_SLIDES_302 = {  # for each condition: the mean, the standard deviation, the correlation with KL
    "perceptron": ((83.4, 8.8, 0.01), (74.2, 13.1, -0.49), (60.5, 12.4, -0.48)),
    "averaged-perceptron": ((82.2, 12.0, 0.09), (75.2, 12.7, -0.52), (57.8, 8.4, -0.46)),
    "pa": ((82.0, 10.8, -0.16), (77.3, 12.6, -0.43), (60.3, 10.4, -0.60)),
    "cw": ((86.5, 9.2, -0.13), (81.5, 12.9, -0.40), (64.7, 13.6, -0.41)),
    "ds08": ((78.9, 14.0, -0.22), (80.2, 12.9, -0.48), (53.0, 14.5, -0.51)),
    "l2-svm": ((81.9, 10.1, -0.27), (76.8, 12.6, -0.46), (58.8, 12.2, -0.46)),
    "l1-svm": ((83.1, 11.6, 0.02), (73.5, 12.5, -0.48), (54.5, 10.5, -0.60)),
    "l2-lr": ((83.6, 10.0, -0.14), (78.7, 13.2, -0.44), (60.2, 11.4, 0.50)),
    "l1-lr": ((84.5, 12.2, 0.09), (73.1, 12.9, -0.45), (53.8, 11.6, -0.49)),
}


def _degraded(trial: Trial) -> Outcome:
    def cut(documents: Documents) -> Documents:
        return Documents(
            tuple(each._replace(content=" ".join(str(each.content).split())[:_TWEET]) for each in documents)
        )

    tests = cut(trial.problem.documents("source", "test")), trial.test, cut(trial.test)
    found: Outcome = {
        f"KL, {condition}": trial.divergence(each) for condition, each in zip(_CONDITIONS, tests, strict=True)
    }
    for name in _SLIDES_302:
        found |= {
            f"{name}, {condition}": each for condition, each in zip(_CONDITIONS, trial.marks(name, tests), strict=True)
        }
    return found


def _report_302(results: Outcomes, study: Study) -> Study:
    findings = []
    for at, condition in enumerate(_CONDITIONS):
        for name, figures in _SLIDES_302.items():
            row, (mean, spread, correlation) = f"{name}, {condition}", figures[at]
            findings += [
                Finding(row, "accuracy", results.mean(row), mean),
                Finding(row, "sd", float(results[row].std(ddof=1)) if len(results.scores) > 1 else None, spread),
                Finding(row, "ρ(KL)", results.correlation(row, f"KL, {condition}"), correlation),
            ]
    notes = [
        f'The slides do not define "tw". Our reading: the test documents are cut to the length of a tweet, {_TWEET} '
        'characters. "dom" is the change of domain.',
        "The slides' 0.50 for l2-lr has probably lost its minus.",
    ]
    scatters = [
        (f"KL, {condition}", f"{name}, {condition}") for condition in _CONDITIONS for name in ("perceptron", "cw")
    ]
    return replace(study, findings=findings, notes=notes, _scatters=scatters)


def _report_meta(results: Outcomes, study: Study) -> Study:
    before, after = results.errors("sgd"), results.errors("sgd, R = 150")
    errors = {name: (each[:, None], after[name][:, None]) for name, each in before.items() if each.any()}
    meta = pool_error_reductions(errors, "reduction", Pooling(tau2="dl", interval="z"))
    findings = [
        Finding("macro average", "estimate", float(np.mean([each.estimate for each in meta.studies.values()])), 17.93)
    ]
    for name, found, slides in (
        ("fixed effect", meta.fixed, (27.23, 23.47, 30.99)),
        ("random effects", meta.random, (26.21, -261.33, 313.76)),
    ):
        figures = zip(("estimate", "low", "high"), (found.estimate, *found.ci), slides, strict=True)
        findings += [Finding(name, *each) for each in figures]
    for (name, fit), statistic in zip(meta.distributions.items(), (1.72, 1.09, 0.71), strict=False):
        findings += [Finding(f"Anderson-Darling, {name}", "estimate", fit.statistic, statistic)]
        findings += [Finding(f"Anderson-Darling, {name}", "p", fit.p)]
    notes = [
        "The slides do not say whose error reductions they pool. These are of SGD with RLRS (R = 150), in percent.",
        "The slides' random-effects interval is impossible: no error reduction exceeds 100 %.",
    ]
    return replace(study, findings=findings, notes=notes, meta=meta)


_ADAPTED: dict[str, tuple[dict[str, Any], ...]] = {
    "nb": (
        {"weights": "classifier"},
        {"method": "self-training"},
        {"method": "tri-training"},
        {"method": "em"},
        {"method": "hard-em"},
    ),
    "l2-svm": (
        *({"weights": "classifier"}, {"method": "self-training"}, {"method": "tri-training"}),
        *({"method": "scl"}, {"method": "scl", "weights": "classifier"}),
    ),
}


def _adapted(trial: Trial) -> Outcome:
    return {
        ", ".join([name, *options.values()]).replace("classifier", "weighted"): trial.marks(name, **options)[0]
        for name, methods in _ADAPTED.items()
        for options in ({}, *methods)
    }


def _report_adaptation(results: Outcomes, study: Study) -> Study:
    findings = []
    for row in next(iter(results.scores.values())):
        findings += [
            Finding(row, "accuracy", results.mean(row)),
            *(results.gain(row.partition(",")[0], row) if "," in row else []),
        ]
    scatters = [("nb", "nb, em"), ("l2-svm", "l2-svm, self-training")]
    return replace(
        study,
        findings=findings,
        notes=["p is Wilcoxon's. EM uses binary features. This study is not the lecture's."],
        _scatters=scatters,
    )


STUDIES = {
    "101": NewsgroupDesign(
        "Three learners on one pair of groups", ("baseball,windows.x,baseball,windows.x",), _three_learners, _report_101
    ),
    "102": NewsgroupDesign("Three learners across domains", 25, _three_learners, _report_102),
    "201": NewsgroupDesign("Importance weighting on four problems", (*_SLIDES_201,), _weighted, _report_201),
    "202": NewsgroupDesign("Importance weighting, scatter and divergence", 25, _weighted_with_control, _report_202),
    "rlrs": NewsgroupDesign("Robust learning in random subspaces", 25, _in_subspaces, _report_rlrs),
    "302": NewsgroupDesign("Nine learners on short texts and new domains", 30, _degraded, _report_302),
    "meta": NewsgroupDesign(
        "Meta-analysis of error reductions", 25, lambda trial: _in_subspaces(trial, ["sgd"], [150]), _report_meta
    ),
    "adaptation": NewsgroupDesign("Learning from the target's unlabelled documents", 20, _adapted, _report_adaptation),
}
