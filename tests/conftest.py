import json
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

import parsuite
from parsuite.cli.main import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

TESTS = Path(__file__).parent
WITHOUT_THE_PARSER = {"eval", "corpus", "classify", "report", "words"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One process compiles the parser while the others run tests that do not need it. A file stays in one process."""

    def stage(item):
        if item.path.name == "test_training.py":
            return 0
        is_light = (
            item.path.relative_to(TESTS).parts[0] in WITHOUT_THE_PARSER and item.path.name != "test_downstream.py"
        )
        return 1 if item.path.name == "test_transitions.py" or (is_light and "model" not in item.fixturenames) else 2

    items.sort(key=stage)
    for item in items:
        item.add_marker(pytest.mark.xdist_group(f"{stage(item)}-{item.path.parent.name}-{item.path.stem}"))


class Run(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Run a command in the test's own folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        capsys.readouterr()
        return Run(main([str(argument) for argument in arguments]), *capsys.readouterr())

    return run


@pytest.fixture
def write(tmp_path):
    def write(content, name="file.conllu"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture(scope="session")
def model():
    return parsuite.train("sample:train")


@pytest.fixture(scope="session")
def model_file(model, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "sample.parsuite"
    model.save(path)
    return path


@pytest.fixture(scope="session")
def gold():
    return parsuite.read("sample:test")


@pytest.fixture(scope="session")
def parsed(model, gold):
    return model.parse(gold)
