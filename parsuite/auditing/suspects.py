"""The likeliest annotation errors of a treebank, ranked."""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy import special

from parsuite.auditing.findings import Suspect
from parsuite.auditing.judges import Judgement
from parsuite.base.arrays import Doubles
from parsuite.corpus.sentences import Sentences

_FIRST_ERROR_RATE, _RATE_LIMITS, _EM_ROUNDS = 0.02, (0.001, 0.05), 3


def ranked_suspects(treebank: Sentences, judgements: Iterable[Judgement], limit: int | None) -> list[Suspect]:
    """A slip in one cell makes the word's others look odd too, so each word is listed for its worst cell alone.

    By Bayes' rule, the odds of a slip are its prior odds, times the chance that it would give just what stands,
    times how much better the proposal fits the context.
    """
    judged = list(judgements)
    log_odds = _log_odds(judged)
    worst, highest = log_odds.argmax(axis=0), log_odds.max(axis=0)
    chosen = np.argsort(-highest, kind="stable")[: np.isfinite(highest).sum()][:limit]
    owners, suspects = treebank.sentence_of_words(), []
    for word in chosen.tolist():
        judgement, sentence = judged[worst[word]], int(owners[word])
        frame, place = treebank.frames[sentence], word - int(treebank.offsets[sentence])
        suspects.append(
            Suspect(
                sent_id=frame.comment("sent_id") or str(sentence + 1),
                id=place + 1,
                line=frame.line_of(place),
                column=judgement.column,
                found=str(treebank.heads[word]) if judgement.column == "head" else treebank[judgement.column][word],
                proposed=judgement.proposed(word),
                score=float(special.expit(highest[word])),
                file=frame.file,
                form=treebank["form"][word],
                _sentence=sentence,
            )
        )
    return suspects


def _log_odds(judged: Sequence[Judgement]) -> Doubles:
    """Return those of a slip, as [judgement, word]. How common they are, habits apart, is found by EM."""
    fits = np.array([np.where(one.log_ratios > 0, one.log_ratios, -np.inf) for one in judged])
    chances = np.exp([one.log_chances for one in judged])
    habits = np.array([one.confusion_rates for one in judged])
    rates = np.full((len(judged), 1), _FIRST_ERROR_RATE)
    for _ in range(_EM_ROUNDS):
        priors = rates * chances + habits
        slips = special.softmax(np.vstack([fits + np.log(priors), np.zeros(fits.shape[1])]), axis=0)[:-1]
        rates = (slips * (1 - habits / priors)).mean(axis=1, keepdims=True).clip(*_RATE_LIMITS)
    return fits + np.log(rates * chances + habits)
