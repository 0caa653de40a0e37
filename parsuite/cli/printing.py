"""Printing a result, and writing its page, tables and plots."""

import logging
from collections.abc import Sequence

import parsuite
from parsuite.base.files import PLOT_SUFFIXES, output_format, require_suffix, write_text
from parsuite.base.guard import claim_outputs
from parsuite.base.results import Result, presented
from parsuite.eval.compare.paper_table import PAPER_FORMATS


class Outputs:
    """The page, tables and plots that a command was asked for. They are checked before the work starts."""

    def __init__(self, report: str | None, tables: Sequence[str] | None = None, **plots: str | None) -> None:
        self._report, self._tables = report, tables or ()
        self._plots = {kind: path for kind, path in plots.items() if path}
        for path in self._plots.values():
            require_suffix(path, PLOT_SUFFIXES)
        for path in self._tables:
            require_suffix(path, list(PAPER_FORMATS))
        if report:
            output_format(report, ("html",))
        claim_outputs(report, *self._tables, *self._plots.values())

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


def show(result: Result, format: str) -> None:
    write_text("-", [result.render(format)])
    if format == "csv":  # it has no room for these
        for note in presented(result).notes + presented(result).conclusions:
            logging.getLogger(__name__).info("%s", note)
