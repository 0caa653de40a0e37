"""The file of a model, a classifier or clusters: a zip of a header, a JSON document and the arrays that it names."""

import hashlib
import io
import json
import zipfile
import zlib
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from parsuite.base.arrays import Array
from parsuite.base.files import PathLike, PathOrFile, as_path, is_open, is_out_of_room, name_of_file, replacing_archive
from parsuite.base.guard import note_input
from parsuite.errors import ModelError, OutputError, ParsuiteError, UsageError

FORMAT_VERSION = 3
LARGEST_BYTES = 4 << 30  # unpacked
MODEL, CLUSTERS, CLASSIFIER, LABELS = "model", "clusters", "classifier", "labels"

_KINDS = {
    MODEL: ("model", "train"),
    CLUSTERS: ("file of clusters", "clusters"),
    CLASSIFIER: ("document classifier", "classify train"),
    LABELS: ("file of a teacher's labels", "adapt"),
}
_HEADER, _CONTENT, _DIGEST = "parsuite.json", "content.json", "sha256"
_ARRAY_TYPES = ("|i1", "|u1", "<f2", "<f4", "<u4", "<i4")
_SAMPLE_BYTES = 1 << 16
_DAMAGE = (
    *(ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RuntimeError),
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError),
)


class DamagedFile(ModelError):
    """It is cut short or altered, or is no archive at all."""


def write_archive(path: PathOrFile, content: dict[str, Any], kind: str = MODEL) -> None:
    """The same content gives the same bytes."""
    members = {_HEADER: json.dumps({"format_version": FORMAT_VERSION, "kind": kind}).encode(), **_members(content)}
    members[_DIGEST] = _digest(members)
    if sum(map(len, members.values())) > LARGEST_BYTES:
        raise OutputError(
            f"Cannot write {name_of_file(path)}: a {_KINDS[kind][0]} may have 4 GB at most. Use a smaller one."
        )
    with replacing_archive(path) as file, zipfile.ZipFile(file, "w") as archive:
        for name, data in members.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o644 << 16
            # A network's weights are too random to be worth the time of packing and unpacking.
            sample = memoryview(data)[len(data) // 2 :][:_SAMPLE_BYTES]
            is_random = len(sample) == _SAMPLE_BYTES and len(zlib.compress(sample, 1)) > 0.9 * len(sample)
            archive.writestr(member, data, zipfile.ZIP_STORED if is_random else zipfile.ZIP_DEFLATED, compresslevel=1)


def content_digest(content: object) -> str:
    """Return a hash of JSON values with arrays among them."""
    return _digest(_members(content)).decode()


def _members(content: object) -> dict[str, bytes]:
    arrays: dict[str, bytes] = {}

    def set_aside(array: Array) -> dict[str, Any]:
        name = f"arrays/{len(arrays)}"
        little_endian = array.astype(array.dtype.newbyteorder("<"), copy=False)
        arrays[name] = little_endian.tobytes()
        return {"$array": name, "type": little_endian.dtype.str, "shape": array.shape}

    return {_CONTENT: json.dumps(content, default=set_aside).encode(), **arrays}


@contextmanager
def open_archive(
    file: PathOrFile, kind: str = MODEL, meanwhile: Callable[[], None] | None = None
) -> Iterator[dict[str, Any]]:
    """Yield the content. Whatever the caller then finds missing or misshapen is reported as damage too.

    `meanwhile` runs while the file is unpacked.
    """
    (noun, command) = _KINDS[kind]
    path = name_of_file(file)
    if is_open(file) and not (file.readable() and isinstance(file.read(0), bytes)):
        raise UsageError(f"{path} is not open for reading bytes, as a {noun} must be. Open it with the mode 'rb'.")
    note_input(file)
    source = io.BytesIO(file.read()) if is_open(file) else as_path(file)
    wanted = f"a file that `parsuite {command}` wrote" + (", or a language's code such as en" if kind == MODEL else "")
    foreign = DamagedFile(f"{path} is not a parsuite {noun}. Give {wanted}.")
    try:
        with ThreadPoolExecutor(1) as pool:
            content = pool.submit(_read, source, path, kind, foreign)
            if meanwhile:
                meanwhile()
        yield content.result()
    except ParsuiteError as error:
        raise error if isinstance(error, ModelError) else _damaged(path, error) from None
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError) as error:
        raise ModelError(f"Cannot read the {noun} {path}: {error.strerror}. Check the path. Give {wanted}.") from error
    except _DAMAGE as error:
        if is_out_of_room(error):  # for compiled kernels; the file is not at fault
            raise
        raise _damaged(path, error) from error


def kind_of(path: PathLike) -> str:
    """Return MODEL for a file that cannot be read, too: loading it will give the cause."""
    try:
        if is_archive(path):
            with zipfile.ZipFile(path) as archive:
                return str(_header(archive)["kind"])
    except _DAMAGE:
        pass
    return MODEL


def is_archive(path: PathLike) -> bool:
    """A pipe is never one: looking would use up its first bytes."""
    try:
        if not Path(path).is_file():
            return False
        with Path(path).open("rb") as file:
            start = file.read(64)
        return start.startswith(b"PK\x03\x04") and _HEADER.encode() in start  # a workbook is a zip too
    except OSError:
        return False


def _header(archive: zipfile.ZipFile) -> dict[str, Any]:
    if sum(member.file_size for member in archive.infolist()) > LARGEST_BYTES:
        raise ValueError("it would unpack to more than 4 GB")
    if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in archive.infolist()):
        raise ValueError("it is compressed in an unknown way")
    return json.loads(archive.read(_HEADER))


def _read(source: Path | io.BytesIO, path: str, kind: str, foreign: ModelError) -> dict[str, Any]:
    with source.open("rb") if isinstance(source, Path) else source as file:
        if file.read(2) != b"PK":
            raise foreign
        with zipfile.ZipFile(file) as archive:
            if _HEADER not in archive.namelist():
                raise foreign
            header = _header(archive)
            if header["format_version"] > FORMAT_VERSION:
                raise ModelError(
                    f"{path} has model format {header['format_version']}, but this parsuite reads up to "
                    f"{FORMAT_VERSION}. Upgrade parsuite."
                )
            if header["kind"] != kind:
                found = _KINDS.get(header["kind"])
                raise ModelError(f"{foreign} This one is from `parsuite {found[1]}`.") if found else foreign
            members = {name: archive.read(name) for name in archive.namelist()}
    if members.pop(_DIGEST) != _digest(members):
        raise ValueError("its checksum does not match")

    def with_arrays(value: dict[str, Any]) -> Any:
        if len(value) != 3 or not value.keys() >= {"$array", "type", "shape"}:  # a word may be a key too
            return value
        if value["type"] not in _ARRAY_TYPES:
            raise ValueError("an array has an unknown type")
        return np.frombuffer(members[value["$array"]], value["type"]).reshape(value["shape"])

    return json.loads(members[_CONTENT], object_hook=with_arrays) | {"format_version": header["format_version"]}


def _digest(members: dict[str, bytes]) -> bytes:
    digest = hashlib.sha256()
    for name in sorted(members):
        digest.update(members[name])
    return digest.hexdigest().encode()


def _damaged(path: PathLike, cause: Exception) -> ModelError:
    reason = f"{cause} is missing" if isinstance(cause, KeyError) else str(cause) or type(cause).__name__
    return DamagedFile(f"{path} is cut short or altered ({reason}). Copy it again, or make it anew.")
