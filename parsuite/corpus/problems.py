"""Faults in a treebank, each with its place."""

from collections.abc import Sequence
from dataclasses import dataclass

from parsuite.errors import InputError
from parsuite.messages import counted

MAX_SENTENCE_WORDS = 100_000
MAX_DISTINCT_TAGS = 10_000
MAX_LINE_CHARACTERS = 1 << 20


@dataclass(frozen=True)
class Fault:
    """One fault in a file."""

    file: str
    line: int
    message: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.message}"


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
