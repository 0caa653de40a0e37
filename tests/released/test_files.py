import json
from dataclasses import replace
from pathlib import Path
from unittest import mock

import pytest

import parsuite
from parsuite.model.archive import FORMAT_VERSION
from tests.released.results import results_of

HERE = Path(__file__).parent
EXPECTED = {
    f"{path.parent.name}/{name}": results
    for path in sorted(HERE.glob("format-*/expected.json"))
    for name, results in json.loads(path.read_text()).items()
}


def flat(values):
    return [each for value in values for each in flat(value)] if isinstance(values, list) else [values]


def test_todays_format_has_its_files():
    assert f"format-{FORMAT_VERSION}/mst2.parsuite" in EXPECTED


@pytest.mark.parametrize("name", EXPECTED)
def test_a_released_file_gives_what_it_always_did(name):
    if "transformer" in name:
        pytest.importorskip("torch", reason="`make test-neural` runs this")
    assert flat(results_of(HERE / name)) == pytest.approx(flat(EXPECTED[name]), abs=0.0015)


@pytest.mark.parametrize("path", sorted(HERE.glob("format-*/mst2.parsuite")), ids=lambda path: path.parent.name)
def test_a_released_model_goes_on_training(path, gold):
    first = parsuite.load(path)
    before, after = (
        parsuite.evaluate(gold, model=each).overall.las
        for each in (first, parsuite.train("sample:dev", from_model=first))
    )
    assert after > before + 2


def test_an_earlier_format_keeps_its_casing_of_lemmas():
    lemmatisers = [parsuite.load(HERE / f"format-{n}/mst2.parsuite")._trained.predictor.lemmatiser for n in (2, 3)]
    found = []
    for lemmatiser in lemmatisers:
        with mock.patch.object(type(lemmatiser), "_guesses", return_value=["hubillion"]):
            found += replace(lemmatiser, casings={})._lemmas([("HUB", "NUM", "NUM")])
    assert found == ["HUBillion", "HUBILLION"]
