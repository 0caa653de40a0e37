import hashlib
import http.server
import os
import threading

import pytest

import parsuite
from parsuite.corpus.named import catalogue, downloads
from tests.support import TREEBANK

BODY = TREEBANK.encode()
SHA256 = "sha256:" + hashlib.sha256(BODY).hexdigest()
LIMITS = {
    "/busy": (429, {"Retry-After": "7"}),
    "/closed": (429, {"Retry-After": "600"}),
    "/spent": (403, {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": "4000000000"}),
}


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        if self.path == "/failing" or (self.path == "/flaky" and self.server.requests == 1):
            return self.send_error(500)
        self.server.tokens.append(self.headers["Authorization"])
        if self.path in LIMITS and (self.path != "/busy" or self.server.requests == 1):
            self.send_response(LIMITS[self.path][0])
            for header in LIMITS[self.path][1].items():
                self.send_header(*header)
            return self.end_headers()
        self.send_response(200)
        self.send_header("Content-Length", len(BODY))
        self.end_headers()
        return self.wfile.write(
            {"/whole": BODY, "/flaky": BODY, "/busy": BODY, "/cut": BODY[:100], "/altered": BODY.upper()}[self.path]
        )

    def log_message(self, *arguments):
        pass


@pytest.fixture
def offer(monkeypatch, tmp_path):
    """Put one corpus in the catalogue, served from this process."""
    server = http.server.HTTPServer(("127.0.0.1", 0), Handler)
    server.requests, server.tokens = 0, []
    threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
    monkeypatch.setenv("PARSUITE_DATA", str(tmp_path / "data"))
    monkeypatch.setattr(downloads, "_BACKOFF_SECONDS", 0)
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


def test_a_short_wait_is_kept(offer, monkeypatch):
    server, waits = offer("/busy"), []
    monkeypatch.setattr("urllib3.util.retry.time.sleep", waits.append)
    assert (parsuite.fetch_corpus("toy")[0].read_bytes(), waits, server.requests) == (BODY, [7], 2)


@pytest.mark.parametrize(("path", "wait"), [("/closed", "10 minutes"), ("/spent", "[0-9,]+ minutes")])
def test_a_long_wait_is_named(offer, path, wait):
    server = offer(path)
    with pytest.raises(parsuite.InputError, match=f"wait {wait} .GITHUB_TOKEN"):
        parsuite.fetch_corpus("toy")
    assert server.requests == 1


def test_the_token_goes_to_github_alone(offer, monkeypatch):
    server, url = offer("/whole"), catalogue.entries()["toy:train"].url
    monkeypatch.setenv("GITHUB_TOKEN", "secret")
    downloads.downloaded(url, None)
    monkeypatch.setattr(downloads, "_GITHUB_HOSTS", ("127.0.0.1",))
    downloads.downloaded(url, None)
    assert server.tokens == [None, "Bearer secret"]
