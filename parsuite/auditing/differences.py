"""What `audit --against` returns."""

from collections.abc import Iterator
from dataclasses import astuple, dataclass

from parsuite.base.messages import counted, shortened
from parsuite.base.results import Cell, Result, Table

_SHOWN_CHARACTERS = 50


@dataclass(frozen=True)
class ConventionExample:
    """A context with a passage from each treebank. A label that only one has lacks the other's.

    Attributes:
        context: The words that both passages share.
        place: The file and line in the treebank.
        text: The passage there.
        other_place: The file and line in the other treebank.
        other_text: The passage there.
    """

    context: str
    place: str | None
    text: str | None
    other_place: str | None
    other_text: str | None


@dataclass(frozen=True)
class ConventionDifference:
    """Where the treebank has `found`, in so many `words`, the other has `other`, in `other_words`.

    `column` is a column's name, or `tokens`. For a label that one of them never uses, its side is None.
    All differences in the subtypes of relations are one, whose sides list those subtypes.

    Attributes:
        examples: Contexts that show the difference.
    """

    column: str
    found: str | None
    other: str | None
    words: int
    other_words: int
    examples: list[ConventionExample]


@dataclass(frozen=True, repr=False)
class Conventions(Result):
    """What `parsuite.audit` returns with `against`. The largest `differences` come first, of so many in `total`.

    The columns `not_compared` are those that only one of the treebanks has.

    Attributes:
        treebank: The name of the audited treebank.
        other: The name of the one that it is set against.
    """

    treebank: str
    other: str
    differences: list[ConventionDifference]
    total: int
    not_compared: list[str]

    def _tables(self) -> list[Table]:
        rows: list[list[Cell]] = [
            [
                each.column.upper(),
                *(shortened(each.found or "never", _SHOWN_CHARACTERS), each.words),
                *(shortened(each.other or "never", _SHOWN_CHARACTERS), each.other_words),
                shortened("; ".join(example.context for example in each.examples), _SHOWN_CHARACTERS),
                *(each.examples[0].place or "", each.examples[0].other_place or ""),
            ]
            for each in self.differences
        ]
        header = ["column", "here", "words", "there", "words", "commonest in", "example here", "example there"]
        return [Table(header, rows)]

    def _parts(self) -> Iterator[tuple[str, Result]]:
        yield "Examples", _Examples(self.differences)

    def _notes(self) -> list[str]:
        shown = (
            f", of which these are the {len(self.differences):,} largest" if len(self.differences) < self.total else ""
        )
        return [
            f"`here` means {self.treebank}, and `there` {self.other}. Found {counted(self.total, 'difference')}{shown}."
            " Some may come from the kind of text, not from the annotators: read the examples.",
            *(f"Only one of them has {name.upper()}, so that is not compared." for name in self.not_compared),
        ]


@dataclass(frozen=True, repr=False)
class _Examples(Result):
    differences: list[ConventionDifference]

    def _tables(self) -> list[Table]:
        return [
            Table(
                ["context", "place here", "text", "place there", "text"],
                [[cell or "" for cell in astuple(example)] for example in each.examples],
                f"{each.column.upper()}: {each.found or 'never'} here, {each.other or 'never'} there",
            )
            for each in self.differences
        ]
