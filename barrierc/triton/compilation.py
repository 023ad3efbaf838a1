"""Has Triton compile one call of a kernel, specialized as its own launcher would have it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from math import prod
from typing import Any, NamedTuple

import triton
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource, make_backend
from triton.compiler.errors import CompileTimeAssertionFailure
from triton.experimental.gluon._runtime import GluonASTSource
from triton.runtime.autotuner import Autotuner, Heuristics
from triton.runtime.jit import create_function_from_signature

import barrierc
from barrierc.analysis.kernels import extent
from barrierc.hardware.chip import NVIDIA_CHIPS, Chip
from barrierc.hardware.vendors import AMD
from barrierc.ir.tree import Operation
from barrierc.triton.arguments import flattened
from barrierc.triton.tensors import as_triton_argument


class CompiledLaunch(NamedTuple):
    """`settings` are keywords of `barrierc.run`."""

    module: Operation
    arguments: list[Any]
    settings: dict[str, Any]


def _target(name: str) -> tuple[GPUTarget, str]:
    """Also gives the chip that the code is for: Triton uses all the features of an NVIDIA one."""
    chip = Chip(name)
    if chip.vendor is AMD and chip.version:
        return GPUTarget("hip", name, chip.lanes), name
    if name not in NVIDIA_CHIPS:
        raise ValueError(f"unknown target '{name}'; name a chip such as sm_90 or gfx942")
    number = 10 * chip.version[0] + chip.version[1]
    return GPUTarget("cuda", number, chip.lanes), f"sm_{number}{'a' * (number >= 90)}"


def _configs(tuner: Autotuner, named: dict[str, Any], keywords: dict[str, Any]) -> list[Any]:
    """All of them, if the function that prunes them fails: it may ask a GPU."""
    if tuner.early_config_prune and len(tuner.configs) > 1:
        with suppress(Exception):
            return list(tuner.early_config_prune(tuner.configs, named, **keywords) or tuner.configs)
    return list(tuner.configs)


def _variants(
    kernel: Any, arguments: Sequence[Any], keywords: dict[str, Any]
) -> Iterator[tuple[Any, dict[str, Any]]]:
    """The kernel within its decorators, with each set of keywords that they may choose."""
    if isinstance(kernel, triton.JITFunction):
        yield kernel, keywords
    elif isinstance(kernel, Heuristics):
        chosen = dict(keywords)
        for name, choose in kernel.values.items():
            chosen[name] = choose(dict(zip(kernel.arg_names, arguments)) | chosen)
        yield from _variants(kernel.fn, arguments, chosen)
    elif isinstance(kernel, Autotuner):
        named = dict(zip(kernel.arg_names, arguments))
        for config in _configs(kernel, named, keywords):
            chosen = config.all_kwargs() | keywords
            if config.pre_hook is not None:
                config.pre_hook(named | chosen)
            yield from _variants(kernel.fn, arguments, chosen)
    else:
        raise ValueError(
            "the kernel must come from triton.jit or gluon.jit, with TRITON_INTERPRET unset"
        )


def compile_launches(
    kernel: Any, grid: Any, arguments: Sequence[Any], keywords: Mapping[str, Any], target: str
) -> Iterator[CompiledLaunch]:
    """At least one. As an autotuner does, it passes over a config that fails a static assertion."""
    arguments = [as_triton_argument(each) for each in arguments]
    keywords = {name: as_triton_argument(each) for name, each in keywords.items()}
    failures, has_compiled = [], False
    for function, chosen in _variants(kernel, arguments, keywords):
        try:
            yield _compile(function, grid, arguments, chosen, target)
            has_compiled = True
        except CompileTimeAssertionFailure as failure:
            failures.append(failure)
    if not has_compiled:
        raise failures[0]


def _compile(
    kernel: Any, grid: Any, arguments: Sequence[Any], keywords: dict[str, Any], target: str
) -> CompiledLaunch:
    gpu, chip = _target(target)
    keywords.setdefault("debug", kernel.debug)
    backend = make_backend(gpu)
    bind = create_function_from_signature(kernel.signature, kernel.params, backend)
    bound, specialization, rest = bind(*arguments, **keywords)
    options, signature, constants, attributes = kernel._pack_args(
        backend, keywords, bound, specialization, rest
    )
    source = (GluonASTSource if kernel.is_gluon() else ASTSource)(
        kernel, signature, constants, attributes
    )
    compiled = triton.compile(source, target=gpu, options=options.__dict__)
    facts = compiled.metadata

    x, y, z = extent(grid(bound) if callable(grid) else grid)
    workgroups = x * facts.num_ctas, y, z
    scratch = [
        {"bytes": prod(workgroups) * size}
        for size in (facts.global_scratch_size, facts.profile_scratch_size)
    ]
    settings = {
        "target": chip,
        "kernel": facts.name,
        "block": [facts.num_warps * gpu.warp_size],
        "grid": workgroups,
        "cluster": [facts.num_ctas],
        "wave_size": gpu.warp_size,
        "shared_bytes": facts.shared,
    }
    text = compiled.asm["llir"]
    path = compiled.metadata_group.get(f"{facts.name}.llir", f"{facts.name}.llir")
    given = flattened(tuple(signature.values()), tuple(bound.values()), facts)
    return CompiledLaunch(barrierc.parse_llvmir(text, path), [*given, *scratch], settings)
