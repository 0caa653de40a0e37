"""Parsing as jobs: the same output from any number and kind of workers."""

import io
import json
import os
import signal
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

import parsuite
from parsuite.corpus.text import pieces
from parsuite.runtime import workers
from parsuite.runtime.processes import in_processes
from tests.support import SAMPLE

PROSE = " ".join(sentence.text for sentence in parsuite.read("sample:dev")) + " We got 100% (%d) off."
KINDS = ["threads", "forks", pytest.param("new processes", marks=pytest.mark.slow)]


@pytest.fixture
def use(monkeypatch):
    """Small pieces make a short text many jobs."""
    monkeypatch.setattr(pieces, "_PIECE_CHARACTERS", 2_000)
    monkeypatch.setattr(pieces, "_WINDOW_CHARACTERS", 400)
    started = []

    def spy(*arguments, fork):
        started.append("forks" if fork else "new processes")
        return in_processes(*arguments, fork=fork)

    def use(kind):
        if kind == "forks" and sys.platform != "linux":
            pytest.skip("only Linux forks")
        monkeypatch.setattr(workers, "in_processes", spy)
        monkeypatch.setattr(workers, "can_fork", lambda: kind == "forks")
        for limit in ("_WORDS_FOR_FORKS", "_WORDS_FOR_NEW_PROCESSES"):
            monkeypatch.setattr(workers, limit, 10**9 if kind == "threads" else 100)
        return started

    return use


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("suffix", ["conllu", "csv", "parquet"])
def test_the_output_is_the_same_to_the_byte(model, use, write, tmp_path, kind, suffix):
    inputs = [write(PROSE.replace(". T", ".\r\n\r\nT"), "a.txt"), "sample:test", write(PROSE, "b, 100%.txt")]
    started = use(kind)
    for jobs in (1, 3):
        model.parse_file(inputs, tmp_path / f"{jobs}.{suffix}", offsets=True, confidence=True, jobs=jobs)
    assert (tmp_path / f"1.{suffix}").read_bytes() == (tmp_path / f"3.{suffix}").read_bytes()
    assert started == ([] if kind == "threads" else [kind])


@pytest.mark.parametrize("kind", KINDS)
def test_texts_in_memory_come_back_numbered_and_in_their_places(model, use, kind):
    texts = ["One. Two.", "", PROSE, "  Last."]
    whole = model.parse_texts(texts, jobs=1).to_pandas()
    use(kind)
    found = model.parse_texts(texts, jobs=2)
    assert found.to_pandas().equals(whole)
    assert found.to_conllu().count("# newdoc") == 3
    assert list(dict.fromkeys(whole["sent_id"])) == [str(number + 1) for number in range(len(found))]


def test_ids_count_through_pieces_and_files(model, use, write):
    use("threads")
    model.parse_file([write(PROSE, "a.txt"), write(PROSE, "b.txt")], output := io.StringIO(), output_format="jsonl")
    rows = [json.loads(line) for line in output.getvalue().splitlines()]
    firsts = [row for row in rows if row["id"] == 1]
    assert [row["sent_id"] for row in firsts] == [str(number + 1) for number in range(len(firsts))]
    assert {(row["doc_id"], row["row"]) for row in rows} == {("a.txt", 1), ("b.txt", 2)}
    assert [PROSE[row["start"] : row["end"]] for row in rows] == [row["form"] for row in rows]


@given(st.lists(st.sampled_from(["Go on. ", "Stop", "\n", "\r\n", "\r\r", "  ", "好。", "é"]), max_size=150))
def test_pieces_are_the_text_and_know_their_lines(model, parts):
    text, start = "".join(parts), pieces.TextPiece(file="f", format="text")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pieces, "_PIECE_CHARACTERS", 40)
        found = list(pieces.cut_into_pieces(start, [text], model._trained.predictor.segmenter))
    assert "".join(piece.text for piece in found) == (text if text.strip() else "")
    for piece in found:
        before = text[: piece.offset].replace("\r\n", "\n").replace("\r", "\n")
        assert (text.startswith(piece.text, piece.offset), piece.line) == (True, before.count("\n") + 1)


def test_a_small_input_starts_no_process(model, monkeypatch):
    monkeypatch.setattr(workers, "in_processes", None)
    model.parse_file([SAMPLE / "train.conllu", io.StringIO(PROSE)], output := io.StringIO(), jobs=4)
    assert "100%" in output.getvalue()


@pytest.mark.parametrize("kind", KINDS[:2])
def test_little_is_read_ahead_of_a_slow_writer(use, kind):
    use(kind)
    taken = []
    jobs = (taken.append(number) or number for number in range(40))
    results = workers.run_jobs(pow, workers.Shared(1, None), jobs, 2, None if kind == "threads" else lambda job: 60)
    assert max(len(taken) - done for done, _ in enumerate(results)) <= 6


def test_a_worker_that_dies_is_named_and_leaves_the_old_output(model, use, write, tmp_path, monkeypatch):
    use("forks")
    parent, segmented = os.getpid(), pieces.TextPiece.segmented

    def dying(piece, segmenter):
        if os.getpid() != parent and piece.offset:
            os.kill(os.getpid(), signal.SIGKILL)
        return segmented(piece, segmenter)

    monkeypatch.setattr(pieces.TextPiece, "segmented", dying)
    with pytest.raises(parsuite.InputError, match=r"worker process died.*--jobs"):
        model.parse_file(io.StringIO(PROSE), write("old", "out"), jobs=2)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"out": "old"}


def test_a_workers_error_reaches_the_caller(use):
    use("forks")
    with pytest.raises(ZeroDivisionError):
        list(workers.run_jobs(divmod, workers.Shared(1, None), [3, 2, 1, 0], 2, lambda job: 60))


@pytest.mark.slow
@pytest.mark.parametrize("beside", ["pass", "threading.Thread(target=time.sleep, args=[99], daemon=True).start()"])
def test_a_script_needs_no_main_guard(model_file, write, beside):
    """A notebook has other threads too, and no script that could be imported."""
    script = write(
        "import os, sys, threading, time, parsuite\n"
        "from parsuite.runtime import workers\n"
        "workers._WORDS_FOR_NEW_PROCESSES = workers._WORDS_FOR_FORKS = 1\n"
        f"{beside}\n"
        "print('once', flush=True)\n"
        "parsuite.load(sys.argv[1]).parse_file(['sample:raw'] * 3, '-', jobs=2)\n"
        "print(os.times().children_user > 0)\n",
        "script.py",
    )
    for command in ([script], ["-c", script.read_text()]):
        run = subprocess.run([sys.executable, *command, model_file], capture_output=True, text=True, check=True)
        assert (run.stdout.count("once\n"), run.stdout.count("# newdoc"), run.stdout[-5:], run.stderr) == (
            1,
            3,
            "True\n",
            "",
        )
