"""Commands about the models that language codes stand for."""

import logging
from typing import Annotated, Any

import typer

import parsuite
from parsuite.adapt.settings import Adapt
from parsuite.base.options import CORPORA, Option, Range
from parsuite.cli.flags import with_flags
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
@with_flags(
    Option("teacher", None, Range(str, "NAME|FOLDER|MODEL"), "Build a taught network, as `adapt --teacher` does."),
    Option("text", None, CORPORA, "General text for the teacher to label; for English 20news by default."),
    Adapt.options()["effort"],
    defaults=False,
)
def build(code: Code, **given: Any) -> None:
    """Fetch a language's treebank and train its model, unless there is one already."""
    _log.info("The model for %s is %s.", code, parsuite.build_model(code, **given))


@app.command()
def use(code: Code, model: ModelPath) -> None:
    """Make a language's code stand for a copy of your own model."""
    _log.info("The model for %s is now %s.", code, parsuite.use_model(code, model))


@app.command()
def remove(code: Code) -> None:
    """Remove a language's model. Its next use trains one anew."""
    parsuite.remove_model(code)
    _log.info("Removed the model for %s.", code)
