"""The command that runs studies."""

from dataclasses import replace
from typing import Annotated, Any

import typer

import parsuite
from parsuite.cli import options
from parsuite.cli.flags import with_flags
from parsuite.cli.printing import show


@with_flags(replace(options.JOBS, help="Local processes; by default the cores, up to 8."), options.SCHEDULER)
def run(
    study: Annotated[
        str, typer.Argument(metavar="STUDY.toml", help="A TOML file of sources, targets, methods and seeds.")
    ],
    output: Annotated[
        str, typer.Option("-o", "--output", metavar="DIR", help="The folder for the jobs, the report and the tables.")
    ] = "study-output",
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Check the file and list the jobs. Run none.")] = False,
    refresh: Annotated[bool, typer.Option("--refresh", help="Rerun the jobs of another build of parsuite.")] = False,
    format: options.Format = "table",
    **given: Any,
) -> None:
    """Run a grid of methods, and report on it. Finished jobs are kept, so a second run does only what is new."""
    if dry_run:
        show(parsuite.plan_study(study, output, refresh=refresh), format)
        return
    result = parsuite.run_study(study, output, refresh=refresh, **given)
    show(result, format)
    if result.failed:
        raise typer.Exit(1)
