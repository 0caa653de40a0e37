"""What holds of the neural kinds where PyTorch is not installed."""

from pathlib import Path

import pytest

FILE = Path(__file__).parents[1] / "released/format-2/transformer.parsuite"


@pytest.fixture(autouse=True)
def no_extra(monkeypatch):
    monkeypatch.setattr("parsuite.neural.extra.find_spec", lambda name: None)


def test_info_names_the_encoder(cli):
    info = cli("info", FILE, "--format", "json").json
    assert (info["format_version"], info["settings"]["kind"], info["settings"]["encoder"]) == (2, "transformer", "tiny")
    assert info["settings"]["encoder_revision"].startswith("sha256:")


@pytest.mark.parametrize(
    "arguments",
    [
        ("parse", FILE, "sample:raw"),
        ("train", "sample:dev", "--encoder", "a/b"),
        ("train", "sample:dev", "--from", FILE),
        ("train", "sample:dev", "--kind", "network"),
        ("adapt", "sample:dev", "--target", "sample:raw", "--teacher", "a/b", "--kind", "perceptron"),
        ("adapt", "sample:dev", "--target", "sample:raw", "--teacher", FILE, "--kind", "perceptron"),
    ],
)
def test_the_error_says_how_to_install_the_extra(cli, tmp_path, arguments):
    run = cli(*arguments, "-o", "output")
    assert (run.code, list(tmp_path.iterdir())) == (2, [])
    assert "pip install '.[neural]'" in run.err
    assert "CPU build" in run.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (
            ["train", "--encoder", "a/b", "--parser", "mst1"],
            "--parser does not apply to a model of the kind transformer",
        ),
        (["train", "--encoder", "a/b", "--kind", "perceptron"], "--encoder does not apply"),
        (["train", "--kind", "transformer", "--text", "sample:raw"], "--text does not work"),
        (["train", "--from", FILE, "--kind", "perceptron"], "has the kind transformer, not perceptron"),
        (["train", "--from", FILE, "--encoder-layers", 1], "Leave out --encoder-layers"),
        (["train", "--from", FILE.with_name("mst2.parsuite"), "--encoder", "a/b"], "--encoder does not apply"),
        (["train", "--device", "cuda"], "Only a transformer"),
        (["train", "--device", "gpu"], "must be one of"),
        (["adapt", "--kind", "transformer", "--target", "sample:raw"], "adapt does not work"),
    ],
)
def test_what_does_not_fit_the_kind_is_refused(cli, arguments, message):
    run = cli(*arguments, "sample:dev")
    assert run.code == 2
    assert message in run.err
