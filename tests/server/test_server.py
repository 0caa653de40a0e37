"""`parsuite serve` on loopback, with real clients."""

import http.client
import json
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from urllib.parse import urlencode

import pytest
import requests

import parsuite

pytest.importorskip("starlette")
pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("server")]

TEXT = "We didn't like the soup.  It was cold."
ALL = {"tokenizer": "", "tagger": "", "parser": ""}
SECRET = "Zorblat"


@contextmanager
def serving(folder, *options):
    command = [sys.executable, "-m", "parsuite", "serve", *map(str, sorted(folder.iterdir())), "--port", "0", *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        try:
            address = next(found[0] for line in process.stderr if (found := re.search(r"http://127.0.0.1:\d+", line)))
            yield process, address
        finally:
            process.terminate()
            assert process.communicate(timeout=60) == ("", "")  # it has logged no text, and no fault


@pytest.fixture(scope="module")
def folder(model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    model.save(folder / "english-sample.parsuite")
    parsuite.train("sample:dev", parser="none", language="xx").save(folder / "tags.parsuite")
    return folder


@pytest.fixture(scope="module")
def address(folder):
    with (
        pytest.MonkeyPatch.context() as patch,
        serving(folder, "--allow-origin", "https://tool.example") as (_, address),
    ):
        patch.setenv("no_proxy", "127.0.0.1")
        yield address


def processed(address, data, **parameters):
    response = requests.post(f"{address}/process", {"data": data, **parameters})
    assert response.status_code == 200, response.text
    return response.json()["result"]


def rows(conllu):
    return [line for line in conllu.splitlines() if not line.startswith("#")]


def test_it_lists_its_models_and_finds_them_by_prefix_and_language(address):
    assert requests.get(f"{address}/models").json() == {
        "models": {"english-sample": ["tokenizer", "tagger", "parser"], "tags": ["tokenizer", "tagger"]},
        "default_model": "english-sample",
    }
    for wanted, name in (("english", "english-sample"), ("xx", "tags"), ("tags", "tags")):
        assert requests.get(f"{address}/process?tokenizer&data=Hi&model={wanted}").json()["model"] == name


def test_each_step_runs_only_if_it_is_asked_for(address, model):
    whole = processed(address, TEXT, **ALL)
    assert rows(whole) == rows(model.parse_text(TEXT).to_conllu())
    assert whole.startswith("# newdoc\n# newpar\n# sent_id = 1\n# text = We didn't like the soup.\n")
    words = processed(address, TEXT, tokenizer="", parser="none")
    assert rows(words) == rows(model.segment(TEXT).to_conllu())
    tagged = processed(address, words, tagger="")
    assert rows(tagged) == rows(model.tag(model.segment(TEXT)).to_conllu())
    assert processed(address, tagged, parser="") == whole
    assert "\tINTJ\t" in processed(address, tagged.replace("PRON", "INTJ"), parser="")


@pytest.mark.parametrize(
    ("data", "parameters", "expected"),
    [
        ("Good soup.\n\n Cold tea.", {"tokenizer": "", "output": "plaintext"}, "Good soup.\n\n Cold tea."),
        (" Good  soup. It was.\n", {"tokenizer": "", "output": "plaintext"}, " Good  soup. It was.\n"),
        ("Good  soup. It was.", {"tokenizer": "", "output": "plaintext=normalized_spaces"}, "Good soup.\nIt was.\n"),
        ("Good soup. It was\nOK", {"tokenizer": "presegmented", "output": "horizontal"}, "Good soup . It was\nOK\n"),
        ("New\xa0York is\n\nbig", {"input": "horizontal", "output": "vertical"}, "New York\nis\n\nbig\n\n"),
        ("New York\nis\n\nbig", {"input": "vertical", "output": "horizontal"}, "New\xa0York is\nbig\n"),
        (
            "Good soup. It was.\n\nOK",
            {"tokenizer": "", "output": "horizontal=paragraphs"},
            "Good soup .\nIt was .\n\nOK\n",
        ),
        ("", ALL, ""),
    ],
)
def test_the_formats(address, data, parameters, expected):
    assert processed(address, data, **parameters) == expected


def test_ranges_and_normal_spaces(address):
    misc = [row.split("\t")[-1] for row in rows(processed(address, "Hi  you", tokenizer="ranges;normalized_spaces"))]
    assert misc == ["TokenRange=0:2", "TokenRange=4:7", ""]


def test_requests_that_are_parsed_together_get_what_they_would_alone(address, gold):
    jobs = [(sentence.text, ALL | {"tokenizer": "ranges"}) for sentence in gold[:40]]
    jobs += [(" ".join(sentence.forms), {"input": "horizontal", "tagger": ""}) for sentence in gold[:20]]
    jobs += [("1\tHi" + "\t_" * 8 + "\n", {"tagger": ""}), ("1\tHi\n7\tHo\t_\n", {"tagger": ""}), ("", ALL)] * 4

    def answer(job):
        return requests.post(f"{address}/process", {"data": job[0], **job[1]}).text

    with ThreadPoolExecutor(16) as pool:
        assert list(pool.map(answer, jobs)) == list(map(answer, jobs))


def test_udapi_and_curl(address, model, write):
    from udapi.core.document import Document
    from udapi.tool.udpipeonline import UDPipeOnline

    tree = Document().create_bundle().create_tree()
    tree.text = "We liked the soup."
    UDPipeOnline("english", server=address).tokenize_tag_parse_tree(tree)
    assert [node.deprel for node in tree.descendants] == model.parse_text(tree.text).column("deprel")
    fields = [part for field in (f"data=@{write(TEXT)}", "tokenizer=", "tagger=", "parser=") for part in ("-F", field)]
    answer = subprocess.run(["curl", "--silent", *fields, f"{address}/process"], capture_output=True, check=True)
    assert json.loads(answer.stdout)["result"] == processed(address, TEXT, **ALL)


@pytest.mark.parametrize(
    ("request_", "status", "message"),
    [
        ({"data": {"tokenizer": ""}}, 400, "`data` is missing"),
        ({"data": {"data": "a", "model": "/etc/passwd"}}, 400, "not served here"),
        ({"data": {"data": "a", "model": "https://127.0.0.1/a.parsuite"}}, 400, "not served here"),
        ({"data": {"data": "a", "model": "tags", **ALL}}, 400, "has no parser"),
        ({"data": {"data": "a", "output": "epe"}}, 400, "must be one of"),
        ({"data": {"data": f"1\t{SECRET}\n3\tb\n"}}, 400, "data:"),
        ({"data": {"data": "Cats sleep.", "parser": ""}}, 400, "add `tokenizer`"),
        ({"data": b"data=%ff&tokenizer"}, 400, "not in UTF-8"),
        ({"files": {"data": b"\xff"}}, 400, "not in UTF-8"),
        ({"data": SECRET, "headers": {"Content-Type": "multipart/form-data; boundary=x"}}, 400, "malformed"),
        ({"json": {"data": "a"}}, 415, "Send a form"),
        ({"data": {"data": "a"}, "headers": {"Host": "evil.example"}}, 403, "loopback"),
        ({"data": {"data": "a"}, "headers": {"Origin": "https://evil.example"}}, 403, "--allow-origin"),
        ({"data": iter([b"a" * 2**20] * 5)}, 413, "4 MiB"),
    ],
)
def test_a_bad_request_is_refused_with_its_cause(address, request_, status, message):
    response = requests.post(f"{address}/process", **request_)
    assert (response.status_code, response.headers["Content-Type"]) == (status, "text/plain; charset=utf-8")
    assert message in response.text
    assert "Access-Control-Allow-Origin" not in response.headers


def test_an_allowed_origin_may_read_the_answer(address):
    response = requests.get(f"{address}/models", headers={"Origin": "https://tool.example"})
    assert response.headers["Access-Control-Allow-Origin"] == "https://tool.example"


def started(address, body, length=None):
    connection = http.client.HTTPConnection(address.removeprefix("http://"))
    connection.request("POST", "/process", body, {"Content-Length": str(length or len(body))})
    return connection


def test_oversized_malformed_and_abandoned_requests_leave_it_working(address):
    assert started(address, "", 2**30).getresponse().status == 413
    started(address, f"data={SECRET}", 1000).close()
    with socket.create_connection(("127.0.0.1", int(address.rpartition(":")[2]))) as raw:
        raw.sendall(f"{SECRET}\r\n\r\n".encode())
        assert b" 400 " in raw.recv(100)
    large = [started(address, urlencode({"data": f"{SECRET} liked the soup. " * 6_000, **ALL})) for _ in range(16)]
    assert large[-1].getresponse().status == 503
    assert "liked" in processed(address, "We liked it.", **ALL)
    for connection in large:
        connection.close()
    time.sleep(0.2)
    assert "liked" in processed(address, "We liked it. " * 1_000, **ALL)


def test_it_answers_what_is_waiting_when_it_is_told_to_stop(folder):
    with serving(folder) as (process, address):
        waiting = [started(address, urlencode({"data": "We liked the soup. " * 3_000, **ALL})) for _ in range(3)]
        assert started(address, "data=a&tokenizer").getresponse().status == 200  # so the others have been read
        process.send_signal(signal.SIGTERM)
        assert [json.load(one.getresponse())["result"].count("# sent_id") for one in waiting] == [3_000] * 3


@pytest.mark.skipif(not shutil.which("chromium"), reason="it needs a browser")
def test_markup_in_a_sentence_stays_text_on_the_page(address, tmp_path):
    text = "We </textarea><script>document.title='run'</script> liked <img src=x> it."
    options = "--headless --no-sandbox --disable-gpu --no-first-run --disable-background-networking --dump-dom".split()  # noqa: SIM905
    command = ["chromium", *options, f"--user-data-dir={tmp_path}", f"{address}/?{urlencode({'data': text})}"]
    page = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout
    assert "<title>parsuite</title>" in page
    assert ">liked</text>" in page
    assert "&lt;script&gt;" in page
    assert not re.search("<script|<img", page)


def test_a_byte_order_mark_is_no_part_of_the_first_word(address):
    assert processed(address, "\ufeffHi there", input="horizontal", output="vertical") == "Hi\nthere\n\n"
