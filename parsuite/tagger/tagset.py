"""How the tags of a treebank are divided among the tagger's layers, and into pieces."""

from collections.abc import Callable, Mapping

import numpy as np

from parsuite.corpus.column import BLANK, Column

TAG_COLUMNS = ("upos", "xpos")
TAG_CLASS = "class"

_MAX_JOINT_TAGS = 200
_MAX_CLASSES = 64


def plan_layers(tags: Mapping[str, Column]) -> tuple[list[tuple[str, ...]], dict[str, Column]]:
    """Return the columns that each layer predicts, and the annotation of all of them.

    A small tag set is predicted at once. In a large one, a word is first given its UPOS, and then only
    chooses among the tags seen with that. Without a small UPOS set, the tags' first letters serve as one.
    """
    names = tuple(name for name in TAG_COLUMNS if tags[name].is_annotated().any())
    gold = {name: tags[name] for name in names}
    if not names:
        return [], gold
    if np.unique(np.stack([column.codes for column in gold.values()]), axis=1).shape[1] <= _MAX_JOINT_TAGS:
        return [names], gold
    values = gold[names[0]].distinct()
    if len(values) <= _MAX_JOINT_TAGS:
        return [(name,) for name in names], gold
    lengths = (n for n in range(1, max(map(len, values))) if len({tag[:n] for tag in values}) <= _MAX_CLASSES)
    letters = max(lengths, default=1)
    classes = gold[names[0]].map(lambda tag: BLANK if tag == BLANK else tag[:letters] + "…")
    return [(TAG_CLASS,), names], {**gold, TAG_CLASS: classes}


def whole_tags(names: tuple[str, ...]) -> Callable[[tuple[str, ...]], dict[str, str]]:
    """One piece for each column."""
    return lambda values: {name: value for name, value in zip(names, values, strict=True) if value != BLANK}
