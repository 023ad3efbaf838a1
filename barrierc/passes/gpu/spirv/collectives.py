"""Lowers barriers, and the ops by which the threads of a group exchange values.

gpu.barrier    =>    spirv.ControlBarrier <Workgroup>, <Workgroup>,
                       <AcquireRelease|UniformMemory|WorkgroupMemory>
"""

from __future__ import annotations

from math import nan

from barrierc.dialects.spirv.types import NamedBarrierType
from barrierc.ir.builtin.attributes import float_attr
from barrierc.ir.builtin.shaped import VectorType, lane_type, lane_width, shaped_like, vector
from barrierc.ir.builtin.types import I1, I32, I64, FloatType
from barrierc.ir.traits import constant_integer
from barrierc.ir.tree import Operation, Value
from barrierc.passes.gpu.spirv.ids import lane_id
from barrierc.passes.lowering.to_spirv.addressing import integer_constant
from barrierc.passes.lowering.to_spirv.converter import types_of
from barrierc.rewrite.constants import filled
from barrierc.rewrite.conversion.driver import ConversionRewriter
from barrierc.rewrite.patterns import Decline, Patterns
from barrierc.semantics.operations import combiner

PATTERNS = Patterns()

SUBGROUP = "Subgroup"
_SHUFFLES = {"xor": "ShuffleXor", "idx": "Shuffle", "up": "ShuffleUp", "down": "ShuffleDown"}
_ARITHMETIC = {
    "add": "IAdd",
    "fadd": "FAdd",
    "mul": "IMul",
    "fmul": "FMul",
    "smin": "SMin",
    "umin": "UMin",
    "smax": "SMax",
    "umax": "UMax",
    "minnum": "FMin",
    "maxnum": "FMax",
    "minimum": "FMin",
    "maximum": "FMax",
}
_BITWISE = {"and": "And", "or": "Or", "xor": "Xor"}
_KEEP_NAN = ("minimum", "maximum")


def _require_standalone(b: ConversionRewriter, what: str) -> None:
    if not types_of(b).options["standalone"]:
        raise Decline(f"{what} needs the option 'standalone'")


# Barriers


@PATTERNS.on("gpu.barrier")
def lower_barrier(op: Operation, b: ConversionRewriter) -> Operation:
    """One that names no address spaces orders them all."""
    if op.get("scope") == "cluster":
        raise Decline("SPIR-V has no clusters")
    is_kernel = types_of(b).environment.is_kernel
    memories = {
        "workgroup": "WorkgroupMemory",
        "global": "CrossWorkgroupMemory" if is_kernel else "UniformMemory",
    }
    spaces = op.get("address_spaces")
    fenced = [name for space, name in memories.items() if spaces is None or space in spaces]
    semantics = frozenset(["AcquireRelease", *fenced] if fenced else [])
    name, scope = "spirv.MemoryNamedBarrier", {}
    if not b.operands:
        name, scope = "spirv.ControlBarrier", {"execution_scope": op.get("scope").capitalize()}
    return b.create(
        name, *b.operands, memory_scope="Workgroup", memory_semantics=semantics, **scope
    )


@PATTERNS.on("gpu.initialize_named_barrier")
def lower_named_barrier(op: Operation, b: ConversionRewriter) -> Value:
    return b.value("spirv.NamedBarrierInitialize", b.operands[0], result=NamedBarrierType.of())


# Exchanges


def _exchange(b: ConversionRewriter, name: str, value: Value, *others: Value) -> Value:
    name = f"spirv.GroupNonUniform{name}"
    return b.value(name, value, *others, result=value.type, execution_scope=SUBGROUP)


@PATTERNS.on("gpu.shuffle")
def lower_shuffle(op: Operation, b: ConversionRewriter) -> list[Value]:
    (value, offset, width), mode = b.operands, op.get("mode")
    lanes = types_of(b).environment.limits.subgroup_size
    is_whole = constant_integer(op.value("width")) == lanes
    if not is_whole:
        _require_standalone(b, f"a width other than the target's subgroup size, {lanes},")
    result = _exchange(b, _SHUFFLES[mode], value, offset)
    if mode == "up":
        source = b.value("spirv.ISub", lane_id(op, b), offset)
        return [result, b.value("spirv.SGreaterThanEqual", source, integer_constant(b, 0, I32))]
    distance = constant_integer(op.value("offset"))
    if mode != "down" and is_whole and distance is not None and 0 <= distance < lanes:
        return [result, integer_constant(b, 1, I1)]
    if mode != "idx":
        step = "spirv.IAdd" if mode == "down" else "spirv.BitwiseXor"
        offset = b.value(step, lane_id(op, b), offset)
    return [result, b.value("spirv.ULessThan", offset, width)]


@PATTERNS.on("gpu.rotate")
def lower_rotate(op: Operation, b: ConversionRewriter) -> list[Value]:
    lanes = types_of(b).environment.limits.subgroup_size
    if op.get("width") > lanes:
        raise Decline(f"its width is more than the target's subgroup size, {lanes}")
    offset, width = [integer_constant(b, op.get(name), I32) for name in ("offset", "width")]
    result = _exchange(b, "RotateKHR", b.operands[0], offset, width)
    if op.get("width") == lanes:
        return [result, integer_constant(b, 1, I1)]
    return [result, b.value("spirv.ULessThan", lane_id(op, b), width)]


@PATTERNS.on("gpu.subgroup_broadcast")
def lower_broadcast(op: Operation, b: ConversionRewriter) -> Value:
    """Before version 1.5, a broadcast's lane must be a constant."""
    lane = op.optional("lane")
    if lane is None:
        return _exchange(b, "BroadcastFirst", *b.operands)
    environment = types_of(b).environment
    is_dynamic = constant_integer(lane) is None
    if is_dynamic and (environment.minor < 5 or environment.allows("GroupNonUniformShuffle")):
        return _exchange(b, "Shuffle", *b.operands)
    return _exchange(b, "Broadcast", *b.operands)


@PATTERNS.on("gpu.ballot")
def lower_ballot(op: Operation, b: ConversionRewriter) -> Value:
    if op.result.type not in (I32, I64):
        raise Decline("its result must be an i32 or an i64")
    words = b.value(
        "spirv.GroupNonUniformBallot", *b.operands, result=vector(4, I32), execution_scope=SUBGROUP
    )
    halves = [
        b.value("spirv.CompositeExtract", words, result=I32, indices=[index])
        for index in range(lane_width(op.result.type) // 32)
    ]
    if len(halves) == 1:
        return halves[0]
    low, high = [b.value("spirv.UConvert", half, result=I64) for half in halves]
    high = b.value("spirv.ShiftLeftLogical", high, integer_constant(b, 32, I64))
    return b.value("spirv.BitwiseOr", low, high)


# Reductions


@PATTERNS.on("gpu.all_reduce", "gpu.subgroup_reduce")
def lower_reduction(op: Operation, b: ConversionRewriter) -> Value:
    value = b.operands[0]
    if op.get("op") is None:
        raise Decline("SPIR-V reduces only by an operation that has a name")
    operation, is_bool = combiner(op.get("op"), op.result.type), lane_type(value.type) is I1
    if operation in _BITWISE or isinstance(value.type, VectorType):
        _require_standalone(b, "a reduction of bits or vectors")
    if operation in _BITWISE:
        return _reduce(op, b, ("Logical" if is_bool else "Bitwise") + _BITWISE[operation], value)
    if is_bool or lane_width(value.type) != lane_width(op.result.type):
        raise Decline(f"the spirv.target_env has no arithmetic on '{op.result.type}'")
    result = _reduce(op, b, _ARITHMETIC[operation], value)
    if operation not in _KEEP_NAN:
        return result
    element, flags = lane_type(value.type), shaped_like(value.type, I1)
    assert isinstance(element, FloatType)
    has_nan = _reduce(op, b, "LogicalOr", b.value("spirv.IsNan", value, result=flags))
    nans = filled(value.type, float_attr(nan, element).bits)
    chosen = b.value("spirv.Constant", result=value.type, value=nans)
    return b.value("spirv.Select", has_nan, chosen, result)


def _reduce(op: Operation, b: ConversionRewriter, stem: str, value: Value) -> Value:
    """The instructions for uniform control flow are OpenCL's; the others serve anywhere."""
    environment, is_subgroup = types_of(b).environment, op.name == "gpu.subgroup_reduce"
    scope = SUBGROUP if is_subgroup else "Workgroup"
    name, operands, kind = f"spirv.GroupNonUniform{stem}", [value], "Reduce"
    if is_subgroup and op.get("cluster_size"):
        if op.get("cluster_stride") != 1:
            raise Decline("a SPIR-V cluster is of neighbouring lanes")
        operands.append(integer_constant(b, op.get("cluster_size"), I32))
        kind = "ClusteredReduce"
    elif op.get("uniform") and stem in _ARITHMETIC.values():
        is_product = stem.endswith("Mul")
        if environment.allows("GroupUniformArithmeticKHR" if is_product else "Groups"):
            name = f"spirv.{'KHR.' * is_product}Group{stem}"
    return b.value(name, *operands, result=value.type, execution_scope=scope, group_operation=kind)
