import inspect

import pytest

import parsuite
from parsuite.adapt.settings import METHODS, WEIGHTERS
from parsuite.adapt.weights.weighters import WEIGHTERS as IMPLEMENTED
from parsuite.api.specification import Specification, options_of
from parsuite.classify.estimators.learners import LEARNERS
from parsuite.classify.settings import ClassifierSettings
from tests.released.surface import commands


@pytest.mark.parametrize("command", METHODS)
def test_the_library_and_the_command_line_have_every_option(command):
    options = options_of(command)
    flags = {flag for each in dict(commands())[f"parsuite {command}"].params for flag in each.opts}
    assert {each.flag for each in options.values()} <= flags
    assert options.keys() <= inspect.signature(getattr(parsuite, command.replace("-", "_"))).parameters.keys()


def test_the_command_line_and_the_library_build_the_same_object(cli, monkeypatch):
    built = []

    def stop(source, specification, *rest):
        built.append(specification)
        raise parsuite.InputError

    monkeypatch.setattr("parsuite.api.training.Inputs", stop)
    cli("train", "x", "--no-lemmas", "--rlrs", 3, "--seed", 0, "--respell", 0, "--weights", "random", "--clip", 2)
    with pytest.raises(parsuite.InputError):
        parsuite.train("x", lemmas=False, rlrs=3, weights="random", clip=2, parser=None)
    assert built[0] == built[1] != Specification.of("train", {})
    assert (built[0].model.lemmas, built[0].model.of_kind.parser_rlrs, built[0].method.shaping.clip) == (False, 3, 2)


@pytest.mark.parametrize("error", [TypeError, parsuite.UsageError])
def test_an_unknown_keyword_is_named(error):
    with pytest.raises(error, match="Did you mean epochs"):
        parsuite.train("sample:dev", epoch=2)


def test_every_learner_of_documents_can_be_named():
    assert all(ClassifierSettings(learner=name).learner == name for name in LEARNERS)


def test_every_weighter_that_can_be_named_exists():
    assert {name.removesuffix("-tags") for name in WEIGHTERS} == IMPLEMENTED.keys()
