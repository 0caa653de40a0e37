"""Columns back into lines."""

from collections.abc import Sequence

from parsuite.corpus.conll.layout import DECLARATION, RAGGED, Layout
from parsuite.corpus.frame import Frame, Insert


def format_sentences(cells: list[list[str]], offsets: list[int], frames: Sequence[Frame], layout: Layout) -> str:
    """Return the sentences as text, for cells[column][word]."""
    words = list(map("\t".join, zip(*cells, strict=True)))
    lines: list[str] = []
    for frame, start, end in zip(frames, offsets, offsets[1:], strict=False):
        lines += frame.comments
        done = start
        for insert in frame.inserts:
            lines += words[done : start + insert.words_before]
            lines.append(_fitted(insert, layout))
            done = start + insert.words_before
        lines += words[done:end]
        lines.append("")
    text = "\n".join(lines) + "\n"
    if "global.columns" in text:
        text = "\n".join(_redeclared(line, layout) for line in lines) + "\n"
    return text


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
