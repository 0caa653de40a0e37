"""How the tags of a treebank are divided among the tagger's layers, and into pieces."""

from collections import Counter
from collections.abc import Callable, Mapping

import numpy as np

from parsuite.base.arrays import Array
from parsuite.corpus.column import BLANK, Column
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.universal import feature_values
from parsuite.learn.labels import SHARED

TAG_COLUMNS = ("upos", "xpos", "feats")
TAG_CLASS = "class"
NO_FEATURES = "|"  # inside the tagger, where `_` would mean that the word is not annotated

_MAX_JOINT_TAGS = 200
_MAX_CLASSES = 64
_MAX_BUNDLES = 300
_MAX_FEATURE_VALUES = 300

Plan = list[tuple[str, ...]]


def tags_to_learn(treebank: Sentences) -> dict[str, Column]:
    """A tagged word with `_` as FEATS has no features, if any word of its file has some."""
    files = treebank.files_of_words().codes
    return {"upos": treebank["upos"], "xpos": treebank["xpos"], "feats": _features(treebank, files)}


def tags_to_keep(sentences: Sentences, names: list[str]) -> dict[str, Column]:
    """Here the word's sentence decides, so that the result does not depend on the batch."""
    return {
        name: _features(sentences, sentences.sentence_of_words()) if name == "feats" else sentences[name]
        for name in names
    }


def as_written(tags: dict[str, Column]) -> dict[str, Column]:
    if "feats" not in tags:
        return tags
    return tags | {"feats": tags["feats"].compact().map(lambda feats: BLANK if feats == NO_FEATURES else feats)}


def _features(sentences: Sentences, scopes: Array) -> Column:
    filled, tagged = sentences.is_annotated("feats"), sentences.is_annotated("upos") | sentences.is_annotated("xpos")
    empty = ~filled & np.isin(scopes, scopes[filled]) & (tagged | ~np.isin(scopes, scopes[tagged]))
    return sentences["feats"].where(~empty, Column((NO_FEATURES,), np.zeros(len(filled), np.int32)))


def plan_layers(tags: Mapping[str, Column]) -> tuple[Plan, int]:
    """Return the columns that each layer predicts, and the letters of a tag that make its class, if any do.

    A small tag set is predicted at once. In a large one, a word is first given its UPOS, and then only
    chooses among the tags seen with that. Without a small UPOS set, the tags' first letters serve as one.
    Features come last, and are chosen among those seen with the tags.
    """
    names = tuple(name for name in TAG_COLUMNS if tags[name].is_annotated().any())
    if not names:
        return [], 0
    coarse = tuple(name for name in names if name != "feats") or names
    values = tags[names[0]].distinct()
    if np.unique(np.stack([tags[name].codes for name in coarse]), axis=1).shape[1] <= _MAX_JOINT_TAGS:
        first = len(coarse)
    elif len(values) <= _MAX_JOINT_TAGS:
        first = 1
    else:
        lengths = (n for n in range(1, max(map(len, values))) if len({tag[:n] for tag in values}) <= _MAX_CLASSES)
        return [(TAG_CLASS,), names], max(lengths, default=1)
    return [layer for layer in (names[:first], names[first:]) if layer], 0


def tag_classes(tags: Column, letters: int) -> Column:
    return tags.map(lambda tag: BLANK if tag == BLANK else tag[:letters] + "…")


def pieces_for(names: tuple[str, ...], feats: Column, *, share: bool) -> Callable[[tuple[str, ...]], dict[str, str]]:
    """A piece for each column. FEATS has one for each feature, and only the commoner bundles one of their own.

    With `share`, a feature learns from all parts of speech at once. That is slow, and gains nothing after a fine XPOS.
    """
    prefix = SHARED if share else "feature "
    uses = Counter(feats.tolist() if "feats" in names else ())
    bundles = {bundle for bundle, _ in uses.most_common(_MAX_BUNDLES)}
    counts = Counter(pair for bundle in uses for pair in feature_values(bundle).items())
    common = {pair for pair, _ in counts.most_common(_MAX_FEATURE_VALUES)}

    def pieces(values: tuple[str, ...]) -> dict[str, str]:
        found = {name: value for name, value in zip(names, values, strict=True) if value != BLANK}
        if "feats" in found:
            bundle = found["feats"] if found["feats"] in bundles else found.pop("feats")
            found |= {prefix + name: value for name, value in feature_values(bundle).items() if (name, value) in common}
        return found

    return pieces
