"""Plain text as scraping and PDFs leave it, and spellings that a treebank lacks."""

import unicodedata

import pytest

import parsuite
from tests.segment.support import lazy_segmenter, real_sentences, segmented
from tests.support import conllu

FULL_LINE = "We went down to the old hotel by the river, and there the"


def analysis(parsed):
    return [[word[1:8] for word in sentence] for sentence in parsed]


@pytest.mark.parametrize(
    ("untidy", "clean"),
    [
        ("He said it was &#34;smart&#34; &amp;amp; cheap.", 'He said it was "smart" & cheap.'),
        ("The food&nbsp;was cold<br><br/>We left", "The food was cold\n\nWe left"),
        ("AT&T and R&D; not &madeup;", "AT&T and R&D; not &madeup;"),
        (
            "The chil\xaddren were play\xading near the shop\u200b to\u200dday.",
            "The children were playing near the shop today.",
        ),
        ("The ﬁrst ofﬁce ﬂed.", "The first office fled."),
        (f"{FULL_LINE} prefer-\nence was for tea.", f"{FULL_LINE} preference was for tea."),
        (f"{FULL_LINE} good-\r\nfood prize went.", f"{FULL_LINE} good-food prize went."),
        (f"{FULL_LINE} good-\nzorblat prize went.", f"{FULL_LINE} good-zorblat prize went."),
        (f"{FULL_LINE} zorblat-\nfood prize went.", f"{FULL_LINE} zorblat-food prize went."),
        (
            f"{FULL_LINE} ho-\ntel {FULL_LINE.lower()} good-\nliness went.",
            f"{FULL_LINE} hotel {FULL_LINE.lower()} goodliness went.",
        ),
        (f"{FULL_LINE} zor-\nblat was a zor-blat.", f"{FULL_LINE} zor-blat was a zor-blat."),
        (f"{FULL_LINE} anti-\nFrench food was good.", f"{FULL_LINE} anti-French food was good."),
        (f"{FULL_LINE} pre-\nand post-war food was good.", f"{FULL_LINE} pre- and post-war food was good."),
        (f"{FULL_LINE}\n\n  12\n\n\ffood was good.", f"{FULL_LINE} food was good."),
        (f"{FULL_LINE}\n\f- 13 -\n\nfood was good.", f"{FULL_LINE} food was good."),
        (f"{FULL_LINE} prefer-\n\nPage 2 of 9\n\fence was for tea.", f"{FULL_LINE} preference was for tea."),
        ("We paid 12\n\fand left.", "We paid 12 and left."),
    ],
)
def test_untidy_text_gets_the_analysis_of_the_clean_one(model, untidy, clean):
    assert analysis(model.parse_text(untidy)) == analysis(model.parse_text(clean, input_format="text"))


def test_offsets_and_lines_are_those_of_the_users_own_text(model):
    text = f"{FULL_LINE} ﬁne prefer-\n\n7\n\fence &amp; tea.\n\nGo."
    parsed = model.segment(text)
    assert [text[word.start : word.end] for word in parsed[0]][-5:] == [
        "ﬁne",
        "prefer-\n\n7\n\fence",
        "&amp;",
        "tea",
        ".",
    ]
    assert [frame.line for frame in parsed._sentences.frames] == [1, 6]


@pytest.mark.parametrize("word", ["می\u200cروم", "👩\u200d👩\u200d👧", "क्\u200dष"])
def test_a_joiner_that_is_spelling_stays(model, word):
    assert model.segment(f"a {word} b").column("form") == ["a", word, "b"]


def test_one_cell_is_no_evidence_for_another(model):
    broken = f"{FULL_LINE} zor-\nblat went."
    assert "zorblat" in next(model.iter_texts([broken, "A zor-blat."])).column("form")


def test_marks_that_the_treebank_does_not_write_are_kept_but_not_seen(write):
    treebank = conllu("ذهب/VERB/0/root الولد/NOUN/1/nsubj", "galliam/NOUN/2/obj amat/VERB/0/root")
    model = parsuite.train(write(treebank * 20), epochs=2)
    marked, plain = [["ذَهَبَ", "الوَلَدُ"], ["galliām", "amāt"]], [["ذهب", "الولد"], ["galliam", "amat"]]
    parsed = model.parse(marked, confidence=True)
    assert [sentence.forms for sentence in parsed] == marked
    assert [word[2:] for sentence in parsed for word in sentence] == [
        word[2:] for sentence in model.parse(plain, confidence=True) for word in sentence
    ]


def test_arabic_with_its_vowels_is_cut_as_without_them():
    segmenter = lazy_segmenter(real_sentences("ar-pud/ar_pud-ud-test.conllu.gz")).trained
    marked = "ذَهَبَ الوَلَدُ إِلَى المَدْرَسَةِ وَكَتَبَ الدَّرْسَ بِالقَلَمِ."
    words = segmented(segmenter, marked).column("form")
    assert list(map(segmenter.folding.unmarked, words)) == segmented(
        segmenter, segmenter.folding.unmarked(marked)
    ).column("form")
    assert ("وَ" in words, "".join(words)) == (True, unicodedata.normalize("NFC", marked.replace(" ", "")))
