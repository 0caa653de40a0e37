"""Commands about the models that language codes stand for."""

import logging
from typing import Annotated

import typer

import parsuite
from parsuite.cli.options import Format, ModelPath
from parsuite.cli.printing import show

_log = logging.getLogger(__name__)

app = typer.Typer(help="List, build or choose the models that language codes stand for.", no_args_is_help=True)

Code = Annotated[str, typer.Argument(metavar="CODE", help="A language such as de, or a UD treebank such as de_gsd.")]


@app.command("list")
def list_models(format: Format = "table") -> None:
    """List the models that are on this machine."""
    show(parsuite.list_models(), format)


@app.command()
def build(code: Code) -> None:
    """Fetch a language's treebank and train its model, unless there is one already."""
    _log.info("The model for %s is %s.", code, parsuite.build_model(code))


@app.command()
def use(code: Code, model: ModelPath) -> None:
    """Make a language's code stand for a copy of your own model."""
    _log.info("The model for %s is now %s.", code, parsuite.use_model(code, model))


@app.command()
def remove(code: Code) -> None:
    """Remove a language's model. Its next use trains one anew."""
    parsuite.remove_model(code)
    _log.info("Removed the model for %s.", code)
