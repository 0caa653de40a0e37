"""Files: their names, and writing them so that a crash leaves the old file whole."""

import errno
import hashlib
import os
import re
import secrets
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import IO, Any, TypeGuard

from parsuite.base.checks import require_choice
from parsuite.errors import OutputError, UsageError

PathLike = str | os.PathLike[str]
PathOrFile = PathLike | IO[Any]
NAMELESS = "the given file"
CHECKPOINT_SUFFIX = ".checkpoint"
CORPUS_FORMATS = ("conllu", "csv", "tsv", "jsonl", "parquet", "xlsx")
DRAWING_SUFFIXES = (".svg", ".txt")
PLOT_SUFFIXES = (".svg", ".png", ".pdf")
COMPRESSED_SUFFIXES = (".gz", ".bz2", ".xz", ".zst")
ANY_COMPRESSION = f"(?:{'|'.join(map(re.escape, COMPRESSED_SUFFIXES))})?"  # a pattern that also matches none

_CORPUS_SUFFIXES = re.compile(rf"(\.(conll[a-z]?|conllup|txt|tsv))?{ANY_COMPRESSION}$", re.IGNORECASE)
_OTHER_SUFFIXES = re.compile(r"\.(csv|jsonl?|xlsx|parquet|svm(light)?|parsuite)$", re.IGNORECASE)
_OPEN_DESCRIPTOR = re.compile(r"/dev/(stdout|stderr|fd/\d+)|/proc/self/fd/\d+")
_FORMAT_OF_SUFFIX = {
    **{f".{name}": name for name in ("conllu", "csv", "tsv", "json", "jsonl", "parquet", "xlsx", "xls", "ods", "zip")},
    **{".ndjson": "jsonl", ".md": "markdown", ".tex": "latex", ".html": "html", ".xml": "xml"},
}


def cache_folder() -> Path:
    """Return the folder for what parsuite can make or fetch again."""
    if chosen := os.environ.get("PARSUITE_CACHE"):
        return Path(chosen).expanduser()
    base = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or "~/.cache"
    return Path(os.path.expanduser(base)) / "parsuite"  # noqa: PTH111 (Path's own raises without a home)


def is_open(given: object) -> TypeGuard[IO[Any]]:
    """Whether it is an open file, or one in memory."""
    if not hasattr(given, "read") or not hasattr(given, "close"):
        return False
    if getattr(given, "closed", False):
        raise UsageError(f"{name_of_file(given)} is closed. Give its path, or keep it open.")
    return True


def as_path(given: object) -> Path:
    if not isinstance(given, str | os.PathLike):
        raise UsageError(f"Expected a path, but got a {type(given).__name__}. Give a string or a pathlib.Path.")
    return Path(given)


def name_of_file(file: object) -> str:
    if isinstance(file, str | os.PathLike):
        return os.fspath(file)
    return name if isinstance(name := getattr(file, "name", None), str) else NAMELESS


def check_writable(path: PathLike) -> None:
    """Fail now, not after the work, if `path` cannot be written."""
    with _explained(as_path(path)):
        if not is_stream(path):
            part = _part_file_for(Path(path).resolve())
            part.touch(exist_ok=False)
            part.unlink()


def content_hash(path: Path) -> str:
    """Return the SHA-256 of a file or, for a folder, of the names and hashes of the files directly in it."""
    if path.is_dir():
        listed = [(each.name, content_hash(each)) for each in sorted(path.iterdir()) if each.is_file()]
        return hashlib.sha256(repr(listed).encode()).hexdigest()
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def is_out_of_room(error: BaseException) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def is_stream(path: PathLike) -> bool:
    return os.fspath(path) == "-" or _is_device(Path(path))


def without_suffixes(name: str) -> str:
    """Return `news` for `news.conllu.gz`."""
    return _CORPUS_SUFFIXES.sub("", name, count=1)


def short_names(paths: Sequence[PathLike]) -> list[str]:
    """Name files of any kind without their folders and suffixes, unless they could then not be told apart."""
    given = [os.fspath(each) for each in paths]
    stems = [_OTHER_SUFFIXES.sub("", without_suffixes(Path(each).name)) or each for each in given]
    numbered = [f"{each} ({number})" for number, each in enumerate(given, 1)]
    return next(names for names in (stems, given, numbered) if len(set(names)) == len(names))


def format_suffix(path: PathLike) -> str:
    """Return `.csv` for `words.CSV.gz`."""
    suffixes = [each.lower() for each in Path(path).suffixes]
    return next((each for each in reversed(suffixes) if each not in COMPRESSED_SUFFIXES), "")


def is_compressed_name(path: PathLike) -> bool:
    return Path(path).suffix.lower() in COMPRESSED_SUFFIXES


def output_format(output: PathOrFile, formats: Sequence[str], chosen: str | None = None) -> str:
    """Return the format that the suffix names, or else the `chosen` one, or else the first of the `formats`."""
    if chosen is not None:
        require_choice("The output format", chosen, formats)
    name = name_of_file(output)
    named = _FORMAT_OF_SUFFIX.get(format_suffix(name))
    if named and named not in formats:
        suffixes = ", ".join(suffix for suffix, format in _FORMAT_OF_SUFFIX.items() if format in formats)
        raise UsageError(f"Cannot write {name}: this is not written as {named}. End the name with one of: {suffixes}.")
    if named and chosen not in (None, named):
        raise UsageError(f"The name {name} asks for {named}, and the option for {chosen}. Change one of them.")
    return named or chosen or formats[0]


def require_suffix(path: PathLike, suffixes: Sequence[str]) -> str:
    if (suffix := as_path(path).suffix.lower()) not in suffixes:
        raise UsageError(f"Cannot tell the format of {path}. End its name with one of: {', '.join(suffixes)}.")
    return suffix


def make_folder(path: PathLike) -> Path:
    with _explained(path):
        as_path(path).mkdir(parents=True, exist_ok=True)
    return Path(path)


@contextmanager
def replacing(path: PathOrFile) -> Iterator[IO[bytes]]:
    """Open a temporary file that takes the place of `path` once it is complete. `-` is standard output.

    A file that is open already is written as it is.
    """
    if is_open(path):
        if _takes_text(path):
            raise UsageError(f"{name_of_file(path)} is open for text, but this is binary. Open it with the mode 'wb'.")
        with _explained(name_of_file(path)):
            yield path
        return
    path = path if isinstance(path, str) else as_path(path)
    with _explained("standard output" if os.fspath(path) == "-" else path):
        if os.fspath(path) == "-":
            yield sys.stdout.buffer
            sys.stdout.buffer.flush()
        elif _is_device(Path(path)):
            with _open_device(Path(path)) as device:
                yield device
        else:
            target = Path(path).resolve()  # a symbolic link keeps pointing at the new file
            part = _part_file_for(target)
            try:
                mode = 0o600 if target.exists() else 0o666  # never more open than the file that it replaces
                with open(part, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
                    yield file
                    file.flush()
                    os.fsync(file.fileno())
                if target.exists():
                    shutil.copymode(target, part)
                part.replace(target)
            finally:
                part.unlink(missing_ok=True)


@contextmanager
def replacing_archive(path: PathOrFile) -> Iterator[IO[bytes]]:
    """A zip file's writer goes back to fill in sizes, which a stream that appends would put at its end."""
    with replacing(path) as file:
        if is_open(path) or is_stream(as_path(path)):
            with tempfile.TemporaryFile() as whole:
                yield whole
                whole.seek(0)
                shutil.copyfileobj(whole, file)
        else:
            yield file


def write_text(path: PathOrFile, pieces: Iterable[str | bytes]) -> None:
    """Write UTF-8 text piece by piece, compressed if the suffix asks for it."""
    if str(path) == "-" and not hasattr(sys.stdout, "buffer"):  # as in a notebook
        path = sys.stdout
    if is_open(path) and _takes_text(path):
        with _explained(name_of_file(path)):
            path.writelines(piece if isinstance(piece, str) else piece.decode() for piece in pieces)
        return
    from xopen import xopen

    compression: Any = (
        None if is_open(path) or not is_compressed_name(as_path(path)) else as_path(path).suffix.lower()[1:]
    )
    with (
        replacing(path) as file,
        xopen(file, "wb", format=compression, threads=0) if compression else nullcontext(file) as stream,
    ):
        for piece in pieces:
            stream.write(piece.encode() if isinstance(piece, str) else piece)


def remove_part_files(folder: Path) -> None:
    """Remove the temporary files that a killed run left."""
    for part in folder.glob(".*.part"):
        part.unlink(missing_ok=True)


def _takes_text(file: IO[Any]) -> bool:
    with _explained(name_of_file(file)):
        try:
            file.write("")
        except TypeError:
            return False
    return True


def _part_file_for(target: Path) -> Path:
    if target.is_dir():
        raise OutputError(f"Cannot write {target}: it is a folder. Give a file name.")
    if target.exists() and not os.access(target, os.W_OK):  # renaming would replace it all the same
        raise OutputError(f"Cannot write {target}: it is read-only. Choose another name.")
    return target.with_name(f".{target.name[:40]}.{secrets.token_hex(4)}.part")


def _is_device(path: Path) -> bool:
    """Pipes and devices such as /dev/null must be written to, not replaced. So must a file behind /dev/stdout."""
    return path.is_char_device() or path.is_fifo() or _OPEN_DESCRIPTOR.fullmatch(str(path)) is not None


def _open_device(path: Path) -> IO[bytes]:
    """To open /dev/stdout by its name would empty the file behind it, so its descriptor is shared."""
    if not _OPEN_DESCRIPTOR.fullmatch(str(path)):
        return path.open("wb")
    return os.fdopen(os.dup({"stdout": 1, "stderr": 2}.get(path.name) or int(path.name)), "wb")


@contextmanager
def _explained(path: PathLike) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except UnicodeEncodeError as error:
        raise OutputError(f"Cannot write {path}: {error}. Open it with encoding='utf-8'.") from error
    except FileNotFoundError as error:
        raise OutputError(f"Cannot write {path}: its folder does not exist. Create it first.") from error
    except OSError as error:
        raise OutputError(f"Cannot write {path}: {error.strerror or error}. Choose another place.") from error
