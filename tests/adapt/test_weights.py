import numpy as np
import pytest

import parsuite
from parsuite.adapt.weights.given import given_weights
from parsuite.model.training.data import effective_sample_size
from tests.support import conllu


@pytest.fixture
def source(write):
    return parsuite.read(write("".join(conllu(f"# sent_id = {name}", "x/X") for name in "abc")))._sentences


def test_sentences_like_the_target_weigh_more():
    source, target = parsuite.read("sample:train"), parsuite.read("sample:raw")
    by_domain = np.array(parsuite.weights(source, target=target).weights).reshape(6, 60).mean(axis=1)
    assert "reviews" in source[60 * by_domain.argmax()].comments[1]


def test_effective_sample_size():
    assert effective_sample_size(np.full(8, 0.3)) == pytest.approx(8)
    assert effective_sample_size(np.array([3.0, 1, 0])) == pytest.approx(1.6)


@pytest.mark.parametrize(
    "text",
    [
        "0.5\n1\n2.25\n",
        "0,5\r\n1\r\n\r\n2,25",
        "Weight\n0.5\n1\n2.25\n",
        "sent_id,weight\nc,2.25\na,0.5\nb,1\n",
        "My weights\n\nWEIGHT;Sent_ID\n0,5;a\n1;b\n2,25;c\n",
        ",weight\na,0.5\nb,1\nc,2.25\n",
        ",0.5\nb,1\nc,2.25\n",
        "b\t1\na\t5e-1\nc\t2.25\n",
    ],
)
def test_files_of_weights(write, source, text):
    assert given_weights(write(text, "weights.csv"), source, None, None).tolist() == [0.5, 1, 2.25]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1\n2\n", "2 weights, but there are 3"),
        ("1\n-2\n3\n", ":2: the weight is '-2'"),
        ("1\nnan\n3\n", ":2: the weight is 'nan'"),
        ("1\n2\nthree\n", "'three' is not a number"),
        ("a,\nb,1\nc,2\n", ":1: the weight is ''"),
        ("sent_id,weight\na,\nb,1\nc,2\n", ":2: the weight is ''"),
        ("nan\n1\n3\n", ":1: the weight is 'nan'"),
        ("0\n0\n0\n", "only weights of 0"),
        ("sent_id,weight\na,1\nb,1\nz,1\n", ":4: the sent_id is 'z'"),
    ],
)
def test_bad_weights_are_named(write, source, text, message):
    with pytest.raises(parsuite.InputError, match=message):
        given_weights(write(text, "weights.csv"), source, None, None)


def test_weights_that_were_computed_find_their_sentences_by_id(gold):
    found = parsuite.weights(gold[:3], target="sample:raw")
    assert given_weights(found, gold.select([2, 0, 1])._sentences, None, None).tolist() == [
        found.weights[at] for at in (2, 0, 1)
    ]
    with pytest.raises(parsuite.InputError, match="other sent_ids"):
        given_weights(found, gold[3:6]._sentences, None, None)
