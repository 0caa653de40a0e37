"""What someone who is handed a model wants to know first: its language, its maker, and the terms of its parts."""

from collections.abc import Iterable, Mapping
from typing import Any

from parsuite.corpus.named.ud_treebanks import treebank_of_file

PROVENANCE = ("language", "author", "licence", "treebank_licences", "encoder_licence")  # keys among a model's data


def provenance_of(files: Iterable[str], given: Mapping[str, str | None], start: Mapping[str, Any]) -> dict[str, Any]:
    """Treebanks of UD are known by their files' names. A model that goes on from another keeps what `start` says."""
    treebanks = list(filter(None, map(treebank_of_file, files)))
    codes = {treebank.code for treebank in treebanks}
    facts = {"language": codes.pop()} if len(codes) == 1 else {}
    facts |= provenance_in(start)
    licences = start.get("treebank_licences", {}) | {treebank.name: treebank.licence for treebank in treebanks}
    return facts | {key: value for key, value in {**given, "treebank_licences": licences}.items() if value}


def provenance_in(data: Mapping[str, Any]) -> dict[str, Any]:
    return {key: data[key] for key in PROVENANCE if key in data}


def inherited_terms(student: Mapping[str, Any], teacher: Mapping[str, Any]) -> dict[str, Any]:
    """A student is bound by the terms of its teacher's treebanks and encoder too."""
    joined = joined_provenance([student, teacher])
    return {key: joined[key] for key in ("treebank_licences", "encoder_licence") if key in joined}


def joined_provenance(members: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    """An ensemble is bound by the terms of all its members."""
    members = list(members)
    facts: dict[str, Any] = {}
    for key in PROVENANCE:
        known = [data[key] for data in members if data.get(key)]
        if known and key == "treebank_licences":
            facts[key] = {name: licence for licences in known for name, licence in licences.items()}
        elif known:
            facts[key] = "; ".join(dict.fromkeys("; ".join(known).split("; ")))
    return facts
