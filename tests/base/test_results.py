import csv
import io

import pytest

import parsuite
from tests.support import conllu

NAME = "=1+1 <b>&_%|\x1b[31m"


@pytest.fixture
def result(write):
    path = write(conllu(f"# domain = {NAME}", "a/X/0/root"))
    return parsuite.evaluate(path, path, domains=True)


def test_users_text_stays_text(result):
    assert r"=1+1 <b>&_%|\x1b[31m" in result.render("table")
    assert r"=1+1 &lt;b&gt;&amp;\_%\|\\x1b\[31m" in result.render("markdown")
    assert r"\textless{}b\textgreater{}\&\_\%\textbar{}" in result.render("latex")
    assert "&lt;b&gt;&amp;" in result._repr_html_()
    assert list(csv.reader(io.StringIO(result.render("csv"))))[1][0].startswith("'=1+1")
    assert list(result.to_dict()["domains"]) == [NAME]
