import pytest

import parsuite
from tests.neural.tiny import FAMILIES, save_encoder


@pytest.fixture(scope="session")
def encoders(tmp_path_factory):
    return {family: save_encoder(tmp_path_factory.mktemp(family), family) for family in FAMILIES}


@pytest.fixture(scope="session")
def encoder(encoders):
    return encoders["roberta"]


@pytest.fixture(scope="session")
def transformer(encoder):
    return parsuite.train("sample:train", encoder=encoder, epochs=40, jobs=1)


@pytest.fixture(scope="session")
def transformer_file(transformer, tmp_path_factory):
    path = tmp_path_factory.mktemp("transformer") / "tiny.parsuite"
    transformer.save(path)
    return path
