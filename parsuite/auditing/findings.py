"""What an audit finds, and how that prints."""

from dataclasses import dataclass
from typing import Any

from parsuite.base.messages import counted
from parsuite.base.results import Cell, Figure, Result, Table
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.universal import feature_values


@dataclass(frozen=True)
class Suspect:
    """A cell that may be wrong. `id` is the word's number. `sent_id` is the sentence's id, or else its number.

    `score` is from 0 to 1: the estimated chance that `proposed` is right and `found` a slip.

    Attributes:
        file, line: Where the word stands.
        column: The column of the cell.
        form: The word.
    """

    sent_id: str
    id: int
    line: int
    column: str
    found: str
    proposed: str
    score: float
    file: str
    form: str
    _sentence: int


@dataclass(frozen=True, repr=False)
class Audit(Result):
    """What `parsuite.audit` returns. The `suspects` are the likeliest errors, first to last.

    Attributes:
        words: How many words were judged.
        settings: The options that gave this result.
    """

    suspects: list[Suspect]
    words: int
    settings: dict[str, Any]
    _treebank: Sentences

    def _tables(self) -> list[Table]:
        rows: list[list[Cell]] = [
            [
                f"{each.file}:{each.line}",
                each.sent_id,
                each.id,
                each.form,
                each.column.upper(),
                *contrast(self, each),
                Figure(each.score, ".3f"),
            ]
            for each in self.suspects
        ]
        return [Table(["place", "sent_id", "id", "word", "column", "found", "proposed", "score"], rows)]

    def _notes(self) -> list[str]:
        return [
            f"{counted(len(self.suspects), 'suspect')} among {counted(self.words, 'word')}. Each was judged by models "
            "that were trained on the other sentences. A rare construction can look like a slip, so check each one."
        ]


def contrast(audit: Audit, suspect: Suspect) -> tuple[str, ...]:
    """Return what stands and what is proposed, as a reader wants them: a head with its word, a feature alone."""
    both = suspect.found, suspect.proposed
    if suspect.column == "head":
        treebank = audited_treebank(audit)
        before = treebank.offsets[sentence_number(suspect)] - 1
        forms = (treebank["form"][before + int(head)] if int(head) else "(root)" for head in both)
        return tuple(map("{} {}".format, both, forms))
    if suspect.column == "feats":
        found, proposed = ({f"{name}={value}" for name, value in feature_values(each).items()} for each in both)
        return "|".join(found - proposed) or "–", "|".join(proposed - found) or "–"
    return both


def audited_treebank(audit: Audit) -> Sentences:
    return audit._treebank  # noqa: SLF001 (a public field would be promised to users, and be in the JSON)


def sentence_number(suspect: Suspect) -> int:
    return suspect._sentence  # noqa: SLF001
