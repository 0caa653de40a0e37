"""Columns back into lines."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from parsuite.corpus.column import Column
from parsuite.corpus.conll.layout import DECLARATION, RAGGED, Layout
from parsuite.corpus.frame import Frame, Insert


def format_sentences(columns: Sequence[Column], offsets: list[int], frames: Sequence[Frame], layout: Layout) -> str:
    """Return the sentences as text. Each distinct cell gets its tab once, and then all are joined at one go."""
    cells = np.empty((offsets[-1] + 1, len(columns)), object)
    cells[-1] = ""
    for at, column in enumerate(columns):
        column = column.compact() if len(column.values) > len(column) else column
        end = "\t" if at + 1 < len(columns) else "\n"
        cells[:-1, at] = np.array([value + end for value in column.values], object)[column.codes]
    lines_before: defaultdict[int, list[str]] = defaultdict(list)  # by the word
    for frame, start, stop in zip(frames, offsets, offsets[1:], strict=False):
        lines_before[start] += frame.comments
        for insert in frame.inserts:
            lines_before[start + insert.words_before].append(_fitted(insert, layout))
        lines_before[stop].append("")
    others = ["\n".join([*lines, ""]) for lines in lines_before.values()]
    if "global.columns" in "".join(others):
        others = ["".join(_redeclared(line, layout) + "\n" for line in lines) for lines in lines_before.values()]
    words = list(lines_before)
    cells[words, 0] = np.array(others, object) + cells[words, 0]
    return "".join(cells.ravel().tolist())


def declaration_before(layout: Layout, previous: Layout | None) -> str:
    """Return the line that declares a batch's columns where they change, or else nothing."""
    is_needed = layout.declared if previous is None else layout.names != previous.names
    return declaration_for(layout) + "\n" if is_needed else ""


def declaration_for(layout: Layout) -> str:
    return (
        "# global.columns = "
        + " ".join(name.replace(" ", "") for name in layout.names).upper()
        + RAGGED * layout.ragged
    )


def _fitted(insert: Insert, layout: Layout) -> str:
    """Give a token's or empty node's line as many cells as the words have now."""
    width = len(layout.names)
    if not insert.id or layout.ragged or insert.line.count("\t") == width - 1:
        return insert.line
    return "\t".join((insert.line.split("\t") + ["_"] * width)[:width])


def _redeclared(line: str, layout: Layout) -> str:
    """Keep `# global.columns` true when columns were added or corpora were joined."""
    found = DECLARATION.match(line)
    if found and not (layout.declared and len(found[1].split()) == len(layout.names)):
        return declaration_for(layout)
    return line
