"""Plant slips in a treebank, and count them among the first 200 suspects of `audit`.

python benchmarks/audit.py TREEBANK... [--seeds N] [--confusions]

Each run changes 2 % of one column. A relation becomes another that the same pair of UPOS takes elsewhere, and a UPOS
another that the same relation takes. A head becomes the word's grandparent or one of its siblings.
With --confusions, 3 % of each of some common labels become one fixed rival instead.
"""

import argparse
import logging
from collections import defaultdict
from statistics import fmean

import numpy as np

import parsuite
from parsuite.auditing.findings import sentence_number
from parsuite.corpus.column import Column
from parsuite.corpus.corpus import sentences_of
from parsuite.corpus.sentences import Sentences

SHARE, CONFUSED_SHARE, FIRST = 0.02, 0.03, 200
RIVALS = {
    "deprel": {"nsubj": "obj", "obj": "nsubj", "amod": "nmod", "nmod": "obl", "advmod": "obl", "obl": "nmod"},
    "upos": {"ADJ": "VERB", "NOUN": "PROPN", "PROPN": "NOUN", "PRON": "DET", "ADV": "ADP", "AUX": "VERB"},
    "feats": {"Number=Sing": "Number=Plur", "Tense=Pres": "Tense=Past", "Gender=Fem": "Gender=Masc"},
}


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


def with_confusions(treebank: Sentences, column: str, seed: int) -> Sentences:
    """A treebank that has `obl:mod` has that in place of `obl`."""
    random, cells = np.random.default_rng(seed), treebank[column].tolist()
    subtypes = {"obl": "obl:mod"} if "obl:mod" in cells else {}
    for right, wrong in RIVALS[column].items():
        right, wrong = (subtypes.get(label, label) for label in (right, wrong))
        words = np.flatnonzero(treebank[column].compute(lambda cell: right in cell.split("|"), np.bool_))  # noqa: B023
        for word in random.choice(words, round(CONFUSED_SHARE * len(words)), replace=False):
            cells[word] = cells[word].replace(right, wrong)
    return treebank.with_cells({column: Column.of(cells)})


def planted(treebank: Sentences, column: str, seed: int) -> Sentences:
    random, tags = np.random.default_rng(seed), [*treebank["upos"].tolist(), "root"]
    if column == "head":
        return with_other_heads(treebank, random)
    if column == "upos":
        return with_other_labels(treebank, column, treebank["deprel"].tolist(), random)
    pairs = [(tags[word], tags[head]) for word, head in enumerate(treebank.head_indices().tolist())]
    return with_other_labels(treebank, column, pairs, random)


def found_among_first(treebank: Sentences, spoilt: Sentences, column: str) -> tuple[int, int]:
    """Return how many suspects are planted slips, and for how many the proposal is what stood there before."""
    before = treebank.strings(column)
    suspects = parsuite.audit(parsuite.Corpus(spoilt), limit=FIRST).suspects
    pairs = [(each, before[treebank.offsets[sentence_number(each)] + each.id - 1]) for each in suspects]
    slips = [(each, right) for each, right in pairs if each.column == column and each.found != right]
    return len(slips), sum(each.proposed == right for each, right in slips)


if __name__ == "__main__":
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("treebanks", nargs="+")
    options.add_argument("--seeds", type=int, default=3)
    options.add_argument("--confusions", action="store_true")
    arguments = options.parse_args()
    logging.disable(logging.WARNING)
    for name in arguments.treebanks:
        treebank = sentences_of(parsuite.read(name))
        plant = with_confusions if arguments.confusions else planted
        for column in RIVALS if arguments.confusions else ("deprel", "upos", "head"):
            runs = [
                found_among_first(treebank, plant(treebank, column, seed), column) for seed in range(arguments.seeds)
            ]
            slips, mended = (100 * fmean(each) / FIRST for each in zip(*runs, strict=True))
            print(f"| {name} | {column.upper()} | {slips:.1f} % | {mended:.1f} % |", flush=True)
