"""Documents as vectors, in svmlight's format."""

import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count, islice

from parsuite.classify.documents import Document

_BATCH_LINES = 1_000
_INDEX = re.compile(r"(?<!\S)\+?([0-9]{1,20}):")
_LINE = re.compile(r"\s*(?P<label>[^\s:#]+(?!\S))?(?P<features>[^#]*)")
_VECTOR = re.compile(r"[^\s:]*(?:\s*qid:\S+)?(?:(?:^|\s+)[0-9]+:[-+]?[0-9.]+(?:[eE][-+]?[0-9]+)?)+\s*(?:#.*)?")


def are_vectors(lines: Sequence[str]) -> bool:
    rows = [line.strip() for line in lines if not line.startswith("#")]
    return 2 * sum(bool(_VECTOR.fullmatch(row)) for row in rows) >= max(1, len(rows))


def read_vectors(lines: Iterable[tuple[int, str]], name: str, invalid: Callable[[str], None]) -> Iterator[Document]:
    filled = ((f"{name}:{number}", line) for number, line in lines if not line.lstrip().startswith("#"))
    while batch := list(islice(filled, _BATCH_LINES)):
        try:
            yield from _documents(batch)
        except ValueError:  # scikit-learn names no line
            for place, line in batch:
                try:
                    yield from _documents([(place, line)])
                except ValueError:
                    invalid(f"{place}: expected one label, and then INDEX:NUMBER once for each index. Mend it")


def _documents(batch: Sequence[tuple[str, str]]) -> list[Document]:
    """Labels and indices are only names here, and scikit-learn takes them only as small, sorted numbers."""
    from sklearn.datasets import load_svmlight_file

    parts = [_LINE.match(line).groups("") for _, line in batch]  # type: ignore[union-attr]
    text = "".join(f"0 {_renumbered(features)}\n" for _, features in parts)
    matrix, _ = load_svmlight_file(io.BytesIO(text.encode()), zero_based=True)
    documents = []
    for (place, _), (label, features), start, end in zip(batch, parts, matrix.indptr, matrix.indptr[1:], strict=False):
        names = (str(int(index)) for index in _INDEX.findall(features))
        values = dict(zip(names, matrix.data[start:end].tolist(), strict=True))
        if len(values) < end - start or not all(abs(value) < 1e30 for value in values.values()) or "," in label:
            raise ValueError
        documents.append(Document(values, plain_number(label) or None, place=place))
    return documents


def plain_number(label: str) -> str:
    """`+1` and `1.0` are the class `1`. Any other label stays."""
    return str(int(float(label))) if re.fullmatch(r"[-+]?[0-9]{1,9}(\.0*)?", label) else label


def _renumbered(features: str) -> str:
    numbers = count()
    return _INDEX.sub(lambda _: f"{next(numbers)}:", features)
