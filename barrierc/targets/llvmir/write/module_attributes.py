"""What the attributes of a module say: data layout, triple, assembly and identification."""

from __future__ import annotations

from barrierc.hardware.data_layout import DataLayout
from barrierc.hints import Any
from barrierc.ir.builtin.attributes import ArrayAttr, StringAttr
from barrierc.ir.diagnostics import Invalid
from barrierc.targets.llvmir.write.module import Module


def read_attributes(module: Module) -> None:
    layout = _string(module, "llvm.data_layout")
    specification: Any = module.op.attribute("dlti.dl_spec")
    if layout is None and specification is not None:
        from barrierc.targets.llvmir.layout_spec import layout_string

        layout = layout_string(specification.entries)
    module.layout = DataLayout(layout or "")
    module.triple = _string(module, "llvm.target_triple") or ""
    for text in _strings(module, "llvm.module_asm"):
        module.assembly += text.removesuffix("\n").split("\n") if text else []


def add_identification(module: Module) -> None:
    for name in ("llvm.ident", "llvm.commandline"):
        if (line := _string(module, name)) is not None:
            module.add_named(name, module.node(line))
    for library in _strings(module, "llvm.dependent_libraries"):
        module.add_named("llvm.dependent-libraries", module.node(library))


def _string(module: Module, name: str) -> str | None:
    attribute = module.op.attribute(name)
    if attribute is not None and not isinstance(attribute, StringAttr):
        raise Invalid(f"expected a string attribute for '{name}'", bare=True)
    return None if attribute is None else attribute.value


def _strings(module: Module, name: str) -> list[str]:
    attribute = module.op.attribute(name)
    if attribute is None:
        return []
    subject = "a module level asm" if name == "llvm.module_asm" else f"'{name}'"
    if not isinstance(attribute, ArrayAttr):
        raise Invalid(f"expected an array attribute for {subject}", bare=True)
    strings = [each.value for each in attribute.elements if isinstance(each, StringAttr)]
    if len(strings) < len(attribute.elements):
        raise Invalid(f"expected a string attribute for each entry of {subject}", bare=True)
    return strings
