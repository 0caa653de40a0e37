"""The models on which teachers and forecasts are measured. Each is trained when first needed, and kept in a folder."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import parsuite
from parsuite.corpus.named.catalogue import files_named
from parsuite.experiment.data import Data

GENERAL_TEXT = Path(parsuite.list_corpora().folder, "raw")


class Text(NamedTuple):
    """A named corpus, or one `domain` of it, or so many sentences: its `first`, or a `sample` as a study draws it."""

    name: str
    domain: str | None = None
    sample: int | None = None
    first: int | None = None

    def read(self) -> parsuite.Corpus:
        data = Data(tuple(files_named(self.name)), domain=self.domain, sample=self.sample)
        return parsuite.Corpus(data.sentences)[: self.first]


class Recipe(NamedTuple):
    """The option `teacher` names another recipe, or an encoder."""

    treebank: Text
    options: Mapping[str, Any] = {}
    target: Text | None = None
    command: Callable[..., parsuite.Model] = parsuite.train


GUM, EWT, SZEGED, ATIS = Text("gum:train"), Text("ewt:train"), Text("hu_szeged:train"), Text("en_atis:train")
_TEACHERS = {GUM: "gum-teacher", EWT: "ewt-teacher", SZEGED: "szeged-teacher"}


def _adapted(treebank: Text, target: Text, **options: Any) -> Recipe:
    return Recipe(treebank, options, target, parsuite.adapt)


def _taught(treebank: Text, target: Text, **options: Any) -> Recipe:
    return _adapted(treebank, target, teacher=_TEACHERS[treebank], **options)


_QUICK = {"effort": "low", "fast": True}
_SAMPLES = {"2k": EWT._replace(sample=110), "20k": EWT._replace(sample=1_190), "200k": EWT}  # by their words
RECIPES = {
    "gum": Recipe(GUM),
    "ewt": Recipe(EWT),
    "ewt-fast": Recipe(EWT, {"fast": True}),
    "ewt-network": Recipe(EWT, {"kind": "network"}),
    "szeged": Recipe(SZEGED),
    **{f"gum-{each}": Recipe(GUM._replace(domain=each)) for each in ("news", "conversation", "academic")},
    "ewt-reviews": Recipe(EWT._replace(domain="reviews")),
    "gum-adapted": _adapted(GUM, EWT, text=GENERAL_TEXT),
    "ewt-adapted": _adapted(EWT, GUM, text=GENERAL_TEXT, features=False, lemmas=False),
    "gum-target-alone": _adapted(GUM, EWT),
    "ewt-target-alone": _adapted(EWT, GUM, features=False, lemmas=False),
    "gum-low": _adapted(GUM, EWT, effort="low"),
    "gum-low-100": _adapted(GUM, EWT, effort="low", annotated=EWT._replace(sample=100)),
    "gum-teacher": Recipe(GUM, {"encoder": "FacebookAI/roberta-base"}),
    "ewt-teacher": Recipe(EWT, {"encoder": "FacebookAI/roberta-base"}),
    "szeged-teacher": Recipe(SZEGED, {"encoder": "FacebookAI/xlm-roberta-base"}),
    "web": _taught(GUM, EWT, text=GENERAL_TEXT),
    "genres": _taught(EWT, GUM, text=GENERAL_TEXT),
    "genres-fast": _taught(EWT, GUM, text=GENERAL_TEXT, fast=True),
    "genres-perceptron": _taught(EWT, GUM, text=GENERAL_TEXT, kind="perceptron"),
    "hungarian": _taught(SZEGED, Text("hu_szeged:dev")),
    "web-20k": _taught(GUM, _SAMPLES["20k"]),
    "flights": _adapted(EWT, ATIS, teacher="FacebookAI/roberta-base", effort="low"),
    "flights-low": _adapted(EWT, ATIS, effort="low"),
    "flights-low-100": _adapted(EWT, ATIS, effort="low", annotated=ATIS._replace(first=100)),
    "flights-medium": _adapted(EWT, ATIS),
    "flights-medium-100": _adapted(EWT, ATIS, annotated=ATIS._replace(first=100)),
    **{f"quick-{size}": _taught(GUM, target, **_QUICK) for size, target in _SAMPLES.items()},
    "quick": _taught(GUM, EWT, text=GENERAL_TEXT, **_QUICK),
    "quick-weights": _taught(GUM, EWT, text=GENERAL_TEXT, weights="ppl", **_QUICK),
    "quick-selected": _taught(GUM, EWT, text=GENERAL_TEXT, select_text="ppl", **_QUICK),
    "quick-self-trained": _adapted(GUM, EWT, teacher="quick", text=GENERAL_TEXT, **_QUICK),
}
VOTES = {"genres-vote": ("genres", "genres-fast", "genres-perceptron")}


@dataclass(frozen=True)
class Models:
    folder: Path
    jobs: int | None = None

    def __getitem__(self, name: str) -> parsuite.Model:
        if name in VOTES:
            return parsuite.ensemble([self[each] for each in VOTES[name]])
        if not (path := self.folder / f"{name}.parsuite").exists():
            self.folder.mkdir(parents=True, exist_ok=True)
            self._trained(RECIPES[name]).save(path)
        return parsuite.load(path)

    def _trained(self, recipe: Recipe) -> parsuite.Model:
        """Students of one teacher share its labels, through the checkpoints."""
        options = {key: value.read() if isinstance(value, Text) else value for key, value in recipe.options.items()}
        options |= {"teacher": self[options["teacher"]]} if options.get("teacher") in RECIPES else {}
        options |= {"target": recipe.target.read()} if recipe.target else {}
        return recipe.command(recipe.treebank.read(), **options, checkpoints=self.folder / "steps", jobs=self.jobs)
