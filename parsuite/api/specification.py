"""The one specification of a training run. The library, the command line and studies all build it, before any work."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from parsuite.adapt.settings import (
    EFFORTS,
    METHODS,
    WEIGHTERS,
    WORDS,
    Adapt,
    ClusterSettings,
    Encoder,
    MethodSettings,
    Shaping,
    Stacking,
    Supervised,
    WeighterSettings,
    weighters_in,
)
from parsuite.base.files import PathLike
from parsuite.base.options import (
    CORPORA,
    SWITCH,
    Option,
    Range,
    Settings,
    at_least,
    one_of,
    option,
    require_known,
    same_as,
)
from parsuite.errors import UsageError
from parsuite.model.kind_settings import TransformerSettings
from parsuite.model.registry import require_support
from parsuite.model.settings import ModelSettings

WORD_FILE = Range(str, "FILE")
MODEL = Range(str, "MODEL")
WEIGHTED_CORPORA = Range(list[str], "FILE[=WEIGHT]")

_LABELLING_COMMANDS = tuple(name for name in METHODS if name != "train")


@dataclass(frozen=True, kw_only=True)
class Sources(Settings):
    """What is read beside the treebank. The library takes objects as well as files."""

    target: Any = option(None, CORPORA, "Text of the target domain; repeatable.")
    text_column: str | None = option(None, Range(str, "NAME"), "Read the target as a table, with its texts here.")
    quoting: str | None = option(
        None, one_of(("minimal", "none")), "For a table that can be read both ways: quotes enclose cells, or are text."
    )
    text: Any = option(None, CORPORA, "General raw text, such as 20news; repeatable.")
    clusters: Any = option(None, WORD_FILE, "Word clusters, from `parsuite clusters` or in a Brown paths file.")
    embeddings: Any = option(None, WORD_FILE, "Vectors from word2vec, GloVe or fastText, as text.")
    abbreviations: Any = option(None, WORDS, "Abbreviations in your text: approx.,resp. or a file with one a line.")
    lexicon: Any = option(None, WORD_FILE, "A table of words, with the columns form, lemma, upos and perhaps feats.")
    extra: Any = option(None, WEIGHTED_CORPORA, "A further treebank; repeatable.")
    annotated: Any = option(None, CORPORA, "A few annotated sentences of the target; repeatable.", only_for=("adapt",))
    dev: Any = option(None, CORPORA, "A treebank to score at the end.")
    from_model: Any = option(None, MODEL, "Go on training this saved model.", only_for=("train",))

    @property
    def files(self) -> list[PathLike]:
        given = (self.target, self.text, self.clusters, self.embeddings, self.annotated, self.dev, self.lexicon)
        items = (item for source in given for item in (source if isinstance(source, list | tuple) else [source]))
        return [item for item in items if isinstance(item, str | os.PathLike)]

    @property
    def of_word_vectors(self) -> list[str]:
        """Return the flags of those that give word clusters or vectors."""
        return [f"--{name}" for name in ("text", "clusters", "embeddings") if getattr(self, name) is not None]


@dataclass(frozen=True, kw_only=True)
class Reading(Settings):
    input_format: str = option(
        "auto",
        Range(str, "NAME"),
        "The format of unlabelled text: auto, text, lines, tokens, html, markdown or subtitles.",
    )
    encoding: str | None = option(
        None, Range(str, "NAME"), "The encoding of all files without a byte-order mark; by default UTF-8."
    )
    skip_invalid: bool = option(False, SWITCH, "Go on past invalid sentences, and count them.")


@dataclass(frozen=True, kw_only=True)
class Execution(Settings):
    """Where and how the work is done."""

    checkpoints: PathLike | None = option(None, Range(str, "DIR"), "Keep finished steps here, not in MODEL.steps.")
    jobs: int | None = option(None, at_least(1), "The cores to use; by default all, up to 8.")
    device: str = option("auto", one_of(("auto", "cpu", "cuda", "mps")), "Where a transformer runs.")
    scheduler: str | None = option(
        None,
        Range(str, "ADDRESS"),
        "Work on a Dask cluster, given as tcp://HOST:8786 or by its file.",
        only_for=_LABELLING_COMMANDS,
    )


def _language_code(name: str, value: str) -> str:
    if not isinstance(value, str) or not re.fullmatch("[a-z]{2,3}(-[A-Za-z0-9]{2,8})*", value):
        raise UsageError(f"{name} is {value!r}, but must be a language's code of ISO 639, such as sw.")
    return value


@dataclass(frozen=True, kw_only=True)
class Credits(Settings):
    """What the model says of itself."""

    language: str | None = option(
        None,
        Range(str, "CODE", _language_code),
        "The model's language, such as sw. With --teacher, it needs no treebank.",
    )
    author: str | None = option(None, Range(str, "TEXT"), "Who made the model, for `info` to show.")
    licence: str | None = option(None, Range(str, "TEXT"), "The terms on which others may use it.")


def options_of(command: str) -> dict[str, Option]:
    parts = Sources, METHODS[command], ModelSettings, Credits, Execution, Reading
    options = {name: option for part in parts for name, option in part.options().items()}
    return {name: option for name, option in options.items() if command in option.only_for or not option.only_for}


@dataclass(frozen=True)
class Specification:
    """`teacher` is set only if a teacher is to be fine-tuned."""

    method: MethodSettings
    model: ModelSettings
    sources: Sources
    reading: Reading
    execution: Execution
    credits: Credits
    teacher: ModelSettings | None = None

    @classmethod
    def of(cls, command: str, given: Mapping[str, Any], start: Mapping[str, Any] | None = None) -> "Specification":
        """The `given` options are resolved. `start` has the settings of the model that `from_model` names."""
        require_known(given, options_of(command))
        method = METHODS[command].of(given)
        teacher = None
        if isinstance(method, Adapt):
            teacher = _teacher_settings(method, given)
            student = {"kind": "network"} if method.teacher is not None and not given.get("kind") else {}
            given = {**given, **student, "encoder_layers": None}
        model = ModelSettings.for_training(given, start)
        if isinstance(method, Stacking) and given.get("parser"):
            raise UsageError("Stacking has three parsers of its own. Leave out --parser.")
        return cls(method, model, Sources.of(given), Reading.of(given), Execution.of(given), Credits.of(given), teacher)

    def __post_init__(self) -> None:
        of_kind = self.model.of_kind
        word_vectors = self.sources.of_word_vectors
        for wanted in (self.method.command, *word_vectors):
            require_support(self.model.kind, wanted)
        if self.model.continued and (word_vectors or of_kind.reads_unlabelled):
            raise UsageError(
                "A model that goes on training keeps what it learnt from raw text. "
                "Leave out --text, --clusters, --embeddings and --em."
            )
        if self.sources.annotated is not None and not of_kind.is_continuable:
            raise UsageError("A hidden Markov model cannot learn from --annotated. Use --tagger stacked.")
        if word_vectors and of_kind.delexicalized:
            raise UsageError("A delexicalised model reads no words. Leave out --text, --clusters and --embeddings.")
        if self.sources.text_column is not None and self.sources.target is None:
            raise UsageError("--text-column names the texts in a table of the target. Add --target.")
        has_weights_file = getattr(self.method, "weights", None) is not None and not self.weighters
        if self.sources.quoting and self.sources.text_column is None and not (has_weights_file or self.sources.lexicon):
            raise UsageError("--quoting is for a table. Name the target's --text-column too.")
        if isinstance(self.method, Supervised):
            self._check_weighters(self.method.weighter)
        is_adapt_without_text = isinstance(self.method, Adapt) and self.sources.text is None
        if (self.needs_target or is_adapt_without_text) and self.sources.target is None:
            raise UsageError(
                "EM needs unlabelled text. Add --target or --text."
                if of_kind.reads_unlabelled and not self.method.needs_target
                else "This needs unlabelled text of the target domain. For example: "
                f"parsuite {self.method.command} sample:train --target sample:raw"
            )

    @property
    def needs_target(self) -> bool:
        return self.method.needs_target or (self.model.of_kind.reads_unlabelled and self.sources.text is None)

    @property
    def reads_target(self) -> bool:
        """Word vectors are learnt from the target too, if there is one."""
        return self.needs_target or self.sources.text is not None or isinstance(self.method, Adapt)

    @property
    def weighters(self) -> list[str]:
        weights = self.method.weights if isinstance(self.method, Supervised | Adapt) else None
        return weighters_in(weights, over_tags=self.model.of_kind.delexicalized)

    def _check_weighters(self, weighter: WeighterSettings) -> None:
        names = [name for name in self.weighters if name != "none"]
        delexicalized = self.model.of_kind.delexicalized
        if weighter.target_tags and not delexicalized:
            raise UsageError("The target's tags are read only for transfer between languages. Add --delexicalize.")
        compares_tags = weighter.target_tags and all(name.endswith("-tags") for name in names)
        if delexicalized and set(names) - {"random"} and not compares_tags:
            raise UsageError("Across languages only tags can be compared. Use --weights ppl-tags with --target-tags.")
        weighter.check_methods(names, has_target=self.sources.target is not None)


def _teacher_settings(method: Adapt, given: Mapping[str, Any]) -> ModelSettings | None:
    if not isinstance(method.teacher, Encoder):
        if given.get("encoder_layers") is not None:
            raise UsageError("--encoder-layers is for a teacher that is fine-tuned. Give an encoder as --teacher.")
        return None
    shared = {name: given[name] for name in ("encoder_layers", "features", "lemmas", "seed") if name in given}
    settings = ModelSettings.for_training({"encoder": method.teacher.name, **shared})
    assert isinstance(settings.of_kind, TransformerSettings)
    return replace(settings, of_kind=replace(settings.of_kind, layer_share=EFFORTS[method.effort].layer_share))


@dataclass(frozen=True, kw_only=True)
class WeightsSpecification(Settings):
    target: Any = same_as(Sources, "target")
    text_column: str | None = same_as(Sources, "text_column")
    quoting: str | None = same_as(Sources, "quoting")
    method: str = option("ppl", one_of(WEIGHTERS)._replace(metavar="NAME"), f"{', '.join(WEIGHTERS)}.")
    shaping: Shaping
    weighter: WeighterSettings
    seed: int = same_as(ModelSettings, "seed")
    reading: Reading

    def check(self) -> None:
        if self.text_column is not None and self.target is None:
            raise UsageError("--text-column names the texts in a table of the target. Add --target.")
        self.weighter.check_methods([self.method], has_target=self.target is not None)


@dataclass(frozen=True, kw_only=True)
class ClustersSpecification(Settings):
    clusters: ClusterSettings
    text_column: str | None = option(None, Range(str, "NAME"), "Read the text as a table, with its texts here.")
    quoting: str | None = same_as(Sources, "quoting")
    model: Any = option(None, MODEL, "Cut words as this model does.")
    seed: int = same_as(ModelSettings, "seed")
    reading: Reading
