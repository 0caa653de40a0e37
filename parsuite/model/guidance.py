"""What every kind does around its tagger: folding the words, heeding a user's lexicon and emoji, and finding lemmas."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Protocol

import numpy as np

from parsuite.base.arrays import Bools
from parsuite.corpus.column import BLANK, Column
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.text.segmenter import AdaptedSegmenter
from parsuite.model.confidence import Analysis, Confidence
from parsuite.model.prediction import Request
from parsuite.tagger.lemmas import Lemmatiser
from parsuite.tagger.listed_words import Entry, ListedWords
from parsuite.tagger.tagger import Tagging
from parsuite.tagger.tagset import tags_to_keep

_EMOJI = re.compile("(?:[\u2600-\u27bf\u2b50\u2b55\U0001f000-\U0001faff][\u200d\ufe0f]*)+")
_SYMBOL = (Entry("SYM", BLANK, None),)
_SURE = 0.9


class Guided(Protocol):
    @property
    def segmenter(self) -> AdaptedSegmenter: ...

    @property
    def lemmatiser(self) -> Lemmatiser | None: ...

    @property
    def listed(self) -> ListedWords: ...

    @property
    def confidence(self) -> Confidence: ...

    @property
    def columns(self) -> list[str]: ...

    def knows(self, forms: Column) -> Bools: ...

    def labels(self, column: str) -> set[str]: ...


@dataclass(frozen=True, eq=False)
class Guidance:
    """What a model knows of words beside its weights, and how it therefore sees some `sentences`."""

    model: Guided
    sentences: Sentences

    @cached_property
    def folded(self) -> Sentences:
        return self.model.segmenter.folding.sentences(self.sentences)

    def lemmas(self, tags: Mapping[str, Column]) -> Column | None:
        """A word keeps the diacritics that the treebank lacks, unless the treebank has it without them."""
        lemmatiser = self.model.lemmatiser
        if not lemmatiser:
            return None
        forms, folded = self._unmarked, self.folded["form"]
        if folded.values != forms.values:
            changed = [at for at, form in enumerate(folded.values) if form != forms.values[at] and form.isalpha()]
            known = self.model.knows(Column.of([folded.values[at] for at in changed]))
            values = list(forms.values)
            for at in compress(changed, known):
                values[at] = folded.values[at]
            forms = Column(tuple(values), forms.codes)
        lemmas = lemmatiser.lemmatise(forms, tags)
        return self.model.listed.lemmas(self._listed, forms.codes, tags, lemmas) if self.model.listed else lemmas

    @cached_property
    def _unmarked(self) -> Column:
        return self.model.segmenter.folding.unmarked_forms(self.sentences["form"])

    @cached_property
    def _listed(self) -> list[tuple[str, tuple[Entry, ...]]]:
        lower = self.model.lemmatiser.lower if self.model.lemmatiser else str.lower
        return [self.model.listed.look_up(form, lower(form)) for form in self._unmarked.values]

    def given(self, request: Request, tag: Callable[[Mapping[str, Column]], Tagging]) -> Mapping[str, Column]:
        """Return the tags that are kept, with these added where the input has none. `tag` runs the model's tagger.

        A listed word gets one of its listed tags, unless the treebank has the word and the model is sure of another.
        """
        kept = tags_to_keep(self.sentences, request.kept_tags)
        forms = self.folded["form"]
        entries = self._entries(forms)
        if not any(entries):
            return kept
        blank = Column.blank(len(forms))
        is_open = ~kept.get("upos", blank).is_annotated()
        words = np.flatnonzero(np.array(list(map(bool, entries)))[forms.codes] & is_open).tolist()
        options = [entries[code] for code in forms.codes[words].tolist()]
        is_known = self.model.knows(forms)[words]
        if is_known.any() or any(len(some) > 1 for some in options):
            tagging = tag(kept)
            own = tagging.tags["upos"]
            confidences = self.model.confidence.of_words(Analysis(self.sentences.offsets, tagging, None))["upos"]
            is_sure = is_known & (confidences[words] >= _SURE)
            options = [
                tuple(entry for entry in some if entry.upos == own[word]) or (() if sure else some)
                for word, some, sure in zip(words, options, is_sure.tolist(), strict=True)
            ]
        chosen = {
            word: [entry for entry in some if entry.upos == some[0].upos]
            for word, some in zip(words, options, strict=True)
            if some
        }
        given = dict(kept)
        given["upos"] = kept.get("upos", blank).replaced(list(chosen), [some[0].upos for some in chosen.values()])
        features = {word: some[0].feats for word, some in chosen.items() if len(some) == 1 and some[0].feats != BLANK}
        if features and "feats" in self.model.columns and "feats" not in kept:
            given["feats"] = blank.replaced(list(features), list(features.values()))
        return given

    def _entries(self, forms: Column) -> list[tuple[Entry, ...]]:
        """Return those of each distinct form."""
        entries: list[tuple[Entry, ...]] = [()] * len(forms.values)
        if self.model.listed:
            entries = [some for _, some in self._listed]
        if (
            self.model.listed.lists_emoji
            and _EMOJI.search("".join(forms.values))
            and "SYM" in self.model.labels("upos")
        ):
            emoji = [at for at, form in enumerate(forms.values) if _EMOJI.fullmatch(form)]
            known = self.model.knows(Column.of([forms.values[at] for at in emoji]))
            for at, is_known in zip(emoji, known, strict=True):
                entries[at] = entries[at] or (() if is_known else _SYMBOL)
        return entries
