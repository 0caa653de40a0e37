"""Judging each annotation by models that were trained on the other sentences."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from parsuite.auditing import heads, softmax, templates
from parsuite.auditing.confusions import confusion_rates
from parsuite.auditing.context import annotated_grid
from parsuite.auditing.features import by_feature, with_feature
from parsuite.auditing.softmax import UNANSWERED, Questions, Verdicts
from parsuite.base.arrays import Doubles, Floats, Ints, Longs, offsets_of
from parsuite.base.seeds import derived_seed
from parsuite.corpus.column import Column
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.universal import without_subtype
from parsuite.learn.grid import Grid
from parsuite.learn.hyperparameters import Hyperparameters
from parsuite.learn.linear_model import LinearModel
from parsuite.learn.table import table_for
from parsuite.learn.training import fit
from parsuite.runtime.threads import in_threads

_FOLDS = 5
_PARAMS = Hyperparameters(epochs=4, rate=0.12, dropout=0.4)
_USUAL_ERROR_RATE = 0.005
_ROOM = 4  # for weights, beside what a perceptron needs: a softmax writes to more of each row
_TEMPLATES = {"upos": templates.UPOS, "xpos": templates.XPOS, "feats": templates.FEATS, "deprel": templates.RELATION}


class Judgement(NamedTuple):
    """What is proposed for each word in one column, and the log of how much likelier that is than what stands.

    `log_chances` are those that a slip would have given just what stands. The `confusion_rates` say
    how often the annotators also take the proposal for just that, out of habit.
    """

    column: str
    proposed: Callable[[int], str]
    log_ratios: Floats
    log_chances: Doubles
    confusion_rates: Doubles


@dataclass(frozen=True, eq=False)
class Judges:
    treebank: Sentences
    seed: int
    jobs: int | None

    def judgements(self) -> Iterator[Judgement]:
        """Yield one or more for each annotated column. Without UPOS, XPOS takes its place."""
        has_upos = self.treebank.is_annotated("upos").any()
        for name, template_lists in (_TEMPLATES if has_upos else _TEMPLATES | {"xpos": templates.UPOS[:1]}).items():
            if self.treebank.is_annotated(name).any() and (name != "deprel" or self._has_trees):
                yield from (self._of_labels(name, each) for each in template_lists)
        if self._has_trees:
            yield self._of_heads()

    def _of_labels(self, name: str, chosen: tuple[str, ...]) -> Judgement:
        treebank, asked = self.treebank, self._asked(name)
        classes = [each.distinct() for each in asked.values()]
        bounds = offsets_of([len(each) for each in classes])
        codes = np.column_stack([each.codes_in(known) for each, known in zip(asked.values(), classes, strict=True)])
        answers = np.where(codes < 0, UNANSWERED, codes + bounds[:-1]).astype(np.int32)
        model = LinearModel(templates.WORD, chosen, table_for(_ROOM * treebank.word_count, chosen, int(bounds[-1])))
        questions = Questions(self._grid.stack(model.attributes), self._parts, treebank.offsets, bounds, answers)
        values, names = [value for each in classes for value in each], list(asked)
        families = Column.of(values).map(without_subtype).codes if name == "deprel" else np.arange(len(values))
        found, rates = self._with_confusions(name, model, questions, families.astype(np.int64))
        log_chances = _log_chances(np.bincount(answers[answers != UNANSWERED], minlength=bounds[-1]))[answers]
        worst = (found.log_ratios + np.log(rates + _USUAL_ERROR_RATE * np.exp(log_chances))).argmax(axis=1)

        def proposed(word: int) -> str:
            value = values[found.rivals[word, worst[word]]]
            return with_feature(treebank[name][word], names[worst[word]], value) if name == "feats" else value

        at = np.arange(len(worst)), worst
        return Judgement(name, proposed, found.log_ratios[at], log_chances[at], rates[at])

    def _with_confusions(
        self, name: str, model: LinearModel, questions: Questions, families: Longs
    ) -> tuple[Verdicts, Doubles]:
        """If annotators confuse some labels, judges that do not learn those cells have a say on them too."""
        answers = questions.answers
        judged = partial(self._cross_validated, name, model, softmax.take_steps, softmax.judge, answers.shape[1])
        first = judged(questions, questions)
        is_confused = confusion_rates(first, answers, families) > 0
        if not is_confused.any():
            return first, np.zeros(answers.shape)
        second = judged(questions._replace(answers=np.where(is_confused, UNANSWERED, answers)), questions)
        rates = confusion_rates(second, answers, families) * is_confused
        log_ratios = np.where(rates > 0, (first.log_ratios + second.log_ratios) / 2, first.log_ratios)
        return Verdicts(np.where(rates > 0, second.rivals, first.rivals), log_ratios), rates

    def _of_heads(self) -> Judgement:
        treebank, grid = self.treebank, self._grid
        model = LinearModel(templates.ATTACHMENT, templates.HEAD, table_for(_ROOM * grid.word_count, templates.HEAD))
        words = grid.stack(model.attributes)
        trees = heads.Trees(words, grid.roots, grid.offsets, treebank.heads, grid["deprel"], grid["key"])
        found = self._cross_validated("head", model, heads.take_steps, heads.judge, 1, trees, trees)
        gaps = abs(treebank.heads - treebank.word_ids())
        log_chances = _log_chances(np.bincount(gaps))[gaps] - np.log(2)  # on either side
        return Judgement(
            "head", lambda word: str(found.rivals[word, 0]), found.log_ratios[:, 0], log_chances, np.zeros(len(gaps))
        )

    def _cross_validated(
        self,
        name: str,
        model: LinearModel,
        take_steps: Callable[..., None],
        judge: Callable[..., None],
        questions: int,
        to_learn: object,
        inputs: object,
    ) -> Verdicts:
        """Neighbours go to different folds, so that a sentence is judged by the habits of its own document."""
        offsets, found = self.treebank.offsets, Verdicts.empty(self.treebank.word_count, questions)
        folds = np.arange(len(self.treebank)) % _FOLDS

        def judge_fold(fold: int) -> None:
            params, weights = replace(_PARAMS, seed=derived_seed(self.seed, fold)), (folds != fold).astype(np.float32)
            title = f"{name.upper()}, fold {fold + 1}"
            table = fit(model.table, take_steps, (model.compiled, to_learn), offsets, weights, params, name=title)
            judge(table, model.compiled, inputs, np.flatnonzero(folds == fold), found)

        list(in_threads(judge_fold, range(_FOLDS), self.jobs))
        return found

    def _asked(self, name: str) -> dict[str, Column]:
        """Return the answers to each question about a column. FEATS has a question for each feature."""
        treebank, blank = self.treebank, Column.blank(self.treebank.word_count)
        if name != "feats":
            return {name: treebank[name].where(treebank.is_annotated("head") | (name != "deprel"), blank)}
        is_tagged = treebank.is_annotated("upos") | treebank.is_annotated("xpos") | treebank.is_annotated(name)
        is_asked = treebank.in_file_with(name) & is_tagged
        return {feature: each.where(is_asked, blank) for feature, each in by_feature(treebank[name]).items()}

    @cached_property
    def _has_trees(self) -> bool:
        return bool(self.treebank.is_annotated("head").any())

    @cached_property
    def _grid(self) -> Grid:
        return annotated_grid(self.treebank)

    @cached_property
    def _parts(self) -> Ints:
        """A word without an annotated head gets the place before the root, where no word is."""
        grid = self._grid
        above = grid.roots[self.treebank.sentence_of_words()] + self.treebank.heads
        distances = (grid.places - above) * (self.treebank.heads > 0)
        return np.stack([above, grid.places, np.sign(distances), distances.clip(-6, 6)]).astype(np.int32)


def _log_chances(counts: Longs) -> Doubles:
    """Return how likely a slip is to give each value: more so for a common one, by the root of its count."""
    roots = np.sqrt(np.maximum(counts, 1))
    return np.log(roots / roots.sum())
