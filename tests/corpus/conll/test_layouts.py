"""Treebanks in other formats than CoNLL-U, and slips in those that can be read."""

import re

import pytest

import parsuite
from tests.support import conllu


def tabbed(text):
    return text.replace(" ", "\t")


CONLL09 = tabbed(
    "1 Birds bird bird NNS NNS _ _ 2 2 SBJ SBJ _ _ A0\n2 sing sing sing VBP VBP _ _ 0 0 ROOT ROOT Y sing.01 _\n\n"
    "1 Yes yes yes UH UH _ _ 0 0 ROOT ROOT _ _\n\n"
    "1 We we we PRP PRP _ _ 2 2 SBJ SBJ _ _ A0 A0\n2 try try try VBP VBP _ _ 0 0 ROOT ROOT Y try.01 _ _\n"
    "3 singing sing sing VBG VBG _ _ 2 2 OBJ OBJ Y sing.01 A1 _\n\n"
)
CONLL08 = tabbed(
    "1 Birds bird NNS NNS Birds bird NNS 2 SBJ _ A0\n2 sing sing VBP VBP sing sing VBP 0 ROOT sing.01 _\n\n"
    "1 Yes yes UH UH Yes yes UH 0 ROOT _\n\n"
)


@pytest.mark.parametrize("text", [CONLL09, CONLL08], ids=["2009", "2008"])
def test_a_column_for_each_predicate_is_read_and_kept(model, write, text):
    corpus = parsuite.read(write(text))
    assert corpus.to_conllu() == parsuite.read(list(corpus)).to_conllu() == text
    assert [(word.upos, word.head, word.deprel) for word in corpus[0]] == [("NNS", 2, "SBJ"), ("VBP", 0, "ROOT")]
    for parsed in (model.parse(corpus), model.parse(corpus, confidence=True), model.tag(corpus)):
        assert re.findall(r"\bA[01]\b|\w+\.01", parsed.to_conllu()) == re.findall(r"\bA[01]\b|\w+\.01", text)
        again = parsuite.read(write(parsed.to_conllu()))
        assert all(again.column(name) == parsed.column(name) for name in ("upos", "head", "misc"))
        assert model.parse(again).column("head") == model.parse(corpus).column("head")
    assert [line.count("\t") for line in model.parse(corpus).to_conllu().split("\n")] == [
        line.count("\t") for line in text.split("\n")
    ]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (
            "1 Ann Ann NNP PERSON 2 nsubj\n2 sang sing VBD O 0 ROOT\n3 . . . O 2 punct\n",
            "ID FORM LEMMA XPOS COLUMN5 HEAD DEPREL",
        ),
        ("1 Ann PROPN 2 nsubj\n2 sang VERB 0 root\n", "ID FORM UPOS HEAD DEPREL"),
        ("Ann NNP 2 nsubj\nsang VBD 0 ROOT\n. . 2 punct\n", "FORM XPOS HEAD DEPREL"),
    ],
)
def test_heads_in_another_column_are_refused_with_the_line_that_settles_it(write, text, names):
    with pytest.raises(parsuite.InputError, match=f"# global.columns = {names}$"):
        parsuite.read(write(tabbed(text)))
    assert parsuite.read(write(f"# global.columns = {names}\n" + tabbed(text))).column("head")[:2] == ["2", "0"]


@pytest.mark.parametrize(
    ("text", "column"),
    [
        ("Cats\tNOUN\nsleep\tVERB\n.\tPUNCT\n\nDogs\tNOUN\nbark\tVERB\n", "upos"),
        ("Cats NNS B-NP\nsleep VBP B-VP\n. . O\n\nDogs NNS B-NP\nbark VBP B-VP\n", "xpos"),
        ("Cats NOUN\nsleep VERB\n. PUNCT\n\nDogs NOUN\nbark VERB\n", "upos"),
        ("Cats cat NNS\nsleep sleep VBP\n. . .\n\nDogs dog NNS\nbark bark VBP\n", "xpos"),
        ("Cats/NNS sleep/VBP ./.\nDogs/NNS bark/VBP\n", "xpos"),
    ],
)
def test_words_with_tags_train_and_score_a_tagger(cli, write, text, column):
    assert cli("train", path := write(text), "-o", "tagger").code == 0
    assert cli("tag", "tagger", path, "-o", "tagged").code == 0
    assert [each.forms for each in parsuite.read("tagged")] == [["Cats", "sleep", "."], ["Dogs", "bark"]]
    assert cli("eval", path, "tagged", "--format", "json").json["overall"][column] == 100


@pytest.mark.parametrize(
    "text",
    [
        "Paris\tFR\nRome\tIT\nOslo\tNO\n",
        "GOOD MORNING\nHELLO WORLD\n",
        "and/or he/she\n",
        "1/2/2020 3/4/2021\n",
        "a/b\nc/D\n",
        "- USB\n- HDMI\n",
        "- yes\n- no\n" * 12,
        "Model X\nPlanet X\n",
        "TCP/IP I/O\nAC/DC UK/US\n",
        "https://a.example/A1 https://b.example/B2\n",
        "1\tAnn\t31\tUS\n2\tBob\t42\tX\n",
    ],
)
def test_text_that_only_looks_tagged_stays_text(write, text):
    assert "".join(parsuite.read(write(text)).column("form")) == "".join(text.split())


def test_slips_are_listed_as_doubts_and_stop_nothing(cli, write):
    path = write(
        conllu(
            *("# sent_id = a", "# text = The boat sank", "The/DTE/2/dett boat/NOUN/3/nsubj sank/VERB/0/root"),
            *("# sent_id = a", "# text = We swam away", "We/PRON/2/root swam/VERB/0/root home/ADV/2/advmod"),
        )
    )
    result = parsuite.check(path)
    expected = [(3, "Is it DET?"), (3, "Is it det?"), (7, "on line 1"), (8, "text differs"), (9, "DEPREL is root")]
    assert [(each.line, each.sent_id) for each in result.doubts] == [(line, "a") for line, _ in expected]
    assert all(words in each.message for each, (_, words) in zip(result.doubts, expected, strict=True))
    check, train = cli("check", path), cli("train", path, "-o", "model")
    assert (check.code, train.code, check.err.count("Doubt: ")) == (0, 0, 5)
    assert "4 more doubts" in train.err


def test_a_clean_treebank_has_no_doubts():
    assert parsuite.check("sample:train").doubts == []


def test_a_fault_names_its_sentence(write):
    text = conllu("# sent_id = far", "a/X/9/dep", "# sent_id = gap", "a b").replace("2\tb", "3\tb")
    assert [str(each).rpartition(" (")[2] for each in parsuite.check(write(text)).problems] == [
        "sent_id 'far')",
        "sent_id 'gap')",
    ]


def test_a_column_of_ids_in_place_of_tags_gets_a_warning(cli, write):
    path = write("".join(f"1\tw{n % 70}\t_\tX\tid{n}\t_\t0\troot\t_\t_\n\n" for n in range(80)))
    assert "XPOS has 80 distinct values in 80 words" in cli("train", path, "--parser", "none", "-o", "model").err


@pytest.mark.parametrize("first", ["#nlp NOUN", "# SYM", "# #", "#nlp HT"])
def test_a_first_word_with_a_hash_is_no_comment(write, first):
    corpus = parsuite.read(write(f"# a note\nI PRON\nlove VERB\n. PUNCT\n\n{first}\nis AUX\nfun ADJ\n. PUNCT\n"))
    assert [each.forms for each in corpus] == [["I", "love", "."], [first.split()[0], "is", "fun", "."]]


@pytest.mark.parametrize(("first", "forms"), [("# 1", []), ("# TODO", []), ("#a note", []), ("# NN", ["#"])])
def test_a_line_of_two_cells_with_a_hash_is_a_word_only_if_it_ends_in_a_tag(write, first, forms):
    corpus = parsuite.read(write(f"I PRP\nlove VBP\ntea NN\n. .\n\n{first}\nis VBZ\nfun JJ\n. .\n"))
    assert corpus[1].forms == [*forms, "is", "fun", "."]


def test_a_multiword_tokens_cells_move_with_their_columns(write):
    rows = ["1-2 don't _ _ _ SpaceAfter=No", "1 do AUX 0 root _", "2 n't PART 1 advmod _"]
    text = "# global.columns = ID FORM UPOS HEAD DEPREL MISC\n" + "\n".join(rows).replace(" ", "\t") + "\n"
    corpus = parsuite.read(write(text))
    token = corpus.to_tokenlists()[0][0]
    assert (token["feats"], token["misc"]) == (None, {"SpaceAfter": "No"})
    assert "1-2\tdon't" + "\t_" * 7 + "\tSpaceAfter=No\n" in (corpus + parsuite.read("sample:dev")).to_conllu()


def test_an_item_of_misc_counts_only_under_its_whole_name(write):
    rows = ["1\tmy" + "\t_" * 7 + "\tCorrectSpaceAfter=No|LangConf=0.9", "2\tself" + "\t_" * 8]
    corpus = parsuite.read(write("\n".join(rows) + "\n"))
    assert corpus[0].text == "my self"
    assert "arc_confidence" not in corpus.to_pandas()
