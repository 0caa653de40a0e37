"""The entry point: the list of commands, and errors turned into messages and exit codes."""

import gc
import logging
import os
import signal
import sys
from importlib import import_module
from typing import Annotated, NoReturn

import typer

from parsuite.errors import ParsuiteError, UsageError
from parsuite.files import is_out_of_room
from parsuite.tables import visible
from parsuite.version import __version__

# Each command's module and function. Only the one that is asked for is imported.
_COMMANDS = {
    "demo": "models.demo",
    "train": "training.train",
    "adapt": "training.adapt",
    "clusters": "training.learn_clusters",
    "self-train": "training.self_train",
    "co-train": "training.co_train",
    "tri-train": "training.tri_train",
    "stack": "training.stack",
    "weights": "training.weigh",
    "ensemble": "models.ensemble",
    "vote": "models.vote",
    "parse": "models.parse",
    "tag": "models.tag",
    "eval": "scoring.evaluate",
    "compare": "comparing.compare",
    "meta": "comparing.meta",
    "shift": "scoring.shift",
    "forecast": "scoring.forecast",
    "run": "studies.run",
    "sample-size": "comparing.sample_size",
    "show": "corpora.show_trees",
    "info": "models.info",
    "check": "corpora.check",
    "split": "corpora.split",
    "classify": "classifying.app",
    "corpora": "corpora.catalogue",
}


def application(wanted: str | None = None) -> typer.Typer:
    """Return the command line with the `wanted` command or, if that is none of them, with all."""
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    app.callback()(_main)
    for name in [wanted] if wanted in _COMMANDS else _COMMANDS:
        module, attribute = _COMMANDS[name].split(".")
        command = getattr(import_module(f"parsuite.cli.{module}"), attribute)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"parsuite {__version__}")
        raise typer.Exit


def _main(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
    debug: Annotated[bool, typer.Option("--debug", help="Show tracebacks. It may stand anywhere.")] = False,
) -> None:
    """Tagging and dependency parsing across domains. Start with `parsuite demo`."""


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        _say(("Warning: " if record.levelno >= logging.WARNING else "") + record.getMessage())


def _say(message: str) -> None:
    print("\n".join(map(visible, message.split("\n"))), file=sys.stderr)


def main(arguments: list[str]) -> int:
    """Return the exit code: 0 for success, 1 for bad input, 2 for bad usage."""
    log, handler = logging.getLogger("parsuite"), _Messages()
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        given = [argument for argument in arguments if argument != "--debug"]
        application(given[0] if given else None)(given, prog_name="parsuite")
    except SystemExit as stop:
        return int(stop.code or 0)
    except Exception as error:
        if "--debug" in arguments:
            raise
        if isinstance(error, ParsuiteError):
            _say(str(error))
            return 2 if isinstance(error, UsageError) else 1
        if isinstance(error, MemoryError):
            _say("Out of memory. Try fewer --jobs, or less data.")
        elif is_out_of_room(error):
            _say(f"The disk is full ({error}). Free some space, or set PARSUITE_CACHE to a folder that has some.")
        else:
            _say(f"Unexpected {type(error).__name__}: {error}. This is a bug; --debug shows where.")
        return 1
    finally:
        log.removeHandler(handler)
    return 0


def run() -> NoReturn:
    # A polite kill unwinds like Ctrl-C, so that temporary files are removed.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    gc.set_threshold(100_000)  # imports and models make many objects that last, and looking them over is slow
    code = main(sys.argv[1:])
    gc.freeze()
    try:
        sys.stdout.flush()
    except OSError:  # the reader has gone, or the disk is full: keep Python from trying again at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    sys.exit(code)
