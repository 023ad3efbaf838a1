"""Embeds compiled kernels in the host program, and launches them through MLIR's `mgpu` runtime."""

from __future__ import annotations

from barrierc.dialects.gpu.binary import Object
from barrierc.dialects.gpu.launch import BLOCK, CLUSTER, GRID
from barrierc.dialects.llvm.types import VOID, StructType, pointer
from barrierc.ir.builtin.attributes import IntegerAttr, StringAttr
from barrierc.ir.builtin.spelling import quote, to_bytes
from barrierc.ir.builtin.types import I64
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation
from barrierc.targets.llvmir.spelling import symbol_text, type_text
from barrierc.targets.llvmir.write.builder import Builder
from barrierc.targets.llvmir.write.module import Module
from barrierc.targets.llvmir.write.translation import Translation
from barrierc.targets.llvmir.write.values import Operand, integer, zero

TRANSLATION = Translation(__name__)

POINTER = pointer()
PRIORITY = 123  # among the program's constructors and destructors


def _selected(binary: Operation) -> Object:
    objects: tuple[Object, ...] = binary.get("objects")
    handler = binary.get("offloadingHandler")
    wanted = None if handler is None else handler.target
    if isinstance(wanted, IntegerAttr):
        objects = objects[wanted.value :]
    elif wanted is not None:
        objects = tuple(each for each in reversed(objects) if each.target is wanted)
    if not objects:
        raise Invalid("the requested target object couldn't be found", bare=True)
    return objects[0]


def _own_symbol(module: Module, name: str) -> str:
    if module.symbol(name) is not None:
        raise Invalid(f"needs the name '{name}', which the module has given to something else")
    return symbol_text(name)


def _call_text(module: Module, name: str, type: Type, arguments: list[Operand]) -> str:
    inputs = ", ".join(type_text(each.type) for each in arguments)
    module.declare(name, f"declare {type_text(type)} @{name}({inputs})")
    return f"call {type_text(type)} @{name}({', '.join(each.typed for each in arguments)})"


def _call(b: Builder, name: str, type: Type, *arguments: Operand) -> Operand:
    return b.emit(_call_text(b.module, name, type, list(arguments)), type)


def _add_startup_function(module: Module, name: str, table: str, *lines: str) -> None:
    symbol = _own_symbol(module, name)
    body = "".join(f"  {line}\n" for line in (*lines, "ret void"))
    module.declarations[name] = (
        f'define internal void {symbol}() section ".text.startup" {{\nentry:\n{body}}}'
    )
    module.add_structors(
        table, [f"{{ i32, ptr, ptr }} {{ i32 {PRIORITY}, ptr {symbol}, ptr null }}"]
    )


@TRANSLATION.op("gpu.binary")
def embed(op: Operation, b: Builder) -> None:
    module, name, chosen = b.module, op.get("sym_name"), _selected(op)
    properties = chosen.properties.entries if chosen.properties else {}
    section, level = properties.get("section"), properties.get("O")
    is_text = chosen.format == "assembly"
    code = chosen.object + "\0" * is_text
    size = integer(len(to_bytes(code)), I64)
    image, handle = [_own_symbol(module, f"{name}_{part}") for part in ("binary", "module")]
    placed = f", section {quote(section.value)}" if isinstance(section, StringAttr) else ""
    module.globals += [
        f"{image} = internal constant [{size.text} x i8] c{quote(code)}{placed}, align 8",
        f"{handle} = internal global ptr null",
    ]
    jit_level = [integer(level.value if isinstance(level, IntegerAttr) else 0)] * is_text
    arguments = [Operand(POINTER, image), *jit_level, size]
    load = _call_text(module, "mgpuModuleLoad" + "JIT" * is_text, POINTER, arguments)
    unload = _call_text(module, "mgpuModuleUnload", VOID, [Operand(POINTER, "%0")])
    keep, fetch = f"store ptr %0, ptr {handle}, align 8", f"%0 = load ptr, ptr {handle}, align 8"
    _add_startup_function(module, f"{name}_load", "llvm.global_ctors", f"%0 = {load}", keep)
    _add_startup_function(module, f"{name}_unload", "llvm.global_dtors", fetch, unload)


def _pack_arguments(b: Builder, stem: str) -> Operand:
    """An array of pointers, one to a copy of each of the kernel's arguments."""
    values, layout = b.group("kernelOperands"), b.module.layout
    types = [value.type for value in values]
    name = b.module.translated.setdefault((stem, *types), f"{stem}.{len(b.module.translated)}")
    record = StructType.of(types, name=name)
    alignment = layout.alignment(record, preferred=True)
    copies = b.emit(f"alloca {type_text(record)}, align {alignment}", POINTER)
    table = b.emit(f"alloca ptr, i64 {len(values)}, align 8", POINTER)
    for index, value in enumerate(values):
        copy = b.address(record, copies, [integer(0), integer(index)], POINTER, " inbounds nuw")
        b.emit(f"store {value.typed}, {copy.typed}, align {layout.alignment(value.type)}")
        entry = b.address(POINTER, table, [integer(index)], POINTER)
        b.emit(f"store {copy.typed}, {entry.typed}, align 8")
    return table


def _find_kernel(b: Builder, binary: str, kernel: str) -> Operand:
    module = b.module
    name = _own_symbol(module, f"{binary}_{kernel}_name")
    if name not in module.translated:
        module.translated[name] = True
        text = f"[{len(to_bytes(kernel)) + 1} x i8] c{quote(kernel + chr(0))}"
        module.globals.append(f"{name} = private unnamed_addr constant {text}, align 1")
    handle = b.emit(f"load ptr, ptr {symbol_text(f'{binary}_module')}, align 8", POINTER)
    return _call(b, "mgpuModuleGetFunction", POINTER, handle, Operand(POINTER, name))


@TRANSLATION.op("gpu.launch_func")
def launch(op: Operation, b: Builder) -> None:
    reference = op.get("kernel")
    binary = b.module.symbol(reference.path[0])
    if binary is None or binary.name != "gpu.binary":
        message = f"Couldn't find the binary holding the kernel: {reference.path[0]}"
        raise Invalid(message, "'barrierc compile' translates a gpu.module", bare=True)
    if op.results or b.group("asyncDependencies"):
        raise Invalid("cannot be translated with async tokens", "pass a stream instead")
    if op.type_of("asyncObject") not in (None, POINTER):
        raise Invalid(f"needs a stream of type '{POINTER}'")
    grid, block, cluster = [
        [b.cast("zext", size, I64) for name in names for size in b.group(name)]
        for names in (GRID, BLOCK, CLUSTER)
    ]
    table = _pack_arguments(b, f"{reference.name}.arguments")
    kernel = _find_kernel(b, reference.path[0], reference.name)
    stream = b.optional("asyncObject") or _call(b, "mgpuStreamCreate", POINTER)
    rest = [b.optional("dynamicSharedMemorySize") or integer(0), stream, table, zero(POINTER)]
    if op.get("cooperative"):
        cluster = cluster or [integer(0, I64)] * 3
        _call(b, "mgpuLaunchKernelCooperative", VOID, kernel, *grid, *cluster, *block, *rest)
    elif cluster:
        _call(b, "mgpuLaunchClusterKernel", VOID, kernel, *cluster, *grid, *block, *rest)
    else:
        count = integer(len(b.group("kernelOperands")), I64)
        _call(b, "mgpuLaunchKernel", VOID, kernel, *grid, *block, *rest, count)
    if b.optional("asyncObject") is None:
        _call(b, "mgpuStreamSynchronize", VOID, stream)
        _call(b, "mgpuStreamDestroy", VOID, stream)
