"""HTML, Markdown and subtitles."""

import contextlib
import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

import parsuite
from parsuite.corpus.view.markup import view_of

PAGE = """<!DOCTYPE html><html><head><title>Hidden</title>
<style>p {color: red}</style><script>if (a<b) go("<p>")</script>
<body><nav><ul><li>Home<li>About</nav><div role="navigation">Next</div><p hidden>Secret
<h1>A   heading</h1><!-- a <b>note</b> -->
<p>Tom &amp; Ann saw <a href="http://example.org/x">the
<b>b</b>ig caf&eacute;</a>. Call <code>run(a, b)</code> first
<pre>left = out</pre><ul><li>One item<li>another item</ul><table><tr><td>a cell<td>the next</table>
"""
NOTES = """---
title: Hidden
---
# A heading

Tom &amp; Ann saw [the](http://example.org/big "big")
**b**ig caf&eacute;. Call `run(a, b)` first![a picture](first.png)

```
left = out
```

1. One item
2. another item

| a cell |
|---|
| the next |
"""
EXPECTED = [
    ["A", "heading"],
    ["Tom", "&", "Ann", "saw", "the", "big", "café", "."],
    ["Call", "run(a, b)", "first"],
    ["One", "item"],
    ["another", "item"],
    ["a", "cell"],
    ["the", "next"],
]
SRT = (
    "1\n00:00:01,000 --> 00:00:03,000\n{\\an8}<i>I never said</i>\n\n"
    "2\n00:00:03,100 --> 00:00:05,000\nthat\n- Who\n- 7\n"
)
VTT = (
    "WEBVTT\n\nNOTE a remark\nof two lines\n\nfirst\n00:01.000 --> 00:03.000 line:0\n<v Ann>I <00:02.000>never said\n\n"
    "00:03.100 --> 00:05.000\nthat\n- Who\n- 7\n"
)


def forms(corpus):
    return [sentence.forms for sentence in corpus]


def written(source, corpus):
    return [source[word.start : word.end] for sentence in corpus for word in sentence]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(("source", "markup", "big"), [(PAGE, "html", "b</b>ig"), (NOTES, "markdown", "b**ig")])
def test_a_document_gives_the_text_that_a_reader_sees_with_offsets_in_its_source(model, source, markup, big, line_end):
    source = source.replace("\n", line_end)
    parsed = model.parse_text(source, input_format=markup)
    assert forms(parsed) == EXPECTED
    changed = {"&": "&amp;", "big": big, "café": "caf&eacute;"}
    assert written(source, parsed) == [changed.get(form, form) for form in parsed.column("form")]


@pytest.mark.parametrize("source", [SRT, VTT])
def test_a_sentence_runs_on_across_cues_and_ends_with_its_speaker(model, source):
    parsed = model.segment(source, input_format="subtitles")
    assert forms(parsed) == [["I", "never", "said", "that"], ["Who"], ["7"]]
    assert written(source, parsed) == parsed.column("form")


def test_a_suffix_chooses_the_reader_and_a_pages_own_folder_is_left_out(cli, model_file, write):
    for name, content in {
        "a.html": PAGE,
        "a_files/x.txt": "No",
        "logo.png": b"\x89PNG" + bytes(99),
        "b.md": NOTES,
    }.items():
        write(content, f"saved/{name}")
    assert cli("tag", model_file, "saved", write(SRT, "film.srt"), "-o", "words.conllu").code == 0
    assert forms(parsuite.read("words.conllu")) == [
        *EXPECTED,
        *EXPECTED,
        ["I", "never", "said", "that"],
        ["Who"],
        ["7"],
    ]
    as_it_stands = parsuite.read("saved/a.html", input_format="text")
    assert "".join(as_it_stands.column("form")) == "".join(PAGE.split())


def test_cells_are_documents_too(cli, model_file, write):
    cells = ["<p>Tom &amp; Ann</p><p>Go</p>", "<script>x</script>", "<b>Hi</b>"]
    table = write("body\n" + "\n".join(cells), "cells.csv")
    assert cli("tag", model_file, table, "--text-column", "body", "--input-format", "html", "-o", "words.csv").code == 0
    rows = list(csv.DictReader(io.StringIO(table.with_name("words.csv").read_text())))
    cut = [cells[int(row["row"]) - 1][int(row["start"]) : int(row["end"])] for row in rows]
    assert cut == ["Tom", "&amp;", "Ann", "Go", "Hi"]


def test_a_long_document_is_the_same_in_pieces_and_knows_its_lines(model, write, monkeypatch):
    source = "".join(f"<p>Call <code>go {number}</code> &amp; wait.</p>\n" for number in range(200))
    whole = model.segment(source, input_format="html")
    monkeypatch.setattr("parsuite.corpus.text.pieces._PIECE_CHARACTERS", 300)
    in_pieces = model.segment(source, input_format="html")
    assert (forms(in_pieces), written(source, in_pieces)) == (forms(whole), written(source, whole))
    assert [frame.line for frame in in_pieces._sentences.frames] == list(range(1, 201))


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("a <b and c", "a <b and c"),
        ("a <b\0c d", "a <b\0c d"),
        ("1 < 2 & 3", "1 < 2 & 3"),
        ('a <a href="x>b</a> c', "a b c"),
        ("a <![if x]>b<![wrong[ ]]>", "a b"),
        ("a<!-- never closed <p>b", "a"),
        ("<div>" * 50_000 + "deep", "deep"),
        ("a " + "<a " * 50_000, "a" + " <a" * 50_000),
    ],
    ids=range(8),
)
def test_broken_html_is_read(source, text):
    assert view_of(source, "html", "page").text == text


@pytest.mark.parametrize(
    ("source", "markup", "cause"),
    [
        ("a\n\n" + ">" * 60 + " deep", "markdown", "notes:3: .* nested over"),
        ("[a" * 60_000, "markdown", "notes:1: .* paragraph of over 100,000"),
        ("Just some words.", "subtitles", "notes:1: .* no line of times"),
    ],
    ids=range(3),
)
def test_what_cannot_be_read_is_refused_with_its_place(source, markup, cause):
    with pytest.raises(parsuite.InputError, match=cause):
        view_of(source, markup, "notes")


PARTS = [
    *"<>&;\"'`*_[]()!#|-\\ \n\r\t\f\xad\u200b\ufdd0\ufdd1\0",
    "<p>",
    "<code>",
    "</code>",
    "<br>",
    "&amp;",
    "word",
    "ﬁ",
    "12",
]
SOURCES = st.lists(st.sampled_from([*PARTS, "e\u0301", "\n\n", "-\n", "\n0:01.0 --> 0:02.0\n"]), max_size=30).map(
    "".join
)


@given(source=SOURCES, markup=st.sampled_from(["html", "markdown", "subtitles", "auto", "lines"]))
def test_offsets_are_in_order_and_inside_the_input(model, source, markup):
    spans = []
    with contextlib.suppress(parsuite.InputError):
        spans = [(word.start, word.end) for sentence in model.segment(source, input_format=markup) for word in sentence]
    assert all(0 <= start <= end <= len(source) for start, end in spans)
    assert [start for start, _ in spans] == sorted(start for start, _ in spans)


@pytest.mark.parametrize(
    "page",
    [
        '<table><tr style="display:none"><td>a<tr><td>one<td>two</table>',
        "<table><thead hidden><tr><th>a<tbody><tr><td>one<td>two</table>",
        "<ul><li hidden><p>a<li>one<li>two</ul>",
        "<dl><dt hidden>a<dd>one<dt>two</dl>",
        "<p>one</br>two</p>",
    ],
)
def test_end_tags_are_supplied_and_read_as_in_a_browser(write, page):
    assert parsuite.read(write(page, "page.html")).column("form") == ["one", "two"]


def test_a_document_may_quote_a_treebank(write):
    notes = "An example\n\n```\n# sent_id = 1\n1\tHi" + "\t_" * 8 + "\n```\n"
    assert parsuite.read(write(notes, "notes.md")).column("form") == ["An", "example"]


@pytest.mark.parametrize(
    ("page", "text"),
    [
        ("Now <del>60</del><ins>45</ins> or <s>9</s>8", "Now 45 or 9 8"),
        ("10<sup>3</sup> in 2019<sup><a href=#f>2</a></sup>, 1<sup>st</sup>.<sup>4</sup>", "10³ in 2019², 1st.4"),
        ("<a>about</a><a><b>terms</b></a> <span>Lee</span><span>March</span>", "about terms Lee March"),
        ("<span>spl</span><span>it</span> <b>Mc</b>Coy <a>北京</a><a>大学</a>", "split McCoy 北京大学"),
        ("<h3><button>Why?</button></h3><p>Press <button>Buy</button></p><button>Share</button>", "Why?\n\nPress Buy"),
        ('<div role="dialog">Cookies</div><dialog>Later</dialog><dialog open>Now</dialog>', "Now"),
    ],
)
def test_a_pages_words_are_those_that_a_reader_sees(page, text):
    assert view_of(page, "html", "page").text == text


def test_a_page_is_known_by_its_first_line_whatever_its_name(write):
    path = write("<!DOCTYPE html>\n<style>p {color: red}</style><p>Hello", "saved.txt")
    assert parsuite.read(path).column("form") == ["Hello"]
    assert "DOCTYPE" in parsuite.read(path, input_format="text").column("form")


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("About 10<sup>3</sup> of *them*.", "About 10³ of them."),
        ("It is <del>*not* `ever`</del> good<span hidden>, he lied</span>.", "It is good."),
        ("Fine <style>p {color: red}</style>food, and <b>te</b>a.", "Fine food, and tea."),
        ("Use <del>old</del> or the <del> tag here.", "Use or the tag here."),
        ("See <https://example.org>, or ask <ann@example.org>.", "See https://example.org, or ask ann@example.org."),
        ("A claim.[^1]\n\n[^1]: Ibid.\n\n    And more.", "A claim.\n\nIbid.\n\nAnd more."),
        ('!!! note "Mind"\n\n    Take care.\n\n!!! tip\n    Rest.', "Mind\n\nTake care.\n\nRest."),
        ("---\nNote: prose.\n\nMore prose.\n\n---\nText.", "Note: prose.\n\nMore prose.\n\nText."),
        ("---\ntags:\n- a\nlong title: >\n  Hi there\n---\nText.", "Text."),
        ("??? KEEP IT UP.\n\n!!! wow\n\nYes.", "??? KEEP IT UP.\n\n!!! wow\n\nYes."),
        ("---\n$schema: a\nms.topic: how-to\ntags: [a,\nb]\n---\nText.", "Text."),
        ("The <select> element stays.", "The element stays."),
        ("---\n# a note\n\ntitle: Hi\n---\nText.", "Text."),
        ('+++\ntitle = "Hi"\n+++\nText.', "Text."),
        ("---\n# Heading\n\nSome prose.\n\n---\nText.", "Heading\n\nSome prose.\n\nText."),
    ],
)
def test_markdown_shows_what_a_reader_sees(source, text):
    assert view_of(source, "markdown", "notes.md").text == text


def test_a_page_without_running_text_is_named(cli, model_file, write):
    run = cli("parse", model_file, write("<html><body><pre>Great food.</pre>", "mail.html"))
    assert "mail.html has no running text as html" in run.err


@pytest.mark.parametrize(
    "page", ["<p>One<p hidden><font size=1>no<p>Two", "<table><tr><td>One<tr hidden><td><font>no<tr><td>Two</table>"]
)
def test_what_is_hidden_ends_with_its_element_whatever_was_left_open_in_it(page):
    assert view_of(page, "html", "page.html").text == "One\n\nTwo"


@pytest.mark.parametrize(
    ("cues", "text"),
    [
        (["<v Ann>I think", "<v Ann>that", "<v Bob Ray>no"], "I think that\n\nno"),
        (["Where\n{\\an8}- Home"], "Where\n\nHome"),
        (
            ["hello<00:00:01.000><c> all</c>", "hello all", "hello all\nwe<00:00:02.000><c> cook</c>"],
            "hello all we cook",
        ),
        (["No", "No"], "No No"),
    ],
)
def test_subtitles_part_their_speakers_and_say_a_rolling_line_once(cues, text):
    source = "WEBVTT\n\n" + "".join(f"00:01.000 --> 00:03.000\n{cue}\n\n" for cue in cues)
    assert view_of(source, "subtitles", "a.vtt").text == text


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(("first", "later"), [("> ", "> "), (">> ", "> > "), ("- > ", "  > "), ("> 1. ", ">    ")])
def test_the_marks_of_a_quote_are_no_part_of_the_html_in_it(model, first, later, line_end):
    lines = ["<div", 'class="note">', "Tom saw", "Ann > Lee", "</div>"]
    source = first + (line_end + later).join(lines) + line_end
    parsed = model.segment(source, input_format="markdown")
    assert parsed.column("form") == written(source, parsed) == ["Tom", "saw", "Ann", ">", "Lee"]
