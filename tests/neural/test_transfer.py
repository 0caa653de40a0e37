"""`adapt --language`, with a tiny encoder. The target language is the sample's English with its letters exchanged."""

import json
import shutil
import string

import pytest
import sentencepiece
import torch
import transformers

import parsuite
from parsuite.adapt import settings
from parsuite.adapt.teacher.labels import TeacherLabels
from parsuite.corpus.column import Column
from parsuite.corpus.named.catalogue import locate
from parsuite.neural.transformer import fine_tuning
from parsuite.neural.transformer.pretrained import load_pretrained
from tests.neural.tiny import save_encoder

CIPHER = str.maketrans(
    string.ascii_letters, "".join(case[3:] + case[:3] for case in (string.ascii_lowercase, string.ascii_uppercase))
)


def enciphered(name):
    sentences = parsuite.read(name)._sentences
    return parsuite.Corpus(
        sentences.with_cells(
            {name: sentences[name].map(lambda cell: cell.translate(CIPHER)) for name in ("form", "lemma")}
        )
    )


@pytest.fixture
def adapt(encoder, tmp_path, monkeypatch):
    data = tmp_path / "data"
    data.mkdir()
    for name, part in (("de_gsd", "train"), ("en_ewt", "dev"), ("sv_talbanken", "dev"), ("nl_alpino", "train")):
        shutil.copy(locate("sample:dev"), data / f"{name}-ud-{part}.conllu")
    (target := tmp_path / "target.txt").write_text(locate("sample:raw").read_text().translate(CIPHER))
    monkeypatch.setenv("PARSUITE_DATA", str(data))
    monkeypatch.setitem(
        settings.EFFORTS, "low", settings.EFFORTS["low"]._replace(taught_words=4_000, teacher_epoch_share=0.2)
    )
    usual = {"language": "nl", "teacher": encoder, "effort": "low", "fast": True, "epochs": 2, "jobs": 1}
    return lambda source=None, **options: parsuite.adapt(source, target=target, **usual | options)


def test_the_student_is_a_model_of_the_target_language_and_a_killed_run_resumes(adapt, tmp_path, monkeypatch, caplog):
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(TeacherLabels, "of", lambda *_: (_ for _ in ()).throw(KeyboardInterrupt))
        adapt(checkpoints=tmp_path / "steps")
    assert "UD German-GSD 2.16, train (CC BY-SA 4.0)" in caplog.text
    assert "hardly knows the target's words" in caplog.text
    monkeypatch.setattr(fine_tuning, "fine_tune", None)
    model = adapt(checkpoints=tmp_path / "steps")
    assert model.info.data["language"] == "nl"
    assert sorted(name[:2] for name in model.info.data["files"]) == ["de", "en", "sv"]
    caplog.clear()
    parsed = model.parse_text(locate("sample:raw").read_text().translate(CIPHER) + " We didn't go.")
    assert set(parsed.column("xpos")) == set(parsed.column("lemma")) == {"_"}
    assert not any(sentence.multiword_tokens for sentence in parsed)
    assert not any(name in feats for feats in parsed.column("feats") for name in ("Case=", "Gender=", "Definite="))
    expected = parsuite.forecast(model, enciphered("sample:test"))
    assert not expected.overall.out_of_range
    assert expected.to_annotate
    assert "another language" not in caplog.text
    assert "hardly knew" in expected.warnings[0]


def test_the_languages_own_annotation_brings_lemmas_and_its_labels(adapt, tmp_path):
    enciphered("sample:dev").write(own := tmp_path / "own.conllu")
    model = adapt([own, locate("sample:test")], kind="perceptron")
    assert model.info.data["annotated"]["sentences"] == len(parsuite.read(own))
    parsed = model.parse(enciphered("sample:dev"))
    assert parsuite.evaluate(own, parsed).overall.lemmas > 80
    assert set(parsed.column("xpos")) == {"_"}
    assert any("Definite=" in feats for feats in parsed.column("feats"))


def test_the_saved_teacher_sees_the_marks_that_its_sources_lack(adapt, tmp_path):
    adapt(kind="perceptron", save_teacher=tmp_path / "teacher.parsuite")
    teacher = parsuite.load(tmp_path / "teacher.parsuite")
    plain, marked = (teacher.tag([[word]], confidence=True)[0][0].confidence for word in ("song", "sống"))
    assert plain != marked


def test_a_short_lexicon_gives_only_its_own_lemmas(adapt, write):
    model = adapt(lexicon=write("form,lemma,upos\nzdv,eh,AUX\n", "words.csv"), kind="perceptron")
    assert model.parse([["Lw", "zdv", "jrrg"]]).column("lemma") == ["_", "eh", "_"]


def changed_config(folder, **changes):
    config = json.loads((folder / "config.json").read_text()) | changes
    (folder / "config.json").write_text(json.dumps({key: value for key, value in config.items() if value is not None}))


def test_the_remedy_for_a_config_without_a_type_works(encoders, tmp_path):
    folder = shutil.copytree(encoders["bert"], tmp_path / "encoder")
    changed_config(folder, model_type=None)
    with pytest.raises(parsuite.InputError, match='add the line `"model_type": "bert",`'):
        parsuite.train("sample:dev", encoder=folder)
    changed_config(folder, model_type="bert", hidden_act="gelu_pytorch_tanh")
    assert load_pretrained(str(folder), 1).architecture.activation == "gelu_new"


def test_a_tokeniser_with_a_spare_entry_reads_it_as_unknown(tmp_path):
    folder = save_encoder(tmp_path, "xlm-roberta")
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    tokenizer.add_tokens(["NOTUSED"])
    tokenizer.save_pretrained(folder)
    network = load_pretrained(str(folder), 1)
    assert (network.weights["subwords"][-1] == network.weights["subwords"][network.subwords.unknown]).all()
    assert len(parsuite.train("sample:dev", encoder=folder, epochs=1, jobs=1).parse([["NOTUSED"]])) == 1


@pytest.mark.parametrize("family", ["bert", "xlm-roberta", "camembert"])
def test_a_tokeniser_is_read_from_its_vocabulary_alone(family, tmp_path):
    forms = parsuite.read("sample:train").column("form")
    if family == "bert":
        (tmp_path / "vocab.txt").write_text(
            "\n".join(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(set(forms))[:398], "soup"])
        )
    else:
        prefix = str(tmp_path / "sentencepiece.bpe")
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(forms), model_prefix=prefix, vocab_size=400, minloglevel=2
        )
    sizes = {"hidden_size": 16, "num_attention_heads": 2, "num_hidden_layers": 1, "intermediate_size": 16}
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(family, vocab_size=405, **sizes)
    transformers.AutoModel.from_config(config).save_pretrained(tmp_path)
    subwords = load_pretrained(str(tmp_path), 1).subwords
    assert subwords.unknown not in subwords.split(Column.of(["soup"]))[0]
