"""gpu-module-to-binary: compiles each GPU module for each of its targets.

gpu.module @m [#nvvm.target] {...}    =>    gpu.binary @m [#gpu.object<#nvvm.target, "...">]
"""

from __future__ import annotations

import shlex

from barrierc.analysis.kernels import Kernels
from barrierc.dialects.common.availability import ChipTarget
from barrierc.dialects.gpu.binary import Object
from barrierc.dialects.gpu.functions import SelectObject
from barrierc.driver.backend import Backend
from barrierc.driver.compiler import complete_goal
from barrierc.driver.machines import Goal
from barrierc.driver.programs import TOOL_OPTIONS
from barrierc.driver.toolchain import Toolchain
from barrierc.driver.translation import translate
from barrierc.hardware.vendors import NVIDIA, vendor_of
from barrierc.hints import Any
from barrierc.ir.builder import Builder
from barrierc.ir.builtin.attributes import dictionary_attr, integer_attr, string_attr
from barrierc.ir.builtin.spelling import from_bytes
from barrierc.ir.builtin.types import I32
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.terms import Attribute
from barrierc.ir.tree import Operation, Region
from barrierc.passes.gpu.codegen.prepare_for_llc import prepare_module
from barrierc.passes.gpu.codegen.select_module import retarget
from barrierc.passes.options import Option, Options

# The format of the object, by each name that the option takes.
FORMATS = {
    **dict.fromkeys(("offloading", "llvm"), "offload"),
    **dict.fromkeys(("assembly", "isa"), "assembly"),
    **dict.fromkeys(("binary", "bin"), "bin"),
    **dict.fromkeys(("fatbinary", "fatbin"), "fatbin"),
}
OPTIONS = (
    Option("format", "fatbin", "What to make: llvm, isa, bin or fatbin"),
    Option("toolkit", "", "The folder of CUDA or ROCm, to be searched first"),
    Option("opts", "", "Arguments for ptxas"),
    Option("section", "", "The ELF section in which the host program holds the binary"),
    *TOOL_OPTIONS,
)


def run(root: Operation, options: Options) -> None:
    if options["format"] not in FORMATS:
        message = f"Invalid format specified: '{options['format']}' "
        raise root.locate(Invalid(f"{message}(expected one of: {', '.join(FORMATS)})", bare=True))
    modules = [op for region in root.regions for op in region.ops() if op.name == "gpu.module"]
    serializer = Serializer(root, options)
    for module in modules:
        try:
            if not module.get("targets"):
                help = "run nvvm-attach-target, rocdl-attach-target or spirv-attach-target"
                raise Invalid("the module has no target attributes", help, bare=True)
            objects = [serializer.object_for(module, each) for each in module.get("targets")]
        except Invalid as fault:
            raise module.locate(fault) from None
        b = Builder(module.location)
        b.place_before(module)
        handler = module.get("offloadingHandler") or SelectObject.of()
        name = module.get("sym_name")
        b.create("gpu.binary", sym_name=name, offloadingHandler=handler, objects=objects)
        module.erase()


class Serializer:
    def __init__(self, root: Operation, options: Options) -> None:
        self.options = options
        self.format = FORMATS[options["format"]]
        self.host = Kernels(root)
        self.tools = Toolchain(options["llc"], options["ptxas"], options["l"], options["toolkit"])

    def object_for(self, module: Operation, target: Any) -> Object:
        """Each target changes the code in its own way, and so gets a copy."""
        b = Builder(module.location)
        body = b.new_block()
        root = b.create("builtin.module", regions=[Region([body])])
        b.place_at_end(body)
        copy = b.clone(module)
        copy.set_attribute("targets", [target])
        if not isinstance(target, ChipTarget):
            from barrierc.targets.spirv import compile_module

            return Object.of(target, self.format, from_bytes(compile_module(root)))
        backend = self._backend(root, copy, target.chip)
        format, code = self._generate(backend)
        properties: dict[str, Attribute] = {}
        if vendor_of(target.chip) is NVIDIA and format == "assembly":
            properties["O"] = integer_attr(backend.level, I32)  # for the driver's compiler
        if self.options["section"]:
            properties["section"] = string_attr(self.options["section"])
        stated = dictionary_attr(properties) if properties else None
        return Object.of(target, format, from_bytes(code), stated)

    def _backend(self, root: Operation, module: Operation, chip: str) -> Backend:
        if vendor_of(chip) is not vendor_of(module.get("targets")[0].triple):
            raise Invalid(f"the chip '{chip}' does not suit the target's triple", bare=True)
        goal = complete_goal(root, Goal(chip), self.tools, "asm")
        retarget(module, self.host, chip, "", goal.ptx)
        prepare_module(module, goal.for_llvm22)
        return Backend(module, "".join(translate(root)), self.tools, None)

    def _generate(self, backend: Backend) -> tuple[str, bytes]:
        if self.format == "offload":
            return self.format, backend.bitcode()
        if self.format == "assembly":
            return self.format, backend.assembly(must_link=True)
        # Both runtimes load the code for one chip as they would a fat binary of it.
        return "bin", backend.binary(self._ptxas_arguments(backend.target))

    def _ptxas_arguments(self, target: Any) -> list[str]:
        stated = target.flags.entries.get("ptxas-cmd-options") if target.flags else None
        words = [getattr(each, "value", "") for each in getattr(stated, "elements", [stated])]
        try:
            return shlex.split(self.options["opts"]) + [str(word) for word in words if word]
        except ValueError as error:
            raise Invalid(f"cannot read the option 'opts': {error}", bare=True) from None
