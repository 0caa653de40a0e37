import pytest

import parsuite
from tests.support import conllu


def test_new_labels_are_learnt_and_old_skill_is_kept(cli, model, model_file, gold, write, tmp_path):
    new = write(conllu("lol/SLANG/3/discourse:laugh we/PRON/3/nsubj won/VERB/0/root") * 10)
    data = cli("train", new, "--from", model_file, "--dev", new, "-o", "next.parsuite", "--format", "json").json["data"]
    assert data["dev_upos_before"] < data["dev_upos"] == 100
    assert data["continued_from"] == model.info.data["fingerprint"]
    continued = parsuite.load(tmp_path / "next.parsuite")
    word = continued.parse([["lol", "we", "won"]])[0][0]
    assert (word.upos, word.head, word.deprel) == ("SLANG", 3, "discourse:laugh")
    before, after = (parsuite.evaluate(gold, model=each).overall for each in (model, continued))
    assert after.las > before.las - 3
    assert after.lemmas > before.lemmas - 3


def test_more_data_helps(gold):
    first = parsuite.train(parsuite.read("sample:train")[:60])
    second = parsuite.train("sample:dev", from_model=first)
    assert parsuite.evaluate(gold, model=second).overall.las > parsuite.evaluate(gold, model=first).overall.las + 3


def test_the_kind_of_parser_cannot_change(model):
    with pytest.raises(parsuite.UsageError, match="has the parser mst2"):
        parsuite.train("sample:dev", from_model=model, parser="mst1")


def test_what_new_data_does_not_teach_is_kept(model, gold, write, caplog):
    rows = [line.split("\t") for line in parsuite.read("sample:dev").to_conllu().split("\n")]
    for at, row in enumerate(rows):
        if row[0].isdecimal():
            row[2], row[4], row[5] = "_", f"{row[3][0]}-x" if at % 2 else "_", "_"
    continued = parsuite.train(write("\n".join(map("\t".join, rows))), from_model=model)
    assert "its XPOS is of another set than that of the model" in caplog.text
    assert continued._trained.predictor.labels("xpos") == model._trained.predictor.labels("xpos")
    before, after = (parsuite.evaluate(gold, model=each).overall for each in (model, continued))
    assert all(getattr(after, name) > getattr(before, name) - 2 for name in ("xpos", "ufeats", "lemmas"))


@pytest.mark.parametrize("as_extra", [False, True])
def test_a_foreign_tag_set_in_a_further_file_is_left_out(write, caplog, as_extra):
    other = write(conllu("Der/ART Hund/NN bellt/VVFIN") * 5)
    source, options = ("sample:dev", {"extra": other}) if as_extra else ([other, "sample:dev"], {})
    assert "ART" not in parsuite.train(source, parser="none", epochs=1, **options)._trained.predictor.labels("upos")
    assert "file.conllu: its UPOS is of another set" in caplog.text


def test_the_features_of_another_language_are_no_foreign_set(write, caplog):
    other = write("1\tHund\tHund\tNOUN\t_\tAnimacy=Anim|Gender[psor]=Masc\t0\troot\t_\t_\n\n" * 20)
    model = parsuite.train([other, "sample:dev"], parser="none", epochs=1)
    assert (
        "Animacy=Anim|Gender[psor]=Masc" in model._trained.predictor.labels("feats"),
        caplog.text.count("another set"),
    ) == (
        True,
        0,
    )
