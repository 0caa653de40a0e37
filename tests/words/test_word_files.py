import gzip
import struct

import pytest

import parsuite
from parsuite import InputError
from parsuite.words.word_files import read_paths, read_vectors

PATHS = "00\tthe\t90\n01\t10\t5\n1\tcafé\t2\n"
VECTORS = "the 0.5 -1 2e-1\n10 1 2 3\ncafé 0 0 1\n"


@pytest.mark.parametrize(
    "content",
    [
        PATHS,
        PATHS.replace("\t", " "),
        "\ufeff" + PATHS.replace("\n", "\t\r\n\r\n"),
        gzip.compress(PATHS.encode(), mtime=0),
        PATHS.encode("utf-16"),
        "1\tcafé\t2\n01\t10\t5\n00\tthe\t90\n11\tthe\t1",
        "00 the\n01 10\n1 café\n",
        "the\t00\n10\t01\ncafé\t1\n",
    ],
)
def test_every_form_of_a_paths_file_reads_the_same(write, content):
    clusters = read_paths(write(content), None)
    assert (clusters.words, clusters.paths.tolist()) == (("the", "10", "café"), ["00", "01", "1"])


@pytest.mark.parametrize(
    "content",
    [
        VECTORS,
        "3 3\n" + VECTORS,
        "3 3\n" + VECTORS.replace("\n", " \r\n"),
        VECTORS.replace(" ", "\t").rstrip(),
        gzip.compress(VECTORS.encode(), mtime=0),
        VECTORS + "the 9 9 9\n",
    ],
)
def test_every_form_of_a_vector_file_reads_the_same(write, content):
    words, vectors = read_vectors(write(content), None)
    assert words == ("the", "10", "café")
    assert vectors.ravel().tolist() == pytest.approx([0.5, -1, 0.2, 1, 2, 3, 0, 0, 1])


def test_a_word_may_hold_spaces(write):
    assert read_vectors(write(". . . 1 1 1\n\xa0 2 2 2\n" + VECTORS), None).words[:2] == (". . .", "\xa0")
    assert read_paths(write("0\tNew York\t3\n1\tto\t2\n"), None).words == ("New York", "to")


def test_a_file_shorter_than_its_header_says_gets_a_warning(write, caplog):
    read_vectors(write("9 3\n" + VECTORS), None)
    assert "cut short" in caplog.text


@pytest.mark.parametrize(
    ("read", "content", "message"),
    [
        (read_paths, "", "is empty"),
        (read_paths, PATHS + "\n2\tto\t1\n", "file.conllu:5: expected a path"),
        (read_paths, VECTORS, ":1: .* --embeddings"),
        (read_vectors, "", "no word vectors"),
        (read_vectors, "Just some text.\nAnd more.\n", "no word vectors"),
        (read_vectors, PATHS, "--clusters"),
        (read_vectors, VECTORS + "to 1 2\n", ":4: expected a word and 3"),
        (read_vectors, VECTORS + "to 0.1 0.2 0.3 0.4\n", ":4: expected a word and 3"),
        (read_vectors, VECTORS + "to 1 nan 2\n", ":4: expected"),
        (read_vectors, b"1 40\nthe " + struct.pack("40f", *range(40)), "binary|not valid"),
    ],
)
def test_a_fault_is_refused_with_its_place(write, read, content, message):
    with pytest.raises(InputError, match=message):
        read(write(content), None)


def test_vectors_of_a_cut_word_and_of_a_byte_order_mark_are_read(write):
    content = "3 2\nnaïve 1 2\n\ufeff 3 4\n".encode() + "слово".encode()[:-1] + b" 5 6\n"
    found = read_vectors(write(content, "words.vec"), None)
    assert (found.words, found.vectors[:, 0].tolist()) == (("naïve", "\ufeff", "слов"), [1, 3, 5])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "words.bin",
            b"2 2\nthe \x00\x00\x80?\x00\x00\x00@\nof \x00\x00@@\x00\x00\x80@\n",
            "binary format of word2vec",
        ),
        ("words.zip", b"PK\x03\x04" + bytes(40), "zip archive"),
        ("words.vec", "naïve 1 2\n".encode("latin-1"), "words.vec:1: .*--encoding"),
    ],
)
def test_other_files_of_vectors_are_named_for_what_they_are(write, name, content, message):
    with pytest.raises(parsuite.InputError, match=message):
        parsuite.train("sample:dev", embeddings=write(content, name))
