"""Lowers matrix and dot products, by spelling the name of the rocdl op and looking it up."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from barrierc.dialects.amdgpu.elements import (
    E8M0,
    FP4,
    FP8,
    MATRIX_FORMATS,
    SMALL_NAMES,
    small_names,
)
from barrierc.dialects.amdgpu.matrix_verifiers import elements_of, integer_modes
from barrierc.dialects.rocdl.availability import CDNA3_UP, GFX950, GFX1250_UP, Chips, chips_of
from barrierc.hardware.chip import Chip
from barrierc.hints import Any
from barrierc.ir.builtin.attributes import bool_attr
from barrierc.ir.builtin.shaped import element_of, lane_count, shaped_like, total_bits
from barrierc.ir.builtin.types import (
    BF16,
    F16,
    F32,
    F64,
    I16,
    IntegerType,
    bit_width,
)
from barrierc.ir.constraints import Constraint
from barrierc.ir.declaration import OpDef
from barrierc.ir.dialect import find_op, op_named
from barrierc.ir.terms import Attribute, Type
from barrierc.ir.tree import Operation, Value
from barrierc.passes.lowering.amdgpu_to_rocdl.refusals import chips_help, require
from barrierc.passes.lowering.to_llvm.words import as_type, as_words, number
from barrierc.rewrite.conversion.driver import ConversionRewriter
from barrierc.rewrite.conversion.refusal import refusal
from barrierc.rewrite.patterns import Patterns

RULES = Patterns()

SCALE_FORMATS: dict[Type, str] = {E8M0: "e8", FP8: "e4m3"}
MFMA_CHIPS = Chips("gfx908 gfx90a gfx90c gfx94x gfx950")  # upstream's range takes in gfx90c


def _stem(op: Operation, family: str) -> str:
    _, _, accumulator = elements_of(op.signature)
    return f"rocdl.{family}.{accumulator}.{op.get('m')}x{op.get('n')}x{op.get('k')}"


def _sources_name(op: Operation, chip: Chip, integers: str, joint: str = ".") -> str:
    """How an instruction's name spells the types of A and B; `integers` precedes their width."""
    a, b, _ = elements_of(op.signature)
    if isinstance(a, IntegerType):
        return f"{integers}{min(a.width, 8)}"
    names = small_names(chip)
    return joint.join([names[a], names[b]]) if a in names and b in names else str(a)


def _choose(
    op: Operation,
    chip: Chip,
    names: Iterable[str],
    message: str,
    suits: Callable[[Chips, Chip], bool] = Chips.__contains__,
) -> OpDef:
    """The first of the named ops that exists, fits the accumulator and is on the chip."""
    help = "no chip has an instruction for this shape and these types"
    for definition in filter(None, map(find_op, names)):
        if definition.operands["c"].only in (None, op.result.type):
            if suits(chips_of(definition), chip):
                return definition
            help = f"'{definition.name}' would do, but {chips_help(chips_of(definition), chip)}"
    raise refusal(op, message, help)


def _has_appeared(chips: Chips, chip: Chip) -> bool:
    """As upstream, lower to an MFMA that the chip has dropped; checking the chip refuses it."""
    return chips.earliest() <= chip.version


def _fitted(b: ConversionRewriter, value: Value, wanted: Constraint) -> Value:
    """Small elements travel packed in words, and bf16 travels as i16 in the older instructions."""
    if wanted.only is not None and total_bits(wanted.only) == total_bits(value.type):
        return as_type(b, value, wanted.only)
    if bit_width(element_of(value.type)) <= 8:
        return as_words(b, value)
    return value if wanted.accepts(value.type) else as_type(b, value, shaped_like(value.type, I16))


def _multiply(
    op: Operation,
    b: ConversionRewriter,
    definition: OpDef,
    attributes: dict[str, Any],
    more_operands: Callable[[], list[Value]] | None = None,
    extra: dict[str, Attribute] | None = None,
) -> Value:
    """The operands come in the same order. Only the attributes that the rocdl op has are set."""
    wanted = definition.operands.values()
    operands = [_fitted(b, *each) for each in zip(b.operands, wanted, strict=False)]
    operands += more_operands() if more_operands else []
    own = {name: attributes[name] for name in attributes if name in definition.attributes}
    product = b.value(definition.name, *operands, result=operands[2].type, extra=extra, **own)
    return as_type(b, product, op.result.type)


def _broadcast(op: Operation) -> dict[str, Any]:
    return {"cbsz": op.get("cbsz"), "abid": op.get("abid")}


def _scaled_mfma(op: Operation, chip: Chip, message: str) -> tuple[OpDef, dict[str, Any]]:
    """Here `cbsz` and `blgp` give the formats of A and B."""
    definition = _choose(op, chip, [f"{_stem(op, 'mfma.scale')}.f8f6f4"], message)
    a, b, _ = elements_of(op.signature)
    if lane_count(op.result.type) * 64 != op.get("m") * op.get("n"):
        raise refusal(op, message, "each of the 64 lanes holds an equal share of the result")
    return definition, {"cbsz": MATRIX_FORMATS[a], "blgp": MATRIX_FORMATS[b]}


@RULES.on("amdgpu.mfma")
def lower_mfma(op: Operation, b: ConversionRewriter, chip: Chip) -> Value:
    require(op, chip, MFMA_CHIPS, "MFMA only supported on gfx908+")
    message = "no intrinsic matching MFMA size on given chipset"
    source, _, accumulator = elements_of(op.signature)
    if lane_count(op.type_of("sourceA")) == 32 and source in SMALL_NAMES:
        if op.get("cbsz") or op.get("abid") or op.get("blgp") != "none":
            raise refusal(
                op,
                "non-default abid, blgp, and cbsz aren't supported on MFMAs that can be scaled as "
                "those fields are used for type information",
            )
        definition, formats = _scaled_mfma(op, chip, message)
        formats |= {"opselA": 0, "opselB": 0}
        return _multiply(op, b, definition, formats, lambda: [number(b, 0)] * 2)

    negated = [f"neg_{matrix.lower()}" for matrix in "ABC" if op.get(f"negate{matrix}")]
    if negated:
        require(op, chip, CDNA3_UP, "negation unsupported on older than gfx942")
    stem, sources = _stem(op, "mfma"), _sources_name(op, chip, "i")
    names = [f"{stem}.{sources}", f"{stem}{sources}.1k", f"{stem}{sources}"]
    if source is F32 and op.get("reducePrecision"):
        names.insert(0, f"{stem}.xf32")
    definition = _choose(op, chip, names, message, _has_appeared)
    lanes = negated if accumulator is F64 else op.get("blgp")
    return _multiply(op, b, definition, {**_broadcast(op), "blgp": lanes})


@RULES.on("amdgpu.scaled_mfma")
def lower_scaled_mfma(op: Operation, b: ConversionRewriter, chip: Chip) -> Value:
    require(op, chip, GFX950, "scaled MFMA only supported on gfx908+")
    message = "no intrinsic matching scaled MFMA size on given chipset"
    definition, formats = _scaled_mfma(op, chip, message)
    selectors = {"opselA": op.get("scalesIdxA"), "opselB": op.get("scalesIdxB")}
    return _multiply(op, b, definition, formats | selectors)


@RULES.on("amdgpu.sparse_mfma")
def lower_sparse_mfma(op: Operation, b: ConversionRewriter, chip: Chip) -> Value:
    require(op, chip, CDNA3_UP, "sparse MFMA (smfmac) only supported on gfx942+")
    name = f"{_stem(op, 'smfmac')}.{_sources_name(op, chip, 'i')}"
    definition = _choose(op, chip, [name], "no intrinsic matching sparse MFMA on the given chipset")
    return _multiply(op, b, definition, _broadcast(op))


@RULES.on("amdgpu.wmma")
def lower_wmma(op: Operation, b: ConversionRewriter, chip: Chip) -> Value:
    require(op, chip, Chips("gfx11xx gfx12xx"), "WMMA only supported on gfx11 and gfx12")
    name = f"{_stem(op, 'wmma')}.{_sources_name(op, chip, 'iu', '_')}"
    definition = _choose(op, chip, [name], "no intrinsic matching WMMA on the given chipset")
    if op.get("subwordOffset"):
        require(op, chip, Chips("gfx11xx"), "subwordOffset not supported on gfx12+")
    # Upstream writes `opsel` on every 16-bit accumulator, even where the op has no use for it.
    has_halves = element_of(op.result.type) in (F16, BF16)
    half: dict[str, Attribute] = {"opsel": bool_attr(op.get("subwordOffset") == 1)}
    return _multiply(
        op, b, definition, integer_modes(op.signature), extra=half if has_halves else None
    )


@RULES.on("amdgpu.sparse_wmma")
def lower_sparse_wmma(op: Operation, b: ConversionRewriter, chip: Chip) -> Value:
    name = f"{_stem(op, 'swmmac')}.{_sources_name(op, chip, 'iu')}"
    definition = _choose(op, chip, [name], "no intrinsic matching Sparse WMMA on the given chipset")
    for feature, flags, attribute in (
        ("unsign", ("unsignedA", "unsignedB"), "signA"),
        ("reuse", ("reuseA", "reuseB"), "reuseA"),
        ("clamp", ("clamp",), "clamp"),
    ):
        if any(map(op.get, flags)) and attribute not in definition.attributes:
            raise refusal(op, f"intrinsic doesn't support {feature}")
    reuse = {"reuseA": op.get("reuseA"), "reuseB": op.get("reuseB")}
    return _multiply(op, b, definition, integer_modes(op.signature) | reuse)


@RULES.on("amdgpu.scaled_wmma")
def lower_scaled_wmma(op: Operation, b: ConversionRewriter, chip: Chip) -> Value:
    require(op, chip, GFX1250_UP, "WMMA scale only supported on gfx1250+")
    elements = elements_of(op.signature)[:2]
    if op.get("m") == 32 and elements != (FP4, FP4):
        raise refusal(op, "for 32x16x128, both sources must be f4E2M1FN")
    modes = {}
    for matrix, element in zip("AB", elements, strict=True):
        modes[f"fmt{matrix}"] = MATRIX_FORMATS[element]
        modes[f"fmtScale{matrix}"] = SCALE_FORMATS[op.type_of(f"scale{matrix}").element]
        modes[f"scale{matrix}Type"] = f"row{op.get(f'{matrix.lower()}_first_scale_lane') // 16}"
    family = "wmma.scale16" if lane_count(op.type_of("scaleA")) == 8 else "wmma.scale"
    name = f"{_stem(op, family)}.{'f4' if op.get('m') == 32 else 'f8f6f4'}"
    return _multiply(op, b, op_named(name), modes)


@RULES.on("amdgpu.dot")
def lower_dot(op: Operation, b: ConversionRewriter, chip: Chip) -> Value:
    first, second, accumulator = elements_of(op.signature)
    modes = integer_modes(op.signature)
    if isinstance(first, IntegerType):
        signs = "su" if modes["signA"] != modes["signB"] else "s" if modes["signA"] else "u"
        name = f"{signs}dot{lane_count(op.type_of('sourceA'))}"
    elif first in SMALL_NAMES:
        name = f"dot4.f32.{SMALL_NAMES[first]}.{SMALL_NAMES[second]}"
    else:
        name = "fdot2" if (first, accumulator) == (F16, F32) else f"fdot2.{accumulator}.{first}"
    message = "no intrinsic matching dot on the given chipset: '{}' * '{}' + '{}'"
    message = message.format(*op.signature.operand_types)
    return _multiply(op, b, _choose(op, chip, [f"rocdl.{name}"], message), modes)
