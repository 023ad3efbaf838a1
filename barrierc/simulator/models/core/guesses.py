"""The load that gives a loop of compare and swap its first guess, which may well be stale."""

from __future__ import annotations

from barrierc.ir.tree import Operation, Value
from barrierc.semantics.operations import operation_of


def _users_of_bits(value: Value) -> list[tuple[Operation, Value]]:
    """Each user beyond any bitcasts, with the operand as which it gets the bits."""
    found, pending = [], [value]
    while pending:
        bits = pending.pop()
        for user in bits.users():
            if operation_of(user) == "bitcast":
                pending.append(user.result)
            else:
                found.append((user, bits))
    return found


def swaps_seeded_by(loaded: Value) -> list[Operation]:
    """Those that expect it in a loop's first round; none if it has another use."""
    users = _users_of_bits(loaded)
    if len(users) != 1:
        return []
    ((entry, guess),) = users
    loop = entry.regions[0].blocks if entry.name == "scf.while" else entry.successors
    if len(loop) != 1 or len(loop[0].arguments) != len(entry.operands):
        return []
    return [
        user
        for user, bits in _users_of_bits(loop[0].arguments[entry.operands.index(guess)])
        if "cmp" in user.definition.operands and user.value("cmp") is bits
    ]
