from pathlib import Path

import numpy as np
import pytest
import torch
from torch.nn import functional

import parsuite
from parsuite.adapt.teacher import text as teaching_text
from parsuite.model.prediction import Request
from parsuite.neural import learner
from parsuite.neural.integer.matrix import ZERO
from parsuite.neural.loss import Imitation
from parsuite.neural.network import lstm, training, twin
from parsuite.neural.network.architecture import Architecture
from parsuite.neural.network.lexicon import keys_of
from parsuite.neural.scorer import Scorer
from parsuite.segment.learnt import LearntSegmenter
from parsuite.segment.learnt_training import TaughtText
from parsuite.segment.running_text import transcript_of
from parsuite.segment.sentences import network_training as sentence_network_training
from parsuite.segment.sentences.network_training import SentenceLesson
from tests.mishaps import EXIT_CODES, at_message
from tests.segment.support import lazy_segmenter, sentences_in
from tests.support import conllu, crossing_pairs

FEW = parsuite.read("sample:train")[::6]
# No width is a multiple of what the kernels take at once.
ODD = Architecture(layers=2, input_width=45, state_width=37, arc_width=35, label_width=21)


@pytest.fixture(scope="module", autouse=True)
def small_networks():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("parsuite.model.kinds.network_training.USUAL", ODD)
        patch.setattr(teaching_text, "_MOST_TARGET_COPIES", 1)
        patch.setattr(teaching_text, "_MOST_TREEBANK_COPIES", 1)
        yield


def train(treebank, **options):
    return parsuite.train(treebank, **{"kind": "network", "jobs": 1, **options})


@pytest.fixture(scope="module")
def network():
    return train("sample:train", epochs=20)


def test_it_learns_every_column_and_knows_how_sure_it_is(network, gold):
    parsed = network.parse(gold, confidence=True)
    scores = parsuite.evaluate(gold, parsed).overall
    assert min(scores.upos, scores.xpos, scores.ufeats, scores.lemmas) > 70
    assert scores.las > 45
    confidence = np.mean([word.confidence["arc"] for each in parsed for word in each])
    assert confidence == pytest.approx(scores.las / 100, abs=0.1)


def test_the_kernels_give_what_the_pytorch_twin_does(network, gold):
    stored, packed = network._trained.predictor.network, network._trained.predictor._inference._packed
    sentences = gold._sentences.select(np.argsort(-gold._sentences.lengths))
    rows, offsets = stored.lexicon.rows(keys_of(tuple(sentences.strings("form")))), sentences.offsets
    weights = {name: torch.tensor(each.floats()) for name, each in stored.weights.items()}
    words = twin.word_vectors(stored.architecture, weights, twin.summed_rows(weights["table"], rows), offsets)

    batch = lstm.Batch(rows, len(rows) // 3, np.arange(len(rows)), offsets)
    values, scales = (array[1:] for array in lstm.word_vectors(packed.table, packed.lstms, packed.root, batch))
    vectors = (values[:, : words.shape[1]].astype(int) - ZERO) * scales[:, None]
    assert np.sqrt(np.mean((vectors - words.numpy()) ** 2)) < 0.05  # where the vectors' own is 1

    _, tagging, parse = network._trained.predictor.analyse(sentences, Request())
    scorer = Scorer(weights, stored.inventory, functional.relu)
    heads = sentences.with_heads(parse.heads).head_indices()
    for scores, chosen, margins in (
        (scorer.tags("upos", words), tagging.tags["upos"].codes, tagging.margins["upos"]),
        (scorer.arcs(words, offsets), parse.heads, parse.evidence[0]),
        (scorer.relations(words, heads), parse.relations.codes, parse.evidence[1]),
    ):
        scores, every = scores.numpy().copy(), np.arange(len(chosen))
        own, scores[every, chosen] = scores[every, chosen], -np.inf
        errors = np.abs((own - scores.max(axis=1)).clip(max=20) - margins)[heads >= 0]  # the root has one relation
        assert np.quantile(errors, 0.95) < 0.4


def test_the_network_for_the_ends_of_sentences_agrees_with_its_twin():
    student = parsuite.load(Path(__file__).parents[1] / "released/format-3/sentence-network.parsuite")
    network, tokens = student._trained.predictor.segmenter.base.network, transcript_of(FEW._sentences).tokens
    stored = network.weights
    weights = {name: torch.tensor(each.floats()) for name, each in stored.weights.items()}
    inputs = twin.summed_rows(weights["table"], stored.lexicon.rows(keys_of(tuple(tokens.forms.tolist()))))
    words = twin.word_vectors(stored.architecture, weights, inputs, tokens.offsets)
    goes_on, ends = Scorer(weights, stored.inventory).tags("upos", words).numpy().T
    assert np.std(network.odds(tokens.forms, tokens.offsets) - (ends - goes_on)) < 0.1 * np.std(ends - goes_on)
    assert network.odds(tokens.forms, tokens.offsets).mean() == pytest.approx((ends - goes_on).mean(), abs=0.05)


def test_crossing_arcs_are_given_only_if_the_treebank_has_them(gold, write):
    crossing = write(conllu("Dogs/NOUN/3/nsubj the/DET/4/det ate/VERB/0/root tea/NOUN/3/obj") * 20)
    assert train(crossing, epochs=40).parse([["Dogs", "the", "ate", "tea"]]).column("head") == ["3", "4", "0", "3"]
    projective = [each for each in FEW if not crossing_pairs([word.head for word in each])]
    assert not any(crossing_pairs([word.head for word in each]) for each in train(projective, epochs=1).parse(gold))


@pytest.mark.parametrize(
    ("sentences", "columns"),
    [
        (["we/PRON won/VERB"], ["upos"]),
        (["we/_/2 won/_/0"], ["head"]),
        (["we/PRON won/_/0/root", "we/_/2/nsubj won/VERB"], ["upos", "head", "deprel"]),
    ],
)
def test_it_learns_from_partial_annotation(write, sentences, columns):
    model = train(write(conllu(*sentences * 10)), epochs=60)
    parsed = model.parse([["we", "won"]], confidence=True)
    expected = {"upos": ["PRON", "VERB"], "head": ["2", "0"], "deprel": ["nsubj", "root"]}
    assert model.info.predicts == columns
    assert all(parsed.column(name) == expected[name] for name in columns)


def test_weights_count(write):
    nouns, verbs = (write(conllu(*[f"a/DET book/{tag}"] * 8), tag) for tag in ("NOUN", "VERB"))
    for weights, tag in (([9, 1], "NOUN"), ([1, 9], "VERB")):
        assert train([nouns, verbs], weights=np.repeat(weights, 8)).tag([["a", "book"]])[0][1].upos == tag


def test_word_vectors_carry_over_to_words_that_training_never_met(write):
    nouns, verbs = [f"q{letter}" for letter in "acegikmoqs"], [f"q{letter}" for letter in "bdfhjlnprt"]
    vectors = write("".join([*(f"{each} 1 0\n" for each in nouns), *(f"{each} 0 1\n" for each in verbs)]), "vectors")
    treebank = write(conllu(*(f"{each}/NOUN" for each in nouns[2:]), *(f"{each}/VERB" for each in verbs[2:])))
    model = train(treebank, embeddings=vectors, epochs=600)
    assert model.tag([[each] for each in nouns[:2] + verbs[:2]]).column("upos") == ["NOUN", "NOUN", "VERB", "VERB"]


def test_going_on_learns_new_words_and_labels_and_keeps_the_rest(network, gold, write):
    new = write(conllu("lol/SLANG/3/discourse:laugh we/PRON/3/nsubj won/VERB/0/root") * 10)
    model = parsuite.train([new, FEW], from_model=network, jobs=1)
    assert model.parse([["lol", "we", "won"]])[0][0][3::4] == ("SLANG", "discourse:laugh")
    before, after = (parsuite.evaluate(gold, model=each).overall for each in (network, model))
    assert after.las > before.las - 5
    assert after.ufeats > before.ufeats - 5


def test_it_votes_with_a_perceptron_and_self_trains(network, model, gold):
    assert parsuite.ensemble([model, network], weights=[1, 9]).parse(gold).column("head") == network.parse(gold).column(
        "head"
    )
    taught = parsuite.self_train(FEW, target="sample:raw", kind="network", epochs=1, threshold=0)
    assert taught.info.data["rounds"][0]["attached_words"] == taught.info.data["unlabelled_words"]


def test_a_network_gains_from_a_trained_teacher(model, gold):
    options = {"target": "sample:raw", "text": "sample:train", "dev": gold, "epochs": 6, "jobs": 1}
    student = parsuite.adapt(FEW, teacher=model, weights="ppl", **options)
    assert student.info.settings["kind"] == "network"
    assert student.info.data["dev_las"] > student.info.data["dev_las_before"] + 10


def test_a_copy_of_the_network_learns_where_sentences_end(network, monkeypatch):
    monkeypatch.setattr(sentence_network_training, "_EPOCHS", 6)
    treebank, cut = sentences_in("sample:train"), sentences_in("sample:dev")
    lesson = SentenceLesson(treebank, lazy_segmenter(treebank).params, TaughtText(cut, cut))
    predictor = network._trained.predictor

    def learnt(errors):
        monkeypatch.setattr(LearntSegmenter, "errors", errors)
        return lesson.learnt_by(predictor.segmenter, predictor.network, 0, 1).base.network

    kept = learnt(lambda segmenter, _: 1 - bool(segmenter.network and segmenter.network.reads_unpunctuated))
    assert (kept.reads_punctuated, kept.reads_unpunctuated) == (False, True)
    transcript = transcript_of(sentences_in("sample:test"))
    odds = kept.odds(transcript.tokens.forms, transcript.tokens.offsets)
    assert np.mean(odds[transcript.ends_sentence] > np.median(odds)) > 0.8
    monkeypatch.setattr(sentence_network_training, "_EPOCHS", 1)
    assert learnt(lambda *_: 1) is None


def test_a_student_is_given_its_teachers_vector_of_each_labelled_word(transformer, monkeypatch):
    given, train_weights = [], training.train_weights
    monkeypatch.setattr(training, "train_weights", lambda *each: given.append(each) or train_weights(*each))
    parsuite.adapt(FEW, target="sample:dev", teacher=transformer, epochs=1, jobs=1)
    (_, sentences, _, _, vectors), _for_sentence_ends = given
    assert len(vectors) > 2 * FEW._sentences.word_count
    whole = transformer._trained.predictor.predict(sentences, Request(vectors=True)).vectors[-len(vectors) :]
    inputs = np.column_stack([whole, np.ones(len(whole))])
    fitted = inputs @ np.linalg.lstsq(inputs, vectors.astype(float), rcond=None)[0]
    assert np.abs(fitted - vectors).max() < 0.05  # each is a projection of its own word's
    assert vectors.astype(float).std() == pytest.approx(1, abs=0.2)


def test_only_words_with_a_teachers_vector_are_drawn_to_it():
    sentences = parsuite.read([["a", "b"], ["c"], ["d", "e"]])._sentences
    imitation = Imitation(sentences, np.array([1, 1, 0.5], np.float32), np.array([[1, 1], [2, 0], [0, 4]], np.float16))
    of_first, of_second, of_last_and_first = (
        float(imitation(torch.zeros(words, 2), np.array(batch))) for words, batch in ((2, [0]), (1, [1]), (4, [2, 0]))
    )
    assert of_first == 0
    assert of_last_and_first / of_second == pytest.approx(0.5 * (2 + 8))


@pytest.mark.parametrize("work", ["Fine-tuning", "Training the network"])
def test_a_killed_run_resumes_at_its_step_and_gives_the_same_model(cli, encoder, tmp_path, monkeypatch, work):
    FEW.write("few.conllu")
    command = ["adapt", "few.conllu", "--target", "sample:dev", "--teacher", encoder, "--epochs", 2, "--effort", "low"]
    command += ["--encoder-layers", 1, "--jobs", 1]
    steps, step = [], learner.Learner.step
    monkeypatch.setattr(learner, "_CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(learner.Learner, "step", lambda self, *given: steps.append(self.work) or step(self, *given))
    assert "1. Fine-tune" in cli(*command, "-o", "whole", "--save-teacher", "teacher").err
    whole, steps[:] = list(steps), []

    def killing(self, *given):
        if steps.count(work) == 3:
            raise KeyboardInterrupt
        steps.append(self.work)
        step(self, *given)

    with monkeypatch.context() as patch:
        patch.setattr(learner.Learner, "step", killing)
        assert cli(*command, "-o", "resumed").code == 130
    assert "Resuming after step 3" in cli(*command, "-o", "resumed").err
    assert steps == whole
    assert (tmp_path / "whole").read_bytes() == (tmp_path / "resumed").read_bytes()
    assert parsuite.load("teacher").info.settings["encoder_layers"] == 1
    kept = ["--teacher", "teacher", "--epochs", 2, "--effort", "low", "--jobs", 1]
    assert "Fine-tun" not in cli(*command[:4], *kept, "-o", "again").err
    assert (tmp_path / "whole").read_bytes() == (tmp_path / "again").read_bytes()


@pytest.mark.parametrize("mishap", EXIT_CODES)
def test_a_mishap_at_each_step_of_teaching_loses_nothing(cli, encoder, write, tmp_path, mishap):
    FEW.write("few.conllu")
    command = ["adapt", "few.conllu", "--target", "sample:raw", "--teacher", encoder, "--epochs", 2, "--effort", "low"]
    command += ["--encoder-layers", 1, "--jobs", 1, "-o"]
    assert cli(*command, "whole").code == 0
    model = write("old", "resumed")
    for step in ("Fine-tuning 1", "The teacher has labelled", "Training the network"):
        with at_message(step, mishap):
            run = cli(*command, model)
        assert (run.code, model.read_text(), list(tmp_path.rglob("*.part"))) == (EXIT_CODES[mishap], "old", []), step
        assert run.code == 130 or "Cannot write" in run.err
    assert "Fine-tuning 1" not in cli(*command, model).err
    assert model.read_bytes() == (tmp_path / "whole").read_bytes()


def test_a_cluster_labels_as_this_machine_does(network, tmp_path):
    from distributed import LocalCluster

    options = {"target": "sample:dev", "teacher": network, "epochs": 1, "jobs": 1}
    with LocalCluster(n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        parsuite.adapt(FEW, scheduler=cluster.scheduler_address, **options).save(tmp_path / "cluster")
    parsuite.adapt(FEW, **options).save(tmp_path / "here")
    assert (tmp_path / "cluster").read_bytes() == (tmp_path / "here").read_bytes()
