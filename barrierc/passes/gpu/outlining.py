"""Moves the body of each gpu.launch into a kernel, in a GPU module.

gpu.launch blocks(...) threads(%x, ...) {      gpu.launch_func @f_kernel::@f_kernel
  memref.store %v, %m[%x]                =>        blocks in (...) threads in (...) args(%v, %m)
}                                              gpu.module @f_kernel { gpu.func @f_kernel ... }
"""

from __future__ import annotations

from barrierc.dialects.gpu import CONTAINER, KNOWN_SIZES
from barrierc.dialects.gpu.attributes import AXES
from barrierc.dialects.gpu.launch import BLOCK, CLUSTER, GRID, index_count, sizes_of
from barrierc.ir.builder import Builder
from barrierc.ir.builtin.attributes import UNIT, string_attr, symbol_ref
from barrierc.ir.builtin.locations import Source
from barrierc.ir.builtin.types import function_type
from barrierc.ir.diagnostics import DiagnosticError, Invalid
from barrierc.ir.symbols import NAME, nearest_table, symbol_name, symbol_references
from barrierc.ir.terms import Attribute
from barrierc.ir.traits import constant_integer
from barrierc.ir.tree import Operation, Region, Value
from barrierc.passes.options import Option, Options
from barrierc.rewrite.naming import Symbols
from barrierc.syntax.parser import parse

OPTIONS = (
    Option("data-layout-str", "", "A #dlti.dl_spec to put on the GPU modules."),
    Option("sink-constants", False, "Copy integer constants into a kernel, and do not pass them."),
)

LAYOUT = "dlti.dl_spec"

# What stands for each three of a launch body's arguments.
INDEX_OPS = ("block_id", "thread_id", "grid_dim", "block_dim", "cluster_id", "cluster_dim")


def run(root: Operation, options: Options) -> bool:
    outliner = Outliner(root, _data_layout(root, options["data-layout-str"]))
    launched = False
    for function in root.regions[0].ops():
        following = function.next
        if symbol_name(function) is not None:
            for op in function.walk(post_order=True):
                # A kernel must be in its launch's own module, so nested modules are left alone.
                if op.name == "gpu.launch" and op.ancestor("builtin.module") is root:
                    if options["sink-constants"]:
                        _sink_constants(op.regions[0])
                    outliner.outline(op, following)
                    launched = True
    if launched:
        root.set_attribute(CONTAINER, UNIT)
    return launched


def _sink_constants(body: Region) -> None:
    b = Builder()
    b.place_at_start(body.entry)
    copies: dict[Value, Value] = {}
    inside = body.walk(post_order=True)
    for value in captured_values(body, inside):
        if value.op is not None and constant_integer(value) is not None:
            b.clone(value.op, copies)
    substitute(inside, copies)


def captured_values(body: Region, inside: list[Operation]) -> list[Value]:
    """What the ops inside a region use from outside it, in the order of first use."""
    operands = dict.fromkeys(operand for op in inside for operand in op.operands)
    return [operand for operand in operands if not body.defines(operand)]


def substitute(ops: list[Operation], values: dict[Value, Value]) -> None:
    for op in ops:
        if any(operand in values for operand in op.operands):
            op.set_operands([values.get(operand, operand) for operand in op.operands])


def _data_layout(root: Operation, text: str) -> Attribute | None:
    if not text:
        return None
    try:
        return parse(Source(f"module attributes {{{LAYOUT} = {text}}} {{}}", "")).attribute(LAYOUT)
    except DiagnosticError as error:
        message = f"data-layout-str is no attribute: {error.diagnostics[0].message}"
        raise root.locate(Invalid(message, bare=True)) from None


class Outliner:
    def __init__(self, root: Operation, layout: Attribute | None) -> None:
        self.root = root
        self.layout = layout
        self.symbols = Symbols()

    def outline(self, launch: Operation, following: Operation | None) -> None:
        holder = launch.parent()
        while holder is not None and symbol_name(holder) is None:
            holder = holder.parent()
        name = launch.get("function") or f"{holder and symbol_name(holder)}_kernel"
        kernel, captured = _kernel_of(launch, name)
        module = self._module(launch, launch.get("module") or name, following)
        name = self.symbols.add(module, kernel)
        self._copy_symbols(kernel, module, nearest_table(launch) or self.root)

        b = Builder(launch.location)
        b.place_before(launch)
        groups = [launch.group(each) for each in launch.definition.operands]
        call = b.create(
            "gpu.launch_func",
            *groups[:-1],
            captured,
            groups[-1],
            results=launch.signature.result_types,
            kernel=symbol_ref(symbol_name(module) or "", name),
            cooperative=launch.get("cooperative"),
        )
        launch.replace_uses(call.results)
        launch.erase()

    def _module(self, launch: Operation, name: str, following: Operation | None) -> Operation:
        module = self.symbols.of(self.root).get(name) if launch.get("module") else None
        if module is None or module.name != "gpu.module":
            b = Builder(launch.location)
            module = b.create("gpu.module", regions=[Region([b.new_block()])], sym_name=name)
            self.symbols.add(self.root, module, following)
        if self.layout is not None:
            module.set_attribute(LAYOUT, self.layout)
        return module

    def _copy_symbols(self, kernel: Operation, module: Operation, home: Operation) -> None:
        """Give the module a copy of each function and global in `home` that the kernel needs."""
        pending = [kernel]
        while pending:
            for user in pending.pop().walk():
                for reference in symbol_references(user.attributes()):
                    original = self.symbols.of(home).get(reference.path[0])
                    if original is not None and len(reference.path) > 1:
                        message = (
                            f"nested symbol reference '{reference}' cannot be resolved inside the "
                            "outlined kernel module"
                        )
                        raise user.locate(Invalid(message, bare=True))
                    if original is not None and reference.path[0] == symbol_name(kernel):
                        message = f"cannot name a kernel after '{reference}', which it refers to"
                        raise user.locate(Invalid(message, bare=True))
                    if original is None or reference.path[0] in self.symbols.of(module):
                        continue
                    pending.append(Builder().clone(original, {}))
                    self.symbols.add(module, pending[-1])


def _kernel_of(launch: Operation, name: str) -> tuple[Operation, list[Value]]:
    """A function that takes over the launch's body, and the values that it must be passed."""
    body, b = launch.regions[0], Builder(launch.location)
    inside = body.walk(post_order=True)
    captured = captured_values(body, inside)

    entry = body.entry
    ids, buffers = entry.arguments[: index_count(launch)], entry.arguments[index_count(launch) :]
    entry.set_arguments(buffers)
    parameters: dict[Value, Value] = {
        value: entry.add_argument(value.type, launch.location, index)
        for index, value in enumerate(captured)
    }
    for value, parameter in parameters.items():
        parameter.inherit_name(value)
    substitute(inside, parameters)
    b.place_at_start(entry)
    for index, id in enumerate(ids):
        id.replace_uses(b.value(_index_op(id, index), dimension=AXES.value_of(index % 3)))
    for block in body.blocks:
        end = block.terminator()
        if end.name == "gpu.terminator":
            block.append(Builder(end.location).create("gpu.return"))
            end.erase()

    kernel = Builder(launch.location).create(
        "gpu.func",
        regions=[Region(body.take_blocks())],
        extra={NAME: string_attr(name)},
        function_type=function_type([value.type for value in captured], []),
        kernel=True,
        workgroup_attributions=launch.get("workgroup_attributions"),
    )
    for known, names in zip(KNOWN_SIZES, (BLOCK, GRID, CLUSTER), strict=True):
        kernel.set_attribute(known, _constant_sizes(sizes_of(launch, names)))
    return kernel, captured


def _index_op(id: Value, index: int) -> str:
    """Upstream takes the number of clusters for their size, which is harmless only if unused."""
    name = f"gpu.{INDEX_OPS[index // 3]}"
    return "gpu.cluster_dim_blocks" if name == "gpu.cluster_dim" and id.is_used() else name


def _constant_sizes(sizes: list[Value]) -> list[int] | None:
    known = [constant_integer(size) or 0 for size in sizes]
    return known if known and all(0 < size < 1 << 31 for size in known) else None
