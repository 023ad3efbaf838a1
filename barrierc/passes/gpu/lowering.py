"""What the lowerings for both vendors share: their options, their state and their steps."""

from __future__ import annotations

from collections.abc import Sequence

from barrierc.dialects.llvm.types import VOID, LLVMFunctionType, array, function, pointer
from barrierc.hardware.chip import Chip
from barrierc.hints import Any
from barrierc.ir.builder import Builder
from barrierc.ir.builtin.attributes import UNIT, string_attr
from barrierc.ir.builtin.locations import UNKNOWN, Location
from barrierc.ir.builtin.shaped import VectorType, element_of, lane_count
from barrierc.ir.builtin.spelling import to_bytes
from barrierc.ir.builtin.types import I8, bit_width
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation, Value
from barrierc.passes.lowering.to_llvm import DIALECTS, dialects_needed
from barrierc.passes.lowering.to_llvm.converter import INDEX_BITWIDTH, LLVMTypes, llvm_target
from barrierc.passes.lowering.to_llvm.descriptors import gep
from barrierc.passes.lowering.to_llvm.func import C_INTERFACE
from barrierc.passes.lowering.to_llvm.symbols import call, declare_function, symbols_of
from barrierc.passes.options import Option, Options
from barrierc.rewrite.conversion.driver import ConversionRewriter, Target
from barrierc.rewrite.greedy import rewrite_greedily
from barrierc.rewrite.limits import unrolled
from barrierc.rewrite.naming import top_level
from barrierc.rewrite.patterns import Decline, Patterns

COMMON_OPTIONS = (
    INDEX_BITWIDTH,
    Option("use-bare-ptr-memref-call-conv", False, "Pass a memref as its aligned pointer alone"),
    Option("allowed-dialects", (), "Of the dialects that go straight to llvm, lower only these"),
    Option("standalone", False, "Lower all gpu ops, with as little outside code as can be"),
)


def prepare(module: Operation, rewrites: Patterns, options: Options) -> None:
    """Upstream gives every plain function of a GPU module a C wrapper."""
    if not options["standalone"]:
        for op in module.regions[0].ops():
            if op.name == "func.func":
                op.set_attribute(C_INTERFACE, UNIT)
    rewrite_greedily(module, rewrites)


class Lowering:
    """The module that is on its way to the dialect of the `chip`'s vendor."""

    def __init__(self, chip: Chip, options: Options) -> None:
        self.chip = chip
        self.vendor = chip.vendor
        self.standalone: bool = options["standalone"]
        self.allowed: Sequence[str] = options["allowed-dialects"] or DIALECTS
        self.types: LLVMTypes | None = None

    def start_module(self, types: LLVMTypes) -> None:
        if self.types is not None:
            types.learn_from(self.types)
        self.types = types
        self.symbols = types.symbols
        self.strings: dict[tuple[str, int], Operation] = {}
        self.dynamic_memory: Operation | None = None
        self.named_barriers = 0

    def core_dialects(self, module: Operation, skipped: str = "") -> frozenset[str]:
        for name in self.allowed:
            if name not in (*DIALECTS, "gpu", "llvm"):
                message = f"dialect does not implement ConvertToLLVMPatternInterface: {name}"
                raise module.locate(
                    Invalid(message, f"choose from {', '.join(DIALECTS)}", bare=True)
                )
        used = dialects_needed(module) | {"cf"}
        return frozenset(used).intersection(self.allowed) - {skipped}

    def target(self, *unselectable: str) -> Target:
        """`unselectable` are intrinsics for which upstream insists on a library call."""
        target = llvm_target()
        target.allow(self.vendor.dialect, "gpu.module", "gpu.yield")
        target.forbid("gpu", "func.func", "cf.assert", *(() if self.standalone else unselectable))
        return target

    def require_standalone(self) -> None:
        if not self.standalone:
            raise Decline("it needs the pass option 'standalone'")

    def add_global(
        self, user: Operation, name: str, type: Type, before: Operation | None = None, **fields: Any
    ) -> Operation:
        """At the end of the module, or ahead of `before`; renamed if the name is taken."""
        made = Builder(source_line(user)).create(
            "llvm.mlir.global", sym_name=name, global_type=type, linkage="internal", **fields
        )
        self.symbols.add(top_level(user)[0], made, before)
        return made

    def add_numbered(self, user: Operation, stem: str, type: Type, **fields: Any) -> Operation:
        """A global at the top of the module."""
        module, _ = top_level(user)
        name = self.symbols.numbered(module, stem)
        return self.add_global(user, name, type, module.regions[0].entry.first, **fields)

    def string(self, b: Builder, user: Operation, stem: str, text: str, space: int = 0) -> Value:
        """The address of a C string."""
        type = array(len(to_bytes(text)) + 1, I8)
        if (text, space) not in self.strings:
            self.strings[text, space] = self.add_numbered(
                user, stem, type, constant=True, value=string_attr(text + "\0"), addr_space=space
            )
        return gep(b, address_of(b, self.strings[text, space]), type, 0, 0)


def address_of(b: Builder, symbol: Operation) -> Value:
    type = pointer(symbol.get("addr_space"))
    return b.value("llvm.mlir.addressof", global_name=symbol.get("sym_name"), result=type)


def declare(b: ConversionRewriter, user: Operation, name: str, type: LLVMFunctionType) -> Operation:
    """A new declaration gets the line of its first user."""
    is_new = name not in symbols_of(b, top_level(user)[0])
    declaration = declare_function(b, user, name, type)
    if is_new:
        declaration.location = source_line(user)
    return declaration


def source_line(user: Operation) -> Location:
    """Its location without the debug scope of its function, in which a symbol must not lie."""
    return user.location.file_position() or UNKNOWN


def call_library(
    b: ConversionRewriter, user: Operation, name: str, arguments: list[Value], result: Type = VOID
) -> Operation:
    type = function(result, [each.type for each in arguments])
    return call(b, declare(b, user, name, type), arguments)


def require_bits(value: Value) -> None:
    """For a value that is to travel between lanes as 32-bit words."""
    type = value.type
    width = bit_width(element_of(type))
    if not width or (isinstance(type, VectorType) and type.is_scalable()):
        raise Decline(f"a '{type}' cannot be taken apart into words")
    unrolled(width * lane_count(type) // 32)
