"""Small random kernels: `check` agrees with a search of all their interleavings.

Three threads, in warps of their own, share two words of data, two flags and two locks.
"""

import random
from functools import cache

import pytest

import barrierc

THREADS = 3
DATA, FLAGS, LOCKS = (0, 1), (2, 3), (4, 5)


def access(rng):
    return rng.choice(["read", "write"]), rng.choice(DATA)


def fragment(rng):
    flag, is_ordered = rng.choice(FLAGS), rng.random() < 0.85
    first, second = rng.sample(LOCKS, 2)
    return rng.choice(
        [
            [access(rng)],
            [access(rng), ("set", flag, rng.choice([1, 2]), is_ordered)],
            [access(rng), ("add", flag, 1, is_ordered)],
            [
                ("spin", flag, rng.choice(["eq", "uge"]), rng.choice([1, 2]), is_ordered),
                access(rng),
            ],
            [("peek", flag, is_ordered, access(rng))],
            [("lock", first), access(rng), ("set", first, 0, True)],
            [("lock", first), ("lock", second), ("set", second, 0, True), ("set", first, 0, True)],
        ]
    )


def handoff(rng):
    """A correct protocol, so that not nearly every kernel is faulty."""
    (producer, consumer, _), word, flag = (
        rng.sample(range(THREADS), 3),
        *map(rng.choice, (DATA, FLAGS)),
    )
    threads = [[] for _ in range(THREADS)]
    threads[producer] = [("write", word), ("add", flag, 1, True)]
    threads[consumer] = [("spin", flag, rng.choice(["eq", "uge"]), 1, True), ("read", word)]
    return threads


def generate(rng):
    threads = handoff(rng) if rng.random() < 0.5 else [[] for _ in range(THREADS)]
    for _ in range(rng.randint(1, 4)):
        body = rng.choice(threads)
        at = rng.choice([0, len(body)])
        body[at:at] = fragment(rng)
    if rng.random() < 0.3:
        threads = [[*body, ("barrier",), *fragment(rng) * rng.randint(0, 1)] for body in threads]
    return threads


def join(first, second):
    return tuple(map(max, first, second))


def replaced(items, at, item):
    return (*items[:at], item, *items[at + 1 :])


def can_fail(threads):
    """By a race or a deadlock, in any interleaving."""
    nothing = (0,) * THREADS

    def steps(state, t):
        """The state after the thread's next statement; None if it waits, and False for a race."""
        places, clocks, values, released, accesses = state
        kind, word, *rest = threads[t][places[t]]
        clock = replaced(clocks[t], t, clocks[t][t] + 1)
        if kind == "lock" and values[word]:
            return None
        if kind == "spin" and not (
            values[word] == rest[1] or (rest[0] == "uge" and values[word] > rest[1])
        ):
            return None
        is_ordered = kind == "lock" or (kind == "peek" and rest[0]) or (kind == "spin" and rest[2])
        clock = join(clock, released[word]) if is_ordered else clock
        if kind in ("set", "add"):
            kept = released[word] if kind == "add" else nothing
            released = replaced(released, word, join(kept, clock) if rest[1] else kept)
        if kind in ("set", "add", "lock"):
            new = 1 if kind == "lock" else rest[0] + values[word] * (kind == "add")
            values = replaced(values, word, new)
        if kind == "peek" and values[word]:
            kind, word = rest[1]
        if kind in ("read", "write"):
            for other, time, did, where in accesses:
                if where == word and "write" in (did, kind) and clock[other] < time:
                    return False
            accesses |= {(t, clock[t], kind, word)}
        return (
            replaced(places, t, places[t] + 1),
            replaced(clocks, t, clock),
            values,
            released,
            accesses,
        )

    @cache
    def fails(state):
        places, clocks, *memory = state
        live = [t for t in range(THREADS) if places[t] < len(threads[t])]
        free = [t for t in live if threads[t][places[t]] != ("barrier",)]
        if live and not free:
            known = tuple(map(max, *clocks))
            return fails((tuple(each + 1 for each in places), (known,) * THREADS, *memory))
        following = [each for t in free if (each := steps(state, t)) is not None]
        return bool(live) and (not following or any(not each or fails(each) for each in following))

    return fails((nothing, (nothing,) * THREADS, (0,) * 6, (nothing,) * 6, frozenset()))


def text_of(statement, t):
    kind, word, *rest = statement
    at, atomic = f"%at{word}", "{alignment = 4 : i64}"

    def polled(is_ordered):
        ordering = "acquire" if is_ordered else "monotonic"
        return f"%seen = llvm.load {at} atomic {ordering} {atomic} : !llvm.ptr<3> -> i32"

    def until(test):
        return f"scf.while : () -> () {{ {test} scf.condition(%again) }} do {{ scf.yield }}"

    if kind == "read":
        return f"%word = llvm.load {at} : !llvm.ptr<3> -> i32"
    if kind == "write":
        return f"llvm.store %tid, {at} : i32, !llvm.ptr<3>"
    if kind == "peek":
        test = "%set = arith.cmpi ne, %seen, %c0 : i32"
        return f"{polled(rest[0])} {test} scf.if %set {{ {text_of(rest[1], t)} }}"
    if kind == "spin":
        fails = {"eq": "ne", "uge": "ult"}[rest[0]]
        return until(f"{polled(rest[2])} %again = arith.cmpi {fails}, %seen, %c{rest[1]} : i32")
    if kind == "lock":
        return until(f"""%pair = llvm.cmpxchg {at}, %c0, %c1 acquire monotonic : !llvm.ptr<3>, i32
            %seen = llvm.extractvalue %pair[0] : !llvm.struct<(i32, i1)>
            %again = arith.cmpi ne, %seen, %c0 : i32""")
    ordering = "release" if rest[1] else "monotonic"
    if kind == "set":
        return f"llvm.store %c{rest[0]}, {at} atomic {ordering} {atomic} : i32, !llvm.ptr<3>"
    return f"%old = llvm.atomicrmw add {at}, %c1 {ordering} : !llvm.ptr<3>, i32"


def kernel_of(threads):
    phases = [[], []]
    for t, body in enumerate(threads):
        cut = body.index(("barrier",)) if ("barrier",) in body else len(body)
        for lines, part in zip(phases, (body[:cut], body[cut + 1 :])):
            scopes = [f"scf.execute_region {{ {text_of(each, t)} scf.yield }}" for each in part]
            lines += [f"scf.if %is{t} {{", *scopes, "}"]
    start = [f"%c{n} = arith.constant {n} : i32" for n in (0, 1, 2, 32, 64)]
    start += [f"%is{t} = arith.cmpi eq, %tid, %c{32 * t} : i32" for t in range(THREADS)]
    for word in range(6):
        start.append(
            f"%at{word} = llvm.getelementptr %s[{word}] : (!llvm.ptr<3>) -> !llvm.ptr<3>, i32"
        )
        start.append(f"llvm.store %c0, %at{word} : i32, !llvm.ptr<3>")
    body = "\n".join([*start, "nvvm.barrier", *phases[0], "nvvm.barrier", *phases[1]])
    return f"""llvm.mlir.global internal @s() {{addr_space = 3 : i32}} : !llvm.array<6 x i32>
        llvm.func @k() attributes {{nvvm.kernel, nvvm.reqntid = array<i32: 96>}} {{
          %tid = nvvm.read.ptx.sreg.tid.x : i32
          %s = llvm.mlir.addressof @s : !llvm.ptr<3>
          {body}
          llvm.return
        }}"""


def disagreements(seeds):
    found, verdicts = [], set()
    for seed in seeds:
        threads = generate(random.Random(seed))
        expected = "faulty" if can_fail(threads) else "clean"
        (report,) = barrierc.check_kernels(barrierc.parse(kernel_of(threads)))
        verdicts.add(expected)
        if report.verdict != expected:
            found.append((seed, expected, report.verdict, threads))
    assert verdicts == {"clean", "faulty"}
    return found


@pytest.mark.parametrize("first", [0, 40])
def test_check_is_clean_exactly_where_no_interleaving_fails(first):
    assert disagreements(range(first, first + 40)) == []
