"""What surrounds the words of a sentence."""

import functools
import re
from collections.abc import Iterator
from typing import NamedTuple


class Insert(NamedTuple):
    """A line among the words that is no word: a multiword token, an empty node or a stray comment."""

    words_before: int
    id: str
    form: str
    line: str


class Text(NamedTuple):
    """One of many, such as a table's cell. `line` is its place in a file, and `row` its number among the file's texts.

    `kept` has the cells of its row that are to be written beside its words.
    """

    id: str
    content: str
    line: int
    row: int
    domain: str = ""
    kept: tuple[str, ...] = ()


class Frame(NamedTuple):
    """`line` is the number of the first line after the comments.

    A sentence from one of many texts has that `text`, without its content. One that was cut from raw text has
    as `doubts` the errors of words and of sentence ends that its segmenter expects.
    """

    comments: tuple[str, ...]
    inserts: tuple[Insert, ...]
    file: str
    line: int
    line_per_word: bool = True
    text: Text | None = None
    doubts: tuple[float, float] | None = None

    def line_of(self, word: int) -> int:
        if not self.line_per_word:
            return self.line
        return self.line + word + sum(insert.words_before <= word for insert in self.inserts)

    def comment(self, key: str) -> str | None:
        """Return the value of the first `# key = value`, in any letter case."""
        found = _comment_pattern(key).search("\n" + "\n".join(self.comments))
        return found[1] if found else None

    def comment_line(self, key: str) -> int:
        """Return the line of a comment that it has."""
        at = next(at for at, line in enumerate(self.comments) if _comment_pattern(key).match("\n" + line))
        return self.line - len(self.comments) + at

    def multiword_tokens(self) -> Iterator[tuple[int, int, str]]:
        """Yield the start and end of each token's words, counted from 0, and its form."""
        for insert in self.inserts:
            if "-" in insert.id:
                yield insert.words_before, int(insert.id.partition("-")[2]), insert.form

    def without_empty_nodes(self) -> "Frame":
        return self._replace(inserts=tuple(insert for insert in self.inserts if "." not in insert.id))


@functools.cache
def _comment_pattern(key: str) -> re.Pattern[str]:
    return re.compile(rf"\n#[ \t]*{re.escape(key)}[ \t]*=[ \t]*(.*\S)", re.IGNORECASE)
