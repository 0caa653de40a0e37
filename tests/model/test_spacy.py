import io

import pytest

import parsuite
from tests.support import conllu

spacy = pytest.importorskip("spacy")

TEXTS = ["We didn't like the soup. It was cold.", "", " \n", "  Cafe\u0301\r\n\r\nopen  late\t👍🏽 ", "One"]


@pytest.fixture(scope="module")
def nlp(model):
    return parsuite.to_spacy(model)


def described(doc):
    return [(each.text, each.lemma_, each.pos_, each.tag_, str(each.morph), each.dep_, each.head.i) for each in doc]


def test_a_doc_has_its_text_and_the_models_parse(nlp, model):
    docs = list(nlp.pipe(TEXTS))
    assert [doc.text for doc in docs] == TEXTS
    assert list(map(described, docs)) == [described(nlp(text)) for text in TEXTS]
    for doc, parsed in zip(docs, model.iter_texts(TEXTS), strict=True):
        words = [word for sentence in parsed for word in sentence]
        assert [(each.idx, each.pos_, each.dep_.lower(), each.head.idx) for each in doc if not each.is_space] == [
            (word.start, word.upos, word.deprel, (word.parent or word).start) for word in words
        ]
        assert not words or len(list(doc.sents)) == len(parsed)
    assert [context for _, context in nlp.pipe(zip(TEXTS, range(5), strict=True), as_tuples=True)] == [0, 1, 2, 3, 4]


def test_the_matcher_and_displacy_work(nlp):
    doc, matcher = nlp(TEXTS[0]), spacy.matcher.DependencyMatcher(nlp.vocab)
    subject = {"LEFT_ID": "root", "REL_OP": ">", "RIGHT_ID": "subject", "RIGHT_ATTRS": {"DEP": "nsubj"}}
    matcher.add("clause", [[{"RIGHT_ID": "root", "RIGHT_ATTRS": {"DEP": "ROOT"}}, subject]])
    assert [doc[words[1]].text for _, words in matcher(doc)] == ["We", "It"]
    (phrases := spacy.matcher.PhraseMatcher(nlp.vocab)).add("food", [nlp.make_doc("the soup")])
    assert len(phrases(doc)) == 1
    assert ">nsubj<" in spacy.displacy.render(doc, jupyter=False)


def test_a_language_brings_its_stop_words(model):
    assert [token.is_stop for token in parsuite.to_spacy(model, language="en")("the soup")] == [True, False]


def test_a_pipeline_is_saved_and_loaded(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    assert described(spacy.load(tmp_path)(TEXTS[0])) == described(nlp(TEXTS[0]))


def test_words_that_a_token_does_not_spell_are_one_token():
    rows = "1-2\tzum" + "\t_" * 8 + "\n" + conllu("zu/ADP/3/case dem/DET/3/det Zug/NOUN/0/root")
    doc = parsuite.to_spacy(parsuite.train(io.StringIO(rows * 5)))("zum Zug")
    assert [(each.text, each.dep_, each.head.i) for each in doc] == [("zum", "case", 1), ("Zug", "ROOT", 1)]
