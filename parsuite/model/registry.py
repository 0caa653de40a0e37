"""The table of the kinds of model. A new kind is one more row."""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, NamedTuple

from parsuite.errors import UsageError
from parsuite.model.kind_settings import KindSettings, NetworkSettings, PerceptronSettings, TransformerSettings

if TYPE_CHECKING:
    from parsuite.model.predictor import Predictor


class Kind(NamedTuple):
    """The class and the functions are given as `module:name`, so that a kind is imported only when it is used.

    `trainer` takes the training data, the settings and a `TrainingRun`. `unsupported` has a remedy for each command
    or flag that the kind cannot serve. `segmenter` names a row in the table of segmenters.
    """

    predictor: str
    trainer: str | None = None
    settings: type[KindSettings] = KindSettings
    unsupported: Mapping[str, str] = {}
    preparer: str | None = None  # of a kind that trains with PyTorch: it checks the machine, and completes the settings
    segmenter: str = "learnt"


_JOINED = {"--from": "Train its members, and join them with `parsuite ensemble`."}

KINDS = {
    "perceptron": Kind(
        "parsuite.model.kinds.perceptron:Perceptron",
        "parsuite.model.kinds.perceptron_training:train_perceptron",
        PerceptronSettings,
    ),
    "network": Kind(
        "parsuite.model.kinds.network:Network",
        "parsuite.model.kinds.network_training:train_network",
        NetworkSettings,
        {"--clusters": "It reads word vectors, not clusters. Give a file of them as --embeddings."},
        "parsuite.model.kinds.network_training:prepare",
    ),
    "transformer": Kind(
        "parsuite.model.kinds.transformer:Transformer",
        "parsuite.model.kinds.transformer_training:train_transformer",
        TransformerSettings,
        {
            "adapt": "Give its encoder as --teacher, or use `parsuite train`.",
            **dict.fromkeys(("--text", "--clusters", "--embeddings"), "Its encoder has word vectors. Leave it out."),
        },
        "parsuite.model.kinds.transformer_training:prepare",
    ),
    "ensemble": Kind("parsuite.model.kinds.ensemble:Ensemble", unsupported=_JOINED),
    "stack": Kind("parsuite.model.kinds.stack:Stack", unsupported=_JOINED),
}


class UnknownKind(LookupError):
    """A file names a kind that a later parsuite may have."""


def restore_predictor(state: dict[str, Any]) -> "Predictor":
    name = "perceptron" if state["kind"] == "pipeline" else state["kind"]  # its name in format 1
    if name not in KINDS:
        raise UnknownKind(name)
    return resolve_name(KINDS[name].predictor).restore(state)


def kind_in(settings: Mapping[str, Any]) -> str:
    """Return the kind of a model from the settings in its `info`. Format 1 names a joined model as its parser."""
    return settings.get("kind") or (settings["parser"] if settings.get("parser") in KINDS else "perceptron")


def is_neural(settings: Mapping[str, Any]) -> bool:
    """Whether the model with these settings is of a neural kind, or has only members that are."""
    if "members" in settings:
        return all(map(is_neural, settings["members"]))
    return kind_in(settings) in ("network", "transformer")


def require_support(kind: str, wanted: str) -> None:
    if remedy := KINDS[kind].unsupported.get(wanted):
        raise UsageError(f"{wanted} does not work with a model of the kind {kind}. {remedy}")


def refuse_gpu(device: str) -> None:
    if device not in ("auto", "cpu"):
        raise UsageError(f"Only a transformer can use --device {device}. Leave out --device.")
