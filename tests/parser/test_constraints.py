"""UD's rules, against the official validator."""

import io
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import parsuite
from parsuite.corpus.column import Column
from parsuite.corpus.universal import RELATIONS, UPOS
from parsuite.model.constraints import Constraints, _words_of
from parsuite.parser.trees.guidelines import RULES, broken_rules, guidelines_of
from tests.support import CONLLX, conllu, is_tree

OUTER = "Luck/NOUN/4/nsubj:outer is/AUX/4/cop we/PRON/4/nsubj won/VERB/0/root"
TWO_OBJECTS = "Give/VERB/0/root me/PRON/1/obj tea/NOUN/1/obj"


def sentences_of(text):
    return parsuite.read(io.StringIO(text))._sentences


def failing_sentences(sentences, path):
    parsuite.Corpus(sentences).write(path)
    command = [Path(sys.executable).with_name("udvalidate"), "--lang", "ud", "--level", "3", "--max-err", "0", path]
    report = subprocess.run(command, capture_output=True, text=True).stderr
    return set(re.findall(r"Sent ([^\s\]]+)\]: \[L\d (?!WARNING)", report))


@pytest.fixture(scope="module")
def constraints():
    return Constraints.of(parsuite.read(["sample:train", io.StringIO(conllu(OUTER))])._sentences)


@pytest.fixture(scope="module")
def spoilt(gold):
    """Some words get a random tag, a random relation, or the root as their head."""
    random, sentences = np.random.default_rng(0), gold._sentences.select(np.tile(np.arange(len(gold)), 4))
    count, roots = sentences.word_count, np.flatnonzero(sentences.heads == 0)

    def changed(column, values):
        drawn = Column(values, random.integers(len(values), size=count, dtype=np.int32))
        return column.where((random.random(count) > 0.08) | (sentences.heads == 0), drawn)

    relations = changed(sentences["deprel"], tuple(each for each in RELATIONS if each != "root"))
    lifted = (random.random(count) < 0.1) & (sentences.heads > 0)
    heads = np.where(lifted, sentences.word_ids()[roots][sentences.sentence_of_words()], sentences.heads)
    frames = [
        frame._replace(comments=(f"# sent_id = {at}", f"# text = {frame.comment('text')}"))
        for at, frame in enumerate(sentences.frames)
    ]
    sentences.frames[:] = frames
    cells = {"upos": changed(sentences["upos"], UPOS), "deprel": relations}
    return sentences.with_heads(heads.astype(np.int32)).with_cells(cells)


def test_the_kernel_finds_the_sentences_that_the_validator_refuses(spoilt, tmp_path):
    broken = broken_rules(guidelines_of(RULES), _words_of(spoilt), spoilt.offsets)
    ours = {str(at) for at in np.flatnonzero(np.bitwise_or.reduceat(broken, spoilt.offsets[:-1]))}
    official = failing_sentences(spoilt, tmp_path / "spoilt")
    assert len(official) > 100
    assert official <= ours
    assert len(ours - official) < 0.05 * len(official)  # punctuation may cross no arc at all here


def test_repairs_leave_valid_trees_and_touch_no_valid_one(constraints, spoilt, tmp_path):
    mended = constraints.applied(spoilt, np.ones(spoilt.word_count, np.float32), retag=True)
    assert failing_sentences(mended, tmp_path / "mended") == set()
    assert all(is_tree(heads.tolist()) for heads in np.split(mended.heads, mended.offsets[1:-1]))
    again = constraints.applied(mended, np.ones(spoilt.word_count, np.float32), retag=True)
    assert list(again.formatted()) == list(mended.formatted())


@pytest.mark.parametrize(
    ("words", "retag", "changes"),
    [
        (OUTER.replace(":outer", ""), True, ["Luck NOUN 4 nsubj:outer"]),
        ("The/NOUN/2/det cat/NOUN/0/root", True, ["The DET 2 det"]),
        ("The/NOUN/2/det cat/NOUN/0/root", False, ["The NOUN 2 compound"]),
        ("Go/VERB/0/root ,/PUNCT/1/punct now/ADV/2/advmod", True, ["now ADV 1 advmod"]),
    ],
)
def test_the_smallest_change_is_made(constraints, words, retag, changes):
    before = sentences_of(conllu(words))
    after = constraints.applied(before, np.ones(before.word_count, np.float32), retag=retag)
    old, new = (
        [" ".join(row) for row in zip(*map(each.strings, ("form", "upos", "head", "deprel")), strict=True)]
        for each in (before, after)
    )
    assert [word for word in new if word not in old] == changes


@pytest.mark.parametrize("doubtful", [1, 2])
def test_the_doubtful_word_gives_way(constraints, doubtful):
    before, margins = sentences_of(conllu("Give/VERB/0/root tea/NOUN/1/obj tea/NOUN/1/obj")), np.full(3, 9, np.float32)
    margins[doubtful] = 0
    assert constraints.applied(before, margins, retag=True)["deprel"][3 - doubtful] == "obj"


def test_only_the_rules_that_a_treebank_keeps_are_kept(constraints):
    plain = conllu("Dogs/NOUN/2/nsubj bark/VERB/0/root")
    rare, common = (sentences_of(plain * 200 + conllu(TWO_OBJECTS) * count) for count in (1, 3))
    assert Constraints.of(rare).rules == RULES
    assert set(RULES) - set(Constraints.of(common).rules) == {"too-many-objects"}
    assert "too-many-objects" in set(constraints.rules) - set(constraints.continued_on(common).rules)
    assert Constraints.of(sentences_of(CONLLX)) is None


def test_a_vote_keeps_the_rules_too(model, tmp_path):
    weak = [parsuite.train(parsuite.read("sample:train")[start::40], epochs=1) for start in range(2)]
    parsed = parsuite.ensemble([*weak, model], weights=[1, 1, 0.9]).parse_text(
        Path(parsuite.fetch_corpus("sample:raw")[0]).read_text()
    )
    assert failing_sentences(parsed._sentences, tmp_path / "voted") == set()
