"""The choice of treebanks for a language that has none, and what carries over from them."""

import io

import pytest

import parsuite
from parsuite.adapt.transfer.labels import CarriedLabels, without_own_tokens
from parsuite.adapt.transfer.sources import chosen_sources, language_of, shares_of
from parsuite.corpus.named.ud_treebanks import default_treebanks


def codes_for(code, words=()):
    return [source.treebank.code for source in chosen_sources(code, language_of(code, words))]


@pytest.fixture(autouse=True)
def no_treebanks_here(monkeypatch, tmp_path):
    monkeypatch.setenv("PARSUITE_DATA", str(tmp_path))


def test_relatives_and_the_same_script_come_first():
    assert codes_for("nl")[:2] == ["de", "en"]
    assert set(codes_for("nl")[2:5]) == {"da", "no", "sv"}
    assert set(codes_for("be")[:2]) == {"ru", "uk"}
    assert codes_for("az")[0] == "tr"
    assert codes_for("th") == ["zh", "ja"]
    assert set(codes_for("xyz", ["мой", "дом"])[:3]) == {"bg", "ru", "uk"}
    assert len({language_of(code).lineage[:2] for code in codes_for("sw")}) == 6


def test_the_targets_own_treebank_is_never_chosen(tmp_path):
    for treebank in default_treebanks():
        assert treebank.code not in codes_for(f"{treebank.code}-XY")
    assert "no" not in codes_for("nn")
    for name in (
        "nl_alpino-ud-train",
        "de_gsd-ud-dev",
        "da_ddt-ud-dev",
        "da_ddt-ud-train",
        "fi_ftb-ud-train",
        "sv_pud-ud-test",
    ):
        (tmp_path / f"{name}.conllu").touch()
    chosen = [(source.treebank.prefix, source.part) for source in chosen_sources("nl", language_of("nl"))]
    assert chosen == [("de_gsd", "dev"), ("da_ddt", "train"), ("fi_ftb", "train")]


def test_a_small_treebank_leaves_its_share_to_the_others():
    assert shares_of(100, [10, 500, 500], [2, 2, 1]) == [10, 60, 30]
    assert shares_of(100, [10, 20], [1, 1]) == [10, 20]


def treebank(feats, relation):
    rows = "1-2\tab\t_\t_\t_\t_\t_\t_\t_\t_\n"
    rows += f"1\ta\ta\tNOUN\tNN\t{feats}\t2\t{relation}\t_\t_\n2\tb\tb\tVERB\tVB\t_\t0\troot\t_\t_\n"
    return parsuite.read(io.StringIO(rows))._sentences


def test_only_labels_that_most_sources_share_carry_over():
    sources = [
        treebank("Case=Dat|Number=Sing|Person=3", "nsubj:pass"),
        treebank("Case=Dat|Number=Sing", "nsubj:pass"),
        treebank("Case=Dat", "obl:agent"),
    ]
    labels = CarriedLabels.among(sources)
    first, _, last = (labels.kept_in(without_own_tokens(source)).as_text().split("\n")[0] for source in sources)
    assert first == "1\ta\t_\tNOUN\t_\tNumber=Sing\t2\tnsubj:pass\t_\t_"
    assert last == "1\ta\t_\tNOUN\t_\t_\t2\tobl\t_\t_"
    assert "Case=Dat\t2\tobl:agent" in labels.including(sources[2]).kept_in(sources[2]).as_text()
