"""The marks in MISC that say which words of a draft a person is to check, and which stay as the model gave them."""

from dataclasses import replace

import numpy as np

from parsuite.base.arrays import Bools
from parsuite.corpus.column import BLANK
from parsuite.corpus.sentences import Sentences

TO_CHECK, UNCHECKED = "Check=Yes", "Unchecked=Yes"


def is_unchecked(sentences: Sentences) -> Bools:
    """Return which words have pseudo-labels. They are never scored."""
    return sentences["misc"].compute(lambda misc: UNCHECKED in misc and UNCHECKED in misc.split("|"), np.bool_)


def with_review_marks(drafts: Sentences, to_check: Bools) -> Sentences:
    """Mark every word, so that its mark survives an editor's changes. ConlluEditor colours the highlighted ones."""
    before = drafts["misc"].map(lambda cell: "" if cell == BLANK else cell + "|")
    misc = before.map(lambda cell: cell + TO_CHECK).where(to_check, before.map(lambda cell: cell + UNCHECKED))
    frames = []
    for frame, chosen in zip(drafts.frames, np.split(to_check, drafts.offsets[1:-1]), strict=False):
        numbers = " ".join(map(str, np.flatnonzero(chosen) + 1))
        highlights = [f"# highlight {kind} = {numbers}" for kind in ("tokens", "deprels") if numbers]
        frames.append(frame._replace(comments=(*frame.comments, *highlights)))
    return replace(drafts, frames=frames).with_cells({"misc": misc})


def without_review_marks(sentences: Sentences) -> Sentences:
    def cleared(misc: str) -> str:
        return "|".join(each for each in misc.split("|") if each not in (TO_CHECK, UNCHECKED)) or BLANK

    return sentences.with_cells({"misc": sentences["misc"].map(cleared)})
