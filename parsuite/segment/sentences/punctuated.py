"""Where sentences end in punctuated text: a logistic decision after each token, which corrects the general rules."""

from dataclasses import dataclass, replace

import numpy as np

from parsuite.base.arrays import Floats
from parsuite.learn.grid import Grid
from parsuite.learn.hyperparameters import Hyperparameters
from parsuite.learn.logistic import LogisticModel
from parsuite.learn.templates import PartKind
from parsuite.segment import templates
from parsuite.segment.evidence import decisions_at, token_grid
from parsuite.segment.lexicons import HeldOutLexicons, Lexicons
from parsuite.segment.running_text import RunningText

TOKEN = PartKind("token", ("token",))

_USUAL_CAUTION, _USUAL_WORDS = 0.4, 200_000  # a smaller treebank is trusted less against the rules


@dataclass(frozen=True, eq=False)
class SentenceEnds:
    """`caution` is the log odds that it takes to end a sentence where the rules do not, or the reverse."""

    lexicons: Lexicons
    model: LogisticModel
    caution: float

    @classmethod
    def untrained(cls, text: RunningText, lexicons: Lexicons, room: int) -> "SentenceEnds":
        model = LogisticModel.untrained(TOKEN, templates.SENTENCES, min(len(text.expansions), room))
        return cls(lexicons, model, _USUAL_CAUTION * (_USUAL_WORDS / int(text.natural.sum())) ** 0.35)

    def odds(self, grid: Grid) -> Floats:
        """Return the log odds that a sentence ends after each token."""
        odds = self.model.scores(decisions_at(grid, np.arange(grid.word_count)))
        return odds + np.where(grid["ruled"], self.caution, -self.caution).astype(np.float32)

    def trained(self, text: RunningText, held_out: HeldOutLexicons, params: Hyperparameters) -> "SentenceEnds":
        attributes = held_out.for_training(self.lexicons, text.tokens.forms, text.first_words)
        places = np.flatnonzero(~text.ends_paragraph)
        decisions = decisions_at(token_grid(attributes, text.tokens), places)
        return replace(self, model=self.model.trained(decisions, text.ends_sentence[places], params, name="Sentences"))

    def errors(self, text: RunningText) -> int:
        ends = self.odds(token_grid(self.lexicons.describe(text.tokens.forms), text.tokens)) > 0
        return int(np.count_nonzero((ends != text.ends_sentence) & ~text.ends_paragraph))
