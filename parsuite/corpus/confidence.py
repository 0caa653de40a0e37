"""How confidences are written in MISC."""

from collections.abc import Mapping

import numpy as np

from parsuite.base.arrays import Doubles
from parsuite.corpus.column import BLANK, Column

KEYS = {
    "upos": "UposConf",
    "xpos": "XposConf",
    "feats": "FeatsConf",
    "head": "HeadConf",
    "arc": "ArcConf",
    "sentence": "SentConf",
}
_NAMES = {key: name for name, key in KEYS.items()}


def read_confidences(misc: str) -> dict[str, float]:
    pairs = (each.partition("=") for each in misc.split("|"))
    return {
        _NAMES[key]: float(value) for key, _, value in pairs if key in _NAMES and value.replace(".", "", 1).isdecimal()
    }


def without_confidences(misc: str) -> str:
    if "Conf=" not in misc:
        return misc
    return "|".join(each for each in misc.split("|") if each.partition("=")[0] not in _NAMES) or BLANK


def with_confidences(misc: Column, confidences: Mapping[str, Doubles]) -> Column:
    """Add three decimals of each probability that is not NaN."""
    parts = [misc.map(lambda cell: "" if cell == BLANK else cell + "|").tolist()]
    for name, values in confidences.items():
        written = (*(f"{KEYS[name]}={step / 1000:.3f}|" for step in range(1001)), "")
        parts.append(Column(written, np.nan_to_num(1000 * values, nan=1001).round().astype(np.int32)).tolist())
    return Column.of([cell[:-1] or BLANK for cell in map("".join, zip(*parts, strict=True))])
