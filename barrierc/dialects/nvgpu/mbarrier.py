"""Groups of barriers in shared memory. `mbarId` picks one barrier of the group."""

from barrierc.dialects.nvgpu import nvgpu
from barrierc.dialects.nvgpu.types import BARRIER_GROUP, BARRIER_TOKEN
from barrierc.dialects.nvvm.attributes import PREDICATE, PREDICATE_FORMAT
from barrierc.dialects.nvvm.availability import SM_80, SM_90
from barrierc.ir.builtin.types import I1, I32, I64, INDEX
from barrierc.ir.constraints import any_of
from barrierc.ir.interfaces import BARRIER_STATE, COMPUTATION, arrives_at, waits_at, writes

_PLACE = "barriers mbarId"
_BARRIER = "$barriers `[` $mbarId `]`"
_TYPE = "attr-dict `:` type($barriers)"

nvgpu.op(
    "mbarrier.create",
    "Reserve shared memory for a group of barriers.",
    results={"barriers": BARRIER_GROUP},
    traits=[SM_80, BARRIER_STATE],
    format="attr-dict `->` type($barriers)",
)
nvgpu.op(
    "mbarrier.get",
    "Give a barrier's address as an integer.",
    operands={"barriers": BARRIER_GROUP, "mbarId": INDEX},
    results={"mbarrierPointer": any_of(I32, I64)},
    traits=[SM_80, COMPUTATION],
    format=f"{_BARRIER} {_TYPE} `->` type($mbarrierPointer)",
)
nvgpu.op(
    "mbarrier.init",
    "Start a barrier's first phase, which expects this many arrivals.",
    operands={"barriers": BARRIER_GROUP, "count": INDEX, "mbarId": INDEX, "predicate": PREDICATE},
    traits=[SM_80, writes(_PLACE), BARRIER_STATE],
    format=f"{_BARRIER} `,` $count {PREDICATE_FORMAT} {_TYPE}",
)
nvgpu.op(
    "mbarrier.arrive",
    "Arrive at a barrier, and give a token for the phase.",
    operands={"barriers": BARRIER_GROUP, "mbarId": INDEX},
    results={"token": BARRIER_TOKEN},
    traits=[SM_80, *arrives_at(_PLACE)],
    format=f"{_BARRIER} {_TYPE} `->` type($token)",
)
nvgpu.op(
    "mbarrier.arrive.nocomplete",
    "Arrive several times, promising that this does not complete the phase.",
    operands={"barriers": BARRIER_GROUP, "mbarId": INDEX, "count": INDEX},
    results={"token": BARRIER_TOKEN},
    traits=[SM_80, *arrives_at(_PLACE)],
    format=f"{_BARRIER} `,` $count {_TYPE} `->` type($token)",
)
nvgpu.op(
    "mbarrier.arrive.expect_tx",
    "Make the phase wait for more bytes, then arrive.",
    operands={"barriers": BARRIER_GROUP, "txcount": INDEX, "mbarId": INDEX, "predicate": PREDICATE},
    traits=[SM_90, *arrives_at(_PLACE)],
    format=f"{_BARRIER} `,` $txcount {PREDICATE_FORMAT} {_TYPE}",
)
nvgpu.op(
    "mbarrier.test.wait",
    "Tell, without blocking, whether a token's phase is complete.",
    operands={"barriers": BARRIER_GROUP, "token": BARRIER_TOKEN, "mbarId": INDEX},
    results={"waitComplete": I1},
    traits=[SM_80, *waits_at(_PLACE)],
    format=f"{_BARRIER} `,` $token {_TYPE} `,` type($token)",
)
nvgpu.op(
    "mbarrier.try_wait.parity",
    "Loop until the phase with this parity is complete.",
    operands={"barriers": BARRIER_GROUP, "phaseParity": I1, "ticks": INDEX, "mbarId": INDEX},
    traits=[SM_90, *waits_at(_PLACE)],
    format=f"{_BARRIER} `,` $phaseParity `,` $ticks {_TYPE}",
)
