"""The labels that a network chooses among, and which of them go together."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from parsuite.base.arrays import Bools, Floats, Ints
from parsuite.corpus.column import Column
from parsuite.corpus.conll.problems import MAX_DISTINCT_TAGS
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.universal import feature_values
from parsuite.learn.stored import State, restore_strings
from parsuite.tagger.tagset import TAG_COLUMNS, tags_to_learn

ROOT, NOT_ROOT = "root", "not root"


@dataclass(frozen=True, eq=False)
class Inventory:
    """`labels` has each column's values, in the order of the network's outputs.

    `seen[column][context]` lists those that the treebank has in a context. For a relation, that is whether the word
    is the root. For a tag, it is the word's tag in the first column, usually UPOS.
    """

    labels: Mapping[str, tuple[str, ...]]
    seen: Mapping[str, Mapping[str, tuple[str, ...]]]

    @classmethod
    def of(cls, treebank: Sentences, start: "Inventory | None" = None) -> "Inventory":
        """The columns of `start` are kept, and new labels follow its own."""
        gold = gold_labels(treebank)
        names = list(start.labels) if start else [name for name in gold if gold[name].is_annotated().any()]
        first_tags = next((gold[name] for name in names if name in TAG_COLUMNS), Column.blank(treebank.word_count))
        labels = {}
        seen = {}
        for name in names:
            labels[name] = tuple(dict.fromkeys([*(start.labels[name] if start else ()), *gold[name].distinct()]))
            contexts = root_contexts(treebank.heads) if name == "deprel" else first_tags
            seen[name] = _seen_together(contexts, gold[name], start.seen[name] if start else {})
        return cls(labels, seen)

    @property
    def tag_columns(self) -> list[str]:
        return [name for name in self.labels if name in TAG_COLUMNS]

    @cached_property
    def features(self) -> Floats:
        """Return a 1 at [label, feature] for each feature, such as `Case=Nom`, that a FEATS label holds."""
        bundles = [feature_values(label).items() for label in self.labels.get("feats", ())]
        numbers = {pair: at for at, pair in enumerate(dict.fromkeys(pair for bundle in bundles for pair in bundle))}
        holds = np.zeros((len(bundles), len(numbers)), np.float32)
        for row, pairs in zip(holds, bundles, strict=True):
            row[[numbers[pair] for pair in pairs]] = 1
        return holds

    def allowed(self, name: str, contexts: Column) -> Bools:
        """Return [word, label]. In a context that the treebank lacks, every label is allowed."""
        labels = self.labels[name]
        contexts = contexts.compact()
        choices = (set(self.seen[name].get(context, labels)) for context in contexts.values)
        return np.array([[label in some for label in labels] for some in choices])[contexts.codes]

    def state(self) -> State:
        return {"labels": dict(self.labels), "seen": dict(self.seen)}

    @classmethod
    def restore(cls, state: State) -> "Inventory":
        labels = {name: restore_strings(stored) for name, stored in state["labels"].items()}
        seen = {name: {key: restore_strings(stored) for key, stored in state["seen"][name].items()} for name in labels}
        for name, known in labels.items():
            fitting = all(some and set(some) <= set(known) for some in seen[name].values())
            if name not in (*TAG_COLUMNS, "deprel") or not 0 < len(known) <= MAX_DISTINCT_TAGS or not fitting:
                raise ValueError("the network's labels do not fit together")
        return cls(labels, seen)


def gold_labels(treebank: Sentences) -> dict[str, Column]:
    """Return the tags and the relations to learn from. A relation counts only beside its head."""
    relations = treebank["deprel"].where(treebank.is_annotated("head"), Column.blank(treebank.word_count))
    return {**tags_to_learn(treebank), "deprel": relations}


def root_contexts(heads: Ints) -> Column:
    return Column((NOT_ROOT, ROOT), (heads == 0).astype(np.int32))


def _seen_together(
    contexts: Column, labels: Column, before: Mapping[str, tuple[str, ...]]
) -> dict[str, tuple[str, ...]]:
    seen = {context: set(some) for context, some in before.items()}
    both = contexts.is_annotated() & labels.is_annotated()
    for context, label in set(zip(contexts.take(both).tolist(), labels.take(both).tolist(), strict=True)):
        seen.setdefault(context, set()).add(label)
    return {context: tuple(sorted(seen[context])) for context in sorted(seen)}
