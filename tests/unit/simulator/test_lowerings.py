"""Each example and benchmark kernel leaves the same buffers before and after it is lowered."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

import barrierc
from barrierc.ir.builtin.shaped import DYNAMIC, MemRefType
from barrierc.simulator.launching.arguments import parameters_of
from benchmarks import kernels, synchronized

EXAMPLES = Path(__file__).parents[3] / "examples"
NVIDIA, AMD = ["sm_90a"], ["gfx942"]
ROWS = 3  # of a tiled kernel's matrices, and the value of each scalar argument
FLOATS_AT_POINTER = 256


class Case(NamedTuple):
    text: str
    chips: list
    launch: dict = {}
    open_size: int = ROWS  # for a `?` in a shape


def example(name, *rest, **more):
    return Case((EXAMPLES / f"{name}.mlir").read_text(), *rest, **more)


CASES = {
    "double_buffer": example("double_buffer", NVIDIA),
    "mbarrier": example("mbarrier", NVIDIA, {"block": [128]}),
    "pipeline": example("pipeline", NVIDIA),
    "reduction": example("reduction", NVIDIA + AMD, {"grid": [2]}, open_size=512),
    "stencil": example("stencil", AMD),
    "tdm_pipeline": example("tdm_pipeline", ["gfx1250"]),
    "tiled": Case("".join(kernels.kernels(1, 0)), NVIDIA + AMD, {"block": [256], "grid": [2]}),
    "matmul": Case(synchronized.matmul(64, 4), NVIDIA),
}


def inputs(kernel, open_size):
    """For each parameter: its value, and the arguments that it becomes."""
    random = np.random.default_rng(0)
    for type in [each.type for each in parameters_of(kernel)]:
        if isinstance(type, MemRefType):
            shape = [open_size if size == DYNAMIC else size for size in type.shape]
            array = random.uniform(-1, 1, shape).astype(f"float{type.element.width}")
            strides = [each // array.itemsize for each in array.strides]
            yield array, [None, array, 0, *shape, *strides]
        elif hasattr(type, "address_space"):
            array = random.uniform(-1, 1, FLOATS_AT_POINTER).astype(np.float32)
            yield array, [array]
        else:
            yield ROWS, [ROWS]


def buffers(values):
    return [each.tobytes() for each, _ in values if isinstance(each, np.ndarray)]


@pytest.mark.parametrize(
    ("name", "chip"), [(name, chip) for name, case in CASES.items() for chip in case.chips]
)
def test_lowering_keeps_the_results(name, chip, barrierc_cli, tmp_path):
    case = CASES[name]
    module = barrierc.parse(case.text)
    kernel = next(op for op in module.walk() if op.name in ("gpu.func", "llvm.func"))
    untouched, before, after = [list(inputs(kernel, case.open_size)) for _ in range(3)]
    barrierc.run(module, *[each for each, _ in before], target=chip, **case.launch)

    (tmp_path / "kernel.mlir").write_text(case.text)
    compiled = barrierc_cli("compile", "kernel.mlir", "--target", chip, "--emit", "mlir")
    flattened = [part for _, parts in after for part in parts]
    barrierc.run(barrierc.parse(compiled.stdout), *flattened, target=chip, **case.launch)

    assert buffers(untouched) != buffers(before) == buffers(after)


def test_every_example_that_lowers_to_llvm_is_covered():
    names = {path.stem for path in EXAMPLES.glob("*.mlir") if "spirv." not in path.read_text()}
    assert names <= CASES.keys()
