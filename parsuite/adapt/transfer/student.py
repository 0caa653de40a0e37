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
from parsuite.model.profile import Profile, spelling_hashes
from parsuite.model.trained import TrainedModel
from parsuite.model.training.lexicon import with_lemmas_from

_OWN_WORDS = 40_000


@dataclass(frozen=True, eq=False)
class Transfer:
    """`lemmas` are annotated sentences of the target, which alone may teach lemmas, beside a user's lexicon."""

    labels: CarriedLabels
    lemmas: Sentences

    def teacher(self, trained: TrainedModel) -> TrainedModel:
        """An encoder knows the target's diacritics, though the sources lack them."""
        return trained.with_parts(lambda part: {"segmenter": replace(part.segmenter, folding=Folding())})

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
        """Record the sources as the student's treebank and its own text as pseudo-labelled, and add lemmas."""

        def profile(own: Profile) -> Profile:
            annotated = np.unique(spelling_hashes(sources))
            return replace(own, annotated=annotated, pseudo_labelled=np.union1d(own.annotated, own.pseudo_labelled))

        student = student.with_parts(lambda part: {"profile": profile(part.profile)})
        return with_lemmas_from(student, self.lemmas, [row for row in lexicon if row.lemma != BLANK])
