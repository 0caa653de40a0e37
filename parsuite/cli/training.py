"""Commands that train models, and that weigh their data."""

import logging
from dataclasses import replace
from typing import Annotated

import typer

import parsuite
from parsuite.cli import options
from parsuite.files import check_writable

_log = logging.getLogger(__name__)

_METHODS = "ppl, ppl-ratio, classifier (each also with -tags), wh, commas, lsi, kmm, kliep or random"

Treebanks = Annotated[list[str], typer.Argument(metavar="TRAIN...", help=options.CORPUS)]
Target = Annotated[list[str] | None, typer.Option(metavar="FILE", help="Text of the target domain; repeatable.")]
TargetFormat = Annotated[str, typer.Option(metavar="NAME", help="The target's: auto, text, lines or tokens.")]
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
        str | None, typer.Option(metavar="NAME", help="mst2 (default), mst1, transition, stacked or none.")
    ] = None,
    no_features: Annotated[bool, typer.Option("--no-features", help="Do not learn FEATS.")] = False,
    no_lemmas: Annotated[bool, typer.Option("--no-lemmas", help="Do not learn LEMMA.")] = False,
    delexicalize: Annotated[
        bool, typer.Option("--delexicalize", help="Parse from UPOS alone, in any language.")
    ] = False,
    update: Annotated[str, typer.Option(metavar="pa|perceptron|mira", help="The learning rule.")] = "pa",
    epochs: Annotated[int | None, typer.Option(min=1, metavar="N", help="Passes; by default 5 to 20, by size.")] = None,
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
    check_writable(output, inputs=[*treebanks, *(dev or []), *(target or []), *filter(None, [weights, from_model])])
    model = parsuite.train(
        treebanks,
        dev=dev or None,
        target=target or None,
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
        check_writable(output, inputs=[*treebanks, *(target or [])])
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
