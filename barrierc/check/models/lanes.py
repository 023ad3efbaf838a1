"""Shuffles, votes and reductions, in every dialect. Their lanes meet, but order no memory."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Final

from barrierc.check.clocks import RELAXED
from barrierc.check.code import Code
from barrierc.check.gates import Generation, Use, use_gate, workgroup_gate
from barrierc.check.layout import lane_count, width_of
from barrierc.check.machine import converge, meet
from barrierc.check.models import Model, model
from barrierc.check.models.integers import combine
from barrierc.check.report import DIVERGENCE, Finding
from barrierc.check.threads import Action, Steps, Thread, exchange
from barrierc.check.values import Datum, Unknown, first_unknown, known, regrouped, strictly
from barrierc.ir.tree import Operation

Offers = dict[int, Datum]  # by lane; each is the tuple of that lane's operands
Share = Callable[[Offers], Callable[[int], Datum]]  # gives the result for each lane

_INACTIVE: Final = Unknown("a value from a lane that does not take part")
_WORD: Final = (1 << 32) - 1
_NO_MEMORY: Final = "execution only, no memory"


def _sharing(share: Share) -> Action:
    def act(lanes: list[Thread], op: Operation) -> None:
        result_for = share({lane.lane: lane.offer for lane in lanes})
        for lane in lanes:
            lane.result = result_for(lane.lane)
        exchange(lanes, RELAXED)

    return act


def among_masked(t: Thread, op: Operation, action: Action, mask: Datum, offer: Datum) -> Steps:
    mask = known(op, "the mask of lanes", mask)
    if not mask >> t.lane & 1:
        message = f"{t} executes '{op.name}', but its lane is not in the mask {mask:#x}"
        t.machine.halt(Finding(DIVERGENCE, message, [(op, "")]), t)
    t.offer = offer
    return (yield from meet(t, op, (op.name, mask), action, False, mask))


def lanes_model(*names: str) -> Callable[[Model], Model]:
    return model(*names, counts="the lanes of a warp", orders=_NO_MEMORY)


def _run(c: Code, share: Share, *offer: object, mask: str = "") -> None:
    if mask:
        c.run(among_masked, _sharing(share), mask, list(offer))
    else:
        c.run(converge, _sharing(share), list(offer))


def _from_lane(offers: Offers, source: Datum) -> Datum:
    if isinstance(source, Unknown):
        return source
    return offers[source][0] if source in offers else _INACTIVE


def _permutation(source: Callable[..., Datum]) -> Share:
    """Each lane gets the first operand of lane `source(lane, *its other operands)`."""
    return lambda offers: lambda lane: _from_lane(offers, source(lane, *offers[lane][1:]))


_SOURCES: Final[dict[str, Callable[[int, Datum], Datum]]] = {
    "xor": lambda lane, offset: lane ^ offset,
    "up": lambda lane, offset: lane - offset,
    "down": lambda lane, offset: lane + offset,
    "idx": lambda lane, offset: offset,
}


def _shuffled(mode: str, offers: Offers, lane: int) -> Datum:
    own, offset, width = offers[lane]
    source = _SOURCES[mode](lane, offset)
    valid = (source >= 0) & (source < width)
    if isinstance(valid, Unknown):
        return valid, valid
    return (_from_lane(offers, source) if valid else own), valid


def _shuffle(mode: str, lanes: list[Thread], op: Operation) -> None:
    width = lanes[0].offer[2]
    members = lanes[0].warp.lanes[: width if isinstance(width, int) else 0]
    if len(lanes) < len(lanes[0].warp.lanes) and not set(members) <= set(lanes):
        lanes[0].machine.diverge(lanes, members, f"the first {width} lanes of {lanes[0].warp}")
    _sharing(lambda offers: partial(_shuffled, mode, offers))(lanes, op)


@lanes_model("gpu.shuffle")
def shuffle(c: Code) -> None:
    c.run(converge, partial(_shuffle, c.op.get("mode")), list(c.op.operands))


@lanes_model("gpu.rotate")
def rotate(c: Code) -> None:
    offset, width = c.op.get("offset"), c.op.get("width")

    def share(offers: Offers) -> Callable[[int], Datum]:
        return lambda lane: (_from_lane(offers, (lane + offset) % width), lane < width)

    _run(c, share, c["value"])


def _shfl(kind: str, with_validity: bool, offers: Offers, lane: int) -> Datum:
    """PTX packs a mask of the segment above the clamp."""
    own, offset, packed = offers[lane]
    unknown = first_unknown(offset, packed)
    if unknown is not None:
        return unknown
    segment, offset = packed >> 8 & 31, offset & 31
    limit = lane & segment | packed & 31 & ~segment
    source = lane & segment | offset & ~segment if kind == "idx" else _SOURCES[kind](lane, offset)
    valid = source >= limit if kind == "up" else source <= limit
    value = _from_lane(offers, source) if valid else own
    return (value, valid) if with_validity else value


@lanes_model("nvvm.shfl.sync")
def shfl(c: Code) -> None:
    kind, both = c.op.get("kind").replace("bfly", "xor"), c.op.get("return_value_and_is_valid")
    _run(
        c,
        lambda offers: partial(_shfl, kind, both, offers),
        *c.op.operands[1:],
        mask=c["thread_mask"],
    )


def _alike(compute: Callable[[Offers], Datum]) -> Share:
    """Every lane gets the same."""

    def share(offers: Offers) -> Callable[[int], Datum]:
        result = compute(offers)
        return lambda lane: result

    return share


def _ballot(offers: Offers) -> Datum:
    return sum([offer[0] << lane for lane, offer in offers.items()])


def _agree(offers: Offers) -> Datum:
    values = [offer[0] for offer in offers.values()]
    unknown = first_unknown(*values)
    return len(set(values)) == 1 if unknown is None else unknown


_VOTES: Final[dict[str, Callable[[Offers], Datum]]] = {
    "ballot": _ballot,
    "any": lambda offers: _ballot(offers) != 0,
    "all": lambda offers: _ballot(offers) == sum(1 << lane for lane in offers),
    "uni": _agree,
    "first": lambda offers: offers[min(offers)][0],
    "ballot words": lambda offers: regrouped(_ballot(offers), 128, 1, 32),
}
_VOTE_OPS: Final = {
    **dict.fromkeys(("gpu.ballot", "rocdl.ballot"), "ballot"),
    **dict.fromkeys(("spirv.GroupNonUniformBallot", "spirv.KHR.SubgroupBallot"), "ballot words"),
    **dict.fromkeys(("rocdl.readfirstlane", "spirv.GroupNonUniformBroadcastFirst"), "first"),
    "spirv.GroupNonUniformAny": "any",
    "spirv.GroupNonUniformAll": "all",
    "spirv.GroupNonUniformAllEqual": "uni",
}


@lanes_model(*_VOTE_OPS)
def vote(c: Code) -> None:
    _run(c, _alike(_VOTES[_VOTE_OPS[c.op.name]]), c.op.operands[0])


@lanes_model("nvvm.vote.sync")
def masked_vote(c: Code) -> None:
    _run(c, _alike(_VOTES[c.op.get("kind")]), c["pred"], mask=c["mask"])


@lanes_model("nvvm.match.sync")
def match(c: Code) -> None:
    unknown = c.unknown()
    _run(c, _alike(lambda offers: unknown), mask=c["thread_mask"])


@lanes_model("nvvm.elect.sync spirv.GroupNonUniformElect")
def elect(c: Code) -> None:
    mask = c.optional("membermask", _WORD) if c.op.name.startswith("nvvm") else ""
    _run(c, lambda offers: min(offers).__eq__, mask=mask)


_PERMUTATIONS: Final[dict[str, Callable[..., Datum]]] = {
    **dict.fromkeys(("rocdl.readlane", "spirv.GroupNonUniformBroadcast"), _SOURCES["idx"]),
    "spirv.GroupNonUniformShuffle": _SOURCES["idx"],
    "spirv.GroupNonUniformShuffleXor": _SOURCES["xor"],
    "spirv.GroupNonUniformShuffleUp": _SOURCES["up"],
    "spirv.GroupNonUniformShuffleDown": _SOURCES["down"],
}


@lanes_model(*_PERMUTATIONS)
def permute(c: Code) -> None:
    _run(c, _permutation(_PERMUTATIONS[c.op.name]), *c.op.operands)


@lanes_model("rocdl.ds_bpermute")
def backward_permute(c: Code) -> None:
    size = c.launch.wave_size
    _run(c, _permutation(lambda lane, address: address // 4 % size), c["src"], c["index"])


@lanes_model("gpu.subgroup_broadcast")
def broadcast(c: Code) -> None:
    share = _permutation(_SOURCES["idx"]) if c.op.group("lane") else _alike(_VOTES["first"])
    _run(c, share, *c.op.operands)


def _lanes_below(mask: int, base: int, lane: int) -> int:
    return base + (mask & (1 << min(max(lane, 0), 32)) - 1).bit_count() & _WORD


@model("rocdl.mbcnt.lo rocdl.mbcnt.hi")
def count_lanes(c: Code) -> None:
    lane = "t.lane" if c.op.name.endswith("lo") else "t.lane - 32"
    c.assign(c.op.results, [c.call(strictly, _lanes_below, *c.op.operands, lane)])


def _total(keyword: str, width: int, values: Sequence[Datum]) -> Datum:
    return reduce(partial(combine, keyword, width), values)


def _reduction(keyword: str, width: int, size: int = 0, stride: int = 1) -> Share:
    """Over clusters of `size` lanes that lie `stride` apart, or else over all."""

    def cluster_of(lane: int) -> tuple[int, int]:
        return (lane // (size * stride), lane % stride) if size else (0, 0)

    def share(offers: Offers) -> Callable[[int], Datum]:
        clusters: dict[tuple[int, int], list[Datum]] = {}
        for lane, offer in offers.items():
            clusters.setdefault(cluster_of(lane), []).append(offer[0])
        totals = {key: _total(keyword, width, values) for key, values in clusters.items()}
        return lambda lane: totals[cluster_of(lane)]

    return share


@lanes_model("gpu.subgroup_reduce")
def subgroup_reduce(c: Code) -> None:
    op = c.op
    clusters = op.get("cluster_size") or 0, op.get("cluster_stride") or 1
    _run(c, _reduction(op.get("op"), width_of(op.result.type), *clusters), c["value"])


@lanes_model("nvvm.redux.sync")
def redux(c: Code) -> None:
    _run(c, _reduction(c.op.get("kind"), 32), c["val"], mask=c["mask_and_clamp"])


def share_out(share: Share, generation: Generation) -> None:
    lanes = generation.lanes()
    result_for = share({lane.number: lane.offer for lane in lanes})
    for lane in lanes:
        lane.result = result_for(lane.number)


def _across_workgroup(t: Thread, op: Operation, share: Share, offer: Datum) -> Steps:
    gate = workgroup_gate(t)
    gate.current.then = partial(share_out, share)
    yield from use_gate(t, op, gate, Use(RELAXED, uniform=True), offer)
    return t.result


@model("gpu.all_reduce", counts="every thread of the workgroup", orders=_NO_MEMORY)
def all_reduce(c: Code) -> None:
    share = _reduction(c.op.get("op") or "its region", width_of(c.op.result.type))
    c.run(_across_workgroup, share, [c["value"]])


def _scan(keyword: str, width: int, inclusive: bool) -> Share:
    def share(offers: Offers) -> Callable[[int], Datum]:
        total: Datum = None
        results = {}
        for lane, (value,) in offers.items():
            before = (0 if keyword == "IAdd" else _INACTIVE) if total is None else total
            total = value if total is None else combine(keyword, width, total, value)
            results[lane] = total if inclusive else before
        return results.__getitem__

    return share


_GROUP_ARITHMETIC: Final = "IAdd FAdd SMin UMin FMin SMax UMax FMax".split()
_LANE_ARITHMETIC: Final = [
    *_GROUP_ARITHMETIC,
    *"IMul FMul BitwiseAnd BitwiseOr BitwiseXor LogicalAnd LogicalOr LogicalXor".split(),
]
_GROUP_OPS: Final = {
    **{f"spirv.Group{each}": each for each in _GROUP_ARITHMETIC},
    **{f"spirv.KHR.Group{each}": each for each in ("IMul", "FMul")},
    **{f"spirv.GroupNonUniform{each}": each for each in _LANE_ARITHMETIC},
}


@model(
    *_GROUP_OPS, "spirv.GroupBroadcast", counts="the invocations of its scope", orders=_NO_MEMORY
)
def group_operation(c: Code) -> None:
    op, width = c.op, width_of(c.op.result.type)
    offer = op.operands[:1]
    if op.name not in _GROUP_OPS:
        is_scalar = not lane_count(op.type_of("localid"))
        share, offer = _permutation(lambda lane, id: id if is_scalar else _INACTIVE), op.operands
    elif op.get("group_operation").endswith("Scan"):
        share = _scan(_GROUP_OPS[op.name], width, op.get("group_operation") == "InclusiveScan")
    else:
        size = c.constants.get(op.operands[-1]) if len(op.operands) > 1 else 0
        share = _reduction(_GROUP_OPS[op.name], width, size if isinstance(size, int) else 0)
    if op.get("execution_scope") == "Workgroup":
        c.run(_across_workgroup, share, list(offer))
    else:
        _run(c, share, *offer)
