"""A user's lexicon, emoji, speakers, and the warnings about input that a model does not know."""

import io
import zipfile
from pathlib import Path
from unittest import mock

import pytest

import parsuite
from parsuite.model.guidance import Guidance
from parsuite.model.prediction import Request
from parsuite.parser.trees.speakers import with_speakers_as_subjects
from tests.support import conllu, real_file

LEXICON = (
    "form\tlemma\tupos\tfeats\nzorbi\tzorbus\tPRON\tPerson=2|Case=Nom\nblarged\tblarg\tADJ\nblarged\tblargen\tVERB\t\n"
)
LEXICON = LEXICON.replace("ADJ\n", "ADJ\t\n") + "the\tthe\tNOUN\t\n"
RELEASED = Path(__file__).parents[1] / "released"
QUICK = ["--parser", "mst1", "--epochs", 1, "--fast"]


def cells(model, words):
    return {word.form: (word.lemma, word.upos, word.feats) for word in model.parse([words.split()])[0]}


def test_a_lexicon_settles_new_words_and_leaves_the_choice_among_its_rows_to_the_context(cli, model_file, write):
    assert cli("train", "--from", model_file, "--lexicon", write(LEXICON, "words.tsv"), "-o", "informed").code == 0
    found = cells(parsuite.load("informed"), "Zorbi blarged the soup .")
    assert found["Zorbi"] == ("zorbus", "PRON", "Case=Nom|Person=2")
    assert found["blarged"][:2] == ("blargen", "VERB")
    assert found["the"][1] == "DET"
    assert b"zorb" not in zipfile.ZipFile("informed").read("content.json")


@pytest.mark.parametrize("command", [["train", "--bagging", 2], ["adapt", "--target", "sample:raw", "--effort", "low"]])
def test_every_way_of_training_takes_a_lexicon(cli, write, command):
    assert cli(*command, "sample:dev", *QUICK, "--lexicon", write(LEXICON, "words.tsv"), "-o", "model").code == 0
    assert cells(parsuite.load("model"), "The zorbi was cold .")["zorbi"][:2] == ("zorbus", "PRON")


@pytest.mark.parametrize("name", ["format-1/mst2", "format-2/network", "format-2/ensemble", "format-2/stack-svm"])
def test_a_stored_model_of_any_kind_takes_a_lexicon(write, tmp_path, name):
    stored = RELEASED / f"{name}.parsuite"
    parsuite.train(from_model=stored, lexicon=write(LEXICON.replace("PRON", "DET"), "a.tsv")).save(
        tmp_path / "informed"
    )
    found = cells(parsuite.load(tmp_path / "informed"), "The zorbi blarged .")
    assert found["zorbi"][:2] == ("zorbus", "DET")
    assert found["blarged"][:2] in (("blarg", "ADJ"), ("blargen", "VERB"))


def test_a_lexicon_stays_through_further_training_and_yields_to_kept_tags(model, write):
    informed = parsuite.train(from_model=model, lexicon=write(LEXICON, "words.tsv"))
    further = parsuite.train("sample:dev", from_model=informed, epochs=1)
    assert cells(further, "zorbi")["zorbi"][1] == "PRON"
    assert further.parse(parsuite.read(write(conllu("zorbi/NOUN"))), keep="upos").column("upos") == ["NOUN"]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("form,upos\ntu,PRONOUN\n", "words.csv:2: the model's treebank has no UPOS 'PRONOUN'. Use one of: ADJ"),
        ("form,upos\ntu,PRON\n,PRON\n", "words.csv:3: this row lacks its form"),
        ("form,upos,feats\ntu,PRON,singular\n", "words.csv:2: 'singular' is no list of features"),
        ("tu,tu,PRON\nte,tu,PRON\n", "words.csv:1: a lexicon needs a header"),
        ("form,upos\n", "words.csv has no row"),
    ],
)
def test_a_bad_lexicon_is_refused_with_its_place(cli, write, table, message):
    run = cli("train", "sample:dev", "--lexicon", write(table, "words.csv"), "-o", "model")
    assert (run.code, message in run.err) == (1, True), run.err


def test_training_needs_a_treebank(cli, model_file, write):
    idle = cli("train", "--from", model_file, "--lexicon", write(LEXICON, "words.tsv"), "--epochs", 3, "-o", "new")
    assert "Leave out --epochs" in idle.err
    assert "Give a treebank to train on" in cli("train").err


@pytest.mark.slow
def test_three_rows_teach_french_its_pronouns(write):
    treebank = parsuite.read(real_file("fr-partut/fr_partut-ud-train.conllu.gz"))[:300]
    table = write("form,lemma,upos\ntu,tu,PRON\nte,tu,PRON\ntoi,tu,PRON\n", "words.csv")
    found = cells(parsuite.train(treebank, parser="none", epochs=2, lexicon=table), "Tu te laves , toi .")
    assert [found[form][:2] for form in ("Tu", "te", "toi")] == [("tu", "PRON")] * 3


def test_emoji_are_symbols_where_the_model_has_that_tag(write):
    treebank = conllu("Good/ADJ !/PUNCT", "Good/ADJ ,/PUNCT 5/NUM %/SYM")
    with_symbols, without = (
        parsuite.train(write(text * 5), parser="none").tag([["Good", "😍", "👍🏽", "❤️"]]).column("upos")
        for text in (treebank, treebank.replace("SYM", "X"))
    )
    assert with_symbols[1:] == ["SYM"] * 3
    assert "SYM" not in without


def speakers_relation(words, verb="VerbForm=Fin", pronoun="_"):
    text = conllu(words).replace("VERB\t_\t_", f"VERB\t_\t{verb}").replace("PRON\t_\t_", f"PRON\t_\t{pronoun}")
    return with_speakers_as_subjects(parsuite.read(io.StringIO(text))._sentences)["deprel"][5]


@pytest.mark.parametrize(
    ("verb", "pronoun", "expected"),
    [
        ("Tense=Past", "Case=Nom", "nsubj"),
        ("_", "_", "obj"),
        ("Mood=Imp", "_", "obj"),
        ("Tense=Past", "Case=Dat", "obj"),
    ],
)
def test_a_speaker_needs_a_verb_that_is_known_to_be_finite(verb, pronoun, expected):
    words = '"/PUNCT/2/punct No/INTJ/5/ccomp ,/PUNCT/2/punct "/PUNCT/2/punct said/VERB/0/root he/PRON/5/obj'
    assert speakers_relation(words, verb, pronoun) == expected


def test_a_model_of_an_earlier_format_tags_emoji_as_it_did_even_when_saved_again(tmp_path):
    parsuite.load(RELEASED / "format-2/mst2.parsuite").save(tmp_path / "again")
    predictor = parsuite.load(tmp_path / "again")._trained.predictor
    sentences = parsuite.read([["Good", "😍"]])._sentences
    with mock.patch.object(type(predictor), "labels", return_value={"SYM"}):
        assert "upos" not in Guidance(predictor, sentences).given(Request(), None)


def test_the_features_are_those_of_the_only_row_with_the_chosen_tag(model, write):
    table = write("form,upos,feats\nzorp,INTJ,Polarity=Pos\nzorp,CCONJ,\n", "words.csv")
    assert cells(parsuite.train(from_model=model, lexicon=table), "The zorp was cold .")["zorp"][1:] == (
        "INTJ",
        "Polarity=Pos",
    )


def test_a_lexicon_gives_lemmas_to_a_treebank_without_any(write):
    treebank, table = write(conllu("Dogs/NOUN bark/VERB") * 3), write("form,lemma,upos\nmice,mouse,NOUN\n", "a.csv")
    for lemmas, expected in ((True, "mouse"), (False, "_")):
        model = parsuite.train(treebank, parser="none", lexicon=table, lemmas=lemmas)
        assert model.tag([["mice", "bark"]]).column("lemma") == [expected, "_"]


def test_the_command_adds_a_lexicon_to_a_model_of_format_1(cli, write):
    table = write("form,upos\nzorp,NOUN\n", "a.csv")
    assert cli("train", "--from", RELEASED / "format-1/transition.parsuite", "--lexicon", table).code == 0


@pytest.mark.parametrize(("subject", "expected"), [("", "nsubj"), (" she/PRON/5/nsubj", "obj")])
def test_the_speaker_after_a_quotation_is_a_subject(subject, expected):
    words = '"/PUNCT/2/punct No/INTJ/5/ccomp ,/PUNCT/2/punct "/PUNCT/2/punct said/VERB/0/root he/PRON/5/obj' + subject
    assert speakers_relation(words) == expected


FRENCH = (
    "Personne ne savait pourquoi elle était partie si tôt ce matin, sans prendre son manteau ni fermer la porte.\n\n"
)
TWEETS = "@bob omg lol this is sooo good 😍 #blessed\n\nu gotta see it tmrw fr https://t.co/x ngl i cant even\n\n"


@pytest.mark.parametrize(("text", "warnings"), [(FRENCH, 1), (TWEETS, 0)], ids=["French", "tweets"])
def test_one_warning_for_text_in_another_language(cli, model_file, write, text, warnings):
    run = cli("tag", model_file, write(text * 10, "a.txt"), write(text, "b.txt"), "-o", "out.conllu")
    assert run.err.count("another language") == warnings


def test_eval_warns_of_sentences_that_the_model_trained_on(cli, model_file):
    assert cli("eval", "sample:train", "--model", model_file).err.count("was trained on") == 1
    assert "Warning" not in cli("eval", "sample:test", "--model", model_file).err


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ('Not/X/2/dep now/X/5/ccomp ,/X/2/punct "/X/2/punct said/VERB/0/root he/PRON/5/obj', "nsubj"),
        ('She/X/2/nsubj said/VERB/0/root ,/X/2/punct "/X/5/punct Thank/VERB/2/ccomp you/PRON/5/obj', "obj"),
        ('He/X/2/nsubj said/X/0/root ,/X/2/punct "/X/5/punct ask/VERB/2/ccomp me/PRON/5/obj "/X/5/punct', "obj"),
        ('"/X/2/punct No/X/5/advcl "/X/2/punct ,/X/2/punct opts/VERB/0/root it/PRON/5/obj for/ADP/6/case', "obj"),
    ],
)
def test_only_a_bare_noun_outside_the_quotation_is_its_speaker(words, expected):
    assert speakers_relation(words) == expected
