"""Learning from unlabelled text: self-, co- and tri-training, stacking, and `adapt`.

All take the `options` that `train` has under the names `text`, `clusters`, `embeddings`, `extra`, `dev`, `parser`,
`tagger`, `fast`, `respell`, `features`, `lemmas`, `epochs`, `seed`, `jobs`, `input_format`, `encoding`,
`skip_invalid` and `progress`.
With `checkpoints`, a folder, each finished model is kept there, and a second call resumes from them.
With the address of a Dask `scheduler`, its workers label the text.
Only the target's word forms are read. What was done is in the model's `info`.
"""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from parsuite.adaptation.classroom import Classroom, Learner
from parsuite.adaptation.recipe import EFFORTS, adapted
from parsuite.adaptation.stacking import train_stack
from parsuite.adaptation.token_teaching import METHODS
from parsuite.api.inputs import Inputs
from parsuite.arrays import Longs
from parsuite.cluster import on_cluster
from parsuite.corpus.sampling import sample_sentences
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.sources import Source
from parsuite.errors import UsageError, positive, require_choice, share, whole_number
from parsuite.learn.teaching import Agreed, AtRandom, Confident, Rule
from parsuite.learn.training import derived_seed
from parsuite.model.model import Model, joined_models
from parsuite.model.settings import Settings
from parsuite.progress import progress_bars

_log = logging.getLogger(__name__)
_SETTINGS = ("parser", "tagger", "fast", "respell", "features", "lemmas", "epochs", "seed")
_INPUTS = (
    "text",
    "clusters",
    "embeddings",
    "extra",
    "dev",
    "checkpoints",
    "jobs",
    "scheduler",
    "input_format",
    "encoding",
    "skip_invalid",
)
_POOL_WORDS = 250_000

SHARED_OPTIONS = (*_SETTINGS, *_INPUTS)


def self_train(
    source: Source,
    *,
    target: Source,
    threshold: float = 0.85,
    unit: str = "sentence",
    weight: float = 1.0,
    rounds: int = 1,
    max_words: int = _POOL_WORDS,
    random: bool = False,
    progress: bool = False,
    **options: Any,
) -> Model:
    """Train, label a sample of `max_words` of the target, and train anew with what the model is sure of.

    A `unit` (`sentence` or `word`) is added if its words' mean confidence reaches the `threshold`, and then counts
    `weight` times as much as the treebank. `random` is a control, which adds as many words in random sentences.
    """
    inputs, least = _inputs(source, target, options), share("threshold", threshold)
    plan = _Plan("self-train", unit, weight, rounds, max_words, random, False)
    return plan.run(
        inputs, [Learner((inputs.settings,))], lambda units: Confident(units, least), progress, threshold=least
    )


def co_train(
    source: Source,
    *,
    target: Source,
    unit: str = "word",
    weight: float = 1.0,
    rounds: int = 1,
    max_words: int = _POOL_WORDS,
    random: bool = False,
    ensemble: bool = False,
    progress: bool = False,
    **options: Any,
) -> Model:
    """Let two different parsers teach each other where they agree (Sagae and Tsujii 2007).

    The result is the first of them or, with `ensemble`, both. The other arguments are those of `self_train`.
    """
    inputs, plan = (
        _inputs(source, target, options),
        _Plan("co-train", unit, weight, rounds, max_words, random, ensemble),
    )
    return plan.run(
        inputs, _of_different_kinds(inputs.settings)[:2], lambda units: Agreed(units, 2, pupil_votes=True), progress
    )


def tri_train(
    source: Source,
    *,
    target: Source,
    disagreement: bool = False,
    diversity: str = "kind",
    unit: str = "word",
    weight: float = 1.0,
    rounds: int = 1,
    max_words: int = _POOL_WORDS,
    random: bool = False,
    ensemble: bool = False,
    progress: bool = False,
    **options: Any,
) -> Model:
    """Teach each of three models what the other two agree on; with `disagreement`, only where it differs.

    They differ by `kind`, or by `bootstrap` samples. The result is one model or, with `ensemble`, the vote of all
    three. The other arguments are those of `self_train`.
    """
    require_choice("diversity", diversity, ("kind", "bootstrap"))
    inputs, plan = (
        _inputs(source, target, options),
        _Plan("tri-train", unit, weight, rounds, max_words, random, ensemble),
    )
    learners = _of_different_kinds(inputs.settings)
    if diversity == "bootstrap":
        learners = [
            Learner((replace(inputs.settings, seed=each.members[0].seed),), bootstrap=True) for each in learners
        ]
    about = {"disagreement": bool(disagreement), "diversity": diversity}
    return plan.run(inputs, learners, lambda units: Agreed(units, 2, disputed=disagreement), progress, **about)


def stack(
    source: Source,
    *,
    target: "Source | None" = None,
    method: str = "tri-training",
    max_words: int = _POOL_WORDS,
    progress: bool = False,
    **options: Any,
) -> Model:
    """Train token classifiers on the output of three parsers, and reparse (Søgaard and Rishøj 2010).

    `method` is `tri-training`, `self-training`, `original`, `co-forests` or `s3vm`; `supervised` needs no target.
    """
    require_choice("method", method, METHODS)
    if "parser" in options:
        raise UsageError("Stacking has three parsers of its own. Leave out --parser.")
    inputs = _inputs(source, target, options, needs_target=method != "supervised")
    max_words = whole_number("max_words", max_words, 1)
    with progress_bars(progress), on_cluster(inputs.scheduler):
        trainer, pool = inputs.trainer(), None if method == "supervised" else _pool(inputs, max_words)
        return inputs.scored(train_stack(trainer, inputs.settings, pool, method))


def adapt(
    source: Source,
    *,
    target: Source,
    effort: str = "medium",
    ensemble: bool = False,
    progress: bool = False,
    **options: Any,
) -> Model:
    """Train a model for the target text by the best recipe known. `model.info` says what was done.

    `effort` is `low`, `medium` or `high`. `ensemble` ends in a vote of three, which is slower and more accurate.
    With `dev`, a treebank of the target's kind, the unadapted model is returned if it scores higher.
    """
    require_choice("effort", effort, EFFORTS)
    if ensemble and not EFFORTS[effort].rounds:
        raise UsageError(f"The effort {effort} trains one model. Leave out --ensemble, or raise --effort.")
    inputs = _inputs(source, target, options)
    with progress_bars(progress), on_cluster(inputs.scheduler):
        trainer = inputs.trainer(count_words=True)
        general = None if inputs.text is None else inputs.general_text
        model = adapted(trainer, inputs.settings, inputs.target_text, general, EFFORTS[effort], as_ensemble=ensemble)
        if inputs.held_out is not None:
            plain = replace(trainer, vocabulary=None, about={}).train(inputs.settings)
            model = _the_better(inputs.scored(model, plain), inputs.scored(plain))
        return model._noting(settings={"method": "adapt", "effort": effort})


def _the_better(model: Model, plain: Model) -> Model:
    """The first of LAS, UAS, UPOS and XPOS that the dev data can show decides."""
    data = model.info.data
    metric = next((name for name in ("las", "uas", "upos", "xpos") if data[f"dev_{name}"] is not None), None)
    if metric is None:
        _log.warning("The dev data has no column that the model predicts, so it decides nothing.")
        return model
    before, after = data[f"dev_{metric}_before"], data[f"dev_{metric}"]
    kept = "adapted" if after >= before else "unadapted"
    step = (
        f"Kept the {kept} model: on the dev data, {metric.upper()} is {after:.2f} adapted and {before:.2f} unadapted."
    )
    return (model if after >= before else plain)._noting(data={"steps": [*data["steps"], step], "kept": kept})


@dataclass(frozen=True)
class _Plan:
    method: str
    unit: str
    weight: float
    rounds: int
    max_words: int
    random: bool
    ensemble: bool

    def run(
        self,
        inputs: Inputs,
        learners: Sequence[Learner],
        rule_for: Callable[[Longs], Rule],
        progress: bool,
        **about: Any,
    ) -> Model:
        require_choice("unit", self.unit, ("sentence", "word"))
        weight, rounds = positive("weight", self.weight), whole_number("rounds", self.rounds, 1)
        max_words = whole_number("max_words", self.max_words, 1)
        with progress_bars(progress), on_cluster(inputs.scheduler):
            trainer, pool = inputs.trainer(), _pool(inputs, max_words)
            rule = rule_for(pool.offsets if self.unit == "sentence" else np.arange(pool.word_count + 1))
            classroom = Classroom(trainer, pool, weight)
            course = classroom.teach(
                learners, AtRandom(pool.offsets, rule, inputs.settings.seed) if self.random else rule, rounds
            )
            if self.ensemble:
                model = joined_models(list(map(classroom.train, learners, course.rounds[-1])))
            else:
                model = classroom.train(Learner((inputs.settings,)), course.rounds[-1][0])
            about |= {"method": self.method, "unit": self.unit, "added_weight": weight, "random": bool(self.random)}
            return inputs.scored(model._noting(settings=about, data=classroom.record(course)))


def _inputs(source: Source, target: "Source | None", options: dict[str, Any], *, needs_target: bool = True) -> Inputs:
    if target is None and needs_target:
        raise UsageError(
            "This needs unlabelled text of the target domain. For example: "
            "parsuite adapt sample:train --target sample:raw"
        )
    for name in options:
        require_choice("An option", name, SHARED_OPTIONS)
    settings = Settings(**{name: value for name, value in options.items() if name in _SETTINGS})
    rest = {name: value for name, value in options.items() if name in _INPUTS}
    return Inputs(source=source, target=target, settings=settings, **rest)


def _pool(inputs: Inputs, max_words: int) -> Sentences:
    return sample_sentences([inputs.target_text], max_words, inputs.settings.seed)


def _of_different_kinds(settings: Settings) -> list[Learner]:
    """The first is the one asked for. A hidden Markov model is too weak to tag for a parser, unless it is stacked."""
    parsers = [kind for kind in ("transition", "stacked", "mst2") if kind != settings.parser]
    taggers = [kind for kind in ("stacked", "perceptron", "hmm") if kind != settings.tagger]
    if settings.parser == "none":
        others = [("none", taggers[1]), ("none", taggers[0])]
    else:
        others = [(parsers[0], taggers[0]), (parsers[1], settings.tagger)]
    kinds = (
        replace(settings, parser=parser, tagger=tagger, seed=derived_seed(settings.seed, 10, at))
        for at, (parser, tagger) in enumerate(others)
    )
    return [Learner((each,)) for each in (settings, *kinds)]
