"""What a segmenter knows beside its treebank's own decisions."""

import io

import pytest

import parsuite
from parsuite.segment.punkt import guessed_abbreviations
from tests.support import conllu, real_file

TAGGER = {"parser": "none", "epochs": 1, "features": False, "lemmas": False}


def cut(model, text):
    return " ‖ ".join(" ".join(sentence.forms) for sentence in model.segment(text))


@pytest.mark.parametrize(
    "expected",
    [
        "We follow Lee et al. ( 2019 ) here .",
        "It weighs approx. 40 kg , as Fig. 3 shows .",
        "We met Prof. Lind .",
        "She moved to the U.S. ‖ The food was good .",
        "We were in CA . ‖ John came .",
        "It was a feat . ‖ We won .",
    ],
)
def test_abbreviations_that_the_treebank_lacks(model, expected):
    text = expected.replace(" ‖", "").replace(" .", ".").replace(" ,", ",").replace("( ", "(").replace(" )", ")")
    assert cut(model, text) == expected


@pytest.mark.parametrize("mark", "’ʼ´`")
def test_any_apostrophe_is_read_as_the_treebanks_own_and_is_kept(model, mark):
    text = "We don't know, and it's 'a mess' now."
    usual, other = (model.parse_text(text.replace("'", each)) for each in ("'", mark))
    assert other.column("form") == [form.replace("'", mark) for form in usual.column("form")]
    assert usual.column("form")[8:12] == ["'", "a", "mess", "'"]
    for name in ("upos", "head", "deprel"):
        assert other.column(name) == usual.column(name)
    assert other.column("lemma")[:8] == usual.column("lemma")[:8]


def test_abbreviations_are_learnt_from_unlabelled_text(model, tmp_path):
    target = "".join(f"We saw the anat. figure and Ing. {name} in the room.\n\n" for name in ["Novak", "Horak"] * 4)
    adapted = parsuite.adapt("sample:dev", target=io.StringIO(target), effort="low", **TAGGER)
    adapted.save(tmp_path / "model")
    text = "Ask Ing. Lee about the anat. room. Go."
    assert cut(parsuite.load(tmp_path / "model"), text) == "Ask Ing. Lee about the anat. room . ‖ Go ."
    assert "Ing." not in cut(model, text)


def test_a_word_that_often_ends_a_sentence_is_no_abbreviation(model, gold):
    text = model.segment("I liked it too. The end came. We left at ten. It was so ago. They ran too.\n\n" * 20)
    starters = model._trained.predictor.segmenter.abbreviations.starters
    assert guessed_abbreviations(gold._sentences, text._sentences, starters) == set()


def test_users_list_their_own_abbreviations(cli, write):
    listed = write("# medical\nanat.\n\nIng\nop. cit.\n", "list.txt")
    assert cli("train", "sample:dev", "--parser", "none", "--abbreviations", listed, "-o", "model").code == 0
    assert cut(parsuite.load("model"), "Ask Ing. Lee, op. cit. Part two.") == "Ask Ing. Lee , op. cit. Part two ."
    for given in (["anat."], "anat.,Ing."):
        assert "anat." in cut(parsuite.train("sample:dev", abbreviations=given, **TAGGER), "The anat. Room")
    run = cli("train", "sample:dev", "--abbreviations", write("anat.\nnot one\n", "list.txt"), "-o", "model")
    assert (run.code, "list.txt:2: 'not one' is no abbreviation" in run.err) == (1, True)


def test_a_treebank_without_spaces_folds_and_abbreviates_too(write):
    model = parsuite.train(write(conllu("We/X do/X n't/X see/X Abs./X two/X") * 3), **TAGGER)
    assert cut(model, "We donʼt see Abs. Two.") == "We do nʼt see Abs. Two ."


def test_a_script_without_spaces_is_never_cut_worse_than_by_the_rules():
    model = parsuite.train(parsuite.read(real_file("zh-pud"))[:150], **TAGGER)
    found = model.segment("他說：「今天不開門。」我們就回家了。小學的老師也不同意。你呢？")
    assert ["".join(each.forms) for each in found] == [
        "他說：「今天不開門。」",
        "我們就回家了。",
        "小學的老師也不同意。",
        "你呢？",
    ]
    assert "「" in found[0].forms


def test_a_year_does_not_keep_a_sentences_period():
    model = parsuite.train(real_file("gsd/de_gsd-ud-dev.conllu.gz"), **TAGGER)
    assert cut(model, "Käse bzw. Milch gab es 1987. Peter kam.") == "Käse bzw. Milch gab es 1987 . ‖ Peter kam ."
