"""Faults in a treebank, each with its place."""

from collections.abc import Sequence
from dataclasses import dataclass

from parsuite.base.messages import counted, excerpt
from parsuite.corpus.frame import Frame
from parsuite.errors import InputError

MAX_SENTENCE_WORDS = 100_000
MAX_DISTINCT_TAGS = 10_000
MAX_LINE_CHARACTERS = 1 << 20


@dataclass(frozen=True)
class Fault:
    """One fault in a file. `sent_id` is that of its sentence, if it has one."""

    file: str
    line: int
    message: str
    sent_id: str | None = None

    @classmethod
    def at(cls, frame: Frame, word: int, message: str) -> "Fault":
        return cls(frame.file, frame.line_of(word), message, frame.comment("sent_id"))

    def __str__(self) -> str:
        sentence = f" (sent_id {excerpt(self.sent_id, 100)})" if self.sent_id else ""
        return f"{self.file}:{self.line}: {self.message}{sentence}"


class TreebankError(InputError):
    """Sentences are invalid. `problems` lists every fault."""

    def __init__(self, problems: Sequence[Fault]) -> None:
        super().__init__(problems)
        self.problems = tuple(problems)

    def __str__(self) -> str:
        if len(self.problems) == 1:
            return f"{self.problems[0]} Fix it, or pass --skip-invalid."
        remedy = f"{counted(len(self.problems), 'problem')}. Fix them, or pass --skip-invalid."
        return "\n".join([*map(str, self.problems), remedy])


def sentence_too_long(file: str, line: int, cause: str) -> InputError:
    return InputError(f"{file}:{line}: this sentence has more than {MAX_SENTENCE_WORDS:,} words. {cause}")
