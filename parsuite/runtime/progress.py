"""Progress bars."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

from parsuite.runtime.threads import raise_if_stopped

if TYPE_CHECKING:
    from rich.progress import Progress

_bars: ContextVar["Progress | None"] = ContextVar("bars", default=None)


@contextmanager
def progress_bars(wanted: bool = True) -> Iterator[None]:
    """Show the tasks begun inside this block on standard error, if that is a terminal or a notebook."""
    if not wanted or _bars.get() or not (sys.stderr.isatty() or "IPython" in sys.modules):
        yield
        return
    from rich import progress as rich
    from rich.console import Console

    console = Console(stderr=True)
    bars = rich.Progress(
        rich.TextColumn("{task.description}", markup=False),
        rich.BarColumn(),
        rich.TaskProgressColumn(text_format_no_percentage="{task.completed:,.0f}"),
        rich.TimeElapsedColumn(),
        rich.TimeRemainingColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
    )
    if not (console.is_terminal or console.is_jupyter):
        yield
        return
    token = _bars.set(bars)
    try:
        with bars:
            yield
    finally:
        _bars.reset(token)


def is_showing_progress() -> bool:
    return _bars.get() is not None


@contextmanager
def task(name: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
    """Yield a function that reports finished units. In a thread that must stop, that function raises."""
    bars = _bars.get()
    bar = bars.add_task(name, total=total) if bars else None

    def advance(units: int) -> None:
        raise_if_stopped()
        if bars and bar is not None:
            bars.advance(bar, units)

    try:
        yield advance
    finally:
        if bars and bar is not None:
            bars.remove_task(bar)
