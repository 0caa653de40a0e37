import io
import tarfile

import numpy as np
import pytest

import parsuite
from parsuite import classify
from parsuite.classify.lectures.newsgroups import GROUPS
from parsuite.classify.lectures.studies import STUDIES
from tests.support import real_corpus


@pytest.fixture
def tiny_newsgroups(tmp_path, monkeypatch):
    """An archive in the real one's shape, where groups of one kind share some words."""
    random = np.random.default_rng(0)
    (tmp_path / "20news").mkdir()
    with tarfile.open(tmp_path / "20news" / "20news-bydate.tar.gz", "w:gz") as archive:
        for name in (
            f"{part}/{group}/{number}" for part in ("train", "test") for group in GROUPS for number in range(12)
        ):
            group = name.split("/")[1]
            words = " ".join(random.choice([group[:3], group[-4:], *"abcdefgh"], 6))
            message = f"From: x\nNewsgroups: {group}\nSubject: caf\xe9\n\n{words}\nSee {group}.".encode("latin-1")
            member = tarfile.TarInfo(f"20news-bydate-{name}")
            member.size = len(message)
            archive.addfile(member, io.BytesIO(message))
    monkeypatch.setenv("PARSUITE_DATA", str(tmp_path))


def test_the_problems_are_numbered_as_in_the_lecture():
    assert len(classify.problems()) == len({each.name for each in classify.problems()}) == 288
    assert classify.problem(160) == classify.problem("ibm,politics.misc,mac,religion.misc")
    assert classify.problem("31") == classify.problem(["graphics", "crypt", "mac", "med"])
    assert classify.problem("motorcycles,electronics,hockey,space").number == 225
    assert classify.problems(25) == classify.problems(25, seed=0) != classify.problems(25, seed=1)
    with pytest.raises(parsuite.UsageError, match=r"misc\.forsale, talk"):
        classify.problem("misc,med,autos,space")


def test_a_written_problem_has_nothing_that_names_its_groups(cli, tiny_newsgroups):
    assert cli("classify", "problems", "hockey,ibm,baseball,mac", "-o", "news").code == 0
    written = classify.read("news/target-test.jsonl")
    assert (len(written), set(written.labels)) == (24, {"rec", "comp"})
    assert all(each.content.startswith("café\n") and each.content.endswith("See  .") for each in written)


@pytest.mark.parametrize("name", STUDIES)
def test_each_study_gives_its_figures_beside_the_slides(cli, tiny_newsgroups, tmp_path, name):
    fewer = [] if name in ("101", "201") else ["--problems", 1 if name == "rlrs" else 3]
    study = cli("classify", "study", name, *fewer, "--jobs", 1, "--format", "json", "--report", "page.html").json
    assert any(each["slides"] and each["value"] for each in study["findings"]) == (name != "adaptation")
    for each in (each for each in study["findings"] if each["measure"] == "accuracy"):
        assert each["value"] == pytest.approx(np.mean([scores[each["row"]] for scores in study["problems"].values()]))
    assert "<svg" in (tmp_path / "page.html").read_text("utf-8")


@pytest.mark.slow
def test_on_the_real_corpus_a_new_domain_costs_accuracy():
    real_corpus("20news:bydate")
    chosen = ["guns,electronics,guns,electronics", "guns,electronics,mideast,med"]
    home, away = classify.study(102, problems=chosen, jobs=1).problems.values()
    assert home["nb"] > 95 > 85 > away["nb"]
    assert home["KL"] < away["KL"]


@pytest.mark.slow
def test_worker_processes_change_nothing(tiny_newsgroups):
    assert classify.study(102, problems=3, jobs=2).to_dict() == classify.study(102, problems=3, jobs=1).to_dict()
