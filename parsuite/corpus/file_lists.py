"""The files that a name or a folder stands for."""

import os
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePath
from zipfile import BadZipFile, ZipFile

from parsuite.base.arrays import shared_length
from parsuite.base.files import ANY_COMPRESSION
from parsuite.base.guard import guarding, is_output
from parsuite.base.messages import excerpt
from parsuite.corpus.decoding import File, byte_blocks
from parsuite.corpus.named import catalogue
from parsuite.corpus.named.ud_treebanks import names_a_language
from parsuite.corpus.view.markup import markup_of
from parsuite.errors import InputError

_LONGEST_PATH = 1_000
_ASSETS = frozenset(".css .js .png .jpg .jpeg .gif .svg .webp .avif .ico .woff .woff2 .ttf".split())  # noqa: SIM905
_PAPERWORK = re.compile(
    rf"(readme|licen[sc]e|copying|contributing|changelog)(\.[a-z]{{2}}([-_]\w{{2,4}})?)?(\.\w+)?{ANY_COMPRESSION}",
    re.IGNORECASE,
)
_SYSTEM_FILE = re.compile(r"\..*|__MACOSX|~\$.*|thumbs\.db|desktop\.ini|_SUCCESS", re.IGNORECASE | re.DOTALL)
_PARSE_OF_RAW_TEXT = rb"(# (newdoc|domain).*\n)+# newpar\n# sent_id = (\S*-)?1\n# text = "
_WORDS_AS_TEXT = re.compile(rb'doc_id([,\t])sent_id\1id\1form\1|\{"doc_id": .*, "sent_id": .*, "id": 1, "form": ')
_WORDS_AS_SHEET = re.compile(rb">doc_id<.*>sent_id<.*>id<.*>form<")
_OTHER_OUTPUT = re.compile(_PARSE_OF_RAW_TEXT + rb"|PK(?s:.{28})parsuite\.json|sent_id,weight\n")
_LABELS = re.compile(rb"id,label(\n|,(probability|margin|vote share))")


def named_files(name: str) -> list[Path]:
    """Return the file of a path or of `-`, or the files of a name in the catalogue."""
    if name == "-" or os.path.exists(name):  # noqa: PTH110
        return [Path(name)]
    if catalogue.is_name(name):
        return catalogue.files_named(name)
    if "\n" in name or "\t" in name:
        raise InputError(f"Expected a path, but got the text {excerpt(name)}. Wrap it in io.StringIO(text).")
    if names_a_language(name):
        raise InputError(f"Cannot read {name}: there is no such file or folder. For that treebank, write {name}:train.")
    raise InputError(
        f"Cannot read {name[:_LONGEST_PATH]}: there is no such file or folder. Check the path, or see "
        "`parsuite corpora list` for names such as sample:train."
    )


def require_files(*sources: object) -> None:
    """Name a missing input before a language's model is asked for, which may take minutes to build."""
    for source in sources:
        for name in source if isinstance(source, list | tuple) else [source]:
            if isinstance(name, str):
                named_files(name)


def files_in(folder: Path, *, writes_labels: bool = False) -> list[Path]:
    """List the files at any depth, without hidden ones, read-mes, licences and this command's earlier output."""
    files = [
        path
        for path in sorted(_paths_under(folder))
        if path.is_file()
        and not _PAPERWORK.fullmatch(path.name)
        and not any(map(_SYSTEM_FILE.fullmatch, path.relative_to(folder).parts))
        and not (is_output(path) and _is_own_output(path, writes_labels))
    ]
    if not files:
        raise InputError(f"The folder {folder} holds no files to read. Check the path.")
    return files


def _paths_under(folder: Path, above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """Links to folders are followed, but for those that lead back up."""
    above |= {folder.resolve()}
    for path in folder.glob("*"):
        if not path.is_dir():
            yield path
        elif not path.name.startswith(".") and not any(seen.is_relative_to(path.resolve()) for seen in above):
            yield from _paths_under(path, above)


def without_page_assets(files: list[Path]) -> list[Path]:
    """Leave out what a browser saves beside web pages: their styles, scripts, pictures and folders of those."""
    pages = [path for path in files if markup_of(path.name) in ("html", "markdown")]
    folders = {page.with_name(page.stem + "_files") for page in pages}
    return [
        path for path in files if not pages or (path.suffix.lower() not in _ASSETS and folders.isdisjoint(path.parents))
    ]


def is_parse_of_raw_text(path: Path) -> bool:
    return bool(re.match(_PARSE_OF_RAW_TEXT, _start_of(path)))


def is_written_table_of_words(path: Path) -> bool:
    start = _start_of(path)
    if start.startswith(b"PAR1"):  # its columns are named at its end
        with path.open("rb") as file:
            file.seek(max(0, path.stat().st_size - (1 << 16)))
            end = file.read()
        return all(column in end for column in (b"doc_id", b"sent_id", b"deprel"))
    if start.startswith(b"PK"):
        with (
            suppress(KeyError, BadZipFile),
            ZipFile(path) as archive,
            archive.open("xl/worksheets/sheet1.xml") as sheet,
        ):
            return bool(_WORDS_AS_SHEET.search(sheet.read(2_000)))
    return bool(_WORDS_AS_TEXT.match(start))


def _is_own_output(path: Path, writes_labels: bool) -> bool:
    """An empty file is one that the shell has just opened for the output."""
    start = _start_of(path)
    if writes_labels and _LABELS.match(start):
        return True
    return not path.stat().st_size or bool(_OTHER_OUTPUT.match(start)) or is_written_table_of_words(path)


def _start_of(path: Path) -> bytes:
    with guarding(apart=True), suppress(InputError):
        return next(byte_blocks(path, str(path)), b"")
    return b""


def can_be_read_twice(file: File) -> bool:
    """A pipe cannot."""
    return isinstance(file, Path) and file.is_file()


def document_names(files: list[File], names: list[str]) -> list[str]:
    """Return the names by which the output says which file each document came from. A lone file needs none."""
    if len(files) < 2:
        return [""] * len(files)
    folders = [file.absolute().parent.parts for file in files if isinstance(file, Path)] or [()]
    shared = shared_length(min(folders), max(folders))
    paths = (
        "/".join(file.absolute().parts[shared:]) if isinstance(file, Path) else PurePath(name).name
        for file, name in zip(files, names, strict=True)
    )
    return [unicodedata.normalize("NFC", "_".join(path.encode(errors="replace").decode().split())) for path in paths]
