"""The tags, relations and features of Universal Dependencies, version 2. Models depend on their order."""

from parsuite.corpus.column import BLANK, Column

UPOS = (
    "ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON", "PROPN", "PUNCT", "SCONJ",
    "SYM", "VERB", "X",
)  # fmt: skip
RELATIONS = (
    "acl", "advcl", "advmod", "amod", "appos", "aux", "case", "cc", "ccomp", "clf", "compound", "conj", "cop",
    "csubj", "dep", "det", "discourse", "dislocated", "expl", "fixed", "flat", "goeswith", "iobj", "list", "mark",
    "nmod", "nsubj", "nummod", "obj", "obl", "orphan", "parataxis", "punct", "reparandum", "root", "vocative", "xcomp",
)  # fmt: skip


def without_subtype(relation: str) -> str:
    return relation.partition(":")[0]


def share_among(labels: Column, known: tuple[str, ...]) -> float:
    """Return the share of the annotated cells that hold a `known` label, or 1 if none is annotated."""
    annotated = labels.is_annotated()
    return float((labels.codes_in(known) >= 0)[annotated].mean()) if annotated.any() else 1.0


def feature_values(feats: str) -> dict[str, str]:
    """Read `Case=Nom|Number=Sing`. In CoNLL-X a feature may have a position in place of a name."""
    pairs = (each.partition("=") for each in feats.split("|") if each not in ("", BLANK))
    return {name if sign else str(position): value or name for position, (name, sign, value) in enumerate(pairs)}
