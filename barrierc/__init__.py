"""MLIR tools for GPU compilers and kernels.

    module = barrierc.parse(text)
    barrierc.run_passes(module, "canonicalize", "convert-func-to-llvm")
    print(barrierc.to_llvmir(module))

Refused input raises `DiagnosticError`. Every command imports this module first, so each function
imports what it needs when it is called.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from contextlib import AbstractContextManager
    from os import PathLike
    from typing import Any

    from barrierc.check.report import Report
    from barrierc.ir.builder import Builder
    from barrierc.ir.diagnostics import Collector, Diagnostic, DiagnosticError
    from barrierc.ir.terms import Attribute, Type
    from barrierc.ir.tree import Block, Operation, Region, Value
    from barrierc.passes.manager import PipelineError

__version__ = "0.1.0"
UPSTREAM = "MLIR 24.0.0git, August 2026"

__all__ = [
    "UPSTREAM",
    "Attribute",
    "Block",
    "Builder",
    "Collector",
    "Diagnostic",
    "DiagnosticError",
    "Operation",
    "PipelineError",
    "Region",
    "Type",
    "Value",
    "check_kernels",
    "from_spirv",
    "parse",
    "parse_attribute",
    "parse_file",
    "parse_llvmir",
    "parse_type",
    "run",
    "run_passes",
    "to_llvmir",
    "to_spirv",
    "to_text",
    "verify",
]

_HOMES = ("barrierc.ir.diagnostics", "barrierc.ir.builder", "barrierc.passes.manager")

if not TYPE_CHECKING:  # so that a type checker still reports a misspelt name

    def __getattr__(name: str) -> object:
        from importlib import import_module

        if name in __all__:
            for home in _HOMES:
                if hasattr(module := import_module(home), name):
                    return getattr(module, name)
        raise AttributeError(f"module 'barrierc' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})


def parse(
    text: str,
    name: str = "<input>",
    *,
    allow_unregistered: bool = False,
    implicit_module: bool = True,
    keep_names: bool = False,
) -> Operation:
    """Parse and verify MLIR text. Diagnostics call the file `name`.

    With `keep_names`, values and blocks remember their names for `to_text` and `to_llvmir`.
    """
    from barrierc.driver.encoding import mlir_text
    from barrierc.ir import verifier
    from barrierc.ir.builtin.locations import Source
    from barrierc.syntax import parser

    source = Source(mlir_text(text, name), name)
    with _guarded():
        root = parser.parse(
            source,
            allow_unregistered=allow_unregistered,
            implicit_module=implicit_module,
            keeps_names=keep_names,
        )
        verifier.verify(root)
    return root


def parse_file(
    path: str | PathLike[str],
    *,
    allow_unregistered: bool = False,
    implicit_module: bool = True,
    keep_names: bool = False,
) -> Operation:
    """Parse and verify a file of MLIR text."""
    from barrierc.driver.encoding import decode_mlir

    with open(path, "rb") as file:
        name = str(file.name)
        text = decode_mlir(file.read(), name)
    return parse(
        text,
        name,
        allow_unregistered=allow_unregistered,
        implicit_module=implicit_module,
        keep_names=keep_names,
    )


def parse_type(text: str) -> Type:
    """The type that `text` spells, such as "vector<4xf32>"."""
    from barrierc.syntax import core, parser

    type: Type = parser.parse_term(text, core.TYPE)
    return type


def parse_attribute(text: str) -> Attribute:
    """The attribute that `text` spells, such as "1 : i32"."""
    from barrierc.syntax import core, parser

    attribute: Attribute = parser.parse_term(text, core.ATTRIBUTE)
    return attribute


def parse_llvmir(text: str, name: str = "<input>") -> Operation:
    """The verified module, in the llvm dialect, of LLVM IR text."""
    from barrierc.driver.encoding import LLVM_IR, plain_text, require_text
    from barrierc.targets.llvmir.read import read_module

    with _guarded():
        return read_module(require_text(plain_text(text), name, LLVM_IR), name)


def verify(root: Operation) -> None:
    """Check `root` and all that it holds, after changing the tree by hand."""
    from barrierc.driver.embedding import verify_edited

    verify_edited(root)


def _guarded(root: Operation | None = None) -> AbstractContextManager[None]:
    """Each function that takes or makes a tree works inside this."""
    from barrierc.driver.embedding import guarded

    return guarded(root)


def run_passes(root: Operation, *passes: str, verify_each: bool = True) -> str:
    """Change `root` in place, and give what passes such as "print-op-stats" print.

    Each of `passes` is written like a flag ("cse", "convert-gpu-to-rocdl=chipset=gfx942") or is
    a whole pipeline ("builtin.module(func.func(cse))"). A bad one raises `PipelineError`.
    """
    from barrierc.passes.manager import Pipeline

    pipelines = [Pipeline() for _ in passes]  # all are read before the first one changes anything
    for pipeline, text in zip(pipelines, passes):
        name, _, options = text.lstrip("-").partition("=")
        if "(" in name:
            pipeline.add_text(text)
        else:
            pipeline.add_flag(name, options)
    printed: list[str] = []
    with _guarded(root):
        for pipeline in pipelines:
            pipeline.run(root, verify_each=verify_each, say=printed.append)
    return "".join(printed)


def check_kernels(
    root: Operation,
    *,
    target: str = "",
    kernel: str = "",
    arguments: Mapping[str, object] | Sequence[object] | None = None,
    block: Sequence[int] = (),
    grid: Sequence[int] = (),
    workgroup: Sequence[int] = (),
    cluster: Sequence[int] = (),
    wave_size: int = 0,
    shared_bytes: int | None = None,
    bindings: Mapping[int, object] | None = None,
    push_constants: Sequence[float | None] = (),
    specialization: Mapping[int, float] | None = None,
    max_steps: int = 0,
    accept: Sequence[str] = (),
    warnings_as_errors: bool = False,
) -> list[Report]:
    """Look for races and deadlocks, as `barrierc check` does, and give a report for each kernel.

    The keywords are those of a launch file, where a NumPy array is a buffer with contents.
    Settings that do not fit the input raise `ValueError`.
    """
    from barrierc.check.checker import check
    from barrierc.simulator.launching.launch_file import from_keywords

    settings = from_keywords(
        target=target,
        kernel=kernel,
        arguments=arguments,
        block=block,
        grid=grid,
        workgroup=workgroup,
        cluster=cluster,
        wave_size=wave_size,
        shared_bytes=shared_bytes,
        bindings=bindings,
        push_constants=push_constants,
        specialization=specialization,
        max_steps=max_steps,
        accept=accept,
        warnings_as_errors=warnings_as_errors,
    )
    with _guarded(root):
        return check(root, settings)


def run(
    root: Operation, *arguments: object, entry: str = "", check: bool = True, **launch: Any
) -> str:
    """Execute a kernel or a program, as `barrierc run` does, and give what it prints.

    NumPy arrays among `arguments` and `bindings` are changed in place. The other keywords are those
    of `check_kernels`. A finding, or a run that cannot go on, raises `DiagnosticError`.
    """
    from barrierc.check.runner import run_in_place
    from barrierc.simulator.launching.launch_file import from_keywords

    settings = from_keywords(arguments=arguments, **launch)._replace(entry=entry)
    with _guarded(root):
        return run_in_place(root, settings, check)


def to_text(
    op: Operation,
    *,
    generic: bool = False,
    debug_info: bool = False,
    local_scope: bool = False,
    keep_names: bool = False,
) -> str:
    """The MLIR text of `op`; in the generic form if it is not valid."""
    from barrierc.driver.embedding import prepare_to_print
    from barrierc.syntax.printer import PrintOptions, print_op

    with _guarded():
        generic = not prepare_to_print(op) or generic
        options = PrintOptions(
            generic=generic, debug_info=debug_info, local_scope=local_scope, source_names=keep_names
        )
        return "".join(print_op(op, options))


def to_llvmir(root: Operation, portable: bool = True, *, keep_names: bool = False) -> str:
    """The LLVM IR text of a module in the llvm, nvvm and rocdl dialects.

    LLVM 22 reads it. Without `portable`, it is upstream's exact text, which is newer.
    """
    from barrierc.driver.translation import translate

    with _guarded(root):
        return "".join(translate(root, portable, keep_names))


def to_spirv(root: Operation) -> bytes:
    """The binary of a `spirv.module`."""
    from barrierc.targets.spirv import serialize

    with _guarded(root):
        return serialize(root)


def from_spirv(binary: bytes, name: str = "<input>") -> Operation:
    """The verified `spirv.module` of a binary."""
    from barrierc.targets.spirv import deserialize

    with _guarded():
        return deserialize(binary, name)
