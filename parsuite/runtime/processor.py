"""The instructions that this machine's processor offers."""

import numba
from llvmlite import binding
from numba.core.codegen import get_host_cpu_features


def compilation_target() -> tuple[str, str]:
    """Return the name and the features of what Numba compiles for, which its settings may override."""
    name = numba.config.CPU_NAME
    features = numba.config.CPU_FEATURES
    return name or binding.get_host_cpu_name(), get_host_cpu_features() if features is None else features


def processor_features() -> set[str]:
    """Return LLVM's names for the instructions that kernels may use."""
    return {feature[1:] for feature in compilation_target()[1].split(",") if feature.startswith("+")}


def has_bfloat16() -> bool:
    return "avx512bf16" in processor_features()


def has_vnni() -> bool:
    """Whether one instruction multiplies 8-bit numbers and sums the products."""
    return bool({"avx512vnni", "avxvnni"} & processor_features())
