"""Turns the nvvm ops that LLVM has no intrinsic for into inline PTX.

    nvvm.mbarrier.init %bar, %count, predicate = %first : !llvm.ptr<3>, i32, i1

becomes

    llvm.inline_asm has_side_effects asm_dialect = att
        "@$2 mbarrier.init.shared.b64 [$0], $1;", "r,r,b" %bar, %count, %first : ...
"""

import re
from collections.abc import Mapping, Sequence

from barrierc.dialects.llvm.types import PointerType, StructType, is_compatible, struct
from barrierc.dialects.nvvm.attributes import case_number, space_of
from barrierc.hardware.address_spaces import SHARED
from barrierc.ir.builtin.attributes import UNIT
from barrierc.ir.builtin.shaped import element_of, lane_count
from barrierc.ir.builtin.types import I1, I32, FloatType, IntegerType, bit_width
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation, Value
from barrierc.passes.lowering.to_llvm.descriptors import constant, extract, insert, poison
from barrierc.rewrite.conversion.casts import CAST
from barrierc.rewrite.conversion.driver import convert
from barrierc.rewrite.conversion.legality import Target
from barrierc.rewrite.patterns import Decline, Patterns, Replacement, Rewriter

PATTERNS = Patterns()

_RELAY = "barrierc.relay"  # marks the casts of `_update`

# The constraint letter of a register, by its bits.
_INTEGER_REGISTERS = {1: "b", 16: "h", 32: "r", 64: "l", 128: "q"}
_FLOAT_REGISTERS = {**_INTEGER_REGISTERS, 32: "f", 64: "d"}

_WAIT_LOOP = (
    "{",
    ".reg .pred       P1; ",
    "LAB_WAIT: ",
    "mbarrier.try_wait.parity<space>.b64 P1, [$0], $1, $2; ",
    "@P1 bra.uni DONE; ",
    "bra.uni     LAB_WAIT; ",
    "DONE: ",
    "}",
)


def run(op: Operation, options: Mapping[str, object]) -> None:
    convert(op, PATTERNS, Target(legal=["llvm"]))


def _register(type: Type) -> str:
    if isinstance(type, PointerType):
        return "r" if type.address_space == SHARED else "l"
    element = element_of(type)
    bits = bit_width(element) * lane_count(type)
    letter = (_FLOAT_REGISTERS if isinstance(element, FloatType) else _INTEGER_REGISTERS).get(bits)
    if letter is None or not is_compatible(type):
        raise Invalid(
            f"has an operand or result of type '{type}', which fits no PTX register",
            "registers hold 1, 16, 32, 64 or 128 bits; use llvm.bitcast or llvm.zext",
        )
    return letter


def _input(value: Value) -> str:
    """An integer constant is written in place, but PTX takes only a register as a guard."""
    is_number = isinstance(value.type, IntegerType) and value.type is not I1
    return "n" if is_number and value.defined_by("llvm.mlir.constant") else _register(value.type)


def _members(types: Sequence[Type]) -> list[Type]:
    """A struct stands for one register per member."""
    groups = [type.elements if isinstance(type, StructType) else [type] for type in types]
    return [member for group in groups for member in group]


def _unpack(b: Rewriter, values: Sequence[Value]) -> list[Value]:
    registers: list[Value] = []
    for value in values:
        if isinstance(value.type, StructType):
            count = len(value.type.elements)
            registers += [extract(b, value, at) for at in range(count)]
        else:
            registers.append(value)
    return registers


def _assemble(
    b: Rewriter, text: str, constraints: list[str], inputs: list[Value], outputs: Sequence[Type]
) -> Operation:
    return b.create(
        "llvm.inline_asm",
        inputs,
        results=[struct(outputs)] if len(outputs) > 1 else outputs,
        asm_string=text,
        constraints=",".join(constraints),
        has_side_effects=True,
        asm_dialect="att",
    )


def _instruction(op: Operation, b: Rewriter, text: str) -> Operation:
    """An instruction whose inputs are the op's operands, of which a predicate is the last."""
    if "predicate" in op.definition.operands:
        if op.optional("predicate") is None:
            raise Decline("without a predicate it is an LLVM intrinsic")
        text = f"@${len(op.operands) - 1} {text}"
    return _assemble(b, text, [_input(each) for each in op.operands], op.operands, [])


def _space(op: Operation) -> str:
    return ".shared" if space_of(op.signature, "addr") == SHARED else ""


def _holes(op: Operation, group: str, separator: str = ",") -> str:
    return separator.join(f"${at}" for at in range(*op.signature.operand_spans()[group]))


@PATTERNS.on("nvvm.mbarrier.init", converts=False)
def initialize(op: Operation, b: Rewriter) -> Replacement:
    return _instruction(op, b, f"mbarrier.init{_space(op)}.b64 [$0], $1;")


@PATTERNS.on("nvvm.mbarrier.arrive.expect_tx", converts=False)
def arrive_expecting(op: Operation, b: Rewriter) -> Replacement:
    return _instruction(op, b, f"mbarrier.arrive.expect_tx{_space(op)}.b64 _, [$0], $1;")


@PATTERNS.on("nvvm.mbarrier.try_wait.parity", converts=False)
def wait_for_parity(op: Operation, b: Rewriter) -> Replacement:
    return _instruction(op, b, "\n\t".join(_WAIT_LOOP).replace("<space>", _space(op)))


@PATTERNS.on("nvvm.prefetch", converts=False)
def prefetch_tensor_map(op: Operation, b: Rewriter) -> Replacement:
    space = ".const" if space_of(op.signature, "addr") else ""
    return _instruction(op, b, f"prefetch{space}.tensormap [$0];")


def _tensor_copy(op: Operation) -> str:
    return f"cp.async.bulk.tensor.{op.signature.count('coordinates')}d"


@PATTERNS.on("nvvm.cp.async.bulk.tensor.global.shared.cta", converts=False)
def store_box(op: Operation, b: Rewriter) -> Replacement:
    box = _holes(op, "coordinates", ", ")
    text = f"{_tensor_copy(op)}.global.shared::cta.bulk_group [$0, {{{box}}} ], [$1];"
    return _instruction(op, b, text)


@PATTERNS.on("nvvm.cp.async.bulk.tensor.shared.cluster.global", converts=False)
def load_box(op: Operation, b: Rewriter) -> Replacement:
    name = f"{_tensor_copy(op)}.shared::cluster.global.mbarrier::complete_tx::bytes"
    operands = f"[$0], [$1, {{{_holes(op, 'coordinates')}}} ], [{_holes(op, 'mbar')}]"
    for group, modifier, spelling in (
        ("im2colOffsets", ".im2col", ",{%s}"),
        ("multicastMask", ".multicast::cluster", ", %s"),
        ("l2CacheHint", ".L2::cache_hint", ", %s"),
    ):
        if op.group(group):
            name += modifier
            operands += spelling % _holes(op, group)
    if op.get("group"):
        name += f".cta_group::{case_number(op.signature, 'group')}"
    return _instruction(op, b, f"{name} {operands};")


@PATTERNS.on("nvvm.wgmma.mma_async", converts=False)
def multiply(op: Operation, b: Rewriter) -> Replacement:
    types = [op.get(name) for name in ("typeD", "typeA", "typeB")]
    flags = [int(op.get("scaleD") == "one")]
    if types[0] != "s32":
        flags += [case_number(op.signature, name) for name in ("scaleA", "scaleB")]
    if types[1] in ("f16", "bf16"):
        flags += [int(op.get("layoutA") == "col"), int(op.get("layoutB") == "row")]
    constants = [constant(b, each, I32) for each in flags]
    sums = _unpack(b, op.group("inouts"))

    # Each sum is an output and then a tied input, so the other inputs start after twice as many.
    left, right, keeps, *rest = [f"${2 * len(sums) + at}" for at in range(2 + len(flags))]
    name = ".".join(["wgmma.mma_async.sync.aligned", op.get("shape").geometry(), *types])
    if op.get("satfinite") == "satfinite":
        name += ".satfinite"
    if "b1" in types:
        name += ".and.popc"
    registers = ", ".join(f"${at}" for at in range(len(sums)))
    pairs = "".join(
        f", {first},  {second}" for first, second in zip(rest[::2], rest[1::2], strict=True)
    )
    text = (
        f"{{\n.reg .pred p;\nsetp.ne.b32 p, {keeps}, 0;\n"
        f"{name} {{{registers}}}, {left}, {right}, p{pairs};\n}}\n"
    )
    inputs = [op.value("descriptorA"), op.value("descriptorB"), *constants]
    constraints = [f"={_register(each.type)}" for each in sums]
    constraints += [*map(str, range(len(sums))), *map(_input, inputs)]
    return _assemble(b, text, constraints, sums + inputs, [each.type for each in sums])


def _substitute(code: str, counts: dict[str, int]) -> str:
    """Number the placeholders, whose kinds `counts` lists in the order of the registers."""

    def number(match: re.Match[str]) -> str:
        kind, index = match[1], int(match[2])
        if index >= counts[kind]:
            raise Invalid(f"mentions {match[0]}, but has only {counts[kind]} of that kind")
        earlier = list(counts.values())[: list(counts).index(kind)]
        return f"${sum(earlier) + index}"

    return re.sub(r"\{\$(rw|w|r)(\d{1,9})\}", number, re.sub(r"%(?=\d)", "$", code))


def _regroup(b: Rewriter, registers: list[Value], types: Sequence[Type]) -> list[Value]:
    """The reverse of `_unpack`."""
    values: list[Value] = []
    remaining = iter(registers)
    for type in types:
        if isinstance(type, StructType):
            value = poison(b, type)
            for at in range(len(type.elements)):
                value = insert(b, value, next(remaining), at)
        else:
            value = next(remaining)
        values.append(value)
    return values


def _later_users(value: Value, op: Operation) -> list[tuple[Operation, Operation]]:
    """In order, each with the op of `op`'s block that it is or lies in."""
    found: list[tuple[Operation, Operation]] = []
    for user in value.users():
        holder: Operation | None = user
        while holder is not None and holder.block is not op.block:
            holder = holder.parent()
        if holder is not None and op.is_before(holder):
            found.append((user, holder))
    return sorted(found, key=lambda each: each[1].order)


def _update(op: Operation, b: Rewriter, old: Value, new: Value) -> None:
    """The op "writes" to an `rw` operand: whatever uses that later sees the new value.

    Each later writer gets the value through a cast of its own, which it drops in its turn.
    It then finds only the users up to the next writer, and not all the rest again.
    """
    for user, holder in _later_users(old, op):
        if user is holder and user.name == op.name and old in user.group("readWriteArgs"):
            with b.excursion():
                b.place_before(user)
                new = b.value(CAST, [new], result=new.type, extra={_RELAY: UNIT})
        user.replace_operand(old, new)
    relay = old.defined_by(CAST)
    if relay is not None and relay.block is not None and relay.attribute(_RELAY):
        relay.replace_uses(relay.operands)
        relay.erase()


@PATTERNS.on("nvvm.inline_ptx", converts=False)
def inline(op: Operation, b: Rewriter) -> Replacement:
    originals, result_types = op.group("readWriteArgs"), op.signature.result_types
    updated = _unpack(b, originals)
    read, written = _unpack(b, op.group("readOnlyArgs")), _members(result_types)
    outputs = [each.type for each in updated] + written
    text = _substitute(op.get("ptxCode"), {"rw": len(updated), "w": len(written), "r": len(read)})
    if op.group("predicate"):
        text = f"@${len(outputs) + len(read)} {text}"
    inputs = read + op.group("predicate")
    constraints = [f"={_register(type)}" for type in outputs]
    constraints += [*map(_input, inputs), *map(str, range(len(updated)))]
    constraints += ["~{memory}"] * op.get("memoryClobber")
    assembly = _assemble(b, text, constraints, inputs + updated, outputs)
    if not originals and assembly.signature.result_types == result_types:
        return assembly

    types = [each.type for each in originals] + result_types
    values = _regroup(b, _unpack(b, assembly.results), types)
    for old, new in zip(originals, values, strict=False):
        _update(op, b, old, new)
    return values[len(originals) :]
