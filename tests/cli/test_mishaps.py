"""Real processes that are stopped, run out of room, lose their reader, or cannot keep their kernels."""

import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack
from functools import partial

import pytest

from parsuite.cli.main import with_wildcards_expanded
from tests.mishaps import fill_the_disk
from tests.support import SAMPLE

resource = pytest.importorskip("resource")

SPELL = (
    "from parsuite.corpus.column import Column; from parsuite.words.spelling import spelling_attributes;"
    "import logging; logging.basicConfig(level='INFO'); print(spelling_attributes(Column.of(['a']))['form'])"
)


def start(*arguments, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
    return subprocess.Popen([sys.executable, *map(str, arguments)], **pipes)


def command(*arguments, **options):
    """A shell's background job ignores Ctrl-C, nohup ignores SIGHUP, and so would their children."""
    options.setdefault(
        "preexec_fn", lambda: [signal.signal(each, signal.SIG_DFL) for each in (signal.SIGINT, signal.SIGHUP)]
    )
    return start("-m", "parsuite", *arguments, **options)


def files_in(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


@pytest.mark.slow
def test_ctrl_c_ends_a_training_and_leaves_the_old_model(model, write, tmp_path):
    process = command("train", "sample:train", "--epochs", 5_000, "--jobs", 2, "-o", write("old", "model"))
    assert "Training on" in process.stderr.readline()
    time.sleep(1.5)
    process.send_signal(signal.SIGINT)
    assert "Traceback" not in process.communicate(timeout=120)[1]
    assert (process.returncode, files_in(tmp_path)) == (130, {"model": "old"})


@pytest.mark.parametrize(("name", "code"), [("SIGINT", 130), ("SIGTERM", 143), ("SIGHUP", 129), ("SIGKILL", -9)])
def test_a_stop_while_writing_leaves_the_old_output(model_file, write, tmp_path, name, code):
    process = command("parse", model_file, "-", "-o", write("old", "out"), stdin=subprocess.PIPE)
    while not any(path.stat().st_size for path in tmp_path.glob(".out.*.part")):
        process.stdin.write((SAMPLE / "train.conllu").read_text())
    process.send_signal(getattr(signal, name))
    assert (process.communicate(timeout=120), process.returncode) == (("", ""), code)
    assert (tmp_path / "out").read_text() == "old"
    assert len(files_in(tmp_path)) == 1 + (name == "SIGKILL")


@pytest.mark.parametrize("arguments", ["train sample:dev --parser none --epochs 1", "parse MODEL sample:train"])
def test_a_full_disk_is_named_and_leaves_the_old_output(cli, model_file, write, tmp_path, arguments):
    write("old", "out")
    with ExitStack() as stack:
        fill_the_disk(stack, room=20_000)
        run = cli(*(model_file if each == "MODEL" else each for each in arguments.split()), "-o", "out")
    assert (run.code, files_in(tmp_path)) == (1, {"out": "old"})
    assert "Cannot write out: File too large" in run.err


def test_a_full_cache_is_not_taken_for_a_damaged_model(model_file, tmp_path):
    settings = {"PARSUITE_CACHE": str(tmp_path), "NUMBA_CACHE_DIR": "", "PYTHONDONTWRITEBYTECODE": "1"}
    limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (100, 100))
    process = command("parse", model_file, "sample:raw", env=os.environ | settings, preexec_fn=limit)
    assert ("The disk is full" in process.communicate()[1], process.returncode) == (True, 1)


@pytest.mark.skipif(not os.access("/dev/full", os.W_OK), reason="needs /dev/full")
def test_a_full_standard_output_is_named():
    with open("/dev/full", "w") as full:  # noqa: PTH123
        process = command("show", "sample:dev", stdout=full)
    assert "No space left" in (message := process.communicate()[1].splitlines()[-1])
    assert (process.returncode, message.startswith("Cannot write standard output")) == (1, True)


def test_a_closed_pipe_ends_quietly(model_file):
    process = command("parse", model_file, *["sample:train"] * 20)
    assert process.stdout.readline().startswith("#")
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == ("", 1)


@pytest.mark.slow
def test_two_processes_compile_at_once_and_a_third_reuses_that(tmp_path):
    settings = {"env": os.environ | {"PARSUITE_CACHE": str(tmp_path), "NUMBA_CACHE_DIR": ""}}
    first, second = (process.communicate() for process in [start("-c", SPELL, **settings) for _ in range(2)])
    assert "Compiling" in first[1] + second[1]
    assert first[0] == second[0] != ""
    assert start("-c", SPELL, **settings).communicate() == (first[0], "")


@pytest.mark.slow
def test_a_damaged_cache_is_compiled_anew(tmp_path):
    settings = {"env": os.environ | {"PARSUITE_CACHE": str(tmp_path), "NUMBA_CACHE_DIR": ""}}
    expected = start("-c", SPELL, **settings).communicate()[0]
    for pattern, length in (("*_hash_spellings*.nbi", 0), ("*_hash_spellings*.nbc", 200)):
        os.truncate(next(tmp_path.rglob(pattern)), length)
        assert start("-c", SPELL, **settings).communicate()[0] == expected != ""
    assert start("-c", SPELL, **settings).communicate() == (expected, "")


def test_help_survives_a_narrow_encoding():
    process = command("self-train", "--help", env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert ("--weight" in process.communicate()[0], process.returncode) == (True, 0)


def test_wildcards_are_expanded_for_windows(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("", "b[1].conllu"), write("", "a.conllu")
    given = ["check", "*.conllu", "b[1].*", "*.txt", "--domain-pattern", "a.*"]
    assert with_wildcards_expanded(given) == ["check", "a.conllu", *["b[1].conllu"] * 2, *given[3:]]


@pytest.mark.slow
def test_kernels_run_where_nothing_can_be_kept(write):
    """No folder can be made below a file, even by root."""
    nowhere = {"PARSUITE_CACHE": str(write("") / "cache"), "NUMBA_CACHE_DIR": ""}
    output, messages = start("-c", SPELL, env=os.environ | nowhere).communicate()
    assert output.strip("[]\n").isdecimal()
    assert "PARSUITE_CACHE" in messages
