"""Training and loading models."""

import logging
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from parsuite.adapt.weights import Weights, describe_weights, effective_sample_size, given_weights, weighter_for
from parsuite.api.scoring import evaluate
from parsuite.corpus.corpus import Corpus
from parsuite.corpus.reading import Reader
from parsuite.corpus.sampling import MAX_SAMPLE_WORDS, forms_alone, sample_sentences
from parsuite.corpus.segmenter import Rules
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.sources import Source, load_sentences, name_of, stream_sentences
from parsuite.errors import InputError, UsageError, counted
from parsuite.files import PathLike
from parsuite.model.info import describe_data
from parsuite.model.model import Model, load_model
from parsuite.model.settings import Settings
from parsuite.model.training import check_trainable, train_pipeline
from parsuite.progress import progress_bars, thread_count
from parsuite.segment.learnt import LearntSegmenter
from parsuite.segment.training import train_segmenter
from parsuite.version import __version__

_log = logging.getLogger(__name__)
_DEV_METRICS = ("upos", "xpos", "ufeats", "lemmas", "uas", "las")


def train(
    source: Source,
    *,
    dev: "Source | None" = None,
    target: "Source | None" = None,
    weights: Weights | None = None,
    from_model: "Model | PathLike | None" = None,
    parser: str | None = None,
    features: bool = True,
    lemmas: bool = True,
    update: str = "pa",
    epochs: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    encoding: str | None = None,
    skip_invalid: bool = False,
    progress: bool = False,
) -> Model:
    """Train a segmenter, a tagger, a lemmatiser and a parser on a treebank.

    `weights` is `"ppl"`, which needs the unlabelled `target` text, or a file or list with a number for each
    sentence. Only the target's word forms are read. `dev` is scored at the end, and changes nothing else.
    `parser` is by default `mst2`. `from_model` is a model to go on training; it keeps its kind of parser.
    The model depends on `seed`, and never on `jobs`.
    """
    first = from_model if from_model is None or isinstance(from_model, Model) else load(from_model)
    start = first._pipeline if first else None
    settings = Settings(
        parser=_parser_kind(parser, first),
        update=update,
        epochs=epochs,
        seed=seed,
        weights=describe_weights(weights),
        features=features,
        lemmas=lemmas,
        continued=first is not None,
    )
    jobs, weighter = thread_count(jobs), weighter_for(weights)
    if weighter and target is None:
        raise UsageError(
            f"The weights {weights} need text of the target domain. For example: "
            f"parsuite train sample:train --target sample:raw --weights {weights}"
        )
    if target is not None and not weighter:
        _log.warning("The target text is not used. To weight the sentences by it, add --weights ppl.")
    reader = Reader(encoding=encoding, skip_invalid=skip_invalid)
    treebank = load_sentences(source, reader).without(["feats"] * (not features) + ["lemma"] * (not lemmas))
    check_trainable(treebank, settings, name_of(source, treebank), start)
    held_out = None if dev is None else _read_dev(dev, reader)

    def segmenter_for(treebank: Sentences) -> LearntSegmenter | Rules:
        with progress_bars(progress):
            return train_segmenter(treebank, settings.segmenter_regime(), start.segmenter if start else None)

    segmenter = None
    if weighter and target is not None:
        segmenter = segmenter_for(treebank)
        values = weighter(treebank, _read_target(target, replace(reader, segmenter=segmenter), seed))
    else:
        values = np.ones(len(treebank)) if weights is None else given_weights(weights, treebank, encoding)
    if not values.all():
        treebank, values, segmenter = treebank.select(np.flatnonzero(values)), values[values > 0], None
        check_trainable(treebank, settings, "the sentences with a weight above 0", start)
    values = values / values.max()
    data: dict[str, Any] = describe_data(treebank) | {"effective_sample_size": effective_sample_size(values)}
    _log.info("Training on %s, %s.", counted(len(treebank), "sentence"), counted(treebank.word_count, "word"))
    if weights is not None:
        size = data["effective_sample_size"]
        _log.info("Effective sample size: %s of %s.", f"{size:,.0f}", counted(len(treebank), "sentence"))
    with progress_bars(progress):
        scaled = (values / values.mean()).astype(np.float32)
        pipeline = train_pipeline(treebank, scaled, settings, segmenter or segmenter_for(treebank), start, jobs)
    model = Model(pipeline, {"parsuite_version": __version__, "settings": asdict(settings), "data": data})
    if first:
        data["continued_from"] = first.info.data["fingerprint"]
    for suffix, scored in (("_before", first), ("", model)):
        if held_out is not None and scored:
            scores = evaluate(held_out, model=scored, jobs=jobs).overall
            data |= {f"dev_{metric}{suffix}": getattr(scores, metric) for metric in _DEV_METRICS}
    return model


def load(path: PathLike) -> Model:
    """Load a saved model. The file is checked, and nothing in it is run."""
    return load_model(path)


def _parser_kind(asked: str | None, first: Model | None) -> str:
    kind = first.info.settings["parser"] if first else "mst2"
    if first and asked not in (None, kind):
        raise UsageError(f"The model to go on from has the parser {kind}, not {asked}. Leave out --parser.")
    return asked or kind


def _read_dev(dev: Source, reader: Reader) -> Corpus:
    sentences = load_sentences(dev, reader)
    if not any(sentences.is_annotated(name).any() for name in ("upos", "xpos", "head")):
        raise InputError(f"{name_of(dev, sentences)} has no annotation to score against. Give a treebank as --dev.")
    return Corpus(sentences)


def _read_target(target: Source, reader: Reader, seed: int) -> Sentences:
    batches = stream_sentences(target, replace(reader, bad_trees="ignored"))
    sample = sample_sentences(map(forms_alone, batches), MAX_SAMPLE_WORDS, seed)
    if not len(sample):
        raise InputError(f"There is no target text in {name_of(target, sample)}. Check the path.")
    return sample
