"""Where PyTorch works: the device, its precision, its threads and its memory."""

import os
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

import psutil
import torch

from parsuite.errors import InputError, UsageError
from parsuite.runtime import processor

_LESS_MEMORY = "Close other programs, lower --encoder-layers, or choose a smaller --encoder."
_GPU_LOCK = threading.RLock()


def choose_device(name: str) -> torch.device:
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    if name == "auto":
        return torch.device(next(kind for kind in present if present[kind]))
    if not present[name]:
        raise UsageError(
            f"PyTorch {torch.__version__} finds no {name} device here. Use --device cpu, or install a build of "
            "PyTorch for your GPU, and its driver."
        )
    return torch.device(name)


def sole_use(device: torch.device) -> AbstractContextManager[object]:
    """Keep other threads off a GPU in this block. Calls side by side gain nothing there, and crash on MPS."""
    return nullcontext() if device.type == "cpu" else _GPU_LOCK


@contextmanager
def repeatable(device: torch.device) -> Iterator[None]:
    """Have CUDA add gradients in a fixed order in this block, so that a seed gives one model."""
    if device.type != "cuda" or torch.are_deterministic_algorithms_enabled():
        yield
        return
    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")  # older releases of PyTorch insist on it
    torch.use_deterministic_algorithms(True)
    try:
        yield
    finally:
        torch.use_deterministic_algorithms(False)


def has_bfloat16(device: torch.device) -> bool:
    """PyTorch also offers bfloat16 where it has to imitate it, which is far slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and processor.has_bfloat16()


def low_precision(device: torch.device) -> AbstractContextManager[object]:
    """Multiply in bfloat16 in this block, where that is faster."""
    return torch.autocast(device.type, torch.bfloat16) if has_bfloat16(device) else nullcontext()


def require_memory(device: torch.device, needed: float, work: str) -> None:
    free = torch.cuda.mem_get_info(device)[0] if device.type == "cuda" else psutil.virtual_memory().available
    if needed > free:
        raise InputError(
            f"{work} needs about {needed / 1e9:.1f} GB of memory, and the {device.type} has {free / 1e9:.1f} GB free. "
            + _LESS_MEMORY
        )


@contextmanager
def torch_work(threads: int, remedy: str = _LESS_MEMORY) -> Iterator[None]:
    """Use so many threads in this block, and explain a lack of memory."""
    usual = torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        yield
    except RuntimeError as error:
        if not any(sign in str(error) for sign in ("out of memory", "can't allocate memory", "not enough memory")):
            raise
        raise InputError(f"PyTorch ran out of memory. {remedy}") from error
    finally:
        torch.set_num_threads(usual)
