"""Reading, checking, splitting and fetching corpora."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from parsuite.base.files import PathLike
from parsuite.base.results import Result, Table, plain_fields
from parsuite.corpus.conll.check import CheckResult, check_files
from parsuite.corpus.corpus import Corpus
from parsuite.corpus.named import catalogue
from parsuite.corpus.named.places import data_folder
from parsuite.corpus.reading import Reader
from parsuite.corpus.sampling import selected_with_domains
from parsuite.corpus.sources import Source, listed, load_sentences
from parsuite.corpus.split import assign_parts
from parsuite.errors import UsageError


def read(
    source: Source, *, input_format: str = "auto", encoding: str | None = None, skip_invalid: bool = False
) -> Corpus:
    """Read a file, by its path or open, a folder, `-`, a catalogue name such as `ewt:train`, or a list of these.

    Raw text is segmented by general rules; a model's `parse_file` and `segment` follow its treebank.
    Lists of tokens and `conllu.TokenList`s are converted too.

    Args:
        source: A corpus, as `parsuite.read` takes it.
        input_format: `auto`, `conllu`, `conllx`, `text`, `lines`, `tokens`, `html`, `markdown` or `subtitles`.
        encoding: The encoding of all files without a byte-order mark; by default UTF-8.
        skip_invalid: Whether to go on past invalid input, and count it.
    """
    return Corpus(load_sentences(source, Reader(input_format, encoding, skip_invalid)))


def check(
    source: PathLike | Iterable[PathLike], *, input_format: str = "auto", encoding: str | None = None
) -> CheckResult:
    """Count what each file holds, and list every fault and likely slip with its line.

    Args:
        source: A file or a folder, or several.
        input_format: `auto`, `conllu`, `conllx`, `text`, `lines`, `tokens`, `html`, `markdown` or `subtitles`.
        encoding: The encoding of all files without a byte-order mark; by default UTF-8.
    """
    return check_files(listed(source), Reader(input_format, encoding))


def split(source: Source, *, shares: Sequence[float] = (80, 10, 10), seed: int = 0) -> list[Corpus]:
    """Divide a corpus by document into parts with about these shares of the words: train, dev and test.

    Args:
        source: A corpus, as `parsuite.read` takes it.
        shares: The size of each part, such as percentages.
        seed: Fixes whatever is random.
    """
    sentences = load_sentences(source, Reader())
    parts = assign_parts(sentences, shares, seed)
    return [Corpus(selected_with_domains(sentences, np.flatnonzero(parts == part))) for part in range(len(shares))]


def folds(source: Source, k: int, *, seed: int = 0) -> list[tuple[Corpus, Corpus]]:
    """Return `k` pairs of train and test corpora. Each document is tested on once.

    Args:
        source: A corpus, as `parsuite.read` takes it.
        seed: Fixes whatever is random.
    """
    if k < 2:
        raise UsageError(f"The number of folds is {k}, but must be at least 2.")
    sentences = load_sentences(source, Reader())
    parts = assign_parts(sentences, [1] * k, seed)
    return [
        (
            Corpus(selected_with_domains(sentences, np.flatnonzero(parts != fold))),
            Corpus(selected_with_domains(sentences, np.flatnonzero(parts == fold))),
        )
        for fold in range(k)
    ]


@dataclass(frozen=True, repr=False)
class Catalogue(Result):
    """What `parsuite.list_corpora` returns.

    Attributes:
        folder: Where fetched corpora are kept.
        corpora: Each one's name, licence and file.
    """

    folder: str
    corpora: list[catalogue.CatalogueEntry]

    def to_dict(self) -> dict[str, object]:
        entries = [plain_fields(each) | {"path": each.path and str(each.path)} for each in self.corpora]
        return {"folder": self.folder, "corpora": entries}

    def _tables(self) -> list[Table]:
        rows = [(each.name, "yes" if each.path else "no", each.licence, each.title) for each in self.corpora]
        return [Table(["name", "here", "licence", "title"], rows)]

    def _notes(self) -> list[str]:
        return [
            "Any treebank of Universal Dependencies can be named too, as in de:train or de_gsd:test.",
            f"Fetched corpora are kept in {self.folder}. Set PARSUITE_DATA to use another folder.",
        ]


def list_corpora() -> Catalogue:
    """List the corpora that can be named in place of a file."""
    return Catalogue(str(data_folder()), list(catalogue.entries().values()))


def fetch_corpus(name: str) -> list[Path]:
    """Download `ewt:train` or `de_gsd:dev`, or all parts of `ewt`, unless they are here already. Return the files.

    Args:
        name: A name from the catalogue, or a treebank of Universal Dependencies.
    """
    return catalogue.files_named(name)
