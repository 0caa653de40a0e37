"""Every command reads its files in the same way."""

import gzip
import re
import shlex
from pathlib import Path

import pytest

from tests.support import SAMPLE

TREEBANK = "\n\n".join((SAMPLE / "dev.conllu").read_text().split("\n\n")[:12]).replace("the", "thé") + "\n\n"
TEXT = "The café was cold. We left the café.\nIt was cold.\n"
QUICK = "--parser none --epochs 1 -o OUT"
READ_TREEBANKS = [
    f"train IN {QUICK}",
    f"train CLEAN --extra IN --dev IN {QUICK}",
    f"adapt IN --target sample:raw --effort low {QUICK}",
    f"self-train IN --target sample:raw {QUICK}",
    "weights IN --target sample:raw",
    "parse MODEL IN",
    "tag MODEL IN --keep tree",
    "eval IN IN",
    "eval IN --model MODEL --train IN",
    "compare IN a=IN b=IN --resamples 200",
    "vote IN IN",
    "shift IN IN",
    "forecast MODEL sample:raw --annotated IN --suggest 0",
    "show IN",
    "split IN -o FOLDER --force",
    "classify downstream IN MODEL",
]
READ_TEXT = [
    f"train CLEAN --target IN --weights ppl --text IN {QUICK}",
    "weights CLEAN --target IN",
    "clusters IN -o OUT",
    "parse MODEL IN",
    "shift CLEAN IN",
    "forecast MODEL IN",
]
CASES = [(line, TREEBANK) for line in READ_TREEBANKS] + [(line, TEXT) for line in READ_TEXT]
NAMES = [line for line, _ in CASES]


@pytest.fixture
def run(cli, write, model_file):
    """Run a command on some content, and return the run and all that it wrote. The model never saw that content."""

    def run(line, content, *options):
        write(content, "IN"), write(TREEBANK.replace("é", "e"), "CLEAN")
        result = cli(*shlex.split(line.replace("MODEL", model_file.as_posix())), *options)
        written = [path.read_bytes() for path in (*Path().glob("OUT"), *sorted(Path().glob("FOLDER/*")))]
        return result, written

    return run


@pytest.mark.parametrize(("line", "clean"), CASES, ids=NAMES)
def test_other_encodings_and_line_ends_give_the_same_result(run, line, clean):
    expected = run(line, clean)
    assert expected[0].code == 0, expected[0].err
    packed = gzip.compress(("\ufeff" + clean.replace("\n", "\r\n")).encode("utf-16-le"))
    for found in (run(line, packed), run(line, clean.encode("latin-1"), "--encoding", "latin-1")):
        assert (found[0].code, found[0].out, found[1]) == (0, expected[0].out, expected[1])


@pytest.mark.parametrize(("line", "clean"), CASES, ids=NAMES)
def test_unusable_files_get_one_clear_error(run, line, clean):
    for content, message in ((clean.encode("latin-1"), r"IN:\d+: .*--encoding"), (bytes(range(256)), "IN is a binary")):
        result, written = run(line, content)
        assert (result.code, result.out, written) == (1, "", [])
        assert re.search(message, result.err)
    result, _ = run(line, "")
    assert (result.code, result.out) == (0, "") if "MODEL IN" in line and "forecast" not in line else result.code == 1
    assert "Unexpected" not in result.err


@pytest.mark.parametrize("line", READ_TREEBANKS)
def test_each_fault_is_listed_and_can_be_skipped(run, line):
    faulty, first = TREEBANK + "2\ta\t_\t_\t_\t_\t0\t_\t_\t_\n\n1\tb\tc\n\n", TREEBANK.count("\n") + 1
    result, written = run(line, faulty)
    assert (result.code, written) == (1, [])
    assert re.findall(r"IN:(\d+):", result.err) == [str(first), str(first + 2)]
    result, _ = run(line, faulty, "--skip-invalid")
    assert (result.code, "Skipped 2 invalid sentences" in result.err) == (0, True)
