import csv
import json
import re
import shutil
from pathlib import Path

import pytest

import parsuite
from parsuite.experiment.design import read_design
from parsuite.experiment.folder import Folder
from parsuite.experiment.steps import WorkItem, carry_out
from parsuite.experiment.studies import train_method
from parsuite.model.registry import KINDS
from tests.released.results import STUDIES

EXPERIMENTS = Path(__file__).parents[2] / "experiments"
STUDY = """
title = "A <b>small</b> study"
seeds = [0, 1]

[sources]
tiny = "tiny.conllu"

[targets]
"mixed & more" = { unlabelled = "sample:raw", test = "sample:test" }
email = { unlabelled = { files = "sample:dev", domain = "email" }, test = { files = "sample:test", domain = "email" } }

[clusters.words]
text = ["sample:raw", "sample:train"]
size = 10

[models.first]
source = "tiny.conllu"

[defaults]
epochs = 2
lemmas = false

[methods]
plain = {}
"=weighted" = { weights = "ppl", seeds = [0] }
clustered = { clusters = "words", seeds = [0] }
continued = { from_model = "first", seeds = [0], targets = "email" }
voted = { vote = ["plain", "plain/1", "=weighted"], seeds = [0] }
broken = { weights = "weights.txt", seeds = [0], targets = "email" }
"""
TREEBANK = parsuite.read("sample:train")[::12]


def study_in(folder, text=STUDY):
    TREEBANK.write(folder / "tiny.conllu")
    (folder / "weights.txt").write_text("1\n2\n")
    (folder / "study.toml").write_text(text, "utf-8")
    return folder / "study.toml"


def left(study, folder):
    return [job.title for job in parsuite.plan_study(study, folder).jobs if job.status == "pending"]


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    return folder, parsuite.run_study(study_in(folder), folder / "out", jobs=2)


@pytest.fixture
def copy(done, tmp_path):
    shutil.copytree(done[0], tmp_path, dirs_exist_ok=True)
    return tmp_path


def test_the_figures_are_those_of_the_library(done, gold):
    options = {"epochs": 2, "lemmas": False}
    plain = [parsuite.train(TREEBANK, seed=seed, **options).parse(gold) for seed in (0, 1)]
    weighted = parsuite.train(TREEBANK, target="sample:raw", weights="ppl", **options).parse(gold)
    problem = done[1].problems[0]
    assert problem.scores["plain"][1].domains == parsuite.evaluate(gold, plain[1], domains=True).domains
    assert problem.mean("voted", "las") == parsuite.evaluate(gold, parsuite.vote([*plain, weighted])).overall.las
    expected = parsuite.compare(gold, {"plain": plain}, {"weighted": weighted}, domains=True).systems["weighted"]
    found = problem.comparison.systems["=weighted"]
    assert (found.p, found.across, found.overall.gain) == (expected.p, expected.across, expected.overall.gain)
    scores = {name: problem.mean("plain", "las", name) for name in expected.domains}
    for name, each in parsuite.shift(TREEBANK, gold, scores=scores).correlations.items():
        assert problem.shift.correlations[name].pearson.r == pytest.approx(each.pearson.r)


def test_shared_steps_run_once(done):
    titles = [job.title for job in done[1].jobs]
    assert sum(title.startswith("clusters") for title in titles) == 1
    assert sum(title.startswith(("train plain", "train first")) for title in titles) == 2  # `first` is the baseline
    assert sum(title.startswith("train =weighted") for title in titles) == 2


@pytest.mark.slow
def test_a_failed_job_is_reported_and_the_rest_go_on(copy, cli):
    run = cli("run", "study.toml", "-o", "out")
    assert run.code == 1
    assert "Running 2 of" in run.err
    assert "weights.txt" in run.out
    assert "Not run, because this job failed: train broken" in run.out
    assert "incomplete" in (copy / "out/report.html").read_text("utf-8")
    assert "voted" in run.out


def test_the_report_and_the_tables_keep_names_as_text(done):
    page, tables = (done[0] / "out/report.html").read_text("utf-8"), done[0] / "out/tables"
    assert "A &lt;b&gt;small&lt;/b&gt; study" in page
    assert "<h2>tiny to mixed &amp; more: shift</h2>" in page
    assert page.count("the pooled effect") == 3
    names = ["across", "correlations", "gains", "scores", "shift", "summary", "tests"]
    papers = {f"paper{number}.{kind}" for number in ("", "-1", "-2") for kind in ("csv", "md", "tex")}
    assert {path.name for path in tables.iterdir()} == {
        f"{n}.{kind}" for n in names for kind in ("csv", "tex")
    } | papers
    rows = list(csv.DictReader((tables / "summary.csv").read_text("utf-8").splitlines()))
    assert (rows[1]["method"], float(rows[0]["LAS"])) == ("'=weighted", done[1].problems[0].mean("plain", "las"))
    assert r"mixed \& more" in (tables / "gains.tex").read_text("utf-8")


@pytest.mark.slow
def test_only_what_changed_is_run_again(copy):
    study, out = copy / "study.toml", copy / "out"
    study.write_text(text := STUDY[: STUDY.index("broken")], "utf-8")
    assert left(study, out) == []  # though everything has moved
    study.write_text(text.replace("size = 10", "size = 12"), "utf-8")
    assert [title.split()[0] for title in left(study, out)] == ["clusters", "train", "parse", "parse"]
    study.write_text(text.replace("clustered", "renamed"), "utf-8")
    assert left(study, out) == []
    TREEBANK[1:].write(copy / "tiny.conllu")
    done = {job.title.split()[0] for job in parsuite.plan_study(study, out).jobs if job.status == "done"}
    assert done == {"copy", "clusters"}


@pytest.mark.parametrize("release", ["format-1", "format-2", "format-3"])
def test_a_stored_study_keeps_its_jobs_in_a_later_release(write, release):
    stored = Path(__file__).parents[1] / "released" / release / "study"
    plan = parsuite.plan_study(write(STUDIES["study"], "study.toml"), stored)
    assert {job.status for job in plan.jobs} == {"done", "unneeded"}


def test_a_page_in_another_encoding_is_still_read_as_a_page(write, tmp_path):
    write("<p>The <b>café</b> was good.</p>".encode("latin-1"), "page.html")
    study = """
        sources.sample = { files = "sample:dev", sample = 12 }
        targets.web = { test = "sample:test", unlabelled = { files = "page.html", encoding = "latin-1" } }
        methods.taught = { command = "self-train", parser = "none", rounds = 1 }
    """
    assert not parsuite.run_study(write(study, "study.toml"), tmp_path / "out", jobs=1).failed
    (recoded,) = tmp_path.glob("out/jobs/recode*/recoded.*")
    assert parsuite.read(recoded).column("form") == ["The", "café", "was", "good", "."]


def test_a_target_may_be_the_texts_of_a_table(write, tmp_path):
    write('site,body\nshop,"Good tea, slow service."\nmail,See you.\nshop,Nice food.\n', "texts.csv")
    study = """
        sources.sample = { files = "sample:dev", sample = 12 }
        targets.web.test = "sample:test"
        targets.web.unlabelled = { files = "texts.csv", text_column = "body", domain_column = "site", domain = "shop" }
        methods.taught = { command = "self-train", parser = "none", rounds = 1 }
    """
    result = parsuite.run_study(write(study, "study.toml"), tmp_path / "out", jobs=1)
    assert not result.failed
    (job,) = (each for each in result.jobs if each.title == "copy from texts.csv")
    (copied,) = (tmp_path / "out/jobs" / job.key).glob("*.conllu*")
    assert [sentence.text for sentence in parsuite.read(copied)] == ["Good tea, slow service.", "Nice food."]


@pytest.mark.slow
def test_a_job_cut_short_is_done_again_and_models_may_be_deleted(copy, done):
    for path in [copy / "out/checkpoints", *copy.glob("out/jobs/train-*")]:
        shutil.rmtree(path)
    assert {job.status for job in parsuite.load_study(copy / "out").jobs} == {"done", "failed", "unneeded"}
    job = next(each for each in done[1].jobs if each.title.startswith("vote"))
    (copy / "out/jobs" / job.key / "job.json").unlink()
    assert [title for title in left(copy / "study.toml", copy / "out") if "broken" not in title] == [job.title]


def test_the_folder_opens_without_the_study_or_its_data(copy, done, cli):
    (copy / "study.toml").unlink(), (copy / "tiny.conllu").unlink()
    assert cli("info", "out", "--format", "json").json == json.loads(done[1].render("json"))
    index = copy / "out/study.json"
    index.write_text(index.read_text().replace('"format_version": 3', '"format_version": 4'))
    assert "Upgrade parsuite" in cli("run", done[0] / "study.toml", "-o", "out").err
    index.write_text('{"mine": 1}')
    assert "not parsuite's" in cli("run", done[0] / "study.toml", "-o", "out").err
    assert index.read_text() == '{"mine": 1}'


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("seeds = [0, 1]", "seed = [0, 1]", "there is no key 'seed'. Did you mean seeds?"),
        ("seeds = [0, 1]", "seeds = [0, 0]", "seeds: they are"),
        ("seeds = [0, 1]", "seeds = [0, 1", "not valid TOML"),
        ("seeds = [0, 1]", 'baseline = "plan"', "Did you mean plain?"),
        ("seeds = [0, 1]", 'metric = "lass"', "Did you mean las?"),
        ("plain = {}", "plain = { wieghts = 1 }", "methods.plain: there is no key 'wieghts'. Did you mean weights?"),
        ("plain = {}", 'plain = { parser = "mts2" }', "Did you mean mst2?"),
        ("plain = {}", 'plain = { weights = "pll" }', "Did you mean ppl?"),
        ("plain = {}", 'plain = { features = "no" }', "features: it is 'no', but must be true or false"),
        ("plain = {}", 'plain = { command = "tritrain" }', "Did you mean tri-train?"),
        ("plain = {}", 'plain = { command = "tri-train", unit = "words" }', "Did you mean word?"),
        ("plain = {}", 'plain = { command = "adapt", rlrs = 3 }', "there is no key 'rlrs'"),
        ("plain = {}", 'plain = { extra = "gone.conllu=2" }', "no file or folder gone.conllu"),
        ("plain = {}", 'plain = "train"', "must be a table"),
        ('clusters = "words"', 'clusters = "word"', "Add a table [clusters.word]"),
        ("epochs = 2", "epoch = 2", "defaults: there is no key 'epoch'"),
        ('"plain/1"', '"voted"', "'voted' is no method that trains"),
        ('targets = "email" }\nvoted', 'targets = "emial" }\nvoted', "Did you mean email?"),
        ('unlabelled = "sample:raw", ', "", "more: the method '=weighted' needs text to adapt to"),
        ('from_model = "first"', 'from_model = "first", parser = "mst1"', "has the parser mst2, not mst1"),
        ('clusters = "words"', 'clusters = "words", delexicalize = true', "reads no words"),
        ("plain = {}", 'plain.text = { files = "sample:raw", input_format = "lines" }', "must have one input_format"),
        ('test = "sample:test"', 'test = "sample:raw"', "no tags and no heads"),
        ('"sample:test", domain = "email"', '"sample:test", domain = "mail"', "Did you mean email?"),
        ('tiny = "tiny.conllu"', 'tiny = { files = "tiny.conllu", part = [0, 2] }', "two shares"),
        ("size = 10", "size = 1", "clusters.words: size is 1"),
    ],
)
def test_a_fault_is_named_before_any_work(cli, tmp_path, old, new, message):
    assert old in STUDY
    run = cli("run", study_in(tmp_path, STUDY.replace(old, new)), "-o", "out")
    assert (run.code, (tmp_path / "out").exists()) == (1, False)
    assert message in run.err


def test_all_faults_are_listed_at_once(cli, tmp_path):
    text = STUDY.replace("title", "titel").replace("size", "sise").replace('tiny = "tiny', 'tiny = "huge')
    assert "3 faults" in cli("run", study_in(tmp_path, text), "--dry-run").err


def test_a_sample_of_raw_text_is_read_in_its_format_and_then_as_a_treebank(tmp_path):
    (tmp_path / "lines").write_text("one line\nand another\nand a third\n")
    text = STUDY.replace('"sample:raw", test', '{ files = "lines", input_format = "lines", sample = 2 }, test')
    jobs = {job.title: job for job in read_design(study_in(tmp_path, text)).jobs}
    assert jobs["train =weighted, seed 0, from tiny for mixed & more"].arguments["input_format"] == "auto"
    assert sum(end - start for start, end in jobs["copy from lines"].arguments["ranges"]) == 2


@pytest.mark.slow
def test_a_file_that_changes_during_the_run_fails_its_job(done, tmp_path):
    order = WorkItem(
        Folder(done[0] / "out"), "copy-0", "copy", "", {}, {done[0] / "tiny.conllu": "an earlier hash"}, [], 1
    )
    with pytest.raises(parsuite.InputError, match="not what it was"):
        carry_out(order)


def test_a_dry_run_lists_the_jobs_and_writes_nothing(cli, tmp_path):
    run = cli("run", EXPERIMENTS / "sample.toml", "--dry-run")
    assert "14 jobs, of which 14 to run" in run.out
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", sorted(path.name for path in EXPERIMENTS.glob("*.toml")))
@pytest.mark.slow
def test_every_ready_made_study_is_valid(name, tmp_path, monkeypatch):
    """The sample stands in for each corpus, so that this needs none."""
    sample = [Path(parsuite.read("sample:dev")._sentences.name)]
    monkeypatch.setattr("parsuite.experiment.study_files.located", lambda *_: sample)
    for kind in ("network", "transformer"):  # nor PyTorch
        monkeypatch.setitem(KINDS, kind, KINDS[kind]._replace(preparer=None))
    text = (EXPERIMENTS / name).read_text("utf-8")
    text = re.sub(r'domain = ("\w+"|\[.*?\])', 'domain = "email"', text)
    text = re.sub(r"\b(answers|newsgroup|reviews|weblog) = (?=\d)", r"\1_ = ", text)
    text = re.sub(r"\w+_ = [\d.]+(, )?", "", text).replace(",  }", " }")  # figures for domains that the sample lacks
    assert read_design(study_in(tmp_path, text)).goals


@pytest.mark.slow
def test_a_new_result_that_rests_on_other_codes_model_is_outdated_too(copy):
    for record in (copy / "out/jobs").glob("train-*/job.json"):
        record.write_text(json.dumps({"title": "as format 1 has it"}))
    shutil.rmtree(parse := next((copy / "out/jobs").glob("parse-*")))
    result = parsuite.run_study(copy / "study.toml", copy / "out", jobs=1)
    assert [each.key for each in result.jobs if each.outdated and each.key.startswith("parse")] == [parse.name]


@pytest.mark.slow
def test_one_method_can_be_trained_alone_and_is_kept(tmp_path):
    study = study_in(
        tmp_path,
        'sources.a = "tiny.conllu"\ntargets.b.test = "sample:test"\n'
        'methods.one.epochs = 1\nmethods.two.epochs = 2\nmethods.both.vote = ["one", "two"]\n',
    )
    (one,) = train_method(read_design(study), tmp_path / "out", "one", 1)
    assert (parsuite.load(one).info.settings["epochs"], len(list(tmp_path.glob("out/jobs/*")))) == (1, 1)
    written = one.stat().st_mtime_ns
    assert (train_method(read_design(study), tmp_path / "out", "both", 1)[0], one.stat().st_mtime_ns) == (one, written)
