"""Weights for a treebank's sentences."""

import os
from collections.abc import Iterable
from dataclasses import asdict, replace
from pathlib import Path

from parsuite.adaptation.sentence_weights import METHODS, Scales, reads_tags
from parsuite.adaptation.weighters import WH_WORDS, Options
from parsuite.adaptation.weighting import SentenceWeights, Shaping, shaped_weights
from parsuite.api.unlabelled import read_unlabelled
from parsuite.corpus.column import Column
from parsuite.corpus.decoding import text_blocks
from parsuite.corpus.reading import Reader
from parsuite.corpus.sources import Source, read_filled
from parsuite.errors import UsageError, require_choice, whole_number
from parsuite.files import PathLike
from parsuite.model.settings import Settings
from parsuite.segment.training import LazySegmenter
from parsuite.words.normal import normal_forms

_HIGHEST_RANK = 1_000


def weights(
    source: Source,
    *,
    target: "Source | None" = None,
    method: str = "ppl",
    quantiles: int | None = None,
    clip: float | None = None,
    keep_share: float | None = None,
    context: float = 0.5,
    rank: int = 100,
    wh_words: Iterable[str] | PathLike | None = None,
    target_tags: bool = False,
    seed: int = 0,
    input_format: str = "auto",
    encoding: str | None = None,
    skip_invalid: bool = False,
) -> SentenceWeights:
    """Weigh each sentence of a treebank by how much it resembles the `target` text, as `train` would.

    Only the target's word forms are read and, with `target_tags`, its UPOS. `input_format` is the target's.
    """
    require_choice("The method", method, METHODS)
    check_target([method], target, target_tags)
    shaping, options = (
        Shaping(quantiles=quantiles, clip=clip, keep_share=keep_share),
        weighter_options(context, rank, wh_words, seed, encoding),
    )
    reader = Reader("auto", encoding, skip_invalid)
    treebank = read_filled(source, reader)
    segmenter = LazySegmenter(treebank, Settings(seed=seed).segmenter_regime())
    reader = replace(reader, input_format=input_format, segmenter=segmenter)
    text = treebank if target is None else read_unlabelled(target, reader, seed, tags=target_tags)
    settings = {"method": method, **asdict(shaping), "context": context, "rank": rank, "seed": seed}
    return shaped_weights(treebank, Scales(treebank, text, options).weigh(method), shaping, settings)


def check_target(methods: list[str], target: "Source | None", target_tags: bool) -> None:
    if target is None and (needy := [method for method in methods if method != "random"]):
        raise UsageError(
            f"The weights {needy[0]} need text of the target domain. For example: "
            f"parsuite train sample:train --target sample:raw --weights {needy[0]}"
        )
    if target_tags and not any(map(reads_tags, methods)):
        raise UsageError("--target-tags needs a method that reads tags, such as ppl-tags.")


def weighter_options(
    context: float, rank: int, wh_words: Iterable[str] | PathLike | None, seed: int, encoding: str | None
) -> Options:
    """`wh_words` is a list, a file of words, or words with commas between them."""
    if not 0 <= context <= 1:
        raise UsageError(f"context is {context}, but must be from 0 to 1.")
    if isinstance(wh_words, os.PathLike) or (isinstance(wh_words, str) and os.path.isfile(wh_words)):  # noqa: PTH113 (a long list is no path)
        wh_words = "".join(text_blocks(Path(wh_words), encoding))
    listed = wh_words.replace(",", " ").split() if isinstance(wh_words, str) else list(wh_words or WH_WORDS)
    words = tuple(normal_forms(Column.of(listed)).tolist())
    if whole_number("rank", rank, 1) > _HIGHEST_RANK:
        raise UsageError(f"rank is {rank}, but must be at most {_HIGHEST_RANK:,}.")
    return Options(context=context, rank=int(rank), wh_words=words, seed=whole_number("seed", seed, 0))
