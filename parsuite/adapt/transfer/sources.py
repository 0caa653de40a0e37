"""Choosing the treebanks from which a teacher learns to parse another language."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from parsuite.base.arrays import shared_length
from parsuite.corpus.named.ud_treebanks import OTHER_CODES, Treebank, default_treebanks, table, treebanks_here
from parsuite.corpus.text.character_kinds import UNSPACED, outline_of

_MOST_SOURCES = 6
_FEWEST_HERE = 3  # languages under PARSUITE_DATA, from which on nothing is fetched
_PER_SHARED_BRANCH, _SAME_SCRIPT, _SAME_ORDER = 2.0, 1.5, 1.0
_FOR_VARIETY = 0.4  # against each chosen language of the same branch, where that is not the target's
_UNKNOWN_TO_ENCODERS = ("grc",)
_UNSPACED = "Unspaced"


class Language(NamedTuple):
    """The `lineage` starts with its family. The `order` is the usual one of subject, object and verb."""

    lineage: tuple[str, ...] = ()
    script: str = "Latin"
    order: str = "SVO"

    def likeness(self, other: "Language") -> float:
        kinship = _PER_SHARED_BRANCH * shared_length(self.lineage, other.lineage)
        return kinship + _SAME_SCRIPT * (self.script == other.script) + _SAME_ORDER * (self.order == other.order)


class ChosenSource(NamedTuple):
    """Its `weight` says how much of the budget of words it should get."""

    treebank: Treebank
    part: str
    weight: float

    def __str__(self) -> str:
        terms = ", which forbids commercial use" if "-NC" in self.treebank.licence else ""
        return f"{self.treebank.title}, {self.part} ({self.treebank.licence}{terms})"


def plain_code(code: str) -> str:
    """Return `pt` for `pt-BR`, and `no` for `nb`."""
    language = code.partition("-")[0]
    return OTHER_CODES.get(language, language).partition("_")[0]


def language_of(code: str, words: Sequence[str] = ()) -> Language:
    """The script is that of the `words`, if there are any."""
    row = next((row for row in table("languages") if row["code"] == plain_code(code)), None)
    language = Language(tuple(row["lineage"].split("/")), row["script"], row["order"]) if row else Language()
    scripts = Counter(_script(word[0]) for word in words if word[0].isalpha())
    return language._replace(script=scripts.most_common(1)[0][0]) if scripts else language


def _script(letter: str) -> str:
    return _UNSPACED if outline_of(letter) == UNSPACED else unicodedata.name(letter, "").partition(" ")[0].title()


def chosen_sources(code: str, target: Language) -> list[ChosenSource]:
    """Relatives come first, then languages of the same script and order. The target's own treebanks never count."""
    candidates = _candidates(plain_code(code))
    languages = {treebank: language_of(treebank.code) for treebank in candidates}
    chosen: list[ChosenSource] = []

    def worth(treebank: Treebank) -> float:
        own = languages[treebank]
        repeats = sum(languages[source.treebank].lineage[:2] == own.lineage[:2] for source in chosen)
        return target.likeness(own) - _FOR_VARIETY * repeats * (own.lineage[:2] != target.lineage[:2])

    # A segmenter cannot learn to write with spaces and without them at once.
    fitting = [one for one in candidates if (languages[one].script == _UNSPACED) == (target.script == _UNSPACED)]
    left = sorted(fitting or candidates, key=lambda treebank: ("-NC" in treebank.licence, treebank.prefix))
    while left and len(chosen) < _MOST_SOURCES:
        best = max(left, key=worth)
        chosen.append(ChosenSource(best, candidates[best], 1 + target.likeness(languages[best])))
        left = [treebank for treebank in left if treebank.code != best.code]
    return chosen


def _candidates(code: str) -> dict[Treebank, str]:
    """Return each treebank with the part to learn from."""
    here = {treebank: part for treebank, part in treebanks_here().items() if treebank.code != code}
    if len({treebank.code for treebank in here}) >= _FEWEST_HERE:
        defaults = {treebank.code for treebank in here if treebank.default}
        return {treebank: part for treebank, part in here.items() if treebank.default or treebank.code not in defaults}
    return {treebank: "train" for treebank in default_treebanks() if treebank.code not in (code, *_UNKNOWN_TO_ENCODERS)}


def shares_of(budget: int, sizes: Sequence[int], weights: Sequence[float]) -> list[int]:
    """Share the words out by weight. What a small treebank cannot use goes to the others."""
    shares = [0] * len(sizes)
    left = sum(weights)
    for at in sorted(range(len(sizes)), key=lambda at: sizes[at] / weights[at]):
        shares[at] = min(sizes[at], round(budget * weights[at] / left))
        budget -= shares[at]
        left -= weights[at]
    return shares
