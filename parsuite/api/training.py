"""Training models: plainly, with weights, or with unlabelled text.

Every function takes the options of its command, with `_` for `-`; `parsuite COMMAND --help` describes them.
Only the target's word forms are read. What was done is in the model's `info`.
"""

import logging
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

from parsuite.adapt.pseudo_labels.pseudo_labelling import train_with_pseudo_labels
from parsuite.adapt.pseudo_labels.stacking import train_stack
from parsuite.adapt.recipe import adapted, the_better
from parsuite.adapt.settings import Adapt, PseudoLabelling, Stacking, Supervised
from parsuite.adapt.teacher.distillation import Distillation, Unlabelled
from parsuite.adapt.weights.training import train_weighted
from parsuite.api.held_out import cross_validated
from parsuite.api.inputs.resolving import resolved
from parsuite.api.inputs.training import Inputs
from parsuite.api.inputs.transfer import TransferInputs
from parsuite.api.specification import Specification, options_of
from parsuite.base import keywords
from parsuite.base.arrays import Longs
from parsuite.base.guard import claim_outputs, guarding, note_input
from parsuite.base.options import takes
from parsuite.corpus.file_lists import require_files
from parsuite.corpus.named.ud_treebanks import how_to_transfer, names_a_language
from parsuite.corpus.sources import Source
from parsuite.errors import UsageError
from parsuite.forecast.against import with_expected_gain
from parsuite.forecast.correction import corrected_for
from parsuite.model.info import CROSS_VALIDATION
from parsuite.model.loading import as_trained
from parsuite.model.model import Model
from parsuite.model.registry import KINDS
from parsuite.model.settings import ModelSettings
from parsuite.model.trained import TrainedModel
from parsuite.model.training.encoders import suitable_encoder
from parsuite.model.training.lexicon import with_lexicon
from parsuite.model.training.trainer import Trainer, prepared
from parsuite.runtime.dask_cluster import on_cluster
from parsuite.runtime.progress import progress_bars

_log = logging.getLogger(__name__)
_PLAIN = "the unadapted model"
_WITHOUT_TREEBANK = ("lexicon", "dev", "encoding", "quoting", "skip_invalid", "jobs")


@takes(options_of("train"))
def train(
    source: "Source | None" = None, *, progress: bool = False, **options: Unpack[keywords.TrainKeywords]
) -> Model:
    """Train a segmenter, a tagger, a lemmatiser and a parser on a treebank.

    `weights` names a method such as `"ppl"`, which needs the unlabelled `target` text, or is a file or list with
    a number for each sentence. Several methods (`"ppl,lsi"`, or `"system"`) and `bagging` give an ensemble.
    `encoder` names a pretrained encoder to fine-tune, for a model of the `kind` `transformer`.
    `from_model` is a model to go on training; it keeps its kind. `lexicon` is a table of forms with their tags and
    lemmas. To add one to a trained model, give those two and no treebank.
    Word clusters and vectors come from `clusters` and `embeddings`, or are learnt from the general raw `text`, the
    target and the treebank. `extra` lists further treebanks, each alone or in a pair with its weight.
    `abbreviations` is a file or a list of words whose period ends no sentence.
    `checkpoints` is a folder that keeps each finished model, for a later call to take up.
    `dev` is scored at the end, and changes nothing else. `parsuite train --help` describes every option.

    Args:
        source: The treebank to train on.
        progress: Whether to show progress bars.
    """
    return Model(run_command("train", source, options, progress=progress))


@takes(options_of("self-train"))
def self_train(
    source: Source, *, target: Source, progress: bool = False, **options: Unpack[keywords.SelfTrainKeywords]
) -> Model:
    """Train, label a sample of `max_words` of the target, and train anew with what the model is sure of.

    A `unit` (`sentence` or `word`) is added if its words' mean confidence reaches the `threshold`, and then counts
    `weight` times as much as the treebank. `random` is a control, which adds as many words in random sentences.

    Args:
        source: The treebank to train on.
        target: Text of the target domain. Only its word forms are read.
        progress: Whether to show progress bars.
    """
    return Model(run_command("self-train", source, {**options, "target": target}, progress=progress))


@takes(options_of("co-train"))
def co_train(
    source: Source, *, target: Source, progress: bool = False, **options: Unpack[keywords.CoTrainKeywords]
) -> Model:
    """Let two different parsers teach each other where they agree (Sagae and Tsujii 2007).

    The result is the first of them or, with `ensemble`, both. The other arguments are those of `self_train`.

    Args:
        source: The treebank to train on.
        target: Text of the target domain. Only its word forms are read.
        progress: Whether to show progress bars.
    """
    return Model(run_command("co-train", source, {**options, "target": target}, progress=progress))


@takes(options_of("tri-train"))
def tri_train(
    source: Source, *, target: Source, progress: bool = False, **options: Unpack[keywords.TriTrainKeywords]
) -> Model:
    """Teach each of three models what the other two agree on; with `disagreement`, only where it differs.

    They differ in their parsers and taggers or, with `diversity="bootstrap"`, in their samples of the treebank. The
    result is one model or, with `ensemble`, the vote of all three. The other arguments are those of `self_train`.

    Args:
        source: The treebank to train on.
        target: Text of the target domain. Only its word forms are read.
        progress: Whether to show progress bars.
    """
    return Model(run_command("tri-train", source, {**options, "target": target}, progress=progress))


@takes(options_of("stack"))
def stack(source: Source, *, progress: bool = False, **options: Unpack[keywords.StackKeywords]) -> Model:
    """Train token classifiers on the output of three parsers, and reparse (Søgaard and Rishøj 2010).

    `method` is `tri-training`, `self-training`, `original`, `co-forests` or `s3vm`; `supervised` needs no target.

    Args:
        source: The treebank to train on.
        progress: Whether to show progress bars.
    """
    return Model(run_command("stack", source, options, progress=progress))


@takes(options_of("adapt"))
def adapt(
    source: "Source | None" = None,
    *,
    target: "Source | None" = None,
    progress: bool = False,
    **options: Unpack[keywords.AdaptKeywords],
) -> Model:
    """Train a model for the target text by the best recipe known. `model.info` says what was done.

    A `teacher` gains most. It is an encoder to fine-tune, such as `"FacebookAI/roberta-base"`, or a trained model. It
    labels the target and the general `text`, either of which is enough, for a student of the `kind` `network` or
    `perceptron`. `encoder_layers`, `device` and `save_teacher` are the teacher's options.
    Without a teacher, perceptrons vote, and `ensemble` keeps all three, which is slower and more accurate.
    `annotated` is a few sentences of the target, whole or partly annotated. Their conventions win over the treebank's.
    With a `language` that the treebanks are not of, the teacher carries them over to it. Without any, it chooses some.
    `effort` is `low`, `medium` or `high`.
    With `dev`, a treebank of the target's kind, the unadapted model is returned if it scores higher.

    Args:
        source: The treebank to train on.
        target: Text of the target domain. Only its word forms are read.
        progress: Whether to show progress bars.
    """
    return Model(run_command("adapt", source, {**options, "target": target}, progress=progress))


@guarding()
def run_command(
    command: str,
    source: "Source | None",
    options: Mapping[str, Any],
    *,
    progress: bool = False,
    steps: Path | None = None,
) -> TrainedModel:
    """`steps` is a folder for checkpoints, which is used if the options name none and the run `keeps_steps`."""
    claim_outputs(options.get("save_teacher"))
    if any(map(names_a_language, (options.get("from_model"), options.get("teacher")))):
        require_files(source, options.get("target"), options.get("text"))
    start = None if options.get("from_model") is None else as_trained(options["from_model"])
    transfers = command == "adapt" and options.get("language") is not None and options.get("teacher") is not None
    if source is None and command == "adapt" and not transfers:
        raise UsageError(f"Give a treebank to train on. {how_to_transfer(options.get('language') or 'CODE')}")
    if source is None and not transfers:
        if command != "train":
            raise UsageError("Give a treebank to train on.")
        return _with_lexicon_alone(start, options)
    specification = Specification.of(command, resolved(options), start.settings if start else None)
    for file in specification.sources.files:  # some are read only after slow steps
        note_input(file)
    method = specification.method
    execution = specification.execution
    reads_target = specification.reads_target or "random" in specification.weighters
    if specification.sources.target is not None and isinstance(method, Supervised) and not reads_target:
        _log.warning("The target text is not used. Add --weights, or use `parsuite adapt`.")
    checkpoints = execution.checkpoints or (steps if keeps_steps(command, specification.model.kind) else None)
    start = start.on(execution.device) if start else None
    inputs = (TransferInputs if transfers else Inputs)(source, specification, start, checkpoints)
    with progress_bars(progress), on_cluster(execution.scheduler):
        if isinstance(method, Adapt):
            return _adapt(inputs, specification, method)
        settings = prepared(specification.model, inputs.treebank, execution.device)
        trainer = inputs.trainer()
        match method:
            case Supervised():
                model = _supervised(inputs, trainer, settings, method)
            case PseudoLabelling():
                model, plain = train_with_pseudo_labels(trainer, settings, method, inputs.target_text)
                model = corrected_for(model, inputs.target_text, settings.seed, trainer.jobs)
                model = with_expected_gain(model, plain, _PLAIN, inputs.target_text, settings.seed, trainer.jobs)
            case Stacking():
                pool = inputs.target_sample(method.max_words) if method.needs_target else None
                model = train_stack(trainer, settings, pool, method.method)
        return inputs.scored(model, start)


def _supervised(inputs: Inputs, trainer: Trainer, settings: ModelSettings, method: Supervised) -> TrainedModel:
    weights = inputs.sentence_weights(method)

    def train_on(sentences: Longs) -> TrainedModel:
        own = {name: values[sentences] for name, values in weights.items()}
        return train_weighted(inputs.on_part(sentences).trainer(), settings, method, own)

    facts = {}
    if method.folds:
        if trainer.start:
            trainer.start.warn_if_trained_on(trainer.treebank, "the treebank")
        facts[CROSS_VALIDATION] = cross_validated(trainer.treebank, train_on, method.folds, settings.seed, trainer.jobs)
    return train_weighted(trainer, settings, method, weights).noting(data=facts)


def _with_lexicon_alone(start: TrainedModel | None, options: Mapping[str, Any]) -> TrainedModel:
    if start is None or options.get("lexicon") is None:
        raise UsageError("Give a treebank to train on. Only --from with --lexicon needs none.")
    given = {name: value for name, value in options.items() if value is not None and name != "from_model"}
    if idle := sorted(set(given).difference(_WITHOUT_TREEBANK)):
        raise UsageError(f"Without a treebank nothing is trained. Leave out --{idle[0].replace('_', '-')}.")
    inputs = Inputs([], Specification.of("train", given), start, None)
    return inputs.scored(with_lexicon(start, inputs.lexicon), start)


def _adapt(inputs: Inputs, specification: Specification, method: Adapt) -> TrainedModel:
    device = specification.execution.device
    teacher: TrainedModel | ModelSettings | None = inputs.trained_teacher
    student_device = device if method.teacher is None else "cpu"  # with a teacher, --device is the teacher's
    settings = prepared(specification.model, inputs.treebank, student_device)
    if specification.teacher:
        teacher = prepared(specification.teacher, inputs.treebank, device)
    if teacher is None:
        _log.info("A pretrained teacher gains more: add --teacher %s.", suitable_encoder(inputs.treebank))
    trainer = inputs.trainer()
    target = inputs.any_target_text
    before = None
    if teacher is None:
        model, before = adapted(trainer, settings, method, inputs.target_text, inputs.general_text, inputs.annotated)
    else:
        (weights,) = inputs.sentence_weights(method).values()
        own = Unlabelled(target, inputs.target_passages)
        general = Unlabelled(inputs.general_text, inputs.general_passages)
        distillation = Distillation(trainer, settings, method, teacher, own, general, inputs.annotated, inputs.transfer)
        model = distillation.student(weights)
    if target:
        model = corrected_for(model, target, settings.seed, trainer.jobs)
    if inputs.transfer:  # no model could be trained without the teacher
        model = inputs.scored(model)
    elif inputs.dev is not None:
        plain = replace(trainer, vocabulary=None, embeddings=None, about=trainer.about_treebanks).train(settings)
        model = with_expected_gain(model, plain, _PLAIN, target, settings.seed, trainer.jobs) if target else model
        model = the_better(inputs.scored(model, plain), inputs.scored(plain))
    elif before and target:
        name = "a model that has the word vectors alone"
        model = with_expected_gain(model, before, name, target, settings.seed, trainer.jobs)
    return model.noting(settings={"method": "adapt", "effort": method.effort})


def keeps_steps(command: str, kind: str) -> bool:
    """Whether a run writes checkpoints. Plain perceptron training is too quick to need them."""
    return command != "train" or bool(KINDS[kind].preparer)
