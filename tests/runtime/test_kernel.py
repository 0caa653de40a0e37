import ast
import gc
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np
import pytest

import parsuite
from parsuite.parser.trees import eisner
from parsuite.runtime import kernel

PACKAGE = Path(parsuite.__file__).parent


def test_python_cannot_call_an_inner_kernel_even_once_it_is_compiled():
    splits = np.zeros((2, 2), np.int32)
    assert eisner.best_projective_tree(np.zeros((2, 2), np.float32)).tolist() == [0, 0]
    with pytest.raises(TypeError, match="only a kernel may call it"):
        eisner._trace(splits, splits, 1)


def test_editing_a_callee_in_an_imported_module_recompiles(tmp_path):
    package = tmp_path / "parsuite"
    for name in ("base", "runtime"):
        shutil.copytree(PACKAGE / name, package / name)
    shutil.copy(PACKAGE / "errors.py", package)
    (package / "deep").mkdir()
    start = "from parsuite.runtime.kernel import kernel\n"
    (package / "__init__.py").touch()
    (package / "caller.py").write_text(
        f"{start}from parsuite.deep import callee\n@kernel\ndef run(): return callee.value()"
    )

    def run(value):
        (package / "deep" / "callee.py").write_text(f"{start}@kernel\ndef value(): return {value}")
        script = "from parsuite.caller import run; print(run(), len(run.stats.cache_hits))"
        settings = os.environ | {"PARSUITE_CACHE": str(tmp_path / "cache"), "NUMBA_CACHE_DIR": ""}
        return subprocess.check_output([sys.executable, "-B", "-c", script], cwd=tmp_path, env=settings, text=True)

    assert [run(1), run(1), run(2)] == ["1 0\n", "1 1\n", "2 0\n"]


def test_another_librarys_function_compiles_even_if_it_has_no_module():
    names = {}
    exec("def double(x): return 2 * x", names)
    assert numba.njit(names["double"])(2) == 4


def uncached_kernel(source, monkeypatch, **names):
    monkeypatch.setattr(kernel, "_cache_for", lambda module: None)
    names["__name__"] = "parsuite.trial"
    exec(source, names)
    return kernel.kernel(names["run"])


def test_constants_do_not_compile_a_callee_again(monkeypatch):
    callee = uncached_kernel("def run(x): return x + 1", monkeypatch)
    assert uncached_kernel("def run(x): return callee(1) + callee(2) + callee(x)", monkeypatch, callee=callee)(3) == 9
    assert len(callee.signatures) == 1


@pytest.mark.parametrize("was_on", [True, False])
def test_compiling_leaves_the_garbage_collector_as_it_was(monkeypatch, was_on):
    (gc.enable if was_on else gc.disable)()
    try:
        assert uncached_kernel("def run(x): return x + 1", monkeypatch)(1) == 2
        with pytest.raises(numba.TypingError):
            uncached_kernel("def run(x): return x.missing", monkeypatch)(1)
        assert gc.isenabled() == was_on
    finally:
        gc.enable()


def test_nothing_hides_a_kernel_from_the_cache():
    for path in set(PACKAGE.rglob("__init__.py")) - {PACKAGE / "__init__.py", PACKAGE / "classify" / "__init__.py"}:
        assert len(ast.parse(path.read_text("utf-8")).body) == 1, f"{path} must hold its docstring alone"
    for module in kernel._NO_KERNEL_CODE:
        assert "runtime.kernel" not in kernel._file_of(module).read_text("utf-8")
