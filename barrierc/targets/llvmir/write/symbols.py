"""What functions, globals and aliases have in common: linkage, comdats and addresses."""

from __future__ import annotations

from barrierc.dialects.llvm.types import LLVMFunctionType, pointer
from barrierc.hints import Final
from barrierc.ir.builtin.spelling import number_text
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.tree import Operation
from barrierc.targets.llvmir.attribute_names import CONVENTION_WORDS
from barrierc.targets.llvmir.spelling import name_text, symbol_text
from barrierc.targets.llvmir.write.module import Module
from barrierc.targets.llvmir.write.values import Address

_LOCAL: Final = ("private", "internal")
REPLACEABLE: Final = ("weak", "linkonce", "common", "extern_weak")
ELSEWHERE: Final = "available_externally"  # has a value, but to the linker it is a declaration
_MOST_ALIGNMENT: Final = 1 << 32

_INTRINSIC_TYPES: Final = ("metadata", "token", "x86_amx")
_KERNELS: Final = ["amdgpu_kernel", "spir_kernel"]
# The conventions of functions that nothing may call.
ENTRY_POINTS: Final = _KERNELS + [f"amdgpu_{stage}s" for stage in "ceghlv"]
_FIXED_ARGUMENTS: Final = "fastcc coldcc intel_ocl_bicc ptx_kernel ptx_device".split()


def spaced(word: str | None) -> str:
    return " " + word if word else ""


def calling_convention(op: Operation) -> str:
    keyword: str = op.get("CConv")
    return "" if keyword == "ccc" else CONVENTION_WORDS[keyword]


def check_convention(convention: str, type: LLVMFunctionType) -> None:
    """For a function, in LLVM's spelling."""
    if type.results and convention in _KERNELS:
        raise Invalid(f"returns a value, which LLVM's convention '{convention}' does not allow")
    if type.variadic and (convention in ENTRY_POINTS or convention in _FIXED_ARGUMENTS):
        raise Invalid(f"is variadic, which LLVM's convention '{convention}' does not allow")


def check_passed(types: list[str], callee: str) -> None:
    """For the texts of the types that a function, or a call of `callee`, takes and gives."""
    for each in types:
        if each == "label" or (each in _INTRINSIC_TYPES and not callee.startswith("llvm.")):
            raise Invalid(f"passes a value of LLVM's type '{each}', which no function may")


def linkage_text(op: Operation) -> str:
    """With preemption and visibility, less what LLVM takes for granted. Starts with a space."""
    linkage: str = op.get("linkage")
    visibility: str = "" if linkage in _LOCAL else op.get("visibility_")
    implied = linkage in _LOCAL or (visibility and linkage != "extern_weak")
    local = " dso_local" if op.get("dso_local") and not implied else ""
    return ("" if linkage == "external" else " " + linkage) + local + spaced(visibility)


def checked_alignment(alignment: int | None) -> int:
    """0 where none is stated."""
    if alignment and (alignment.bit_count() != 1 or not 0 < alignment <= _MOST_ALIGNMENT):
        message = f"has the alignment {number_text(alignment)}"
        raise Invalid(message, "LLVM needs a power of 2, up to 2^32")
    return alignment or 0


def stated_alignment(op: Operation) -> int:
    return checked_alignment(op.get("alignment"))


def comdat_text(module: Module, op: Operation, is_defined: bool) -> str:
    if op.get("comdat") is None:
        return ""
    selector = module.symbols.lookup_in(module.op, op.get("comdat"))
    if selector is None:
        raise Invalid("expected comdat symbol", bare=True)
    if not is_defined:
        raise Invalid("is only a declaration, and so cannot be in a comdat")
    name = "$" + name_text(selector.get("sym_name"))
    module.comdats[name] = f"{name} = comdat {selector.get('comdat')}"
    return "comdat" if selector.get("sym_name") == op.get("sym_name") else f"comdat({name})"


def symbol_named(module: Module, name: str) -> Operation:
    op = module.symbol(name)
    if op is None or "linkage" not in op.definition.attributes:
        raise Invalid(f"refers to '@{name}', which is no LLVM function, global or alias")
    return op


def address_of(module: Module, name: str) -> Address:
    op = symbol_named(module, name)
    if op not in module.translated:
        module.translated[op] = _address(module, op, name)
    address: Address = module.translated[op]
    return address


def _address(module: Module, op: Operation, name: str) -> Address:
    fields = op.definition.attributes
    if "alias_type" in fields:
        return Address(op.regions[0].entry.terminator().operands[0].type, symbol_text(name))
    spaces = [op.get(field) for field in ("addr_space", "address_space") if field in fields]
    address = Address(
        pointer(spaces[0] if spaces else module.layout.program_space), symbol_text(name)
    )
    address.may_be_null = op.get("linkage") == "extern_weak"
    address.is_unique = (
        op.get("linkage") not in REPLACEABLE and op.get("unnamed_addr") != "unnamed_addr"
    )
    if "global_type" in fields:
        type = op.get("global_type")
        try:
            address.size = module.layout.store_size(type)
            address.alignment = op.get("alignment") or module.layout.alignment(type)
        except Invalid:
            pass  # an opaque struct has no size
        address.is_unique = address.is_unique and address.size > 0
    return address
