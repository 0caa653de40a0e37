"""Helpers for the tests: small treebanks, the official tools, and real data."""

import io
import itertools
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from udtools import udeval

from parsuite.corpus.named import catalogue
from parsuite.corpus.named.places import data_folder
from parsuite.learn.online import NO_NOISE, Learner
from parsuite.learn.table import new_table

SAMPLE = Path(__file__).parent.parent / "corpora" / "sample"
OFFICIAL_NAMES = {
    **{"tokens_f1": "Tokens", "sentences_f1": "Sentences", "words_f1": "Words", "upos": "UPOS", "xpos": "XPOS"},
    **{"ufeats": "UFeats", "alltags": "AllTags", "lemmas": "Lemmas", "uas": "UAS", "las": "LAS"},
    **{"clas": "CLAS", "mlas": "MLAS", "blex": "BLEX"},
}

TREEBANK = """\
# newdoc id = one
# sent_id = news-1
# text = Dogs don't bark.
1\tDogs\tdog\tNOUN\tNNS\tNumber=Plur\t4\tnsubj\t4:nsubj\t_
2-3\tdon't\t_\t_\t_\t_\t_\t_\t_\t_
2\tdo\tdo\tAUX\tVBP\tMood=Ind\t4\taux\t4:aux\t_
3\tn't\tnot\tPART\tRB\t_\t4\tadvmod\t4:advmod\t_
4\tbark\tbark\tVERB\tVB\tVerbForm=Inf\t0\troot\t0:root\tSpaceAfter=No
5\t.\t.\tPUNCT\t.\t_\t4\tpunct\t4:punct\t_

# a comment without a key
# sent_id = blog-1
# text = My café too
1\tMy\tmy\tPRON\tPRP$\tPoss=Yes\t2\tnmod:poss\t2:nmod:poss\tNote=a=b
2\tcafé\tcafé\tNOUN\tNN\tNumber=Sing\t0\troot\t2.1:nsubj\t_
2.1\tis\tbe\tVERB\tVBZ\t_\t_\t_\t0:root\t_
3\ttoo\ttoo\tADV\tRB\t_\t2\tadvmod\t2.1:advmod\t_

"""
CONLLX = (
    "1\tDe\tde\tArt\tArt\tbep|zijd\t2\tdet\t2\tdet\n"
    "2\tkat\tkat\tN\tN\tsoort|ev\t0\tROOT\t0\tROOT\n"
    "3\t.\t.\tPunc\tPunc\tpunt\t0\tROOT\t_\t_\n\n"
)


def conllu(*sentences):
    """Write sentences such as `Dogs/NOUN/2/nsubj bark/VERB/0/root` as CoNLL-U. Items with # are comments."""
    text = ""
    for sentence in sentences:
        if sentence.startswith("#"):
            text += sentence + "\n"
            continue
        for number, word in enumerate(sentence.split(), 1):
            form, upos, head, relation = [*word.split("/"), "_", "_", "_"][:4]
            text += f"{number}\t{form}\t_\t{upos}\t_\t_\t{head}\t{relation}\t_\t_\n"
        text += "\n"
    return text


def real_file(relative):
    """Return a file under PARSUITE_DATA, or skip the test."""
    path = data_folder() / relative
    if not path.exists():
        pytest.skip(f"needs {relative} under PARSUITE_DATA")
    return path


def real_corpus(name):
    path = catalogue.matching(name)[0].path
    if path is None:
        pytest.skip(f"needs the corpus {name}: run `parsuite corpora fetch {name}`, or set PARSUITE_DATA")
    return path


def official_scores(gold, system):
    loaded = [udeval.load_conllu(io.StringIO(text), "text", {}) for text in (gold, system)]
    scores = udeval.evaluate(*loaded)
    return {ours: 100 * scores[theirs].f1 for ours, theirs in OFFICIAL_NAMES.items()}


def assert_valid(path, language="en", level=2):
    command = [Path(sys.executable).with_name("udvalidate"), "--lang", language, "--level", str(level), path]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


def is_tree(heads):
    """`heads[i]` belongs to word i + 1. There must be one root and no cycle."""
    for word in range(1, len(heads) + 1):
        for _ in heads:
            word = word and heads[word - 1]
        if word:
            return False
    return list(heads).count(0) == 1


def crossing_pairs(heads):
    spans = [sorted(arc) for arc in enumerate(heads, 1)]
    return [
        (one + 1, other + 1)
        for (one, (a, b)), (other, (c, d)) in itertools.permutations(enumerate(spans), 2)
        if a < c < b < d
    ]


def all_trees(choices, projective=False):
    """Yield every tree in which word i + 1 has one of the heads `choices[i]`."""
    for heads in itertools.product(*choices):
        if is_tree(heads) and not (projective and crossing_pairs(heads)):
            yield heads


def random_table(random, bits, row_width=1, unit=0.02):
    table = new_table(bits, row_width)
    return table._replace(weights=random.integers(-127, 128, len(table.weights), np.int8), unit=unit)


def learner_for(table, *, rule=0, rate=1.0, subspace=0.0, noise=NO_NOISE):
    floats = table._replace(weights=table.floats(), unit=1.0)
    return Learner(floats, table.floats(), 0 * table.floats(), rule, rate, 0.0, subspace, 5, noise)
