"""The shape of the package."""

import inspect
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

import parsuite
from tests import keywords_module
from tests.released.surface import commands

MADE_BY_THE_LIBRARY = ("Model", "Corpus", "Classifier", "Documents")


@pytest.mark.parametrize("first", ["pass", "import parsuite.adapt.settings", "from parsuite.forecast import posterior"])
@pytest.mark.slow
def test_adapt_and_forecast_are_functions_in_any_order_of_imports(first):
    script = (
        f"{first}\n"
        "import inspect, pydoc, parsuite\n"
        "before = parsuite.adapt\n"
        "import parsuite.adapt.recipe, parsuite.forecast.evidence\n"
        "from parsuite import adapt, forecast\n"
        "assert before is adapt is parsuite.adapt and inspect.isfunction(adapt) and inspect.isfunction(forecast)\n"
        "assert 'teacher' in pydoc.render_doc(parsuite.adapt)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_no_folder_is_too_full_to_take_in():
    modules = Counter(path.parent for path in Path(parsuite.__file__).parent.rglob("[!_]*.py"))
    assert [folder for folder, count in modules.items() if count > 20] == []


def public_callables():
    for module in (parsuite, parsuite.classify, parsuite.stats):
        for value in (getattr(module, name) for name in module.__all__):
            if inspect.isfunction(value) or (inspect.isclass(value) and value.__name__ not in MADE_BY_THE_LIBRARY):
                yield value
            members = vars(value).items() if inspect.isclass(value) else ()
            for name, member in members:
                if name[0] != "_" and inspect.isfunction(member) and member.__module__.startswith("parsuite"):
                    yield member


def test_every_public_function_and_class_documents_its_parameters():
    undocumented = [
        f"{value.__qualname__}: {name}"
        for value in public_callables()
        if not (inspect.isclass(value) and issubclass(value, Exception))
        for name, parameter in inspect.signature(value).parameters.items()
        if name != "self"
        and name[0] != "_"
        and parameter.kind != parameter.VAR_KEYWORD
        and not re.search(rf"`{name}`|^ +(\w+, )*{name}(, \w+)*: ", value.__doc__ or "", re.MULTILINE)
    ]
    assert undocumented == []


def test_type_checkers_are_shown_todays_keywords():
    assert keywords_module.PATH.read_text("utf-8") == keywords_module.module(), "see tests/keywords_module.py"


def test_the_help_lists_each_command_once_and_the_everyday_ones_first(cli):
    listed = re.findall(r"(?m)^  ([a-z-]+)  ", shown := cli("--help").out.partition("Everyday:")[2])
    assert sorted(listed) == sorted({name.split()[1] for name, _ in commands() if " " in name})
    assert listed[:3] == ["parse", "train", "adapt"]
    assert shown.index("Research:") > shown.index("  eval ")


def test_the_citation_names_this_version():
    assert f"\nversion: {parsuite.__version__}\n" in (Path(__file__).parents[1] / "CITATION.cff").read_text("utf-8")
