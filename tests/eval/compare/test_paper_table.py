import csv
import io
import re
import shutil
import subprocess
from statistics import fmean, stdev

import pytest

import parsuite
from tests.eval.compare.test_compare import DOMAINS, treebank

NAME = "new_1 50% & <b>"


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("outputs")
    for seed, rate in enumerate([0, 0.4, 0.4, 0.4, 0.1, 0.1, 0.1, 0.4]):
        (folder / f"{seed}.conllu").write_text(treebank(rate, seed))
    return sorted(folder.iterdir())


@pytest.fixture(scope="module")
def result(files):
    systems = {"base": files[1:4], NAME: files[4:7], "alike": files[7]}
    return parsuite.compare(files[0], systems, domains=True, metrics=["UAS", "las"], resamples=2_000)


def test_the_figures_are_those_of_eval(files, result):
    runs = [parsuite.evaluate(files[0], each, domains=True) for each in files[4:7]]
    rows = {(each.system, each.metric): each for each in result.paper_table.rows}
    row = rows[NAME, "LAS"]
    for found, scores in (
        (row.domains["c"], [each.domains["c"].las for each in runs]),
        (row.macro, [each.macro.las for each in runs]),
        (row.overall, [each.overall.las for each in runs]),
    ):
        assert (found.mean, found.sd) == pytest.approx((fmean(scores), stdev(scores)))
        assert (found.is_best, found.outcome) == (True, "better")
    assert [rows["alike", "LAS"].overall.sd, rows["alike", "LAS"].overall.outcome] == [None, None]
    assert all(rows[name, "UAS"].overall.is_best for name in ("base", NAME, "alike"))


def test_the_marks_are_corrected_for_the_whole_table(result):
    row = next(each for each in result.paper_table.rows if (each.system, each.metric) == (NAME, "LAS"))
    assert min(each.p_holm for each in row.domains.values()) == pytest.approx(28 / 2_001)
    assert "permutation test over sentences" in result.paper_table.caption
    assert "Holm's correction for 28 tests" in result.paper_table.caption


def test_names_stay_text_in_every_format(result, tmp_path):
    table = result.paper_table
    assert r"new\_1 50\% \& \textless{}b\textgreater{} & \textbf{100.00}" in table.render("latex")
    assert re.search(
        r"\| new\\_1 50% &amp; &lt;b&gt; \| \*\*100.00\*\* ± 0.00 \| \*\*\d+.\d+\*\* ± \S+† ", table.render("markdown")
    )
    rows = list(csv.DictReader(io.StringIO(table.render("csv"))))
    assert (rows[1]["system"], float(rows[1]["All LAS"])) == (NAME, result.systems[NAME].overall.system)
    parsuite.write_report(result, tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert "<b>100.00</b> ± 0.00" in page
    assert NAME not in page


def test_a_wide_table_goes_on_below_with_every_domain(result):
    text = result.paper_table.render("latex")
    assert text.count(r"\toprule") > 1
    assert re.findall(r"\\multicolumn\{2\}\{c\}\{(\w+)\}", text) == [*DOMAINS, "Macro", "All"]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_the_latex_compiles_and_fits_the_page(result, tmp_path):
    result.paper_table.write(tmp_path / "table.tex")
    preamble = r"\documentclass[11pt]{article}\usepackage{booktabs}\setlength{\textwidth}{16cm}"
    (tmp_path / "paper.tex").write_text(preamble + r"\begin{document}\input{table}\end{document}")
    run = subprocess.run(["pdflatex", "-halt-on-error", "paper"], cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout
    assert "Overfull" not in run.stdout


def test_a_table_of_errors_with_a_gap(cli, write, tmp_path):
    scores = write("dataset,old,new,odd\na,0.3,0.2,0.1\nb,0.4,0.5,\nc,0.5,0.2,0.6\n", "e.csv")
    run = cli("compare", "--scores", scores, "--baseline", "old", "--lower-is-better", "--paper-table", "t.md")
    assert run.code == 0
    assert (tmp_path / "t.md").read_text().splitlines()[2:5] == [
        "| old | 0.3000 | **0.4000** | 0.5000 | 0.4000 |",
        "| new | 0.2000 | 0.5000 | **0.2000** | **0.3000** |",
        "| odd | **0.1000** | – | 0.6000 | – |",
    ]


def test_the_command_checks_the_suffix_first_and_judges_by_a_listed_metric(cli, files):
    assert ".tex, .md, .csv" in cli("compare", "a", "b", "c", "--paper-table", "table.docx").err
    assert cli("compare", *files[:3], "--metrics", "upos,uas", "--format", "json").json["metric"] == "UPOS"


def test_no_macro_is_over_some_of_the_datasets():
    table = parsuite.compare_scores({"old": [80, 70, 60], "a": [81, 72, None], "b": [None, 75, 66]}, "old").paper_table
    assert [each.macro for each in table.rows] == [None] * 3
    assert table.caption == "Score on 3 datasets. The best score is in bold."


def test_unlike_seeds_give_the_macro_no_deviation(write):
    scores = write("dataset,seed,old,new\na,0,70,71\na,2,72,75\nb,1,60,61\nb,2,62,69\n", "scores.csv")
    assert parsuite.compare_scores(scores, "old").paper_table.rows[1].macro.sd is None


def test_a_lone_domain_is_shown_and_tested_once(write):
    outputs = [write(treebank(rate, domains="a"), f"{rate}.conllu") for rate in (0, 0.4, 0.3)]
    result = parsuite.compare(*outputs, domain_key="domain")
    assert (row := result.paper_table.rows[1]).overall is None
    assert row.domains["a"].p_holm == result.systems[row.system].p_holm


def test_the_caption_names_the_options_that_change_a_score(gold):
    def caption(**options):
        return parsuite.compare(gold, {"a": gold}, {"b": gold}, resamples=100, **options).paper_table.caption

    assert "Punctuation is left out" in caption(no_punct=True)
    assert "with their subtypes" in caption(full_labels=True)
    assert "Punctuation" not in caption() and "subtypes" not in caption()
