"""List the public surface, a fact a line. To take in a deliberate addition:

python -m tests.released.surface > tests/released/surface.txt
"""

import dataclasses
import inspect
import re
from pathlib import Path

import typer

import parsuite
from parsuite import classify
from parsuite.adapt.settings import METHODS
from parsuite.api.languages import CachedModel
from parsuite.api.specification import options_of
from parsuite.cli.main import application

_HERE = Path(__file__).parent
_NAMED_BY_USERS = ("domains", "systems", "parsers", "scores", "classes", "mean_ranks", "relations", "studies")
_MADE_BY_THE_LIBRARY = ("Model", "Corpus", "Classifier")


def surface():
    return sorted(
        {
            *_library(parsuite, "parsuite"),
            *_commands(),
            *(
                f"option of teaching: {each}"
                for each in options_of("adapt").keys() - METHODS["adapt"].options() - {"target"}
            ),
            *_json_keys(),
        }
    )


def commands(command=None, name="parsuite"):
    """Yield each command with its full name."""
    command = command or typer.main.get_command(application())
    yield name, command
    for each, below in getattr(command, "commands", {}).items():
        yield from commands(below, f"{name} {each}")


def _commands():
    for name, command in commands():
        yield f"command {name}"
        for each in command.params:
            if each.param_type_name == "option":
                yield from (f"command {name} {flag}" for flag in each.opts)


def _library(module, prefix):
    for name in module.__all__:
        value, path = getattr(module, name), f"{prefix}.{name}"
        yield f"name {path}"
        if inspect.ismodule(value):
            yield from _library(value, path)
        elif inspect.isclass(value):
            yield from _members(value, path)
        elif callable(value):
            yield from _parameters(value, path)


def _members(kind, path):
    own = [
        vars(each) | inspect.get_annotations(each) for each in kind.__mro__ if each.__module__.startswith("parsuite")
    ]
    for name in {name for each in own for name in each if name[0] != "_"}:
        if not name.endswith("_request"):  # scikit-learn adds those
            yield f"name {path}.{name}"
            if inspect.isfunction(member := inspect.getattr_static(kind, name, None)):
                yield from _parameters(member, f"{path}.{name}")
    is_given = any("__init__" in each for each in own) and not dataclasses.is_dataclass(kind)
    if is_given and kind.__name__ not in _MADE_BY_THE_LIBRARY:
        yield from _parameters(kind, path)


def _parameters(function, path):
    for at, each in enumerate(each for each in inspect.signature(function).parameters.values() if each.name != "self"):
        place = "" if each.kind in (each.KEYWORD_ONLY, each.VAR_KEYWORD) else f"{at + 1}: "
        yield f"name {path}({place}{each.name}{'=…' * (each.default is not each.empty)})"


def _json_keys():
    model, gold = parsuite.load(_HERE / "format-1/mst2.parsuite"), parsuite.read("sample:test")
    study, one, two = parsuite.load_study(_HERE / "format-1/study"), model.parse(gold), model.parse(gold, keep=["upos"])
    documents = [classify.Document("a", label, domain) for label in "xy" for domain in "uv"]
    labels = {"one": list("xxyx"), "two": list("xxyy")}
    retagged = {"upos": gold._sentences["upos"].map(str.lower)}
    results = {
        "eval": parsuite.evaluate(gold, model=model, domains=True, intervals=True, breakdown=True, resamples=200),
        "compare": parsuite.compare(gold, one, two, gold, domains=True, resamples=200),
        "meta": parsuite.meta([("a", 0.1, 0.01), ("b", 0.3, 0.02), ("c", 0.2, 0.01)]),
        "forecast": parsuite.forecast(model, gold, domains=True),
        "shift": parsuite.shift("sample:dev", gold, system=one),
        "weights": parsuite.weights(gold, method="random"),
        "sample-size": parsuite.sample_size(epsilon=0.1, delta=0.1),
        "sample-size --gain": parsuite.gain_sample_size(gold, one, two),
        "check": parsuite.check("sample:test"),
        "audit": parsuite.audit(gold, limit=1),
        "audit --against": parsuite.audit(gold, against=parsuite.Corpus(gold._sentences.with_cells(retagged)), limit=1),
        "info": parsuite.train(gold[:5], dev=gold[5:10], parser="none", epochs=1).info,
        "models list": parsuite.CachedModels("", [CachedModel("en", "", [], 0, "")]),
        "corpora list": parsuite.list_corpora(),
        "clusters": parsuite.load_clusters(_HERE / "format-1/clusters.parsuite"),
        "run": dataclasses.replace(
            study, problems=[dataclasses.replace(study.problems[0], comparison=None, shift=None)]
        ),
        "classify eval": classify.evaluate(documents, labels, domains=True),
    }
    for command, result in results.items():
        yield from (f"json {command}: {key}" for key in _keys(result.to_dict(), ""))


def _keys(value, path):
    for name, each in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        is_data = isinstance(name, int) or re.search(rf"\.({'|'.join(_NAMED_BY_USERS)})$", path)
        yield from [below := f"{path}.{'*' if is_data else name}"][: not is_data]
        yield from () if path.startswith(".problems.*.scores") else _keys(each, below)


if __name__ == "__main__":
    print("\n".join(surface()))
