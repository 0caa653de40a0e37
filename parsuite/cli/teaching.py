"""Commands that learn from unlabelled text. Each names its own options, and gets those of `_run` as well."""

import inspect
import logging
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import parsuite
from parsuite.cli import options
from parsuite.cli import training_options as common
from parsuite.files import CHECKPOINT_SUFFIX, check_writable, is_stream

if TYPE_CHECKING:
    from parsuite.model.model import Model

_log = logging.getLogger(__name__)

Method = Callable[..., "Model"]
Unit = Annotated[str, typer.Option(metavar="sentence|word", help="Add whole sentences, or single tags and arcs.")]
Weight = Annotated[float, typer.Option(metavar="λ", help="What an added sentence counts beside the treebank's.")]
Rounds = Annotated[int, typer.Option(min=1, metavar="N", help="Label and train anew this often, at most.")]
MaxWords = Annotated[int, typer.Option(min=1, metavar="N", help="The size of the sample that is labelled.")]
Random = Annotated[bool, typer.Option("--random", help="A control: add as many words, in random sentences.")]
AsEnsemble = Annotated[bool, typer.Option("--ensemble", help="Save all the learners as a vote, not one fast model.")]


def _run(
    method: Method,
    treebanks: common.Treebanks,
    target: common.Target = None,
    output: options.ModelOutput = "model.parsuite",
    *,
    text: common.Text = None,
    clusters: common.Clusters = None,
    embeddings: common.Embeddings = None,
    extra: common.Extra = None,
    dev: Annotated[list[str] | None, typer.Option(metavar="FILE", help="A treebank to score on.")] = None,
    parser: Annotated[str | None, typer.Option(metavar="NAME", help="As in `train`; none for a tagger alone.")] = None,
    tagger: common.Tagger = None,
    fast: common.Fast = False,
    respell: common.Respell = 0.0,
    no_features: common.NoFeatures = False,
    no_lemmas: common.NoLemmas = False,
    epochs: common.Epochs = None,
    checkpoints: Annotated[
        str | None, typer.Option(metavar="DIR", help="Keep finished steps here, and not in MODEL.steps until the end.")
    ] = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    input_format: common.TargetFormat = "auto",
    encoding: options.Encoding = None,
    skip_invalid: options.SkipInvalid = False,
    format: options.Format = "table",
) -> None:
    check_writable(output, inputs=common.files_among(treebanks, target, text, clusters, embeddings, extra, dev))
    passing = None if checkpoints or is_stream(output) else Path(output + ".steps")
    try:
        model = method(
            treebanks,
            target=target or None,
            text=text or None,
            clusters=clusters,
            embeddings=embeddings,
            extra=extra,
            dev=dev or None,
            **{name: kind for name, kind in (("parser", parser), ("tagger", tagger)) if kind},
            fast=fast,
            respell=respell,
            features=not no_features,
            lemmas=not no_lemmas,
            epochs=epochs,
            checkpoints=checkpoints or passing,
            seed=seed,
            jobs=jobs,
            scheduler=scheduler,
            input_format=input_format,
            encoding=encoding,
            skip_invalid=skip_invalid,
            progress=True,
        )
        model.save(output)
        for pattern in (f"*{CHECKPOINT_SUFFIX}", f".*{CHECKPOINT_SUFFIX[:5]}*.part"):
            for path in passing.glob(pattern) if passing else ():
                path.unlink()
    finally:
        if passing:
            with suppress(OSError):  # it holds steps to resume from
                passing.rmdir()
    _log.info("Wrote %s.", output)
    if output != "-":
        options.show(model.info, format)


def _command(own: Callable[..., Method]) -> Callable[..., None]:
    """Make a command from a function that takes a method's own options, and returns it as a call."""
    mine, (_, *shared) = inspect.signature(own).parameters, inspect.signature(_run).parameters.values()

    def command(**given: Any) -> None:
        _run(own(**{name: given.pop(name) for name in mine}), **given)

    parameters = [*shared[:3], *mine.values(), *shared[3:]]
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__, command.__doc__ = {each.name: each.annotation for each in parameters}, own.__doc__
    return command


@_command
def adapt(
    effort: Annotated[str, typer.Option(metavar="low|medium|high", help="Trades time for accuracy.")] = "medium",
    ensemble: AsEnsemble = False,
) -> Method:
    """Train a model for your text, by the best recipe known. With --dev, keep the unadapted one if it is better."""
    return partial(parsuite.adapt, effort=effort, ensemble=ensemble)


@_command
def self_train(
    threshold: Annotated[float, typer.Option(metavar="P", help="The least mean confidence of what is added.")] = 0.85,
    unit: Unit = "sentence",
    weight: Weight = 1.0,
    rounds: Rounds = 1,
    max_words: MaxWords = 250_000,
    random: Random = False,
) -> Method:
    """Train anew with the parts of the target that the model is sure of."""
    plan = partial(parsuite.self_train, unit=unit, weight=weight, rounds=rounds, max_words=max_words, random=random)
    return partial(plan, threshold=threshold)


@_command
def co_train(
    unit: Unit = "word",
    weight: Weight = 1.0,
    rounds: Rounds = 1,
    max_words: MaxWords = 250_000,
    random: Random = False,
    ensemble: AsEnsemble = False,
) -> Method:
    """Let two different parsers teach each other where they agree."""
    plan = partial(parsuite.co_train, unit=unit, weight=weight, rounds=rounds, max_words=max_words, random=random)
    return partial(plan, ensemble=ensemble)


@_command
def tri_train(
    disagreement: Annotated[
        bool, typer.Option("--disagreement", help="Teach only what the pupil has otherwise.")
    ] = False,
    diversity: Annotated[str, typer.Option(metavar="kind|bootstrap", help="How the learners differ.")] = "kind",
    unit: Unit = "word",
    weight: Weight = 1.0,
    rounds: Rounds = 1,
    max_words: MaxWords = 250_000,
    random: Random = False,
    ensemble: AsEnsemble = False,
) -> Method:
    """Teach each of three models what the other two agree on."""
    plan = partial(parsuite.tri_train, unit=unit, weight=weight, rounds=rounds, max_words=max_words, random=random)
    return partial(plan, disagreement=disagreement, diversity=diversity, ensemble=ensemble)


@_command
def stack(
    method: Annotated[
        str, typer.Option(metavar="NAME", help="tri-training, self-training, original, co-forests, s3vm or supervised.")
    ] = "tri-training",
    max_words: MaxWords = 250_000,
) -> Method:
    """Train token classifiers on the output of three parsers, and reparse."""
    return partial(parsuite.stack, method=method, max_words=max_words)
