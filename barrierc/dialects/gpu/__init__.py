"""Vendor-neutral GPU kernels and their launch."""

from barrierc.ir.builtin.attributes import UNIT, DenseArrayAttr
from barrierc.ir.builtin.types import I32
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.dialect import Dialect
from barrierc.ir.terms import Attribute
from barrierc.ir.tree import Operation

gpu = Dialect(
    "gpu",
    topics=(
        "attributes",
        "functions",
        "device",
        "launch",
        "host",
        "collectives",
        "mma",
        "binary",
        "releases",
    ),
)

CONTAINER = "gpu.container_module"
KERNEL = "gpu.kernel"
KNOWN_SIZES = ("known_block_size", "known_grid_size", "known_cluster_size")


@gpu.attribute_verifier
def verify_attribute(op: Operation, name: str, attribute: Attribute) -> None:
    if name.removeprefix("gpu.") in KNOWN_SIZES:
        if not isinstance(attribute, DenseArrayAttr) or attribute.element is not I32:
            raise Invalid(f"{name} must be a dense i32 array")
        if len(attribute.values) != 3:
            raise Invalid(f"{name} must contain exactly 3 elements")
    elif name == CONTAINER and attribute is UNIT and op.name != "builtin.module":
        message = f"expected '{CONTAINER}' attribute to be attached to 'builtin.module'"
        raise Invalid(message, bare=True)
