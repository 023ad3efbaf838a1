"""What an op does to memory, to other threads and to control, as traits of its declaration.

They say what happens when it runs. Its `effects` say what passes may assume, and follow from these
traits unless the declaration states them.
"""

from __future__ import annotations

from barrierc.hints import Final
from barrierc.ir.builtin.elements import DenseElements
from barrierc.ir.declaration import ANY_EFFECT, FREES, PURE, READS, WRITES, OpDef, Trait
from barrierc.ir.tree import Operation, Value

# The queues on which asynchronous work completes. AMD's are its wait counters.
VMCNT: Final = "vmcnt"  # also counts ordinary accesses; `loadcnt` and `storecnt` since gfx12
DSCNT: Final = "dscnt"
EXPCNT: Final = "expcnt"
ASYNCCNT: Final = "asynccnt"
TENSORCNT: Final = "tensorcnt"
ASYNC_MARKS: Final = "asyncmark"
CP_ASYNC: Final = "cp.async"
CP_ASYNC_BULK: Final = "cp.async.bulk"
WGMMA: Final = "wgmma"
TCGEN05: Final = "tcgen05"
MBARRIER: Final = "mbarrier"  # no queue: a barrier in memory counts the bytes


class Behaviour(Trait):
    """Passes leave an op with one of these alone, unless it states its effects."""

    def __init__(self, summary: str, touches_memory: bool, synchronizes: bool) -> None:
        self.summary = summary
        self.touches_memory = touches_memory
        self.synchronizes = synchronizes

    def implied_effects(self) -> int | None:
        return ANY_EFFECT


COMPUTATION: Final = Behaviour("only computes its results", False, False)
INERT: Final = Behaviour("changes nothing that the program can read", False, False)
DEBUG_INFO: Final = Behaviour("only informs a debugger", False, False)
PREFETCHES: Final = Behaviour("warms a cache", False, False)
CROSS_LANE: Final = Behaviour("exchanges values among lanes or threads", False, True)
MATRIX_PRODUCT: Final = Behaviour("multiplies matrices that lanes hold together", False, True)
FENCES: Final = Behaviour("orders memory accesses", False, True)
BARRIER_STATE: Final = Behaviour("sets up or reads a barrier", False, True)
RETURNS: Final = Behaviour("returns its operands", False, False)
STOPS: Final = Behaviour("ends the thread or the program", False, True)
HIDDEN_ACCESS: Final = Behaviour("accesses memory that no operand points to", True, False)


class Access(Behaviour):
    """`place` names the operand that is the address or a descriptor, and then any index group."""

    def __init__(self, place: str, mode: int, atomic: bool = False) -> None:
        super().__init__("accesses memory", True, atomic)
        address, _, indices = place.partition(" ")
        self.address = address
        self.indices = indices
        self.mode = mode
        self.atomic = atomic

    def implied_effects(self) -> int | None:
        return ANY_EFFECT if self.atomic else self.mode

    def is_atomic(self, op: Operation) -> bool:
        """LLVM's loads and stores say so each for itself."""
        is_ordered = "ordering" in op.definition.attributes and op.get("ordering") != "not_atomic"
        return self.atomic or is_ordered


class Locates(Trait):
    """It takes the addresses of these places, named as for an `Access`, but does not use them."""

    def __init__(self, *places: str) -> None:
        self.places = [(place.split()[0], place.split()[1]) for place in places]


def reads(place: str, atomic: bool = False) -> Access:
    return Access(place, READS, atomic)


def writes(place: str, atomic: bool = False) -> Access:
    return Access(place, WRITES, atomic)


def updates(place: str) -> Access:
    """Reads and writes in one atomic step."""
    return Access(place, READS | WRITES, True)


def arrives_at(place: str) -> list[Behaviour]:
    """At a barrier that lies in memory."""
    return [updates(place), Barrier("cluster", waits=False)]


def waits_at(place: str) -> list[Behaviour]:
    return [reads(place, atomic=True), Barrier("cluster", arrives=False)]


class Async(Behaviour):
    """Its accesses go on after it, until they complete on `queue`."""

    def __init__(self, queue: str) -> None:
        super().__init__(f"completes later, on {queue}", True, True)
        self.queue = queue


class AsyncCopy(Async):
    """Both ends are places as in `Access`. It writes shared or tensor memory, unless `outward`."""

    def __init__(self, source: str, destination: str, queue: str, outward: bool = False) -> None:
        super().__init__(queue)
        self.source = reads(source)
        self.destination = writes(destination)
        self.outward = outward


class Commit(Behaviour):
    """Closes a group of the queue's work, for a wait or a barrier to count."""

    def __init__(self, queue: str) -> None:
        super().__init__(f"closes a group on {queue}", False, True)
        self.queue = queue


class Wait(Behaviour):
    """Waits for earlier work of its own thread or wave, on any of `queues`."""

    def __init__(self, *queues: str) -> None:
        super().__init__(f"waits on {', '.join(queues)}", False, True)
        self.queues = queues


class Barrier(Behaviour):
    """Arrives at a barrier, waits for it or polls it, or does both. It `fences` if it can order
    memory. `scope` is subgroup, workgroup or cluster, or the attribute that says which.
    """

    def __init__(
        self, scope: str, arrives: bool = True, waits: bool = True, fences: bool = True
    ) -> None:
        super().__init__("meets other threads at a barrier", False, True)
        self.scope = scope
        self.arrives = arrives
        self.waits = waits
        self.fences = fences

    def scope_of(self, op: Operation) -> str:
        stated = self.scope in op.definition.attributes
        return str(op.get(self.scope)).lower() if stated else self.scope


class Call(Behaviour):
    """Calls the symbol in `callee`, or where there is none its first operand."""

    def __init__(self, arguments: str) -> None:
        super().__init__("calls a function", True, True)
        self.arguments = arguments

    def callee_of(self, op: Operation) -> str | Value:
        symbol: str | None = op.get("callee") if "callee" in op.definition.attributes else None
        return op.operands[0] if symbol is None else symbol

    def arguments_of(self, op: Operation) -> list[Value]:
        holds_callee = "callee" in op.definition.attributes and op.get("callee") is None
        return op.group(self.arguments)[int(holds_callee) :]


class Branches(Trait):
    """Its first operand chooses the successor: as a truth value, or by the attribute `cases`."""

    def __init__(self, cases: str = "") -> None:
        self.cases = cases

    def implied_effects(self) -> int | None:
        return PURE

    def successor_for(self, op: Operation, selector: int) -> int:
        """Its index. The default of a switch is the first."""
        if not self.cases:
            return 0 if selector else len(op.successors) - 1
        cases: DenseElements | None = op.get(self.cases)
        mask = (1 << op.type_of(op.definition.operand_names[0]).width) - 1
        values = [] if cases is None else [each & mask for each in cases.expanded()]
        return values.index(selector & mask) + 1 if selector & mask in values else 0


BRANCHES: Final = Branches()


def behaviours_of(definition: OpDef) -> list[Behaviour]:
    return [trait for trait in definition.traits if isinstance(trait, Behaviour)]


def accesses_of(definition: OpDef) -> list[Access]:
    copy = definition.find(AsyncCopy)
    ends = [] if copy is None else [copy.source, copy.destination]
    return ends + [trait for trait in definition.traits if isinstance(trait, Access)]


def may_touch_memory(definition: OpDef) -> bool:
    """Like the next, this leaves out the ops in its regions, and holds for an unknown op."""
    known = [each.touches_memory for each in behaviours_of(definition)]
    return any(known) if known else definition.effects & (READS | WRITES | FREES) != 0


def may_synchronize(definition: OpDef) -> bool:
    """Whether it may wait for, release or exchange with other threads or asynchronous work."""
    known = [each.synchronizes for each in behaviours_of(definition)]
    return any(known) if known else definition.effects == ANY_EFFECT
