"""Which columns a CoNLL file has, and in what order."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from parsuite.errors import InputError

CONLLU_NAMES = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
_CONLLX_NAMES = (*CONLLU_NAMES[:8], "phead", "pdeprel")
_CONLL09_NAMES = (
    *("id", "form", "lemma", "plemma", "upos", "ppos", "feats", "pfeat"),
    *("head", "phead", "deprel", "pdeprel"),
)
_SYNONYMS = {"cpostag": "upos", "upostag": "upos", "postag": "xpos", "xpostag": "xpos", "feat": "feats"}

DECLARATION = re.compile(r"#\s*global\.columns\s*=(.*)")
WORD_ID = re.compile(r"[0-9]+([-.][0-9]+)?")


@dataclass(frozen=True)
class Layout:
    """`conllx` marks the older format, whose labels and features have no universal part."""

    names: tuple[str, ...] = CONLLU_NAMES
    conllx: bool = False
    declared: bool = False

    def including(self, needed: Sequence[str]) -> "Layout":
        """Return this layout, widened just enough to hold the `needed` columns."""
        missing = [name for name in needed if name not in self.names]
        if not missing:
            return self
        if not self.declared and self.names == CONLLU_NAMES[: len(self.names)]:
            return replace(self, names=CONLLU_NAMES[: max(map(CONLLU_NAMES.index, missing)) + 1])
        return replace(self, names=(*self.names, *missing))


def declared_layout(declaration: str, place: str) -> Layout:
    """Read the names after `# global.columns =`."""
    names = tuple(_SYNONYMS.get(name, name) for name in declaration.lower().split())
    if "form" not in names or len(set(names)) < len(names):
        raise InputError(f"{place}: global.columns must name FORM, and no column twice. Fix that line.")
    return Layout(names, declared=True)


def guess_layout(lines: Sequence[str], conllx: bool | None = None) -> Layout:
    """Infer the layout of a file that does not declare it, from its first lines."""
    rows = [line.split("\t") if "\t" in line else line.split() for line in lines]
    rows = [row for row in rows if row and row[0].isdecimal()]
    if not rows:
        return Layout()
    width = _usual_width(rows)
    rows = [row for row in rows if len(row) >= width]
    if width >= 12 and all(row[8].isdecimal() and not row[6].isdecimal() for row in rows):
        names, conllx = _CONLL09_NAMES, True
    else:
        if conllx is None:
            conllx = not _shows_conllu(lines) and _shows_conllx(rows)
        names = _CONLLX_NAMES if conllx and not _has_misc(rows) else CONLLU_NAMES  # type: ignore[assignment]
    if width == len(names) + 1 and "misc" not in names and all("Conf=" in row[width - 1] for row in rows):
        return Layout((*names, "misc"), conllx)  # where parsuite put its confidences
    further = tuple(f"column {number}" for number in range(len(names) + 1, width + 1))
    return Layout((*names, *further)[:width], conllx)


def _usual_width(rows: list[list[str]]) -> int:
    """Empty cells at the end are stray tabs, unless they fill the usual ten columns."""
    widths: Counter[int] = Counter()
    for row in rows:
        filled = len(row)
        while not row[filled - 1].strip():
            filled -= 1
        widths[max(filled, 10) if len(row) >= 10 else filled] += 1
    return max(2, max(widths, key=lambda width: (widths[width], width == 10)))


def _shows_conllu(lines: Sequence[str]) -> bool:
    return any(re.match(r"#\s*(sent_id|text)\s*=|[0-9]+[-.][0-9]+\s", line) for line in lines)


def _shows_conllx(rows: list[list[str]]) -> bool:
    """Look for positional features, PHEAD, or a root that is not labelled `root`."""
    for row in rows:
        feats, head, deprel, phead = (cell.strip() or "_" for cell in (row + ["_"] * 9)[5:9])
        if (feats != "_" and "=" not in feats) or phead.isdecimal():
            return True
        if head == "0" and deprel not in ("root", "_"):
            return True
    return False


def _has_misc(rows: list[list[str]]) -> bool:
    return any(len(row) >= 10 and "=" in row[9] for row in rows)
