"""The `llvm.intr.*` ops. A row with `overloads` also says all that its translation needs."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from barrierc.dialects.common.functions import BOUND_TO_FUNCTION
from barrierc.dialects.common.intrinsics import Intrinsic
from barrierc.dialects.llvm import llvm
from barrierc.dialects.llvm.attributes import (
    ACCESS_ATTRIBUTES,
    FASTMATH,
    PARAMETER_ATTRIBUTES,
    kind_named,
)
from barrierc.dialects.llvm.calls import BUNDLE_ATTRIBUTES, BUNDLE_OPERANDS, VALID_BUNDLES
from barrierc.dialects.llvm.types import (
    ANY_POINTER,
    FLOATS,
    INTEGERS,
    LLVM_FLOAT,
    LLVM_TYPE,
    LLVM_VECTOR,
    POINTERS,
    llvm_vector_of,
    pointer_in,
    scalar_of,
    scalar_or_vector_of,
    struct,
)
from barrierc.hints import Any
from barrierc.ir.builtin.attributes import IntegerAttr
from barrierc.ir.builtin.shaped import VectorType, vector
from barrierc.ir.builtin.types import I1, I8, I32, bit_width
from barrierc.ir.constraints import (
    ANY_FLOAT,
    ANY_INTEGER,
    ANY_TYPE,
    SIGNLESS_INTEGER,
    Constraint,
    optional,
    variadic,
)
from barrierc.ir.declaration import (
    ANY_EFFECT,
    PURE,
    AttrConstraint,
    Trait,
)
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.interfaces import COMPUTATION, INERT, PREFETCHES, STOPS, reads, writes
from barrierc.ir.signature import Signature
from barrierc.ir.terms import Type
from barrierc.ir.traits import (
    SAME_OPERAND_TYPES,
    SAME_OPERANDS_AND_RESULT_ELEMENT,
    SAME_OPERANDS_AND_RESULT_TYPE,
    Check,
    Holds,
    SameType,
)
from barrierc.semantics.operations import OPERATIONS, Combines, Computes
from barrierc.syntax import kinds

Fields = Mapping[str, Type | Constraint]

CALL = "`(` operands `)` attr-dict `:` functional-type(operands, results)"
LIST = "operands attr-dict `:` functional-type(operands, results)"
UNIFORM = SAME_OPERANDS_AND_RESULT_TYPE
MASK = llvm_vector_of(I1)
_APPLY = "Apply `llvm.{}` to each lane."

# An intrinsic computes the operation of its own name, or else the one here.
_ALIASES = {"trunc": "ftrunc", "rint": "roundeven", "nearbyint": "roundeven"}
_ALIASES |= {"llrint": "lrint", "llround": "lround"}


def _meaning(name: str) -> list[Trait]:
    if name.startswith("vector.reduce."):
        return [Combines(name.rpartition(".")[2])]
    operation = _ALIASES.get(name, name)
    return [Computes(operation)] if operation in OPERATIONS else []


def declare(
    names: str,
    summary: str,
    operands: Fields,
    result: Type | Constraint | None,
    overloads: str | None,
    *traits: Trait,
    immediates: Mapping[str, AttrConstraint[Any]] | None = None,
    others: Mapping[str, AttrConstraint[Any]] | None = None,
    arguments: str = "",
    effects: int | None = None,
    format: str | None = None,
) -> None:
    """Declare each of `names`, whose `{}` in the summary is its own name.

    The `immediates` are passed after the operands, unless `arguments` gives another order.
    """
    immediates = immediates or {}
    if immediates and not arguments:
        arguments = " ".join([*operands, *immediates])
    for name in names.split():
        call = [Intrinsic(f"llvm.{name}", overloads or "", arguments or None)]
        llvm.op(
            f"intr.{name}",
            summary.format(name),
            operands=operands,
            attributes={**immediates, **(others or {})},
            results={} if result is None else {"res": result},
            traits=[*_meaning(name), *traits, *(call if overloads is not None else ())],
            effects=effects,
            format=format,
        )


def _typed(field: str) -> str:
    return f"${field} attr-dict `:` type(${field})"


def _elementwise(
    names: str, fields: str, type: Constraint, flags: Mapping[str, AttrConstraint[Any]]
) -> None:
    operands = dict.fromkeys(fields.split(), type)
    declare(names, _APPLY, operands, LLVM_TYPE, "res", UNIFORM, others=flags, format=CALL)


# Arithmetic

_elementwise(
    "acos asin atan ceil cos cosh exp exp10 exp2 fabs floor log log10 log2 nearbyint rint round "
    "roundeven sin sinh sqrt tan tanh trunc",
    "in",
    FLOATS,
    FASTMATH,
)
_elementwise("atan2 copysign maximum maxnum minimum minnum pow", "a b", FLOATS, FASTMATH)
_elementwise("fma fmuladd", "a b c", FLOATS, FASTMATH)
declare(
    "arithmetic.fence", _APPLY, {"in": FLOATS}, LLVM_TYPE, "res", UNIFORM, effects=PURE, format=CALL
)
_elementwise("bitreverse bswap ctpop", "in", INTEGERS, {})
_elementwise(
    "smax smin umax umin sadd.sat ssub.sat sshl.sat uadd.sat usub.sat ushl.sat", "a b", INTEGERS, {}
)
_elementwise("fshl fshr", "a b c", INTEGERS, {})


def _check_operand_elements(op: Signature) -> None:
    if len(set(map(scalar_of, op.operand_types))) > 1:
        raise Invalid("requires the same element type for all operands")


def _check_pair(op: Signature) -> None:
    if op.type_of("res") is not struct(op.operand_types * 2):
        raise Invalid(
            "expected result type to be an homogeneous struct with two elements matching the "
            f"operand type, but got '{op.type_of('res')}'"
        )


_INTEGER, _INTEGER_PAIR, _FLOAT = {"in": INTEGERS}, {"a": INTEGERS, "b": INTEGERS}, {"val": FLOATS}

# fmt: off
declare("abs", "Give the magnitude of an integer.", _INTEGER, LLVM_TYPE, "in",
        immediates={"is_int_min_poison": kinds.I1})
declare("ctlz cttz", "Count the zero bits at one end.", _INTEGER, LLVM_TYPE, "in", UNIFORM,
        immediates={"is_zero_poison": kinds.I1})
declare("scmp ucmp", "Give -1, 0 or 1 by the order of two integers.", _INTEGER_PAIR, INTEGERS,
        "res a", SAME_OPERAND_TYPES, format=CALL)
declare(" ".join(f"{sign}{op}.with.overflow" for sign in "su" for op in ("add", "sub", "mul")),
        "Give a wrapped result, and whether it overflowed.", _INTEGER_PAIR, LLVM_TYPE, "a",
        Check(_check_operand_elements))
declare("lrint llrint lround", "Round to an integer.", _FLOAT, LLVM_TYPE, "res val", format=CALL)
declare("llround", "Round to an integer.", {"val": LLVM_FLOAT}, LLVM_TYPE, "res val", format=CALL)
declare("powi ldexp", "Apply `llvm.{}` to a float and an integer power.",
        {**_FLOAT, "power": SIGNLESS_INTEGER}, LLVM_TYPE, "val power", others=FASTMATH, format=CALL)
declare("frexp", "Split a float into fraction and exponent.", _FLOAT, LLVM_TYPE, "res.0 res.1",
        others=FASTMATH, format=CALL)
declare("sincos", "Give a sine and a cosine.", _FLOAT, LLVM_TYPE, "val", Check(_check_pair),
        others=FASTMATH, format=CALL)
declare("is.fpclass", "Tell whether a float is of one of the classes in `bit`.", {"in": FLOATS},
        LLVM_TYPE, None, immediates={"bit": kinds.I32})
declare("ptrmask", "Clear bits of a pointer.",
        {"ptr": POINTERS, "mask": scalar_or_vector_of(ANY_INTEGER)}, POINTERS, "res mask",
        SameType("ptr", "res"), effects=PURE, format=LIST)

# Memory

_POINTER = {"ptr": ANY_POINTER}
_LENGTH = {"len": SIGNLESS_INTEGER}
_VOLATILE = {"isVolatile": kinds.I1}
_FIXED = {"len": kinds.of_class(IntegerAttr, "arbitrary integer attribute"), **_VOLATILE}
_COPIED: Fields = {"dst": ANY_POINTER, "src": ANY_POINTER}
_COPY = (reads("src"), writes("dst"))
_FILLED: Fields = {"dst": ANY_POINTER, "val": I8}
_ACCESS = {**ACCESS_ATTRIBUTES, **PARAMETER_ATTRIBUTES}

declare("memcpy memmove", "Copy bytes.", {**_COPIED, **_LENGTH}, None, "dst src len", *_COPY,
        immediates=_VOLATILE, others=_ACCESS)
declare("memcpy.inline", "Copy bytes without a library call.", _COPIED, None, "dst src len", *_COPY,
        immediates=_FIXED, others=_ACCESS)
declare("memset", "Fill bytes.", {**_FILLED, **_LENGTH}, None, "dst len", writes("dst"),
        immediates=_VOLATILE, others=_ACCESS)
declare("memset.inline", "Fill bytes without a library call.", _FILLED, None, "dst len",
        writes("dst"), immediates=_FIXED, others=_ACCESS)
declare("prefetch", "Bring memory into a cache.", {"addr": ANY_POINTER}, None, "addr", PREFETCHES,
        immediates=dict.fromkeys(("rw", "hint", "cache"), kinds.I32))
declare("lifetime.start lifetime.end", "Mark one end of a stack slot's life.", _POINTER, None,
        "ptr", INERT, format=_typed("ptr"))
declare("invariant.start", "Promise that memory stays as it is.", _POINTER, pointer_in(0), "ptr",
        INERT, immediates={"size": kinds.I64}, arguments="size ptr",
        format=f"$size `,` {_typed('ptr')}")
declare("invariant.end", "End the promise of `invariant.start`.",
        {"start": pointer_in(0), **_POINTER}, None, "ptr", INERT, immediates={"size": kinds.I64},
        arguments="start size ptr", format=f"$start `,` $size `,` {_typed('ptr')}")
declare("launder.invariant.group strip.invariant.group", "Leave a pointer's invariant group.",
        _POINTER, ANY_POINTER, "ptr", UNIFORM, COMPUTATION, format=_typed("ptr"))
declare("stacksave", "Give the stack pointer.", {}, LLVM_TYPE, "res", INERT,
        format="attr-dict `:` type($res)")
declare("stackrestore", "Set the stack pointer.", _POINTER, None, "ptr", effects=ANY_EFFECT,
        format=_typed("ptr"))
declare("threadlocal.address", "Give this thread's copy of a global.", {"global": ANY_POINTER},
        LLVM_TYPE, "res", effects=PURE)
declare("experimental.noalias.scope.decl", "Start a new instance of an alias scope.", {}, None,
        None, INERT, others={"scope": kind_named("alias_scope", "LLVM dialect alias scope")},
        format="$scope attr-dict")

for _name, _stem, _traits in (("vastart", "start", [BOUND_TO_FUNCTION]), ("vaend", "end", [])):
    declare(_name, f"{_stem.title()} a walk of the variadic arguments.", {"arg_list": ANY_POINTER},
            None, None, Intrinsic(f"llvm.va_{_stem}", "arg_list"), *_traits, effects=ANY_EFFECT,
            format=_typed("arg_list"))
declare("vacopy", "Copy a walk of the variadic arguments.",
        {"dest_list": ANY_POINTER, "src_list": ANY_POINTER}, None, None,
        Intrinsic("llvm.va_copy", "dest_list"), effects=ANY_EFFECT,
        format="$src_list `to` $dest_list attr-dict `:` type(operands)")

# Hints and traps

_EXPECTED = {"val": SIGNLESS_INTEGER, "expected": SIGNLESS_INTEGER}
_NOTE: Fields = {"annotation": ANY_POINTER, "fileName": ANY_POINTER, "line": I32}
_LONG_NOTE: Fields = {**_NOTE, "attr": ANY_POINTER}
_NOTE_TYPES = SameType("annotation", "fileName", "attr")

declare("trap debugtrap", "Stop the program.", {}, None, "", STOPS, format="attr-dict")
declare("ubsantrap", "Stop the program for a sanitizer's reason.", {}, None, "", STOPS,
        immediates={"failureKind": kinds.I8}, format="prop-dict attr-dict")
declare("assume", "Promise that a condition holds.", {"cond": I1, **BUNDLE_OPERANDS}, None, "",
        VALID_BUNDLES, INERT, others=BUNDLE_ATTRIBUTES, arguments="cond",
        format="""$cond (custom<bundles>($op_bundle_operands, type($op_bundle_operands),
            $op_bundle_sizes, $op_bundle_tags)^)? `:` type($cond) attr-dict""")
declare("expect", "Say which value is likely.", _EXPECTED, LLVM_TYPE, "val", UNIFORM,
        effects=PURE, format="$val `,` $expected attr-dict `:` type($val)")
declare("expect.with.probability", "Say how likely a value is.", _EXPECTED, LLVM_TYPE, "val",
        SameType("val", "expected", "res"), immediates={"prob": kinds.F64},
        effects=PURE, format="$val `,` $expected `,` $prob attr-dict `:` type($val)")
declare("is.constant", "Tell whether LLVM has proved a value constant.", {"val": LLVM_TYPE}, I1,
        "val", effects=PURE)
declare("ssa.copy", "Give a value under another name.", {"operand": ANY_TYPE}, LLVM_TYPE,
        "operand", UNIFORM, effects=PURE, format=_typed("operand"))
declare("fake.use", "Keep values alive.", {"args": variadic(LLVM_TYPE)}, None, None, INERT,
        format=_typed("args"))
declare("annotation", "Attach a note to an integer.", {"integer": SIGNLESS_INTEGER, **_NOTE},
        SIGNLESS_INTEGER, "integer annotation", SameType("res", "integer"),
        SameType("annotation", "fileName"), INERT)
declare("ptr.annotation", "Attach a note to a pointer.", {**_POINTER, **_LONG_NOTE}, ANY_POINTER,
        "ptr annotation", SameType("res", "ptr"), _NOTE_TYPES, INERT)
declare("var.annotation", "Attach a note to a variable.", {"val": ANY_POINTER, **_LONG_NOTE}, None,
        "val annotation", _NOTE_TYPES, INERT)
# fmt: on


# Vectors


def _reductions(names: str) -> str:
    return " ".join(f"vector.reduce.{name}" for name in names.split())


def _lanes_match(source: str, position: str) -> Trait:
    """There must be a pointer for each lane. Upstream counts this `position` from 1."""

    def check(op: Signature) -> None:
        lanes: VectorType = op.type_of(source)
        wanted = op.type_of("ptrs").element
        if op.type_of("ptrs") is not lanes.with_element(wanted):
            raise Invalid(f"expected operand {position} type to be '{lanes.with_element(wanted)}'")

    return Check(check)


def _subvector_traits(whole: str, part: str, verb: str) -> Sequence[Trait]:
    def is_small(op: Signature) -> bool:
        types = [op.type_of(name) for name in (whole, part)]
        return all(each.element_count() * bit_width(each.element) <= 1 << 17 for each in types)

    def scales_alike(op: Signature) -> bool:
        return bool(op.type_of(whole).is_scalable() or not op.type_of(part).is_scalable())

    return [
        Holds("vectors are not bigger than 2^17 bits.", is_small),
        Holds(f"it is not {verb} fixed-length vectors.", scales_alike),
    ]


def _is_doubled(op: Signature) -> bool:
    half: VectorType = op.type_of("vec1")
    return op.type_of("res") is vector(2 * half.shape[0], half.element, half.scalable)


_FLOAT_VECTOR = llvm_vector_of(ANY_FLOAT)
_REDUCE = "Combine the lanes of a vector."
_ONE_ELEMENT = SAME_OPERANDS_AND_RESULT_ELEMENT
_ALIGNED = {"alignment": kinds.I32}
_STREAMED = {**_ALIGNED, "nontemporal": kinds.UNIT}
_SHAPE = {"rows": kinds.I32, "columns": kinds.I32}
_STRIDED = {"data": ANY_POINTER, "stride": SIGNLESS_INTEGER}
_STRIDE = "$data `,` `<` `stride` `=` $stride `>` attr-dict `:`"
_POINTER_LANES = {"ptrs": llvm_vector_of(ANY_POINTER), "mask": MASK}

# fmt: off
declare(_reductions("add mul and or xor smax smin umax umin"), _REDUCE,
        {"in": llvm_vector_of(SIGNLESS_INTEGER)}, LLVM_TYPE, "in", _ONE_ELEMENT, effects=PURE)
declare(_reductions("fmax fmin fmaximum fminimum"), _REDUCE, {"in": _FLOAT_VECTOR}, LLVM_TYPE,
        "in", _ONE_ELEMENT, others=FASTMATH, effects=PURE, format=CALL)
declare(_reductions("fadd fmul"), _REDUCE, {"start_value": ANY_FLOAT, "input": _FLOAT_VECTOR},
        LLVM_TYPE, "input", _ONE_ELEMENT, others=FASTMATH, effects=PURE)
declare("vscale", "Give the factor by which scalable vectors grow.", {}, LLVM_TYPE, "res",
        COMPUTATION)
declare("stepvector", "Give the vector 0, 1, 2 and so on.", {}, llvm_vector_of(SIGNLESS_INTEGER),
        "res", effects=PURE, format="attr-dict `:` type($res)")
declare("get.active.lane.mask", "Set the lanes for which `base + lane < n`.",
        {"base": SIGNLESS_INTEGER, "n": SIGNLESS_INTEGER}, LLVM_TYPE, "res base",
        effects=PURE, format="$base `,` $n attr-dict `:` type($base) `,` type($n) `to` type($res)")
declare("vector.insert", "Replace part of a vector.",
        {"dstvec": LLVM_VECTOR, "srcvec": LLVM_VECTOR}, LLVM_VECTOR, "res srcvec",
        SameType("dstvec", "res"), *_subvector_traits("res", "srcvec", "inserting scalable into"),
        immediates={"pos": kinds.I64}, effects=PURE,
        format="$srcvec `,` $dstvec `[` $pos `]` attr-dict `:` type($srcvec) `into` type($res)")
declare("vector.extract", "Read part of a vector.", {"srcvec": LLVM_VECTOR}, LLVM_VECTOR,
        "res srcvec", *_subvector_traits("srcvec", "res", "extracting scalable from"),
        immediates={"pos": kinds.I64},
        effects=PURE, format="$srcvec `[` $pos `]` attr-dict `:` type($res) `from` type($srcvec)")
declare("vector.interleave2", "Alternate the lanes of two vectors.",
        {"vec1": LLVM_VECTOR, "vec2": LLVM_VECTOR}, LLVM_TYPE, "res", SameType("vec1", "vec2"),
        Holds("result has twice as many elements as 'vec1'", _is_doubled), effects=PURE)
declare("vector.deinterleave2", "Part the even lanes from the odd.", {"vec": LLVM_VECTOR},
        LLVM_TYPE, "vec", effects=PURE)

# Upstream states no effects for the masked reads and the matrix ops, so unused ones stay.
declare("masked.load", "Read the lanes that a mask sets.",
        {"data": ANY_POINTER, "mask": MASK, "pass_thru": optional(LLVM_VECTOR)}, LLVM_VECTOR, None,
        reads("data"), others=_STREAMED, effects=ANY_EFFECT, format=LIST)
declare("masked.store", "Write the lanes that a mask sets.",
        {"value": LLVM_VECTOR, "data": ANY_POINTER, "mask": MASK}, None, None, writes("data"),
        others=_STREAMED, format="""$value `,` $data `,` $mask attr-dict
            `:` type($value) `,` type($mask) `into` type($data)""")
declare("masked.gather", "Read through a vector of pointers.",
        {**_POINTER_LANES, "pass_thru": variadic(LLVM_VECTOR)}, LLVM_VECTOR, None,
        _lanes_match("res", "#1"), reads("ptrs"), others=_ALIGNED, effects=ANY_EFFECT, format=LIST)
declare("masked.scatter", "Write through a vector of pointers.",
        {"value": LLVM_VECTOR, **_POINTER_LANES}, None, None, _lanes_match("value", "#2"),
        writes("ptrs"), others=_ALIGNED, format="""$value `,` $ptrs `,` $mask attr-dict
            `:` type($value) `,` type($mask) `into` type($ptrs)""")
declare("masked.expandload", "Read adjacent elements into the lanes that a mask sets.",
        {**_POINTER, "mask": MASK, "passthru": LLVM_VECTOR}, LLVM_TYPE, "res ptr", reads("ptr"),
        others=PARAMETER_ATTRIBUTES, effects=ANY_EFFECT)
declare("masked.compressstore", "Write the lanes that a mask sets to adjacent elements.",
        {"value": LLVM_VECTOR, **_POINTER, "mask": MASK}, None, "value ptr", writes("ptr"),
        others=PARAMETER_ATTRIBUTES)

declare("matrix.column.major.load", "Read a matrix.", _STRIDED, LLVM_VECTOR, None, reads("data"),
        others={**_VOLATILE, **_SHAPE}, effects=ANY_EFFECT,
        format=f"{_STRIDE} type($res) `from` type($data) `stride` type($stride)")
declare("matrix.column.major.store", "Write a matrix.", {"matrix": LLVM_VECTOR, **_STRIDED}, None,
        None, writes("data"), others={**_VOLATILE, **_SHAPE}, effects=ANY_EFFECT,
        format=f"$matrix `,` {_STRIDE} type($matrix) `to` type($data) `stride` type($stride)")
declare("matrix.multiply", "Multiply matrices.", {"lhs": LLVM_VECTOR, "rhs": LLVM_VECTOR},
        LLVM_VECTOR, "res lhs rhs", COMPUTATION,
        immediates=dict.fromkeys(("lhs_rows", "lhs_columns", "rhs_columns"), kinds.I32),
        format="$lhs `,` $rhs attr-dict `:` `(` type($lhs) `,` type($rhs) `)` `->` type($res)")
declare("matrix.transpose", "Transpose a matrix.", {"matrix": LLVM_VECTOR}, LLVM_VECTOR, "res",
        COMPUTATION, immediates=_SHAPE,
        format="$matrix attr-dict `:` type($matrix) `into` type($res)")
# fmt: on
