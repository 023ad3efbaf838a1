"""Tries values for the arguments that nobody gave, to find the races that they leave undecided.

Such values may break what the kernel expects, as a stride below a row's length does. So a race
counts only if it shows both with values that rise from one argument to the next and with values
that fall.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from functools import partial
from itertools import count, cycle
from typing import Final

from barrierc.check.launches import described_values
from barrierc.check.trial import Trial, run_once
from barrierc.ir.builtin.shaped import DYNAMIC, MemRefType
from barrierc.ir.builtin.types import INDEX, IntegerType
from barrierc.simulator.faults import RACE, Cause, Finding
from barrierc.simulator.launch import KernelStart
from barrierc.simulator.launching.arguments import parameters_of, supplied
from barrierc.simulator.runtime.machine import Machine

_UNIT: Final = 256  # most kernels want sizes that their tiles divide
_SHARE: Final = 256  # a try may take one part in so many of the budget
_NARROWEST: Final = 32


def races_for_guesses(trial: Trial, first: Machine) -> list[Finding]:
    """`first` is the run of `trial`, whose kernel has no host code."""
    if first.findings or not any(isinstance(each, Cause) and each.advice for each in first.gaps):
        return []
    falling = _races(trial, _guessed(trial, cycle(range(16 * _UNIT, _UNIT, -_UNIT))))
    guessed = _guessed(trial, count(_UNIT, _UNIT))
    rising = _races(trial, guessed) if falling else {}
    races = [race for key, race in rising.items() if key in falling]
    values = " ".join(f"--arg {name}={value}" for name, value in guessed.items())
    for race in races:
        race.message += f" (with {values}, and with other values)"
    return races


def _races(trial: Trial, guessed: dict[str, str]) -> dict[Hashable, Finding]:
    if not guessed:
        return {}
    settings, kernel = trial.input.settings, trial.launch.kernel
    arguments, max_steps = {**settings.arguments, **guessed}, settings.max_steps // _SHARE
    input = trial.input.with_settings(settings._replace(arguments=arguments, max_steps=max_steps))
    bind = partial(described_values, input, KernelStart(kernel, kernel, {}))
    machine = run_once(trial._replace(input=input, bind=bind))
    return {each.key: each for each in machine.findings.values() if each.kind == RACE}


def _guessed(trial: Trial, numbers: Iterator[int]) -> dict[str, str]:
    """As `--arg` would give them."""
    kernel, guessed = trial.launch.kernel, {}
    givens = supplied(trial.input.settings, trial.input.names(kernel), parameters_of(kernel))
    for parameter, (slot, given) in givens.items():
        type = parameter.type
        if given is not None:
            continue
        if type is INDEX or (isinstance(type, IntegerType) and type.width >= _NARROWEST):
            guessed[slot.name] = str(next(numbers))
        elif isinstance(type, MemRefType) and type.ranked and DYNAMIC in type.shape:
            sizes = [next(numbers) if each == DYNAMIC else each for each in type.shape]
            guessed[slot.name] = "x".join(map(str, sizes))
    return guessed
