"""What a model says of itself, and models that are named by an address."""

import hashlib
import http.server
import shutil
import threading

import pytest

import parsuite
from parsuite.corpus.named.catalogue import locate
from parsuite.model.sharing import addresses
from parsuite.model.sharing.provenance import joined_provenance


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.paths.append(self.path)
        if "missing" in self.path:
            return self.send_error(404)
        body = b"<html>" if "page" in self.path else self.server.model
        self.send_response(302 if "moved" in self.path else 200)
        self.send_header("Location", "http://elsewhere.invalid/model")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        return self.wfile.write(body[:100] if "short" in self.path else body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(model, tmp_path, monkeypatch):
    server = http.server.HTTPServer(("127.0.0.1", 0), Handler)
    model.save(tmp_path / "model.parsuite")
    server.model, server.paths = (tmp_path / "model.parsuite").read_bytes(), []
    server.url = f"http://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("HF_ENDPOINT", server.url)
    monkeypatch.setattr(addresses, "cache_folder", lambda: tmp_path / "cache")
    yield server
    server.shutdown()
    server.server_close()


def test_an_address_is_fetched_once(server, model, cli, write):
    address = f"{server.url}/en.parsuite#sha256={hashlib.sha256(server.model).hexdigest()}"
    assert parsuite.load(address).info.data == model.info.data
    assert "soup" in cli("parse", address, write("Good soup.")).out
    assert "perceptron" in cli("info", "hf://owner/name/en.parsuite").out
    assert server.paths == ["/en.parsuite", "/owner/name/resolve/main/en.parsuite"]


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("short?key=secret", "ended early"),
        ("whole#sha256=" + "0" * 64, "not the one given"),
        ("whole#md5=0", "no checksum"),
        ("page", "no parsuite model"),
        ("missing?key=secret", "status 404"),
        ("moved", "not all https"),
    ],
)
def test_nothing_is_kept_of_a_bad_download(server, tmp_path, path, message):
    with pytest.raises(parsuite.ParsuiteError, match=message) as caught:
        parsuite.load(f"{server.url}/{path}")
    assert "secret" not in str(caught.value)
    assert not list(tmp_path.glob("cache/*/*"))


def test_a_download_has_a_limit(server, monkeypatch):
    monkeypatch.setattr(addresses, "LARGEST_BYTES", 1_000)
    with pytest.raises(parsuite.ModelError, match="has more than"):
        parsuite.load(f"{server.url}/whole")


def test_a_model_leads_with_its_language_its_terms_and_its_scores(tmp_path, cli):
    treebank = shutil.copy(locate("sample:dev"), tmp_path / "en_gum-ud-train.conllu")
    model = parsuite.train(treebank, author="A <b>lab</b>", licence="CC BY-NC 4.0", dev="sample:test", fast=True)
    names = [line.split("  ")[0] for line in model.info.render().splitlines()[2:]]
    assert names[:5] == ["language", "author", "licence", "licence of UD English-GUM", "dev scores"]
    assert not {"em weight", "rlrs share", "bagging", "delexicalize"}.intersection(names)
    model.save(tmp_path / "model.parsuite")
    card = cli("info", tmp_path / "model.parsuite", "--card").out
    assert card.startswith('---\nlibrary_name: parsuite\npipeline_tag: token-classification\nlanguage: ["en"]\n---')
    assert "CC BY-NC-SA 4.0" in card
    assert f"{model.info.data['dev_las']:.2f}" in card
    assert "<b>" not in card
    further = parsuite.train("sample:test", from_model=model, author="Another")
    both = parsuite.ensemble([model, further]).info.data
    assert (both["language"], both["author"]) == ("en", "A <b>lab</b>; Another")
    assert further.info.data["treebank_licences"] == {"UD English-GUM": "CC BY-NC-SA 4.0"}


def test_folds_score_each_document_by_a_model_that_never_saw_it():
    model = parsuite.train("sample:dev", folds=2, fast=True, lemmas=False)
    score, low, high = model.info.data["cross_validation"]["scores"]["las"]
    parses = [
        (held, parsuite.train(rest, fast=True, lemmas=False).parse(held))
        for rest, held in parsuite.folds("sample:dev", 2)
    ]
    expected = parsuite.evaluate(parses[0][0] + parses[1][0], parses[0][1] + parses[1][1]).overall.las
    assert score == pytest.approx(expected)
    assert low < score < high < 90
    assert "Cross-validated in 2 folds" in model.info.render()


def test_an_ensemble_of_ensembles_names_each_language_once():
    assert joined_provenance([{"language": "en; de"}, {"language": "en"}]) == {"language": "en; de"}
