"""The trained parts in a row, and their training."""

import logging
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from parsuite.arrays import Floats
from parsuite.corpus.problems import MAX_DISTINCT_TAGS
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.trees import root_counts
from parsuite.errors import InputError, counted
from parsuite.learn.grid import Grid
from parsuite.learn.stored import State
from parsuite.model.settings import PARSERS, Settings
from parsuite.parser.parser import Parser, train_parser
from parsuite.tagger.tagger import Tagger, jackknife_tags, train_tagger
from parsuite.tagger.tagset import TAG_COLUMNS
from parsuite.words.spelling import spelling_attributes

_log = logging.getLogger(__name__)
_ANNOTATION = ("lemma", "upos", "xpos", "feats", "head", "plemma", "ppos", "pfeat")


@dataclass(frozen=True, eq=False)
class Pipeline:
    tagger: Tagger
    parser: Parser | None

    @property
    def columns(self) -> list[str]:
        """The columns that it predicts."""
        tree = [] if not self.parser else ["head", "deprel"] if self.parser.labeller else ["head"]
        return [*self.tagger.columns, *tree]

    def annotate(self, sentences: Sentences, *, parse: bool, keep: Collection[str] = ()) -> Sentences:
        """Annotation that is not to be kept is blanked first, so nothing below can read it."""
        sentences = sentences.without(name for name in _ANNOTATION if name not in keep)
        grid = _grid_of(sentences)
        tags, doubt = self.tagger.tag(grid, {name: sentences[name] for name in TAG_COLUMNS if name in keep})
        sentences = sentences.with_cells(tags)
        if not (parse and self.parser):
            return sentences
        heads, relations = self.parser.parse(grid, tags, doubt)
        return sentences.with_heads(heads).with_cells({"deprel": relations} if relations else {})

    def state(self) -> State:
        return {"tagger": self.tagger.state(), "parser": self.parser and self.parser.state()}

    @classmethod
    def restore(cls, state: State) -> "Pipeline":
        return cls(Tagger.restore(state["tagger"]), Parser.restore(state["parser"]) if state["parser"] else None)


def train_pipeline(treebank: Sentences, weights: Floats, settings: Settings, jobs: int | None) -> Pipeline:
    """Every weight must be above zero."""
    grid, words = _grid_of(treebank), treebank.word_count
    gold, regime = {name: treebank[name] for name in TAG_COLUMNS}, settings.tagger_regime(words)
    tagger = train_tagger(grid, gold, weights, regime, name="Tagger", jobs=jobs)
    order = PARSERS[settings.parser]
    if not order or not treebank.is_annotated("head").any():
        return Pipeline(tagger, None)
    tags, doubt = jackknife_tags(grid, gold, weights, regime, jobs)
    regimes = settings.parser_regimes(words)
    return Pipeline(tagger, train_parser(treebank, grid, tags, doubt, weights, regimes, order=order, jobs=jobs))


def check_trainable(treebank: Sentences, settings: Settings, name: str) -> None:
    """Refuse what cannot be learnt from, and say what the model will lack."""
    if not len(treebank):
        raise InputError(f"There are no sentences to train on in {name}. Give a treebank in CoNLL-U or CoNLL-X.")
    for column in (*TAG_COLUMNS, "deprel"):
        if (count := len(treebank[column].distinct())) > MAX_DISTINCT_TAGS:
            raise InputError(
                f"{name}: {column.upper()} has {count:,} distinct values, and the limit is {MAX_DISTINCT_TAGS:,}. "
                "The columns may be in another order: declare them with `# global.columns`, or blank this one."
            )
    tags, heads = (any(treebank.is_annotated(each).any() for each in names) for names in (TAG_COLUMNS, ["head"]))
    parse = settings.parser != "none"
    if not tags and not (heads and parse):
        raise InputError(
            f"{name} has no {'tags or heads' if parse else 'tags'} to learn from. Give an annotated treebank in "
            "CoNLL-U or CoNLL-X; unlabelled text goes after --target."
        )
    if not tags:
        _log.warning("%s has no tags, so the model will parse from spelling alone.", name)
    if parse and not heads:
        _log.warning("%s has no heads, so the model will only tag.", name)
    elif parse and not treebank.is_annotated("deprel").any():
        _log.warning("%s has no relations, so the model's trees will be unlabelled.", name)
    if parse and (several := int(np.count_nonzero(root_counts(treebank) > 1))):
        _log.warning(
            "%s has several roots in %s. The parser learns, and gives, one.", name, counted(several, "sentence")
        )


def _grid_of(sentences: Sentences) -> Grid:
    return Grid(sentences.offsets, spelling_attributes(sentences["form"].compact()))
