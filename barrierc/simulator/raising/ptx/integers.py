"""Integer arithmetic, logic, comparisons and moves."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from barrierc.ir.builtin.shaped import element_of, vector
from barrierc.ir.builtin.types import F32, I1, I8, I16, I32, FloatType, integer
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.terms import Type
from barrierc.ir.tree import Value
from barrierc.simulator.raising.expansion import Expansion, bits_of, literal_value
from barrierc.simulator.raising.ptx import floats
from barrierc.simulator.raising.ptx.instruction import Instruction, instruction
from barrierc.simulator.raising.ptx.registers import TYPES, Register

Compute = Callable[[Instruction, Expansion, Type, bool], Value]

_CARRY = Register(I1, 1)  # the condition code, which is only followed within one piece of text


def arithmetic(*opcodes: str) -> Callable[[Compute], Compute]:
    """`compute(i, b, type, signed)` gives the destination. A float type has its own table."""

    def register(compute: Compute) -> Compute:
        @instruction(*opcodes)
        def handle(i: Instruction, b: Expansion) -> None:
            (name, type), target = i.type(), i.next()
            if isinstance(element_of(type), FloatType):
                i.write(target, floats.compute(i, b, type))
            else:
                i.write(target, compute(i, b, type, name[0] == "s"))

        return compute

    return register


def _doubled(type: Type) -> Type:
    return integer(2 * bits_of(type))


def _sum(i: Instruction, b: Expansion, name: str, left: Value, right: Value) -> Value:
    """`addc`, `subc` and `madc` take the carry in, and `.cc` gives it out."""
    takes, gives = i.name.endswith("c"), i.flag("cc")
    if not (takes or gives):
        return b.apply(name, left, right)
    if takes and _CARRY not in i.registers.values:
        raise Invalid("the carry comes from outside the assembly")
    total = b.apply(name, left, right)
    carry = b.compare("ult", *((total, left) if name == "add" else (left, right)))
    if takes:
        before, one = total, b.resize(i.registers.values[_CARRY], left.type)
        total = b.apply(name, before, one)
        second = b.compare("ult", *((total, before) if name == "add" else (before, one)))
        carry = b.apply("or", carry, second)
    if gives:
        i.registers.values[_CARRY] = carry
    return total


@arithmetic("add", "sub", "addc", "subc")
def add(i: Instruction, b: Expansion, type: Type, signed: bool) -> Value:
    if signed and i.flag("sat"):
        return b.apply(f"intr.s{i.name[:3]}.sat", *i.read_all(type, 2))
    return _sum(i, b, i.name[:3], *i.read_all(type, 2))


def _high_product(b: Expansion, factors: list[Value], signed: bool) -> Value:
    return b.create(f"arith.mul{'s' if signed else 'u'}i_extended", *factors).results[1]


@arithmetic("mul", "mad", "madc")
def multiply(i: Instruction, b: Expansion, type: Type, signed: bool) -> Value:
    part, factors = i.require("lo hi wide"), i.read_all(type, 2)
    if part == "wide":
        factors = [b.resize(each, _doubled(type), signed) for each in factors]
    product = _high_product(b, factors, signed) if part == "hi" else b.apply("mul", *factors)
    return product if i.name == "mul" else _sum(i, b, "add", product, i.read(product.type))


@arithmetic("mul24", "mad24")
def multiply_24(i: Instruction, b: Expansion, type: Type, signed: bool) -> Value:
    narrow = [b.apply("shl", each, 8) for each in i.read_all(I32, 2)]
    factors = [b.apply("ashr" if signed else "lshr", each, 8) for each in narrow]
    product = b.apply("mul", *[b.resize(each, _doubled(I32), signed) for each in factors])
    product = b.resize(b.apply("lshr", product, 16) if i.require("lo hi") == "hi" else product, I32)
    return product if i.name == "mul24" else b.apply("add", product, i.read(I32))


@arithmetic("div", "rem")
def divide(i: Instruction, b: Expansion, type: Type, signed: bool) -> Value:
    """PTX leaves a division by zero unspecified, where LLVM's is undefined behaviour."""
    dividend, divisor = i.read_all(type, 2)
    by_zero = b.compare("eq", divisor, 0)
    if signed:  # the least number over -1 wraps
        negates = b.compare("eq", divisor, -1)
        dividend = b.select(negates, b.apply("sub", 0, dividend), dividend)
        divisor = b.select(negates, 1, divisor)
    result = b.apply(f"{'s' if signed else 'u'}{i.name}", dividend, b.select(by_zero, 1, divisor))
    return b.select(by_zero, -1, result)


@arithmetic("min", "max")
def extreme(i: Instruction, b: Expansion, type: Type, signed: bool) -> Value:
    result = b.apply(f"intr.{'s' if signed else 'u'}{i.name}", *i.read_all(type, 2))
    return b.apply("intr.smax", result, 0) if signed and i.flag("relu") else result


@arithmetic("neg")
def negate(i: Instruction, b: Expansion, type: Type, signed: bool) -> Value:
    return b.apply("sub", 0, i.read(type))


@arithmetic("abs")
def magnitude(i: Instruction, b: Expansion, type: Type, signed: bool) -> Value:
    return b.value("llvm.intr.abs", i.read(type), result=type, is_int_min_poison=False)


@arithmetic("sad")
def add_distance(i: Instruction, b: Expansion, type: Type, signed: bool) -> Value:
    first, second, total = i.read_all(type, 3)
    ends = [b.apply(f"intr.{'s' if signed else 'u'}{end}", first, second) for end in ("max", "min")]
    return b.apply("add", total, b.apply("sub", *ends))


@instruction("dp4a", "dp2a")
def dot_product(i: Instruction, b: Expansion) -> None:
    ways, target = int(i.name[2]), i.next()
    signs = ["signed" if i.require("s32 u32") == "s32" else "unsigned" for _ in "ab"]
    half: dict[str, Any] = {"b_hi": i.require("lo hi") == "hi"} if ways == 2 else {}
    operands = (
        i.read(vector([ways], I8 if ways == 4 else I16)),
        i.read(vector([4], I8)),
        i.read(I32),
    )
    name = f"nvvm.dot.accumulate.{ways}way"
    i.write(target, b.value(name, *operands, a_type=signs[0], b_type=signs[1], **half))


# Bits


@arithmetic("and", "or", "xor")
def logic(i: Instruction, b: Expansion, type: Type, signed: bool) -> Value:
    return b.apply(i.name, *i.read_all(type, 2))


@arithmetic("not")
def invert(i: Instruction, b: Expansion, type: Type, signed: bool) -> Value:
    return b.apply("xor", i.read(type), -1)


@arithmetic("cnot")
def is_zero(i: Instruction, b: Expansion, type: Type, signed: bool) -> Value:
    return b.resize(b.compare("eq", i.read(type), 0), type)


@arithmetic("lop3")
def look_up(i: Instruction, b: Expansion, type: Type, signed: bool) -> Value:
    """Bit `4a + 2b + c` of the table is the result for the bits a, b and c."""

    def evaluate(inputs: list[Value], table: int) -> Value:
        half = 1 << len(inputs) >> 1
        if table in (0, (1 << max(1, 2 * half)) - 1):
            return b.constant(-bool(table), type)
        clear, set = [evaluate(inputs[1:], each % (1 << half)) for each in (table, table >> half)]
        return b.apply("xor", clear, b.apply("and", inputs[0], b.apply("xor", clear, set)))

    return evaluate(i.read_all(type, 3), i.immediate() & 0xFF)


def _shift(b: Expansion, name: str, value: Value, amount: Value) -> Value:
    """By an i32, which PTX clamps to the width."""
    last = bits_of(value.type) - 1
    shifted = b.apply(name, value, b.resize(b.apply("intr.umin", amount, last), value.type))
    return shifted if name == "ashr" else b.select(b.compare("ugt", amount, last), 0, shifted)


@arithmetic("shl", "shr")
def shift(i: Instruction, b: Expansion, type: Type, signed: bool) -> Value:
    name = "shl" if i.name == "shl" else "ashr" if signed else "lshr"
    value, amount = i.read(type), i.next()
    if isinstance(amount, int) and 0 <= amount < bits_of(type):
        return b.apply(name, value, amount)
    return _shift(b, name, value, i.value_of(amount, I32))


def _bit_count(b: Expansion, count: Value, mode: str) -> Value:
    return b.apply("intr.umin", count, 32) if mode == "clamp" else b.apply("and", count, 31)


@arithmetic("shf.l", "shf.r")
def funnel_shift(i: Instruction, b: Expansion, type: Type, signed: bool) -> Value:
    low, high, amount = i.read_all(I32, 3)
    shifted = b.apply(f"intr.fsh{i.name[-1]}", high, low, amount)
    if i.require("clamp wrap") == "wrap":
        return shifted
    return b.select(b.compare("uge", amount, 32), low if i.name == "shf.l" else high, shifted)


def _low_bits(b: Expansion, type: Type, count: Value) -> Value:
    return b.apply("xor", _shift(b, "shl", b.constant(-1, type), count), -1)


def _byte(i: Instruction, b: Expansion) -> Value:
    return b.apply("and", i.read(I32), 0xFF)


def _low_field(b: Expansion, value: Value, length: Value, signed: bool) -> Value:
    mask = _low_bits(b, value.type, length)
    field = b.apply("and", value, mask)
    if not signed:
        return field
    sign = b.apply("xor", mask, b.apply("lshr", mask, 1))
    return b.apply("sub", b.apply("xor", field, sign), sign)


@arithmetic("bfe")
def extract_field(i: Instruction, b: Expansion, type: Type, signed: bool) -> Value:
    shifted = _shift(b, "ashr" if signed else "lshr", i.read(type), _byte(i, b))
    return _low_field(b, shifted, _byte(i, b), signed)


@arithmetic("bfi")
def insert_field(i: Instruction, b: Expansion, type: Type, signed: bool) -> Value:
    field, whole, start, length = *i.read_all(type, 2), _byte(i, b), _byte(i, b)
    mask = _shift(b, "shl", _low_bits(b, type, length), start)
    changes = b.apply("xor", whole, _shift(b, "shl", field, start))
    return b.apply("xor", whole, b.apply("and", changes, mask))


@arithmetic("szext")
def extend_field(i: Instruction, b: Expansion, type: Type, signed: bool) -> Value:
    value, length = i.read_all(I32, 2)
    return _low_field(b, value, _bit_count(b, length, i.require("clamp wrap")), signed)


@arithmetic("bmsk")
def make_mask(i: Instruction, b: Expansion, type: Type, signed: bool) -> Value:
    mode = i.require("clamp wrap")
    start, length = [_bit_count(b, each, mode) for each in i.read_all(I32, 2)]
    return _shift(b, "shl", _low_bits(b, I32, length), start)


def _leading_zeros(b: Expansion, value: Value) -> Value:
    return b.resize(b.value("llvm.intr.ctlz", value, is_zero_poison=False), I32)


@arithmetic("clz")
def count_zeros(i: Instruction, b: Expansion, type: Type, signed: bool) -> Value:
    return _leading_zeros(b, i.read(type))


@arithmetic("popc")
def count_ones(i: Instruction, b: Expansion, type: Type, signed: bool) -> Value:
    return b.resize(b.apply("intr.ctpop", i.read(type)), I32)


@arithmetic("brev")
def reverse(i: Instruction, b: Expansion, type: Type, signed: bool) -> Value:
    return b.apply("intr.bitreverse", i.read(type))


@arithmetic("bfind")
def find_top_bit(i: Instruction, b: Expansion, type: Type, signed: bool) -> Value:
    value, last = i.read(type), bits_of(type) - 1
    if signed:
        value = b.apply("xor", value, b.apply("ashr", value, last))
    zeros = _leading_zeros(b, value)
    if i.flag("shiftamt"):
        return b.select(b.compare("eq", value, 0), -1, zeros)
    return b.apply("sub", last, zeros)


@arithmetic("prmt")
def permute(i: Instruction, b: Expansion, type: Type, signed: bool) -> Value:
    mode = i.choice("f4e b4e rc8 ecl ecr rc16", "default")
    low, high, selector = i.read_all(I32, 3)
    reads_both = mode in ("default", "f4e", "b4e")
    return b.value("nvvm.prmt", low, high if reads_both else None, selector, mode=mode)


# Comparisons and moves

_ORDERS = ("lt", "le", "gt", "ge")
_EQUALITIES = {"eq": "eq", "ne": "ne"}
_UNSIGNED = {"lo": "ult", "ls": "ule", "hi": "ugt", "hs": "uge"}
_PREDICATES = {
    "b": _EQUALITIES,
    "s": _EQUALITIES | {word: f"s{word}" for word in _ORDERS},
    "u": _EQUALITIES | {word: f"u{word}" for word in _ORDERS} | _UNSIGNED,
    "f": {
        **{word: f"o{word}" for word in (*_EQUALITIES, *_ORDERS)},
        **{f"{word}u": f"u{word}" for word in (*_EQUALITIES, *_ORDERS)},
        "num": "ord",
        "nan": "uno",
    },
}


def _compare(i: Instruction, b: Expansion) -> tuple[list[Value], Callable[[Value], Value]]:
    """The outcome for each lane, and what combines an outcome with any further predicate."""
    name, type = i.type()
    predicates = _PREDICATES.get("f" if "f" in name else name[0], _EQUALITIES)
    predicate, operands = predicates[i.require(" ".join(predicates))], i.read_all(type, 2)
    if "f" in name and i.flag("ftz"):
        operands = [floats.flush(b, each) for each in operands]
    left, right = map(literal_value, operands)
    # This is how an immediate becomes a predicate, which some ops want as an attribute.
    if predicate in _EQUALITIES and left is not None and right is not None:
        holds = b.constant((left == right) == (predicate == "eq"), I1)
    else:
        holds = b.compare(predicate, *operands)
    combiner = i.choice("and or xor")
    further = i.read_if(combiner, I1)
    return b.lanes(holds), lambda each: b.apply(combiner, each, further) if further else each


@instruction("setp")
def set_predicate(i: Instruction, b: Expansion) -> None:
    """A second destination gets the upper lane's outcome, or for a scalar the opposite one."""
    targets, (outcomes, combine) = i.pair(), _compare(i, b)
    for target, outcome in zip(targets, [*outcomes, b.apply("xor", outcomes[0], 1)], strict=False):
        i.write(target, combine(outcome))


@instruction("set")
def set_number(i: Instruction, b: Expansion) -> None:
    """The lanes of a pair share the destination."""
    type, target, (outcomes, combine) = i.type()[1], i.next(), _compare(i, b)
    if isinstance(element_of(type), FloatType):
        truth = b.constant(1, element_of(type))
    else:
        truth = b.constant(-1, integer(bits_of(type) // len(outcomes) or 1))
    lanes = [b.select(combine(each), truth, 0) for each in outcomes]
    i.write(target, b.vector(lanes) if len(lanes) > 1 else lanes[0])


@instruction("selp")
def select(i: Instruction, b: Expansion) -> None:
    type, target = i.type()[1], i.next()
    yes, no = i.read_all(type, 2)
    i.write(target, b.select(i.read(I1), yes, no))


@instruction("slct")
def select_by_sign(i: Instruction, b: Expansion) -> None:
    type, tested, target = i.type()[1], TYPES[i.require("s32 f32")], i.next()
    yes, no, number = *i.read_all(type, 2), i.read(tested)
    number = floats.flush(b, number) if tested is F32 and i.flag("ftz") else number
    i.write(target, b.select(b.compare("oge" if tested is F32 else "sge", number, 0), yes, no))


def _part_of(type: Type, count: int) -> Type:
    if count not in (2, 4) or bits_of(type) < 8 * count:
        raise Invalid(f"'{type}' is not {count} registers")
    return integer(bits_of(type) // count)


@instruction("mov")
def move(i: Instruction, b: Expansion) -> None:
    """Braces pack or unpack, lowest bits first."""
    type, target, source = i.type()[1], i.next(), i.next()
    if isinstance(source, list) and len(source) > 1:
        part, word = _part_of(type, len(source)), integer(bits_of(type))
        whole, *higher = [b.resize(i.value_of(each, part), word) for each in source]
        for at, each in enumerate(higher, 1):
            whole = b.apply("or", whole, b.apply("shl", each, at * bits_of(part)))
        i.write(target, whole)
    elif isinstance(target, list) and len(target) > 1:
        part, whole = _part_of(type, len(target)), i.value_of(source, integer(bits_of(type)))
        shifted = [b.apply("lshr", whole, at * bits_of(part)) for at in range(1, len(target))]
        i.write_vector(target, [b.resize(each, part) for each in (whole, *shifted)])
    else:
        i.write(target, i.held(source, type))
