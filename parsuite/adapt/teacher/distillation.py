"""What `adapt --teacher` does: a large model labels much text, and a fast one learns from that and the treebank."""

import logging
import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from parsuite.adapt.annotated import AnnotatedTarget, Scores
from parsuite.adapt.settings import EFFORTS, Adapt
from parsuite.adapt.teacher.cuts import TeacherCuts
from parsuite.adapt.teacher.labels import TeacherLabels
from parsuite.adapt.teacher.text import TeachingText
from parsuite.adapt.teacher.vectors import principal_components
from parsuite.adapt.transfer.student import Transfer
from parsuite.base.arrays import Doubles
from parsuite.base.messages import counted
from parsuite.base.seeds import derived_seed
from parsuite.corpus.sampling import forms_alone
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.text.passages import Passages
from parsuite.errors import UsageError
from parsuite.forecast.appraising import Judge, with_part_held_out
from parsuite.model.appraisal import KNOWN_TO_ENCODER, UNKNOWN_TO_ENCODER
from parsuite.model.kinds.word_vectors import pretrained_vectors
from parsuite.model.prediction import COLUMNS
from parsuite.model.registry import kind_in
from parsuite.model.settings import ModelSettings
from parsuite.model.sharing.provenance import inherited_terms
from parsuite.model.trained import TrainedModel
from parsuite.model.training.costs import labelling_seconds, training_seconds, usual_epochs
from parsuite.model.training.data import Extra, describe_data
from parsuite.model.training.encoders import encoders_ignorance
from parsuite.model.training.lexicon import with_lexicon
from parsuite.model.training.trainer import Trainer
from parsuite.segment.learnt_training import TaughtText
from parsuite.segment.running_text import running_text_of
from parsuite.words.embeddings import Embeddings

_log = logging.getLogger(__name__)
_CUT_SHARE = 0.15  # of the teaching text, where the treebank's own segmenter finds nearly all words
_SPARE = 1.25  # some sentences are too long to be labelled


class Unlabelled(NamedTuple):
    """A text as the treebank's segmenter cut it, and those of its passages that are raw."""

    sentences: Sentences | None
    passages: Passages


class _Lesson(NamedTuple):
    """All that a student gets from its teacher. The `treebank` is labelled text that stands in for one, or is empty."""

    text: TeachingText
    treebank: Sentences
    added: list[Extra]
    taught: TaughtText
    embeddings: Embeddings | None
    judge: Judge | None
    scores: Scores
    terms: dict[str, Any]


@dataclass(frozen=True, eq=False)
class Distillation:
    """The `teacher` is a trained model, or the prepared settings of one. `settings` are the student's."""

    trainer: Trainer
    settings: ModelSettings
    method: Adapt
    teacher: TrainedModel | ModelSettings
    target: Unlabelled
    general: Unlabelled
    annotated: AnnotatedTarget | None = None
    transfer: Transfer | None = None

    def student(self, weights: Doubles) -> TrainedModel:
        """`weights` are those of the treebank's sentences. The model's data lists the `steps` taken."""
        if isinstance(self.teacher, TrainedModel):
            self._check(self.teacher)
        is_ignorant = self._warn_of_text()
        _log.info("%s", self._plan())
        lesson = self._lesson()
        text = lesson.text
        trainer = replace(self.trainer, embeddings=lesson.embeddings, taught=lesson.taught)
        if lesson.treebank:
            segmenter = replace(trainer.segmenter, treebank=lesson.treebank)
            trainer = replace(trainer, treebank=lesson.treebank, segmenter=segmenter, extras=())
        model = trainer.train(self._student_settings(text), None if lesson.treebank else weights, added=lesson.added)
        cut = lesson.taught.cut
        steps = [
            *([f"Had {self._teacher_name} cut {counted(cut.word_count, 'word')} of raw text."] if cut else []),
            f"Had {self._teacher_name} label {text}.",
            f"Trained a {self.settings.kind} on {'' if self.transfer else 'the treebank and on '}those labels.",
        ]
        model = model.noting(
            settings={"teacher": self._teacher_name}, data=text.sizes | lesson.terms | {"steps": steps}
        )
        if self.transfer:
            model = self.transfer.finished(model, self.trainer.treebank, trainer.lexicon)
            model = model.noting(data=describe_data(self.trainer.treebank))
        model = self.annotated.learnt_by_student(model, lesson.scores) if self.annotated else model
        if not lesson.judge:
            return model
        abroad = None if not self.transfer else UNKNOWN_TO_ENCODER if is_ignorant else KNOWN_TO_ENCODER
        return lesson.judge.appraised(model, "a teacher", abroad)

    def _warn_of_text(self) -> bool:
        """Return whether the encoder hardly knows the text."""
        text = self._text
        text.warn_if_scarce(EFFORTS[self.method.effort].taught_words)
        if not self.transfer:
            text.warn_if_foreign()
        ignorance = (
            encoders_ignorance(self.teacher, text.target or text.general) if text.target or text.general else None
        )
        if ignorance:
            _log.warning(
                "%s hardly knows %s. Its labels may be poor. Look for an encoder that was pretrained on this language.",
                self._teacher_name,
                ignorance,
            )
        return bool(ignorance)

    def _lesson(self) -> _Lesson:
        """The teacher is needed only in here, and so leaves memory before its student is trained."""
        trainer = self.trainer
        seed = self.settings.seed
        ready, scores = self._ready_teacher()
        teacher = ready.predictor
        text, cut = self._text, Sentences.join([])
        if teacher.segmenter.is_slow and (self.target.passages or self.general.passages):
            text, cut = self._cut_again(TeacherCuts(teacher, trainer.checkpoints, trainer.jobs))
        text, judge = self._with_judge(ready, text)
        rest, own = self.transfer.with_treebank_apart(text, cut, seed) if self.transfer else (text, Sentences.join([]))
        columns = [name for name in self._wanted_columns if name in teacher.columns]
        projection = principal_components(teacher, own or self._gold) if self.settings.of_kind.reads_vectors else None
        labels = TeacherLabels(teacher, trainer.checkpoints, trainer.jobs, columns, projection)

        def labelled(sentences: Sentences) -> Extra:
            parsed, vectors = labels.of(sentences)
            parsed = self.transfer.labels.kept_in(parsed) if self.transfer and parsed else parsed
            return Extra(parsed, 1.0, self._teacher_name, vectors)

        own = replace(labelled(own).sentences, frames=own.frames)
        target, general = labelled(rest.target), labelled(rest.general)
        copies = labelled(text.copies(Sentences.join([own, target.sentences]), derived_seed(seed, 14)))
        real = Sentences.join([target.sentences, general.sentences])
        embeddings = trainer.embeddings
        if self.settings.of_kind.reads_vectors and not embeddings:
            embeddings = pretrained_vectors(teacher, Sentences.join([own or self._gold, real])["form"])
        return _Lesson(
            text=text,
            treebank=own,
            added=[extra for extra in (target, general, copies) if extra.sentences],
            taught=TaughtText(cut, real),
            embeddings=embeddings,
            judge=judge,
            scores=scores,
            terms=inherited_terms(trainer.about, ready.data),
        )

    def _with_judge(self, teacher: TrainedModel, text: TeachingText) -> tuple[TeachingText, Judge | None]:
        """Hold out a part of the target, or else of the general text, on which the teacher judges the student."""
        if not (source := text.target or text.general):
            return text, None
        labelled, held_out = with_part_held_out(source, self.settings.seed)
        judge = Judge.of(teacher, labelled, held_out, self.settings.seed, self.trainer.jobs)
        return replace(text, target=labelled) if text.target else replace(text, general=labelled), judge

    def _cut_again(self, cuts: TeacherCuts) -> tuple[TeachingText, Sentences]:
        """Return the text to label once the teacher has cut its share, the target's first, and also that share."""
        room = float(self._words_to_cut)
        wanted = self._text.target.word_count, self._text.general.word_count
        texts = []
        by_teacher = []
        for (sentences, passages), words in zip((self.target, self.general), wanted, strict=True):
            if sentences and passages and words:
                end = math.inf if self.method.select_text == "ppl" else _SPARE * words
                by_teacher.append(cuts.of(passages.pieces(0, min(room, end))))
                rest = [piece.segmented(self.trainer.segmenter).sentences for piece in passages.pieces(room, end)]
                room = max(0, room - by_teacher[-1].word_count)
                sentences = forms_alone(Sentences.join([passages.others_in(sentences), by_teacher[-1], *rest]))
            texts.append(sentences)
        return self._chosen_from(*texts), Sentences.join(by_teacher)

    @cached_property
    def _words_to_cut(self) -> int:
        """A teacher of format 2 has no segmenter of its own kind."""
        if isinstance(self.teacher, TrainedModel) and not self.teacher.predictor.segmenter.is_slow:
            return 0
        own = running_text_of(self.trainer.treebank)
        words = EFFORTS[self.method.effort].taught_words
        return 0 if own is None else round(words * (_SPARE if own.has_hard_words else _CUT_SHARE))

    def _check(self, teacher: TrainedModel) -> None:
        if teacher.predictor.delexicalized:
            raise UsageError("A delexicalised model cannot label raw text. Give another --teacher.")
        missing = [name.upper() for name in self._wanted_columns if name not in teacher.predictor.columns]
        if len(missing) == len(self._wanted_columns):
            raise UsageError("The teacher predicts none of the treebank's columns. Give another --teacher.")
        if missing:
            _log.warning("The teacher does not predict %s, which the treebank alone will teach.", ", ".join(missing))

    def _plan(self) -> str:
        threads = self.trainer.jobs
        text = self._text
        seconds = {}
        if isinstance(self.teacher, TrainedModel):
            teacher = self.teacher.settings
        else:
            teacher = self._teacher_settings(self.teacher).flat()
            seconds[f"Fine-tune {self._teacher_name}"] = training_seconds(teacher, self._gold.word_count, threads)
        raw = (chosen for chosen, given in ((text.target, self.target), (text.general, self.general)) if given.passages)
        if words := min(self._words_to_cut, sum(chosen.word_count for chosen in raw)):
            seconds[f"Have the teacher cut {counted(words, 'word')}"] = labelling_seconds(teacher, words, threads)
        seconds[f"Have the teacher label {text}"] = labelling_seconds(teacher, text.word_count, threads)
        words = self._gold.word_count + text.word_count
        seconds[f"Train a {self.settings.kind}"] = training_seconds(self._student_settings(text).flat(), words, threads)
        lines = (
            f"  {number}. {step}: {counted(max(1, round(duration / 60)), 'minute')}"
            for number, (step, duration) in enumerate(seconds.items(), 1)
        )
        return "\n".join([f"The steps, with rough times for {counted(threads, 'core')} and no GPU:", *lines])

    def _ready_teacher(self) -> tuple[TrainedModel, Scores]:
        """The teacher is saved before it learns from the annotated sentences, so that it serves later rounds too."""
        teacher = self._trained_teacher()
        return self.annotated.learnt_by_teacher(teacher, self.trainer.device) if self.annotated else (teacher, {})

    def _trained_teacher(self) -> TrainedModel:
        if isinstance(self.teacher, TrainedModel):
            return self._for_target(with_lexicon(self.teacher, self.trainer.lexicon))
        trainer = replace(self.trainer, vocabulary=None, embeddings=None, about=self.trainer.about_treebanks)
        teacher = self._for_target(trainer.train(self._teacher_settings(self.teacher)))
        if self.method.save_teacher is not None:
            teacher.save(self.method.save_teacher)
            _log.info("Wrote the teacher to %s.", self.method.save_teacher)
        return teacher

    def _for_target(self, teacher: TrainedModel) -> TrainedModel:
        return self.transfer.teacher(teacher) if self.transfer else teacher

    def _teacher_settings(self, settings: ModelSettings) -> ModelSettings:
        return _with_epochs(settings, self._gold.word_count, EFFORTS[self.method.effort].teacher_epoch_share)

    def _student_settings(self, text: TeachingText) -> ModelSettings:
        words = self._gold.word_count + text.word_count
        return _with_epochs(self.settings, words, EFFORTS[self.method.effort].student_epoch_share)

    @cached_property
    def _teacher_name(self) -> str:
        settings = self.teacher.settings if isinstance(self.teacher, TrainedModel) else self.teacher.flat()
        return settings.get("encoder") or f"a trained {kind_in(settings)}"

    @cached_property
    def _wanted_columns(self) -> list[str]:
        """Lemmas are not taught: they follow from the tags, by rules that teacher and student have alike."""
        unwanted = ("lemma",) if self.settings.of_kind.parses else ("lemma", "head", "deprel")
        return [name for name in COLUMNS if name not in unwanted and self._gold.is_annotated(name).any()]

    @cached_property
    def _text(self) -> TeachingText:
        return self._chosen_from(self.target.sentences, self.general.sentences)

    def _chosen_from(self, target: Sentences | None, general: Sentences | None) -> TeachingText:
        return TeachingText.of(
            self.trainer.treebank,
            target,
            general,
            words=EFFORTS[self.method.effort].taught_words,
            by_perplexity=self.method.select_text == "ppl",
            seed=self.settings.seed,
            copies_treebank=not self.transfer,
        )

    @cached_property
    def _gold(self) -> Sentences:
        return Sentences.join([self.trainer.treebank, *(extra.sentences for extra in self.trainer.extras)])


def _with_epochs(settings: ModelSettings, words: int, share: float) -> ModelSettings:
    return replace(settings, epochs=settings.epochs or max(1, round(share * usual_epochs(settings.kind, words))))
