"""Settling what the options that name either a thing or a file stand for. Only this looks at the disk, and once."""

import os
from collections.abc import Mapping
from typing import Any

from parsuite.adapt.settings import WEIGHTERS, Encoder, TrainedTeacher, weighters_in
from parsuite.corpus.named.ud_treebanks import names_a_language
from parsuite.errors import UsageError
from parsuite.model.handle import Handle
from parsuite.model.sharing.addresses import is_address


def resolved(options: Mapping[str, Any]) -> dict[str, Any]:
    """Return the options, with the teacher as a trained one or as an encoder to fine-tune."""
    _check_weights(options.get("weights"))
    teacher = options.get("teacher")
    return dict(options) if teacher is None else {**options, "teacher": _teacher(teacher)}


def _teacher(given: object) -> Encoder | TrainedTeacher:
    """A folder, or a name that is neither a file's nor a language's, is an encoder's."""
    if isinstance(given, TrainedTeacher):
        return given
    if isinstance(given, Handle):
        return TrainedTeacher(given)
    if not isinstance(given, str | os.PathLike):
        raise UsageError(f"teacher is a {type(given).__name__}, but must be a name, a path or a Model.")
    name = os.fspath(given)
    if is_address(name):
        return TrainedTeacher(name)
    is_model = os.path.exists(name) or name.endswith(".parsuite") or names_a_language(name)  # noqa: PTH110 (it never raises)
    return TrainedTeacher(name) if is_model and not os.path.isdir(name) else Encoder(name)  # noqa: PTH112


def _check_weights(weights: object) -> None:
    if isinstance(weights, str) and weights != "-" and not weighters_in(weights) and not os.path.exists(weights):  # noqa: PTH110
        known = ", ".join(WEIGHTERS)
        raise UsageError(f"The weights {weights!r} are neither a file nor a method. Methods: {known}, system.")
