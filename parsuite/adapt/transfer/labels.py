"""What carries over from the annotation of some languages to another: UPOS, trees, and some features and subtypes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from parsuite.corpus.column import BLANK, Column
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.universal import feature_values, without_subtype

# Gender, case and the like are left out: languages that have them do not have them on the same words.
_FEATURES = ("Degree", "Mood", "NumType", "Number", "Person", "Polarity", "Poss", "PronType", "Tense", "VerbForm")
_SUBTYPES = ("acl:relcl", "aux:pass", "compound:prt", "csubj:pass", "nmod:poss", "nsubj:pass", "obl:agent")
_USUAL_SHARE = 0.5  # of the treebanks, that a label must be in


@dataclass(frozen=True)
class CarriedLabels:
    """`features` has pairs of a UPOS and a feature with its value."""

    features: frozenset[tuple[str, str]]
    subtypes: frozenset[str]

    @classmethod
    def among(cls, treebanks: Sequence[Sentences]) -> "CarriedLabels":
        features = Counter(pair for treebank in treebanks for pair in _features_in(treebank))
        subtypes = Counter(label for treebank in treebanks for label in treebank["deprel"].distinct())
        least = _USUAL_SHARE * len(treebanks)
        return cls(
            frozenset(pair for pair in features if features[pair] >= least and pair[1].partition("=")[0] in _FEATURES),
            frozenset(label for label in _SUBTYPES if subtypes[label] >= least),
        )

    def including(self, own: Sentences) -> "CarriedLabels":
        """Add all the labels of the language's own annotation."""
        return CarriedLabels(self.features | _features_in(own), self.subtypes.union(own["deprel"].distinct()))

    def kept_in(self, sentences: Sentences) -> Sentences:
        def features(tag_and_feats: str) -> str:
            tag, _, feats = tag_and_feats.partition("\t")
            return "|".join(feature for feature in feats.split("|") if (tag, feature) in self.features) or BLANK

        tagged = Column.of(
            list(map("\t".join, zip(sentences.strings("upos"), sentences.strings("feats"), strict=True)))
        )
        relations = sentences["deprel"].map(lambda label: label if label in self.subtypes else without_subtype(label))
        cells = {"feats": tagged.map(features), "deprel": relations}
        return sentences.without(["lemma", "xpos", "deps"]).with_cells(cells)


def _features_in(treebank: Sentences) -> set[tuple[str, str]]:
    readings = set(zip(treebank.strings("upos"), treebank.strings("feats"), strict=True))
    return {(tag, f"{name}={value}") for tag, feats in readings for name, value in feature_values(feats).items()}


def without_own_tokens(treebank: Sentences) -> Sentences:
    """Leave out the sentences whose words hold spaces, and write apart the words of each multiword token.

    A segmenter would otherwise split the target's `zum` or `des` as German or French does.
    """
    has_space = treebank["form"].compute(lambda form: " " in form, np.bool_)
    treebank = treebank.select(np.flatnonzero(~np.logical_or.reduceat(has_space, treebank.offsets[:-1])))
    frames = [
        frame._replace(comments=tuple(line for line in frame.comments if not line.startswith("# text")), inserts=())
        if frame.inserts
        else frame
        for frame in treebank.frames
    ]
    return replace(treebank, frames=frames)
