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


def test_noun_chunks_are_the_sentences_noun_phrases(nlp, model, gold):
    texts = [sentence.text for sentence in gold] + TEXTS
    spans = [[(chunk.start_char, chunk.end_char) for chunk in doc.noun_chunks] for doc in nlp.pipe(texts)]
    phrases = [
        [phrase for sentence in parsed for phrase in sentence.noun_phrases] for parsed in model.iter_texts(texts)
    ]
    assert spans == [[(phrase.start, phrase.end) for phrase in some] for some in phrases]
    assert sum(map(len, spans)) > len(gold)
    assert [chunk.text for chunk in list(nlp(TEXTS[0]).sents)[1].noun_chunks] == ["It"]


def test_make_doc_cuts_as_the_pipeline_does(nlp):
    text = "The non-profit sent an e-mail about COVID-19."
    matcher = spacy.matcher.PhraseMatcher(nlp.vocab)
    matcher.add("terms", list(nlp.tokenizer.pipe(["non-profit", "e-mail"])))
    assert [span.text for span in matcher(nlp(text), as_spans=True)] == ["non-profit", "e-mail"]
    assert [token.text for token in nlp.make_doc(text)] == [token.text for token in nlp(text)]


def test_a_doc_keeps_its_own_tokens_and_annotation(nlp, model):
    words = ["The", "well-known", "baker", "left", "New York", ".", "We", "stayed", "."]
    doc = spacy.tokens.Doc(nlp.vocab, words=words, ents=["O"] * 4 + ["B-GPE"] + ["O"] * 4)
    doc.cats["news"], doc.spans["who"] = 1.0, [doc[:3]]
    assert nlp(doc) is doc
    assert [token.text for token in doc] == words
    assert (doc.ents[0].text, doc.cats, doc.spans["who"][0].text) == ("New York", {"news": 1.0}, "The well-known baker")
    assert [token.pos_ for token in doc] == model.parse([words[:6], words[6:]]).column("upos")
    assert [len(sentence) for sentence in doc.sents] == [6, 3]
    whole = spacy.tokens.Doc(nlp.vocab, words=words, sent_starts=[True] + [False] * 8)
    assert len(list(nlp(whole).sents)) == 1


@pytest.mark.parametrize("text", ["", " ", "\u0b47\u0b3e\u1161 -", "\ufeffa \x1e b\x00"])
def test_odd_texts_raise_nothing(nlp, text):
    doc = nlp(text)
    assert doc.text == text
    assert all(chunk.text in text for chunk in doc.noun_chunks)


def test_spacys_own_components_work_around_it(model):
    nlp = parsuite.to_spacy(model, language="en")
    nlp.add_pipe("entity_ruler", first=True).add_patterns([{"label": "FOOD", "pattern": "the soup"}])
    nlp.add_pipe("merge_noun_chunks")
    assert nlp.analyze_pipes()["problems"]["merge_noun_chunks"] == []
    doc = nlp(TEXTS[0])
    assert [entity.text for entity in doc.ents] == ["the soup"]
    assert "the soup" in [token.text for token in doc]
    assert [chunk.text for chunk in doc.noun_chunks] == ["We", "the soup", "It"]
