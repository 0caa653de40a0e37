import re
import textwrap
import unicodedata
from collections import Counter

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import parsuite
from parsuite.corpus.reading import Reader
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.text.multiword import Expander, Expansion
from parsuite.corpus.text.rules import Rules
from parsuite.corpus.text.segmenter import AdaptedSegmenter
from parsuite.corpus.view.debris import without_debris
from tests.support import assert_valid, conllu

AWKWARD = (
    "  \tCafe\u0301\u00a0au lait\x00, don’t \x1b[1m👩\u200d👩\u200d👧 🇭🇺!\u2028# _ http://a.example/x?y=1|2.\x0c\n\n\n"
    "你好。世界！ नमस्ते दुनिया। \u0301x SpaceAfter=No I'm can't"
)
PIECES = st.sampled_from(
    ["don't", "It's", ". ", "\n", "\n\n", " ", "A", "b", "?!", '"', "\u0301", "\u200d", "_", "1.5"]
)
TEXTS = st.lists(
    PIECES | st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\r\ufeff"), max_size=4)
).map("".join)


def by_rules(text, rules=None, input_format="text"):
    reader = Reader(input_format, segmenter=AdaptedSegmenter(rules or Rules()))
    return parsuite.Corpus(Sentences.join(list(reader.segmented(reader.pieces_of_string(text)))))


def spaced(corpus):
    return [" ".join(sentence.forms) for sentence in corpus]


def rebuilt(corpus):
    def spaces(misc, key):
        found = re.search(rf"{key}=([^|]*)", misc)
        return found and found[1].replace(r"\s", " ").encode().decode("unicode_escape")

    text, covered = "", 0
    for line in corpus.to_conllu().split("\n"):
        if not line or line[0] == "#":
            covered = 0
            continue
        name, form, *_, misc = line.split("\t")
        if int(name.partition("-")[0]) > covered:
            text += spaces(misc, "SpacesBefore") or ""
            text += form + ("" if "SpaceAfter=No" in misc else spaces(misc, "SpacesAfter") or " ")
            covered = int(name.rpartition("-")[2])
    return text


@example(text="  Don't go", input_format="text")
@given(text=TEXTS, input_format=st.sampled_from(["text", "lines"]))
def test_no_text_loses_a_character(model, text, input_format):
    if input_format == "lines":  # it is read without its debris
        view = without_debris(text, None, has_markup=True, has_lines=False)
        text = view.text if view else text
    expected = unicodedata.normalize("NFC", text) if text.strip() else ""
    for corpus in (model.segment(text, input_format=input_format), by_rules(text, input_format=input_format)):
        assert rebuilt(corpus) == (expected if expected[-1:].isspace() or not expected else expected + " ")
        assert all(len(sentence) for sentence in corpus)


def test_awkward_text_gives_valid_output(model, write, tmp_path):
    model.parse_file(
        [write(AWKWARD, "a b.txt"), write(AWKWARD, "more/c.txt")], tmp_path / "out.conllu", confidence=True
    )
    assert_valid(tmp_path / "out.conllu")
    output = (tmp_path / "out.conllu").read_text("utf-8")
    assert re.findall("# newdoc.*", output) == ["# newdoc id = a_b.txt", "# newdoc id = more/c.txt"]
    assert output.count("# newpar") == 4


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Dr. J. Smith paid $1,200.50 in the U.S. today. Wow!!",
            ["Dr. J. Smith paid $ 1,200.50 in the U.S. today .", "Wow !!"],
        ),
        ('"Why?" she asked. (No idea.) Fine.', ['" Why ? " she asked .', "( No idea . )", "Fine ."]),
        (
            "See https://a.example/b?c=1, or mail me@a.example :)",
            ["See https://a.example/b?c=1 , or mail me@a.example :)"],
        ),
        ("great food. slow service... but ok", ["great food .", "slow service ... but ok"]),
        ("the  soup   was cold .  we left .", ["the soup was cold .", "we left ."]),
        ("你好。世界", ["你 好 。", "世 界"]),
        ("नमस्ते दुनिया। ठीक", ["नमस्ते दुनिया ।", "ठीक"]),
        ("Hi 👩\u200d👩\u200d👧👍🏽", ["Hi 👩\u200d👩\u200d👧 👍🏽"]),
        ("1. Buy milk\n2. Call Bob\n", ["1 . Buy milk", "2 . Call Bob"]),
        ("- milk\n- eggs\n- bread", ["- milk", "- eggs", "- bread"]),
        ("Bob Jones\nSales Manager\n555-0100", ["Bob Jones", "Sales Manager", "555-0100"]),
        (
            "From: Ann Smith of the sales department\nTo: the whole of the office staff",
            ["From : Ann Smith of the sales department", "To : the whole of the office staff"],
        ),
        ("A title\n\nSome text", ["A title", "Some text"]),
        (
            "Hi Ann\nThe meeting has been moved to the big room on\nFriday.\nBob",
            ["Hi Ann", "The meeting has been moved to the big room on Friday .", "Bob"],
        ),
        ("The soup was\ncold. We\nleft.", ["The soup was cold .", "We left ."]),
        (
            "ok\nsee you at the station at noon then\nsure\nbye\nwait",
            ["ok", "see you at the station at noon then", "sure", "bye", "wait"],
        ),
    ],
)
def test_the_rules(text, expected):
    assert spaced(by_rules(text)) == expected


@pytest.mark.parametrize("width", [40, 60, 72, 100])
def test_wrapping_changes_nothing(model, gold, width):
    paragraph = " ".join(sentence.comments[-1].partition("= ")[2] for sentence in gold)
    wrapped = textwrap.fill(paragraph, width, break_on_hyphens=False)
    assert spaced(model.segment(wrapped)) == spaced(model.segment(paragraph))


def test_a_line_can_be_declared_a_sentence(model):
    assert spaced(model.segment("One. Two\nand three\n", input_format="lines")) == ["One . Two", "and three"]


@pytest.mark.parametrize("separator", [" ", "\n", "\n\n"])
def test_blocks_may_end_anywhere(monkeypatch, separator):
    text = separator.join(f"Dr. Who saw cafe\u0301 number {number} today." for number in range(100, 300))
    whole = by_rules(text).to_conllu()
    monkeypatch.setattr("parsuite.corpus.text.pieces._PIECE_CHARACTERS", 101)
    assert by_rules(text).to_conllu() == whole


def test_a_transcript_is_cut_with_one_warning(cli, model_file, write, tmp_path):
    run = cli("tag", model_file, write("and so we went on " * 10_000, "talk.txt"), "-o", "out.conllu")
    lengths = [len(sentence) for sentence in parsuite.read(tmp_path / "out.conllu")]
    assert (sum(lengths), run.err.count("Warning")) == (50_000, 1)
    assert max(lengths) <= 80


@pytest.mark.parametrize("unit", ["x", "x-", "a."])
def test_tokens_are_bounded_too(unit):
    forms = by_rules(unit * 300_000).column("form")
    assert "".join(forms) == unit * 300_000
    assert max(map(len, forms)) <= 4_000


def test_a_treebank_without_spaces_lends_its_clitics_and_abbreviations(write):
    treebank = parsuite.read(write(conllu("We do n't see l' ami of Fig. 2 's") * 2))
    found = by_rules("They didn't see l'eau in Fig. 3's.", Rules.of(treebank._sentences))
    assert spaced(found) == ["They did n't see l' eau in Fig. 3 's ."]
    assert rebuilt(found) == "They didn't see l'eau in Fig. 3's. "


def test_expansions_carry_over_to_new_tokens():
    seen = {
        "do": "de o",
        "lava-se": "lava se",
        "fala-se": "fala se",
        "walbayt": "w albayt",
        "walkitab": "w alkitab",
        "wall": "wall",
    }
    expander = Expander.of(Counter((token, Expansion(tuple(words.split()))) for token, words in seen.items()))
    expanded = {
        token: (expander.expand(token) or [None])[0] for token in ("Do", "DO", "Vende-se", "walqalam", "wall", "casa")
    }
    assert expanded == {
        **{"Do": ("De", "o"), "DO": ("DE", "O"), "Vende-se": ("Vende", "se")},
        **{"walqalam": None, "wall": None, "casa": None},
    }


def test_rules_expand_a_token_only_if_it_mostly_was(write):
    split = "1-2\tits" + "\t_" * 8 + "\n" + conllu("it s")
    for whole, expected in ((5, ["its dog"]), (1, ["it s dog"])):
        treebank = parsuite.read(write(conllu("its dog") * whole + split * 2))._sentences
        assert spaced(by_rules("its dog", Rules.of(treebank))) == expected


def test_a_table_is_not_silently_taken_for_a_treebank(cli, model_file, write):
    rows = "1\tapple\t3\n2\tpear\t4\n"
    run = cli("tag", model_file, write(rows))
    assert "read as running text. If it is CoNLL, pass --input-format conllu" in run.err
    assert [line.split("\t")[1] for line in run.out.splitlines() if "\t" in line] == rows.split()
    assert parsuite.read(write("id\tname\tprice\n" + rows)).word_count == 9


def test_a_small_treebank_does_not_unlearn_the_rules(model):
    assert spaced(model.segment("I met Mr. Smith at www.a.example, twice.")) == [
        "I met Mr. Smith at www.a.example , twice ."
    ]


WRAPPED = "今天早上我們在公園裡散步時看見2020朵“美麗”的花和綠色的樹木"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("• Bread\n• Two lemons\n▪ Oil", ["• Bread", "• Two lemons", "▪ Oil"]),
        ("To 🇵🇹🇪🇸🇫🇷 soon", ["To 🇵🇹 🇪🇸 🇫🇷 soon"]),
        ("See Fig. 3 and Sgt. Lee (feat. Ann Quill).", ["See Fig. 3 and Sgt. Lee ( feat. Ann Quill ) ."]),
        ("I ate a fig. Hmm. It was good.", ["I ate a fig .", "Hmm .", "It was good ."]),
        ("Dat wist ik al. Peter kwam.", ["Dat wist ik al .", "Peter kwam ."]),
        ("I love art. 20 came.", ["I love art .", "20 came ."]),
        ("Obst, z. B. Äpfel.", ["Obst , z. B. Äpfel ."]),
        ("Äpfel, Birnen usw. und z.B. Käse.", ["Äpfel , Birnen usw. und z.B. Käse ."]),
    ],
)
def test_lists_flags_and_abbreviations_by_rule(text, expected):
    assert spaced(by_rules(text)) == expected


def test_a_wrap_is_no_space_in_a_script_without_spaces(write):
    text = "標題\n" + "\n".join(textwrap.wrap(WRAPPED, 16)) + "。\n\n好。"
    corpus = parsuite.read(write(text))
    assert "".join(rebuilt(corpus).split(" ")) == f"標題\n{WRAPPED}。\n\n好。"
    assert corpus._sentences.frames[-1].line == 5


def test_wraps_do_not_depend_on_where_a_chunk_ends(monkeypatch):
    text = "\n".join(textwrap.wrap((WRAPPED + "。") * 60, 23))
    whole = by_rules(text).to_conllu()
    monkeypatch.setattr("parsuite.corpus.text.pieces._PIECE_CHARACTERS", 300)
    assert by_rules(text).to_conllu() == whole


def test_a_letter_that_lowers_to_two_is_cut_in_the_right_place():
    expander = Expander.listing({}, {"'s": Expansion(("", "'s"))}, {})
    assert expander.expand("İstanbul's").words == ("İstanbul", "'s")


def test_a_rare_slip_does_not_split_a_common_word():
    uses = {("cats", Expansion(("cats",))): 20, ("Cats", Expansion(("Cat", "s"))): 1}
    assert Expander.of(uses).expand("Cats") is None


def test_one_clitic_after_a_hyphen_is_enough():
    expander = Expander.of({("vê-la", Expansion(("vê", "la"))): 1, ("vila", Expansion(("vila",))): 3})
    assert expander.expand("conhecê-la").words == ("conhecê", "la")


def test_given_tokens_become_valid_forms(model, tmp_path):
    parsed = model.parse([["Cafe\u0301", " au ", "New  York"]])
    assert parsed[0].forms == ["Café", "au", "New York"]
    parsed.write(tmp_path / "out")
    assert_valid(tmp_path / "out")


@pytest.mark.parametrize(
    ("text", "kind"),
    [(" " * 600_000 + "a, b" + " " * 600_000 + "c", "text"), ("abcdefghijklmnopqrst " * 70_000, "tokens")],
    ids=["spaces", "text"],
)
def test_whatever_is_written_can_be_read(model, tmp_path, text, kind):
    corpus = model.segment(text, input_format=kind)
    corpus.write(tmp_path / "out")
    assert parsuite.read(tmp_path / "out").to_conllu() == corpus.to_conllu()


@pytest.mark.parametrize("order", [1, -1])
def test_text_beside_a_treebank_gets_ids_of_its_own(write, order):
    treebank = write(conllu("# sent_id = 2", "a", "# sent_id = 3", "b"))
    for other in (treebank, parsuite.read(treebank)):
        corpus = parsuite.read([other, write("One. Two. Three.", "more/notes.txt")][::order])
        assert len({line for each in corpus for line in each.comments if "sent_id" in line}) == 5
