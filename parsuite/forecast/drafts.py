"""The suggested sentences as a file to correct, and telling whether it has been."""

import logging
import zlib
from collections import Counter
from dataclasses import replace
from itertools import compress, pairwise

import numpy as np

from parsuite.base.arrays import Longs, items_of
from parsuite.base.files import PathOrFile
from parsuite.base.guard import DRAFT_KEY, check_draft_file
from parsuite.base.messages import counted
from parsuite.corpus.corpus import Corpus
from parsuite.corpus.domains import Domains
from parsuite.corpus.review_marks import with_review_marks, without_review_marks
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.text.rebuilding import texts_of
from parsuite.errors import InputError
from parsuite.forecast.evidence import ParsedText
from parsuite.model.annotation_record import text_hashes

_log = logging.getLogger(__name__)


class Drafts(Corpus):
    """Sentences as a model parsed them, for a person to correct."""

    def write(self, path: PathOrFile, *, force: bool = False) -> None:
        """Write them as CoNLL-U. A file that is there may hold corrections, so it takes `force` to replace it."""
        check_draft_file(path, force=force)
        super().write(path)


def drafts_of(parsed: ParsedText, chosen: Longs, domains: Domains, mark_below: float | None) -> Sentences:
    """Out of their documents, the sentences each say where they are from. Editors need an id and a text in each."""
    drafts, frames, used = without_review_marks(parsed.sentences.select(chosen)), [], set[str]()
    for at, frame, text, digest, stamp in zip(
        chosen, drafts.frames, texts_of(drafts), text_hashes(drafts), _stamps(drafts), strict=True
    ):
        name = frame.comment("sent_id")
        name = name if name and name not in used else f"draft-{digest:08x}"
        used.add(name)
        domain = [f"# domain = {domains.names[at]}"] if domains.names else []
        comments = [
            *domain,
            f"# source = {frame.file}:{frame.line}",
            f"# {DRAFT_KEY} = {stamp}",
            f"# sent_id = {name}",
            f"# text = {text}",
        ]
        frames.append(frame._replace(comments=tuple(" ".join(each.splitlines()) for each in comments)))
    drafts = replace(drafts, frames=frames)
    if mark_below is None or not drafts:
        return drafts
    least = np.min(list(parsed.corrected.values()), axis=0)[items_of(parsed.sentences.offsets, chosen)]
    is_worst = least == np.repeat(np.minimum.reduceat(least, drafts.offsets[:-1]), drafts.lengths)
    return with_review_marks(drafts, (least < mark_below) | is_worst)


def without_unchecked_drafts(annotated: Sentences) -> Sentences:
    """A model that is scored on its own parses seems perfect, and learns nothing from them.

    A person is taken to have checked a file as far as its last change.
    """
    frames = annotated.frames
    if all(frame.comment(DRAFT_KEY) is None for frame in frames):
        return annotated
    stamped = enumerate(zip(frames, _stamps(annotated), strict=True))
    last_checked = {frame.file: at for at, (frame, stamp) in stamped if frame.comment(DRAFT_KEY) != stamp}
    last_checked |= {frame.file: len(frames) for frame in frames if (frame.comment("checked") or "").lower() == "yes"}
    remedy = "If you have checked them and they are right, add the line `# checked = yes` at the top of the file."
    if file := next((frame.file for frame in frames if frame.file not in last_checked), None):
        raise InputError(
            f"{file} holds a model's drafts, and nothing in them has been changed. Correct them first. {remedy}"
        )
    is_checked = np.array([at <= last_checked[frame.file] for at, frame in enumerate(frames)])
    for file, count in Counter(frame.file for frame in compress(frames, ~is_checked)).items():
        _log.warning("%s: left out %s after the last change. %s", file, counted(count, "draft"), remedy)
    return annotated.select(np.flatnonzero(is_checked))


def _stamps(sentences: Sentences) -> list[str]:
    """Return a checksum of each sentence's words and annotation."""
    columns = (sentences.strings(name) for name in ("form", "lemma", "upos", "xpos", "feats", "head", "deprel"))
    words = list(map("\t".join, zip(*columns, strict=True)))
    return [f"{zlib.crc32(' '.join(words[start:end]).encode()):08x}" for start, end in pairwise(sentences.offsets)]
