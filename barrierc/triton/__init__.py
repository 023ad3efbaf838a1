"""Checks and runs Triton and Gluon kernels, as compiled for a chip, with no GPU or driver.

    barrierc.triton.run(softmax, (rows,), out, x, columns, BLOCK=1024, target="sm_90")

It needs the extra `barrierc[triton]`.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import barrierc
from barrierc.check.report import Report
from barrierc.ir.diagnostics import ERROR, DiagnosticError, report
from barrierc.simulator.faults import RACE
from barrierc.triton.arguments import without_placeholder
from barrierc.triton.compilation import CompiledLaunch, compile_launches
from barrierc.triton.tensors import Tensor

__all__ = ["Tensor", "check", "run"]

Grid = Sequence[int] | Callable[[Mapping[str, Any]], Sequence[int]]


def run(
    kernel: Any,
    grid: Grid,
    /,
    *arguments: Any,
    target: str,
    check: bool = True,
    max_steps: int = 0,
    accept: Sequence[str] = (),
    warnings_as_errors: bool = False,
    **keywords: Any,
) -> str:
    """Do what `kernel[grid](*arguments, **keywords)` does on a GPU, and give what it prints.

    NumPy arrays and CPU tensors are changed in place. A finding raises `DiagnosticError`.
    """
    module, given, launch = next(compile_launches(kernel, grid, arguments, keywords, target))
    if 0 in launch["grid"]:
        return ""
    limits = {"max_steps": max_steps, "accept": accept, "warnings_as_errors": warnings_as_errors}
    return barrierc.run(module, *given, entry="", check=check, **launch, **limits)


def check(
    kernel: Any,
    grid: Grid,
    /,
    *arguments: Any,
    target: str,
    max_steps: int = 0,
    accept: Sequence[str] = (),
    warnings_as_errors: bool = False,
    **keywords: Any,
) -> Report:
    """Check that launch, with the tensors' contents, and leave them as they are.

    A tensor that holds one value throughout is also tried with others, for races.
    Each of an autotuner's configs is checked, and the report is that of the first.
    Any verdict but `clean` raises `DiagnosticError`.
    """
    limits = {"max_steps": max_steps, "accept": accept, "warnings_as_errors": warnings_as_errors}
    launches = compile_launches(kernel, grid, arguments, keywords, target)
    reports = [_require_clean(each, limits) for each in launches]
    return reports[0]


def _require_clean(compiled: CompiledLaunch, limits: dict[str, Any]) -> Report:
    module, given, launch = compiled.module, compiled.arguments, compiled.settings | limits
    (outcome,) = barrierc.check_kernels(module, arguments=given, **launch)
    faults = outcome.findings or outcome.gaps
    varied = [without_placeholder(each) for each in given]
    if not faults and any(new is not old for new, old in zip(varied, given)):
        (other,) = barrierc.check_kernels(module, arguments=varied, **launch)
        faults = [each for each in other.findings if each.kind == RACE]
    if faults:
        raise DiagnosticError(*[each.diagnostic(ERROR) for each in faults])
    for warning in outcome.diagnostics():
        report(warning)
    return outcome
