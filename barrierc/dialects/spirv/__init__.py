"""SPIR-V, the intermediate language of Vulkan and OpenCL."""

from barrierc.ir.diagnostics import Invalid
from barrierc.ir.dialect import Dialect
from barrierc.ir.terms import Attribute, Type
from barrierc.ir.tree import Operation

spirv = Dialect(
    "spirv",
    topics=[
        "attributes",
        "types",
        "structure",
        "constants",
        "control",
        "memory",
        "arithmetic",
        "composites",
        "casts",
        "synchronization",
        "extended",
        "groups",
        "matrices",
        "images",
    ],
)
spirv.absent_ops = dict.fromkeys(
    ("spirv.ARM.", "spirv.Tosa.", "spirv.ExperimentalML."),
    "barrierc leaves out the ARM graph and TOSA extensions",
)

# The discardable attributes `spirv.NAME`: each holds a `#spirv.NAME`, or gets this complaint.
_ON_OPS = {
    "entry_point_abi": "attribute must be an entry point ABI attribute",
    "target_env": "must be a spirv::TargetEnvAttr",
    "loop_control": "must be a spirv::LoopControlAttr",
    "selection_control": "must be a spirv::SelectionControlAttr",
}
_ON_ARGUMENTS = {
    "interface_var_abi": "must be a spirv::InterfaceVarABIAttr",
    "decoration": "must be a spirv::DecorationAttr",
}


def _check_class(name: str, attribute: Attribute, known: dict[str, str], place: str) -> None:
    mnemonic = name.partition(".")[2]
    if mnemonic not in known:
        raise Invalid(f"found unsupported '{name}' attribute on {place}", bare=True)
    if type(attribute) is not spirv.lookup(spirv.attributes, mnemonic):
        raise Invalid(f"'{name}' {known[mnemonic]}", bare=True)


@spirv.attribute_verifier
def verify_attribute(op: Operation, name: str, attribute: Attribute) -> None:
    _check_class(name, attribute, _ON_OPS, "operation")


@spirv.argument_attribute_verifier
def verify_argument_attribute(
    function: Operation, name: str, attribute: Attribute, type: Type, is_result: bool
) -> None:
    if is_result:
        raise Invalid(
            "cannot attach SPIR-V attributes to region result which is not part of a "
            "spirv::GraphARMOp type",
            bare=True,
        )
    _check_class(name, attribute, _ON_ARGUMENTS, "region argument")
    if hasattr(attribute, "check_argument"):
        attribute.check_argument(type)
