"""Training and loading models."""

import logging
import os
from collections.abc import Iterable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from parsuite.adaptation.given_weights import Weights, given_weights
from parsuite.adaptation.sentence_weights import METHODS, SYSTEM, Scales, over_tags
from parsuite.adaptation.weighting import Shaping, describe_sample_size, effective_sample_size
from parsuite.api.ensembles import ensemble
from parsuite.api.scoring import evaluate
from parsuite.api.weights import check_target, read_target, weighter_options
from parsuite.arrays import Doubles
from parsuite.corpus.corpus import Corpus
from parsuite.corpus.reading import Reader
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.sources import Source, load_sentences, name_of
from parsuite.errors import InputError, UsageError, counted, whole_number
from parsuite.files import PathLike
from parsuite.learn.training import derived_seed
from parsuite.model.info import describe_data
from parsuite.model.model import Model, load_model
from parsuite.model.pipeline import Pipeline
from parsuite.model.settings import Settings
from parsuite.model.training import check_trainable, train_pipeline, visible_annotation
from parsuite.progress import progress_bars, thread_count
from parsuite.segment.training import LazySegmenter
from parsuite.version import __version__

_log = logging.getLogger(__name__)
_DEV_METRICS = ("upos", "xpos", "ufeats", "lemmas", "uas", "las")


def train(
    source: Source,
    *,
    dev: "Source | None" = None,
    target: "Source | None" = None,
    weights: Weights | None = None,
    quantiles: int | None = None,
    clip: float | None = None,
    keep_share: float | None = None,
    context: float = 0.5,
    rank: int = 100,
    wh_words: Iterable[str] | PathLike | None = None,
    target_tags: bool = False,
    from_model: Model | PathLike | None = None,
    parser: str | None = None,
    features: bool = True,
    lemmas: bool = True,
    delexicalize: bool = False,
    update: str = "pa",
    epochs: int | None = None,
    rlrs: int | None = None,
    tagger_rlrs: int | None = None,
    parser_rlrs: int | None = None,
    rlrs_share: float = 0.1,
    corruption: str = "deletion",
    corruption_rate: float | None = None,
    bagging: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    input_format: str = "auto",
    encoding: str | None = None,
    skip_invalid: bool = False,
    progress: bool = False,
) -> Model:
    """Train a segmenter, a tagger, a lemmatiser and a parser on a treebank.

    `weights` names a method such as `"ppl"`, which needs the unlabelled `target` text, or is a file or list with
    a number for each sentence. Several methods (`"ppl,lsi"`, or `"system"`) and `bagging` give an ensemble.
    `parser` is by default `mst2`. `from_model` is a model to go on training; it keeps its kind of parser.
    `input_format` is the target's.
    `dev` is scored at the end, and changes nothing else. The model depends on `seed`, and never on `jobs`.
    """
    first = from_model if from_model is None or isinstance(from_model, Model) else load(from_model)
    start = _pipeline_to_continue(first, parser, delexicalize)
    settings = Settings(
        parser=parser or (first.info.settings["parser"] if first else "mst2"),
        update=update,
        epochs=epochs,
        seed=seed,
        features=features,
        lemmas=lemmas,
        delexicalize=start.delexicalized if start else delexicalize,
        continued=start is not None,
        tagger_rlrs=rlrs if tagger_rlrs is None else tagger_rlrs,
        parser_rlrs=rlrs if parser_rlrs is None else parser_rlrs,
        rlrs_share=rlrs_share,
        corruption=corruption,
        corruption_rate=corruption_rate,
    )
    shaping, options = (
        Shaping(quantiles=quantiles, clip=clip, keep_share=keep_share),
        weighter_options(context, rank, wh_words, seed, encoding),
    )
    bags, jobs = whole_number("bagging", bagging, 2) if bagging is not None else 0, thread_count(jobs)
    methods = _methods(weights, shaping, target, target_tags, settings.delexicalize)
    reader = Reader(encoding=encoding, skip_invalid=skip_invalid)
    target_reader = replace(reader, input_format=input_format)
    treebank = visible_annotation(load_sentences(source, reader), settings)
    check_trainable(treebank, settings, name_of(source, treebank), start)
    held_out = None if dev is None else _read_dev(dev, reader)
    segmenter = LazySegmenter(treebank, settings.segmenter_regime(), start.segmenter if start else None)
    members: list[Model] = []
    with progress_bars(progress):
        if weights is not None and not methods:
            raw = {_describe(weights): given_weights(weights, treebank, encoding)}
        else:
            text = (
                read_target(target, target_reader, segmenter, target_tags, seed)
                if methods and target is not None
                else treebank
            )
            scales = Scales(treebank, text, options)
            raw = {
                name: np.ones(len(treebank)) if name == "none" else scales.weigh(name) for name in methods or ["none"]
            }
        for name, values in raw.items():
            for _ in range(bags or 1):
                own = replace(settings, seed=derived_seed(seed, 7, len(members))) if members else settings
                shaped = shaping.apply(values)
                if name != "none":
                    _log.info("%s", describe_sample_size(shaped))
                about = {"weights": None if name == "none" else name, **asdict(shaping), "bagging": bags or None}
                members.append(
                    _train_one(
                        treebank, _resampled(shaped, own.seed) if bags else shaped, own, about, segmenter, first, jobs
                    )
                )
        model = ensemble(members) if len(members) > 1 else members[0]
        for suffix, scored in (("_before", first), ("", model)):
            if held_out is not None and scored:
                scores = evaluate(held_out, model=scored, keep_tags=settings.delexicalize, jobs=jobs).overall
                model._about["data"] |= {f"dev_{metric}{suffix}": getattr(scores, metric) for metric in _DEV_METRICS}
    return model


def load(path: PathLike) -> Model:
    """Load a saved model. The file is checked, and nothing in it is run."""
    return load_model(path)


def _train_one(
    treebank: Sentences,
    weights: Doubles,
    settings: Settings,
    about: dict[str, Any],
    segmenter: LazySegmenter,
    first: Model | None,
    jobs: int,
) -> Model:
    start = _pipeline_to_continue(first, None, False)
    if not weights.all():
        treebank, weights = treebank.select(np.flatnonzero(weights)), weights[weights > 0]
        check_trainable(treebank, settings, "the sentences with a weight above 0", start)
        segmenter = segmenter if about["bagging"] else replace(segmenter, treebank=treebank)
    data = describe_data(treebank) | {"effective_sample_size": effective_sample_size(weights)}
    if first:
        data["continued_from"] = first.info.data["fingerprint"]
    _log.info("Training on %s, %s.", counted(len(treebank), "sentence"), counted(treebank.word_count, "word"))
    pipeline = train_pipeline(
        treebank, (weights / weights.mean()).astype(np.float32), settings, segmenter.trained, start, jobs
    )
    return Model(pipeline, {"parsuite_version": __version__, "settings": asdict(settings) | about, "data": data})


def _resampled(weights: Doubles, seed: int) -> Doubles:
    """A bootstrap sample as weights. Copies of a sentence would leak between the folds of the jackknife."""
    kept = np.flatnonzero(weights)
    return weights * np.bincount(np.random.default_rng(seed).choice(kept, len(kept)), minlength=len(weights))


def _methods(
    weights: Weights | None, shaping: Shaping, target: "Source | None", target_tags: bool, delexicalize: bool
) -> list[str]:
    """Return the methods that `weights` names: none for a file, a list, or no weights."""
    names = [name.strip() for name in weights.split(",")] if isinstance(weights, str) else []
    names = [each for name in names for each in (SYSTEM if name == "system" else [name])]
    if not set(names) <= {*METHODS, "none"}:
        if weights != "-" and not Path(str(weights)).exists():
            raise UsageError(
                f"The weights {weights!r} are neither a file nor a method. Methods: {', '.join(METHODS)}, system."
            )
        names = []
    if weights is None and shaping != Shaping():
        raise UsageError("--quantiles, --clip and --keep-share reshape weights. Add --weights, such as --weights ppl.")
    names = list(dict.fromkeys(map(over_tags, names) if delexicalize else names))
    real = [name for name in names if name != "none"]
    if target_tags and not delexicalize:
        raise UsageError("The target's tags are read only for transfer between languages. Add --delexicalize.")
    if delexicalize and set(real) - {"random"} and not (target_tags and all(name.endswith("-tags") for name in real)):
        raise UsageError("Across languages only tags can be compared. Use --weights ppl-tags with --target-tags.")
    check_target(real, target, target_tags)
    if target is not None and not real:
        _log.warning("The target text is not used. To weight the sentences by it, add --weights ppl.")
    return names


def _describe(weights: Weights) -> str:
    return Path(weights).name if isinstance(weights, str | os.PathLike) else "given"


def _pipeline_to_continue(first: Model | None, parser: str | None, delexicalize: bool) -> Pipeline | None:
    if first is None:
        return None
    if not isinstance(first._pipeline, Pipeline):
        raise UsageError(
            "An ensemble cannot go on training. Train its members, and join them with `parsuite ensemble`."
        )
    if parser not in (None, kind := first.info.settings["parser"]):
        raise UsageError(f"The model to go on from has the parser {kind}, not {parser}. Leave out --parser.")
    if delexicalize and not first._pipeline.delexicalized:
        raise UsageError("The model to go on from reads words. Leave out --delexicalize.")
    return first._pipeline


def _read_dev(dev: Source, reader: Reader) -> Corpus:
    sentences = load_sentences(dev, reader)
    if not any(sentences.is_annotated(name).any() for name in ("upos", "xpos", "head")):
        raise InputError(f"{name_of(dev, sentences)} has no annotation to score against. Give a treebank as --dev.")
    return Corpus(sentences)
