"""No command or call writes over an input, a file that a person edits, or a folder that is not its own."""

import os
import stat
import sys

import pytest

import parsuite
from parsuite import classify
from parsuite.base.files import replacing
from tests.support import TREEBANK

TEXT = "body\nDogs bark.\n"


@pytest.mark.parametrize("route", ["name", "folder", "link", "hard link", "standard input"])
def test_an_input_is_safe_by_any_route(cli, model_file, write, tmp_path, monkeypatch, route):
    path = write(TEXT, "docs/a.txt")
    (tmp_path / "soft").symlink_to(path)
    os.link(path, tmp_path / "hard")
    given = {"name": path, "folder": "docs", "link": "soft", "hard link": "hard", "standard input": "-"}[route]
    classify.train([classify.Document("a", "up"), classify.Document("b", "down")]).save("c")
    for command in (
        ["parse", model_file],
        ["clusters"],
        ["classify", "predict", "c"],
        ["weights", "sample:dev", "--target"],
    ):
        with path.open() as file:
            monkeypatch.setattr(sys, "stdin", file)
            run = cli(*command, given, "-o", "docs/../docs/a.txt")
        assert (run.code, "also an input" in run.err, path.read_text()) == (1, True, TEXT), command


def test_a_call_keeps_its_input(model, write):
    path = write(TEXT, "r.csv")
    with path.open("rb") as file:
        for source in (path, path.parent, file):
            with pytest.raises(parsuite.OutputError, match="also an input"):
                model.parse_file(source, path, text_column="body")
    assert path.read_text() == TEXT


def test_a_treebank_in_a_folder_and_a_model_are_inputs_too(cli, model, write):
    gold = write(TREEBANK, "bank/gold.conllu")
    write(TREEBANK, "bank/other.conllu")
    model.save("m")
    for command in (["parse", "m", "bank", "-o", gold], ["train", "bank", "-o", gold], ["parse", "m", gold, "-o", "m"]):
        assert "also an input" in cli(*command).err
    assert gold.read_text("utf-8") == TREEBANK


@pytest.mark.parametrize("name", ["out.conllu", "out.csv", "out.jsonl", "out.parquet", "out.conllu.gz"])
def test_a_second_run_into_the_input_folder_gives_the_same(cli, model_file, write, tmp_path, name):
    write("Dogs bark.", "docs/a.txt"), write("Cats sleep.", "docs/b.txt")
    outputs = []
    for _ in range(2):
        assert cli("parse", model_file, "docs", "-o", f"docs/{name}").code == 0
        outputs.append((tmp_path / "docs" / name).read_bytes())
    assert outputs[0] == outputs[1]


def test_texts_are_not_left_out_for_a_treebank_or_a_parse_beside_them(cli, model_file, write):
    write("Cats sleep.", "docs/a.txt")
    first = cli("parse", model_file, "docs").out
    write(first, "docs/earlier.conllu")
    assert cli("parse", model_file, "docs").out == first
    write(TREEBANK, "docs/bank.conllu"), write("Dogs don't bark. My café too", "docs/bank.txt")
    found = cli("parse", model_file, "docs").out
    assert (found.count("# text = Cats sleep."), found.count("# text = Dogs")) == (1, 1)


def test_corrected_drafts_are_kept(cli, model, model_file, tmp_path):
    suggest, path = ["forecast", model_file, "sample:raw", "-o", "round-1.conllu"], tmp_path / "round-1.conllu"
    assert cli(*suggest).code == 0
    path.write_text(corrected := path.read_text("utf-8").replace("NOUN", "PROPN", 1), "utf-8")
    assert "--force" in cli(*suggest).err
    assert "holds drafts" in cli("parse", model_file, "sample:raw", "-o", path).err
    with pytest.raises(parsuite.OutputError):
        parsuite.forecast(model, "sample:raw").drafts.write(path)
    assert path.read_text("utf-8") == corrected
    assert (cli(*suggest, "--force").code, path.read_text("utf-8") != corrected) == (0, True)


def test_drafts_in_which_nothing_was_changed_are_no_annotation(model, write, tmp_path):
    drafts = parsuite.forecast(model, "sample:raw").drafts.to_conllu()
    untouched = write(drafts, "round-2.conllu")
    corrected = write(drafts.replace("NOUN", "PROPN", 1), "round-1.conllu")
    with pytest.raises(parsuite.InputError, match=r"round-2\.conllu holds a model's drafts.*# checked = yes"):
        parsuite.forecast(model, "sample:raw", annotated=[corrected, untouched])
    with pytest.raises(parsuite.InputError, match="nothing in them has been changed"):
        parsuite.adapt("sample:train", target="sample:raw", annotated=untouched, effort="low")
    with pytest.raises(parsuite.InputError, match="nothing in them has been changed"):
        parsuite.forecast(model, "sample:raw", annotated=write("# checked = no\n" + drafts))
    for accepted in (corrected, write("# checked = yes\n" + drafts)):
        assert parsuite.forecast(model, "sample:raw", annotated=accepted).settings["annotated_words"]


def test_drafts_count_only_as_far_as_they_were_corrected(model, write, caplog):
    drafts = parsuite.forecast(model, "sample:raw").drafts
    blocks = drafts.to_conllu().split("\n\n")
    blocks[2] = blocks[2].replace("\troot\t", "\tdep\t")
    halfway = write("\n\n".join(blocks), "round-1.conllu")
    assert (
        parsuite.forecast(model, "sample:raw", annotated=halfway).settings["annotated_words"] == drafts[:3].word_count
    )
    assert f"left out {len(drafts) - 3} drafts" in caplog.text
    with pytest.raises(parsuite.InputError, match="nothing in them has been changed"):
        parsuite.train(write(drafts.to_conllu()))


def test_a_folder_of_other_files_is_not_written_into(cli, write):
    report = write("mine", "work/report.html")
    study = write('sources.a = "sample:dev"\ntargets.b.test = "sample:test"\nmethods.plain = {}\n', "study.toml")
    for command in (["run", study], ["demo"], ["classify", "problems", "160"]):
        assert "Cannot write into work" in cli(*command, "-o", "work").err
    assert (report.read_text(), len(list(report.parent.iterdir()))) == ("mine", 1)


def test_the_temporary_file_is_no_more_open_than_the_old_one(write, tmp_path):
    (path := write("old", "private")).chmod(0o640)
    with replacing(path):
        (draft,) = tmp_path.glob(".*.part")
        assert not stat.S_IMODE(draft.stat().st_mode) & ~0o640
    assert stat.S_IMODE(path.stat().st_mode) == 0o640


def test_compressed_drafts_are_kept(cli, model_file, write, tmp_path):
    assert cli("forecast", model_file, "sample:raw", "--suggest", 2, "-o", "drafts.conllu.gz").code == 0
    before = (tmp_path / "drafts.conllu.gz").read_bytes()
    assert "it holds drafts" in cli("parse", model_file, write(TEXT, "a.txt"), "-o", "drafts.conllu.gz").err
    assert (tmp_path / "drafts.conllu.gz").read_bytes() == before


@pytest.mark.skipif(not os.access("/dev/fd", os.R_OK), reason="it needs /dev/fd")
def test_a_file_behind_a_descriptor_is_added_to(gold, write):
    path = write("# precious\n")
    with path.open("a") as file:
        gold[:1].write(f"/dev/fd/{file.fileno()}")
    assert path.read_text() == "# precious\n" + gold[:1].to_conllu()


@pytest.mark.parametrize("name", ["words.csv", "words.tsv.zst", "words.jsonl", "words.parquet", "words.xlsx"])
def test_an_earlier_table_of_words_in_a_folder_is_no_input(cli, model_file, write, name):
    write("Dogs bark.", "docs/a.txt")
    alone = cli("parse", model_file, "docs").out
    for _ in range(2):
        assert cli("parse", model_file, "docs", "-o", f"docs/{name}").code == 0
    again = cli("parse", model_file, "docs")
    assert again.out == alone
    assert f"of earlier output: {name}" in again.err
    assert parsuite.read(f"docs/{name}").column("form") == ["Dogs", "bark", "."]


def test_a_table_of_texts_with_like_columns_is_no_earlier_output(cli, model_file, write):
    path = write(table := "doc_id,sent_id,body\na,1,Dogs bark.\n", "docs/texts.csv")
    write("body\nCats purr.\n", "docs/more.csv")
    assert "also an input" in cli("parse", model_file, "docs", "--text-column", "body", "-o", path).err
    assert path.read_text() == table


@pytest.mark.skipif(not os.access("/dev/fd", os.R_OK), reason="it needs /dev/fd")
def test_a_model_that_is_saved_to_a_descriptor_opens(model, tmp_path):
    with (tmp_path / "model").open("wb") as file:
        model.save(f"/dev/fd/{file.fileno()}")
    assert parsuite.load(tmp_path / "model").info.data["words"] == model.info.data["words"]


def test_labels_in_a_folder_are_no_earlier_output_of_a_parser(cli, model_file, write):
    path = write("id,label\n2,Slow service\n", "docs/b.csv")
    write("id,label\n1,Fine\n", "docs/a.csv")
    assert "also an input" in cli("parse", model_file, "docs", "--text-column", "label", "-o", path).err


def test_drafts_with_marks_are_not_written_as_a_table(model, tmp_path):
    parsuite.forecast(model, "sample:raw", suggest=2, mark_below=0.9).drafts.write(tmp_path / "drafts.conllu")
    with pytest.raises(parsuite.UsageError, match="would lose the marks"):
        parsuite.read(tmp_path / "drafts.conllu").write(tmp_path / "drafts.csv")
