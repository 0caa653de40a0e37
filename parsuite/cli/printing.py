"""Printing a result, and writing its page, tables and plots."""

import logging
from collections.abc import Sequence

import parsuite
from parsuite.errors import OutputError
from parsuite.eval.paper_table import PAPER_FORMATS
from parsuite.files import PLOT_SUFFIXES, check_writable, is_stream, require_suffix, write_text
from parsuite.tables import Result


class Outputs:
    """The page, tables and plots that a command was asked for. They are checked before the work starts."""

    def __init__(
        self, inputs: Sequence[str | None], report: str | None, tables: Sequence[str] | None = None, **plots: str | None
    ) -> None:
        self._report, self._tables = report, tables or ()
        self._plots = {kind: path for kind, path in plots.items() if path}
        for path in self._plots.values():
            require_suffix(path, PLOT_SUFFIXES)
        for path in self._tables:
            require_suffix(path, list(PAPER_FORMATS))
        check_outputs([report, *self._tables, *self._plots.values()], inputs)

    def show(self, result: Result, format: str) -> None:
        if self._report != "-":
            show(result, format)
        self.write(result)

    def write(self, result: Result) -> None:
        if self._report:
            parsuite.write_report(result, self._report)
        for path in self._tables:
            assert isinstance(result, parsuite.Comparison) and result.paper_table
            result.paper_table.write(path)
        for kind, path in self._plots.items():
            parsuite.plot(result, path, kind=None if kind == "main" else kind)


def check_outputs(outputs: Sequence[str | None], inputs: Sequence[str | None]) -> None:
    """Refuse an output that cannot be written, or that would replace an input or another output."""
    paths = [each for each in outputs if each]
    for at, path in enumerate(paths):
        if path in paths[:at] and not is_stream(path):
            raise OutputError(f"{path} is named for two outputs, and one would be lost. Choose another name.")
        check_writable(path, inputs=filter(None, [*inputs, *paths[:at]]))


def show(result: Result, format: str) -> None:
    write_text("-", [result.render(format)])
    if format == "csv":  # it has no room for these
        for note in result._notes() + result._conclusions():
            logging.getLogger(__name__).info("%s", note)
