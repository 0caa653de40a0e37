"""The models that language codes stand for. Each is trained on first use, and kept in the cache."""

import logging
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from parsuite.base.files import PathLike, cache_folder, check_writable, make_folder
from parsuite.base.results import Result, Table
from parsuite.corpus.named.ud_treebanks import OTHER_CODES, Treebank, is_ud_name, ud_names, ud_treebank
from parsuite.errors import ModelError, UsageError
from parsuite.model.archive import DamagedFile, open_archive
from parsuite.model.loading import as_trained
from parsuite.model.model import Model
from parsuite.model.registry import kind_in

_log = logging.getLogger(__name__)
_SUFFIX = ".parsuite"


@dataclass(frozen=True)
class CachedModel:
    """`trained_on` names the files of its treebank. The `kind` of one that cannot be opened says why."""

    code: str
    kind: str
    trained_on: list[str]
    megabytes: float
    path: str


@dataclass(frozen=True, repr=False)
class CachedModels(Result):
    """What `parsuite.list_models` returns.

    Attributes:
        folder: Where the models are kept.
        models: Each one's code, kind, treebank and file.
    """

    folder: str
    models: list[CachedModel]

    def _tables(self) -> list[Table]:
        rows = [(each.code, each.kind, ", ".join(each.trained_on), each.megabytes) for each in self.models]
        return [Table(["code", "kind", "trained on", "MB"], rows)]

    def _notes(self) -> list[str]:
        return [f"They are kept in {self.folder}. `parsuite models build CODE` adds one."]


def list_models() -> CachedModels:
    """List the models that language codes stand for on this machine."""
    models = []
    for path in sorted(_folder().glob(f"*{_SUFFIX}")):
        try:
            with open_archive(path) as content:
                about = kind_in(content["settings"]), list(content["data"]["files"])
        except ModelError as error:
            about = "damaged" if isinstance(error, DamagedFile) else "unreadable", []
        models.append(CachedModel(path.stem, *about, path.stat().st_size / 1e6, str(path)))
    return CachedModels(str(_folder()), models)


def build_model(code: str) -> Path:
    """Train the model of a language such as `de`, or of a treebank such as `de_gsd`, unless it is there, and whole.

    Return its file. If several processes ask at once, one trains and the others wait.

    Args:
        code: A language's code such as `de`, or a treebank's such as `de_gsd`.
    """
    path = model_path(code)
    if _is_whole(path):
        return path
    from filelock import FileLock

    treebank = ud_treebank(code)
    make_folder(path.parent)
    check_writable(path)
    if path.is_file():
        _log.warning("%s is damaged, so it is built anew.", path)
    _announce(code, treebank)
    with FileLock(path.with_suffix(".lock")):
        if not _is_whole(path):
            from parsuite.api.training import train

            train(treebank.files("train"), progress=True).save(path)
    return path


def use_model(code: str, model: Model | PathLike) -> Path:
    """Make a language's code stand for a copy of this model. Return the copy.

    Args:
        code: A language's code such as `de`, or a treebank's such as `de_gsd`.
        model: A model, or its file.
    """
    path, loaded = model_path(code), as_trained(model)
    make_folder(path.parent)
    loaded.save(path)
    return path


def remove_model(code: str) -> None:
    """Remove a language's model from the cache. Its next use trains one anew.

    Args:
        code: A language's code such as `de`, or a treebank's such as `de_gsd`.
    """
    if not (path := model_path(code)).is_file():
        raise UsageError(f"There is no model for {code} to remove. `parsuite models list` shows those that there are.")
    check_writable(path)
    path.unlink()


def _is_whole(path: Path) -> bool:
    """One that this parsuite merely cannot read, such as a newer one, is an error, and is never replaced."""
    if not path.is_file():
        return False
    try:
        with open_archive(path):
            return True
    except DamagedFile:
        return False


def _announce(code: str, treebank: Treebank) -> None:
    """A program that shows no progress messages should still hear why it waits for minutes."""
    terms = ", which forbids commercial use" if "-NC" in treebank.licence else ""
    _log.log(
        logging.INFO if _log.isEnabledFor(logging.INFO) else logging.WARNING,
        "There is no model for %s yet. Training one on %s, fetched if need be, which takes a few minutes. "
        "Its licence is %s%s. The model is kept in %s.",
        *(code, treebank.title, treebank.licence, terms, _folder()),
    )


def model_path(code: str) -> Path:
    if not is_ud_name(code):
        near = "".join(f", such as {each}" for each in get_close_matches(code.lower(), ud_names(), 1))
        raise UsageError(f"{code!r} is no language or treebank of Universal Dependencies. Give its code{near}.")
    return _folder() / (OTHER_CODES.get(code, code) + _SUFFIX)


def _folder() -> Path:
    return cache_folder() / "models"
