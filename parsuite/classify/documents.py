"""Documents to classify, and their terms."""

import functools
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, overload

import numpy as np
from scipy import sparse

from parsuite.base.arrays import Doubles, Longs, offsets_of, owners_of
from parsuite.base.messages import counted, excerpt, suggestion
from parsuite.corpus.column import Column
from parsuite.errors import InputError
from parsuite.words.normal import plain_text, without_digits

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # each letter is a term


class Document(NamedTuple):
    """`content` is a text, or a value for each named feature. `place` is its file, and perhaps its line.

    Attributes:
        label: Its class, if that is known.
        domain: Its domain, if it has one.
        id: The name under which its prediction is written.
    """

    content: str | dict[str, float]
    label: str | None = None
    domain: str | None = None
    id: str | None = None
    place: str = "the given documents"


class Terms(NamedTuple):
    """Document `i` has the `names[offsets[i]:offsets[i + 1]]`, in their order. `values` is None for text."""

    names: Column
    offsets: Longs
    values: Doubles | None

    def without_digits(self) -> "Terms":
        """Put 0 for any digit of a text, as the classifiers of format 1 expect."""
        return self._replace(names=self.names.map(without_digits)) if self.values is None else self

    def counts(self, vocabulary: Sequence[str]) -> sparse.csr_array:
        """Return [document, term of the vocabulary]. Other terms are dropped."""
        columns = self.names.codes_in(vocabulary)
        known = columns >= 0
        values = np.ones(np.count_nonzero(known)) if self.values is None else self.values[known]
        places = owners_of(self.offsets)[known], columns[known]
        return sparse.csr_array((values, places), shape=(len(self.offsets) - 1, len(vocabulary)))


@dataclass(frozen=True, repr=False, eq=False)
class Documents(Sequence[Document]):
    """An immutable sequence of documents. Get one from `parsuite.classify.read`."""

    _items: tuple[Document, ...]

    @property
    def labels(self) -> list[str | None]:
        return [each.label for each in self._items]

    def in_domains(self, *names: str) -> "Documents":
        """Return the documents of these domains.

        Args:
            names: The domains to keep.
        """
        return Documents(tuple(chosen_by_domain(self._items, only=names)))

    def outside_domains(self, *names: str) -> "Documents":
        """Return the documents of all other domains.

        Args:
            names: The domains to leave out.
        """
        return Documents(tuple(chosen_by_domain(self._items, without=names)))

    def __len__(self) -> int:
        return len(self._items)

    @overload
    def __getitem__(self, index: int) -> Document: ...
    @overload
    def __getitem__(self, index: slice) -> "Documents": ...
    def __getitem__(self, index: int | slice) -> "Document | Documents":
        return Documents(self._items[index]) if isinstance(index, slice) else self._items[index]

    def __repr__(self) -> str:
        return f"<{counted(len(self), 'document')}, with {counted(len(set(self.labels) - {None}), 'label')}>"

    @functools.cached_property
    def _terms(self) -> Terms:
        first = isinstance(self._items[0].content, str) if self._items else True
        if odd := next((each for each in self._items if isinstance(each.content, str) != first), None):
            raise InputError(
                f"{odd.place} and {self._items[0].place} are not both texts or both vectors. Give one kind."
            )
        contents = [each.content for each in self._items]
        lists = [terms_of(each) if isinstance(each, str) else list(each) for each in contents]
        values = np.array(
            [value for each in contents if not isinstance(each, str) for value in each.values()], np.float64
        )
        names, offsets = Column.of([name for each in lists for name in each]), offsets_of(list(map(len, lists)))
        return Terms(names, offsets, None if first else values)


def chosen_by_domain(
    documents: Iterable[Document], *, only: Collection[str] = (), without: Collection[str] = ()
) -> Iterator[Document]:
    """A name that no document has is an error, at the end: misspelt, it would let test documents into training."""
    seen: dict[str, bool] = {}
    for each in documents:
        domain = domain_of(each) if only or without else ""
        if seen.setdefault(domain, domain not in without and (domain in only or not only)):
            yield each
    if unknown := next((name for name in (*only, *without) if name not in seen), None):
        raise InputError(f"No document has the domain {excerpt(unknown)}. {suggestion(unknown, sorted(seen))}")
    if seen and not any(seen.values()):
        raise InputError("No documents are left, as every domain is left out. Keep one.")


def domain_of(document: Document) -> str:
    if document.domain is None:
        raise InputError(
            f"{document.place} has no domain. Give one input for each domain, a column `domain` (or "
            "--domain-column), or folders CLASS/DOMAIN."
        )
    return document.domain


def terms_of(text: str) -> list[str]:
    """Return the words and emoji in lower case. Saved classifiers depend on this."""
    return _term_pattern(text.isascii()).findall(plain_text(text).lower())


@functools.cache
def _term_pattern(is_ascii: bool) -> re.Pattern[str]:
    if is_ascii:
        return re.compile("[a-z0-9]+")
    marks = "".join(chr(code) for code in range(0x300, 0x3000) if unicodedata.category(chr(code))[0] == "M")
    return re.compile(f"[{_UNSPACED}\u2600-\u27bf\U0001f300-\U0001faff]|(?:[^\\W_{_UNSPACED}]|[{marks}])+")


def terms_in(documents: Documents) -> Terms:
    return documents._terms  # noqa: SLF001 (a public attribute would be promised to users)
