from html.parser import HTMLParser

import pytest

import parsuite

ODD_NAMES = ["<script>alert(1)</script>", r"$\frac$ & co", "_hidden", "日本語"]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.text = [], [], []
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name.endswith(("href", "src"))]

    def handle_data(self, data):
        self.text.append(data)


def test_a_report_is_one_page_in_which_names_stay_text(tmp_path, gold, parsed):
    pooled = parsuite.meta([(name, number, 1) for number, name in enumerate(ODD_NAMES)])
    compared = parsuite.compare(gold, {ODD_NAMES[2]: gold}, {ODD_NAMES[0]: parsed}, domains=True, resamples=100)
    parsuite.write_report([compared, pooled], tmp_path / "report.html", title=ODD_NAMES[0])
    page = Page(tmp_path / "report.html")
    assert "script" not in page.tags
    assert page.tags.count("svg") == 3
    assert all(link.startswith("#") for link in page.links)
    assert compared.verdict in page.text
    assert all(page.text.count(name) >= 2 for name in ODD_NAMES)  # in a plot and in a table


@pytest.mark.parametrize(("suffix", "start"), [("svg", b"<?xml"), ("PNG", b"\x89PNG"), ("pdf", b"%PDF")])
def test_plots_come_in_three_formats(cli, write, parsed, tmp_path, suffix, start):
    output, plot = write(parsed.to_conllu()), tmp_path / f"plot.{suffix}"
    assert cli("eval", "sample:test", output, "--domains", "--plot", plot).code == 0
    assert plot.read_bytes().startswith(start)


def test_each_command_writes_its_plot(cli, write, parsed, tmp_path):
    output = write(parsed.to_conllu())
    cli("compare", "sample:test", "sample:test", output, "--domains", "--plot", "a.svg", "--score-plot", "b.svg")
    cli("shift", "sample:train", "sample:test", "--system", output, "--plot", "c.svg")
    for name, text in (("a", "A new dataset"), ("b", "recipes"), ("c", "Pearson")):
        assert text in (tmp_path / f"{name}.svg").read_text("utf-8")


def test_a_bad_plot_name_is_refused_before_the_work(cli):
    assert ".svg, .png, .pdf" in cli("eval", "missing", "missing", "--plot", "plot.bmp").err
    assert "folder does not exist" in cli("compare", "a", "b", "c", "--report", "nowhere/report.html").err
