"""Teaching a copy of a parser's network where sentences end."""

import logging
from dataclasses import dataclass, replace

import numpy as np

from parsuite.corpus.column import Column
from parsuite.corpus.sampling import sample_sentences
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.text.rules import ruled_endings
from parsuite.corpus.text.segmenter import AdaptedSegmenter
from parsuite.learn.grades import Grades
from parsuite.learn.hyperparameters import Hyperparameters
from parsuite.neural.network.initial import Initial
from parsuite.neural.network.weights import NetworkWeights
from parsuite.segment.learnt import LearntSegmenter
from parsuite.segment.learnt_training import Lesson, TaughtText, divided_for_checking
from parsuite.segment.running_text import RunningText, running_text_of, transcript_of
from parsuite.segment.sentences.network import TAG_COLUMN, TAGS, SentenceNetwork, as_sentences

_log = logging.getLogger(__name__)
_TRANSCRIPT_WORDS = 600_000
_SHORTEST_WINDOW, _LONGEST_WINDOW = 16, 48  # tokens
_TABLE_ROWS = 24_000
_EPOCHS, _DROPOUT, _RATE_SHARE, _SMALLEST_BATCH = 1, 0.15, 0.3, 200
_EASY_SHARE = 0.2  # of the windows in which the rules are right, as those teach little


@dataclass(frozen=True, eq=False)
class SentenceLesson:
    treebank: Sentences
    params: Hyperparameters
    text: TaughtText

    def learnt_by(
        self, segmenter: AdaptedSegmenter, parser: NetworkWeights, seed: int, threads: int
    ) -> AdaptedSegmenter:
        """Return the segmenter with a network, if that makes it err less on held-out sentences."""
        base = segmenter.base
        rest, held_out = divided_for_checking(self.treebank)
        text, checked = running_text_of(rest), running_text_of(held_out)
        if not isinstance(base, LearntSegmenter) or text is None or checked is None:
            return segmenter
        if not (windows := self._windows(rest, text, seed)):
            return segmenter
        weights = _trained(parser, windows, seed, threads)
        # The segmenter's own parts may have learnt from the held-out sentences.
        lesson = Lesson(rest, text, self.params, Grades())
        without = replace(base, sentence_ends=lesson.sentence_ends(), unpunctuated=lesson.unpunctuated())

        def helps(network: SentenceNetwork, text: RunningText | None) -> bool:
            return bool(text and replace(without, network=network).errors(text) < without.errors(text))

        network = SentenceNetwork(
            weights,
            helps(SentenceNetwork(weights, reads_punctuated=True, reads_unpunctuated=False), checked),
            helps(SentenceNetwork(weights, reads_punctuated=False, reads_unpunctuated=True), transcript_of(held_out)),
        )
        if not network.reads_punctuated and not network.reads_unpunctuated:
            return segmenter
        return replace(segmenter, base=replace(base, network=network))

    def _windows(self, treebank: Sentences, text: RunningText, seed: int) -> Sentences:
        random = np.random.default_rng(seed)
        spoken = Sentences.join([treebank, sample_sentences([self.text.tagged], _TRANSCRIPT_WORDS, seed)])
        texts = text, text, running_text_of(self.text.cut), transcript_of(spoken)  # gold is worth reading twice
        return Sentences.join([_windows_in(each, random) for each in texts if each])


def _windows_in(text: RunningText, random: np.random.Generator) -> Sentences:
    """They start anywhere in a sentence, as those around doubtful places do. So their last tokens have no tag."""
    tokens = text.tokens
    count = len(text.ends_sentence)
    cuts = np.cumsum(random.integers(_SHORTEST_WINDOW, _LONGEST_WINDOW, count // _SHORTEST_WINDOW))
    offsets = np.union1d(tokens.offsets, cuts[cuts < count])
    has_tag = np.ones(count, np.bool_)
    has_tag[offsets[1:] - 1] = False
    tags = Column(TAGS, text.ends_sentence.astype(np.int32)).where(has_tag, Column.blank(count))
    is_hard = np.logical_or.reduceat(has_tag & (ruled_endings(tokens) != text.ends_sentence), offsets[:-1])
    kept = np.flatnonzero(is_hard | (random.random(len(is_hard)) < _EASY_SHARE))
    return as_sentences(tokens.forms, offsets).with_cells({TAG_COLUMN: tags}).select(kept)


def _trained(parser: NetworkWeights, windows: Sentences, seed: int, threads: int) -> NetworkWeights:
    from parsuite.neural.network.training import Training, train_weights

    _log.info("Teaching a copy of the network where sentences end.")
    plan = Training(
        epochs=_EPOCHS,
        dropout=_DROPOUT,
        rate_share=_RATE_SHARE,
        smallest_batch=_SMALLEST_BATCH,
        seed=seed,
        threads=threads,
        checkpoint=None,
    )
    initial = Initial.for_other_tags(parser, windows, {TAG_COLUMN: TAGS}, _TABLE_ROWS, seed)
    return train_weights(initial, windows, np.ones(len(windows), np.float32), plan)
