"""Scores where the gold files lack some annotation."""

import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

import parsuite
from tests.support import OFFICIAL_NAMES, TREEBANK, conllu, official_scores

LEMMA, UPOS, XPOS, FEATS = 2, 3, 4, 5


def changed(text, change):
    rows = [line.split("\t") for line in text.split("\n")]
    for number, row in enumerate(row for row in rows if row[0].isdecimal()):
        change(number, row)
    return "\n".join(map("\t".join, rows))


def blanked(text, cells):
    def blank(number, row):
        row[:] = ["_" if {(number, at), (None, at)} & cells else cell for at, cell in enumerate(row)]

    return changed(text, blank)


CELLS = st.sets(st.tuples(st.none() | st.integers(0, 7), st.sampled_from([LEMMA, UPOS, XPOS, FEATS])), max_size=6)


@given(CELLS, CELLS)
def test_official_scores_equal_those_of_udeval_whatever_is_blank(in_gold, in_system):
    gold, system = blanked(TREEBANK, in_gold), blanked(TREEBANK.replace("4\taux", "1\taux"), in_system)
    scores = parsuite.evaluate(io.StringIO(gold), io.StringIO(system), official=True).overall
    assert {name: getattr(scores, name) for name in OFFICIAL_NAMES} == pytest.approx(official_scores(gold, system))
    assert scores.unscored == {}


def test_unscored_words_are_counted(cli, write):
    gold, system = write(blanked(TREEBANK, {(0, XPOS), (6, XPOS)}), "gold"), write(TREEBANK, "system")
    assert cli("eval", gold, system, "--format", "json").json["overall"]["unscored"] == {"xpos": 2}
    assert "left out: 2 from XPOS." in cli("eval", gold, system).out
    assert "left out: 2 from XPOS." in cli("compare", gold, system, gold, "--metric", "xpos").out
    assert cli("eval", gold, system, "--official", "--format", "json").json["overall"]["xpos"] == 75
    assert cli("eval", gold, system, "--official", "--no-punct").code == 2


@pytest.mark.parametrize("column", [LEMMA, UPOS, XPOS, FEATS])
def test_a_file_scores_the_same_alone_and_in_company(gold, parsed, write, column):
    bare = write(blanked(gold.to_conllu(), {(None, column)}), "gold/bare.conllu")
    whole = write(gold.to_conllu(), "gold/whole.conllu")
    together = parsuite.evaluate([bare, whole], parsed + parsed, domain_pattern="(bare|whole)")
    for path in (bare, whole):
        alone, beside = parsuite.evaluate(path, parsed).overall, together.domains[path.stem]
        assert [getattr(beside, name) for name in OFFICIAL_NAMES] == [getattr(alone, name) for name in OFFICIAL_NAMES]


def test_a_domain_without_trees_has_no_score_however_it_is_cut():
    first = ["# domain = news", "Dogs/NOUN/2/nsubj bark/VERB/0/root", "# domain = mail"]
    gold, system = conllu(*first, "Hi/INTJ there/ADV"), conllu(*first, "Hithere/INTJ/0/root")
    result = parsuite.evaluate(io.StringIO(gold), io.StringIO(system), domains=True)
    assert (result.domains["mail"].las, result.macro.las, result.overall.las) == (None, 100, 100)
    assert result.domains["mail"].upos == 0
