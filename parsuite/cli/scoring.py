"""The command that scores."""

from typing import Annotated

import typer

import parsuite
from parsuite.cli import options
from parsuite.errors import UsageError
from parsuite.progress import progress_bars


def evaluate(
    corpora: Annotated[list[str], typer.Argument(metavar="GOLD SYSTEM", help="Or, with --model, gold files alone.")],
    model: Annotated[
        str | None, typer.Option("--model", metavar="MODEL", help="Parse the gold tokens, and score that.")
    ] = None,
    domains: options.ByDomain = False,
    domain_key: options.DomainKey = None,
    domain_pattern: options.DomainPattern = None,
    no_punct: options.NoPunct = False,
    full_labels: options.FullLabels = False,
    input_format: options.InputFormat = "auto",
    encoding: options.Encoding = None,
    skip_invalid: options.SkipInvalid = False,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    format: options.Format = "table",
) -> None:
    """Score tags and trees, overall and by domain."""
    if model is None and len(corpora) != 2:
        raise UsageError("Give two corpora, as in `parsuite eval GOLD SYSTEM`, or `parsuite eval GOLD --model MODEL`.")
    with progress_bars(model is not None):
        result = parsuite.evaluate(
            corpora if model else corpora[0],
            None if model else corpora[1],
            model=parsuite.load(model) if model else None,
            domains=domains,
            domain_key=domain_key,
            domain_pattern=domain_pattern,
            no_punct=no_punct,
            full_labels=full_labels,
            input_format=input_format,
            encoding=encoding,
            skip_invalid=skip_invalid,
            jobs=jobs,
        )
    options.show(result, format)
