"""What a rule made of one op, kept so as to make the same of the next without running the rule."""

from __future__ import annotations

from barrierc.ir.builder import Builder
from barrierc.ir.signature import Signature
from barrierc.ir.tree import Operation, Value, new_operation


class _Step:
    def __init__(self, signature: Signature, operands: list[int]) -> None:
        self.signature = signature
        self.operands = operands


class CachedRewrite:
    """Values go by number: first the inputs, then the results of each step in turn."""

    def __init__(self, steps: list[_Step], outputs: list[int]) -> None:
        self.steps = steps
        self.outputs = outputs

    def replay(self, builder: Builder, inputs: list[Value]) -> list[Value]:
        """Insert the ops, and give the values that replace the old op's results."""
        values = inputs.copy()
        for step in self.steps:
            operands = [values[number] for number in step.operands]
            op = builder.insert(new_operation(step.signature, operands, builder.location))
            if op.only_result is not None:
                values.append(op.only_result)
            else:
                values.extend(op.results)
        return [values[number] for number in self.outputs]


def record_rewrite(
    inputs: list[Value], made: list[Operation], outputs: list[Value]
) -> CachedRewrite | None:
    """None if this case leaves the general one open, as when one value is two of the inputs."""
    numbers = {value: number for number, value in enumerate(inputs)}
    if len(numbers) < len(inputs):
        return None
    steps: list[_Step] = []
    for op in made:
        steps.append(_Step(op.signature, [numbers[operand] for operand in op.operands]))
        for result in op.results:
            numbers[result] = len(numbers)
    return CachedRewrite(steps, [numbers[value] for value in outputs])
