"""The likeliest annotation errors of a treebank, ranked."""

from collections.abc import Iterable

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
    evidence = np.array([np.where(each.log_ratios > 0, each.log_chances + each.log_ratios, -np.inf) for each in judged])
    log_odds = evidence + special.logit(_error_rates(evidence))[:, None]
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


def _error_rates(evidence: Doubles) -> Doubles:
    """Estimate by EM how common each kind of slip is, given evidence[judgement, word] as log likelihood ratios."""
    rates = np.full(len(evidence), _FIRST_ERROR_RATE)
    for _ in range(_EM_ROUNDS):
        log_odds = evidence + special.logit(rates)[:, None]
        chances = special.softmax(np.vstack([log_odds, np.zeros(evidence.shape[1])]), axis=0)[:-1]
        rates = chances.mean(axis=1).clip(*_RATE_LIMITS)
    return rates
