"""The tile as it is compiled for processors that this machine is not. `make test-arm` runs Arm's under emulation."""

import re
import subprocess

import numpy as np
import pytest
from llvmlite import binding, ir

from parsuite.neural.integer.matrix import ZERO, pack
from parsuite.neural.integer.paths import PATHS
from parsuite.neural.integer.rounded import Rounded
from parsuite.neural.integer.tile import ROWS, STEP, Operands, write_tile
from parsuite.runtime.processor import arm_dot_products
from parsuite.runtime.vectors import LONG, VectorArray

LINUX, MAC, INTEL = "aarch64-unknown-linux-gnu", "arm64-apple-darwin", "x86_64-unknown-linux-gnu"
ARM = {"usdot": ("neoverse-v1", "max"), "sdot": ("cortex-a76", "cortex-a76"), "portable": ("cortex-a53", "cortex-a53")}
RANDOM = np.random.default_rng(0)


@pytest.fixture(autouse=True)
def all_targets():
    binding.initialize_all_targets()
    binding.initialize_all_asmprinters()


def program(name, weights, values):
    """Return a module whose function `tile(row, panel)` fills its global `outputs`, and the shape of those."""
    ones = np.ones(len(weights), np.float32)
    matrix = pack(Rounded(weights.astype(np.int8), ones), ones, path_name=name)
    inputs = np.pad(values, ((0, 0), (0, -values.shape[1] % STEP))).astype(np.uint8)
    outputs = np.zeros((len(values) + -len(values) % ROWS, len(matrix.scales)), np.float32)
    arrays = *matrix[1:], inputs, np.full(len(values), 2, np.float32), np.arange(len(values)), outputs
    module = ir.Module()
    function = ir.Function(module, ir.FunctionType(ir.VoidType(), [LONG, LONG]), "tile")
    builder = ir.IRBuilder(function.append_basic_block())
    operands = []
    for field, array in zip(Operands._fields, arrays, strict=False):
        stored = ir.GlobalVariable(module, ir.ArrayType(ir.IntType(8), array.nbytes), field)
        stored.initializer = stored.value_type(bytearray(array.tobytes()))
        stored.align = 64
        item = ir.FloatType() if array.dtype == np.float32 else ir.IntType(8 * array.itemsize)
        data = builder.bitcast(stored, item.as_pointer())
        operands.append(VectorArray(builder, data, item, [LONG(size) for size in array.shape]))
    write_tile(builder, PATHS[name], Operands(*operands, *function.args))
    builder.ret_void()
    return module, outputs.shape


def assembly_of(module, triple, processor):
    machine = binding.Target.from_triple(triple).create_target_machine(
        processor, opt=3, reloc="static", codemodel="small"
    )
    compiled = binding.parse_assembly(str(module))
    compiled.triple, compiled.data_layout = triple, str(machine.target_data)
    passes = binding.create_pass_builder(machine, binding.create_pipeline_tuning_options(speed_level=3))
    passes.getModulePassManager().run(compiled, passes)
    return machine.emit_assembly(compiled)


@pytest.mark.arm
@pytest.mark.parametrize("name", ARM)
@pytest.mark.parametrize(("count", "inputs", "outputs"), [(1, 1, 1), (5, 130, 65), (8, 384, 200)])
def test_arm_gives_the_exact_product(name, count, inputs, outputs, tmp_path):
    weights = np.where(RANDOM.random((outputs, inputs)) < 0.5, RANDOM.choice([-128, 127], inputs), 0)
    weights[::2] = RANDOM.integers(-128, 128, weights[::2].shape)
    values = RANDOM.integers(0, 128, (count, inputs))
    values[-1] = 127
    module, shape = program(name, weights, values)
    calls = "".join(
        f"mov x0, {row}; mov x1, {panel}; bl tile\n"
        for row in range(0, count, ROWS)
        for panel in range(shape[1] // PATHS[name].columns)
    )
    write = f"mov x0, 1; ldr x1, =outputs; ldr x2, ={4 * shape[0] * shape[1]}; mov x8, 64; svc 0\n"
    start = f".text\n.globl _start\n_start:\n{calls}{write}mov x0, 0; mov x8, 93; svc 0\n"
    compiled_for, emulated = ARM[name]
    (tmp_path / "tile.s").write_text(start + assembly_of(module, LINUX, compiled_for))
    subprocess.run(["aarch64-linux-gnu-as", "-march=armv8.6-a", "tile.s", "-o", "tile.o"], cwd=tmp_path, check=True)
    subprocess.run(["aarch64-linux-gnu-ld", "tile.o", "-o", "tile"], cwd=tmp_path, check=True)
    run = subprocess.run(["qemu-aarch64", "-cpu", emulated, "./tile"], cwd=tmp_path, check=True, capture_output=True)
    products = np.frombuffer(run.stdout, np.float32).reshape(shape)[:count, :outputs]
    assert np.array_equal(products, 2 * (values - ZERO) @ weights.T + 1)


@pytest.mark.arm
@pytest.mark.parametrize(
    ("name", "triple", "processor", "instruction", "products", "most"),
    [
        ("sdot", MAC, "apple-m1", "sdot", 64, 90),
        ("usdot", MAC, "apple-m2", "sudot", 64, 90),
        ("vnni", INTEL, "icelake-server", "vpdpbusd", 16, 30),
        ("vnni-256", INTEL, "alderlake", "vpdpbusd", 8, 20),
        ("avx512", INTEL, "skylake-avx512", "vpmaddubsw", 64, 175),
        ("avx2", INTEL, "haswell", "vpmaddubsw", 32, 100),
    ],
)
def test_the_inner_loop_is_mostly_products(name, triple, processor, instruction, products, most):
    module, _ = program(name, np.ones((64, 1920)), np.ones((4, 1920)))
    loop = re.search(
        r"^(\.?LBB\w+):[^:]*?^\s+(?:b\.?\w*|j\w+|cb\w+)\s.*\1$", assembly_of(module, triple, processor), re.M
    )
    instructions = re.findall(r"^\s+(?:\{vex\}\s+)?([a-z]\w*)", loop[0], re.M)
    assert instructions.count(instruction) >= products
    assert len(instructions) * products <= most * instructions.count(instruction)


@pytest.mark.parametrize(
    ("triple", "processor", "features"),
    [
        (MAC, "apple-m1", {"dotprod"}),
        (MAC, "apple-m2", {"dotprod", "i8mm"}),
        (LINUX, "neoverse-n1", {"dotprod"}),
        (LINUX, "cortex-a72", set()),
        (LINUX, "generic", set()),
    ],
)
@pytest.mark.arm
def test_arms_instructions_are_known_from_the_processors_name(triple, processor, features):
    assert arm_dot_products(triple, processor, "") == features
