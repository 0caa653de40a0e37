import os
import subprocess
import sys

import numpy as np
import pytest

import parsuite
from parsuite.neural import devices, learner
from tests.model.test_archive import alter
from tests.neural.test_encoders import AWKWARD
from tests.neural.tiny import FAMILIES
from tests.support import assert_valid, conllu, crossing_pairs, is_tree, real_corpus

FEW = parsuite.read("sample:train")[::6]


def heads(sentence):
    return [word.head for word in sentence]


def saved(model, folder):
    model.save(folder / "saved")
    return (folder / "saved").read_bytes()


def test_it_learns_every_column(transformer, gold, tmp_path):
    parsed = transformer.parse(gold, confidence=True)
    scores = parsuite.evaluate(gold, parsed).overall
    assert transformer.info.predicts == ["lemma", "upos", "xpos", "feats", "head", "deprel"]
    fitted = parsuite.evaluate("sample:train", model=transformer).overall  # a random encoder knows no other words
    assert min(fitted.upos, fitted.xpos, fitted.ufeats, fitted.lemmas, fitted.las) > 85
    assert "nmod:poss" in parsed.column("deprel")
    assert all((word.head == 0) == (word.deprel == "root") for each in parsed for word in each)
    assert np.mean([word.confidence["arc"] for each in parsed for word in each]) == pytest.approx(
        scores.las / 100, abs=0.1
    )
    parsed.write(tmp_path / "parsed.conllu")
    assert_valid(tmp_path / "parsed.conllu")


@pytest.mark.parametrize("family", FAMILIES)
def test_awkward_words_and_long_sentences_get_their_rows(encoders, family, gold):
    model = parsuite.train(FEW, encoder=encoders[family], epochs=1)
    sentences = [AWKWARD[:-1], ["\u200b"], gold.column("form")[:700]]
    parsed = model.parse(sentences, confidence=True)
    assert [each.forms for each in parsed] == sentences
    assert all(is_tree(heads(each)) and "_" not in [word.upos for word in each] for each in parsed)


def test_the_end_of_a_long_sentence_is_tagged_as_well_as_its_start(transformer):
    gold = parsuite.read("sample:train")[:60]
    right = np.equal(transformer.tag([gold.column("form")]).column("upos"), gold.column("upos"))
    assert right[-300:].mean() > 0.7


def test_a_parse_is_the_same_alone_in_a_batch_and_in_threads(transformer, gold):
    together = transformer.parse(gold + gold + gold, jobs=2)
    assert [transformer.parse(gold[at : at + 1], jobs=1)[0] for at in range(len(gold))] * 3 == list(together)


def test_crossing_arcs_are_given_only_if_the_treebank_has_them(encoder, transformer, gold, write):
    crossing = write(conllu("Dogs/NOUN/3/nsubj the/DET/4/det ate/VERB/0/root tea/NOUN/3/obj") * 20)
    model = parsuite.train(crossing, encoder=encoder, epochs=30)
    assert heads(model.parse(parsuite.read(crossing))[0]) == [3, 4, 0, 3]
    projective = [each for each in FEW if not crossing_pairs(heads(each))]
    assert not any(
        crossing_pairs(heads(each)) for each in parsuite.train(projective, encoder=encoder, epochs=1).parse(gold)
    )


def test_a_saved_model_predicts_the_same_in_a_new_process_without_the_network(transformer, transformer_file, gold):
    script = (
        "import socket, sys, parsuite\n"
        "socket.socket.connect = None\n"
        "model = parsuite.load(sys.argv[1])\n"
        "assert model.info.settings['encoder_revision'] and 'torch' not in sys.modules\n"
        "model.parse_file('sample:test', '-', confidence=True)\n"
        "assert 'transformers' not in sys.modules"
    )
    run = subprocess.run([sys.executable, "-c", script, transformer_file], capture_output=True, check=True)
    assert run.stdout.decode() == transformer.parse(gold, confidence=True).to_conllu()


def test_a_perceptron_never_loads_pytorch():
    script = (
        "import sys, parsuite\n"
        "parsuite.train('sample:dev', epochs=1).parse_text('Hi.')\n"
        "assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("in_bfloat16", [False, True])
def test_training_repeats_for_the_same_seed(encoder, tmp_path, monkeypatch, in_bfloat16):
    monkeypatch.setattr(devices, "has_bfloat16", lambda device: in_bfloat16)
    first, again, other = (parsuite.train(FEW, encoder=encoder, epochs=2, seed=seed, jobs=2) for seed in (1, 1, 2))
    assert saved(first, tmp_path) == saved(again, tmp_path)
    assert first.parse(FEW).column("head") != other.parse(FEW).column("head")


def with_a_changed_weight(content):
    return content[:-1000] + bytes([content[-1000] ^ 1]) + content[-999:]


@pytest.mark.parametrize("damage", [None, lambda content: content[:4], with_a_changed_weight])
def test_a_killed_run_resumes_and_gives_the_same_model(cli, encoder, tmp_path, monkeypatch, damage):
    command, steps, step = (
        ["train", "sample:dev", "--encoder", encoder, "--epochs", 3, "-o"],
        [],
        learner.Learner.step,
    )
    monkeypatch.setattr(learner, "_CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(learner.Learner, "step", lambda *given: steps.append(1) or step(*given))
    assert "minute left" in cli(*command, "whole").err
    total = len(steps)
    with monkeypatch.context() as patch:
        patch.setattr(learner, "_schedule", lambda at, of, usual=learner._schedule: usual(at, of) if at < 4 else 1 / 0)
        assert cli(*command, "resumed").code == 1
    if damage:
        (checkpoint,) = (tmp_path / "resumed.steps").iterdir()
        checkpoint.write_bytes(damage(checkpoint.read_bytes()))
    assert ("is damaged" if damage else "Resuming after step 4") in cli(*command, "resumed").err
    assert len(steps) == 2 * total + (4 if damage else 0)
    assert (tmp_path / "whole").read_bytes() == (tmp_path / "resumed").read_bytes()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["resumed", "whole"]


def test_weights_and_extra_treebanks_count(encoder, write):
    nouns, verbs = (write(conllu(*[f"a/DET book/{tag}"] * 8), tag) for tag in ("NOUN", "VERB"))

    def tag_with(*sources, **options):
        return parsuite.train(sources, encoder=encoder, **options).tag([["a", "book"]])[0][1].upos

    assert tag_with(nouns, verbs, weights=[9] * 8 + [1] * 8) == tag_with(nouns, extra=(verbs, 0.1)) == "NOUN"
    assert tag_with(nouns, verbs, weights=[1] * 8 + [9] * 8) == tag_with(nouns, extra=(verbs, 10)) == "VERB"


@pytest.mark.parametrize(
    ("sentences", "columns"),
    [
        (["we/PRON won/VERB"], ["upos"]),
        (["we/_/2 won/_/0"], ["head"]),
        (["we/PRON won/_/0/root", "we/_/2/nsubj won/VERB"], ["upos", "head", "deprel"]),
    ],
)
def test_it_learns_from_partial_annotation(encoder, write, sentences, columns):
    model = parsuite.train(write(conllu(*sentences * 10)), encoder=encoder, epochs=30)
    parsed = model.parse([["we", "won"]], confidence=True)
    expected = {"upos": ["PRON", "VERB"], "head": ["2", "0"], "deprel": ["nsubj", "root"]}
    assert model.info.predicts == columns
    assert all(parsed.column(name) == expected[name] for name in columns)


def test_going_on_learns_new_labels(cli, transformer, transformer_file, write):
    new = write(conllu("lol/SLANG/3/discourse:laugh we/PRON/3/nsubj won/VERB/0/root") * 10)
    info = cli("train", new, "--from", transformer_file, "--dev", new, "--epochs", 200, "--format", "json").json
    assert info["data"]["dev_upos_before"] < info["data"]["dev_upos"] == 100
    assert info["settings"]["encoder_revision"] == transformer.info.settings["encoder_revision"]
    assert parsuite.load("model.parsuite").parse([["lol", "we", "won"]])[0][0].deprel == "discourse:laugh"


def test_going_on_builds_on_what_was_learnt(transformer, encoder, gold):
    def las(model, corpus):
        return parsuite.evaluate(corpus, model=model).overall.las

    continued = parsuite.train("sample:dev", from_model=transformer)
    afresh = parsuite.train("sample:dev", encoder=encoder)
    assert las(continued, "sample:dev") > las(transformer, "sample:dev") + 30
    assert las(continued, "sample:train") > las(afresh, "sample:train") + 30
    assert las(continued, gold) > las(afresh, gold) + 10


def test_kept_tags_stay_and_guide_the_other_tags(transformer, gold):
    kept, free = transformer.parse(gold, keep=["upos"], confidence=True), transformer.parse(gold)
    assert kept.column("upos") == gold.column("upos")
    assert "upos" not in kept[0][0].confidence
    assert parsuite.evaluate(gold, kept).overall.ufeats > parsuite.evaluate(gold, free).overall.ufeats


def test_it_works_in_the_commands_that_take_a_model(cli, transformer, transformer_file, model_file, gold):
    las = cli("eval", "sample:test", "--model", transformer_file, "--device", "cpu", "--format", "json").json[
        "overall"
    ]["las"]
    low, high = cli("forecast", transformer_file, "sample:test", "--format", "json").json["overall"]["interval"]
    assert low < las < high
    assert "\tNOUN\t" in cli("tag", transformer_file, "sample:raw").out
    assert cli("ensemble", transformer_file, model_file, "--weights", "9,1", "-o", "vote").code == 0
    vote, alone = (parsuite.load(path, device="cpu").parse(gold) for path in ("vote", transformer_file))
    assert vote.column("head") == alone.column("head")


def test_a_study_and_a_cluster_give_what_the_library_does(encoder, transformer, gold, tmp_path):
    from distributed import LocalCluster

    (tmp_path / "study.toml").write_text(
        'sources.a = "sample:train"\ntargets.b.test = "sample:test"\n'
        f'methods.c = {{ encoder = "{os.path.relpath(encoder, tmp_path)}", epochs = 3 }}'
    )
    result = parsuite.run_study(tmp_path / "study.toml", tmp_path / "out", jobs=1)
    expected = parsuite.train("sample:train", encoder=encoder, epochs=3, jobs=1)
    assert result.problems[0].mean("c", "las") == parsuite.evaluate(gold, model=expected).overall.las
    with LocalCluster(n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        transformer.parse_file(gold, tmp_path / "parsed", scheduler=cluster.scheduler_address)
    assert (tmp_path / "parsed").read_text("utf-8") == transformer.parse(gold).to_conllu()


def test_further_treebanks_do_not_raise_the_share_that_is_held_out(encoder):
    alone, beside = (
        parsuite.train("sample:dev", extra=extra, encoder=encoder, epochs=1)._trained.predictor.profile.held_out_words
        for extra in (None, ["sample:train"] * 3)
    )
    assert 0 < alone == beside < parsuite.read("sample:dev").word_count / 10


def test_it_self_trains(encoder):
    model = parsuite.self_train(FEW, target="sample:raw", encoder=encoder, epochs=1, threshold=0)
    assert model.info.data["rounds"][0]["attached_words"] == model.info.data["unlabelled_words"]


@pytest.mark.parametrize(
    ("path", "value"),
    [
        (["network", "weights", "layer.1.inner.bias"], np.zeros(3, np.float16)),
        (["network", "weights", "positions"], lambda old: old * np.float16("nan")),
        (["network", "architecture", "layers"], 10**9),
        (["network", "architecture", "attention_heads"], 5),
        (["network", "inventory", "labels", "upos"], ["NOUN"]),
        (["network", "subwords", "start"], 10**6),
        (["network", "subwords", "tokenizer"], "{}"),
    ],
)
def test_a_damaged_file_is_refused(transformer_file, tmp_path, path, value):
    alter(transformer_file, tmp_path / "odd", path, value)
    with pytest.raises(parsuite.ModelError, match="altered"):
        parsuite.load(tmp_path / "odd").parse([["a"]])


def test_a_small_real_encoder_beats_the_perceptron_on_a_few_hundred_sentences():
    treebank, gold = parsuite.read(real_corpus("ewt:dev"))[::6], parsuite.read(real_corpus("gum:dev"))[::4]
    encoder = parsuite.train(treebank, encoder="sentence-transformers/all-MiniLM-L6-v2", epochs=8)
    ours, perceptron = (parsuite.evaluate(gold, model=each).overall for each in (encoder, parsuite.train(treebank)))
    assert ours.las > perceptron.las + 2
    assert ours.upos > perceptron.upos
    assert len(encoder.info.settings["encoder_revision"]) == 40


def test_a_model_names_its_encoders_folder_without_the_path(transformer, encoder):
    assert transformer.info.settings["encoder"] == encoder.name
    assert str(encoder.parent) not in transformer.info.render("json")
