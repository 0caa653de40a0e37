import pytest

import parsuite

STUDY = """
seeds = [0, 1]
targets.mixed = { test = "sample:test", pool = "sample:dev" }
methods.small = { model = "small.parsuite", curve = { sentences = [4, 30] } }
"""


@pytest.mark.slow
def test_a_curve_sets_suggested_sentences_against_as_many_words_in_random_ones(write, tmp_path):
    parsuite.train(parsuite.read("sample:train")[::15], fast=True, epochs=2).save(tmp_path / "small.parsuite")
    result = parsuite.run_study(write(STUDY, "study.toml"), tmp_path / "out", jobs=1)
    (curve,) = result.curves
    assert [(each.sentences, len(each.random)) for each in curve.points] == [(0, 1), (4, 2), (30, 2)]
    assert min(curve.points[-1].suggested + curve.points[-1].random) > curve.points[0].suggested[0]
    chosen = {
        each.title: parsuite.read(tmp_path / "out/jobs" / each.key / "sentences.conllu")
        for each in result.jobs
        if each.title.startswith("choose")
    }
    few, many, drawn = (
        chosen[f"choose small, {name}, seed 0"] for name in ("suggested 4", "suggested 30", "random 30")
    )
    assert len({tuple(each.forms) for each in many}) == 30
    assert [each.forms for each in many[:4]] == [each.forms for each in few]
    assert drawn.word_count == pytest.approx(many.word_count, abs=15)
    assert "annotated sentences</text>" in (tmp_path / "out/report.html").read_text("utf-8")
    assert parsuite.load_study(tmp_path / "out").curves == result.curves
    assert (tmp_path / "out/tables/curves.csv").exists()


def test_the_faults_of_a_curve_are_named(write, model_file):
    study = STUDY.replace(', pool = "sample:dev"', "").replace("[4, 30]", "[30, 4]")
    with pytest.raises(parsuite.InputError, match=r"(?s)must rise.*Add `pool`"):
        parsuite.plan_study(write(study.replace("small.parsuite", model_file.as_posix()), "study.toml"))
