"""Tagging and dependency parsing across domains.

The names in `__all__` are the public interface; the modules behind them are private. Each is imported on
first use, so that `import parsuite` is instant and scoring never loads Numba. `__init__.pyi` lists them.
"""

import importlib

import lazy_loader

from parsuite.version import __version__ as __version__

# These are both packages and functions. Importing a package binds its name here, but only the first time. So that is
# done now, and the name is left to the function.
for _name in ("adapt", "forecast"):
    importlib.import_module(f"{__name__}.{_name}")
    globals().pop(_name, None)

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
