"""Refuses, at its line, what a lowered module asks of a chip that cannot do it.

Each of these would make llc abort, or write code that no assembler or driver takes.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cache

from barrierc.analysis.kernels import is_marked_kernel
from barrierc.dialects.common.intrinsics import Intrinsic
from barrierc.dialects.llvm.types import TargetExtensionType
from barrierc.dialects.nvvm.availability import needs_of_text, text_of
from barrierc.dialects.rocdl import rocdl
from barrierc.dialects.rocdl.availability import GFX1250_UP, Chips, TypeRule, chips_of
from barrierc.hardware.address_spaces import SHARED
from barrierc.hardware.chip import Chip
from barrierc.hardware.vendors import AMD, NVIDIA
from barrierc.ir.builtin.attributes import IntegerAttr
from barrierc.ir.builtin.shaped import element_of
from barrierc.ir.builtin.types import FloatType
from barrierc.ir.diagnostics import DiagnosticError, Invalid, note
from barrierc.ir.signature import Signature
from barrierc.ir.symbols import SymbolTables, symbol_name, symbol_references
from barrierc.ir.tree import Operation
from barrierc.passes.gpu.codegen.launch_bounds import DYNAMIC_SHARED_BYTES

_PTX_NAME = re.compile(r"(?!WARP_SZ$)([A-Za-z][A-Za-z0-9_$]*|[_$%][A-Za-z0-9_$]+)")
_NAMED_BARRIER = "amdgcn.named.barrier"
_INTRINSIC_PREFIXES = {"llvm.nvvm.": NVIDIA, "llvm.amdgcn.": AMD}
# What MLIR's lowerings call, in its own runtime and in the C library, and what to use instead.
_HOST_FUNCTIONS = {
    r"print(f|[A-Z]\w+)|puts": "print with gpu.printf",
    r"memrefCopy": "copy between ranked memrefs",
    r"abort": "use cf.assert or llvm.intr.trap",
    r"mgpu[A-Z]\w+|_mlir_(ciface_print|memref_to_llvm_)\w+|aligned_alloc": "",
}
_HEAP = ("malloc", "free")  # which CUDA gives to kernels too


def check_module(module: Operation, chip: Chip) -> None:
    symbols = SymbolTables().of(module)
    used: dict[Operation, set[Operation]] = {}
    for holder in module.regions[0].ops():
        used[holder] = set()
        first_of_kind: dict[Signature, Operation] = {}
        for op in holder.walk():
            first_of_kind.setdefault(op.signature, op)
        for op in first_of_kind.values():
            _check_op(op, chip)
            for reference in symbol_references(op.signature.properties):
                if (symbol := symbols.get(reference.name)) is not None:
                    used[holder].add(symbol)
                    _check_use(op, symbol, chip)
    for name, symbol in symbols.items():
        _check_symbol(name, symbol, chip)
        if symbol.name == "llvm.func" and is_marked_kernel(symbol):
            _check_shared_memory(symbol, _reachable(symbol, used), chip)


def _refusal(op: Operation, message: str, help: str = "") -> DiagnosticError:
    return op.locate(Invalid(message, help, bare=True))


def _check_op(op: Operation, chip: Chip) -> None:
    rule = op.definition.find(TypeRule)
    if rule is not None and (unmet := rule.unmet(chip, op.signature)):
        raise op.error(f"is not supported on {chip} with these types", unmet)
    if chip.name == "gfx908" and op.name.endswith("buffer.atomic.fadd") and op.is_used():
        raise op.error(f"gives no result on {chip}", "it does on gfx90a and later")
    text = text_of(op)
    if unmet := _unmet_by_text(text, chip):
        what = f"'{text}'" if text.startswith("llvm.") else "this assembly"
        raise _refusal(op, f"{what} is not supported on {chip}", unmet)
    if "fastmathFlags" in op.definition.attributes and op.name != "llvm.select":
        for type in map(element_of, op.signature.operand_types):
            if isinstance(type, FloatType) and type.width > 64 and op.name != "llvm.call":
                raise op.error(f"is not supported on {chip}, which cannot compute in '{type}'")


def _unmet_by_text(text: str, chip: Chip) -> str:
    """`text` is inline assembly, or the name of an intrinsic."""
    for prefix, vendor in _INTRINSIC_PREFIXES.items():
        if text.startswith(prefix) and chip.vendor is not vendor:
            return f"it needs an {vendor.name} GPU"
    if chip.vendor is NVIDIA:
        for word, needs in needs_of_text(text):
            if not needs.are_met_by(chip.name):
                return f"'{word}' needs {needs}"
    elif text.startswith("llvm.amdgcn."):
        chips = _chips_by_intrinsic().get(re.sub(r"(\.(p[0-9]+|v[0-9]+[a-z]+[0-9]+))+$", "", text))
        if chips is not None and chip not in chips:
            return f"it needs {chips}"
    return ""


@cache
def _chips_by_intrinsic() -> dict[str, Chips]:
    return {
        intrinsic.name: chips_of(definition)
        for definition in rocdl.load_all().ops.values()
        if (intrinsic := definition.find(Intrinsic))
    }


def is_declaration(symbol: Operation) -> bool:
    return symbol.name == "llvm.func" and not symbol.regions[0].blocks


def _check_use(user: Operation, symbol: Operation, chip: Chip) -> None:
    name = symbol_name(symbol) or ""
    if not is_declaration(symbol):
        return
    message = f"this calls '{name}' in the host's runtime, which a kernel cannot reach"
    if name in _HEAP and chip.vendor is not NVIDIA:
        raise _refusal(user, message, "use memref.alloca, workgroup memory or an argument")
    for pattern, help in _HOST_FUNCTIONS.items():
        if re.fullmatch(pattern, name):
            raise _refusal(user, message, help)


def _check_symbol(name: str, symbol: Operation, chip: Chip) -> None:
    if "linkage" not in symbol.definition.attributes or name.startswith("llvm."):
        return
    spelled = name
    if symbol.get("linkage") in ("private", "internal"):  # llc respells all but the first letter
        spelled = re.sub("[^A-Za-z0-9_$]", "_$_", name)
    if chip.vendor is NVIDIA and not _PTX_NAME.fullmatch(spelled):
        help = "use letters, digits, '_' and '$', and start with a letter"
        raise _refusal(symbol, f"PTX cannot spell the name '{name}'", help)
    if not _is_shared(symbol):
        return
    if _has_initial_value(symbol):
        message = f"'{name}' lies in shared memory, which cannot have an initial value"
        raise _refusal(symbol, message, "store the value in the kernel, ahead of a barrier")
    if _is_named_barrier(symbol) and not (chip.vendor is AMD and chip in GFX1250_UP):
        message = f"'{name}' is a named barrier, which {chip} does not have"
        raise _refusal(symbol, message, f"it needs {GFX1250_UP}")


def _is_shared(symbol: Operation) -> bool:
    return symbol.name == "llvm.mlir.global" and symbol.get("addr_space") == SHARED


def _is_named_barrier(symbol: Operation) -> bool:
    type = symbol.get("global_type")
    while hasattr(type, "element"):
        type = type.element
    return isinstance(type, TargetExtensionType) and type.name == _NAMED_BARRIER


def _has_initial_value(symbol: Operation) -> bool:
    no_value = ("llvm.mlir.undef", "llvm.mlir.poison", "llvm.return")
    built = any(op.name not in no_value for op in symbol.regions[0].ops())
    return built or symbol.get("value") is not None


def _reachable(kernel: Operation, used: Mapping[Operation, set[Operation]]) -> list[Operation]:
    reached, worklist = {kernel}, [kernel]
    while worklist:
        found = used[worklist.pop()] - reached
        reached |= found
        worklist += found
    return list(reached)


def _size_of(buffer: Operation, chip: Chip) -> int:
    try:
        return chip.layout.size(buffer.get("global_type"))
    except Invalid as fault:
        raise buffer.locate(fault) from None


def _check_shared_memory(kernel: Operation, reached: list[Operation], chip: Chip) -> None:
    """Padding is left out: the back end chooses the order, and may need none."""
    buffers = [each for each in reached if _is_shared(each) and not _is_named_barrier(each)]
    sizes = {each: _size_of(each, chip) for each in buffers}
    static, asked = sum(sizes.values()), kernel.attribute(DYNAMIC_SHARED_BYTES)
    total = static + (asked.value if isinstance(asked, IntegerAttr) else 0)
    if 0 < chip.max_shared_bytes < total:
        needed, most, help = f"{total} bytes of", chip.max_shared_bytes, ""
    elif 0 < chip.max_static_shared_bytes < static:
        needed, most = f"{static} bytes of static", chip.max_static_shared_bytes
        help = "dynamic shared memory may be larger"
    else:
        return
    largest = sorted(buffers, key=lambda each: (-sizes[each], symbol_name(each)))[:3]
    notes = [
        note(each.location, f"'{symbol_name(each)}' takes {sizes[each]} bytes")
        for each in largest
        if sizes[each]
    ]
    message = f"the kernel needs {needed} shared memory, but {chip} allows {most}"
    raise kernel.locate(Invalid(message, help, bare=True, notes=notes))
