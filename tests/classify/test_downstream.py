import pytest

import parsuite
from parsuite import classify
from parsuite.classify import Document
from tests.support import conllu

GOLD = "cats/NOUN/3/nsubj will/AUX/3/aux chase/VERB/0/root mice/NOUN/3/obj"
OUTPUTS = {
    "right": GOLD,
    "aux wrong": GOLD.replace("3/aux", "1/aux"),
    "object wrong": GOLD.replace("obj", "obl").replace("3/aux", "1/aux"),
    "other scheme": "cats/NOUN/2/SBJ will/AUX/0/ROOT chase/VERB/2/VC mice/NOUN/3/OBJ",
}


def test_triples_are_scored_in_any_scheme_and_correlated_with_las(write):
    files = {name: write(conllu(text), name) for name, text in OUTPUTS.items()}
    result = classify.downstream(files["right"], files, schemes={"other scheme": files["other scheme"]})
    las, triples = ([each[key] for each in result.parsers.values()] for key in ("las", "triples"))
    assert (las, triples) == ([100, 75, 50, 100], [100, 100, pytest.approx(200 / 3), 100])
    assert result.correlations["triples"].pearson == pytest.approx(parsuite.stats.pearson(las, triples).r)


def test_trees_tell_apart_documents_with_the_same_words(write):
    treebank = write(
        conllu(
            *(f"{a}/NOUN/2/nsubj bite/VERB/0/root {b}/NOUN/2/obj" for a, b in 9 * [("men", "dogs"), ("dogs", "men")])
        )
    )
    documents = [Document("men bite dogs", "news"), Document("dogs bite men", "none")]
    result = classify.downstream(treebank, {"ours": parsuite.train(treebank)}, train=documents, test=documents)
    assert (result.parsers["ours"]["classification"], result.without_trees["classification"]) == (100, 50)


def test_a_function_as_a_parser_sees_no_annotation(gold, model):
    seen = []
    classify.downstream(gold, {"spy": lambda corpus: seen.append(set(corpus.column("head"))) or model.parse(corpus)})
    assert seen == [{"_"}, {"_"}]


def test_a_task_plugs_in_from_the_command_line(cli, write, model_file):
    write(
        "import parsuite\ndef roots(parse): return parse(parsuite.read('sample:dev')).column('head').count('0')",
        "own.py",
    )
    run = cli("classify", "downstream", "sample:test", model_file, "--task", "own:roots", "--format", "json")
    assert run.json["parsers"]["sample"]["own:roots"] == len(parsuite.read("sample:dev"))
    assert "lacks the sentence" in cli("classify", "downstream", "sample:test", "sample:dev").err
    assert cli("classify", "downstream", "sample:test", model_file, "--task", "own:none").code == 2
