import numpy as np

import parsuite
from parsuite.adapt.tag_network import train_network
from parsuite.corpus.column import Column
from parsuite.model.prediction import Prediction
from parsuite.words.embeddings import count_embeddings


def test_the_network_overrules_a_tagger_only_where_that_is_in_doubt(gold):
    treebank, text = parsuite.read("sample:train")._sentences, gold._sentences
    embeddings, _ = count_embeddings(treebank["form"], treebank.offsets, dimensions=8, min_count=2, seed=0)
    network = train_network(treebank, np.ones(len(treebank), np.float32), embeddings, 0)

    def corrected(tag, margin):
        every = np.ones(text.word_count)
        guess = Prediction({"upos": Column.of([tag] * text.word_count)}, None, {}, {"upos": margin * every})
        return np.array(network.corrected(text, [guess]).tolist())

    assert np.mean(corrected("NOUN", 0.01) == gold.column("upos")) > 0.85
    assert np.mean(corrected("NOUN", 5) == "NOUN") > 0.95
    assert set(corrected("UNSEEN", 0.01)) == {"UNSEEN"}
    assert train_network(treebank.without(["upos"]), np.ones(len(treebank), np.float32), embeddings, 0) is None
