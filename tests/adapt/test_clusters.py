import numpy as np
import pytest

import parsuite
from parsuite.corpus.column import Column
from parsuite.words.clusters import Clusters
from tests.support import conllu

RANDOM = np.random.default_rng(0)
WORDS = ["".join(RANDOM.choice(list("abcdefghijklmnopqrstuvwxyz"), 6)) for _ in range(120)]
NOUNS, VERBS = WORDS[:60], WORDS[60:]
TEXT = [["the", RANDOM.choice(NOUNS), "will", RANDOM.choice(VERBS), "soon"] for _ in range(1500)]


@pytest.fixture(scope="module")
def clusters():
    return parsuite.clusters(TEXT, size=4, dimensions=8)


def test_words_with_the_same_neighbours_come_together(clusters):
    assert not {clusters.path_of(word) for word in NOUNS} & {clusters.path_of(word) for word in VERBS}
    assert set(clusters.neighbours(NOUNS[0].upper(), 20)) <= set(NOUNS[1:])
    assert (clusters.path_of("unseen"), clusters.neighbours("unseen")) == (None, [])


def test_a_cut_splits_the_fullest_group_first():
    clusters = Clusters(tuple("abcde"), Column.of(["0", "100", "101", "101", "11"]))
    groups = [Column.of(list(map(str, clusters.cut(size)))).codes.tolist() for size in (1, 2, 3, 9)]
    assert groups == [[0, 0, 0, 0, 0], [0, 1, 1, 1, 1], [0, 1, 1, 1, 2], [0, 1, 2, 2, 3]]


@pytest.mark.parametrize("way", ["object", "file", "paths", "vectors", "text"])
def test_unseen_words_are_tagged_and_attached_by_their_clusters(way, clusters, write, tmp_path):
    """The words stand alone, so only raw text tells a noun from a verb. The model must not need its files later."""

    def treebank(some):
        nouns = [f"{word}/NOUN/2/nsubj go/X/0/root" for word in NOUNS[some]]
        verbs = [f"{word}/VERB/0/root go/X/1/xcomp" for word in VERBS[some]]
        return parsuite.read(write(conllu(*(each for pair in zip(nouns, verbs, strict=True) for each in pair))))

    file = tmp_path / "words"
    {"paths": clusters.save_paths, "vectors": clusters.save_vectors}.get(way, clusters.save)(file)
    options = {"object": {"clusters": clusters}, "vectors": {"embeddings": file}, "text": {"text": TEXT}}
    parsuite.train(treebank(slice(40)), **options.get(way, {"clusters": file})).save(tmp_path / "model")
    file.unlink()
    scores = parsuite.evaluate(treebank(slice(40, 60)), model=parsuite.load(tmp_path / "model")).overall
    assert min(scores.upos, scores.las) > 95
    if way == "object":
        assert parsuite.evaluate(treebank(slice(40, 60)), model=parsuite.train(treebank(slice(40)))).overall.las < 80


def test_every_part_has_templates_over_the_clusters(clusters):
    pipeline = parsuite.train(
        parsuite.read("sample:dev")[:12], clusters=clusters, parser="stacked", epochs=1
    )._trained.predictor
    parser = pipeline.parser
    parts = [pipeline.tagger.layers[0].model, parser.pruner, parser.transitions, parser.labeller.model]
    assert all("class" in " ".join(each.templates) for each in parts)
    assert "class" in " ".join(parser.search.templates["arcs"])


def test_the_command_writes_three_files_that_one_seed_fixes(cli, tmp_path):
    report = cli(
        "clusters", "sample:raw", "sample:train", "-o", "a", "--paths", "p", "--vectors", "v", "--format", "json"
    )
    loaded = parsuite.load_clusters("a")
    assert report.json["words"] == len(loaded.words) == len((tmp_path / "p").read_text("utf-8").splitlines())
    assert (tmp_path / "v").read_text("utf-8").startswith(f"{len(loaded.words)} 64\n")
    assert "the commonest" in cli("clusters", "sample:raw", "sample:train", "-o", "b", "--jobs", 1).out
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


def test_a_model_and_clusters_are_not_taken_for_each_other(cli, clusters, model_file):
    clusters.save("words")
    assert "is not a parsuite model" in cli("parse", "words", "sample:raw").err
    assert "in 4 clusters" in cli("info", "words").out
    assert "is not a parsuite file of clusters" in cli("train", "sample:dev", "--clusters", model_file).err


def test_too_little_text_and_clusters_of_another_language_are_reported(clusters, caplog):
    with pytest.raises(parsuite.InputError, match="need more text"):
        parsuite.clusters([["one", "word", "each"]])
    parsuite.train(parsuite.read("sample:dev")[:5], clusters=clusters, parser="none")
    assert "Check their language" in caplog.text
