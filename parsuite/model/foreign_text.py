"""Noticing text in another language than a model's."""

import numpy as np

from parsuite.corpus.sentences import Sentences
from parsuite.model.profile import Profile
from parsuite.words.spelling import spelling_attributes

_FEWEST_WORDS, _ENOUGH_WORDS, _MOST_WORDS = 10, 60, 2_000
# Beside the shares that are usual in the treebank's language. With few words, chance must be ruled out too.
_KNOWN, _KNOWN_AMONG_FEW = 0.6, 0.4
_COMMON = 0.35


def foreign_text_warning(profile: Profile, text: Sentences) -> str | None:
    """A text is foreign if most of its words are unknown, and it hardly has the treebank's commonest ones.

    Any topic and any style has those. Only plain words count, so names, hashtags, numbers and emoji do not.
    """
    forms = text["form"].take(slice(_MOST_WORDS)).compact()
    is_plain = forms.compute(lambda form: form[0].isalpha() and form == form.lower() and "." not in form, np.bool_)
    if is_plain.sum() < _FEWEST_WORDS:
        return None
    hashes = spelling_attributes(forms.take(is_plain))["form"]
    known = profile.knows(hashes).mean()
    least_known = (_KNOWN if len(hashes) >= _ENOUGH_WORDS else _KNOWN_AMONG_FEW) * (1 - profile.usual_unknown)
    if (
        known >= least_known
        or profile.share_of_common_words(hashes) >= _COMMON * profile.share_of_common_words()
        or not profile.held_out_words
    ):
        return None
    return (
        f"{text.frames[0].file}: the text seems to be in another language than the model's, as "
        f"{100 * (1 - known):.0f} % of its words are unknown. Use a model of its own language."
    )
