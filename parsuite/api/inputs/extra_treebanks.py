"""The ways in which further treebanks, and their weights, can be given."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from parsuite.base.checks import positive
from parsuite.corpus.corpus import Corpus
from parsuite.corpus.sources import Source
from parsuite.errors import UsageError


def weighted_sources(extra: Any) -> list[tuple[Source, float]]:
    """Read a source, a pair of one and its weight, a list of those, or a mapping. A string may end in `=WEIGHT`."""
    is_pair = (
        isinstance(extra, tuple) and len(extra) == 2 and not isinstance(extra[1], str | os.PathLike | Corpus | tuple)
    )
    if extra is None or isinstance(extra, Mapping):
        items: list[object] = list((extra or {}).items())
    else:
        items = [extra] if is_pair or isinstance(extra, str | os.PathLike | Corpus) else list(extra)
    pairs = [item if isinstance(item, tuple) else _with_weight(item) for item in items]
    return [(source, weight and positive("The weight of an extra file", weight)) for source, weight in pairs]


def _with_weight(item: object) -> tuple[object, float]:
    if not isinstance(item, str) or "=" not in item or Path(item).exists():
        return item, 1.0
    name, _, weight = item.rpartition("=")
    try:
        return name, float(weight)
    except ValueError:
        raise UsageError(f"--extra {item} is neither a file nor FILE=WEIGHT, such as more.conllu=0.5.") from None
