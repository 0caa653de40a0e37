"""What typography settles, whatever the treebank has shown."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.segment.support import lazy_segmenter, real_sentences, segmented, shown


@pytest.mark.parametrize(
    "expected",
    [
        "The bridge opened in spring.[4] ‖ Traffic doubled within a year.[5][6] ‖ It closed.",
        "Sleep improves recall.14 ‖ Later trials agreed.²³ ‖ We did not.",
        "It was so.[citation needed] ‖ Nobody knows why.",
        "We follow Lee et al.[4] in this.",
        "It was **very good.** ‖ Then we left.",
        "The court relied on Harlow v. Benton Mills. ‖ The claim rests on 50 U.S.C. app. § 9 and fails.",
        "The mice lacked vitamin D. ‖ Bone density fell within weeks.",
        "The cells express cyclin E. ‖ The others do not.",
        "We met George W. Bush and J. K. Rowling there.",
        '"Where is the key?" Marta asked. ‖ "In the drawer!" Tom shouted.',
        '"No!" said the old man. ‖ "Stop!" ‖ The man ran.',
        "Steps:\n‖ a) Open the lid.\n‖ b) Pour the water.\n‖ c) Wait.",
        "1.) The first item. ‖ 2.) The second item.",
        "1) Open the lid ‖ 2) Pour the water",
        "We need (a) milk and (b) eggs.",
        "I wondered . . . was it true? ‖ It was over. . . . ‖ Smith left.",
        "Nobody moved. ‖ « Why leave ? » ‖ The man was silent.",
        "गाड़ी आई।‖ हम घर गए।",
    ],
)
def test_sentences_end_where_a_reader_ends_them(model, expected):
    text = expected.replace("‖ ", "")
    assert [sentence.text for sentence in model.segment(text)] == [part.strip() for part in expected.split("‖")]


@pytest.mark.parametrize(
    ("text", "token"),
    [
        ("See https://example.org/wiki/Mole_(animal).", "https://example.org/wiki/Mole_(animal)"),
        ("See it (at www.example.org/a_b), now.", "www.example.org/a_b"),
        ("See example.co.uk today.", "example.co.uk"),
        ("Write to ann.lee@mail.example.ac.jp.", "ann.lee@mail.example.ac.jp"),
        ("See doi:10.1016/j.cell.2009.01.002, too.", "doi:10.1016/j.cell.2009.01.002"),
        ("It ends on 2024-03-01, at noon.", "2024-03-01"),
        ("About 10¹² cells grew.", "¹²"),
        ("I told _her_ that.", "her"),
        ("This is **very** good.", "very"),
        ("Sleep improves recall.14 Later trials agreed.", "recall"),
    ],
)
def test_addresses_are_whole_and_marks_are_split_off(model, text, token):
    assert token in model.segment(text).column("form")


@pytest.mark.parametrize(
    ("after", "count"),
    [("The food was cold", 2), ("We will come again", 2), ("Good Hope Road", 1), ("and the old town", 1)],
)
def test_a_full_line_ends_its_sentence_before_a_common_word_with_a_capital(model, after, count):
    assert len(model.segment(f"It is a nice hotel with a good view of the river\n{after}")) == count


def test_a_long_punctuated_sentence_is_cut_only_above_300_words_and_the_message_is_true(model, caplog):
    def clauses(count):
        return model.segment("she opened the door, and he closed it, " * count + "twice.")

    assert (len(clauses(37)), caplog.text) == (1, "")
    assert len(clauses(60)) > 1
    assert "a sentence of 602 tokens is cut into shorter ones" in caplog.text
    assert "punctuation" not in caplog.text


@pytest.mark.parametrize(
    ("file", "text", "expected"),
    [
        (
            "sequoia/fr_sequoia-ud-train",
            "Viendra-t-elle demain ? Avez-vous peut-être un rendez-vous ?",
            "Viendra -t-elle demain ? ‖ Avez -vous peut-être un rendez-vous ?",
        ),
        (
            "es-gsd/es_gsd-ud-dev",
            "Vamos a venderlas. Está leyéndolo en las escuelas.",
            "Vamos a vender las . ‖ Está leyendo lo en las escuelas .",
        ),
        ("hi-pud/hi_pud-ud-test", "गाड़ी देर से आई. हम घर गए।खाना ठंडा था.", "गाड़ी देर से आई . ‖ हम घर गए । ‖ खाना ठंडा था ."),
        ("vtb/vi_vtb-ud-train", "Học sinh ở thành\nphố, và gia đình.", "Học~sinh ở thành~phố , và gia~đình ."),
    ],
)
@pytest.mark.slow
def test_other_languages_are_cut_as_their_treebanks_do(file, text, expected):
    segmenter = lazy_segmenter(real_sentences(f"{file}.conllu.gz")).trained
    assert shown(segmented(segmenter, text)) == expected


MARKED = st.lists(
    st.sampled_from(
        [*'.?"«»()[]_*। \n', " ", ". ", "a)", "b)", "1.", "D", "v", "The", "go on", "x.org", "we don't", "4"]
    ),
    min_size=1,
    max_size=30,
).map("".join)


@given(texts=st.lists(MARKED, min_size=2, max_size=4))
def test_a_text_is_cut_the_same_alone_and_among_others_and_offsets_cut_its_tokens(model, texts):
    for text, among_others in zip(texts, model.iter_texts(texts), strict=True):
        assert shown(among_others) == shown(model.segment(text))
        cut = [text[word.start : word.end] for sentence in among_others for word in sentence]
        assert cut == among_others.column("form")
        assert "".join(cut) == "".join(text.split())
