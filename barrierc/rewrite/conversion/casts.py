"""The casts that bridge converted and unconverted values, and their removal."""

from __future__ import annotations

from barrierc.hints import Final
from barrierc.ir.tree import Operation

CAST: Final = "builtin.unrealized_conversion_cast"


def feeding_cast(cast: Operation) -> Operation | None:
    """The cast whose results, in order, are all of this one's operands."""
    feeder = cast.operand_at(0).defined_by(CAST) if cast.operand_count() else None
    return feeder if feeder is not None and feeder.results == cast.operands else None


def reconcile(casts: list[Operation]) -> list[Operation]:
    """Bypass the chains that come back to their first types; give the casts still in use."""
    for cast in casts:
        _bypass(cast)
    ours = set(casts)
    pending = [cast for cast in casts if _has_other_user(cast, ours)]
    live = set(pending)
    while pending:
        for operand in pending.pop().operands:
            feeder = operand.op
            if feeder is not None and feeder in ours and feeder not in live:
                live.add(feeder)
                pending.append(feeder)
    for cast in casts:
        if cast not in live:
            cast.erase()
    return [cast for cast in casts if cast in live]


def _bypass(cast: Operation) -> None:
    seen: set[Operation] = set()  # a graph region may hold a cycle of casts
    link: Operation | None = cast
    while link is not None and link not in seen:
        if link.signature.operand_types == cast.signature.result_types:
            if not any(operand.op is cast for operand in link.operands):
                cast.replace_uses(link.operands)
            return
        seen.add(link)
        link = feeding_cast(link)


def _has_other_user(cast: Operation, casts: set[Operation]) -> bool:
    return any(user not in casts for result in cast.results for user in result.users())
