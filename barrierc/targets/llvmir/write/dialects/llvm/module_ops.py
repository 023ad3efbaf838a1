"""The ops that add metadata or lists to the module, and the constants that refer into it."""

from __future__ import annotations

from collections.abc import Callable

from barrierc.dialects.llvm.attributes import is_a
from barrierc.dialects.llvm.types import pointer, struct
from barrierc.hints import Any
from barrierc.ir.builtin.attributes import ArrayAttr, IntegerAttr, StringAttr
from barrierc.ir.builtin.types import I32, I64
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.terms import Attribute
from barrierc.ir.tree import Operation
from barrierc.syntax.enums import EnumAttr
from barrierc.targets.llvmir.write.builder import Builder, Result
from barrierc.targets.llvmir.write.constants.literals import from_attribute
from barrierc.targets.llvmir.write.dialects.llvm import TRANSLATION
from barrierc.targets.llvmir.write.intrinsics.calls import case_number
from barrierc.targets.llvmir.write.module import Metadata, Module, Node, metadata_text
from barrierc.targets.llvmir.write.symbols import address_of
from barrierc.targets.llvmir.write.values import Constant, Number, Operand, aggregate, integer

_PROFILE_COUNTS = {
    "TotalCount": "total_count",
    "MaxCount": "max_count",
    "MaxInternalCount": "max_internal_count",
    "MaxFunctionCount": "max_function_count",
    "NumCounts": "num_counts",
    "NumFunctions": "num_functions",
    "IsPartialProfile": "is_partial_profile",
}


@TRANSLATION.op("llvm.comdat")
def comdats(op: Operation, b: Builder) -> Result:
    """A selector is written where a symbol first uses it."""
    b.uncached()
    for selector in op.regions[0].ops():
        key = "comdat", selector.get("sym_name")
        if b.module.translated.setdefault(key, selector) is not selector:
            message = "comdat selection symbols must be unique even in different comdat regions"
            raise Invalid(message, bare=True).at(selector.location)
    return None


@TRANSLATION.op("llvm.mlir.global_ctors", "llvm.mlir.global_dtors")
def callbacks(op: Operation, b: Builder) -> Result:
    module, field = b.module, op.name.rpartition("_")[2]
    type = struct([I32, pointer(), pointer()])
    if module.layout.program_space and op.get(field):
        raise Invalid("is not supported where functions lie outside address space 0")
    entries = []
    for name, priority, data in zip(
        op.get(field), op.get("priorities"), op.get("data"), strict=True
    ):
        members = [
            integer(priority),
            address_of(module, name),
            from_attribute(data, pointer(), module),
        ]
        entries.append(aggregate(type, members).typed)
    module.add_structors(f"llvm.global_{field}", entries)
    return None


@TRANSLATION.op("llvm.linker_options")
def linker_options(op: Operation, b: Builder) -> Result:
    b.module.add_named("llvm.linker.options", b.module.node(*op.get("options")))
    return None


# Module flags


def _call_graph(module: Module, edges: ArrayAttr) -> Node:
    nodes = []
    edge: Any
    for edge in edges.elements:
        functions = [
            address_of(module, each.name) if each and module.symbol(each.name) else None
            for each in (edge.caller, edge.callee)
        ]
        nodes.append(module.node(*functions, integer(edge.count, I64)))
    return module.distinct_node(*nodes)


def _profile(module: Module, summary: Any) -> Node:
    node = module.node
    entries = [node("ProfileFormat", summary.format)]
    for key, field in _PROFILE_COUNTS.items():
        if (count := getattr(summary, field)) is not None:
            entries.append(node(key, integer(count, I64)))
    if (ratio := summary.partial_profile_ratio) is not None:
        entries.append(node("PartialProfileRatio", Number(ratio.type, ratio.bits)))
    details = [
        node(*[integer(number, I64) for number in (each.cut_off, each.min_count, each.num_counts)])
        for each in summary.detailed_summary
    ]
    return node(*entries, node("DetailedSummary", node(*details)))


def _flag_value(module: Module, key: str, value: Attribute) -> Metadata:
    if isinstance(value, StringAttr):
        return value.value
    if isinstance(value, IntegerAttr):
        return integer(value.value)
    if isinstance(value, EnumAttr):
        return integer(case_number(value))
    if is_a(value, "profile_summary"):
        return _profile(module, value)
    if isinstance(value, ArrayAttr) and key == "CG Profile":
        return _call_graph(module, value)
    if isinstance(value, ArrayAttr):
        return module.node(*[_flag_value(module, "", each) for each in value.elements])
    raise Invalid(f"cannot write '{value}' as the value of a module flag")


@TRANSLATION.op("llvm.module_flags")
def module_flags(op: Operation, b: Builder) -> Result:
    for flag in op.get("flags"):
        key: str = flag.key
        if flag.behavior == "require":
            raise Invalid(f"cannot state the pair of a flag and a value that '{key}' requires")
        if key in b.module.flag_keys:
            raise Invalid(f"sets the module flag '{key}' a second time")
        b.module.add_flag(flag.behavior, key, _flag_value(b.module, key, flag.value))
    return None


# Metadata that is spelled out


def _constant(module: Module, stated: Any) -> Metadata:
    if not isinstance(stated.value, IntegerAttr):
        raise Invalid("expected integer attribute in metadata constant", bare=True)
    return from_attribute(stated.value, stated.value.type)


def _reference(module: Module, stated: Any) -> Metadata:
    if module.symbol(stated.name.name) is None:
        raise Invalid(f"could not resolve metadata reference '{stated.name}'", bare=True)
    return address_of(module, stated.name.name)


_METADATA: dict[str, Callable[[Module, Any], Metadata]] = {
    "md_string": lambda module, stated: stated.value,
    "md_const": _constant,
    "md_global_value": _reference,
    "md_node": lambda module, stated: module.node(
        *[_metadata(module, each) for each in stated.operands]
    ),
}


def _metadata(module: Module, stated: Attribute) -> Metadata:
    for mnemonic, convert in _METADATA.items():
        if is_a(stated, mnemonic):
            return convert(module, stated)
    raise Invalid(f"unsupported LLVM metadata attribute {stated}", bare=True)


@TRANSLATION.op("llvm.named_metadata")
def named_metadata(op: Operation, b: Builder) -> Result:
    if not op.get("metadata_name"):
        raise Invalid("needs a name")
    try:
        operands = [_metadata(b.module, each) for each in op.get("nodes")]
    except Invalid as fault:
        message = f"failed to convert named metadata '{op.get('metadata_name')}': {fault.message}"
        raise Invalid(message, bare=True) from None
    nodes = [each if isinstance(each, Node) else b.module.node(each) for each in operands]
    if op.get("metadata_name") == "llvm.module.flags":
        keys = [key for node in nodes for key in node.operands[1:2] if isinstance(key, str)]
        b.module.flag_keys.update(keys)
    b.module.add_named(op.get("metadata_name"), *nodes)
    return None


@TRANSLATION.op("llvm.mlir.metadata_as_value")
def metadata_value(op: Operation, b: Builder) -> Result:
    return Constant(b.result_type, metadata_text(_metadata(b.module, op.get("metadata"))))


# Addresses of code


@TRANSLATION.op("llvm.dso_local_equivalent")
def local_equivalent(op: Operation, b: Builder) -> Result:
    address = address_of(b.module, op.get("function_name"))
    return Constant(address.type, f"dso_local_equivalent {address.text}")


@TRANSLATION.op("llvm.blocktag")
def tag_block(op: Operation, b: Builder) -> Result:
    b.uncached()
    function = op.parent()
    if function is None or op.block is None or function.name != "llvm.func":
        raise Invalid("must be in a function")
    b.module.tagged_blocks[function.get("sym_name"), op.get("tag")] = op.block
    return None


@TRANSLATION.op("llvm.blockaddress")
def block_address(op: Operation, b: Builder) -> Operand:
    module, stated = b.module, op.get("block_addr")
    name = stated.function.name

    def label() -> str:
        block = module.tagged_blocks[name, stated.tag]
        if block.region is not None and block is block.region.entry:
            raise op.error("takes the address of an entry block, which LLVM does not allow")
        return block.name

    function = address_of(module, name)
    return Constant(function.type, f"blockaddress({function.text}, {module.later(label)})")
