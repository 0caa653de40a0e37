"""The decorators for Numba kernels.

Numba's own cache misses edits to a callee in another file, ignores NUMBA_BOUNDSCHECK, and fails at import
when nothing is writable. So each module's kernels are cached in a folder named after the bounds setting and
the source of everything that the module imports, and are not cached at all where that folder cannot be made.
Each kind of processor has its own folder too: two that wrote into one at once could get each other's code.
Imports are followed by their absolute names, so the package has no relative ones, and no `__init__.py` passes one on.
"""

import functools
import gc
import hashlib
import logging
import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.registry import CPUDispatcher

from parsuite.base.files import cache_folder
from parsuite.runtime.processor import compilation_target

# Casts for kernels, where a number's width matters. To the type checker they give plain numbers.
if TYPE_CHECKING:
    i32 = i64 = u32 = u64 = int
    f32 = f64 = float
else:
    i32 = np.int32
    i64 = np.int64
    u32 = np.uint32
    u64 = np.uint64
    f32 = np.float32
    f64 = np.float64

Function = TypeVar("Function", bound=Callable[..., Any])

_log = logging.getLogger(__name__)
_IMPORT = re.compile(r"^(?:from (parsuite[\w.]*) import (\([^)]*|.*)|import (parsuite\.[\w.]*))", re.MULTILINE)
_NO_KERNEL_CODE = {
    "parsuite.errors",
    *(f"parsuite.base.{name}" for name in ("arrays", "checks", "files", "messages", "seeds")),
    *(f"parsuite.runtime.{name}" for name in ("progress", "threads")),
}


def kernel(function: Function) -> Function:
    """Compile `function` on first use, to run without the GIL."""
    return _compiled(function, _Kernel)


def inner_kernel(function: Function) -> Function:
    """Like `kernel`, but only kernels may call it. That spares compiling an entry from Python."""
    return _compiled(function, _InnerKernel, no_cpython_wrapper=True)


class _Kernel(CPUDispatcher):  # type: ignore[misc]
    def get_call_template(self, arguments: Sequence[Any], options: Any) -> Any:
        # Numba would compile the kernel again for each constant that is passed, and for a counter's first value.
        return super().get_call_template(tuple(map(numba.types.unliteral, arguments)), options)


class _InnerKernel(_Kernel):
    def __call__(self, *arguments: object, **options: object) -> NoReturn:
        # Numba would jump to the entry that was never compiled, and crash the process.
        raise TypeError(f"{self.__name__} is an inner kernel: only a kernel may call it.")


class _Cache(FunctionCache):  # type: ignore[misc]
    """A file that a full disk or a crash has cut short is compiled anew."""

    def load_overload(self, *arguments: Any) -> Any:
        try:
            return super().load_overload(*arguments)
        except Exception:  # unpickling can raise anything
            self.flush()
            return None


def _compiled(function: Function, kind: type[_Kernel], **options: bool) -> Function:
    folder = _cache_for(function.__module__)
    usual = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = folder or ""
    try:
        compiled = numba.njit(
            function, nogil=True, cache=bool(folder), error_model="numpy", no_cfunc_wrapper=True, **options
        )
    finally:
        numba.config.CACHE_DIR = usual
    if not numba.config.DISABLE_JIT:
        compiled.__class__ = kind
        if folder:
            compiled._cache.__class__ = _Cache  # noqa: SLF001 (Numba has no hook for it)
    return cast(Function, compiled)


@functools.cache
def _cache_for(module: str) -> str | None:
    base = Path(numba.config.CACHE_DIR or cache_folder() / "kernels")
    try:
        checks = "checked" if numba.config.BOUNDSCHECK else "unchecked"
        processor = hashlib.sha256(repr(compilation_target()).encode()).hexdigest()[:8]
        folder = base / f"{module}-{checks}-{processor}-{_source_digest(module)}"
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return None
    return str(folder) if os.access(folder, os.W_OK) else None


@functools.cache
def _source_digest(module: str) -> str:
    source = _file_of(module).read_text("utf-8")
    named = set()
    for origin, names, whole in _IMPORT.findall(source):
        is_package = origin and not _file_of(origin).is_file()
        named |= {f"{origin}.{name}" for name in re.findall(r"\w+", names)} if is_package else {origin or whole}
    imported = sorted(name for name in named - _NO_KERNEL_CODE if _file_of(name).is_file())
    return hashlib.sha256("".join([source, *map(_source_digest, imported)]).encode()).hexdigest()[:16]


def _file_of(module: str) -> Path:
    return Path(__file__).parents[2].joinpath(*module.split(".")).with_suffix(".py")


def _module_of(compilation: Any) -> str:
    return compilation.data["dispatcher"].py_func.__module__ or ""  # other libraries make functions without one


class _CompilationNotice(event.Listener):  # type: ignore[misc]
    """Explains the wait, once, when a kernel is not in the cache."""

    given = False

    def on_start(self, compilation: Any) -> None:
        module = _module_of(compilation)
        if self.given or not module.startswith("parsuite."):
            return
        self.given = True
        if _cache_for(module):
            _log.info("Compiling kernels for this machine, which can take a minute. Later runs reuse them.")
        else:
            _log.warning(
                "Compiling kernels, which can take a minute. To keep them, set PARSUITE_CACHE to a writable folder."
            )

    def on_end(self, compilation: Any) -> None:
        pass


class _CollectorPause(event.Listener):  # type: ignore[misc]
    """Compiling makes millions of objects that live on. Searching them for garbage takes a tenth of its time."""

    paused_for: object = None

    def on_start(self, compilation: Any) -> None:
        if gc.isenabled() and _module_of(compilation).startswith("parsuite."):
            gc.disable()
            self.paused_for = compilation.data

    def on_end(self, compilation: Any) -> None:
        if compilation.data is self.paused_for:
            self.paused_for = None
            gc.enable()


event.register("numba:compile", _CompilationNotice())
event.register("numba:compile", _CollectorPause())
