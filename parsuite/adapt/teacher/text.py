"""The text that a teacher labels: the target's own, then general text, and then altered copies to fill what is left."""

import logging
from dataclasses import dataclass

import numpy as np

from parsuite.adapt.teacher.altered_copies import altered_copies
from parsuite.adapt.weights.weighters import WEIGHTERS, Texts, WeighterOptions
from parsuite.base.arrays import first_to_reach
from parsuite.base.messages import counted
from parsuite.corpus.sampling import sample_sentences
from parsuite.corpus.sentences import Sentences
from parsuite.forecast.evidence import Evidence
from parsuite.forecast.forecast import is_foreign
from parsuite.model.profile import Profile, words_as_seen
from parsuite.model.training.data import held_out_from_networks
from parsuite.words.normal import normal_forms

_log = logging.getLogger(__name__)
_LONGEST_GENERAL_SENTENCE = 45  # longer ones are slow to learn from, and often no sentences
_TINY_TARGET = 2_000  # words
_SCARCE_SHARE = 0.15
_MOST_TARGET_COPIES, _MOST_TREEBANK_COPIES = 20, 4


@dataclass(frozen=True, eq=False)
class TeachingText:
    """`copy_sizes` are the words to be copied from the target and from the treebank."""

    treebank: Sentences
    target: Sentences
    general: Sentences
    copy_sizes: tuple[int, int]

    @classmethod
    def of(
        cls,
        treebank: Sentences,
        target: Sentences | None,
        general: Sentences | None,
        *,
        words: int,
        by_perplexity: bool,
        seed: int,
        copies_treebank: bool = True,
    ) -> "TeachingText":
        """Choose at most about so many `words`."""
        own = sample_sentences([target] if target else [], words, seed)
        general = general_sample(general, words - own.word_count, seed, like=own if by_perplexity else None)
        room = max(0, words - own.word_count - general.word_count)
        of_target = min(_MOST_TARGET_COPIES * own.word_count, room // 2)
        of_treebank = min(_MOST_TREEBANK_COPIES * treebank.word_count, room - of_target) * copies_treebank
        return cls(treebank, own, general, (of_target, of_treebank))

    @property
    def sizes(self) -> dict[str, int]:
        words = self.target.word_count, self.general.word_count, sum(self.copy_sizes)
        return dict(zip(("target_words", "general_words", "altered_words"), words, strict=True))

    @property
    def word_count(self) -> int:
        return sum(self.sizes.values())

    def __str__(self) -> str:
        parts = zip(self.sizes.values(), ("the target", "general text", "altered copies"), strict=True)
        return ", ".join(f"{counted(words, 'word')} of {name}" for words, name in parts if words)

    def copies(self, parsed_target: Sentences, seed: int) -> Sentences:
        """The sentences that calibrate the student are not copied."""
        usable = self.treebank.select(np.flatnonzero(~held_out_from_networks(self.treebank.offsets)))
        return altered_copies([parsed_target, usable], self.copy_sizes, seed)

    def warn_if_scarce(self, wanted: int) -> None:
        """A teacher can label the `wanted` words."""
        words = self.target.word_count + self.general.word_count
        if words < _SCARCE_SHARE * wanted:
            _log.warning(
                "There are %s of text, and this effort can use %s. More would gain up to several points of LAS, and it "
                "need not be like the target. Give it as --text: 20news for English, or for any language a file of the "
                "Leipzig Corpora Collection or of OPUS, or the text of a Wikipedia dump.",
                counted(words, "word"),
                f"{wanted:,}",
            )
        if 0 < self.target.word_count < _TINY_TARGET:
            size = counted(self.target.word_count, "word")
            _log.warning("The target has only %s, too few to learn much from. Give more of it if you can.", size)

    def warn_if_foreign(self) -> None:
        profile = Profile.of_treebank(self.treebank)
        for name, text in (("target", self.target), ("general text", self.general)):
            if text and is_foreign(evidence := Evidence.of(profile, words_as_seen(text), {}, 0.0)):
                _log.warning(
                    "The %s may be in another language than the treebank: %.0f %% of its words are unknown, where "
                    "%.0f %% is usual. The teacher's labels for it may be poor.",
                    name,
                    100 * evidence.unknown,
                    100 * evidence.usual_unknown,
                )


def general_sample(general: Sentences | None, words: int, seed: int, like: Sentences | None = None) -> Sentences:
    """Return about so many words: at random, or those whose perplexity shows them to be most `like` a text."""
    if general is None or words <= 0:
        return Sentences.join([])
    short = general.select(np.flatnonzero(general.lengths < _LONGEST_GENERAL_SENTENCE))
    if short.word_count < min(words, general.word_count / 2):
        _log.warning(
            "Most of the general text is left out, as its sentences have %d words or more. If they are not cut "
            "rightly, give one a line, with --input-format lines.",
            _LONGEST_GENERAL_SENTENCE,
        )
    if not like or short.word_count <= words:
        return sample_sentences([short], words, seed)
    source, target = (Texts(normal_forms(text["form"]), text.offsets) for text in (short, like))
    order = np.argsort(-WEIGHTERS["ppl-ratio"](source, target, WeighterOptions()), kind="stable")
    return short.select(np.sort(first_to_reach(order, short.lengths, words)))
