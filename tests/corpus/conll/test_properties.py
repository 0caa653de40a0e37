"""Reading and writing, on generated treebanks and on damaged copies of them."""

from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from parsuite import InputError
from parsuite.corpus.conll.layout import Layout
from parsuite.corpus.conll.reader import read_conll
from parsuite.corpus.conll.tidy import read_tidy
from parsuite.corpus.sentences import format_batches

CHARACTERS = st.characters(exclude_categories=["Cs"], exclude_characters="\t\n\r")
CELLS = st.sampled_from(["_", "#", "a b", "1-2", "a=b=c", "é\u2028"]) | st.text(CHARACTERS, min_size=1, max_size=3)
CELLS = CELLS.filter(lambda cell: cell.strip() and cell == cell.strip(" "))
DAMAGE = st.sampled_from(["", "\t", "\n", "\n\n", " ", "\n \n", "#", "\n#\n", "0", "2", "-", ".", "1-2\t", "9" * 20])


@st.composite
def treebanks(draw):
    text = ""
    for length in draw(st.lists(st.integers(1, 12), min_size=1, max_size=3)):
        a, b, c = (draw(CELLS) for _ in range(3))
        lines, covered = draw(st.lists(CELLS.map("#{}".format), max_size=2)), 0
        for word, kind in enumerate(draw(st.lists(st.integers(0, 5), min_size=length, max_size=length)), 1):
            if kind == 1 and covered < word < length:
                covered = word + 1
                lines.append(f"{word}-{covered}\t{b}\t_\t_\t_\t_\t_\t_\t_\t{c}")
            head = "_" if kind == 2 else kind % word
            lines.append(f"{word}\t{(a, b)[kind % 2]}\t{b}\t{c}\t{a}\t_\t{head}\t{b}\t_\t{c}")
            lines += [f"{word}.1\t{a}\t_\t_\t_\t_\t_\t_\t{b}\t_"] * (kind == 3)
        text += "\n".join(lines) + "\n\n"
    return text


@st.composite
def damaged_treebanks(draw):
    text = draw(treebanks())
    for _ in range(draw(st.integers(1, 2))):
        starts = [at for at in range(len(text)) if text[at - 1] == "\n"] or [0]
        at = draw(st.sampled_from(starts)) + draw(st.integers(0, 4) | st.integers(0, 30))
        text = text[:at] + draw(DAMAGE) + text[at + draw(st.integers(0, 2)) :]
    return text


def findings(text, block=10**6, batch_words=10**6):
    """Return what would be written, each sentence's line, and the faults."""
    blocks = [text[at : at + block] for at in range(0, len(text), block)]
    batches = list(read_conll(blocks, "file", Layout(), batch_words))
    written = "".join(format_batches(each.sentences for each in batches if len(each.sentences)))
    problems = sorted(str(problem) for each in batches for problem in each.problems + each.tree_problems)
    return written, [frame.line for each in batches for frame in each.sentences.frames], problems


@given(text=treebanks(), block=st.integers(5, 200), batch_words=st.integers(1, 20))
def test_a_valid_treebank_comes_back_whole_however_it_is_cut(text, block, batch_words):
    assert read_tidy(text, "file", 1, Layout(), ["form"])
    assert findings(text, block, batch_words) == (text, findings(text)[1], [])


@given(text=damaged_treebanks(), block=st.integers(5, 2_000))
def test_the_quick_reader_agrees_with_the_one_that_goes_line_by_line(text, block):
    with patch("parsuite.corpus.conll.reader.read_tidy", return_value=None):
        expected = findings(text)
    assert findings(text, block) == expected


@given(text=damaged_treebanks())
def test_what_is_written_of_a_damaged_treebank_is_read_without_a_fault(text):
    written = findings(text)[0]
    assert findings(written)[::2] == (written, [])


@pytest.mark.parametrize("block", [7, 10**5])
def test_a_sentence_that_never_ends_is_refused_at_its_first_line(block, monkeypatch):
    monkeypatch.setattr("parsuite.corpus.conll.reader.MAX_SENTENCE_WORDS", 10)
    with pytest.raises(InputError, match="file:3: this sentence has more than"):
        findings("\n\n" + "1\ta\t_\t_\t_\t_\t_\t_\t_\t_\n" * 30, block)
