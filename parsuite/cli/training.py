"""Commands that train models, and that prepare for it: weights and clusters."""

import logging
from dataclasses import replace
from typing import Annotated

import typer

import parsuite
from parsuite.cli import options
from parsuite.cli.training_options import (
    Clusters,
    Embeddings,
    Epochs,
    Extra,
    Fast,
    NoFeatures,
    NoLemmas,
    Respell,
    Tagger,
    Target,
    TargetFormat,
    Text,
    Treebanks,
    files_among,
)
from parsuite.files import check_writable

_log = logging.getLogger(__name__)

_METHODS = "ppl, ppl-ratio, classifier (each also with -tags), wh, commas, lsi, kmm, kliep or random"

Quantiles = Annotated[int | None, typer.Option(min=1, metavar="Q", help="Replace each weight by its quantile.")]
Clip = Annotated[float | None, typer.Option(metavar="C", help="Cap the weights at C times their mean.")]
KeepShare = Annotated[float | None, typer.Option(metavar="SHARE", help="Keep only the best sentences, such as 0.9.")]
Context = Annotated[float, typer.Option(metavar="SHARE", help="How far a weight is drawn towards its document's.")]
Rank = Annotated[int, typer.Option(min=1, metavar="K", help="The dimensions of lsi, kmm and kliep.")]
WhWords = Annotated[str | None, typer.Option(metavar="LIST|FILE", help="The words that wh counts; by default English.")]
TargetTags = Annotated[bool, typer.Option("--target-tags", help="Read the target's UPOS, to weigh across languages.")]


def train(
    treebanks: Treebanks,
    output: options.ModelOutput = "model.parsuite",
    dev: Annotated[list[str] | None, typer.Option(metavar="FILE", help="A treebank to score at the end.")] = None,
    target: Target = None,
    text: Text = None,
    clusters: Clusters = None,
    embeddings: Embeddings = None,
    extra: Extra = None,
    weights: Annotated[
        str | None,
        typer.Option(metavar="NAME|FILE", help=f"{_METHODS}. Several (ppl,lsi), or system, give an ensemble."),
    ] = None,
    quantiles: Quantiles = None,
    clip: Clip = None,
    keep_share: KeepShare = None,
    context: Context = 0.5,
    rank: Rank = 100,
    wh_words: WhWords = None,
    target_tags: TargetTags = False,
    from_model: Annotated[str | None, typer.Option("--from", metavar="MODEL", help="Go on training this one.")] = None,
    parser: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="mst2 (default), mst1, transition, stacked, stacked-mst1 or none."),
    ] = None,
    tagger: Tagger = None,
    fast: Fast = False,
    em: Annotated[str, typer.Option(metavar="soft|hard|none", help="Train the HMM on unlabelled text too.")] = "none",
    em_weight: Annotated[float, typer.Option(metavar="λ", help="What a count from unlabelled text weighs.")] = 0.1,
    em_iterations: Annotated[int, typer.Option(min=1, metavar="N", help="Passes of EM.")] = 3,
    respell: Respell = 0.0,
    no_features: NoFeatures = False,
    no_lemmas: NoLemmas = False,
    delexicalize: Annotated[
        bool, typer.Option("--delexicalize", help="Parse from UPOS alone, in any language.")
    ] = False,
    update: Annotated[str, typer.Option(metavar="pa|perceptron|mira", help="The learning rule.")] = "pa",
    epochs: Epochs = None,
    rlrs: Annotated[int | None, typer.Option(metavar="R", help="Average R runs, each in a random subspace.")] = None,
    tagger_rlrs: Annotated[int | None, typer.Option(metavar="R", help="The same for the tagger alone.")] = None,
    parser_rlrs: Annotated[int | None, typer.Option(metavar="R", help="The same for the parser alone.")] = None,
    rlrs_share: Annotated[float, typer.Option(metavar="SHARE", help="The features that a subspace lacks.")] = 0.1,
    corruption: Annotated[
        str, typer.Option(metavar="NAME", help="deletion, antagonistic, zipfian or none.")
    ] = "deletion",
    corruption_rate: Annotated[float | None, typer.Option(metavar="SHARE", help="By default 0.15 to 0.2.")] = None,
    bagging: Annotated[int | None, typer.Option(metavar="N", help="An ensemble from N bootstrap samples.")] = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    input_format: TargetFormat = "auto",
    encoding: options.Encoding = None,
    skip_invalid: options.SkipInvalid = False,
    format: options.Format = "table",
) -> None:
    """Train a segmenter, a tagger and a parser on a treebank."""
    check_writable(
        output, inputs=files_among(treebanks, dev, target, text, clusters, embeddings, extra, weights, from_model)
    )
    model = parsuite.train(
        treebanks,
        dev=dev or None,
        target=target or None,
        text=text or None,
        clusters=clusters,
        embeddings=embeddings,
        extra=extra,
        weights=weights,
        quantiles=quantiles,
        clip=clip,
        keep_share=keep_share,
        context=context,
        rank=rank,
        wh_words=wh_words,
        target_tags=target_tags,
        from_model=from_model,
        parser=parser,
        tagger=tagger,
        fast=fast,
        em=em,
        em_weight=em_weight,
        em_iterations=em_iterations,
        respell=respell,
        features=not no_features,
        lemmas=not no_lemmas,
        delexicalize=delexicalize,
        update=update,
        epochs=epochs,
        rlrs=rlrs,
        tagger_rlrs=tagger_rlrs,
        parser_rlrs=parser_rlrs,
        rlrs_share=rlrs_share,
        corruption=corruption,
        corruption_rate=corruption_rate,
        bagging=bagging,
        seed=seed,
        jobs=jobs,
        input_format=input_format,
        encoding=encoding,
        skip_invalid=skip_invalid,
        progress=True,
    )
    model.save(output)
    _log.info("Wrote %s.", output)
    if dev and output != "-":
        options.show(model.info, format)


def weigh(
    treebanks: Treebanks,
    target: Target = None,
    method: Annotated[str, typer.Option(metavar="NAME", help=f"{_METHODS}.")] = "ppl",
    output: Annotated[
        str | None, typer.Option("-o", "--output", metavar="FILE", help="Write the weights as CSV, and print the rest.")
    ] = None,
    quantiles: Quantiles = None,
    clip: Clip = None,
    keep_share: KeepShare = None,
    context: Context = 0.5,
    rank: Rank = 100,
    wh_words: WhWords = None,
    target_tags: TargetTags = False,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    input_format: TargetFormat = "auto",
    encoding: options.Encoding = None,
    skip_invalid: options.SkipInvalid = False,
    format: options.Format = "table",
) -> None:
    """Print how much each sentence resembles the target, as a weight for training."""
    if output:
        check_writable(output, inputs=files_among(treebanks, target, wh_words))
    result = parsuite.weights(
        treebanks,
        target=target or None,
        method=method,
        quantiles=quantiles,
        clip=clip,
        keep_share=keep_share,
        context=context,
        rank=rank,
        wh_words=wh_words,
        target_tags=target_tags,
        seed=seed,
        input_format=input_format,
        encoding=encoding,
        skip_invalid=skip_invalid,
    )
    if output:
        result.save(output)
    if output != "-":
        options.show(replace(result, _listed=not output), format)


def learn_clusters(
    texts: Annotated[list[str], typer.Argument(metavar="TEXT...", help=f"Raw or tokenised text. {options.CORPUS}")],
    output: Annotated[
        str, typer.Option("-o", "--output", metavar="FILE", help="Clusters and vectors, for `train --clusters`.")
    ] = "clusters.parsuite",
    paths: Annotated[str | None, typer.Option(metavar="FILE", help="Also write a Brown paths file.")] = None,
    vectors: Annotated[str | None, typer.Option(metavar="FILE", help="Also write word2vec's text format.")] = None,
    size: Annotated[int, typer.Option(min=2, metavar="N", help="Clusters, at most.")] = 1_000,
    dimensions: Annotated[int, typer.Option(min=2, metavar="N", help="The length of a vector.")] = 64,
    min_count: Annotated[int, typer.Option(min=1, metavar="N", help="Leave out rarer words.")] = 2,
    max_words: Annotated[int, typer.Option(min=1, metavar="N", help="The size of the sample of text.")] = 10_000_000,
    model: Annotated[str | None, typer.Option("--model", metavar="MODEL", help="Cut words as this model does.")] = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    input_format: options.InputFormat = "auto",
    encoding: options.Encoding = None,
    skip_invalid: options.SkipInvalid = False,
    format: options.Format = "table",
) -> None:
    """Learn hierarchical word clusters and word vectors from raw text."""
    outputs = files_among(output, paths, vectors)
    for at, path in enumerate(outputs):
        check_writable(path, inputs=files_among(texts, model, outputs[:at]))
    result = parsuite.clusters(
        texts,
        size=size,
        dimensions=dimensions,
        min_count=min_count,
        max_words=max_words,
        model=model,
        seed=seed,
        input_format=input_format,
        encoding=encoding,
        skip_invalid=skip_invalid,
        progress=True,
    )
    for save, wanted in ((result.save, output), (result.save_paths, paths), (result.save_vectors, vectors)):
        if wanted:
            save(wanted)
            _log.info("Wrote %s.", wanted)
    if "-" not in outputs:
        options.show(result, format)
