"""The speaker after a quotation, as in `"No," said he`. Treebanks have so few that parsers take them for objects."""

import numpy as np

from parsuite.base.arrays import previous
from parsuite.corpus.column import BLANK
from parsuite.corpus.sentences import Sentences

_QUOTES = frozenset(('"', "”", "’", "'", "»", "«", "“", "''"))
_BEFORE_QUOTE = (",", "?", "!")
_SUBJECTS = ("nsubj", "nsubj:pass", "csubj", "expl")
_NO_SUBJECT = ("Mood=Imp", "VerbForm=Inf", "VerbForm=Ger", "Tense=Pres|VerbForm=Part")
_NO_NOMINATIVE = ("Case=Acc", "Case=Dat")


def with_speakers_as_subjects(parsed: Sentences) -> Sentences:
    """A verb that follows a quotation and has no subject takes its first object for one."""
    forms, relations = parsed["form"], parsed["deprel"]
    if _QUOTES.isdisjoint(forms.values):
        return parsed
    is_quote, is_pause = forms.compute(_QUOTES.__contains__, np.bool_), forms.codes_in(_BEFORE_QUOTE) >= 0
    closes = (is_quote & previous(is_pause)) | (is_pause & previous(is_quote))
    verbs = np.flatnonzero(previous(closes) & (parsed["upos"].codes_in(["VERB"]) == 0))
    speakers = []
    for verb in verbs.tolist():
        sentence = parsed.offsets.searchsorted(verb, side="right") - 1
        start, end = parsed.offsets[sentence : sentence + 2]
        dependents = (start + np.flatnonzero(parsed.heads[start:end] == verb - start + 1)).tolist()
        objects = [word for word in dependents if word > verb and relations[word] in ("obj", "iobj")]
        has_preposition = objects and any(
            relations[word] == "case" for word in range(start, end) if parsed.heads[word] == objects[0] - start + 1
        )
        is_inflected = objects and any(sign in parsed["feats"][objects[0]] for sign in _NO_NOMINATIVE)
        # Without features, an imperative cannot be told from a verb of saying.
        is_finite = parsed["feats"][verb] != BLANK and not any(sign in parsed["feats"][verb] for sign in _NO_SUBJECT)
        has_subject = relations[verb] == "conj" or any(relations[word] in _SUBJECTS for word in dependents)
        # A sentence may hold only the end of a quotation. One that starts, though, has a capital.
        is_outside = is_quote[start:verb].sum() % 2 == 0 or (is_quote[start:end].sum() == 1 and forms[verb].islower())
        is_bare = objects and not has_preposition and not is_inflected
        if is_bare and verb > start + 2 and is_finite and is_outside and not has_subject:
            speakers.append(objects[0])
    return (
        parsed.with_cells({"deprel": relations.replaced(speakers, ["nsubj"] * len(speakers))}) if speakers else parsed
    )
