"""`adapt --teacher`, with perceptrons as teacher and student. tests/neural has it with an encoder and a network."""

import io
import tarfile
from dataclasses import replace

import numpy as np
import pytest

import parsuite
from parsuite.adapt.teacher import labels as teacher_labels
from parsuite.adapt.teacher import text as teaching_text
from parsuite.adapt.teacher.altered_copies import altered_copies
from parsuite.adapt.teacher.text import TeachingText, general_sample
from parsuite.corpus.corpus import Corpus
from parsuite.model.appraisal import CORRECTIONS, TAUGHT_CORRECTIONS
from parsuite.model.training import costs
from parsuite.model.training.data import held_out_from_networks
from parsuite.runtime import processor
from tests.support import conllu

TINY = parsuite.read("sample:dev")[::3]
QUICK = {"kind": "perceptron", "parser": "mst1", "epochs": 1, "fast": True}
QUICK_FLAGS = ["--kind", "perceptron", "--parser", "mst1", "--epochs", 1, "--fast"]


@pytest.fixture(autouse=True)
def few_copies(monkeypatch):
    monkeypatch.setattr(teaching_text, "_MOST_TARGET_COPIES", 1)
    monkeypatch.setattr(teaching_text, "_MOST_TREEBANK_COPIES", 1)


def sentences_of(write, *sentences):
    return parsuite.read(write(conllu(*sentences)))._sentences


def texts(sentences):
    return [" ".join(each.forms) for each in Corpus(sentences)]


def test_the_student_gains_from_its_teacher_and_says_what_was_done(model, gold, caplog):
    caplog.set_level("INFO")
    student = parsuite.adapt(TINY, target="sample:raw", teacher=model, dev=gold, **QUICK)
    data = student.info.data
    assert data["dev_las"] > data["dev_las_before"] + 5
    assert (data["kept"], data["pseudo_labels_from"]) == ("adapted", "a trained perceptron")
    assert data["altered_words"] == data["target_words"] + TINY.word_count
    assert caplog.text.index("1. Have the teacher label") < caplog.text.index("The teacher has labelled")
    assert student._trained.predictor.profile.counts.sum() == TINY.word_count  # no pseudo-label passes for gold


@pytest.mark.parametrize("kind", ["network", "transformer"])
def test_the_times_that_are_announced_allow_for_the_processor(monkeypatch, kind):
    def seconds(*features):
        monkeypatch.setattr(processor, "processor_features", lambda: {"avx2", *features})
        settings = {"kind": kind, "epochs": 2}
        return costs.training_seconds(settings, 100_000, 2), costs.labelling_seconds(settings, 100_000, 2)

    old, with_vnni, new = seconds(), seconds("avxvnni"), seconds("avx512vnni", "avx512bf16")
    assert old[0] == with_vnni[0] >= 2 * new[0]
    assert old[1] >= 2 * with_vnni[1] == 2 * new[1]


def test_the_annotation_of_the_target_and_of_the_text_changes_nothing(model, tmp_path):
    annotated = parsuite.read("sample:test")[::4], parsuite.read("sample:train")[::12]
    for name, (target, text) in {"a": annotated, "b": ([each.forms for each in some] for some in annotated)}.items():
        parsuite.adapt(TINY, target=target, text=text, teacher=model, **QUICK).save(tmp_path / name)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


@pytest.mark.parametrize("damaged", [False, True])
def test_a_killed_run_keeps_its_labels_and_gives_the_same_model(cli, model_file, tmp_path, monkeypatch, damaged):
    TINY.write("tiny.conllu")
    command = ["adapt", "tiny.conllu", "--target", "sample:test", "--teacher", model_file, *QUICK_FLAGS, "-o"]
    monkeypatch.setattr(teacher_labels, "_FILE_WORDS", 400)
    assert cli(*command, "whole").code == 0
    with monkeypatch.context() as patch:
        writes = iter([teacher_labels.write_archive] * 2)
        patch.setattr(teacher_labels, "write_archive", lambda *given: next(writes, lambda *_: 1 / 0)(*given))
        assert cli(*command, "resumed").code == 1
    kept = list((tmp_path / "resumed.steps").iterdir())
    assert len(kept) == 2
    if damaged:
        kept[0].write_bytes(kept[0].read_bytes()[:-40])
    run = cli(*command, "resumed")
    assert "Taking the labels of" in run.err
    assert ("is damaged" in run.err) == damaged
    assert (tmp_path / "whole").read_bytes() == (tmp_path / "resumed").read_bytes()
    assert not (tmp_path / "resumed.steps").exists()


def test_stored_labels_are_not_taken_for_another_teachers(model, gold, tmp_path):
    text, other = gold._sentences, parsuite.train(TINY, **QUICK)
    for teacher in (model, other, model):
        labelled = teacher_labels.TeacherLabels(teacher._trained.predictor, tmp_path, 1, ["upos", "head"]).of(text)
        assert labelled.sentences.strings("head") == teacher.parse(gold).column("head")
    assert len(list(tmp_path.iterdir())) == 2


def test_confidences_are_lowered_for_the_target_but_the_forecast_stays(gold, tmp_path):
    taught = parsuite.self_train("sample:dev", target=gold, threshold=0, **QUICK)
    taught.save(tmp_path / "taught")
    taught, plain = (
        parsuite.load(tmp_path / "taught"),
        parsuite.Model(taught._trained.noting(data={CORRECTIONS: {}, TAUGHT_CORRECTIONS: {}})),
    )
    lowered, raw = (
        np.mean([word.confidence["arc"] for sentence in each.parse(gold, confidence=True) for word in sentence])
        for each in (taught, plain)
    )
    expected = parsuite.forecast(taught, gold).overall
    assert lowered < raw - 0.02
    assert 100 * lowered == pytest.approx(expected.las, abs=1.5)
    assert expected.confidences["las"] == pytest.approx(100 * lowered, abs=0.1)
    assert expected == replace(parsuite.forecast(plain, gold).overall, confidences=expected.confidences)
    assert parsuite.train(TINY, from_model=taught)._trained.corrections == taught._trained.corrections


@pytest.mark.parametrize(
    ("target", "general", "warnings"),
    [
        ("sample:train", "sample:train", []),
        ([["Great", "food", "."]], None, ["The target has only 3 words"]),
        ([["Nem", "volt", "semmi", "baj"]] * 600, None, ["The target may be in another language"]),
        ("sample:train", [["Nem", "volt", "semmi", "baj"]] * 50, ["The general text may be in another language"]),
    ],
)
def test_unsuitable_text_gets_a_warning(caplog, target, general, warnings):
    def read(given):
        return given and parsuite.read(given)._sentences

    text = TeachingText.of(read("sample:train"), read(target), read(general), words=10**6, by_perplexity=False, seed=0)
    text.warn_if_scarce(1)
    text.warn_if_foreign()
    assert len(caplog.messages) == len(warnings)
    assert all(map(str.startswith, caplog.messages, warnings))


def test_copies_swap_whole_phrases_and_words_of_the_same_kind(write):
    first = sentences_of(write, "the/DET/2/det dog/NOUN/3/nsubj barks/VERB/0/root")
    second = sentences_of(write, "big/ADJ/2/amod cats/NOUN/3/nsubj purr/VERB/0/root now/ADV/3/advmod")
    copies = altered_copies([first, second], [30_000, 0], seed=0)
    subjects = [f"{word} {noun}" for word in ("the", "big") for noun in ("dog", "cats")]
    assert set(texts(copies)) == {f"{subject} {verb}" for subject in subjects for verb in ("barks", "purr")}
    assert copies.word_count == 30_000
    assert list(copies.cells) == ["form"]
    assert not copies.is_annotated("head").any()


def test_the_sentences_that_calibrate_are_never_copied(write):
    treebank = sentences_of(write, *(f"w{at}/X/0/root" for at in range(200)))
    held_out = set(texts(treebank.select(np.flatnonzero(held_out_from_networks(treebank.offsets)))))
    text = TeachingText(treebank, treebank.select(np.arange(0)), treebank.select(np.arange(0)), (0, 2_000))
    assert held_out
    assert set(texts(text.copies(text.target, 0))) == set(texts(treebank)) - held_out


def test_perplexity_picks_the_general_text_that_is_like_the_target(write):
    general = sentences_of(write, *["stocks fell today", "tasty soup today"] * 20)
    target = sentences_of(write, "tasty bread", "hot soup")
    assert set(texts(general_sample(general, 30, 0, like=target))) == {"tasty soup today"}
    assert len(set(texts(general_sample(general, 30, 0)))) == 2


def test_20news_stands_for_the_prose_of_its_messages(tmp_path, monkeypatch):
    message = (
        "From: someone\nSubject: cars\n\nIn article <1@x> someone writes:\n> Quoted words.\n\n"
        "The caf\xe9 is closed\nfor the day.\n\nM9F]O8F%R0$!\n\n-- \nmy signature\n"
    ).encode("latin-1")
    (tmp_path / "20news").mkdir()
    with tarfile.open(tmp_path / "20news/20news-bydate.tar.gz", "w:gz") as archive:
        member = tarfile.TarInfo("20news-bydate-train/rec.autos/1")
        member.size = len(message)
        archive.addfile(member, io.BytesIO(message))
    monkeypatch.setenv("PARSUITE_DATA", str(tmp_path))
    assert texts(parsuite.read("20news", input_format="lines")._sentences) == ["The café is closed for the day ."]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--save-teacher", "t"], "--save-teacher needs a teacher"),
        (["--weights", "ppl"], "--weights needs a teacher"),
        (["--select-text", "ppl"], "--select-text needs a teacher"),
        (["--encoder-layers", 4], "--encoder-layers is for a teacher that is fine-tuned"),
        (["--teacher", "MODEL", "--encoder-layers", 4], "--encoder-layers is for a teacher that is fine-tuned"),
        (["--teacher", "MODEL", "--save-teacher", "t"], "stays as it is"),
        (["--teacher", "MODEL", "--kind", "perceptron", "--device", "cuda"], "Only a transformer"),
        (["--teacher", "a/b", "--ensemble"], "Leave out --ensemble"),
        (["--teacher", "a/b", "--weights", "system"], "Give one method"),
        (["--teacher", "a/b", "--parser", "mst1"], "kind network. Leave it out, or use --kind perceptron"),
        (["--teacher", "a/b", "--kind", "transformer"], "adapt does not work"),
        (["--teacher", "a/b", "--clusters", "c"], "--clusters does not work"),
    ],
)
def test_an_option_that_does_not_apply_is_refused(cli, model_file, flags, message):
    flags = [model_file if each == "MODEL" else each for each in flags]
    run = cli("adapt", "sample:dev", "--target", "sample:raw", *flags)
    assert run.code == 2
    assert message in run.err


def test_a_teacher_that_cannot_teach_or_be_kept_is_refused_before_the_work(cli):
    parsuite.train(TINY, delexicalize=True, **QUICK).save("tags")
    for flags, message in [
        (["--teacher", "tags"], "A delexicalised model cannot label"),
        (["--teacher", "missing.parsuite"], "Cannot read the model"),
        (["--teacher", "a/b", "--save-teacher", "no/folder"], "Cannot write no/folder"),
        (["--teacher", "a/b", "--save-teacher", "model.parsuite"], "would be lost"),
        (["--teacher", "a/b", "--save-teacher", "tags", "--text", "tags"], "would be lost"),
    ]:
        assert message in cli("adapt", "sample:dev", "--target", "sample:raw", *QUICK_FLAGS, *flags).err
    assert "needs unlabelled text" in cli("adapt", "sample:dev", "--teacher", "tags").err


def test_a_study_takes_one_of_its_own_models_as_teacher(tmp_path):
    (tmp_path / "study.toml").write_text(
        'sources.a = "sample:dev"\ntargets.b = { test = "sample:test", unlabelled = "sample:raw" }\n'
        'models.big = { source = "sample:train" }\n'
        'methods.c = { command = "adapt", teacher = "big", kind = "perceptron" }'
    )
    titles = [job.title for job in parsuite.plan_study(tmp_path / "study.toml").jobs]
    assert titles.index("train big") < titles.index("train c, seed 0, from a for b")
