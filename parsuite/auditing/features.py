"""FEATS as one column for each feature."""

from parsuite.corpus.column import BLANK, Column
from parsuite.corpus.universal import feature_values

ABSENT = ""  # the value of a feature that a word lacks


def by_feature(feats: Column) -> dict[str, Column]:
    feats = feats.compact()
    bundles = [feature_values(each) for each in feats.values]
    names = sorted({name for each in bundles for name in each})
    return {name: Column.of([each.get(name, ABSENT) for each in bundles]).take(feats.codes) for name in names}


def with_feature(feats: str, name: str, value: str) -> str:
    """Return the cell with one feature changed. UD sorts features by name, and CoNLL-X may have only positions."""
    values = {key: each for key, each in (feature_values(feats) | {name: value}).items() if each != ABSENT}
    names = sorted(values, key=lambda key: (0, int(key), "") if key.isdecimal() else (1, 0, key.lower()))
    return "|".join(values[key] if key.isdecimal() else f"{key}={values[key]}" for key in names) or BLANK
