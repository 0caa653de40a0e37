"""Token classifiers stacked on several parsers, followed by reparsing (Søgaard and Rishøj 2010)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from parsuite.base.arrays import Array, Bools, Doubles, Floats, Ints, Longs
from parsuite.corpus.column import Column
from parsuite.corpus.sentences import NO_HEAD, Sentences
from parsuite.learn.forest import Forest
from parsuite.learn.stored import State, restore_strings, restore_weights, store_weights
from parsuite.model.kinds.ensemble import Committee
from parsuite.model.kinds.voting import vote
from parsuite.model.prediction import Prediction, Request
from parsuite.model.registry import restore_predictor
from parsuite.parser.pieces import MAX_PIECE_WORDS
from parsuite.parser.trees.voting import voted_heads
from parsuite.words.normal import is_punctuation

PARSERS = 3
REACH = 64  # a head further off than this gets the last offset, FAR
FAR = 2 * REACH + 1

_RIVALS = 5  # the likeliest offsets of a word, which enter the search for a tree
_PARSER_VOTE = 0.7  # what a parser's own arc counts beside a classifier's probability, which alone is too noisy


class TokenFeatures(NamedTuple):
    """What the classifiers see. `heads`, `offsets` and `relations` are [word, parser]."""

    tags: Ints
    left_tags: Ints
    heads: Ints
    offsets: Ints
    relations: Ints

    @property
    def for_heads(self) -> Ints:
        return np.column_stack([self.offsets, self.tags])

    @property
    def for_relations(self) -> Ints:
        return np.column_stack([self.relations, self.tags])


@dataclass(frozen=True)
class Alphabet:
    """The tags and the relations. Any other has the number after the last."""

    tags: tuple[str, ...]
    relations: tuple[str, ...]
    root_relations: tuple[str, ...]

    def tokens(self, sentences: Sentences, predictions: Sequence[Prediction]) -> TokenFeatures:
        blank = Column.blank(sentences.word_count)
        cells = predictions[0].cells
        tags = cells.get("upos", cells.get("xpos", blank)).codes_in(self.tags) % (len(self.tags) + 1)
        left_tags = np.where(sentences.word_ids() > 1, np.roll(tags, 1), len(self.tags)).astype(np.int32)
        heads = np.column_stack([prediction.heads for prediction in predictions if prediction.heads is not None])
        relations = np.column_stack(
            [prediction.cells.get("deprel", blank).codes_in(self.relations) for prediction in predictions]
        )
        offsets = offset_classes(heads, sentences.word_ids()[:, None])
        return TokenFeatures(tags, left_tags, heads, offsets, relations % (len(self.relations) + 1))

    def arc_columns(self, sentences: Sentences, tokens: TokenFeatures) -> Longs:
        """Return the one-hot columns of each parser's arc, as [word, parser, feature]."""
        size = len(self.tags) + 1
        starts = sentences.offsets[sentences.sentence_of_words()]
        head_tags = np.where(tokens.heads > 0, tokens.tags[starts[:, None] + tokens.heads - 1], size - 1)
        backers = (tokens.heads[:, :, None] == tokens.heads[:, None]) @ 2 ** np.arange(PARSERS)
        own_tags = [tokens.tags[:, None] + size, tokens.left_tags[:, None] + 2 * size]
        columns = [head_tags, *own_tags, tokens.offsets + 3 * size, backers + 3 * size + FAR + 1]
        return np.stack(np.broadcast_arrays(*columns), axis=2)

    @property
    def arc_width(self) -> int:
        return 3 * (len(self.tags) + 1) + FAR + 1 + 2**PARSERS


def offset_classes(heads: Array, ids: Array) -> Ints:
    """Number the heads by how far they lie from their words. The root has the number of no distance."""
    offsets = (heads - ids) * (heads > 0)
    return np.where(abs(offsets) <= REACH, offsets + REACH, FAR).astype(np.int32)


@dataclass(frozen=True, eq=False)
class Stack(Committee):
    """`attacher` is a forest that predicts offsets, or the weights of a linear model that scores the parsers' arcs."""

    alphabet: Alphabet
    attacher: Forest | Floats
    labeller: Forest | None

    def predict(self, sentences: Sentences, request: Request) -> Prediction:
        predictions = [member.predict(sentences, request) for member in self.members]
        tree = self.reparse(sentences, self.alphabet.tokens(sentences, predictions)) if request.parse else None
        return vote(predictions, [1.0] * PARSERS, sentences, tree).constrained(self.constraints, sentences, request)

    def reparse(self, sentences: Sentences, tokens: TokenFeatures) -> tuple[Ints, Column | None]:
        """A sentence too long for the search gets one of the parsers' trees."""
        candidates, scores = self._candidates(sentences, tokens)
        lengths = np.repeat(sentences.lengths, sentences.lengths)[:, None]
        possible = (candidates >= 0) & (candidates <= lengths) & (lengths <= MAX_PIECE_WORDS)
        proposed = np.hstack([tokens.heads, np.where(possible, candidates, NO_HEAD)], dtype=np.int32)
        strengths = np.hstack([np.full(tokens.heads.shape, _PARSER_VOTE), scores])
        marks = sentences["form"].compute(is_punctuation, np.bool_)
        heads = voted_heads(proposed.T, strengths.T, sentences.offsets, marks)
        return heads, self._relations(tokens, heads == 0)

    def _candidates(self, sentences: Sentences, tokens: TokenFeatures) -> tuple[Array, Doubles]:
        if not isinstance(self.attacher, Forest):
            margins = self.attacher[self.alphabet.arc_columns(sentences, tokens)].sum(axis=2)
            backers = (tokens.heads[:, :, None] == tokens.heads[:, None]).sum(axis=2)
            return tokens.heads, (1 + np.tanh(margins)) / backers
        chances = _probabilities(self.attacher, tokens.for_heads, FAR + 1)[:, :FAR]
        best = np.argsort(-chances, axis=1, kind="stable")[:, :_RIVALS]
        heads = best - REACH + sentences.word_ids()[:, None]
        heads = np.where(best == REACH, 0, np.where(heads > 0, heads, NO_HEAD))
        return heads, np.take_along_axis(chances, best, axis=1)

    def _relations(self, tokens: TokenFeatures, roots: Bools) -> Column | None:
        """A root's label never goes to another word, nor the reverse."""
        if not self.labeller:
            return None
        names = self.alphabet.relations
        chances = _probabilities(self.labeller, tokens.for_relations, len(names) + 1)
        for proposed in tokens.relations.T:
            chances[np.arange(len(chances)), proposed] += _PARSER_VOTE
        fitting = np.isin(names, self.alphabet.root_relations) == roots[:, None]
        return Column(names, (chances[:, :-1] + (PARSERS + 1) * fitting).argmax(axis=1).astype(np.int32))

    def state(self) -> State:
        return {
            "kind": "stack",
            "members": [member.state() for member in self.members],
            "alphabet": [self.alphabet.tags, self.alphabet.relations, self.alphabet.root_relations],
            "attacher": self.attacher.state() if isinstance(self.attacher, Forest) else store_weights(self.attacher),
            "labeller": self.labeller and self.labeller.state(),
        }

    @classmethod
    def restore(cls, state: State) -> "Stack":
        members = tuple(map(restore_predictor, state["members"]))
        stored = state["attacher"]
        alphabet = Alphabet(*map(restore_strings, state["alphabet"]))
        attacher = Forest.restore(stored, PARSERS + 1, FAR + 1) if isinstance(stored, dict) else restore_weights(stored)
        if len(members) != PARSERS or not (isinstance(attacher, Forest) or attacher.shape == (alphabet.arc_width,)):
            raise ValueError("the stacked classifiers do not fit their parsers")
        labeller = state["labeller"] and Forest.restore(state["labeller"], PARSERS + 1, len(alphabet.relations))
        return cls(members, alphabet, attacher, labeller)


def _probabilities(forest: Forest, features: Ints, labels: int) -> Doubles:
    distinct, places = np.unique(features, axis=0, return_inverse=True)
    return forest.probabilities(distinct, labels)[places.ravel()]
