"""Plant slips in a treebank, and count them among the first 200 suspects of `audit`.

python benchmarks/audit.py TREEBANK... [--seeds N]

Each run changes 2 % of one column. A relation becomes another that the same pair of UPOS takes elsewhere, and a UPOS
another that the same relation takes. A head becomes the word's grandparent or one of its siblings.
"""

import argparse
import logging
from collections import defaultdict
from statistics import fmean

import numpy as np

import parsuite
from parsuite.auditing.findings import sentence_number
from parsuite.corpus.corpus import sentences_of
from parsuite.corpus.sentences import Sentences

SHARE, FIRST = 0.02, 200


def with_other_labels(treebank: Sentences, name: str, contexts: list, random: np.random.Generator) -> Sentences:
    cells, seen = treebank[name].tolist(), defaultdict(set)
    for context, cell in zip(contexts, cells, strict=True):
        seen[context].add(cell)
    words = [word for word in random.permutation(len(cells)).tolist() if len(seen[contexts[word]]) > 1]
    words = words[: round(SHARE * len(cells))]
    others = [str(random.choice(sorted(seen[contexts[word]] - {cells[word]}))) for word in words]
    return treebank.with_cells({name: treebank[name].replaced(words, others)})


def with_other_heads(treebank: Sentences, random: np.random.Generator) -> Sentences:
    heads, starts = treebank.heads.copy(), treebank.offsets[treebank.sentence_of_words()]
    ends, left = treebank.offsets[treebank.sentence_of_words() + 1], round(SHARE * len(heads))
    for word in random.permutation(np.flatnonzero(heads > 0)):
        tree, own = heads[starts[word] : ends[word]], word - starts[word] + 1
        near = {tree[heads[word] - 1], *(np.flatnonzero(tree == heads[word]) + 1)} - {0, own}
        if near and left:
            heads[word], left = random.choice(sorted(near)), left - 1
    return treebank.with_heads(heads)


def planted(treebank: Sentences, column: str, seed: int) -> Sentences:
    random, tags = np.random.default_rng(seed), [*treebank["upos"].tolist(), "root"]
    if column == "head":
        return with_other_heads(treebank, random)
    if column == "upos":
        return with_other_labels(treebank, column, treebank["deprel"].tolist(), random)
    pairs = [(tags[word], tags[head]) for word, head in enumerate(treebank.head_indices().tolist())]
    return with_other_labels(treebank, column, pairs, random)


def found_among_first(treebank: Sentences, column: str, seed: int) -> tuple[int, int]:
    """Return how many suspects are planted slips, and for how many the proposal is what stood there before."""
    spoilt, before = planted(treebank, column, seed), treebank.strings(column)
    suspects = parsuite.audit(parsuite.Corpus(spoilt), limit=FIRST).suspects
    pairs = [(each, before[treebank.offsets[sentence_number(each)] + each.id - 1]) for each in suspects]
    slips = [(each, right) for each, right in pairs if each.column == column and each.found != right]
    return len(slips), sum(each.proposed == right for each, right in slips)


if __name__ == "__main__":
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("treebanks", nargs="+")
    options.add_argument("--seeds", type=int, default=3)
    arguments = options.parse_args()
    logging.disable(logging.WARNING)
    for name in arguments.treebanks:
        for column in ("deprel", "upos", "head"):
            runs = [
                found_among_first(sentences_of(parsuite.read(name)), column, seed) for seed in range(arguments.seeds)
            ]
            slips, mended = (100 * fmean(each) / FIRST for each in zip(*runs, strict=True))
            print(f"| {name} | {column.upper()} | {slips:.1f} % | {mended:.1f} % |", flush=True)
