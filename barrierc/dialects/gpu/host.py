"""What the host does around a launch: allocating, copying and waiting."""

from __future__ import annotations

from barrierc.dialects.gpu import gpu
from barrierc.dialects.gpu.syntax import ASYNC, AWAITED, PROMISED
from barrierc.dialects.memref.access import verify_allocation
from barrierc.dialects.memref.types import INDICES, UNRANKED
from barrierc.ir.builtin.shaped import element_of, shapes_compatible
from barrierc.ir.builtin.types import I32
from barrierc.ir.constraints import ANY_MEMREF, ANY_TYPE
from barrierc.ir.declaration import ALLOCATES, ANY_EFFECT, FREES, WRITES
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.interfaces import reads, writes
from barrierc.ir.signature import Signature
from barrierc.ir.traits import Check, Holds
from barrierc.syntax import kinds


def _verify_allocation(op: Signature) -> None:
    """As for memref.alloc, but upstream's message here ends before the counts."""
    try:
        verify_allocation(op)
    except Invalid as fault:
        message, _, counts = fault.message.partition(": ")
        raise Invalid(message, counts) from None


gpu.op(
    "wait",
    "Wait for asynchronous operations, or with `async` join them into one token.",
    operands=AWAITED,
    results=PROMISED,
    effects=ANY_EFFECT,
    format=f"{ASYNC} attr-dict",
)

gpu.op(
    "alloc",
    "Allocate device memory.",
    operands={**AWAITED, "dynamicSizes": INDICES, "symbolOperands": INDICES},
    attributes={"hostShared": kinds.UNIT},
    results={"memref": ANY_MEMREF, **PROMISED},
    traits=[Check(_verify_allocation)],
    effects=ALLOCATES,
    format=f"{ASYNC} (` ` `host_shared` $hostShared^)? ` ` `(` $dynamicSizes `)` "
    "(`` `[` $symbolOperands^ `]`)? attr-dict `:` type($memref)",
).result_namer(lambda op: ["memref", "asyncToken"] if len(op.result_types) > 1 else ["memref"])

gpu.op(
    "dealloc",
    "Free device memory.",
    operands={**AWAITED, "memref": ANY_MEMREF},
    results=PROMISED,
    effects=FREES,
    format=f"{ASYNC} $memref attr-dict `:` type($memref)",
)

MEMCPY = gpu.op(
    "memcpy",
    "Copy one buffer to another, on the host or the device.",
    operands={**AWAITED, "dst": ANY_MEMREF, "src": ANY_MEMREF},
    results=PROMISED,
    traits=[reads("src"), writes("dst")],
    format=f"{ASYNC} $dst `,` $src `:` type($dst) `,` type($src) attr-dict",
)

gpu.op(
    "memset",
    "Fill a buffer with one value.",
    operands={**AWAITED, "dst": ANY_MEMREF, "value": ANY_TYPE},
    results=PROMISED,
    traits=[
        Holds(
            "all of {dst, value} have same element type",
            lambda op: op.type_of("dst").element is element_of(op.type_of("value")),
        ),
        writes("dst"),
    ],
    format=f"{ASYNC} $dst `,` $value `:` type($dst) `,` type($value) attr-dict",
)

for name, summary in {
    "host_register": "Let the device reach a host buffer.",
    "host_unregister": "Take a host buffer out of the device's reach.",
}.items():
    gpu.op(
        name,
        summary,
        operands={"value": UNRANKED},
        effects=ANY_EFFECT,
        format="$value attr-dict `:` type($value)",
    )

gpu.op(
    "set_default_device",
    "Choose the device that later operations of this host thread use.",
    operands={"devIndex": I32},
    effects=WRITES,
    format="attr-dict $devIndex",
)


@MEMCPY.verifier
def verify_memcpy(op: Signature) -> None:
    source, target = op.type_of("src"), op.type_of("dst")
    if source.element is not target.element:
        raise Invalid("arguments have incompatible element type")
    if not shapes_compatible(source, target):
        raise Invalid("arguments have incompatible shape")
