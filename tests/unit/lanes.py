"""Runs a lowered function on every thread of a block, with the hardware's moves between lanes.

Values are unsigned numbers, or None where the hardware leaves them undefined. The first wave runs
as far ahead of the others as barriers let it, which brings out races.
"""

from barrierc.ir.builtin.types import bit_width
from barrierc.semantics.integers import BINARY, CASTS, COMPARISONS, UNSIGNED
from barrierc.semantics.operations import operation_of

BARRIERS = ("nvvm.barrier", "rocdl.s.barrier")


def shfl_sync(op, lane, given):
    """The pseudocode of `shfl.sync` in the PTX ISA."""
    members, own, b, c = given[lane]
    if not members >> lane & 1:
        return None
    b, clamp, segment = b & 31, c & 31, c >> 8 & 31
    first, bound = lane & segment, lane & segment | clamp & ~segment
    kind = op.get("kind")
    source = {"up": lane - b, "down": lane + b, "bfly": lane ^ b, "idx": first | b & ~segment}[kind]
    valid = source >= bound if kind == "up" else source <= bound
    value = _operand(given, source, 1) if valid else own
    return {(0,): value, (1,): int(valid)} if op.get("return_value_and_is_valid") else value


def ds_bpermute(op, lane, given):
    """Bits 2 to 7 of the address choose the lane."""
    return _operand(given, given[lane][0] >> 2 & 63, 1)


def ds_swizzle(op, lane, given):
    """In bit mode, three 5-bit masks act on the lane's number within its 32."""
    masks = given[lane][1]
    source = (lane & masks & 31 | masks >> 5 & 31) ^ masks >> 10 & 31
    return _operand(given, lane & 32 | source, 0)


def _operand(given, lane, index):
    return given[lane][index] if lane in given else None


MOVES = {
    "nvvm.shfl.sync": shfl_sync,
    "rocdl.ds_bpermute": ds_bpermute,
    "rocdl.ds_swizzle": ds_swizzle,
}


class Thread:
    """`steps` yields each op that involves other threads, and is sent its result."""

    def __init__(self, function, arguments, number, threads, lanes, memory):
        self.memory = memory
        self.lane = number % lanes
        self.registers = {"tid.x": number, "id.x": number, "ntid.x": threads, "laneid": self.lane}
        self.registers |= {"ntid.y": 1, "ntid.z": 1}
        self.steps = self._run(function.regions[0].entry, arguments)
        self.waits_at = self.given = self.result = None

    def resume(self, value=None):
        try:
            self.waits_at, self.given = self.steps.send(value)
        except StopIteration as end:
            self.waits_at, self.result = None, end.value

    def _run(self, block, arguments):
        values = {}
        while True:
            values.update(zip(block.arguments, arguments, strict=True))
            *body, end = block.ops()
            for op in body:
                given = [values[each] for each in op.operands]
                is_shared = op.name in MOVES or op.name in BARRIERS
                values[op.only_result] = (yield op, given) if is_shared else self._step(op, given)
            if not end.successors:
                return values[end.operands[0]]
            way = {1: 0, 0: 1}[values[end.operands[0]]] if len(end.successors) > 1 else 0
            block = end.successors[way]
            arguments = [values[each] for each in end.successor_operands(way)]

    def _step(self, op, given):
        match op.name.split(".")[1:]:
            case ["mlir", "constant"]:
                return UNSIGNED(op.attribute("value").value, bit_width(op.result.type))
            case ["mlir", "poison"] | ["fence"]:
                return None
            case ["mlir", "addressof"]:
                return (op.get("global_name"), 0)
            case ["read", "ptx", "sreg", *name] | ["workitem", *name]:
                return self.registers.get(".".join(name), 0)
            case ["mbcnt", half]:
                below = min(self.lane, 32) if half == "lo" else max(self.lane - 32, 0)
                return given[1] + (given[0] % (1 << below)).bit_count()
            case ["insertvalue"]:
                return (given[0] or {}) | {op.get("position"): given[1]}
            case ["extractvalue"]:
                return given[0] and given[0][op.get("position")]
            case ["getelementptr"]:
                return (given[0][0], given[0][1] + sum(given[1:]))
            case ["load"]:
                return self.memory.get(given[0])
            case ["store"]:
                self.memory[given[1]] = given[0]
                return None
            case ["select"]:
                return given[1] if given[0] else given[2]
        return None if None in given else _arithmetic(op, given)


def _arithmetic(op, given):
    width = bit_width(op.operands[0].type)
    if op.name == "llvm.icmp":
        return int(COMPARISONS[op.get("predicate")](*given, width))
    if operation_of(op) in CASTS:
        return UNSIGNED(CASTS[operation_of(op)](*given, width), bit_width(op.result.type))
    return BINARY[operation_of(op)](*given, width)


def run_block(module, arguments, lanes):
    """What the module's one function returns in each thread, given a row of arguments for each."""
    ops = module.walk()
    (function,) = [op for op in ops if op.name == "llvm.func"]
    place, memory = {op: at for at, op in enumerate(ops)}, {}
    threads = [
        Thread(function, row, number, len(arguments), lanes, memory)
        for number, row in enumerate(arguments)
    ]
    while True:
        for start in range(0, len(threads), lanes):
            _run_to_barrier(threads[start : start + lanes], place)
        if len({thread.waits_at for thread in threads}) > 1:
            raise AssertionError("the threads do not meet at one barrier")
        if threads[0].waits_at is None:
            return [thread.result for thread in threads]


def _run_to_barrier(wave, place):
    """Lanes that have diverged join up again, since those furthest behind go first."""
    for thread in wave:
        thread.resume()
    while moves := [
        each.waits_at for each in wave if each.waits_at and each.waits_at.name in MOVES
    ]:
        op = min(moves, key=place.get)
        active = [thread for thread in wave if thread.waits_at is op]
        given = {thread.lane: thread.given for thread in active}
        for thread in active:
            thread.resume(MOVES[op.name](op, thread.lane, given))
