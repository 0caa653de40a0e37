"""The instructions that this machine's processor offers."""

import functools
import re

import numba
from llvmlite import binding
from numba.core.codegen import get_host_cpu_features

_DOT_PRODUCT = """
declare i32 @llvm.vector.reduce.add.v16i32(<16 x i32>)
define i32 @product(<16 x i8> %inputs, <16 x i8> %weights) {
  %left = WIDEN <16 x i8> %inputs to <16 x i32>
  %right = sext <16 x i8> %weights to <16 x i32>
  %products = mul <16 x i32> %left, %right
  %sum = call i32 @llvm.vector.reduce.add.v16i32(<16 x i32> %products)
  ret i32 %sum
}
"""


def compilation_target() -> tuple[str, str]:
    """Return the name and the features of what Numba compiles for, which its settings may override."""
    name = numba.config.CPU_NAME
    features = numba.config.CPU_FEATURES
    return name or binding.get_host_cpu_name(), get_host_cpu_features() if features is None else features


def processor_features() -> set[str]:
    """Return LLVM's names for the instructions that kernels may use."""
    name, features = compilation_target()
    listed = {feature[1:] for feature in features.split(",") if feature.startswith("+")}
    triple = binding.get_process_triple()
    return listed | arm_dot_products(triple, name, features) if triple.startswith(("aarch64", "arm64")) else listed


@functools.cache
def arm_dot_products(triple: str, name: str, features: str) -> frozenset[str]:
    """On Arm, LLVM knows these from the processor's name, and does not list them. So see whether it uses them."""
    machine = binding.Target.from_triple(triple).create_target_machine(name, features)
    assembly = {
        feature: machine.emit_assembly(binding.parse_assembly(_DOT_PRODUCT.replace("WIDEN", widen)))
        for feature, widen in (("dotprod", "sext"), ("i8mm", "zext"))
    }
    return frozenset(feature for feature in assembly if re.search(r"\bu?sdot\b", assembly[feature]))


def has_bfloat16() -> bool:
    return "avx512bf16" in processor_features()


def has_vnni() -> bool:
    """Whether one instruction multiplies 8-bit numbers and sums the products."""
    return bool({"avx512vnni", "avxvnni", "dotprod"} & processor_features())
