"""Opening a saved model, and checking it before it is used."""

import os
from contextlib import suppress
from pkgutil import resolve_name
from typing import Literal

from parsuite.base.files import PathLike, PathOrFile, name_of_file
from parsuite.corpus.column import Column
from parsuite.corpus.named.ud_treebanks import code_meant_by, how_to_transfer, looks_like_a_code, names_a_language
from parsuite.corpus.reading import Reader
from parsuite.errors import ModelError
from parsuite.learn.templates import HASH_VERSION
from parsuite.model.annotation_record import AnnotationRecord
from parsuite.model.appraisal import Appraisal, Corrections
from parsuite.model.archive import open_archive
from parsuite.model.handle import Handle, trained_of
from parsuite.model.prediction import Request
from parsuite.model.registry import UnknownKind, restore_predictor
from parsuite.model.sharing.addresses import fetched_model, is_address
from parsuite.model.trained import TrainedModel
from parsuite.segment.registry import UnknownSegmenter
from parsuite.words.spelling import spelling_attributes

Use = Literal["info", "tag", "parse"]

_ABOUT = ("format_version", "parsuite_version", "settings", "data")


def as_trained(given: Handle | PathLike) -> TrainedModel:
    """Take a public `Model`, a file's path or address, or a language's code."""
    return trained_of(given) if isinstance(given, Handle) else load_model(given)


def load_model(path: PathOrFile, use: Use = "parse") -> TrainedModel:
    """Only what the `use` needs is tried out, as that compiles its kernels."""
    if is_address(path):
        path = fetched_model(path)
    if names_a_language(path):  # training is a layer above this one
        languages = resolve_name("parsuite.api.languages")
        with suppress(ModelError):  # building finds the cause, and mends a missing or damaged file
            return load_model(languages.model_path(path), use)
        path = languages.build_model(path)
    else:
        _refuse_unknown_language(path)
    if "PARSUITE_KERNELS" in os.environ:  # or a wrong choice would pass for damage to the file
        from parsuite.neural.integer.paths import chosen_path

        chosen_path()
    with open_archive(path, meanwhile=None if use == "info" else _wake_numba) as content:
        try:
            if content["hash_version"] != HASH_VERSION:
                raise UnknownKind
            model = TrainedModel(restore_predictor(content), **{key: content[key] for key in _ABOUT})
        except (UnknownKind, UnknownSegmenter):
            raise ModelError(
                f"{name_of_file(path)} holds a kind of model that this parsuite does not know. Upgrade parsuite."
            ) from None
        Corrections.among(model.data)
        Appraisal.among(model.data)
        AnnotationRecord.among(model.data)
        if use != "info" and not model.predictor.uses_torch:  # a transformer has checked its own sizes
            _probe(model, use)
        _probe_info(model)
        return model


def _wake_numba() -> None:
    """A process's first kernel takes as long as a model takes to unpack."""
    spelling_attributes(Column.of(["a"]))


def _refuse_unknown_language(path: PathOrFile) -> None:
    """`ser` may be short for Serbian, or the code of a language without a treebank, so it gets both hints."""
    hints = []
    if code := code_meant_by(path):
        hints.append(f"If you mean the language whose code is {code}, give that.")
    if looks_like_a_code(path):
        hints.append(f"Universal Dependencies has no language of the code {path}. {how_to_transfer(str(path))}")
    if hints:
        raise ModelError(" ".join([f"There is no file {path}.", *hints]))


def _probe_info(model: TrainedModel) -> None:
    """What is said of a model fails here if it is misshapen, and not when it is first printed."""
    format(model.data["words"], ",")
    for result_format in ("table", "json"):
        model.info.render(result_format)


def _probe(model: TrainedModel, use: Use) -> None:
    """Templates and labels that do not fit together fail here, in plain Python, and not in later use."""
    reader = Reader("text", segmenter=model.predictor.segmenter)
    (probe,) = reader.segmented(reader.pieces_of_string("A b-c."))
    tagged = probe.with_cells({"upos": Column.of(["X"] * probe.word_count)})
    for parse in {False, use == "parse"}:
        model.predictor.predict(tagged, Request(parse=parse, keep=["upos"], confidence=True)).written_into(tagged)
