import hashlib
import http.server
import os
import threading

import pytest

import parsuite
from parsuite.corpus import catalogue, downloads
from tests.support import TREEBANK

BODY = TREEBANK.encode()
SHA256 = "sha256:" + hashlib.sha256(BODY).hexdigest()


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        if self.path == "/failing" or (self.path == "/flaky" and self.server.requests == 1):
            return self.send_error(500)
        self.send_response(200)
        self.send_header("Content-Length", len(BODY))
        self.end_headers()
        return self.wfile.write(
            {"/whole": BODY, "/flaky": BODY, "/cut": BODY[:100], "/altered": BODY.upper()}[self.path]
        )

    def log_message(self, *arguments):
        pass


@pytest.fixture
def offer(monkeypatch, tmp_path):
    """Put one corpus in the catalogue, served from this process."""
    server = http.server.HTTPServer(("127.0.0.1", 0), Handler)
    server.requests = 0
    threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
    monkeypatch.setenv("PARSUITE_DATA", str(tmp_path / "data"))
    monkeypatch.setattr(downloads, "_RETRY_SECONDS", (0, 0))
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    def offer(path, checksum=SHA256):
        url = f"http://127.0.0.1:{server.server_port}{path}"
        entry = catalogue.CatalogueEntry("toy:train", "Toy", "CC0", "toy.conllu", url, checksum)
        monkeypatch.setattr(catalogue, "entries", lambda: {entry.name: entry})
        return server

    yield offer
    server.shutdown()
    server.server_close()


def test_a_corpus_is_fetched_once(offer, cli):
    server = offer("/whole")
    assert cli("corpora", "list", "--format", "json").json["corpora"][0]["path"] is None
    assert cli("corpora", "fetch", "toy").out.strip().endswith("toy.conllu")
    assert parsuite.read("toy:train").to_conllu() == TREEBANK
    assert server.requests == 1


def test_a_failed_transfer_is_tried_again_and_the_file_follows_the_umask(offer):
    server, usual = offer("/flaky"), os.umask(0o027)
    try:
        (path,) = parsuite.fetch_corpus("toy")
    finally:
        os.umask(usual)
    assert (server.requests, path.read_bytes(), path.stat().st_mode & 0o777) == (2, BODY, 0o640)


def test_a_git_blob_id_serves_as_checksum(offer):
    offer("/whole", "git-blob:a834a2f2c43b839aed4da4a0f0bd94861b9fc5d9")  # from `git hash-object`
    assert parsuite.fetch_corpus("toy:train")[0].read_bytes() == BODY


@pytest.mark.parametrize("path", ["/failing", "/cut", "/altered"])
def test_a_bad_transfer_leaves_nothing(offer, cli, tmp_path, path):
    offer(path)
    run = cli("corpora", "fetch", "toy")
    assert run.code == 1
    assert "Cannot fetch toy:train" in run.err
    assert not list((tmp_path / "data" / "toy").iterdir())


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(parsuite.InputError, match="ewt:train"):
        parsuite.read("ewt:training")
