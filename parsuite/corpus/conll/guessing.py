"""Telling from a file's first lines whether it is a treebank, and which columns it has."""

import re
from collections import Counter
from collections.abc import Container, Sequence
from itertools import takewhile

from parsuite.corpus.conll.layout import CONLLU_NAMES, DECLARATION, Layout
from parsuite.corpus.universal import UPOS
from parsuite.errors import InputError

Rows = list[list[str]]

_CONLLX_NAMES = (*CONLLU_NAMES[:8], "phead", "pdeprel")
_CONLL08_NAMES = ("id", "form", "lemma", "upos", "ppos", "split_form", "split_lemma", "pposs", "head", "deprel")
_CONLL09_NAMES = (
    *("id", "form", "lemma", "plemma", "upos", "ppos", "feats", "pfeat"),
    *("head", "phead", "deprel", "pdeprel"),
)
_PREDICATE_COLUMNS = {_CONLL08_NAMES: 1, _CONLL09_NAMES: 2}  # before those of the arguments, whose number varies
_HEAD = CONLLU_NAMES.index("head")
_NUMBERED = re.compile(r"\s*[0-9]+([-.][0-9]+)?\s+\S")
_TAG = re.compile(r"[!-/:-`][!-`{-~]{0,15}")
_WORD_AND_TAG = re.compile(r"(?!\w+://)\S+/[^\s/\d][^\s/]{0,15}")
_ENOUGH_LINES = 200  # of CoNLL-U, which leaves little in doubt
_MOST_TAGS_PER_WORD = 0.2  # where the tags are not in capitals


def is_conll(lines: Sequence[str], *, is_document: bool = False) -> bool:
    """Tell a treebank, even a faulty one, from text whose lines happen to start with numbers.

    A file that is named as a document may quote CoNLL-U, and counts only if it has nothing else.
    """
    if is_document and not all(line.startswith("#") or _NUMBERED.match(line) for line in lines):
        return False
    if any(DECLARATION.match(line) or re.match(r"#\s*sent_id\s*=", line) for line in lines):
        return True
    if _has_numbered_rows(lines):
        return not is_numbered_table(lines)
    has_row = any(line.count("\t") == 9 and "\t_" in line for line in lines if line[0] != "#")
    return has_row or _tags_after_words(lines) is not None


def is_numbered_table(lines: Sequence[str]) -> bool:
    """Whether rows are numbered as a sentence's words are, but show no tags, no heads and no second sentence."""
    if not _has_numbered_rows(lines) or _shows_conllu(lines):
        return False
    rows = _numbered_rows(lines)
    columns = list(zip(*rows, strict=False))
    if len(columns) < 3 or columns[0].count("1") > 1 or _head_columns(rows) or any(map(_is_sign, columns[1])):
        return False
    return not any("_" in cells or _are_universal(cells) for cells in columns[2:]) and not _are_lemmas(rows, 2, 1)


def is_tagged_text(lines: Sequence[str]) -> bool:
    """Whether the lines are sentences such as `Cats/NNS sleep/VBP`."""
    if sum(line.count("/") for line in lines) <= len(lines):
        return False
    tokens = [token for line in lines for token in line.split()]
    pairs = [token.rsplit("/", 1) for token in tokens if _WORD_AND_TAG.fullmatch(token)]
    return len(tokens) >= 2 * len(lines) and len(pairs) > 0.9 * len(tokens) and _are_tagged_words(pairs, 1)


def tag_column(tags: Sequence[str]) -> str:
    return "upos" if 2 * sum(tag in UPOS for tag in tags) > len(tags) else "xpos"


def guess_layout(lines: Sequence[str], file: str, conllx: bool | None = None) -> Layout:
    """Infer the layout that a file has until it declares one. Refuse one whose heads are in an unusual column."""
    if _shows_conllu(lines[:_ENOUGH_LINES]):
        lines = lines[:_ENOUGH_LINES]
    lines = list(takewhile(lambda line: not DECLARATION.match(line), lines))
    if not _has_numbered_rows(lines) and (tags := _tags_after_words(lines)):
        rows = [line.split() for line in lines if _is_surely_row(line)]
        names = *("form", "lemma")[:tags], tag_column([row[tags] for row in rows if len(row) > tags])
        layout = Layout(_widened(names, _usual_width(rows)))
    elif rows := _numbered_rows(lines):
        layout = _numbered_layout(lines, rows, conllx)
    else:
        return Layout()
    _check_heads(layout, [row for row in rows if len(row) >= len(layout.names)], file)
    return layout


def is_word_with_hash(line: str, layout: Layout, tags: Container[str]) -> bool:
    """Where the form comes first, `#nlp NOUN` and `# SYM` are words, but `# 1` and `# TODO` are comments.

    The `tags` are those that the file's other words have.
    """
    if layout.names[0] != "form":
        return False
    if _is_surely_row(line):
        return True
    if len(row := line.split()) != len(layout.names) or "=" in line:
        return False
    cells = dict(zip(layout.names, row, strict=True))
    form, tag = cells["form"], cells.get("upos") or cells.get("xpos", "")
    return tag in UPOS or tag in tags or (tag == "#" if form == "#" else bool(_TAG.fullmatch(tag)))


def cells_after_forms(passage: str) -> set[str]:
    return {cell for line in passage.split("\n") if _is_surely_row(line) for cell in line.split()[1:]}


def _numbered_layout(lines: Sequence[str], rows: Rows, conllx: bool | None) -> Layout:
    width = _usual_width(rows)
    if not _shows_conllu(lines) and (names := _with_predicates([row for row in rows if len(row) >= min(width, 10)])):
        fewest = max(len(names), min(map(len, rows)))
        return Layout(_widened(names, min(fewest, len(names) + _PREDICATE_COLUMNS[names])), True, ragged=True)
    rows = [row for row in rows if len(row) >= width]
    if conllx is None:
        conllx = not _shows_conllu(lines) and _shows_conllx(rows)
    names = _CONLLX_NAMES if conllx and not _has_misc(rows) else CONLLU_NAMES
    if width > len(names) and "misc" not in names and all("Conf=" in row[width - 1] for row in rows):
        return Layout((*_widened(names, width - 1), "misc"), conllx)  # where parsuite put its confidences
    return Layout(_widened(names, width), conllx)


def _with_predicates(rows: Rows) -> tuple[str, ...] | None:
    """Return the columns of CoNLL 2008 or 2009, if the rows are of one of those. They may be without heads."""
    width = min(map(len, rows), default=0)
    if width <= len(_CONLL08_NAMES) or not all(_is_head(row[8]) for row in rows):
        return None
    if 2 * sum(row[_HEAD].isdecimal() for row in rows) > len(rows):
        return None
    has_heads = any(row[8].isdecimal() or row[9].isdecimal() for row in rows)
    if 2 * sum(row[5] == row[1] for row in rows) > len(rows) or not all(_is_head(row[9]) for row in rows):
        return _CONLL08_NAMES if has_heads or _are_lemmas(rows, 5, 1) else None
    has_fourth_tag = _are_tags([row[3] for row in rows])
    return _CONLL09_NAMES if width >= len(_CONLL09_NAMES) and (has_heads or not has_fourth_tag) else None


def _check_heads(layout: Layout, rows: Rows, file: str) -> None:
    if "head" in layout.names and 2 * sum(_is_head(row[layout.names.index("head")]) for row in rows) >= len(rows):
        return
    found = [at for at in _head_columns(rows) if at > layout.names.index("form")]
    if not found:
        return
    names = [*layout.names[: layout.names.index("form") + 1]]
    for at in range(len(names), len(layout.names)):
        name = (
            "head"
            if at == found[0]
            else "deprel"
            if at == found[0] + 1
            else _likely_name(rows, at, names.index("form"))
        )
        names.append(name if name and name not in names else f"column{at + 1}")
    raise InputError(
        f"{file}: the heads seem to be in column {found[0] + 1}, where no CoNLL format has them. Name the columns in "
        f"the file's first line, for example: # global.columns = {' '.join(names).upper()}"
    )


def _likely_name(rows: Rows, column: int, form: int) -> str | None:
    cells = [row[column] for row in rows]
    if _are_lemmas(rows, column, form):
        return "lemma"
    return "feats" if any("=" in cell for cell in cells) else tag_column(cells) if _are_tags(cells) else None


def _head_columns(rows: Rows) -> list[int]:
    """Return those that hold small numbers, with a 0 for about each sentence."""
    width = min(map(len, rows), default=0)
    columns = {at: [row[at].strip() for row in rows] for at in range(1, width)}
    return [
        at
        for at, cells in columns.items()
        if all(cell.isascii() and cell.isdecimal() and len(cell) < 4 for cell in cells)
        and 0 < cells.count("0") <= (len(cells) + 1) / 2
        and max(map(int, cells)) <= len(cells)
    ]


def _has_numbered_rows(lines: Sequence[str]) -> bool:
    rows = [line for line in lines if not line.startswith("#")]
    numbered = list(filter(_NUMBERED.match, rows))
    if 2 * len(numbered) <= len(rows):
        return False
    if rows[0] != numbered[0] and rows[0].count("\t") < 6 and numbered[0].count("\t") in range(1, 6):
        return False  # a table with a heading
    if all("\t" in line for line in numbered):
        # Numbered sentences have spaces in the second cell; forms seldom do.
        return 2 * sum(" " in line.split("\t")[1].strip() for line in numbered) <= len(numbered) or all(
            line.count("\t") >= 5 for line in numbered
        )
    cells = [line.split() for line in numbered]
    return 2 * sum(len(row) >= 6 and ("_" in row or row[6:7] == ["0"]) for row in cells) > len(cells) or all(
        len(row) >= 8 and row[_HEAD].isdecimal() for row in cells
    )


def _tags_after_words(lines: Sequence[str]) -> int | None:
    """Return the column of the tags, if each line has a word, perhaps its lemma, its tag, and perhaps more."""
    rows = [line.split() for line in lines if _is_surely_row(line)]
    width = _usual_width(rows) if rows else 0
    regular = [row for row in rows if len(row) == width]
    if len(regular) < max(2, 0.95 * len(rows)):
        return None
    column = 2 if width > 2 and _are_lemmas(regular, 1, 0) else 1
    return column if _are_tagged_words(regular, column) else None


def _are_tagged_words(rows: Rows, column: int) -> bool:
    """Unless the tags are UD's, it takes some punctuation among the words to tell sentences from a list."""
    tags, signs = [row[column] for row in rows], sum(_is_sign(row[0]) for row in rows)
    return 2 * signs <= len(rows) and (_are_universal(tags) or (signs > 0 and len(set(tags)) > 1 and _are_tags(tags)))


def _are_universal(cells: Sequence[str]) -> bool:
    return tag_column(cells) == "upos" and not set(cells).isdisjoint(set(UPOS) - {"X"})


def _are_lemmas(rows: Rows, column: int, form: int) -> bool:
    return 2 * sum(row[column][:2].lower() == row[form][:2].lower() for row in rows) > len(rows)


def _is_sign(form: str) -> bool:
    return not any(map(str.isalnum, form))


def _is_surely_row(line: str) -> bool:
    return not line.startswith("#") or "\t" in line


def _are_tags(cells: Sequence[str]) -> bool:
    in_capitals = sum(bool(_TAG.fullmatch(cell)) for cell in cells) > 0.9 * len(cells) and any(map(str.isupper, cells))
    is_closed_set = 1 < len(set(cells)) <= _MOST_TAGS_PER_WORD * len(cells)
    return in_capitals or (is_closed_set and 2 * sum(cell[:1].isalpha() for cell in cells) > len(cells))


def _is_head(cell: str) -> bool:
    return cell.strip().isdecimal() or cell.strip() in ("_", "")


def _numbered_rows(lines: Sequence[str]) -> Rows:
    rows = (line.split("\t") if "\t" in line else line.split() for line in lines)
    return [row for row in rows if row and row[0].isdecimal()]


def _widened(names: tuple[str, ...], width: int) -> tuple[str, ...]:
    return (*names, *(f"column {number}" for number in range(len(names) + 1, width + 1)))[:width]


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
