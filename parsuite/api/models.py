"""Training models."""

import logging
import os
from collections.abc import Iterable, Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from parsuite.adaptation.given_weights import Weights, given_weights
from parsuite.adaptation.sentence_weights import METHODS, SYSTEM, Scales, over_tags
from parsuite.adaptation.weighting import Shaping, describe_sample_size
from parsuite.adaptation.word_clusters import WordClusters
from parsuite.api.ensembles import ensemble
from parsuite.api.inputs import Extras, Inputs
from parsuite.api.weights import check_target, weighter_options
from parsuite.arrays import Doubles
from parsuite.corpus.sources import Source
from parsuite.errors import UsageError, whole_number
from parsuite.files import PathLike
from parsuite.learn.training import derived_seed
from parsuite.model.model import Model, load_model
from parsuite.model.settings import Settings
from parsuite.progress import progress_bars

_log = logging.getLogger(__name__)


def train(
    source: Source,
    *,
    dev: "Source | None" = None,
    target: "Source | None" = None,
    text: "Source | None" = None,
    clusters: WordClusters | PathLike | None = None,
    embeddings: WordClusters | PathLike | None = None,
    extra: "Extras | None" = None,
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
    tagger: str | None = None,
    fast: bool = False,
    em: str = "none",
    em_weight: float = 0.1,
    em_iterations: int = 3,
    respell: float = 0.0,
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
    checkpoints: PathLike | None = None,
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
    `parser` is by default `mst2`. `fast` gives up some accuracy for speed. `from_model` is a model to go on
    training; it keeps its kind of parser.
    Word clusters and vectors come from `clusters` and `embeddings`, or are learnt from the general raw `text`, the
    target and the treebank. `extra` lists further treebanks, each alone or in a pair with its weight. `tagger` is
    `perceptron`, `hmm` or `stacked`, and `em` (`soft` or `hard`) trains the last two on the target or the text.
    `input_format` is that of the unlabelled text.
    `checkpoints` is a folder that keeps each finished model, for a later call to take up.
    `dev` is scored at the end, and changes nothing else. The model depends on `seed`, and never on `jobs`.
    """
    first = from_model if from_model is None or isinstance(from_model, Model) else load_model(from_model)
    knows_words = any(each is not None for each in (text, clusters, embeddings))
    if first:
        kinds = {"parser": parser, "tagger": tagger, "delexicalize": delexicalize, "fast": fast, "em": em}
        check_continuable(first.info.settings, kinds | {"text": text, "clusters": clusters, "embeddings": embeddings})
    before = first.info.settings if first else asdict(Settings(delexicalize=delexicalize, fast=fast))
    settings = Settings(
        parser=parser or before["parser"],
        tagger=tagger or before["tagger"],
        fast=before["fast"],
        em=em,
        em_weight=em_weight,
        em_iterations=em_iterations,
        respell=respell,
        update=update,
        epochs=epochs,
        seed=seed,
        features=features,
        lemmas=lemmas,
        delexicalize=before["delexicalize"],
        continued=first is not None,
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
    bags = whole_number("bagging", bagging, 2) if bagging is not None else 0
    methods = _methods(weights, shaping, target, target_tags, settings.delexicalize)
    if knows_words and settings.delexicalize:
        raise UsageError("A delexicalised model reads no words. Leave out --text, --clusters and --embeddings.")
    if em != "none" and target is None and text is None:
        raise UsageError("EM needs unlabelled text. Add --target or --text.")
    if target is not None and not set(methods) - {"none"} and text is None and em == "none":
        _log.warning("The target text is not used. Add --weights, or use `parsuite adapt`.")
    inputs = Inputs(
        source=source,
        settings=settings,
        target=target,
        target_tags=target_tags,
        text=text,
        clusters=clusters,
        embeddings=embeddings,
        extra=extra,
        dev=dev,
        first=first,
        checkpoints=None if first else checkpoints,
        jobs=jobs,
        input_format=input_format,
        encoding=encoding,
        skip_invalid=skip_invalid,
    )
    with progress_bars(progress):
        trainer, treebank = inputs.trainer(), inputs.treebank
        raw: dict[str | None, Doubles] = {None: np.ones(len(treebank))}
        if methods:
            scales = Scales(treebank, treebank if target is None else inputs.target_text, options)
            raw = dict((None, raw[None]) if name == "none" else (name, scales.weigh(name)) for name in methods)
        elif weights is not None:
            raw = {_describe(weights): given_weights(weights, treebank, encoding)}
        members: list[Model] = []
        for name, values in raw.items():
            shaped, about = shaping.apply(values), {"weights": name, **asdict(shaping), "bagging": bags or None}
            if name:
                _log.info("%s", describe_sample_size(shaped))
            for _ in range(bags or 1):
                own = replace(settings, seed=derived_seed(seed, 7, len(members))) if members else settings
                members.append(trainer.train(own, shaped, bootstrap=bool(bags))._noting(settings=about))
        return inputs.scored(ensemble(members) if len(members) > 1 else members[0], first)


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
    return names


def _describe(weights: Weights) -> str:
    return Path(weights).name if isinstance(weights, str | os.PathLike) else "given"


def check_continuable(first: Mapping[str, Any], wanted: Mapping[str, Any]) -> None:
    """Both hold options of `train`: those of the model to go on from, and those asked for now."""
    first = asdict(Settings()) | dict(first)
    if first["parser"] in ("ensemble", "stack"):
        raise UsageError(
            "An ensemble cannot go on training. Train its members, and join them with `parsuite ensemble`."
        )
    for part in ("parser", "tagger"):
        if wanted.get(part) not in (None, first[part]):
            raise UsageError(
                f"The model to go on from has the {part} {first[part]}, not {wanted[part]}. Leave out --{part}."
            )
    if first["tagger"] == "hmm":
        raise UsageError("A hidden Markov model cannot go on training. Train anew, with the new sentences as --extra.")
    if wanted.get("delexicalize") and not first["delexicalize"]:
        raise UsageError("The model to go on from reads words. Leave out --delexicalize.")
    if wanted.get("fast") and not first["fast"]:
        raise UsageError("The model to go on from is not a fast one. Leave out --fast.")
    if wanted.get("em", "none") != "none" or any(
        wanted.get(each) is not None for each in ("text", "clusters", "embeddings")
    ):
        raise UsageError(
            "A model that goes on training keeps what it learnt from raw text. "
            "Leave out --text, --clusters, --embeddings and --em."
        )
