"""The suggested sentences as a file to correct, and telling whether it has been."""

import zlib
from dataclasses import replace
from itertools import pairwise

import numpy as np

from parsuite.base.arrays import Longs, items_of
from parsuite.base.files import PathOrFile
from parsuite.base.guard import DRAFT_KEY, check_draft_file
from parsuite.corpus.corpus import Corpus
from parsuite.corpus.domains import Domains
from parsuite.corpus.review_marks import with_review_marks, without_review_marks
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.text.surface import written_tokens
from parsuite.errors import InputError
from parsuite.forecast.evidence import ParsedText
from parsuite.model.annotation_record import text_hashes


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


def texts_of(sentences: Sentences) -> list[str]:
    return [
        frame.comment("text") or "".join(token.form + token.space for token in tokens).strip()
        for frame, tokens in zip(sentences.frames, written_tokens(sentences), strict=True)
    ]


def refuse_unchanged_drafts(annotated: Sentences) -> None:
    """A model that is scored on its own parses seems perfect, and learns nothing from them."""
    if all(frame.comment(DRAFT_KEY) is None for frame in annotated.frames):
        return
    stamped = list(zip(annotated.frames, _stamps(annotated), strict=True))
    checked = {frame.file for frame, stamp in stamped if frame.comment(DRAFT_KEY) != stamp}
    checked |= {frame.file for frame in annotated.frames if (frame.comment("checked") or "").lower() == "yes"}
    if file := next((frame.file for frame in annotated.frames if frame.file not in checked), None):
        raise InputError(
            f"{file} holds a model's drafts, and nothing in them has been changed. Correct them first. If you have "
            "checked them and they are right, add the line `# checked = yes` at the top of the file."
        )


def _stamps(sentences: Sentences) -> list[str]:
    """Return a checksum of each sentence's words and annotation."""
    columns = (sentences.strings(name) for name in ("form", "lemma", "upos", "xpos", "feats", "head", "deprel"))
    words = list(map("\t".join, zip(*columns, strict=True)))
    return [f"{zlib.crc32(' '.join(words[start:end]).encode()):08x}" for start, end in pairwise(sentences.offsets)]
