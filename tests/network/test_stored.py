"""A trained network, which needs no PyTorch."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import parsuite
from parsuite.neural.integer.paths import usable_paths
from tests.model.test_archive import alter
from tests.support import assert_valid, is_tree

FILE = Path(__file__).parents[1] / "released/format-2/network.parsuite"


@pytest.fixture(scope="module")
def network():
    return parsuite.load(FILE)


def test_it_gives_valid_trees_and_every_column(network, gold, tmp_path):
    parsed = network.parse(gold, confidence=True)
    parsed.write(tmp_path / "parsed.conllu")
    assert_valid(tmp_path / "parsed.conllu")
    assert network.info.predicts == ["lemma", "upos", "xpos", "feats", "head", "deprel"]
    assert parsuite.evaluate(gold, parsed).overall.upos > 60


def test_every_path_gives_the_same_parse(network, gold, monkeypatch):
    expected = network.parse(gold, confidence=True).to_conllu()
    for name in usable_paths():
        monkeypatch.setenv("PARSUITE_KERNELS", name)
        assert parsuite.load(FILE).parse(gold, confidence=True).to_conllu() == expected


def test_a_parse_is_the_same_alone_in_a_batch_and_in_threads(network, gold):
    alone = [network.parse(gold[at : at + 1], confidence=True, jobs=1)[0] for at in range(len(gold))]
    copies = 50_000 // gold.word_count
    together = network.parse([each for _ in range(copies) for each in gold], confidence=True, jobs=2)
    assert [tuple(each) for each in together] == [tuple(each) for each in alone] * copies


def test_odd_words_and_long_sentences_get_one_root(network, gold):
    sentences = [["\u200b"], ["😀", "x" * 5_000, "Ünïcode"], gold.column("form")[:700], ["."] * 301]
    for each in network.parse(sentences):
        assert is_tree([word.head for word in each])
        assert all((word.head == 0) == (word.deprel == "root") for word in each)


def test_kept_tags_stay_and_guide_the_other_tags(network, gold):
    kept, free = network.parse(gold, keep=["upos"]), network.parse(gold)
    assert kept.column("upos") == gold.column("upos")
    assert parsuite.evaluate(gold, kept).overall.ufeats > parsuite.evaluate(gold, free).overall.ufeats + 5
    assert network.tag(gold).column("xpos") == free.column("xpos")


def test_a_kept_tag_that_it_does_not_know_rules_out_nothing(network):
    word = parsuite.Word(1, "the", "_", "ARTICLE", "_", "_", None, "_", "_", "_")
    [[found]] = network.tag([parsuite.Sentence((word,), ())], keep=["upos"])
    assert (found.upos, found.xpos) == ("ARTICLE", "DT")


def test_it_parses_where_pytorch_cannot_be_imported(network, gold):
    script = (
        "import sys\n"
        "sys.modules.update(torch=None, transformers=None, tokenizers=None)\n"
        "import parsuite\n"
        "parsuite.load(sys.argv[1]).parse_file('sample:test', '-')"
    )
    run = subprocess.run([sys.executable, "-c", script, FILE], capture_output=True, check=True)
    assert run.stdout.decode() == network.parse(gold).to_conllu()


@pytest.mark.parametrize(
    ("path", "value"),
    [
        (["network", "architecture", "state_width"], lambda old: old + 1),
        (["network", "architecture", "arc_width"], -1),
        (["network", "architecture", "layers"], 10**9),
        (["network", "architecture", "layers"], 1),
        (["network", "lexicon"], lambda old: np.append(old, np.uint32(2**32 - 16))),
        (["network", "lexicon"], lambda old: old[::-1]),
        (["network", "lexicon"], lambda old: old | np.uint32(15)),
        (["network", "weights", "table"], lambda old: [each[:-1] for each in old]),
        (["network", "weights", "table"], lambda old: [old[0], old[1][:-1]]),
        (["network", "weights", "table"], lambda old: [old[0].astype(np.int32), old[1]]),
        (["network", "weights", "lstm.1.backward.state"], lambda old: [old[0][:, :-1], old[1]]),
        (["network", "weights", "output.arc.weight"], lambda old: [old[0], old[1] * np.float32("nan")]),
        (["network", "weights", "output.root"], lambda old: [old[0], old[1] + np.float32(1e30)]),
        (["network", "weights"], lambda old: {name: each for name, each in old.items() if name != "output.root"}),
        (["network", "inventory", "labels", "deprel"], lambda old: [*old, "extra"]),
        (["network", "inventory", "seen", "xpos", "NOUN"], []),
        (["data", "confidence_corrections"], {"arc": float("nan")}),
        (["data", "confidence_corrections"], [1]),
    ],
)
def test_a_damaged_file_is_refused(tmp_path, path, value):
    alter(FILE, tmp_path / "odd", path, value)
    with pytest.raises(parsuite.ModelError, match="altered"):
        parsuite.load(tmp_path / "odd")


def test_the_largest_weights_that_a_file_may_hold_still_give_trees(gold, tmp_path):
    def largest(weights):
        return {
            name: [np.full_like(values, -128), np.full_like(scales, 1e3)] for name, (values, scales) in weights.items()
        }

    alter(FILE, tmp_path / "odd", ["network", "weights"], largest)
    parsed = parsuite.load(tmp_path / "odd").parse(gold[:20], confidence=True)
    assert all(is_tree([word.head for word in each]) and 0 <= each.confidence <= 1 for each in parsed)
