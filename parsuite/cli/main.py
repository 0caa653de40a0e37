"""The entry point: the list of commands, and errors turned into messages and exit codes."""

import gc
import glob
import io
import logging
import os
import signal
import sys
from collections.abc import Collection
from itertools import pairwise
from pkgutil import resolve_name
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperCommand, TyperGroup

from parsuite.base.files import is_out_of_room
from parsuite.base.guard import claim_outputs, guarding
from parsuite.base.results import visible
from parsuite.errors import ParsuiteError, UsageError
from parsuite.version import __version__

# Each command's function and summary, by job. Only the one that is asked for is imported.
_COMMANDS_BY_TOPIC = {
    "Everyday": {
        "parse": ("models.parse", "Parse raw text or a treebank."),
        "train": ("training.train", "Train a model on a treebank."),
        "adapt": ("training.adapt", "Train a model for your own text."),
        "eval": ("scoring.evaluate", "Score tags and trees, overall and by domain."),
        "compare": ("comparing.compare", "Test systems against a baseline."),
        "forecast": ("scoring.forecast", "Estimate the scores on unannotated text."),
        "show": ("corpora.show_trees", "Draw parses as trees."),
        "demo": ("models.demo", "Try parsuite on the sample corpus, offline."),
    },
    "Files and models": {
        "check": ("corpora.check", "List the faults in treebanks."),
        "audit": ("corpora.audit", "Find likely annotation errors, or compare conventions."),
        "split": ("corpora.split", "Split a treebank by document."),
        "corpora": ("corpora.catalogue", "List or download the corpora that have names."),
        "models": ("languages.app", "List, build or choose the models of languages."),
        "info": ("models.info", "Describe a model or a study."),
    },
    "Other ways to parse": {
        "tag": ("models.tag", "Tag without parsing."),
        "serve": ("serving.serve", "Parse for other programs, over HTTP."),
        "ensemble": ("models.ensemble", "Join models into one that lets them vote."),
        "vote": ("models.vote", "Combine parsed files by votes."),
    },
    "Other methods of adaptation": {
        "weights": ("training.weigh", "Weigh sentences by their likeness to a text."),
        "clusters": ("training.learn_clusters", "Learn word clusters and vectors from raw text."),
        "self-train": ("training.self_train", "Train anew with what a model is sure of."),
        "co-train": ("training.co_train", "Let two parsers teach each other."),
        "tri-train": ("training.tri_train", "Let three models teach each other."),
        "stack": ("training.stack", "Stack token classifiers on three parsers."),
    },
    "Research": {
        "run": ("studies.run", "Run a study: a grid of methods."),
        "shift": ("scoring.shift", "Measure how far a text is from the source."),
        "meta": ("comparing.meta", "Pool a table of effects."),
        "sample-size": ("comparing.sample_size", "Say how large a test set must be."),
        "classify": ("classifying.app", "Classify documents across domains."),
    },
}
_COMMANDS = {name: command for commands in _COMMANDS_BY_TOPIC.values() for name, command in commands.items()}


class _ListedByJob(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, _COMMANDS))
        for job, commands in _COMMANDS_BY_TOPIC.items():
            with formatter.section(job):
                formatter.write_dl([(name.ljust(width), summary) for name, (_, summary) in commands.items()])


class _TakingOptionsOnce(TyperCommand):
    """Of an option that is given twice, the parser would silently drop the first value."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        *_, given = self.make_parser(ctx).parse_args(args=list(args))
        for option in given:
            if given.count(option) > 1 and not option.multiple and not getattr(option, "is_flag", False):
                remedy = "once, with commas between the names" if option.metavar == "NAMES" else "one value for a run"
                raise UsageError(f"{max(option.opts, key=len)} is given more than once. Give it {remedy}.")
        return super().parse_args(ctx, args)


def application(wanted: Collection[str] = _COMMANDS) -> typer.Typer:
    """Return the command line with the `wanted` commands. The others are only listed."""
    app = typer.Typer(
        cls=_ListedByJob,
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    app.callback()(_main)
    for name, (function, _) in _COMMANDS.items():
        command = resolve_name(f"parsuite.cli.{function.replace('.', ':')}") if name in wanted else lambda: None
        if isinstance(command, typer.Typer):
            for subcommand in command.registered_commands:
                subcommand.cls = _TakingOptionsOnce
            app.add_typer(command, name=name)
        else:
            app.command(name, cls=_TakingOptionsOnce)(command)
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
        with guarding():
            claim_outputs("-")  # the shell may have sent it to a file
            application([each for each in given if each in _COMMANDS][:1])(given, prog_name="parsuite")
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


def with_wildcards_expanded(arguments: list[str]) -> list[str]:
    """Do what the shells of Windows leave to the program. A pattern for domains is no file's."""
    expanded = []
    for before, argument in pairwise(["", *arguments]):
        is_pattern = ("*" in argument or "?" in argument) and before != "--domain-pattern"
        found = glob.glob(argument.replace("[", "[[]"), recursive=True) if is_pattern else []  # noqa: PTH207 (it may be absolute)
        expanded += sorted(found) or [argument]
    return expanded


def run() -> NoReturn:
    # A polite kill or a closed terminal unwinds like Ctrl-C, so that temporary files are removed.
    kills = filter(None, (signal.SIGTERM, getattr(signal, "SIGHUP", None)))
    caught = [number for number in kills if signal.getsignal(number) is not signal.SIG_IGN]  # as under nohup
    for number in caught:
        signal.signal(number, lambda number, _: sys.exit(128 + number))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for help on a terminal that lacks some of its letters
    gc.set_threshold(100_000)  # imports and models make many objects that last, and looking them over is slow
    try:
        code = main(with_wildcards_expanded(sys.argv[1:]) if os.name == "nt" else sys.argv[1:])
    finally:
        for number in caught:  # nothing is left to unwind, and an exception would only print a traceback
            signal.signal(number, signal.SIG_DFL)
    gc.freeze()
    try:
        sys.stdout.flush()
    except OSError:  # the reader has gone, or the disk is full: keep Python from trying again at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    sys.exit(code)
