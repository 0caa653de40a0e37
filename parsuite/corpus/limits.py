"""Refusing, before it fills the memory, text that is far larger than any real file of its kind."""

from collections.abc import Iterable, Iterator

from parsuite.errors import InputError

LONGEST_ROW = 30_000_000  # characters; ten long novels
LARGEST_WHOLE_FILE = 250_000_000  # characters, of a file that cannot be streamed


def with_short_lines(blocks: Iterable[str], name: str, longest: int, remedy: str) -> Iterator[str]:
    """Pass the blocks on, up to the end of one in which a line has grown beyond so many characters."""
    line, length = 1, 0
    for block in blocks:
        end = max(block.rfind("\n"), block.rfind("\r"))
        line, length = line + block.count("\n"), length + len(block) if end < 0 else len(block) - end - 1
        if length > longest:
            raise InputError(f"{name}:{line}: this line has over {longest:,} characters. {remedy}")
        yield block


def whole_text(blocks: Iterable[str], name: str, remedy: str, most: int | None = None) -> str:
    kept, length, most = [], 0, most or LARGEST_WHOLE_FILE
    for block in blocks:
        kept.append(block)
        if (length := length + len(block)) > most:
            raise InputError(f"{name} has over {most:,} characters. {remedy}")
    return "".join(kept)
