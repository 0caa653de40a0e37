"""Words inside tokens: each way to split a token is scored in its context, against the others and against none."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from parsuite.base.arrays import Floats, Hashes, Ints, Longs, items_of, lengths_of, offsets_of
from parsuite.corpus.column import Column
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.text.multiword import Expander, Expansion, fold, spelt_like
from parsuite.learn.grades import Grades
from parsuite.learn.grid import Grid
from parsuite.learn.hyperparameters import Hyperparameters
from parsuite.learn.logistic import Decisions, LogisticModel
from parsuite.learn.templates import PartKind
from parsuite.segment import templates
from parsuite.segment.affixes import Affixes, Reading
from parsuite.segment.evidence import TRUST_IN_RULES, token_grid
from parsuite.segment.lexicons import HeldOutLexicons, Lexicons
from parsuite.segment.ngrams import cohesion_in
from parsuite.segment.running_text import RunningText
from parsuite.words.spelling import hash_text

READING = PartKind("token", ("token", "host"))

_KEPT_FORMS = 1 << 16


class _Split(NamedTuple):
    """A reading in its token's own spelling, with what the features see of its affixes."""

    expansion: Expansion
    host: str
    front: int
    back: int
    prior: float


class Candidates(NamedTuple):
    """Candidate `c` would split token `tokens[c]` by `splits[numbers[c]]`. A token's candidates stand together."""

    splits: list[_Split]
    numbers: Longs
    tokens: Longs

    def chosen(self, odds: Floats, token_count: int) -> tuple[list[Expansion], Ints]:
        """Return the expansions, and each token's number among them: that of its best candidate above 0, or -1."""
        order = np.lexsort((-odds, self.tokens))
        best = order[np.diff(self.tokens[order], prepend=-1) > 0]
        best = best[odds[best] > 0]
        used, numbers = np.unique(self.numbers[best], return_inverse=True)
        expanded = np.full(token_count, -1, np.int32)
        expanded[self.tokens[best]] = numbers
        return [self.splits[number].expansion for number in used.tolist()], expanded


@dataclass(frozen=True, eq=False)
class InnerWords:
    """The `expander` offers the split that a token had in training, and the `affixes` those of any token.

    `text_counts` shows how common a host is by itself in raw text.
    """

    lexicons: Lexicons
    model: LogisticModel
    expander: Expander
    affixes: Affixes
    text_counts: Grades

    @classmethod
    def untrained(cls, text: RunningText, lexicons: Lexicons, text_counts: Grades, room: int) -> "InnerWords":
        counts = text_counts if text.splits_often else Grades()
        chosen = templates.INNER_WORDS + (templates.COUNTED_HOSTS if counts else ())
        splits = sum(len(expansion.words) > 1 for expansion in text.expansions)
        return cls(
            lexicons, LogisticModel.untrained(READING, chosen, min(4 * splits, room)), Expander(), Affixes(), counts
        )

    def candidates(self, forms: Column) -> Candidates:
        of_forms = list(map(self._splits, forms.values))
        offsets = offsets_of(list(map(len, of_forms)))
        tokens = np.repeat(np.arange(len(forms)), lengths_of(offsets)[forms.codes])
        return Candidates([split for splits in of_forms for split in splits], items_of(offsets, forms.codes), tokens)

    def odds(self, grid: Grid, candidates: Candidates) -> Floats:
        """Return each candidate's log odds against leaving its token whole."""
        if not len(candidates.tokens):
            return np.zeros(0, np.float32)
        return self.model.scores(self._decisions(grid, candidates, self.lexicons.describe(_hosts(candidates))))

    def trained(self, text: RunningText, held_out: HeldOutLexicons, params: Hyperparameters) -> "InnerWords":
        forms = text.tokens.forms
        uses = Counter(zip(forms.tolist(), text.expansions, strict=True))
        expander = self.expander.merged(Expander.of(uses, generalises=False))
        affixes = self.affixes
        if "front" in self.model.attributes:  # a model of format 1 or 2 has no features to judge an affix by
            affixes = affixes.merged(Affixes.of(uses).with_paradigms(_pronouns(held_out.treebank)))
        result = replace(self, expander=expander, affixes=affixes)
        splits, numbers, tokens = result.candidates(forms)
        candidates = Candidates(splits, numbers[text.natural[tokens]], tokens[text.natural[tokens]])
        if not len(candidates.tokens):
            return result
        grid = token_grid(held_out.for_training(self.lexicons, forms, text.first_words), text.tokens)
        hosts = held_out.for_training(self.lexicons, _hosts(candidates), text.first_words[candidates.tokens])
        pairs = zip(candidates.numbers.tolist(), candidates.tokens.tolist(), strict=True)
        truth = np.array([_is_same(splits[number].expansion, text.expansions[token]) for number, token in pairs])
        decisions = self._decisions(grid, candidates, hosts)
        model = self.model.trained(decisions, truth, params, name="Inner words", groups=candidates.tokens)
        return replace(result, model=model)

    def errors(self, text: RunningText) -> int:
        forms = text.tokens.forms
        candidates = self.candidates(forms)
        odds = self.odds(token_grid(self.lexicons.describe(forms), text.tokens), candidates)
        expansions, expanded = candidates.chosen(odds, len(forms))
        return sum(
            len(right.words) > 1 if number < 0 else not _is_same(expansions[number], right)
            for number, right, is_natural in zip(expanded.tolist(), text.expansions, text.natural, strict=True)
            if is_natural
        )

    def _decisions(self, grid: Grid, candidates: Candidates, hosts: dict[str, Hashes]) -> Decisions:
        """The hosts follow the tokens in one grid, as one more stretch."""
        _, _, fronts, backs, priors = zip(*candidates.splits, strict=True)
        hosts["front"] = np.array(fronts, np.uint32)[candidates.numbers]
        hosts["back"] = np.array(backs, np.uint32)[candidates.numbers]
        count = grid.word_count
        absent = np.zeros(count, np.uint32)
        names = [name for name in self.model.attributes if name in hosts]
        attributes: dict[str, Hashes] = {
            name: np.concatenate((grid.attributes.get(name, absent), hosts[name])) for name in names
        }
        if self.text_counts:
            attributes["uses"] = cohesion_in(self.text_counts.look_up(attributes["form"]))
        joined = Grid(np.append(grid.offsets, count + len(candidates.tokens)), attributes)
        parts = np.stack([joined.places[candidates.tokens], joined.places[count:]])
        return Decisions(joined, parts, np.array(priors, np.float32)[candidates.numbers])

    def _splits(self, form: str) -> tuple[_Split, ...]:
        known = self._known_splits
        if (splits := known.get(form)) is None:
            if len(known) >= _KEPT_FORMS:
                known.clear()
            splits = known[form] = _splits_of(self.expander, self.affixes, form)
        return splits

    @cached_property
    def _known_splits(self) -> dict[str, tuple[_Split, ...]]:
        """A plain dictionary, as Dask pickles a model that is in use to send it to another worker."""
        return {}


def _splits_of(expander: Expander, affixes: Affixes, token: str) -> tuple[_Split, ...]:
    splits = {}
    for reading in affixes.readings(fold(token)):
        if expansion := spelt_like(token, reading.expansion):
            names = hash_text(reading.front), hash_text(reading.back)
            splits[expansion.words] = _Split(expansion, reading.host, *names, _prior(reading))
    if (listed := expander.expand(token)) and listed.words not in splits:
        splits[listed.words] = _Split(listed, token, 0, 0, TRUST_IN_RULES)
    return tuple(splits.values())


def _pronouns(treebank: Sentences) -> Iterable[set[str]]:
    """Return the forms of each pronoun."""
    words = (treebank["upos"].codes_in(["PRON"]) == 0) & treebank.is_annotated("lemma")
    paradigms = defaultdict(set)
    for lemma, form in zip(treebank["lemma"].take(words).tolist(), treebank["form"].take(words).tolist(), strict=True):
        paradigms[lemma].add(fold(form))
    return paradigms.values()


def _prior(reading: Reading) -> float:
    return math.log((reading.share + 0.1) / (1.1 - reading.share))


def _hosts(candidates: Candidates) -> Column:
    return Column.of([split.host for split in candidates.splits]).take(candidates.numbers)


def _is_same(one: Expansion, other: Expansion) -> bool:
    return len(one.words) == len(other.words) and fold(" ".join(one.words)) == fold(" ".join(other.words))
