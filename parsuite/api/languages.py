"""The models that language codes stand for. Each is trained on first use, and kept in the cache."""

import logging
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from parsuite.base.files import PathLike, cache_folder, check_writable, make_folder
from parsuite.base.results import Result, Table
from parsuite.corpus.named.ud_treebanks import OTHER_CODES, Treebank, is_ud_name, ud_names, ud_treebank
from parsuite.corpus.sources import Source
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


def build_model(
    code: str, *, teacher: str | None = None, text: "Source | None" = None, effort: str | None = None
) -> Path:
    """Train the model of a language such as `de`, or of a treebank such as `de_gsd`, unless it is there, and whole.

    Return its file. If several processes ask at once, one trains and the others wait.

    Args:
        code: A language's code such as `de`, or a treebank's such as `de_gsd`.
        teacher: An encoder, as for `adapt`. The model is then a taught network, and replaces the plain one.
        text: General text for the teacher to label. For English it is `20news` by default.
        effort: The teacher's: `low`, `medium` or `high`.
    """
    path = model_path(code)
    if teacher is None and (text is not None or effort is not None):
        raise UsageError("--text and --effort are for a teacher. Add --teacher, or leave them out.")
    if teacher is None and _stored(path):
        return path
    from filelock import FileLock

    from parsuite.api.resuming import train_into

    treebank = ud_treebank(code)
    options = _teaching(treebank, teacher, text, effort) if teacher else {}
    make_folder(path.parent)
    check_writable(path)
    if path.is_file() and not _stored(path):
        _log.warning("%s is damaged, so it is built anew.", path)
    _announce(code, treebank, teacher)
    with FileLock(path.with_suffix(".lock")):
        if teacher:
            _refuse_to_replace_own(code, treebank)
        if teacher or not _stored(path):
            train_into(str(path), "adapt" if teacher else "train", treebank.files("train"), options)
    return path


def _teaching(treebank: Treebank, teacher: str, text: "Source | None", effort: str | None) -> dict[str, Any]:
    if text is None and treebank.code != "en":
        raise UsageError(
            f"A teacher needs general text in {treebank.language}. Give some as --text, such as a file of the "
            "Leipzig Corpora Collection or the text of a Wikipedia dump. A million words are enough."
        )
    return {"teacher": teacher, "text": "20news" if text is None else text, "effort": effort or "medium"}


def _refuse_to_replace_own(code: str, treebank: Treebank) -> None:
    """Only the plain model is quick to build again."""
    if stored := _stored(model_path(code)):
        settings, data = stored
        is_plain = kind_in(settings) == "perceptron" and "method" not in settings and not settings.get("continued")
        if not is_plain or not all(file.startswith(f"{treebank.prefix}-ud-train") for file in data["files"]):
            raise UsageError(
                f"{code} stands for a {kind_in(settings)} of your own choice, which is kept. "
                f"To replace it, first run: parsuite models remove {code}"
            )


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


def _stored(path: Path) -> tuple[dict[str, Any], dict[str, Any]] | None:
    """Return a whole model's settings and data. One that cannot be read, such as a newer one, is an error."""
    if not path.is_file():
        return None
    try:
        with open_archive(path) as content:
            return dict(content["settings"]), dict(content["data"])
    except DamagedFile:
        return None


def _announce(code: str, treebank: Treebank, teacher: str | None) -> None:
    """A program that shows no progress messages should still hear why it waits for minutes."""
    terms = ", which forbids commercial use" if "-NC" in treebank.licence else ""
    facts = f"Its licence is {treebank.licence}{terms}. The model is kept in {_folder()}."
    if teacher:
        message = f"Teaching a network for {code} on {treebank.title}, fetched if need be. {facts}"
    else:
        encoder, text = ("roberta-base", "") if treebank.code == "en" else ("xlm-roberta-base", " --text GENERAL-TEXT")
        message = (
            f"There is no model for {code} yet. Training one on {treebank.title}, fetched if need be, which takes a "
            f"few minutes. {facts} With PyTorch and an hour or two, this builds a far more accurate one: "
            f"parsuite models build {code} --teacher FacebookAI/{encoder}{text}"
        )
    _log.log(logging.INFO if _log.isEnabledFor(logging.INFO) else logging.WARNING, "%s", message)


def model_path(code: str) -> Path:
    if not is_ud_name(code):
        near = "".join(f", such as {each}" for each in get_close_matches(code.lower(), ud_names(), 1))
        raise UsageError(f"{code!r} is no language or treebank of Universal Dependencies. Give its code{near}.")
    return _folder() / (OTHER_CODES.get(code, code) + _SUFFIX)


def _folder() -> Path:
    return cache_folder() / "models"
