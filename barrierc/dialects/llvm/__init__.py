"""LLVM IR's instructions, intrinsics, types and metadata, as ops and attributes."""

from importlib import import_module

from barrierc.ir.builtin.attributes import StringAttr
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.dialect import Dialect
from barrierc.ir.terms import Attribute
from barrierc.ir.tree import Operation

llvm = Dialect(
    "llvm",
    topics=(
        "types",
        "attributes",
        "functions",
        "constants",
        "arithmetic",
        "memory",
        "branches",
        "aggregates",
        "calls",
        "globals",
        "intrinsics",
        "metadata",
        "block_addresses",
        "loops",
        "module_metadata",
        "debug_info",
        "debug_variables",
        "constrained",
        "releases",
    ),
    argument_topic="parameters",
)

_OUT_OF_SCOPE = {
    "coroutine": ["intr.coro."],
    "vector-predication": ["intr.vp.", "intr.experimental.vp."],
    "constrained floating-point": ["intr.experimental.constrained."],
    "exception": ["invoke", "landingpad", "resume", "intr.eh."],
}
llvm.absent_ops = {
    f"llvm.{prefix}": f"LLVM's {family} ops are out of barrierc's scope"
    for family, prefixes in _OUT_OF_SCOPE.items()
    for prefix in prefixes
}


def prefixed(words: str) -> list[str]:
    """Each word with `llvm.` before it."""
    return [f"llvm.{word}" for word in words.split()]


@llvm.attribute_verifier
def verify_attribute(op: Operation, name: str, attribute: Attribute) -> None:
    if name == "llvm.data_layout":
        if not isinstance(attribute, StringAttr):
            raise Invalid(f"expected '{name}' to be a string attributes")
        import_module("barrierc.hardware.layout_string").check_layout_string(attribute.value)
