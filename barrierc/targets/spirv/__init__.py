"""SPIR-V binaries, written from a `spirv.module` and read into one."""

from barrierc.ir.builder import Builder
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.tree import Block, Operation

_MODULE = "spirv.module"


def serialize(root: Operation) -> bytes:
    """The binary of a verified `spirv.module`, which may be the only op of a builtin module."""
    from barrierc.targets.spirv.write.module import write_module

    inside = root.regions[0].ops() if root.name == "builtin.module" else []
    module = inside[0] if len(inside) == 1 and inside[0].name == _MODULE else root
    if module.name != _MODULE:
        raise root.locate(Invalid(f"expected a '{_MODULE}' op, got '{root.name}'", bare=True))
    return write_module(module)


def deserialize(data: bytes, name: str) -> Operation:
    """The verified `spirv.module` of a binary in either byte order. Errors call it `name`."""
    from barrierc.targets.spirv.read.module import read_module

    return read_module(data, name)


def roundtrip(root: Operation) -> Operation:
    """What comes back from the binary, wrapped in a builtin module if `root` is one."""
    place = root.location.file_position()
    module = deserialize(serialize(root), place.file if place else "<binary>")
    if root.name == _MODULE:
        return module
    wrapper = Builder(root.location).create("builtin.module")
    wrapper.regions[0].add(Block()).append(module)
    return wrapper


def compile_module(root: Operation) -> bytes:
    """The binary of the one `spirv.module` in `root`, once that declares all that it needs.

    A module that states no `#spirv.vce` is given one.
    """
    from barrierc.targets.spirv.write.requirements import declare_needs

    modules = [op for op in root.walk() if op.name == _MODULE]
    if len(modules) != 1:
        message = f"expected one '{_MODULE}' op, but found {len(modules)}"
        if modules:
            raise modules[1].locate(Invalid(message, bare=True))
        raise Invalid(message, "run --convert-gpu-to-spirv first", bare=True)
    declare_needs(modules[0])
    return serialize(modules[0])
