"""Commands that train models, and that prepare for it: weights and clusters."""

import logging
import shlex
from collections.abc import Callable
from dataclasses import replace
from typing import Annotated, Any

import typer

import parsuite
from parsuite.adapt.settings import METHODS
from parsuite.api.specification import ClustersSpecification, WeightsSpecification, options_of
from parsuite.base.files import is_stream, output_format
from parsuite.base.guard import claim_outputs
from parsuite.cli import options
from parsuite.cli.flags import with_flags
from parsuite.cli.printing import show

_log = logging.getLogger(__name__)
_WEIGHTS = WeightsSpecification.options().values()
_CLUSTERS = ClustersSpecification.options().values()

Treebanks = Annotated[list[str], typer.Argument(metavar="TRAIN...", help=options.CORPUS)]


def _training(name: str) -> Callable[..., None]:
    flags = options_of(name).values()

    @with_flags(*flags, defaults=False)
    def command(
        treebanks: Annotated[list[str] | None, typer.Argument(metavar="TRAIN...", help=options.CORPUS)] = None,
        output: options.ModelOutput = "model.parsuite",
        format: options.Format = "table",
        **given: Any,
    ) -> None:
        from parsuite.api.resuming import train_into
        from parsuite.model.info import TrainingOutcome

        claim_outputs(output, given.get("save_teacher"))
        model = train_into(output, name, treebanks or None, given)
        _log.info("Wrote %s.", output)
        if output != "-" and (name != "train" or given.keys() & {"dev", "folds"}):
            show(TrainingOutcome(model.info) if format == "table" else model.info, format)
        if not is_stream(output):
            verb = "parse" if "head" in model.info.predicts else "tag"
            quoted = shlex.quote(output)
            _log.info("Next: `parsuite %s %s YOUR-TEXT`. `parsuite info %s` shows its settings.", verb, quoted, quoted)

    command.__doc__ = METHODS[name].__doc__
    return command


train, adapt, self_train, co_train, tri_train, stack = map(
    _training, ("train", "adapt", "self-train", "co-train", "tri-train", "stack")
)


@with_flags(*_WEIGHTS)
def weigh(
    treebanks: Treebanks,
    output: Annotated[
        str | None,
        typer.Option("-o", "--output", metavar="FILE", help="Write the weights as CSV, and print only a summary."),
    ] = None,
    jobs: options.UnusedJobs = None,
    format: options.Format = "table",
    **given: Any,
) -> None:
    """Print how much each sentence resembles the target, as a weight for training."""
    if output:
        output_format(output, ("csv",))
        claim_outputs(output)
    result = parsuite.weights(treebanks, **given)
    if output:
        result.save(output)
    if output != "-":
        show(replace(result, _listed=not output), format)


@with_flags(*_CLUSTERS)
def learn_clusters(
    texts: Annotated[list[str], typer.Argument(metavar="TEXT...", help=f"Raw or tokenised text. {options.CORPUS}")],
    output: Annotated[
        str,
        typer.Option(
            "-o", "--output", metavar="FILE", help="The file of clusters and vectors, for `train --clusters`."
        ),
    ] = "clusters.parsuite",
    paths: Annotated[str | None, typer.Option(metavar="FILE", help="Also write a Brown paths file.")] = None,
    vectors: Annotated[str | None, typer.Option(metavar="FILE", help="Also write word2vec's text format.")] = None,
    jobs: options.UnusedJobs = None,
    format: options.Format = "table",
    **given: Any,
) -> None:
    """Learn hierarchical word clusters and word vectors from raw text."""
    outputs = [file for file in (output, paths, vectors) if file]
    claim_outputs(*outputs)
    result = parsuite.clusters(texts, progress=True, **given)
    for save, wanted in ((result.save, output), (result.save_paths, paths), (result.save_vectors, vectors)):
        if wanted:
            save(wanted)
            _log.info("Wrote %s.", wanted)
    if "-" not in outputs:
        show(result, format)
