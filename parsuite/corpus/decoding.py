"""From a file of any compression, encoding and line ending to blocks of text."""

import codecs
import io
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from itertools import chain
from pathlib import Path
from typing import IO, Any

import webencodings
from xopen import xopen

from parsuite.base.files import name_of_file
from parsuite.base.guard import note_input
from parsuite.errors import InputError, UsageError

STANDARD_INPUT = "standard input"

File = Path | IO[Any]

_BLOCK_BYTES = 1 << 18
_JOINED_MARKS = re.compile("(?<![^\r\n])\ufeff+")


def display_name(file: File) -> str:
    return STANDARD_INPUT if str(file) == "-" else name_of_file(file)


def text_blocks(file: File, encoding: str | None = None) -> Iterator[str]:
    """Yield the file's text, with `\\n` for every line ending. Blocks may end anywhere."""
    return normalised(raw_blocks(file, encoding))


def raw_blocks(file: File, encoding: str | None = None, errors: str = "strict") -> Iterator[str]:
    """Yield the file's text with its own line endings, but without its byte-order mark."""
    return decoded(byte_blocks(file, display_name(file)), display_name(file), encoding, errors)


def byte_blocks(file: File, name: str) -> Iterator[bytes]:
    """Yield the file's bytes, decompressed. A file that is open for text gives UTF-8 with its mark."""
    note_input(file)
    file = sys.stdin.buffer if str(file) == "-" else file
    try:
        with file.open("rb") if isinstance(file, Path) else nullcontext(file) as opened:
            if isinstance(opened.read(0), str):
                encoder = codecs.getincrementalencoder("utf-8-sig")()
                while text := opened.read(_BLOCK_BYTES):
                    yield encoder.encode(str(text))
            else:
                stream = xopen(io.BufferedReader(_Nameless(opened)), "rb", threads=0)
                yield from iter(lambda: stream.read(_BLOCK_BYTES), b"")
    except UnicodeError as error:
        raise InputError(f"{name} is not valid text ({error}). Open it with its own encoding.") from error
    except io.UnsupportedOperation as error:
        raise InputError(f"{name} is not open for reading. Give its path.") from error
    except Exception as error:  # each decompressor has errors of its own
        if isinstance(error, OSError) and error.strerror:
            raise InputError(f"Cannot read {name}: {error.strerror}. Check the path.") from error
        raise InputError(f"{name}: the compressed data is damaged or cut short. Get it again.") from error


def decoded(blocks: Iterable[bytes], name: str, encoding: str | None, errors: str = "strict") -> Iterator[str]:
    """A byte-order mark outranks the `encoding`, which may be meant for the command's other files."""
    try:
        "a".encode(encoding := encoding or "utf-8")
    except (LookupError, UnicodeError):
        raise UsageError(f"Unknown encoding {encoding!r}. Try utf-8, cp1252 or latin-1.") from None
    line, newlines = 1, io.IncrementalNewlineDecoder(None, translate=True)
    decoder = webencodings.IncrementalDecoder(webencodings.Encoding(encoding, codecs.lookup(encoding)), errors)
    try:
        for number, data in enumerate(chain(blocks, [b""])):
            text = decoder.decode(data, final=not data)
            if not number:
                _refuse_binary(text, name)
            yield text
            line += newlines.decode(text).count("\n")
    except UnicodeDecodeError as error:
        used = decoder.encoding.codec_info.name
        _refuse_binary(error.object.decode(used, "replace"), name)
        line += newlines.decode(error.object[: error.start].decode(used, "replace"), True).count("\n")
        raise InputError(
            f"{name}:{line}: byte 0x{error.object[error.start]:02X} is not valid {used.upper()}. "
            "Name the file's encoding, for example --encoding cp1252 or --encoding latin-1. "
            "If other inputs are in UTF-8, convert this one instead."
        ) from error
    except UnicodeError as error:
        raise InputError(f"{name}: {error}. Name its byte order, as in --encoding utf-16-le.") from error


def normalised(blocks: Iterable[str], *, keep_marks: bool = False) -> Iterator[str]:
    """Make each line ending `\\n`, and drop the byte-order marks that joined files have at the start of a line."""
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    for block in blocks:
        yield newlines.decode(_JOINED_MARKS.sub("", block) if "\ufeff" in block and not keep_marks else block)
    if last := newlines.decode("", final=True):
        yield last


def with_marks_as_spaces(text: str) -> str:
    """Return a text that is as long, with spaces for the marks that `normalised` drops."""
    return _JOINED_MARKS.sub(lambda marks: " " * len(marks[0]), text) if "\ufeff" in text else text


def numbered_lines(blocks: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Yield the lines that are not blank, with their numbers."""
    number, unfinished = 1, ""
    for block in blocks:
        *lines, unfinished = (unfinished + block).split("\n")
        yield from ((at, line) for at, line in enumerate(lines, number) if line.strip())
        number += len(lines)
    if unfinished.strip():
        yield number, unfinished


class _Nameless(io.RawIOBase):
    """A stream without its name, as xopen would trust a suffix over the content."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._stream.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)


def _refuse_binary(text: str, name: str) -> None:
    """Text may hold a stray control character; binary data is full of them."""
    start = text[:4096]
    if start.startswith("PK\x03\x04") and "parsuite.json" in start[:64]:
        raise InputError(f"{name} is a saved model, not text. Give it where the command takes one, as with --model.")
    if text.startswith(("%PDF-", "PK\x03\x04")) or len(re.findall("[\x00-\x08\x0e-\x1a\x1c-\x1f]", start)) > max(
        8, len(start) // 20
    ):
        raise InputError(
            f"{name} is a binary file, not text. Unpack an archive, and save a document as plain text. "
            "For UTF-16 without its byte-order mark, pass --encoding utf-16-le."
        )
