"""Which label annotators take for which. A judge that learns from such slips takes them for a convention."""

import numpy as np

from parsuite.auditing.softmax import UNANSWERED, Verdicts
from parsuite.base.arrays import Doubles, Ints, Longs

_CLEAR = 3.0  # the log ratio from which a context leaves no doubt of its label
_DOUBTED = 1.0
_BY_CHANCE = 10  # so many cases of one pair show no habit
_FEWEST_USES = 100  # that a label is taken to have, so that a rare one gets no high rate
_JUDGES_OWN_RATE = 0.01  # at which it confuses two labels itself
_MOST_DOUBTED = 0.25  # of a label's uses. More show a distinction that the judge cannot make


def confusion_rates(verdicts: Verdicts, answers: Ints, families: Longs) -> Doubles:
    """Return, for each doubted cell, the share of its rival's uses in which this label stands instead, out of habit.

    It is counted where the context is clear (as in Patrini et al. 2017). Labels that are of one of the `families`,
    such as a relation's subtypes, are no confusion.
    """
    rivals, log_ratios = verdicts
    is_clear = (abs(log_ratios) > _CLEAR) & (rivals != UNANSWERED)
    clear_uses = np.bincount(np.where(log_ratios > 0, rivals, answers)[is_clear], minlength=len(families))
    uses = np.bincount(answers[answers != UNANSWERED], minlength=len(families))
    is_doubted = log_ratios > _DOUBTED
    right, written = rivals[is_doubted], answers[is_doubted]
    pairs = np.unique(right.astype(np.int64) * len(families) + written, return_inverse=True)[1]
    slips = np.bincount(pairs, is_clear[is_doubted])[pairs]
    rates = (slips - _BY_CHANCE) / (clear_uses[right] + _FEWEST_USES) - _JUDGES_OWN_RATE
    is_habit = (rates > 0) & (families[right] != families[written]) & (slips <= _MOST_DOUBTED * uses[written])
    of_cells = np.zeros(answers.shape)
    of_cells[is_doubted] = rates * is_habit
    return of_cells
