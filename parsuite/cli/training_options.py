"""Options that the commands which train have in common."""

from typing import Annotated

import typer

from parsuite.cli.options import CORPUS

Treebanks = Annotated[list[str], typer.Argument(metavar="TRAIN...", help=CORPUS)]
Target = Annotated[list[str] | None, typer.Option(metavar="FILE", help="Text of the target domain; repeatable.")]
TargetFormat = Annotated[str, typer.Option(metavar="NAME", help="Of unlabelled text: auto, text, lines or tokens.")]
Text = Annotated[
    list[str] | None, typer.Option(metavar="FILE", help="General raw text, for word clusters; repeatable.")
]
Clusters = Annotated[str | None, typer.Option(metavar="FILE", help="From `parsuite clusters`, or a Brown paths file.")]
Embeddings = Annotated[
    str | None, typer.Option(metavar="FILE", help="Vectors from word2vec, GloVe or fastText, as text.")
]
Extra = Annotated[list[str] | None, typer.Option(metavar="FILE[=WEIGHT]", help="A further treebank; repeatable.")]
Tagger = Annotated[str | None, typer.Option(metavar="NAME", help="perceptron (default), hmm, or stacked on an HMM.")]
Fast = Annotated[bool, typer.Option("--fast", help="Give up some accuracy for a model that parses sooner.")]
Respell = Annotated[float, typer.Option(metavar="SHARE", help="Train on this share of sentences in careless case.")]
NoFeatures = Annotated[bool, typer.Option("--no-features", help="Do not learn FEATS.")]
NoLemmas = Annotated[bool, typer.Option("--no-lemmas", help="Do not learn LEMMA.")]
Epochs = Annotated[int | None, typer.Option(min=1, metavar="N", help="Passes; by default 5 to 20, by size.")]


def files_among(*values: list[str] | str | None) -> list[str]:
    """List the files that these options name. One that ends in `=WEIGHT` is listed without that too."""
    given = [each for value in values if value for each in ([value] if isinstance(value, str) else value)]
    weighted = (each.rpartition("=") for each in given)
    return given + [name for name, _, weight in weighted if name and weight[-1:].isdecimal()]
