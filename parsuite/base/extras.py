"""Importing a package that only one of parsuite's extras brings."""

from importlib import import_module
from typing import Any

from parsuite.errors import UsageError


def from_extra(module: str, extra: str, purpose: str) -> Any:
    try:
        return import_module(module)
    except ImportError:
        package = module.partition(".")[0]
        raise UsageError(f"{purpose} needs {package}. In parsuite's folder, run: pip install '.[{extra}]'") from None
