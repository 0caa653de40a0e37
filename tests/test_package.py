"""The shape of the package."""

import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

import parsuite


@pytest.mark.parametrize("first", ["pass", "import parsuite.adapt.settings", "from parsuite.forecast import posterior"])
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
