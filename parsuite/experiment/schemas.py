"""The tables of a study's file."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import AfterValidator, create_model

from parsuite.adapt.settings import WEIGHTS, WORDS
from parsuite.api.specification import MODEL, WEIGHTED_CORPORA, WORD_FILE
from parsuite.base.checks import whole_number
from parsuite.base.options import CORPORA, Option
from parsuite.eval.counts import metric_named, metrics_named
from parsuite.experiment.validation import OneOrMore, Schema

_SET_BY_THE_STUDY = (
    "save_teacher",
    "text_column",
    "quoting",
    "target",
    "model",
    "encoding",
    "input_format",
    "jobs",
    "device",
    "checkpoints",
    "scheduler",
)


def _seeds(seeds: list[int]) -> list[int]:
    if min(seeds) < 0 or len(set(seeds)) < len(seeds):
        raise ValueError(f"they are {seeds}, but must all differ, and be 0 or more.")
    return seeds


def _part(part: list[Any]) -> list[Any]:
    if len(part) != 2 or not all(type(each) in (int, float) for each in part) or not 0 <= part[0] < part[1] <= 1:
        raise ValueError(f"it is {part}, but must be two shares from 0 to 1, such as [0, 0.5].")
    return part


def _rising(sizes: list[int]) -> list[int]:
    if sizes[0] < 1 or sizes != sorted(set(sizes)):
        raise ValueError(f"they are {sizes}, but must rise from 1 or more, such as [10, 30, 100].")
    return sizes


Seeds = Annotated[OneOrMore[int], AfterValidator(_seeds)]


class StudySchema(Schema):
    required = ("targets", "methods")
    title: str | None = None
    seeds: Seeds = [0]
    baseline: str | None = None
    metric: Annotated[str, AfterValidator(metric_named)] | None = None
    metrics: Annotated[OneOrMore[str], AfterValidator(metrics_named)] = []
    no_punct: bool = False
    full_labels: bool = False
    from_text: bool = False
    defaults: dict[str, Any] = {}
    published: dict[str, Any] = {}
    clusters: dict[str, Any] = {}
    models: dict[str, Any] = {}
    sources: dict[str, Any] = {}
    targets: dict[str, Any] = {}
    methods: dict[str, Any] = {}


class DataSchema(Schema):
    required = ("files",)
    files: OneOrMore[str] = []
    input_format: str = "auto"
    encoding: str | None = None
    skip_invalid: bool = False
    part: Annotated[list[Any], AfterValidator(_part)] = [0, 1]
    sample: Annotated[int, AfterValidator(lambda size: whole_number("sample", size, 1))] | None = None
    domain: OneOrMore[str] = []
    domain_key: str | None = None
    domain_pattern: str | None = None
    text_column: str | None = None
    domain_column: str | None = None
    quoting: str | None = None


class TargetSchema(Schema):
    required = ("test",)
    test: Any = None
    unlabelled: Any = None
    pool: Any = None
    sources: OneOrMore[str] = []


class ReachSchema(Schema):
    """Where a method is tried: by default everywhere, and with the study's seeds."""

    seeds: Seeds = []
    sources: OneOrMore[str] = []
    targets: OneOrMore[str] = []


class VoteSchema(ReachSchema):
    vote: OneOrMore[str] = []


class CurveSchema(Schema):
    required = ("sentences",)
    sentences: Annotated[OneOrMore[int], AfterValidator(_rising)] = []
    seeds: Seeds = []


class MethodSchema(VoteSchema):
    command: Any = "train"
    curve: Any = None


class OutputsSchema(ReachSchema):
    required = ("outputs",)
    outputs: Any = []


class SavedModelSchema(ReachSchema):
    model: str = ""
    curve: Any = None


class ModelSchema(Schema):
    required = ("source",)
    source: Any = None
    seed: int = 0


class ClustersSchema(Schema):
    required = ("text",)
    seed: int = 0


def with_options(base: type[Schema], options: Mapping[str, Option]) -> Any:
    """Return the schema with a key for each option that a study may set. The seed is the study's own."""
    types = {CORPORA: Any, WORD_FILE: Any, MODEL: Any, WEIGHTS: Any, WORDS: Any, WEIGHTED_CORPORA: OneOrMore[str]}
    keys: dict[str, Any] = {
        name: (types.get(each.range, each.range.type), None)
        for name, each in options.items()
        if name not in (*_SET_BY_THE_STUDY, "seed")
    }
    return create_model(base.__name__, __base__=base, **keys)
