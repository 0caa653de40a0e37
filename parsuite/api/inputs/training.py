"""What every kind of training reads: the treebank, further treebanks, raw text, clusters, weights and dev data."""

import logging
import os
from copy import copy
from dataclasses import asdict, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from parsuite.adapt.annotated import AnnotatedTarget
from parsuite.adapt.settings import Adapt, ClusterSettings, Supervised, TrainedTeacher, WeighterSettings
from parsuite.adapt.transfer.student import Transfer
from parsuite.adapt.weights.given import given_weights
from parsuite.adapt.weights.sentences import SentenceWeighter
from parsuite.adapt.words.knowledge import WordKnowledge
from parsuite.api.clusters import read_word_files
from parsuite.api.held_out import with_dev_scores
from parsuite.api.inputs.annotated import usable_annotation, without_annotated
from parsuite.api.inputs.extra_treebanks import weighted_sources
from parsuite.api.inputs.unlabelled import read_unlabelled
from parsuite.api.specification import Specification
from parsuite.base.arrays import Doubles, Longs
from parsuite.base.files import PathLike, check_writable, make_folder
from parsuite.corpus.corpus import Corpus
from parsuite.corpus.decoding import display_name
from parsuite.corpus.reading import Reader
from parsuite.corpus.sampling import forms_alone, sample_sentences
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.sources import Source, load_sentences, name_of
from parsuite.corpus.tables.lexicons import LexiconRow, read_lexicon
from parsuite.corpus.tables.texts import TextColumns
from parsuite.corpus.text.passages import Passages
from parsuite.errors import InputError
from parsuite.forecast.drafts import without_unchecked_drafts
from parsuite.model.kinds.hyperparameters import segmenter_hyperparameters
from parsuite.model.loading import as_trained
from parsuite.model.registry import KINDS
from parsuite.model.settings import ModelSettings
from parsuite.model.sharing.provenance import provenance_of
from parsuite.model.trained import TrainedModel
from parsuite.model.training.data import Extra, describe_data
from parsuite.model.training.foreign_labels import known_in, known_in_largest_file, known_to, without_foreign_labels
from parsuite.model.training.lexicon import check_lexicon
from parsuite.model.training.trainable import check_tag_counts, check_trainable, mention_doubts, visible_annotation
from parsuite.model.training.trainer import Trainer, prepared
from parsuite.runtime.threads import thread_count
from parsuite.segment.listed import given_abbreviations
from parsuite.segment.training import LazySegmenter

_log = logging.getLogger(__name__)
_EM_WORDS = 1_000_000


class Inputs:
    """Each input is read once, when it is first needed. `trainer` reads those that are quick to refuse first."""

    def __init__(
        self,
        source: "Source | None",
        specification: Specification,
        start: TrainedModel | None,
        checkpoints: PathLike | None,
    ) -> None:
        self._source = source
        self._specification = specification
        self._start = start
        self._checkpoints = checkpoints
        self._settings = specification.model
        self._sources = specification.sources
        self._jobs = thread_count(specification.execution.jobs)
        self._reader = Reader("auto", specification.reading.encoding, specification.reading.skip_invalid)
        self.target_passages, self.general_passages = Passages(self._settings.seed), Passages(self._settings.seed)

    def trainer(self) -> Trainer:
        folder = None if self._checkpoints is None else make_folder(self._checkpoints)
        if folder:
            check_writable(folder / "checkpoint")
        self._read_small_inputs()
        treebank = self.treebank
        reads_vectors = self._settings.of_kind.reads_vectors
        vocabulary = None if reads_vectors else self.words.vocabulary(treebank, self._treebanks)
        files = dict.fromkeys(frame.file for frame in self._treebanks.frames)
        about = provenance_of(files, asdict(self._specification.credits), self._start.data if self._start else {})
        about |= self.words.about(vocabulary)
        if self._extras:
            about["extra"] = [describe_data(extra.sentences) | {"weight": extra.weight} for extra in self._extras]
        target = self.any_target_text if self._specification.reads_target else None
        return Trainer(
            treebank=treebank,
            segmenter=self._segmenter,
            texts=tuple(text for text in (target, self.general_text) if text),
            lexicon=self.lexicon,
            jobs=self._jobs,
            device=self._specification.execution.device,
            extras=self._extras,
            vocabulary=vocabulary,
            embeddings=self.words.embeddings if reads_vectors else None,
            unlabelled=self._em_text() if self._settings.of_kind.reads_unlabelled else None,
            start=self._start,
            checkpoints=folder,
            about=about,
        )

    def on_part(self, sentences: Longs) -> "Inputs":
        """Return the same inputs, with only these sentences of the treebank."""
        part = copy(self)
        vars(part).pop("_segmenter", None)
        part.treebank = self.treebank.select(sentences)
        return part

    def scored(self, model: TrainedModel, before: TrainedModel | None = None) -> TrainedModel:
        """Note the scores on the dev data, if there is any."""
        return model if self.dev is None else with_dev_scores(model, before, self.dev, self._jobs)

    def _read_small_inputs(self) -> None:
        """Read them now, so that a bad file fails before the slow work."""
        for name in ("treebank", "_extras", "annotated", "dev", "_abbreviations", "lexicon"):
            getattr(self, name)

    def sentence_weights(self, method: Supervised | Adapt) -> dict[str | None, Doubles]:
        """Return the treebank's weights under each name, with equal ones under None."""
        treebank = self.treebank
        equal = np.ones(len(treebank))
        encoding = self._reader.encoding
        if names := self._specification.weighters:
            target = treebank if self._sources.target is None else self.target_text
            settings = method.weighter if isinstance(method, Supervised) else WeighterSettings()
            weighter = SentenceWeighter.of(treebank, target, settings, self._settings.seed, encoding)
            weighter.say_what_to_expect()
            return dict((None, equal) if name == "none" else (name, weighter.weigh(name)) for name in names)
        if method.weights is None:
            return {None: equal}
        name = Path(method.weights).name if isinstance(method.weights, str | os.PathLike) else "given"
        return {name: given_weights(method.weights, treebank, encoding, self._sources.quoting)}

    @cached_property
    def transfer(self) -> Transfer | None:
        """It is set only where the treebanks are of other languages than the target."""
        return None

    def _given_treebank(self) -> Sentences:
        assert self._source is not None
        return without_unchecked_drafts(load_sentences(self._source, self._reader))

    def _given_annotation(self) -> Sentences | None:
        return None if self._sources.annotated is None else self._read_treebank(self._sources.annotated, "--annotated")

    def _given_extras(self) -> list[Extra]:
        return [
            Extra(self._read_treebank(source, "--extra"), weight)
            for source, weight in weighted_sources(self._sources.extra)
        ]

    @cached_property
    def dev(self) -> Corpus | None:
        if self._sources.dev is None:
            return None
        dev = self._read_treebank(self._sources.dev, "--dev")
        return Corpus(without_annotated(dev, self.annotated.sentences) if self.annotated else dev)

    @cached_property
    def annotated(self) -> AnnotatedTarget | None:
        if (given := self._given_annotation()) is None:
            return None
        sentences = visible_annotation(given, self._settings)
        usable = usable_annotation(sentences, self._treebanks, parses=self._settings.of_kind.parses)
        return AnnotatedTarget(usable, self._settings.seed, self._jobs)

    @cached_property
    def target_text(self) -> Sentences:
        method = self._specification.method
        tags = isinstance(method, Supervised) and method.weighter.target_tags
        return self._unlabelled(
            self._sources.target, self._target_columns, tags=tags, passages=self._if_taught(self.target_passages)
        )

    @property
    def _target_columns(self) -> TextColumns | None:
        column = self._sources.text_column
        return None if column is None else TextColumns(column, quoting=self._sources.quoting)

    @property
    def any_target_text(self) -> Sentences | None:
        return None if self._sources.target is None else self.target_text

    @cached_property
    def trained_teacher(self) -> TrainedModel | None:
        method = self._specification.method
        if not isinstance(method, Adapt) or not isinstance(method.teacher, TrainedTeacher):
            return None
        teacher = as_trained(method.teacher.model)
        device = self._specification.execution.device
        kind = "transformer" if teacher.predictor.uses_torch else "perceptron"
        prepared(ModelSettings.for_training({"kind": kind}), None, device)  # so that the machine is checked now
        return teacher.on(device)

    def target_sample(self, words: int) -> Sentences:
        return sample_sentences([self.target_text], words, self._settings.seed)

    @cached_property
    def general_text(self) -> Sentences | None:
        text = self._sources.text
        return (
            None
            if text is None
            else self._unlabelled(
                text, max_words=ClusterSettings.max_words, passages=self._if_taught(self.general_passages)
            )
        )

    @cached_property
    def words(self) -> WordKnowledge:
        clusters, vectors = read_word_files(self._sources.clusters, self._sources.embeddings, self._reader.encoding)
        if vectors and self._sources.text is not None and not self._settings.of_kind.reads_unlabelled:
            _log.warning("Word vectors are given, so none are learnt from the general text.")
        text = None if vectors else self._text_for_vectors()
        return WordKnowledge(clusters, vectors, text, self._settings.seed)

    def _text_for_vectors(self) -> Sentences | None:
        """Word vectors are counted if there is general text or the method is `adapt`, unless a teacher brings some."""
        if self._sources.text is None and not isinstance(self._specification.method, Adapt):
            return None
        trained = self.trained_teacher
        has_encoder = trained.predictor.uses_torch if trained else self._specification.teacher is not None
        if self._settings.of_kind.reads_vectors and has_encoder:
            return None
        texts = None if self.transfer else forms_alone(self._treebanks), self.any_target_text, self.general_text
        return Sentences.join([text for text in texts if text])

    @cached_property
    def treebank(self) -> Sentences:
        treebank = visible_annotation(self._given_treebank(), self._settings)
        start = self._start.predictor if self._start else None
        mention_doubts(treebank)
        treebank = without_foreign_labels(treebank, known_to(start) if start else known_in_largest_file(treebank))
        check_trainable(treebank, self._settings, name_of(self._source or [], treebank), start)
        return treebank

    @cached_property
    def _extras(self) -> tuple[Extra, ...]:
        extras = []
        for extra in self._given_extras():
            sentences = visible_annotation(extra.sentences, self._settings)
            check_tag_counts(sentences, sentences.name)
            known = known_to(self._start.predictor) if self._start else known_in(self.treebank)
            sentences = without_foreign_labels(sentences, known)
            if extra.weight:
                extras.append(Extra(sentences, extra.weight))
        return tuple(extras)

    @property
    def _treebanks(self) -> Sentences:
        return Sentences.join([self.treebank, *(extra.sentences for extra in self._extras)])

    @cached_property
    def _segmenter(self) -> LazySegmenter:
        start = self._start.predictor.segmenter if self._start else None
        kind = KINDS[self._settings.kind].segmenter
        return LazySegmenter(self.treebank, kind, segmenter_hyperparameters(self._settings), start, self._abbreviations)

    @cached_property
    def _abbreviations(self) -> list[str]:
        return given_abbreviations(self._sources.abbreviations, self._reader.encoding)

    def _if_taught(self, passages: Passages) -> Passages | None:
        """Only a teacher cuts raw text again."""
        method = self._specification.method
        return passages if isinstance(method, Adapt) and method.teacher is not None else None

    @cached_property
    def lexicon(self) -> list[LexiconRow]:
        if self._sources.lexicon is None:
            return []
        files = self._reader.all_files([self._sources.lexicon])
        rows = [row for file in files for row in read_lexicon(file, self._reader.encoding, self._sources.quoting)]
        if not rows:
            raise InputError(f"{display_name(files[0])} has no row below its header. List a form on each row.")
        start = self._start.predictor if self._start else None
        check_lexicon(rows, start.labels("upos") if start else self._treebanks["upos"].distinct())
        return rows

    def _em_text(self) -> Sentences:
        text = self.general_text if self._sources.target is None else self.target_text
        assert text is not None
        return sample_sentences([text], _EM_WORDS, self._settings.seed)

    def _read_treebank(self, source: Source, option: str) -> Sentences:
        sentences = load_sentences(source, self._reader)
        if not sentences.has_tag_or_head().any():
            raise InputError(f"{name_of(source, sentences)} has no annotation. Give a treebank as {option}.")
        return sentences if option == "--extra" else without_unchecked_drafts(sentences)

    def _unlabelled(self, source: Source, columns: TextColumns | None = None, **options: Any) -> Sentences:
        input_format = self._specification.reading.input_format
        reader = replace(self._reader, input_format=input_format, segmenter=self._segmenter, columns=columns)
        return read_unlabelled(source, reader, self._settings.seed, **options)
