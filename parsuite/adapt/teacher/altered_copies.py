"""New text from a little: copies of parsed sentences, with phrases and words from other sentences in them.

The copies have no annotation. A teacher parses them as they are, so an odd one does no harm.
"""

from collections.abc import Sequence

import numpy as np

from parsuite.base.arrays import Array, Bools, Longs, items_of, offsets_of, spanned
from parsuite.corpus.sentences import Sentences

_WORD_SHARE = 0.15  # of the words, those that are replaced
_PHRASE_SHARE = 0.15  # of the words, those whose whole phrase may be replaced
_LONGEST_PHRASE = 12
_COMMON_WORD_POWER = 0.5  # a word is drawn by its count to this power, so that rare words get more practice


def altered_copies(sources: Sequence[Sentences], sizes: Sequence[int], seed: int) -> Sentences:
    """Copy about so many words from each of the parsed `sources`. The replacements come from all of them."""
    if not any(sizes):
        return Sentences.join([])
    random = np.random.default_rng(seed)
    parsed = Sentences.join(sources)
    firsts = offsets_of([len(source) for source in sources])
    chosen = np.concatenate([firsts[at] + _in_turn(source, sizes[at], random) for at, source in enumerate(sources)])
    copied, offsets = _with_other_phrases(parsed, items_of(parsed.offsets, chosen), parsed.lengths[chosen], random)
    forms = parsed["form"]
    replaced = random.random(len(copied)) < _WORD_SHARE
    chances = np.bincount(forms.codes)[forms.codes] ** (_COMMON_WORD_POWER - 1)
    copied[replaced] = _drawn(_classes(parsed, "upos", "xpos", "feats"), chances, copied[replaced], random)
    frames = [parsed.frames[at]._replace(comments=(), inserts=()) for at in chosen.tolist()]
    return Sentences.unannotated({"form": forms.take(copied)}, offsets, frames)


def _in_turn(sentences: Sentences, words: int, random: np.random.Generator) -> Longs:
    """Choose sentences with so many words, each as often as any other."""
    chosen = np.concatenate(
        [random.permutation(len(sentences)) for _ in range(words // max(1, sentences.word_count) + 1)]
    )
    return chosen[: np.searchsorted(offsets_of(sentences.lengths[chosen]), words)]


def _with_other_phrases(
    parsed: Sentences, words: Longs, lengths: Longs, random: np.random.Generator
) -> tuple[Longs, Longs]:
    """Return the `words` of the copies, with some phrases replaced by others of their kind, and the new offsets."""
    starts, ends, is_phrase = _phrases(parsed)
    places = np.flatnonzero(is_phrase[words] & (random.random(len(words)) < _PHRASE_SHARE))
    firsts, lasts = (places + bounds[words[places]] - words[places] for bounds in (starts, ends))
    apart = firsts >= np.maximum.accumulate(np.append(0, lasts))[:-1]
    places = places[apart]
    firsts = firsts[apart]
    lasts = lasts[apart]
    others = _drawn(_classes(parsed, "upos", "xpos", "deprel"), is_phrase, words[places], random)
    # Each word gives way to a span of words: itself, none, or a whole phrase.
    new_starts = words.copy()
    new_ends = words + 1
    new_ends[spanned(firsts, lasts)] -= 1
    new_starts[firsts], new_ends[firsts] = starts[others], ends[others]
    return spanned(new_starts, new_ends), offsets_of(new_ends - new_starts)[offsets_of(lengths)]


def _phrases(parsed: Sentences) -> tuple[Longs, Longs, Bools]:
    """Return the span of each word with all below it, and whether that is a short phrase without a gap."""
    heads = parsed.head_indices()
    words = np.arange(parsed.word_count)
    starts = words.copy()
    ends = words + 1
    sizes = np.ones(len(words), np.int64)
    ancestors = heads
    while (below := ancestors >= 0).any():
        words, ancestors = words[below], ancestors[below]
        np.minimum.at(starts, ancestors, words)
        np.maximum.at(ends, ancestors, words + 1)
        np.add.at(sizes, ancestors, 1)
        ancestors = heads[ancestors]
    return starts, ends, (ends - starts == sizes) & (sizes <= _LONGEST_PHRASE) & (heads >= 0)


def _classes(parsed: Sentences, *names: str) -> Longs:
    """Number the words by their values in these columns."""
    return np.unique(np.column_stack([parsed[name].codes for name in names]), axis=0, return_inverse=True)[1].ravel()


def _drawn(classes: Longs, chances: Array, words: Longs, random: np.random.Generator) -> Longs:
    """Draw, for each of the `words`, a word of its class."""
    order = np.argsort(classes, kind="stable")
    totals = np.append(0, np.cumsum(chances[order]))
    bounds = totals[offsets_of(np.bincount(classes))]
    lots = random.uniform(bounds[classes[words]], bounds[classes[words] + 1])
    return order[np.searchsorted(totals, lots, side="right") - 1]
