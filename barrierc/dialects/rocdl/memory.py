"""Buffers, copies between global memory and LDS, transposing loads and barriers in LDS."""

from barrierc.dialects.llvm.attributes import ALIAS_ATTRIBUTES
from barrierc.dialects.llvm.types import (
    ANY_POINTER,
    FLOATS,
    INTEGERS,
    LLVM_TYPE,
    PointerType,
    pointer_in,
)
from barrierc.dialects.rocdl.availability import (
    ALL,
    GFX950,
    GFX1200_UP,
    GFX1250_UP,
    WITH_BUFFER_FADD,
    WITH_BUFFER_FMAX,
    WITH_LDS_DMA,
    Chips,
    chips_by_type,
)
from barrierc.dialects.rocdl.cache_policies import (
    ATOMIC_POLICY,
    BUFFER_POLICY,
    GFX12_POLICY,
    GRAMMAR,
    OLD_POLICY,
)
from barrierc.dialects.rocdl.intrinsics import Fields, intrinsic, listed, packed
from barrierc.ir.builtin.shaped import vector
from barrierc.ir.builtin.spelling import TermPrinter
from barrierc.ir.builtin.types import BF16, F16, F32, F64, I16, I32, I64, bit_width
from barrierc.ir.constraints import SIGNLESS_INTEGER, Constraint, constraint
from barrierc.ir.declaration import PURE, READS, WRITES
from barrierc.ir.interfaces import (
    ASYNCCNT,
    PREFETCHES,
    TENSORCNT,
    VMCNT,
    Async,
    AsyncCopy,
    Behaviour,
    arrives_at,
    reads,
    updates,
    writes,
)
from barrierc.ir.terms import Type
from barrierc.ir.traits import SameType
from barrierc.ir.tree import Operation
from barrierc.semantics.operations import Combines
from barrierc.syntax import kinds
from barrierc.syntax.formats.terms import Stripped
from barrierc.syntax.reader import Reader

# Unless `qualified`, these print as `<3>`.
POINTER, FLAT, GLOBAL, LDS, RESOURCE = [
    Constraint(each.summary, each.accepts, each.only, notation=Stripped(PointerType))
    for each in (ANY_POINTER, *map(pointer_in, (0, 1, 3, 8)))
]
_BUFFER = "rsrc offset"
POLICIES = ("aux", "cpol", "cachePolicy")


def _spelled(arguments: Fields) -> str:
    """The format that spells all arguments between commas."""
    return " `,` ".join(
        f"custom<cache_policy>(${name})" if name in POLICIES else listed(name) for name in arguments
    )


def _access(
    name: str,
    summary: str,
    chips: Chips,
    arguments: Fields,
    types: str,
    behaviour: Behaviour,
    overloads: str = "",
    constants: str = "",
) -> None:
    """An op without a result that spells its arguments in order, and then `types`."""
    intrinsic(
        name,
        summary,
        chips,
        f"{_spelled(arguments)} attr-dict {types}",
        arguments,
        overloads=overloads,
        effects=READS | WRITES,
        traits=[behaviour],
        passed_as=dict.fromkeys(constants.split(), "const"),
        hints=ALIAS_ATTRIBUTES,
    )


# Buffers

# Later releases take a size as wide as the chip's field, and always state its type.
BUFFER_SIZE = Constraint(
    constraint(I64).summary, lambda type: SIGNLESS_INTEGER.accepts(type) and bit_width(type) <= 64
)


@GRAMMAR.action
def size_type(reader: Reader, type: Type | None) -> Type:
    return type or I64


@GRAMMAR.printer("size_type")
def print_size_type(printer: TermPrinter, op: Operation, type: Type) -> str:
    return "" if type is I64 else f", {printer.text(type)}"


intrinsic(
    "make.buffer.rsrc",
    "Make a buffer resource from a base, a stride, a size and flags.",
    ALL,
    "operands attr-dict `:` type($base) `` custom<size_type>(type($numRecords)) `to` type($res)",
    {"base": POINTER, "stride": I16, "numRecords": BUFFER_SIZE, "flags": I32},
    POINTER,
    overloads="res base",
    widened="numRecords",
    effects=PURE,
)

BUFFER_ATOMICS = {
    "fadd": ("Add a float", WITH_BUFFER_FADD, FLOATS),
    "fmax": ("Take the greater float", WITH_BUFFER_FMAX, FLOATS),
    "smax": ("Take the greater signed integer", ALL, INTEGERS),
    "umin": ("Take the lesser unsigned integer", ALL, INTEGERS),
}
WITH_F64_ATOMICS = "gfx90a gfx94x gfx950 gfx1250+"
FLOAT_ATOMICS: dict[str, dict[Type, Chips]] = {
    "fadd": {
        F32: WITH_BUFFER_FADD,
        F64: Chips(WITH_F64_ATOMICS),
        vector(2, F16): Chips("gfx908 gfx90a gfx94x gfx950 gfx1200+"),
        vector(2, BF16): Chips("gfx950 gfx1200+"),
    },
    "fmax": {
        F32: Chips("gfx6xx gfx7xx gfx1000+"),
        F64: Chips(f"gfx6xx gfx7xx gfx10xx {WITH_F64_ATOMICS}"),
    },
}
ATOMIC_TYPES = {name: [chips_by_type("vdata", row)] for name, row in FLOAT_ATOMICS.items()}

# The older ops take the resource as four words, which LLVM cannot analyse for aliasing.
for prefix, resource in (("raw.ptr.buffer", RESOURCE), ("raw.buffer", packed(4, I32))):
    is_pointer = resource is RESOURCE
    place: Fields = {"rsrc": resource, "offset": I32, "soffset": I32}
    hints = ALIAS_ATTRIBUTES if is_pointer else {}

    arguments: Fields = {**place, "aux": BUFFER_POLICY}
    intrinsic(
        f"{prefix}.load",
        "Load from a buffer.",
        ALL,
        f"{_spelled(arguments)} attr-dict `:` type($res)",
        arguments,
        LLVM_TYPE,
        overloads="res",
        traits=[reads(_BUFFER)],
        effects=None if is_pointer else READS | WRITES,
        hints=hints,
    )

    arguments = {"vdata": LLVM_TYPE, **arguments}
    format = f"{_spelled(arguments)} attr-dict `:` type($vdata)"
    intrinsic(
        f"{prefix}.store",
        "Store to a buffer.",
        ALL,
        format,
        arguments,
        overloads="vdata",
        traits=[writes(_BUFFER)],
        hints=hints,
    )

    arguments = {**arguments, "aux": ATOMIC_POLICY}
    for atomic, (action, chips, numbers) in BUFFER_ATOMICS.items():
        intrinsic(
            f"{prefix}.atomic.{atomic}",
            f"{action} in a buffer, atomically, and return the old value.",
            chips,
            format,
            arguments,
            LLVM_TYPE,
            overloads="res",
            effects=READS | WRITES,
            traits=[
                SameType("res", "vdata"),
                updates(_BUFFER),
                Combines(atomic),
                *ATOMIC_TYPES.get(atomic, ()),
            ],
            hints=hints,
            constraints={"res": numbers},
        )

    arguments = {"src": LLVM_TYPE, "cmp": LLVM_TYPE, **place, "aux": ATOMIC_POLICY}
    intrinsic(
        f"{prefix}.atomic.cmpswap",
        "Compare and swap in a buffer, and return the old value.",
        ALL,
        f"{_spelled(arguments)} attr-dict `:` type($res)"
        if is_pointer
        else f"attr-dict `(` {_spelled(arguments)} `)` `:` type($res) `,` type($rsrc)",
        arguments,
        LLVM_TYPE,
        overloads="res",
        effects=READS | WRITES,
        traits=[SameType("res", "src", "cmp"), updates(_BUFFER)],
        hints=hints,
        constraints={"res": INTEGERS},
    )

arguments = {"rsrc": RESOURCE, "offset": I32, "aux": BUFFER_POLICY}
intrinsic(
    "ptr.s.buffer.load",
    "Load, for the whole wave, from a buffer that does not change.",
    ALL,
    f"{_spelled(arguments)} attr-dict `:` type($res)",
    arguments,
    LLVM_TYPE,
    overloads="res",
    traits=[reads(_BUFFER)],
    hints=ALIAS_ATTRIBUTES,
    marks=("invariant.load",),
)

# LDS DMA before gfx11: lane i's bytes land at the wave's LDS address plus i times the size.

_BOTH_TYPES = "`:` qualified(type($globalPtr)) `,` qualified(type($ldsPtr))"
_TRACKED = "; async marks track it."

for name, ending, policy in (
    ("load.lds", ".", BUFFER_POLICY),
    ("load.async.lds", _TRACKED, OLD_POLICY),
):
    place = dict.fromkeys(("size", "voffset", "soffset", "offset"), I32)
    arguments = {"rsrc": RESOURCE, "ldsPtr": LDS, **place, "aux": policy}
    summary = f"Copy from a buffer to LDS{ending}"
    name = f"raw.ptr.buffer.{name}"
    copy = AsyncCopy("rsrc voffset", "ldsPtr", VMCNT)
    _access(name, summary, WITH_LDS_DMA, arguments, "", copy, constants="size offset")

for name, ending, source, types in (
    ("load.to.lds", ".", POINTER, "`:` type($globalPtr)"),
    ("load.async.to.lds", _TRACKED, POINTER, _BOTH_TYPES),
    ("global.load.lds", ".", GLOBAL, ""),
    ("global.load.async.lds", _TRACKED, GLOBAL, _BOTH_TYPES),
):
    place = {"size": kinds.I32, "offset": kinds.I32}
    arguments = {"globalPtr": source, "ldsPtr": LDS, **place, "aux": OLD_POLICY}
    summary = f"Copy `size` bytes a lane to LDS{ending}"
    overloads = "" if source is GLOBAL else "globalPtr"
    copy = AsyncCopy("globalPtr", "ldsPtr", VMCNT)
    _access(name, summary, WITH_LDS_DMA, arguments, types, copy, overloads)

# LDS DMA on gfx1250: each lane has its own LDS address.

ASYNC_COPIES: dict[str, tuple[str, Fields]] = {
    "global.load.async.to.lds": ("to LDS", {"aux": GFX12_POLICY}),
    "global.store.async.from.lds": ("from LDS", {"aux": GFX12_POLICY}),
    "cluster.load.async.to.lds": (
        "to the LDS of each workgroup in the mask",
        {"cpol": GFX12_POLICY, "mask": I32},
    ),
}
for stem, (direction, rest) in ASYNC_COPIES.items():
    arguments = {"globalPtr": GLOBAL, "ldsPtr": LDS, "offset": kinds.I32, **rest}
    copy = AsyncCopy("globalPtr", "ldsPtr", ASYNCCNT)
    if direction == "from LDS":
        copy = AsyncCopy("ldsPtr", "globalPtr", ASYNCCNT, outward=True)
    for bits in (8, 32, 64, 128):
        summary = f"Start copying {bits} bits a lane {direction}."
        _access(f"{stem}.b{bits}", summary, GFX1250_UP, arguments, _BOTH_TYPES, copy)

arguments = {f"dgroup{at}": packed(words, I32) for at, words in enumerate((4, 8, 4, 4, 8))}
arguments = {**arguments, "cachePolicy": GFX12_POLICY}
for name, direction in (("tensor.load.to.lds", "to"), ("tensor.store.from.lds", "from")):
    intrinsic(
        name,
        f"Start copying the tile that a descriptor gives {direction} LDS.",
        GFX1250_UP,
        f"{_spelled(arguments)} attr-dict `:` type($dgroup0) `,` type($dgroup1)",
        arguments,
        traits=[AsyncCopy("dgroup0", "dgroup0", TENSORCNT, outward=direction == "from")],
        hints=ALIAS_ATTRIBUTES,
        released="dgroup0 dgroup1 dgroup2 dgroup3 cachePolicy",  # no chip reads the fifth group
    )

# A prefetch counts as a write so that it is not deleted for having no result.
for name, pointer in (("global.prefetch", GLOBAL), ("flat.prefetch", FLAT)):
    arguments = {"ptr": pointer, "cachePolicy": GFX12_POLICY}
    types = "`:` qualified(type($ptr))"
    _access(name, "Bring a line into the cache.", GFX1250_UP, arguments, types, PREFETCHES)

# Transposing loads, by element width and bits a lane

for stem, widths, pointer, chips in (
    ("ds.read", "tr4.b64 tr6.b96 tr8.b64 tr16.b64", LDS, GFX950),
    ("ds.load", "tr4.b64 tr6.b96 tr8.b64 tr16.b128", LDS, GFX1250_UP),
    ("global.load", "tr.b64 tr.b128", GLOBAL, GFX1200_UP),
    ("global.load", "tr4.b64 tr6.b96", GLOBAL, GFX1250_UP),
):
    pointer_type = "type($ptr)" if chips is GFX950 else "qualified(type($ptr))"
    for width in widths.split():
        intrinsic(
            f"{stem}.{width}",
            "Load a matrix tile, transposed across the wave.",
            chips,
            f"$ptr attr-dict `:` {pointer_type} `->` type($res)",
            {"ptr": pointer},
            LLVM_TYPE,
            overloads="res",
            traits=[reads("ptr")],
            hints=ALIAS_ATTRIBUTES,
        )

# Barriers in LDS

intrinsic(
    "ds.atomic.barrier.arrive.rtn.b64",
    "Arrive `val` times for each active lane, and return the old state.",
    GFX1250_UP,
    """$barrierPtr `,` $val attr-dict `:` qualified(type($barrierPtr)) `,` type($val)
        `->` type($res)""",
    {"barrierPtr": LDS, "val": I64},
    I64,
    traits=[*arrives_at("barrierPtr")],
    hints=ALIAS_ATTRIBUTES,
)

intrinsic(
    "ds.atomic.async.barrier.arrive.b64",
    "Arrive once for each active lane, when its earlier asynchronous loads have finished.",
    GFX1250_UP,
    "$barrierPtr attr-dict `:` qualified(type($barrierPtr))",
    {"barrierPtr": LDS},
    traits=[*arrives_at("barrierPtr"), Async(ASYNCCNT)],
    hints=ALIAS_ATTRIBUTES,
)
