"""Opening a saved model, and checking it before it is used."""

from contextlib import suppress
from pkgutil import resolve_name

from parsuite.base.files import PathLike, PathOrFile, name_of_file
from parsuite.corpus.column import Column
from parsuite.corpus.named.ud_treebanks import names_a_language
from parsuite.errors import ModelError
from parsuite.learn.templates import HASH_VERSION
from parsuite.model.annotation_record import AnnotationRecord
from parsuite.model.archive import open_archive
from parsuite.model.model import Model
from parsuite.model.prediction import Request
from parsuite.model.registry import UnknownKind, restore_predictor
from parsuite.words.spelling import spelling_attributes

_ABOUT = ("format_version", "parsuite_version", "settings", "data")
_LARGEST_CORRECTION = 20


def as_model(given: Model | PathLike) -> Model:
    return given if isinstance(given, Model) else load_model(given)


def load_model(path: PathOrFile) -> Model:
    if names_a_language(path):  # training is a layer above this one
        languages = resolve_name("parsuite.api.languages")
        with suppress(ModelError):  # building finds the cause, and mends a missing or damaged file
            return load_model(languages.model_path(path))
        path = languages.build_model(path)
    # Numba takes as long to wake, at a process's first kernel, as the file takes to unpack.
    with open_archive(path, meanwhile=lambda: spelling_attributes(Column.of(["a"]))) as content:
        try:
            if content["hash_version"] != HASH_VERSION:
                raise UnknownKind
            model = Model(restore_predictor(content), {key: content[key] for key in _ABOUT})
        except UnknownKind:
            raise ModelError(
                f"{name_of_file(path)} holds a kind of model that this parsuite does not know. Upgrade parsuite."
            ) from None
        if not all(abs(each) <= _LARGEST_CORRECTION for each in model._corrections.values()):
            raise ValueError("the corrections of its confidences are wrong")
        AnnotationRecord.among(model._about["data"])
        if not model._predictor.uses_torch:  # a transformer has checked its own sizes, so that `info` needs no PyTorch
            _probe(model)
        repr(model), repr(model.info), model.info.render("json")
        return model


def _probe(model: Model) -> None:
    """Templates and labels that do not fit together fail here, in plain Python, and not in later use."""
    probe = model.segment("A b-c.")._sentences
    tagged = probe.with_cells({"upos": Column.of(["X"] * probe.word_count)})
    for parse in (True, False):
        model._predictor.predict(tagged, Request(parse=parse, keep=["upos"], confidence=True)).written_into(tagged)
