"""The inputs of `adapt --language`, where the treebanks are of other languages than the target."""

import logging
import os
from functools import cached_property
from itertools import islice

import numpy as np

from parsuite.adapt.settings import EFFORTS, Adapt
from parsuite.adapt.transfer.labels import CarriedLabels, without_own_tokens
from parsuite.adapt.transfer.sources import chosen_sources, language_of, plain_code, shares_of
from parsuite.adapt.transfer.student import Transfer
from parsuite.api.inputs.training import Inputs
from parsuite.base.files import is_open, is_stream
from parsuite.corpus.column import Column
from parsuite.corpus.named.ud_treebanks import treebank_of_file
from parsuite.corpus.reading import Reader
from parsuite.corpus.sampling import sample_sentences
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.sources import listed, load_sentences, read_non_empty, stream_sentences
from parsuite.errors import UsageError
from parsuite.model.profile import Profile, words_as_seen
from parsuite.model.training.data import Extra

_log = logging.getLogger(__name__)
_SAME_LANGUAGE = 0.55  # how common a treebank's commonest words are in the target, beside how common they are in it


class TransferInputs(Inputs):
    """Given treebanks of the target's own language count as annotated sentences. If all are, nothing is transferred."""

    @cached_property
    def transfer(self) -> Transfer | None:
        if not self._others:
            return None
        labels = self._carried.including(self.annotated.sentences) if self.annotated else self._carried
        return Transfer(labels, self._own_annotation or Sentences.join([]))

    def _given_treebank(self) -> Sentences:
        if not self._others:
            return self._given
        return Sentences.join([self._carried.kept_in(without_own_tokens(treebank)) for treebank in self._others])

    def _given_annotation(self) -> Sentences | None:
        own = self._own_annotation
        return own.without(["lemma", "xpos"]) if own and self._others else own

    def _given_extras(self) -> list[Extra]:
        extras = super()._given_extras()
        if not self._others:
            return extras
        return [
            extra._replace(sentences=self._carried.kept_in(without_own_tokens(extra.sentences))) for extra in extras
        ]

    @cached_property
    def _own_annotation(self) -> Sentences | None:
        treebanks = [treebank for treebank, is_own in self._by_file if is_own] if self._others else []
        return Sentences.join([*treebanks, *filter(None, [super()._given_annotation()])]) or None

    @cached_property
    def _carried(self) -> CarriedLabels:
        return CarriedLabels.among(self._others)

    @cached_property
    def _others(self) -> list[Sentences]:
        """The treebanks of other languages."""
        if self._source is None:
            return self._chosen()
        return [treebank for treebank, is_own in self._by_file if not is_own]

    def _chosen(self) -> list[Sentences]:
        method = self._specification.method
        assert isinstance(method, Adapt)
        sources = chosen_sources(self._language, language_of(self._language, self._glimpse["form"].tolist()))
        level = logging.INFO if _log.isEnabledFor(logging.INFO) else logging.WARNING  # the licences must be heard
        _log.log(level, "%s", "\n  ".join(["The teacher learns from these treebanks:", *map(str, sources)]))
        treebanks = [read_non_empty(source.treebank.files(source.part), Reader()) for source in sources]
        sizes = [treebank.word_count for treebank in treebanks]
        shares = shares_of(EFFORTS[method.effort].source_words, sizes, [source.weight for source in sources])
        return [sample_sentences([treebank], words, 0) for treebank, words in zip(treebanks, shares, strict=True)]

    @cached_property
    def _given(self) -> Sentences:
        return Sentences.join([]) if self._source is None else load_sentences(self._source, self._reader)

    @cached_property
    def _by_file(self) -> list[tuple[Sentences, bool]]:
        """Each given treebank, and whether it is of the target's language."""
        files = Column.of([frame.file for frame in self._given.frames])
        treebanks = (self._given.select(np.flatnonzero(files.codes == code)) for code in range(len(files.values)))
        return [(treebank, self._is_own(treebank)) for treebank in treebanks]

    def _is_own(self, treebank: Sentences) -> bool:
        if known := treebank_of_file(treebank.name):
            return known.code == plain_code(self._language)
        if not self._glimpse:
            return True
        profile = Profile.of_treebank(treebank)
        is_own = profile.recurring_share(words_as_seen(self._glimpse)) >= _SAME_LANGUAGE
        _log.info("%s is taken for a treebank of %s.", treebank.name, "this language" if is_own else "another language")
        return is_own

    @cached_property
    def _glimpse(self) -> Sentences:
        """The start of the text, cut by rules. That of a pipe cannot be read twice."""
        text = self._sources.text if self._sources.target is None else self._sources.target
        items = (
            listed(text) if isinstance(text, list | tuple | str | os.PathLike) or hasattr(text, "word_count") else []
        )
        if not items or any(
            is_open(item) or (isinstance(item, str | os.PathLike) and is_stream(item)) for item in items
        ):
            return Sentences.join([])
        reading = self._specification.reading
        reader = Reader(
            reading.input_format, reading.encoding, True, "ignored", columns=self._target_columns, is_quiet=True
        )
        return sample_sentences(islice(stream_sentences(text, reader), 20), 20_000, 0)

    @property
    def _language(self) -> str:
        if (language := self._specification.credits.language) is None:
            raise UsageError("Give a treebank to train on, or --language for one that has none.")
        return language
