"""What every kind of training reads: the treebank, further treebanks, raw text, clusters and dev data."""

import logging
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TypeAlias

from parsuite.adaptation.trainer import Extra, Trainer
from parsuite.adaptation.word_classes import build_vocabulary
from parsuite.adaptation.word_clusters import WordClusters
from parsuite.api.clusters import read_word_files
from parsuite.api.scoring import evaluate
from parsuite.api.unlabelled import read_unlabelled
from parsuite.corpus.corpus import Corpus
from parsuite.corpus.reading import Reader
from parsuite.corpus.sampling import MAX_COUNTED_WORDS, forms_alone, sample_sentences
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.sources import Source, load_sentences, name_of
from parsuite.errors import InputError, UsageError, positive
from parsuite.files import PathLike, check_writable, make_folder
from parsuite.learn.vocabulary import Vocabulary
from parsuite.model.info import describe_data
from parsuite.model.model import Model
from parsuite.model.pipeline import Pipeline
from parsuite.model.settings import Settings
from parsuite.model.training import check_tag_counts, check_trainable, visible_annotation
from parsuite.progress import thread_count
from parsuite.segment.training import LazySegmenter
from parsuite.words.embeddings import USUAL_DIMENSIONS, USUAL_MIN_COUNT, Embeddings, count_embeddings

Weighted: TypeAlias = "PathLike | Corpus | tuple[Source, float]"
Extras: TypeAlias = "Weighted | Iterable[Weighted] | Mapping[PathLike, float]"

_log = logging.getLogger(__name__)
_DEV_METRICS = ("upos", "xpos", "ufeats", "lemmas", "uas", "las")
_EM_WORDS = 1_000_000


@dataclass(frozen=True, kw_only=True)
class Inputs:
    """Each input is read once, when it is first needed. `trainer` reads those that are quick to refuse first."""

    source: Source
    settings: Settings
    target: "Source | None" = None
    target_tags: bool = False
    text: "Source | None" = None
    clusters: WordClusters | PathLike | None = None
    embeddings: WordClusters | PathLike | None = None
    extra: "Extras | None" = None
    dev: "Source | None" = None
    first: Model | None = None
    checkpoints: PathLike | None = None
    jobs: int | None = None
    scheduler: str | None = None
    input_format: str = "auto"
    encoding: str | None = None
    skip_invalid: bool = False

    def trainer(self, *, count_words: bool = False) -> Trainer:
        """Embeddings are counted where none are given, if there is general text or `count_words` is set."""
        jobs, folder = thread_count(self.jobs), None if self.checkpoints is None else make_folder(self.checkpoints)
        if folder:
            check_writable(folder / "checkpoint")
        treebank, extras, _ = self.treebank, self.extras, self.held_out
        vocabulary, embeddings, about = self._vocabulary(count_words or self.text is not None)
        if extras:
            about["extra"] = [describe_data(each.sentences) | {"weight": each.weight} for each in extras]
        return Trainer(
            treebank=treebank,
            segmenter=self._segmenter,
            jobs=jobs,
            extras=extras,
            vocabulary=vocabulary,
            embeddings=embeddings,
            unlabelled=None if self.settings.em == "none" else self.em_text,
            first=self.first,
            checkpoints=folder,
            about=about,
        )

    def scored(self, model: Model, before: Model | None = None) -> Model:
        """Note the scores on the dev data, if there is any."""
        if self.held_out is not None:
            model._warn_if_trained_on(self.held_out._sentences, "the dev data")
        for suffix, each in (("_before", before), ("", model)):
            if self.held_out is not None and each:
                scores = evaluate(self.held_out, model=each, keep_tags=self.settings.delexicalize, jobs=self.jobs)
                model = model._noting(
                    data={f"dev_{name}{suffix}": getattr(scores.overall, name) for name in _DEV_METRICS}
                )
        return model

    @cached_property
    def treebank(self) -> Sentences:
        treebank = visible_annotation(load_sentences(self.source, self._reader), self.settings)
        check_trainable(treebank, self.settings, name_of(self.source, treebank), self._start)
        return treebank

    @cached_property
    def extras(self) -> tuple[Extra, ...]:
        extras = []
        for source, weight in weighted_sources(self.extra):
            sentences = visible_annotation(self._annotated(source, "--extra"), self.settings)
            check_tag_counts(sentences, sentences.name)
            extras += [Extra(sentences, weight)] * bool(weight)
        return tuple(extras)

    @cached_property
    def held_out(self) -> Corpus | None:
        return None if self.dev is None else Corpus(self._annotated(self.dev, "--dev"))

    @cached_property
    def target_text(self) -> Sentences:
        assert self.target is not None
        return read_unlabelled(self.target, self._text_reader, self.settings.seed, tags=self.target_tags)

    @cached_property
    def em_text(self) -> Sentences:
        text = self.general_text if self.target is None else self.target_text
        return sample_sentences([text], _EM_WORDS, self.settings.seed)

    @cached_property
    def general_text(self) -> Sentences:
        assert self.text is not None
        return read_unlabelled(self.text, self._text_reader, self.settings.seed, max_words=MAX_COUNTED_WORDS)

    def _vocabulary(self, count_words: bool) -> tuple[Vocabulary | None, Embeddings | None, dict[str, object]]:
        clusters, embeddings = read_word_files(self.clusters, self.embeddings, self.encoding)
        treebanks = Sentences.join([self.treebank, *(each.sentences for each in self.extras)])
        about: dict[str, object] = {}
        if count_words and not embeddings:
            texts = [forms_alone(treebanks)]
            texts += [self.target_text] if self.target is not None else []
            texts += [self.general_text] if self.text is not None else []
            text, seed = Sentences.join(texts), self.settings.seed
            found, _ = count_embeddings(
                text["form"], text.offsets, dimensions=USUAL_DIMENSIONS, min_count=USUAL_MIN_COUNT, seed=seed
            )
            embeddings, about["counted_words"] = found if found.words else None, text.word_count
        elif self.text is not None and self.settings.em == "none":
            _log.warning("Word vectors are given, so none are learnt from the general text.")
        if not clusters and not embeddings:
            return None, None, {}
        vocabulary = build_vocabulary(clusters, embeddings, treebanks, self.settings.seed)
        covered = vocabulary.coverage(self.treebank["form"])
        if covered < 0.5 and "counted_words" not in about:
            _log.warning(
                "The clusters or vectors know %.0f %% of the treebank's words. Check their language.", 100 * covered
            )
        return vocabulary, embeddings, about | {"clustered_words": len(vocabulary.spellings)}

    def _annotated(self, source: Source, option: str) -> Sentences:
        sentences = load_sentences(source, self._reader)
        if not any(sentences.is_annotated(name).any() for name in ("upos", "xpos", "head")):
            raise InputError(f"{name_of(source, sentences)} has no annotation. Give a treebank as {option}.")
        return sentences

    @property
    def _start(self) -> Pipeline | None:
        return self.first._pipeline.pipelines[0] if self.first else None

    @cached_property
    def _segmenter(self) -> LazySegmenter:
        start = self._start.segmenter if self._start else None
        return LazySegmenter(self.treebank, self.settings.segmenter_regime(), start)

    @property
    def _reader(self) -> Reader:
        return Reader(encoding=self.encoding, skip_invalid=self.skip_invalid)

    @property
    def _text_reader(self) -> Reader:
        return replace(self._reader, input_format=self.input_format, segmenter=self._segmenter)


def weighted_sources(extra: "Extras | None") -> list[tuple[Source, float]]:
    """A string may end in `=WEIGHT`, unless all of it names a file."""
    is_pair = (
        isinstance(extra, tuple) and len(extra) == 2 and not isinstance(extra[1], str | os.PathLike | Corpus | tuple)
    )
    if extra is None or isinstance(extra, Mapping):
        items: list[object] = list((extra or {}).items())
    else:
        items = [extra] if is_pair or isinstance(extra, str | os.PathLike | Corpus) else list(extra)
    pairs = [item if isinstance(item, tuple) else _with_weight(item) for item in items]
    return [(source, weight and positive("The weight of an extra file", weight)) for source, weight in pairs]


def _with_weight(item: object) -> tuple[object, float]:
    if not isinstance(item, str) or "=" not in item or Path(item).exists():
        return item, 1.0
    name, _, weight = item.rpartition("=")
    try:
        return name, float(weight)
    except ValueError:
        raise UsageError(f"--extra {item} is neither a file nor FILE=WEIGHT, such as more.conllu=0.5.") from None
