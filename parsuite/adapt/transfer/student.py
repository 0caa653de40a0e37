"""Making a student a model of the target language alone: it learns nothing from the sources but through its teacher."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from parsuite.adapt.teacher.text import TeachingText
from parsuite.adapt.transfer.labels import CarriedLabels
from parsuite.corpus.column import BLANK
from parsuite.corpus.sampling import sample_sentences
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.tables.lexicons import LexiconRow
from parsuite.corpus.text.folding import Folding
from parsuite.model.profile import Profile, spelling_hashes, words_as_seen
from parsuite.model.trained import TrainedModel
from parsuite.model.training.lexicon import with_lemmas_from, with_parts

_OWN_WORDS = 40_000


@dataclass(frozen=True, eq=False)
class Transfer:
    """`lemmas` are annotated sentences of the target, which alone may teach lemmas, beside a user's lexicon."""

    labels: CarriedLabels
    lemmas: Sentences

    def teacher(self, trained: TrainedModel) -> TrainedModel:
        """An encoder knows the target's diacritics, though the sources lack them."""
        return with_parts(trained, lambda part: {"segmenter": replace(part.segmenter, folding=Folding())})

    def with_treebank_apart(self, text: TeachingText, cut: Sentences, seed: int) -> tuple[TeachingText, Sentences]:
        """Take sentences from the text to stand for the student's treebank, with their spaces if it was `cut`."""
        pool = Sentences.join([text.target, text.general])
        cut = cut.select(np.flatnonzero(np.isin(spelling_hashes(cut), spelling_hashes(pool)))) if cut else cut
        own = sample_sentences([cut or pool], _OWN_WORDS, seed)

        def others(sentences: Sentences) -> Sentences:
            if not sentences:
                return sentences
            return sentences.select(np.flatnonzero(~np.isin(spelling_hashes(sentences), spelling_hashes(own))))

        return replace(text, target=others(text.target), general=others(text.general)), own

    def finished(self, student: TrainedModel, sources: Sentences, lexicon: Sequence[LexiconRow]) -> TrainedModel:
        """Its words are the target's, and all of that text had a teacher's labels."""

        def profile(own: Profile) -> Profile:
            annotated = Profile.of(words_as_seen(sources, False), sources.offsets, len(sources), 0).annotated
            return replace(own, annotated=annotated, pseudo_labelled=np.union1d(own.annotated, own.pseudo_labelled))

        student = with_parts(student, lambda part: {"profile": profile(part.profile)})
        return with_lemmas_from(student, self.lemmas, [row for row in lexicon if row.lemma != BLANK])
