"""The check for the extra `neural`, which must come before any import of PyTorch."""

from importlib.util import find_spec

from parsuite.errors import UsageError

_PACKAGES = ("torch", "transformers", "psutil")


def require_extra(work: str) -> None:
    if missing := [name for name in _PACKAGES if not find_spec(name)]:
        raise UsageError(
            f"{work} needs parsuite's extra `neural`, and {missing[0]} is not installed. In parsuite's folder, run:\n"
            "  pip install torch --index-url https://download.pytorch.org/whl/cpu\n"
            "  pip install '.[neural]'\n"
            "The first line takes PyTorch's small CPU build. Leave it out to use a GPU."
        )
