"""A treebank's running text as a lesson for an encoder, character by character."""

from collections.abc import Iterator

import numpy as np

from parsuite.corpus.sentences import Sentences
from parsuite.neural.outputs import BOUNDARIES, Boundaries
from parsuite.segment.affixes import word_ends
from parsuite.segment.running_text import RunningText, running_text_of, transcript_of

# How much raw text the encoder reads, as a share of the words that it learns to parse.
_SHARE, _SHARE_WITH_HARD_WORDS, _TRANSCRIPT_SHARE = 0.25, 0.6, 0.1


def boundaries_in(treebank: Sentences) -> Iterator[Boundaries]:
    """Yield nothing for a treebank that does not show where its tokens end."""
    if text := running_text_of(treebank):
        yield _boundaries(text, _SHARE_WITH_HARD_WORDS if text.has_hard_words else _SHARE)
        if transcript := transcript_of(treebank):
            yield _boundaries(transcript, _TRANSCRIPT_SHARE)


def _boundaries(text: RunningText, share: float) -> Boundaries:
    atoms = text.atoms
    ends = atoms.ends[text.tokens.last_atoms]
    truth = np.full((len(atoms.text), len(BOUNDARIES)), -1, np.int8)
    token, sentence, inner_word = truth.T
    is_open = ~atoms.spaced | text.joins_spaces
    token[atoms.ends[is_open] - 1] = text.ends_token[is_open]
    sentence[ends[~text.ends_paragraph] - 1] = text.ends_sentence[~text.ends_paragraph]
    inner_word[:] = 0
    inner_word[ends - 1] = -1
    for form, (words, _), end in zip(text.tokens.forms.tolist(), text.expansions, ends.tolist(), strict=True):
        if len(words) > 1:
            inner_word[end - len(form) + np.array(word_ends(form, words))] = 1
    # The space after each paragraph becomes a blank line.
    breaks = ends[text.ends_paragraph]
    bounds = zip([0, *(breaks + 1).tolist()], breaks.tolist(), strict=False)
    paragraphs = "\n\n".join(atoms.text[start:end] for start, end in bounds)
    return Boundaries(paragraphs, np.insert(truth, breaks, -1, axis=0), share)
