import numpy as np

import parsuite
from parsuite.corpus.corpus import Corpus
from parsuite.corpus.reading import Reader
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.text.composition import composed
from parsuite.learn.hyperparameters import Hyperparameters
from parsuite.segment.training import LazySegmenter
from tests.support import real_file

PARAMS = Hyperparameters(epochs=8, rate=0.3, dropout=0.1)


def sentences_in(source):
    return parsuite.read(source)._sentences


def real_sentences(relative, words=20_000):
    sentences = sentences_in(real_file(relative))
    return sentences.select(np.flatnonzero(sentences.offsets[1:] < words))


def lazy_segmenter(treebank):
    return LazySegmenter(treebank, "learnt", PARAMS)


def segmented(segmenter, text):
    reader = Reader("text", segmenter=segmenter)
    return Corpus(Sentences.join(list(reader.segmented(reader.pieces_of_string(text)))))


def shown(corpus):
    return " ‖ ".join(" ".join(form.replace(" ", "~") for form in sentence.forms) for sentence in corpus)


def assert_cut_whole_and_alike_among_others(model, text, before):
    alone = model.segment(text, input_format="text")
    _, among_others, _ = model.iter_texts([before, text, "and more"], input_format="text")
    assert shown(alone) == shown(among_others)
    assert "".join("".join(sentence.text.split()) for sentence in alone) == "".join(composed(text).split())
