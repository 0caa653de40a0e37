from dataclasses import replace

import numpy as np
import pytest

import parsuite
from tests.support import conllu

TREEBANK = parsuite.read("sample:train")._sentences
SLIPS = {
    "upos": ("the", "VERB"),
    "xpos": ("a", "NN"),
    "feats": ("I", "Case=Nom|Number=Plur|Person=1|PronType=Prs"),
    "deprel": ("and", "det"),
}


def word_of(form):
    return TREEBANK["form"].tolist().index(form, 100)


@pytest.fixture(scope="module")
def spoilt(tmp_path_factory):
    cells = {name: TREEBANK[name].replaced([word_of(form)], [cell]) for name, (form, cell) in SLIPS.items()}
    heads = TREEBANK.heads.copy()
    heads[word_of("of")] = TREEBANK.heads[TREEBANK.head_indices()[word_of("of")]]
    path = tmp_path_factory.mktemp("audit") / "spoilt.conllu"
    parsuite.Corpus(TREEBANK.with_cells(cells).with_heads(heads)).write(path)
    return path


@pytest.fixture(scope="module")
def audited(spoilt):
    return parsuite.audit(spoilt, limit=0, jobs=1)


@pytest.mark.parametrize(("column", "form"), [*((name, each[0]) for name, each in SLIPS.items()), ("head", "of")])
def test_a_slip_in_each_column_is_found_with_its_place_and_its_remedy(spoilt, audited, column, form):
    suspect = next(each for each in audited.suspects if (each.column, each.form) == (column, form))
    if column != "feats":  # in so small a treebank, rare pronouns' features outrank a slip
        assert suspect in audited.suspects[:20]
    assert suspect.proposed == TREEBANK.strings(column)[word_of(form)]
    cells = spoilt.read_text("utf-8").splitlines()[suspect.line - 1].split("\t")
    assert cells[:2] == [str(suspect.id), form]
    assert suspect.found == cells[TREEBANK.layout.names.index(column)] != suspect.proposed
    assert suspect.sent_id == TREEBANK.frames[TREEBANK.sentence_of_words()[word_of(form)]].comment("sent_id")


@pytest.mark.slow
def test_the_command_ranks_the_same_suspects_draws_them_and_changes_nothing(cli, spoilt, audited, tmp_path):
    before = spoilt.read_bytes()
    found = cli("audit", spoilt, "--limit", 5, "--jobs", 2, "--format", "json", "--report", "page.html").json
    assert found["suspects"] == audited.to_dict()["suspects"][:5]
    scores = [each.score for each in audited.suspects]
    assert scores == sorted(scores, reverse=True)
    assert 0 < scores[-1] < scores[0] <= 1
    assert (tmp_path / "page.html").read_text("utf-8").count("<svg") == 5
    assert cli("audit", spoilt, "--report", spoilt).code
    assert spoilt.read_bytes() == before


def test_users_text_stays_text_on_the_page(audited, tmp_path):
    hostile = audited._treebank.with_cells({"form": TREEBANK["form"].map(lambda form: f"<script>{form}\x1b")})
    suspects = [replace(each, form="<script>", file="<script>") for each in audited.suspects[:20]]
    parsuite.write_report(replace(audited, suspects=suspects, _treebank=hostile), tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text("utf-8")
    assert "&lt;script&gt;" in page
    assert "<script>" not in page
    assert "\x1b" not in page


@pytest.mark.parametrize(
    ("blanked", "judged"),
    [(["head"], {"upos", "xpos", "feats"}), (["upos", "xpos", "feats", "lemma", "deprel"], {"head"})],
)
def test_only_what_is_annotated_is_judged(blanked, judged):
    some = TREEBANK.select(np.arange(70)).without(blanked)
    assert {each.column for each in parsuite.audit(parsuite.Corpus(some), limit=0).suspects} == judged


def test_what_cannot_be_audited_gets_a_message(cli, write):
    assert "too small to audit" in cli("audit", write(conllu("Dogs/NOUN/2/nsubj bark/VERB/0/root"))).err
    assert "no tags and no heads" in cli("audit", write(conllu("Dogs bark"))).err


def test_a_treebank_has_no_differences_from_itself():
    assert not parsuite.audit("sample:train", against="sample:train").differences


def test_differences_of_tag_relation_head_and_tokens_are_grouped_and_counted(cli, write, tmp_path):
    def treebank(name, second, third):
        glued = conllu(*[f"We/PRON/2/nsubj {second} {third}"] * 150).replace("_\t_\n4\t-", "_\tSpaceAfter=No\n4\t-")
        return write(glued.replace("_\t_\n5\tmail", "_\tSpaceAfter=No\n5\tmail"), name)

    here = treebank("here.conllu", "have/VERB/0/root", "e-mail/NOUN/2/obj New/PROPN/5/compound York/PROPN/2/obl")
    there = treebank(
        "there.conllu",
        "have/AUX/0/root",
        "e/NOUN/5/dep -/PUNCT/5/punct mail/NOUN/2/obj New/PROPN/2/obl York/PROPN/6/flat",
    )
    found = cli("audit", here, "--against", there, "--format", "json", "--report", "page.html").json["differences"]
    by_kind = {(each["column"], each["found"], each["other"]): each for each in found}
    assert by_kind.keys() >= {
        ("upos", "VERB", "AUX"),
        ("deprel", "compound", None),
        ("deprel", None, "flat"),
        ("head", "the second heads the first", "the first heads the second"),
        ("tokens", "one word", "several tokens"),
    }
    tags = by_kind["upos", "VERB", "AUX"]
    assert (tags["words"], tags["other_words"]) == (150, 150)
    assert (tags["examples"][0]["place"], tags["examples"][0]["other_place"]) == (f"{here}:2", f"{there}:2")
    assert "We have e - mail" in (tmp_path / "page.html").read_text("utf-8")


def test_a_tag_is_judged_in_a_treebank_without_upos_and_so_is_a_second_root():
    heads = TREEBANK.heads.copy()
    heads[word_of("the")] = 0
    spoilt = TREEBANK.with_cells({"xpos": TREEBANK["xpos"].replaced([word_of("a")], ["NN"])}).with_heads(heads)
    found = parsuite.audit(parsuite.Corpus(spoilt.without(["upos", "feats"])), limit=5)
    assert {(each.column, each.form, each.found) for each in found.suspects} >= {
        ("xpos", "a", "NN"),
        ("head", "the", "0"),
    }
    assert "0 (root)" in str(found)


def test_columns_that_one_treebank_lacks_are_named():
    found = parsuite.audit("sample:train", against=parsuite.Corpus(TREEBANK.without(["upos"])))
    assert (found.not_compared, found.differences) == (["upos"], [])
    assert "Only one of them has UPOS" in str(found)
