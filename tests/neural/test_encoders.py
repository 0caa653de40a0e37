import functools
import http.server
import json
import os
import shutil
import subprocess
import sys
import threading
from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pytest
import tokenizers
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st

import parsuite
from parsuite.base.arrays import offsets_of, owners_of
from parsuite.corpus.column import Column
from parsuite.neural.devices import sole_use
from parsuite.neural.scorer import linear
from parsuite.neural.transformer.eight_bit import EightBitLinear, has_eight_bit_products, input_statistics
from parsuite.neural.transformer.encoder import Encoder, attention_by_length, masked_attention
from parsuite.neural.transformer.pretrained import load_pretrained
from tests.neural.tiny import FAMILIES, WINDOW, save_encoder

AWKWARD = ["\u200b", "\xad", "<s>", "</s>", "<mask>", "[CLS]", "[SEP]", "<pad>", "a b", "x" * 900, "é😀" * 99, "\ud800"]
FORMS = st.text(min_size=1) | st.sampled_from(AWKWARD)


@functools.cache
def network_of(folder):
    return load_pretrained(str(folder), 2)


@pytest.mark.parametrize("family", FAMILIES)
def test_the_forward_pass_equals_that_of_transformers(encoders, family):
    network, theirs = network_of(encoders[family]), transformers.AutoModel.from_pretrained(encoders[family])
    weights = {name: torch.tensor(each, dtype=torch.float32) for name, each in network.weights.items()}
    lengths = [3, 7, 7, WINDOW]
    ids, offsets = np.random.default_rng(0).integers(5, 200, sum(lengths)), offsets_of(lengths)
    ours = Encoder(network, weights, functools.partial(linear, weights)).subword_vectors(ids, offsets)
    for start, end in pairwise(offsets):
        expected = theirs(torch.from_numpy(ids[None, start:end])).last_hidden_state[0]
        assert (ours[start:end] - expected).abs().max() < 0.01  # the weights are kept in 16 bits


def test_the_attention_for_a_gpu_equals_that_for_a_cpu():
    offsets = offsets_of([3, 7, 7, 1, 20])
    projected = torch.randn(offsets[-1], 3 * 32, generator=torch.Generator().manual_seed(0))
    masked = masked_attention(projected, torch.from_numpy(owners_of(offsets)), heads=4)
    torch.testing.assert_close(masked, attention_by_length(projected, offsets, heads=4))


@pytest.mark.parametrize("family", FAMILIES)
@given(sentences=st.lists(st.lists(FORMS, min_size=1, max_size=30), min_size=1, max_size=4))
def test_words_line_up_with_their_subwords(encoders, family, sentences):
    subwords, forms = network_of(encoders[family]).subwords, [form for each in sentences for form in each]
    windows = subwords.windows(Column.of(forms), offsets_of(list(map(len, sentences))), WINDOW)
    alone = [subwords.split(Column.of([form]))[0] for form in forms]
    assert windows.ids[windows.firsts].tolist() == [each[0] for each in alone]
    assert windows.ids[windows.lasts].tolist() == [each[-1] for each in alone]
    assert len(set(windows.firsts)) == len(forms)
    assert np.diff(windows.offsets).max() <= WINDOW
    assert np.flatnonzero(windows.ids == subwords.start).tolist() == windows.offsets[:-1].tolist()
    assert np.flatnonzero(windows.ids == subwords.end).tolist() == (windows.offsets[1:] - 1).tolist()


def test_in_a_long_sentence_every_word_has_context_on_both_sides(encoder):
    windows = network_of(encoder).subwords.windows(Column.of(["the"] * 200), np.array([0, 200]), WINDOW)
    places = windows.firsts - windows.offsets[np.searchsorted(windows.offsets, windows.firsts, side="right") - 1]
    assert WINDOW // 4 - 1 <= places[8:-8].min() <= places[8:-8].max() <= 3 * WINDOW // 4


@pytest.mark.skipif(not has_eight_bit_products(torch.device("cpu")), reason="this processor uses float32")
@pytest.mark.parametrize("shape", [(1, 5, 3), (37, 768, 70)])
def test_eight_bit_products_are_close_and_never_saturate_or_depend_on_the_batch(shape):
    torch.manual_seed(0)
    inputs, weight, bias = torch.randn(shape[:2]), torch.randn(shape[2], shape[1]), torch.randn(shape[2])
    inputs[0], weight[0], weight[1] = 3.0, 9.0, 0.0
    inputs[0, -1] = -1.0  # so the rest take the largest step, against the largest weights
    statistics = torch.stack([torch.zeros(shape[1]), torch.ones(shape[1]), -torch.arange(shape[1])])
    layer, exact = EightBitLinear(weight, bias, statistics), inputs @ weight.T + bias
    assert layer(inputs)[0, :2].tolist() == pytest.approx(exact[0, :2].tolist(), rel=1e-4)
    assert (layer(inputs) - exact)[1:].abs().sum() <= 0.03 * exact[1:].abs().sum()
    assert torch.allclose(layer(inputs)[-1:], layer(inputs[-1:]), atol=1e-4)


@pytest.mark.skipif(not has_eight_bit_products(torch.device("cpu")), reason="this processor uses float32")
def test_a_few_large_dimensions_do_not_blur_the_others():
    torch.manual_seed(0)
    inputs, weight, bias = torch.randn(200, 96), torch.randn(8, 96), torch.randn(8)
    inputs[:, 3] += 300
    inputs[::9, 5] *= 100
    errors = EightBitLinear(weight, bias, input_statistics(inputs))(inputs) - (inputs @ weight.T + bias)
    assert errors.abs().mean() < 0.15


def without(folder, *names):
    for name in names:
        (folder / name).unlink()


def with_config(folder, **changes):
    (folder / "config.json").write_text(json.dumps(json.loads((folder / "config.json").read_text()) | changes))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda folder: without(folder, "config.json"), "is no folder with a config.json"),
        (lambda folder: (folder / "config.json").write_text("{"), "Cannot load the encoder"),
        (lambda folder: without(folder, "model.safetensors"), "Cannot load the encoder"),
        (lambda folder: (folder / "model.safetensors").write_bytes(b"cut short"), "Cannot load the encoder"),
        (lambda folder: without(folder, "tokenizer.json", "tokenizer_config.json"), "no tokenizer.json that fits"),
        (lambda folder: with_config(folder, num_hidden_layers=3), "lacks the weights encoder.layer.2"),
        (lambda folder: with_config(folder, is_decoder=True), "is a decoder"),
        (lambda folder: transformers.GPT2Config(architectures=["GPT2LMHeadModel"]).save_pretrained(folder), "decoder"),
        (lambda folder: transformers.T5Config().save_pretrained(folder), "of another design (t5)"),
        (shutil.rmtree, "There is no folder"),
    ],
)
def test_a_folder_that_is_no_encoder_is_refused(cli, encoder, tmp_path, spoil, message):
    spoil(shutil.copytree(encoder, tmp_path / "encoder"))
    run = cli("train", "sample:dev", "--encoder", tmp_path / "encoder", "-o", "model")
    assert (run.code, list(tmp_path.glob("model*"))) == (1, [])
    assert message in run.err


def test_an_encoders_own_code_is_not_run(cli, tmp_path):
    folder = save_encoder(tmp_path / "encoder")
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with_config(folder, model_type="own", auto_map={"AutoConfig": "own.Config", "AutoModel": "own.Model"})
    assert "Cannot load the encoder" in cli("train", "sample:dev", "--encoder", folder).err
    assert not (tmp_path / "ran").exists()


class Missing(http.server.BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.send_response(404)
        self.send_header("X-Error-Code", "RepoNotFound")
        self.end_headers()


@pytest.mark.parametrize(
    ("offline", "message"), [("0", "does not give a model of that name"), ("1", "Check the network")]
)
def test_an_unknown_name_and_no_network_are_told_apart(tmp_path, offline, message):
    with http.server.HTTPServer(("127.0.0.1", 0), Missing) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        settings = {
            "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
            "HF_HOME": tmp_path,
            "HF_HUB_OFFLINE": offline,
        }
        command = [sys.executable, "-m", "parsuite", "train", "sample:dev", "--encoder", "nobody/nothing"]
        run = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, env=os.environ | settings)
        hub.shutdown()
    assert run.returncode == 1
    assert message in run.stderr


def test_a_missing_device_too_many_layers_and_too_little_memory(encoder, transformer_file, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(parsuite.UsageError, match="finds no cuda device"):
        parsuite.train("sample:dev", encoder=encoder, device="cuda")
    with pytest.raises(parsuite.UsageError, match="finds no cuda device"):
        parsuite.load(transformer_file, device="cuda").parse([["a"]])
    with pytest.raises(parsuite.UsageError, match="has 2"):
        parsuite.train("sample:dev", encoder=encoder, encoder_layers=3)
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=1000))
    with pytest.raises(parsuite.InputError, match=r"GB of memory.*--encoder-layers"):
        parsuite.train("sample:dev", encoder=encoder, device="cpu")


def test_running_out_of_memory_is_explained(transformer, monkeypatch):
    monkeypatch.setattr(Encoder, "word_vectors", lambda *_: torch.empty(2**60, dtype=torch.int8))
    with pytest.raises(parsuite.InputError, match="ran out of memory"):
        transformer.parse([["a"]])


@pytest.mark.parametrize(("words", "name"), [("the cat and I", "roberta-base"), ("a macska és én", "xlm-roberta-base")])
def test_the_default_encoder_suits_the_language_and_is_named(cli, write, monkeypatch, words, name):
    def stop(name):
        raise parsuite.InputError(f"Fetching {name}")

    monkeypatch.setattr("parsuite.neural.transformer.pretrained.revision_of", stop)
    treebank = write("".join(f"1\t{word}\t_\tX\t_\t_\t0\troot\t_\t_\n\n" for word in words.split()))
    assert cli("train", treebank, "--kind", "transformer").err.count(f"FacebookAI/{name}") == 2


@pytest.mark.parametrize(("words", "is_cased"), [(["apple", "Apple", "US", "us"], True), (["apple", "us"], False)])
def test_an_encoder_without_the_tokenisers_settings_keeps_the_case_that_it_knows(tmp_path, words, is_cased):
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words]
    sizes = {"hidden_size": 8, "num_attention_heads": 2, "num_hidden_layers": 2, "intermediate_size": 8}
    transformers.BertModel(transformers.BertConfig(vocab_size=len(vocabulary), **sizes)).save_pretrained(tmp_path)
    (tmp_path / "vocab.txt").write_text("\n".join(vocabulary) + "\n")
    tokenizer = tokenizers.Tokenizer.from_str(load_pretrained(str(tmp_path), 2).subwords.tokenizer)
    assert tokenizer.encode("Apple US", add_special_tokens=False).tokens == (["Apple", "US"] if is_cased else words)


@pytest.mark.parametrize(("device", "is_shared"), [("cpu", True), ("cuda", False), ("mps", False)])
def test_only_the_cpu_takes_several_calls_at_once(device, is_shared):
    entered = threading.Event()

    def enter():
        with sole_use(torch.device(device)):
            entered.set()

    with sole_use(torch.device(device)):
        (other := threading.Thread(target=enter)).start()
        assert entered.wait(30 if is_shared else 0.2) == is_shared
    other.join()
