"""Where sentences end in text without punctuation, such as a transcript or a chat.

Models depend on which stretches count as such, and on the search.
"""

from dataclasses import dataclass, replace

import numpy as np

from parsuite.base.arrays import Bools, Floats, Longs, is_among, items_of, offsets_of, owners_of
from parsuite.corpus.column import Column
from parsuite.corpus.text.rules import Tokens
from parsuite.learn.grid import Grid
from parsuite.learn.hyperparameters import Hyperparameters
from parsuite.learn.logistic import Decisions, LogisticModel
from parsuite.runtime.kernel import kernel
from parsuite.segment import templates
from parsuite.segment.lexicons import HeldOutLexicons, Lexicons
from parsuite.segment.running_text import RunningText
from parsuite.segment.sentences.punctuated import TOKEN

LONGEST_SENTENCE = 64  # tokens in a sentence

# The lengths from which a run counts: a whole stretch in lower case, one with capitals, and any run between stops.
_FEWEST_LOWER, _FEWEST_CASED, _FEWEST_ANYWHERE = 12, 60, 70
_MOST_MARKS = 0.03  # as a share of its tokens
_MARKS = ",.;:!?，。、；：।،"
_PRIOR = -2.5
_BONUS = 1.0  # for each end, in log odds: the likeliest division has too few
_SHORT_CAUTION = 2.0  # against an end in a short run, which may well be one sentence


def unpunctuated_runs(tokens: Tokens, ruled: Bools) -> tuple[Longs, Longs]:
    """Return the tokens of all runs that lack punctuation, and each run's offset among those."""
    runs = np.union1d(tokens.offsets, np.flatnonzero(ruled) + 1)
    lengths = np.diff(runs)
    is_stretch = is_among(runs, tokens.offsets)
    is_whole = is_stretch[:-1] & is_stretch[1:] & ~ruled[runs[1:] - 1]
    kept = []
    for run in np.flatnonzero(lengths >= np.where(is_whole, _FEWEST_LOWER, _FEWEST_ANYWHERE)).tolist():
        forms = tokens.forms.take(slice(runs[run], runs[run + 1])).tolist()
        marks = sum(form[-1] in _MARKS for form in forms)
        if marks <= _MOST_MARKS * len(forms) and (
            len(forms) >= _FEWEST_CASED or not any(form.istitle() and len(form) > 1 for form in forms)
        ):
            kept.append(run)
    return items_of(runs, np.array(kept, np.int64)), offsets_of(lengths[kept])


@dataclass(frozen=True, eq=False)
class Unpunctuated:
    """It reads neither case nor marks. `lengths[n - 1]` is how much likelier than by chance a sentence has n tokens."""

    lexicons: Lexicons
    model: LogisticModel
    lengths: Floats  # in logs

    @classmethod
    def untrained(cls, transcript: RunningText, lexicons: Lexicons, room: int) -> "Unpunctuated":
        model = LogisticModel.untrained(TOKEN, templates.UNPUNCTUATED, min(len(transcript.expansions), room))
        lengths = np.diff(np.flatnonzero(transcript.ends_sentence), prepend=-1)
        rate = 1 / (1 + lengths.mean())
        by_chance = rate * (1 - rate) ** np.arange(LONGEST_SENTENCE)
        uses = np.bincount(lengths - 1, minlength=LONGEST_SENTENCE)[:LONGEST_SENTENCE] + LONGEST_SENTENCE * by_chance
        return cls(lexicons, model, np.log(uses / (len(lengths) + LONGEST_SENTENCE) / by_chance).astype(np.float32))

    def odds(self, forms: Column, runs: Longs) -> Floats:
        """Return the log odds that a sentence ends after each token of these runs, whatever the other ends are."""
        return self.model.scores(_decisions(Grid(runs, self.lexicons.describe(forms))))

    def settled(self, odds: Floats, runs: Longs) -> Floats:
        """Return odds that are above 0 just at the ends of the best division of each run."""
        sizes = np.diff(runs)
        bonuses = _BONUS - _SHORT_CAUTION * (1 - sizes / _FEWEST_ANYWHERE).clip(0)
        ends = _best_ends(odds + np.repeat(bonuses, sizes).astype(np.float32), runs, self.lengths)
        return np.where(ends, 1, -1).astype(np.float32) * abs(odds).clip(0.01)

    def trained(self, transcript: RunningText, held_out: HeldOutLexicons, params: Hyperparameters) -> "Unpunctuated":
        tokens = transcript.tokens
        attributes = held_out.for_training(self.lexicons, tokens.forms, transcript.first_words)
        decisions = _decisions(Grid(tokens.offsets, attributes))
        return replace(self, model=self.model.trained(decisions, transcript.ends_sentence, params, name="Transcripts"))

    def errors(self, transcript: RunningText) -> int:
        runs = transcript.tokens.offsets
        ends = self.settled(self.odds(transcript.tokens.forms, runs), runs) > 0
        return int(np.count_nonzero(ends != transcript.ends_sentence))


def _decisions(grid: Grid) -> Decisions:
    """`since` and `until` are the distances to the nearest verb on each side."""
    at = np.arange(grid.word_count)
    owners = owners_of(grid.offsets)
    verbs = np.concatenate([[-1], np.flatnonzero(grid["verbal"]), [len(at)]])
    after = np.searchsorted(verbs, at, side="right")
    since = np.where(verbs[after - 1] >= grid.offsets[owners], np.minimum(at - verbs[after - 1], 7), 8)
    until = np.where(verbs[after] < grid.offsets[owners + 1], np.minimum(verbs[after] - at, 7), 8)
    further = {
        "since": since,
        "until": until,
        "verb": grid["form"][verbs[after].clip(max=len(at) - 1)] * (until < 7),
        "opening": np.minimum(at - grid.offsets[owners], 8),
        "closing": np.minimum(grid.offsets[owners + 1] - at, 8),
    }
    grid = grid.adding({name: values.astype(np.uint32) for name, values in further.items()})
    return Decisions(grid, grid.places[None], np.full(len(at), _PRIOR, np.float32))


@kernel
def _best_ends(odds: Floats, runs: Longs, lengths: Floats) -> Bools:
    """Maximise the sum of the odds of the ends and of the scores of the sentences' lengths."""
    ends = np.zeros(len(odds), np.bool_)
    best = np.zeros(len(odds) + 1, np.float64)
    starts = np.zeros(len(odds) + 1, np.int64)
    for run in range(len(runs) - 1):
        first = runs[run]
        best[first] = 0
        for end in range(first + 1, runs[run + 1] + 1):
            best[end] = -np.inf
            for start in range(max(first, end - len(lengths)), end):
                score = best[start] + lengths[end - start - 1] + odds[end - 1]
                if score > best[end]:
                    best[end] = score
                    starts[end] = start
        end = runs[run + 1]
        while end > first:
            ends[end - 1] = True
            end = starts[end]
    return ends
