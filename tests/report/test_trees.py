from xml.etree import ElementTree

import parsuite
from tests.support import conllu

GOLD = conllu("The/DET/2/det cat/NOUN/3/nsubj saw/VERB/0/root us/PRON/3/obj", "# sent_id = last", "Hi/INTJ/0/root")


def texts(svg):
    return [each.text for each in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")]


def test_a_tree_in_the_terminal(cli, write):
    assert cli("show", write(GOLD), "-s", "1").out.split("\n") == [
        "Sentence 1",
        "1    ╭── The  DET   2  det",
        "2  ╭─┴── cat  NOUN  3  nsubj",
        "3  ┼──── saw  VERB  0  root",
        "4  ╰──── us   PRON  3  obj",
        "",
    ]
    assert cli("show", write(GOLD), "-s", "last").out.startswith("Sentence 2: last")
    assert "from 1 to 2" in cli("show", write(GOLD), "-s", "3").err


def test_differences_are_marked(cli, write, tmp_path):
    gold, system = write(GOLD, "gold"), write(GOLD.replace("PRON\t_\t_\t3\tobj", "NOUN\t_\t_\t2\tnmod"), "system")
    marked = cli("show", gold, system, "--errors").out
    assert (marked.count("✗"), marked.endswith("✗ gold: PRON 3 obj\n")) == (1, True)
    assert cli("show", gold, system, "-o", "trees.svg").code == 0
    assert {"nmod", "obj", "PRON"} <= set(texts((tmp_path / "trees.svg").read_text("utf-8")))


def test_other_tokens_are_marked(write):
    system = write(conllu("Thecat/NOUN/2/nsubj saw/VERB/0/root us/PRON/2/obj", "Hi/INTJ/0/root"), "system")
    assert [("✗" in line) for line in parsuite.show(system, gold=write(GOLD)).text.split("\n")[1:4]] == [
        True,
        False,
        False,
    ]


def test_a_sentence_draws_itself_and_its_text_stays_text(model):
    sentence = model.parse([["<b>&", "\x1b[2J"]])[0]
    assert {"<b>&", r"\x1b[2J"} <= set(texts(sentence._repr_svg_()))
    assert "\x1b" not in parsuite.show([sentence]).text
