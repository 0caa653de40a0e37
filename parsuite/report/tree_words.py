"""What is drawn of a sentence."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from parsuite.base.arrays import Array
from parsuite.base.results import visible
from parsuite.corpus.column import BLANK
from parsuite.corpus.sentences import NO_HEAD, Sentences
from parsuite.eval.alignment import UNALIGNED
from parsuite.eval.counts import Tally


class Arc(NamedTuple):
    head: int  # 0 for the root; NO_HEAD if it is not among the words
    label: str


class Node(NamedTuple):
    """The gold fields are set only where gold differs. `unmatched` marks a word that gold does not have."""

    form: str
    tag: str
    arc: Arc
    gold_tag: str | None = None
    gold_arc: Arc | None = None
    unmatched: bool = False

    @property
    def is_wrong(self) -> bool:
        return bool(self.gold_tag or self.gold_arc or self.unmatched)


class Tree(NamedTuple):
    """The `legend` says what the colours mean."""

    title: str
    nodes: list[Node]
    legend: str = "wrong in dashed orange, gold in blue below"


def trees_of(sentences: Sentences, numbers: Iterable[int], tally: Tally | None = None) -> Iterator[Tree]:
    """`tally` must have these sentences as its system."""
    column = "upos" if sentences.is_annotated("upos").any() else "xpos"
    gold_heads = tally.matching.gold.head_indices() if tally else sentences.heads
    for number in numbers:
        first, end = sentences.offsets[number : number + 2].tolist()
        nodes = []
        for word in range(first, end):
            form, tag, label = (visible(sentences[name][word]) for name in ("form", column, "deprel"))
            node = Node(form, "" if tag == BLANK else tag, Arc(int(sentences.heads[word]), label))
            nodes.append(_compared(node, word, range(first, end), column, tally, gold_heads) if tally else node)
        name = sentences.frames[number].comment("sent_id")
        yield Tree(f"Sentence {number + 1}" + (f": {visible(name)}" if name and name != str(number + 1) else ""), nodes)


def _compared(node: Node, word: int, sentence: range, column: str, tally: Tally, gold_heads: Array) -> Node:
    gold, alignment = tally.matching.gold, tally.matching.alignment
    if (partner := int(alignment.gold_of[word])) == UNALIGNED:
        return node._replace(unmatched=True)

    def is_wrong(metric: str) -> bool:
        marks = tally.marks.get(metric)
        return bool(marks and marks.in_gold[partner] and not marks.right[partner])

    if is_wrong(column):
        node = node._replace(gold_tag=visible(gold[column][partner]))
    if is_wrong("uas") or is_wrong("las"):
        above = int(alignment.system_of[max(0, gold_heads[partner])])
        head = 0 if gold.heads[partner] == 0 else above - sentence.start + 1 if above in sentence else NO_HEAD
        node = node._replace(gold_arc=Arc(head, visible(gold["deprel"][partner])))
    return node
