"""From a file of any compression, encoding and line ending to blocks of text."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any

from parsuite.errors import InputError, UsageError
from parsuite.files import name_of_file

STANDARD_INPUT = "standard input"

File = Path | IO[Any]

_BLOCK_BYTES = 1 << 18
_DECOMPRESSORS: dict[bytes, Any] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9](1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
}
_BYTE_ORDER_MARKS = {  # UTF-32's mark begins with UTF-16's, so it comes first
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}
_JOINED_MARKS = re.compile("(?<![^\r\n])\ufeff+")
_BINARY_SIGNATURES = (b"%PDF-", b"PK\x03\x04", b"\x89PNG", b"\xff\xd8\xff", b"\x28\xb5\x2f\xfd")


def display_name(file: File) -> str:
    return STANDARD_INPUT if str(file) == "-" else name_of_file(file)


def text_blocks(file: File, encoding: str | None = None) -> Iterator[str]:
    """Yield the file's text, with `\\n` for every line ending. Blocks may end anywhere."""
    return normalised(raw_blocks(file, encoding))


def normalised(
    blocks: Iterable[str], listener: Callable[[str], None] | None = None, *, keep_marks: bool = False
) -> Iterator[str]:
    """Make each line ending `\\n`, and drop the byte-order marks that joined files have at the start of a line.

    The `listener` is first given each block as it is, with spaces for the marks that are dropped.
    """
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    for block in blocks:
        has_marks = "\ufeff" in block and not keep_marks
        if listener:
            listener(_JOINED_MARKS.sub(lambda marks: " " * len(marks[0]), block) if has_marks else block)
        yield newlines.decode(_JOINED_MARKS.sub("", block) if has_marks else block)
    if last := newlines.decode("", final=True):
        yield last


def raw_blocks(file: File, encoding: str | None = None, errors: str = "strict") -> Iterator[str]:
    """Yield the file's text with its own line endings, but without its byte-order mark."""
    name = display_name(file)
    try:
        with ExitStack() as stack:
            if isinstance(file, Path):
                file = sys.stdin.buffer if str(file) == "-" else stack.enter_context(file.open("rb"))
            if isinstance(file.read(0), str):
                yield from _text_of(file, name)
            else:
                yield from _decoded(_decompressed(file), name, encoding, errors)
    except (EOFError, zlib.error, lzma.LZMAError, OSError) as error:
        if isinstance(error, io.UnsupportedOperation):
            raise InputError(f"{name} is not open for reading. Give its path.") from error
        if isinstance(error, OSError) and error.strerror:
            raise InputError(f"Cannot read {name}: {error.strerror}. Check the path.") from error
        raise InputError(f"{name}: the compressed data is damaged or cut short. Get it again.") from error


def numbered_lines(
    blocks: Iterable[str], check: Callable[[int, str], None] = lambda number, line: None
) -> Iterator[tuple[int, str]]:
    """Yield the lines that are not blank, with their numbers.

    `check` sees each line that is still unfinished at the end of a block, and can refuse one that is too long.
    """
    number, unfinished = 1, ""
    for block in blocks:
        *lines, unfinished = (unfinished + block).split("\n")
        yield from ((at, line) for at, line in enumerate(lines, number) if line.strip())
        number += len(lines)
        check(number, unfinished)
    if unfinished.strip():
        yield number, unfinished


class _Rewound(io.RawIOBase):
    """A stream with its first bytes put back, as a pipe cannot seek."""

    def __init__(self, start: bytes, rest: IO[bytes]) -> None:
        self._start, self._rest = start, rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._start[: len(buffer)] or self._rest.read(len(buffer))
        self._start = self._start[len(data) :]
        buffer[: len(data)] = data
        return len(data)


def _decompressed(stream: IO[bytes]) -> IO[bytes]:
    start = stream.read(10)
    whole = io.BufferedReader(_Rewound(start, stream))
    for signature, decompress in _DECOMPRESSORS.items():
        if re.match(signature, start):
            return decompress(whole)
    return whole


def _text_of(file: IO[Any], name: str) -> Iterator[str]:
    try:
        while text := file.read(_BLOCK_BYTES):
            yield text.encode().decode()
    except UnicodeError as error:
        raise InputError(f"{name} is not valid text ({error}). Open it with its own encoding.") from error


def _decoded(stream: IO[bytes], name: str, encoding: str | None, errors: str) -> Iterator[str]:
    data = stream.read(_BLOCK_BYTES)
    encoding = _choose_encoding(data, name, encoding)
    decoder = codecs.getincrementaldecoder(encoding)(errors)
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    line, at_start = 1, True
    while True:
        try:
            text = decoder.decode(data, final=not data)
        except UnicodeDecodeError as error:
            line += newlines.decode(error.object[: error.start].decode(encoding, "replace"), True).count("\n")
            raise InputError(
                f"{name}:{line}: byte 0x{error.object[error.start]:02X} is not valid {encoding.upper()}. "
                "Name the file's encoding, for example --encoding cp1252 or --encoding latin-1."
            ) from error
        if at_start and _looks_binary(text):
            raise _binary_error(name)
        yield text.removeprefix("\ufeff") if at_start else text
        if not data:
            return
        line, at_start = line + newlines.decode(text).count("\n"), False
        data = stream.read(_BLOCK_BYTES)


def _choose_encoding(start: bytes, name: str, requested: str | None) -> str:
    """A byte-order mark outranks the request, which may be meant for the command's other files."""
    if requested:
        try:
            "a".encode(requested)
        except (LookupError, UnicodeError):
            raise UsageError(f"Unknown encoding {requested!r}. Try utf-8, cp1252 or latin-1.") from None
    if start.startswith(_BINARY_SIGNATURES):
        raise _binary_error(name)
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if start.startswith(mark):
            return encoding
    if requested and codecs.lookup(requested).name != "utf-16":
        return requested
    even, odd = start[0::2].count(0), start[1::2].count(0)
    if requested or (max(even, odd) > len(start) // 20 and max(even, odd) > 10 * min(even, odd)):
        return "utf-16-le" if odd > even else "utf-16-be"
    if _looks_binary(start[:4096].decode("latin-1")):
        raise _binary_error(name)
    return "utf-8"


def _looks_binary(text: str) -> bool:
    """Text may hold a stray control character; binary data is full of them."""
    start = text[:4096]
    controls = len(re.findall("[\x00-\x08\x0e-\x1a\x1c-\x1f]", start))
    return controls > 8 and controls > len(start) // 20


def _binary_error(name: str) -> InputError:
    return InputError(
        f"{name} is a binary file, not text. Unpack an archive, and save a document as plain text or a table as CSV."
    )
