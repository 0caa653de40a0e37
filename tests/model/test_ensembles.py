import pytest

import parsuite
from tests.support import assert_valid, conllu, is_tree

FIRST = "a/X/2/one b/X/0/root c/X/2/one"
SECOND = "a/Y/3/two b/X/0/root c/X/2/two"
THIRD = "a/Y/3/three b/Y/3/three c/Y/0/root"


@pytest.fixture
def voted(write):
    def vote(*sentences, **options):
        files = [write(conllu(sentence), str(number)) for number, sentence in enumerate(sentences)]
        return " ".join(
            f"{word.form}/{word.upos}/{word.head}/{word.deprel}" for word in parsuite.vote(files, **options)[0]
        )

    return vote


def test_each_word_goes_by_the_majority_and_ties_by_order(voted):
    assert voted(FIRST, SECOND, THIRD) == "a/Y/3/two b/X/0/root c/X/2/one"
    assert (voted(FIRST, THIRD), voted(THIRD, FIRST)) == (FIRST, THIRD)
    assert voted(FIRST, SECOND, THIRD, weights=[1, 1, 3]) == THIRD


def test_a_majority_for_a_cycle_still_gives_a_tree(voted):
    found = voted("a/X/0/root b/X/3/x c/X/1/x", "a/X/2/x b/X/0/root c/X/1/x", "a/X/2/x b/X/3/x c/X/0/root")
    assert found == "a/X/0/root b/X/3/x c/X/1/x"


def test_a_blank_column_abstains(voted):
    assert voted("a/Z b/Z c/Z", "a b c", "a/_/2/one b/_/0/root c/_/2/one") == FIRST.replace("X", "Z")


def test_different_words_are_refused_with_both_places(voted):
    with pytest.raises(parsuite.InputError, match=r"(?s)0:3: word 3 is 'c'.*1:3: word 3 is 'd'"):
        voted(FIRST, FIRST.replace("c/", "d/"))


def test_a_saved_ensemble_equals_the_vote_of_its_members(cli, model_file, tmp_path):
    members = [model_file, "a", "b"]
    cli("train", "sample:dev", "--parser", "mst1", "-o", "a")
    cli("train", "sample:dev", "--parser", "none", "-o", "b")
    assert cli("ensemble", *members, "--weights", "1,2,1.5", "-o", "all").code == 0
    for number, member in enumerate(members):
        cli("parse", member, "sample:test", "-o", f"{number}.conllu")
    assert (
        cli("parse", "all", "sample:test").out
        == cli("vote", "0.conllu", "1.conllu", "2.conllu", "--weights", "1,2,1.5").out
    )
    assert cli("parse", "all", "sample:raw", "--confidence", "-o", "raw.conllu").code == 0
    assert_valid(tmp_path / "raw.conllu")
    assert "parser mst1" in cli("info", "all").out
    assert cli("ensemble", "all", "a", "--weights", "1").code == cli("train", "sample:dev", "--from", "all").code == 2


def test_an_ensemble_of_equals_is_its_member(model, gold):
    nested = parsuite.ensemble([parsuite.ensemble([model, model]), model])
    assert nested._trained.predictor.weights == (0.5, 0.5, 1)
    assert nested.parse(gold, confidence=True).to_conllu() == model.parse(gold, confidence=True).to_conllu()
    assert is_tree([word.head for word in nested.parse([gold.column("form")])[0]])


def test_bagging_and_the_system_train_differing_members():
    bagged = parsuite.train("sample:dev", bagging=3, epochs=2).info.data["members"]
    assert len({member["fingerprint"] for member in bagged}) == 3
    assert all(60 < member["sentences"] < 90 for member in bagged)
    system = parsuite.train("sample:dev", target="sample:raw", weights="system", epochs=1, parser="none")
    assert [member["weights"] for member in system.info.settings["members"]] == ["ppl", "wh", "commas", "lsi"]


def test_a_long_tree_survives_a_vote(voted):
    tree, other = ("w/X/400/a " * 399 + "w/X/0/root"), ("w/X/0/root" + " w/X/1/a" * 399)
    assert voted(other, tree, tree) == tree


def test_an_ensemble_names_the_treebanks_of_all_its_members(model):
    other = parsuite.train("sample:dev", epochs=1)
    data = parsuite.ensemble([model, other, model]).info.data
    assert data["files"] == ["train.conllu", "dev.conllu"]
    assert data["words"] == model.info.data["words"] + other.info.data["words"]
