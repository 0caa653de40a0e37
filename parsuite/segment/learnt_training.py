"""Training the segmenter of three logistic models."""

from collections import Counter
from dataclasses import replace

import numpy as np

from parsuite.base.arrays import Hashes, Longs
from parsuite.corpus.column import BLANK, Column
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.text.multiword import Expander
from parsuite.corpus.text.rules import Tokens, expand_all
from parsuite.learn.hyperparameters import Hyperparameters
from parsuite.learn.jackknife import fold_numbers
from parsuite.learn.lexicon import Lexicon
from parsuite.learn.logistic import LogisticModel
from parsuite.segment import templates
from parsuite.segment.evidence import atom_grid, token_grid
from parsuite.segment.learnt import ATOM, TOKEN, LearntSegmenter, decisions_at, lexical, undecided
from parsuite.segment.running_text import RunningText
from parsuite.words.spelling import spelling_attributes

_FOLDS = 5
_USUAL_CAUTION, _USUAL_WORDS = 0.4, 200_000  # a smaller treebank is trusted less against the rules


def train_learnt(
    treebank: Sentences, text: RunningText, params: Hyperparameters, start: LearntSegmenter | None
) -> LearntSegmenter:
    atoms = text.atoms
    lasts = np.flatnonzero(text.ends_token)
    firsts = np.append(0, lasts[:-1] + 1)
    forms = atoms.column(atoms.starts[firsts], atoms.ends[lasts])
    words = _HeldOutLexicons(treebank, start)
    spaces = forms.compute(lambda form: " " in form, np.bool_).mean()
    expander = Expander.of(Counter(zip(forms.tolist(), text.expansions, strict=True)))
    if start:
        segmenter = replace(start, expander=start.expander.merged(expander))
    else:
        segmenter = LearntSegmenter(
            *words.lexicons(-1),
            bool(spaces > 0.001),
            LogisticModel.untrained(ATOM, templates.TOKENS, len(atoms.starts)),
            LogisticModel.untrained(TOKEN, templates.SENTENCES, len(forms)),
            LogisticModel.untrained(TOKEN, templates.MULTIWORDS, len(forms) // 20),
            expander,
            _USUAL_CAUTION * (_USUAL_WORDS / treebank.word_count) ** 0.35,
        )

    pieces = atoms.column(atoms.starts, atoms.ends)
    grid = atom_grid(words.describe(pieces, np.repeat(text.first_words, lasts - firsts + 1)), atoms)
    places = undecided(atoms, segmenter.joins_spaces)
    cutter = segmenter.tokens.trained(decisions_at(grid, places), text.ends_token[places], params, name="Tokeniser")

    paragraphs = np.union1d([0, len(forms)], np.flatnonzero(text.ends_paragraph) + 1)
    grid = token_grid(words.describe(forms, text.first_words), Tokens(forms, atoms.spaced[lasts], paragraphs, lasts))
    places = np.flatnonzero(~text.ends_paragraph)
    splitter = segmenter.sentences.trained(
        decisions_at(grid, places), text.ends_sentence[places], params, name="Splitter"
    )

    places = np.flatnonzero((expand_all(segmenter.expander, forms)[1] >= 0) & text.natural)
    several = np.array([len(text.expansions[place].words) > 1 for place in places], np.bool_)
    chooser = segmenter.multiwords.trained(decisions_at(grid, places, ruled=False), several, params, name="Multiwords")
    return replace(segmenter, tokens=cutter, sentences=splitter, multiwords=chooser)


class _HeldOutLexicons:
    """The treebank's words, looked up in the other folds so that training meets unknown words too."""

    def __init__(self, treebank: Sentences, start: LearntSegmenter | None) -> None:
        spelling = spelling_attributes(treebank["form"].compact())
        self._start = start
        self._forms = spelling["form"]
        self._tags = treebank["upos" if treebank.is_annotated("upos").any() else "xpos"]
        capitals = (spelling["cased"] != spelling["form"]).astype(np.int32)
        capitals[treebank.offsets[:-1]] = 2
        self._casings = Column(("lower", "capital", BLANK), capitals)
        self._folds = fold_numbers(len(treebank), _FOLDS)[treebank.sentence_of_words()]

    def lexicons(self, without_fold: int) -> tuple[Lexicon, Lexicon]:
        if self._start:
            return self._start.tags, self._start.casings
        among = self._folds != without_fold
        return Lexicon.of(self._forms, self._tags, among), Lexicon.of(self._forms, self._casings, among)

    def describe(self, forms: Column, words: Longs) -> dict[str, Hashes]:
        attributes = spelling_attributes(forms)
        for fold in range(_FOLDS):
            inside = self._folds[words] == fold
            for name, values in lexical(
                *(lexicon.look_up(attributes["form"][inside]) for lexicon in self.lexicons(fold))
            ).items():
                attributes.setdefault(name, np.zeros(len(forms), np.uint32))[inside] = values
        return attributes
