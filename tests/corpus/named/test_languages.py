"""UD's treebanks by name, and the models of languages, against a server in this process."""

import gzip
import hashlib
import http.server
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import parsuite
from parsuite.corpus.named import downloads, ud_treebanks
from parsuite.corpus.named.places import ud_files_here
from tests.mishaps import EXIT_CODES, at_message
from tests.support import TREEBANK, conllu

FILES = {
    "UD_German-HDT": {"de_hdt-ud-train-a-1.conllu": TREEBANK, "de_hdt-ud-train-b.conllu": conllu("Ja/INTJ/0/root")},
    "UD_Abaza-ATB": {"abq_atb-ud-test.conllu": TREEBANK, "README.md": ""},
    "UD_English-GUMReddit": {"en_gumreddit-ud-test.conllu": conllu("_/X/0/root _/X/1/dep")},
    "UD_English-LinES": {"en_lines-ud-train.conllu": TREEBANK},
    "UD_French-GSD": {"fr_gsd-ud-test.conllu": TREEBANK},
}


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        _, repository, name = self.path.split("/")
        self.server.requests.append(name)
        files = {name: text.encode() for name, text in FILES.get(repository, {}).items()}
        ids = {name: hashlib.sha1(b"blob %d\0" % len(data) + data).hexdigest() for name, data in files.items()}
        body = files.get(name) if name else json.dumps([{"name": name, "sha": ids[name]} for name in ids]).encode()
        if not files or body is None:
            return self.send_error(404)
        self.send_response(200)
        self.end_headers()
        return self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture(autouse=True)
def requests(monkeypatch, tmp_path):
    server = http.server.HTTPServer(("127.0.0.1", 0), Handler)
    server.requests, address = [], f"http://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
    monkeypatch.setenv("PARSUITE_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("parsuite.api.languages._folder", lambda: tmp_path / "models")
    monkeypatch.setattr(ud_treebanks, "_FILE_URL", address + "/{repository}/{file}")
    monkeypatch.setattr(ud_treebanks, "_LISTING_URL", address + "/{repository}/")
    monkeypatch.setattr(downloads, "_BACKOFF_SECONDS", 0)
    yield server.requests
    server.shutdown()
    server.server_close()


def test_a_part_in_several_files_is_fetched_once_and_joined(requests):
    expected = "".join(FILES["UD_German-HDT"].values())
    assert [parsuite.read("de_hdt:train").to_conllu() for _ in range(2)] == [expected] * 2
    assert len(requests) == 3


def test_a_language_with_one_treebank_needs_no_default():
    assert [path.name for path in parsuite.fetch_corpus("abq")] == ["abq_atb-ud-test.conllu"]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("abq:train", "has no train part. It has: abq_atb:test"),
        ("abq:training", "train, dev, test"),
        ("en_gumreddit:test", "without its words"),
        ("fr:test", "wrong checksum"),
        ("nb:dev", r"http://.*/UD_Norwegian-Bokmaal/no_bokmaal-ud-dev.conllu.* yourself to .*no_bokmaal-ud-dev.conllu"),
        ("de_pud:test", r"http://.*/UD_German-PUD/de_pud-ud-test.conllu.* yourself to "),
        ("sq:test", "Name one of: sq_staf, sq_tsa"),
        ("xx_yy:test", "de_gsd:test"),
    ],
)
def test_what_cannot_be_had_is_explained(name, message):
    with pytest.raises(parsuite.InputError, match=message):
        parsuite.read(name)


def test_a_code_in_the_wrong_place_gets_a_hint(cli, write):
    assert "For that treebank, write en:train." in cli("train", "en").err
    assert "a language's code such as en" in cli("parse", "elvish", write("Hi.", "notes.txt")).err


def test_files_are_found_by_their_names_in_any_subfolder(write, requests):
    write(gzip.compress(TREEBANK.encode()), "data/ud-2.16/UD_English-EWT/en_ewt-ud-dev.conllu.gz")
    write("not this one", "data/others/en_ewt-ud-dev.parsed.conllu")
    for name, text in FILES["UD_German-HDT"].items():
        write(text, f"data/hdt/{name}")
    assert [len(parsuite.read(name)) for name in ("en:dev", "en_ewt:dev", "ewt:dev", "de_hdt:train")] == [2, 2, 2, 3]
    assert requests == []


def test_a_code_is_trained_on_first_use_and_kept(model, cli, write, requests):
    first, second = (cli("parse", "en_lines", write("Dogs bark.")) for _ in range(2))
    assert "UD English-LinES 2.16" in first.err
    assert "CC BY-NC-SA 4.0, which forbids commercial use" in first.err
    assert (second.err, second.out, len(requests)) == ("", first.out, 2)
    (listed,) = cli("models", "list", "--format", "json").json["models"]
    assert (listed["code"], listed["kind"]) == ("en_lines", "perceptron")
    assert [cli("models", "remove", "en_lines").code for _ in range(2)] == [0, 2]
    assert parsuite.list_models().models == []


@pytest.mark.parametrize("mishap", EXIT_CODES)
def test_a_mishap_at_each_step_of_a_first_use_leaves_no_half_of_a_file(model, cli, write, tmp_path, mishap):
    text = write("Dogs bark.")
    for step in ("Fetching", "Training on 2"):
        with at_message(step, mishap):
            assert cli("parse", "en_lines", text).code == EXIT_CODES[mishap], step
        assert (parsuite.list_models().models, list(tmp_path.rglob("*.part"))) == ([], [])
    assert cli("parse", "en_lines", text).code == 0


def test_two_that_ask_at_once_train_once(model, caplog):
    with caplog.at_level("INFO"), ThreadPoolExecutor(2) as pool:
        assert len({each.info.data["fingerprint"] for each in pool.map(parsuite.load, ["en_lines"] * 2)}) == 1
    assert caplog.text.count("Training on 2 sentences") == 1


def test_a_code_can_stand_for_ones_own_model_wherever_a_model_goes(cli, model, model_file, write):
    assert cli("models", "use", "nb", model_file).code == 0
    assert cli("eval", "sample:test", "--model", "no").out == cli("eval", "sample:test", "--model", model_file).out
    assert (
        parsuite.train("sample:dev", from_model="no", epochs=1).info.data["continued_from"]
        == model.info.data["fingerprint"]
    )
    write("a file wins", "no")
    assert "not a parsuite model" in cli("info", "no").err
    assert "such as de_gsd" in cli("models", "build", "de_gds").err


def test_only_a_file_with_uds_own_name_is_the_treebank(write):
    write(conllu("Wrong/X/0/root"), "data/baseline/en_lines-ud-train-parsed.conllu")
    write(conllu("Wrong/X/0/root"), "data/baseline/en_lines-ud-train-a.conllu")
    assert parsuite.read("en_lines:train").to_conllu() == TREEBANK
    write(TREEBANK, "data/copy/en_lines-ud-train.conllu")
    assert parsuite.read("en_lines:train").to_conllu() == TREEBANK
    write(conllu("Wrong/X/0/root"), "data/baseline/en_lines-ud-train.conllu")
    with pytest.raises(parsuite.InputError, match=r"baseline.*both have the treebank's name, and differ"):
        parsuite.read("en_lines:train")


def test_the_checksum_settles_which_copy_is_the_treebank(write):
    write("other", "data/a/xx-ud-test.conllu")
    right = write(gzip.compress(b"right"), "data/b/xx-ud-test.conllu.gz")
    assert ud_files_here("xx-ud-test", "sha256:" + hashlib.sha256(b"right").hexdigest()) == [right]


def test_a_treebank_that_is_here_is_not_asked_for(write, requests):
    for part in ud_treebanks.PARTS:
        write(TREEBANK, f"data/mine/en_lines-ud-{part}.conllu")
    assert (len(parsuite.fetch_corpus("en_lines")), requests) == (3, [])


def test_one_listing_serves_a_treebank(requests):
    parsuite.fetch_corpus("abq")
    parsuite.fetch_corpus("abq")
    assert requests == ["", "abq_atb-ud-test.conllu"]


def test_a_damaged_model_is_listed_as_such_and_built_anew(model, cli, write):
    path = parsuite.build_model("en_lines")
    for command in (["models", "build", "en_lines"], ["parse", "en_lines", write("Dogs bark.")]):
        path.write_bytes(path.read_bytes()[:-100])
        assert parsuite.list_models().models[0].kind == "damaged"
        assert "is damaged, so it is built anew" in cli(*command).err
        assert parsuite.list_models().models[0].kind == "perceptron"


def test_a_teacher_replaces_the_plain_model_but_never_one_of_the_users_choice(cli, write, monkeypatch):
    taught = []

    def train_into(output, command, source, options):
        taught.append((command, [file.name for file in source], options))
        parsuite.train(source).save(output) if command == "train" else parsuite.use_model("en_lines", own)

    own = parsuite.train(write(TREEBANK))
    monkeypatch.setattr("parsuite.api.resuming.train_into", train_into)
    assert "models build en_lines --teacher FacebookAI/roberta-base" in cli("models", "build", "en_lines").err
    cli("models", "build", "en_lines", "--teacher", "an/encoder", "--effort", "low")
    assert taught[1] == (
        "adapt",
        ["en_lines-ud-train.conllu"],
        {"teacher": "an/encoder", "text": "20news", "effort": "low"},
    )
    assert "parsuite models remove en_lines" in cli("models", "build", "en_lines", "--teacher", "an/encoder").err
    assert "general text in German" in cli("models", "build", "de_hdt", "--teacher", "an/encoder").err
    assert "Add --teacher" in cli("models", "build", "en_lines", "--effort", "low").err
    assert len(taught) == 2


def test_a_treebank_of_a_later_release_is_fetched_and_kept_apart(requests, monkeypatch, tmp_path):
    monkeypatch.setitem(FILES, "UD_Thai-TUD@2.17", {"th_tud-ud-train.conllu": conllu("ไป/VERB/0/root")})
    monkeypatch.setitem(FILES, "UD_English-LinES@2.17", {"en_lines-ud-train.conllu": conllu("New/ADJ/0/root")})
    older = parsuite.read("en_lines:train").column("form")
    with monkeypatch.context() as patch:
        for name in ("_FILE_URL", "_LISTING_URL"):
            patch.setattr(
                ud_treebanks, name, getattr(ud_treebanks, name).replace("{repository}", "{repository}@{release}")
            )
        assert parsuite.read("th_tud@2.17:train").column("form") == ["ไป"]
        assert parsuite.read("en_lines@2.17:train").column("form") == ["New"]
        with pytest.raises(parsuite.InputError, match="Cannot fetch th_tud:train"):
            parsuite.read("th_tud@2.18:train")
    requests.clear()
    assert parsuite.read("th_tud@2.17:train").column("form") == ["ไป"]
    assert parsuite.read("en_lines:train").column("form") == older
    assert not requests


def test_a_language_without_a_treebank_is_told_how_to_get_a_model(cli, write):
    for code in ("sw", "abq"):
        assert f"parsuite adapt --language {code} --target" in cli("parse", code, write("Habari.")).err


@pytest.mark.parametrize("given", ["EN", "en-US", "en_GB", "eng", "English"])
def test_another_name_of_a_language_is_told_its_code(cli, write, given):
    assert "whose code is en," in cli("parse", given, write("Hello.", "notes.txt")).err


def test_a_code_that_also_begins_a_name_gets_both_hints(cli, write):
    message = cli("parse", "ser", write("Hello.", "notes.txt")).err
    assert "whose code is sr," in message
    assert "parsuite adapt --language ser --target" in message


def test_a_missing_input_is_named_before_a_model_is_built(cli, write, requests):
    assert "Cannot read notes.txt" in cli("parse", "en", "notes.txt").err
    assert "put -o before it" in cli("parse", "en", write("Hello.", "notes.txt"), "out.conllu").err
    assert "Cannot read gone.conllu" in cli("eval", "gone.conllu", "--model", "en").err
    assert "Cannot read gone.txt" in cli("forecast", "en", "gone.txt").err
    assert "Cannot read gone.txt" in cli("shift", "sample:dev", "gone.txt", "--model", "en").err
    for command in (["train", "--from"], ["adapt", "--teacher"], ["clusters", "--model"]):
        assert "Cannot read gone.txt" in cli(*command, "en", "gone.txt").err
    assert "Cannot read gone.txt" in cli("forecast", "en", "sample:raw", "--annotated", "gone.txt").err
    assert not requests


def test_a_model_in_the_place_of_a_corpus_is_called_one(cli, model_file):
    assert "is a saved model, not text" in cli("eval", "sample:test", model_file).err
