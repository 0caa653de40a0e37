import pytest

import parsuite
from tests.support import assert_valid


def test_train_parse_and_score(cli):
    run = cli("train", "sample:train", "--target", "sample:raw", "--weights", "ppl", "-o", "web.parsuite")
    assert "Effective sample size" in run.err
    assert cli("parse", "web.parsuite", "sample:test", "-o", "parsed.conllu") == (0, "", "")
    scores = cli("eval", "sample:test", "parsed.conllu", "--domains", "--format", "json").json
    assert set(scores) >= {"overall", "domains", "macro", "settings"}
    assert len(scores["domains"]) == 6
    assert cli("eval", "sample:test", "--model", "web.parsuite", "--domains", "--format", "json").json == scores
    info = cli("info", "web.parsuite", "--format", "json").json
    assert (info["settings"]["weights"], info["data"]["sentences"]) == ("ppl", 360)


def test_the_dev_score_is_that_of_eval(cli):
    data = cli("train", "sample:dev", "--dev", "sample:test", "--format", "json").json["data"]
    assert data["dev_las"] == parsuite.evaluate("sample:test", model=parsuite.load("model.parsuite")).overall.las


def test_tokenised_text_gives_valid_output(cli, model_file, write, tmp_path):
    text = write("The soup was cold .\nWe left .\n", "text.txt")
    assert cli("parse", model_file, text, "--input-format", "tokens", "-o", "out.conllu").code == 0
    assert_valid(tmp_path / "out.conllu")
    assert "\tDET\t" in cli("tag", model_file, text).out


@pytest.mark.slow
def test_demo(cli, tmp_path):
    run = cli("demo")
    assert run.code == 0
    assert "recipes" in run.out
    scores = (parsuite.evaluate("sample:test", tmp_path / f"demo-output/{name}.conllu") for name in ("plain", "parsed"))
    plain, adapted = (each.overall.las for each in scores)
    assert adapted > plain
    assert "model-labelled" in run.out
    assert "two models, not two methods" in (tmp_path / "demo-output" / "report.html").read_text("utf-8")
    assert len(parsuite.read(tmp_path / "demo-output" / "parsed.conllu")) == 120


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        ("train sample:train --weights ppl", 2, "parsuite train sample:train --target sample:raw --weights ppl"),
        ("train sample:train --weights pll", 2, "neither a file nor a method"),
        ("train sample:train --parser mts2", 2, "Did you mean mst2?"),
        ("train sample:train --jobs 0", 2, "--jobs"),
        ("train missing.conllu", 1, "no such file"),
        ("train missing.conllu -o nowhere/model", 1, "Cannot write nowhere/model"),
        ("parse missing.parsuite sample:test", 1, "Cannot read the model"),
        ("eval sample:test", 2, "GOLD SYSTEM"),
        ("eval sample:test sample:dev", 1, "different text"),
        ("eval sample:test sample:test --format yaml", 2, "json"),
    ],
)
def test_errors_have_a_message_and_a_code(cli, arguments, code, message):
    run = cli(*arguments.split())
    assert (run.code, run.out) == (code, "")
    assert message in run.err
    assert "Traceback" not in run.err


def test_an_input_is_never_overwritten(cli, model_file, gold, write):
    path = write(gold.to_conllu())
    assert "also an input" in cli("parse", model_file, path, "-o", path).err
    assert path.read_text() == gold.to_conllu()


def test_debug_shows_the_traceback(cli):
    with pytest.raises(parsuite.InputError):
        cli("check", "missing", "--debug")


def test_every_public_name_is_there_and_documented():
    for name in parsuite.__all__:
        assert getattr(parsuite, name).__doc__, name


def test_training_prints_its_scores_and_what_to_type_next(cli):
    run = cli("train", "sample:dev", "--dev", "sample:test", "--parser", "none", "-o", "my model")
    assert (run.out.split()[:4], "seed" in run.out) == (["on", "the", "dev", "data"], False)
    assert run.err.splitlines()[-1].startswith("Next: `parsuite tag 'my model' YOUR-TEXT`")
    assert "seed" in cli("info", "my model").out


def test_two_outputs_of_one_name_are_refused_and_drafts_on_the_terminal_leave_the_report(cli, model_file, tmp_path):
    assert "two outputs" in cli("forecast", model_file, "sample:raw", "-o", "x", "--report", "x").err
    assert "\troot\t" in cli("forecast", model_file, "sample:raw", "-o", "-", "--report", "page.html").out
    assert (tmp_path / "page.html").exists()
