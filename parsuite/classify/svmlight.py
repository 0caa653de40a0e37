"""Documents as vectors, in svmlight's format."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from parsuite.classify.documents import Document

_LARGEST = 1e30
_WHOLE = re.compile(r"[-+]?([0-9]{1,9}(\.0*)?|[0-9]\.[0-9]{6,}e\+0[0-9])")  # the second as NumPy saves one
_VECTOR = re.compile(r"[^\s:]*(?:\s*qid:\S+)?(?:(?:^|\s+)[0-9]+:[-+]?[0-9.]+(?:[eE][-+]?[0-9]+)?)+\s*(?:#.*)?")


def are_vectors(lines: Sequence[str]) -> bool:
    rows = [line.strip() for line in lines if not line.startswith("#")]
    return 2 * sum(bool(_VECTOR.fullmatch(row)) for row in rows) >= max(1, len(rows))


def read_vectors(lines: Iterable[tuple[int, str]], name: str, invalid: Callable[[str], None]) -> Iterator[Document]:
    for number, line in lines:
        if not line.lstrip().startswith("#"):
            try:
                yield _document(line, f"{name}:{number}")
            except ValueError:
                invalid(f"{name}:{number}: expected one label, and then INDEX:NUMBER once for each index. Mend it")


def _document(line: str, place: str) -> Document:
    """Labels and indices are only names here. scikit-learn's reader takes them only as small, sorted numbers."""
    cells = line.partition("#")[0].split()
    label = cells.pop(0) if cells and ":" not in cells[0] else ""
    pairs = [cell.split(":") for cell in cells if not cell.startswith("qid:")]
    values = {str(int(index)): float(value) for index, value in pairs}
    are_sound = all(index.isdecimal() and abs(value) < _LARGEST for index, value in values.items())
    if not are_sound or len(values) < len(pairs) or "," in label:
        raise ValueError
    return Document(values, plain_number(label) or None, place=place)


def plain_number(label: str) -> str:
    """`+1` and `1.0` are the class `1`. Any other label stays."""
    return str(int(float(label))) if _WHOLE.fullmatch(label) and float(label).is_integer() else label
