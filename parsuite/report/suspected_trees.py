"""The tree of each suspect of an audit, with the proposal drawn beside what stands."""

from collections.abc import Iterator

from parsuite.auditing.findings import Audit, Suspect, audited_treebank, contrast, sentence_number
from parsuite.base.results import visible
from parsuite.report.tree_words import Node, Tree, trees_of

_LEGEND = "suspect in orange, proposal in blue below"


def suspected_trees(audit: Audit) -> Iterator[Tree]:
    trees = trees_of(audited_treebank(audit), (sentence_number(each) for each in audit.suspects))
    for rank, (suspect, tree) in enumerate(zip(audit.suspects, trees, strict=True), 1):
        tree.nodes[suspect.id - 1] = _marked(tree.nodes[suspect.id - 1], suspect, *contrast(audit, suspect))
        place = f"{suspect.file}:{suspect.line}"
        yield Tree(visible(f"{rank}. {suspect.column.upper()} of word {suspect.id}, at {place}"), tree.nodes, _LEGEND)


def _marked(node: Node, suspect: Suspect, found: str, proposed: str) -> Node:
    if suspect.column == "head":
        return node._replace(gold_arc=node.arc._replace(head=int(suspect.proposed)))
    if suspect.column == "deprel":
        return node._replace(gold_arc=node.arc._replace(label=visible(proposed)))
    return node._replace(tag=visible(found), gold_tag=visible(proposed))
