"""The suggested sentences as a file to correct."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from parsuite.adaptation.evidence import CONFIDENCES, ParsedText
from parsuite.arrays import Longs, items_of
from parsuite.corpus.domains import Domains
from parsuite.corpus.review_marks import with_review_marks, without_review_marks
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.surface import written_tokens
from parsuite.learn.calibration import shifted
from parsuite.model.annotation_record import text_hashes


def drafts_of(
    parsed: ParsedText, chosen: Longs, domains: Domains, mark_below: float | None, corrections: Mapping[str, float]
) -> Sentences:
    """Out of their documents, the sentences each say where they are from. Editors need an id and a text in each."""
    drafts, frames, used = without_review_marks(parsed.sentences.select(chosen)), [], set[str]()
    for at, frame, tokens, digest in zip(
        chosen, drafts.frames, written_tokens(drafts), text_hashes(drafts), strict=True
    ):
        name = frame.comment("sent_id")
        name = name if name and name not in used else f"draft-{digest:08x}"
        used.add(name)
        text = frame.comment("text") or "".join(each.form + " " * each.spaced for each in tokens).strip()
        domain = [f"# domain = {domains.names[at]}"] if domains.names else []
        comments = [*domain, f"# source = {frame.file}:{frame.line}", f"# sent_id = {name}", f"# text = {text}"]
        frames.append(frame._replace(comments=tuple(" ".join(each.splitlines()) for each in comments)))
    drafts = replace(drafts, frames=frames)
    if mark_below is None or not drafts:
        return drafts
    corrected = [shifted(each, corrections.get(CONFIDENCES[metric], 0)) for metric, each in parsed.confidences.items()]
    least = np.min(corrected, axis=0)[items_of(parsed.sentences.offsets, chosen)]
    is_worst = least == np.repeat(np.minimum.reduceat(least, drafts.offsets[:-1]), drafts.lengths)
    return with_review_marks(drafts, (least < mark_below) | is_worst)
