"""Sentences as trees to look at, with their differences from gold marked."""

from collections.abc import Sequence
from dataclasses import dataclass

from parsuite.base.files import DRAWING_SUFFIXES, PathLike, require_suffix, write_text
from parsuite.report.tree_svg import as_svg
from parsuite.report.tree_text import as_text
from parsuite.report.tree_words import Tree


@dataclass(frozen=True, repr=False)
class Drawing:
    """What `parsuite.show` returns. It prints as text, and draws itself in a notebook."""

    _trees: Sequence[Tree]

    @property
    def text(self) -> str:
        return "\n".join(map(as_text, self._trees))

    @property
    def svg(self) -> str:
        return as_svg(self._trees)

    def save(self, path: PathLike) -> None:
        """Write an `.svg` or a `.txt` file.

        Args:
            path: The file to write, which ends in `.svg` or `.txt`.
        """
        write_text(path, [self.svg if require_suffix(path, DRAWING_SUFFIXES) == ".svg" else self.text])

    def __repr__(self) -> str:
        return self.text.rstrip("\n")

    def _repr_svg_(self) -> str:
        return self.svg
