"""States LLVM's data layout on a module.

module {...}    =>    module attributes {llvm.data_layout = "p:32:32"} {...}
"""

from barrierc.hardware.layout_string import check_layout_string
from barrierc.ir.builtin.attributes import string_attr
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.tree import Operation
from barrierc.passes.options import Option, Options

OPTIONS = (Option("data-layout", "", "The layout, as LLVM spells it"),)


def run(module: Operation, options: Options) -> bool:
    try:
        check_layout_string(options["data-layout"])
    except Invalid as fault:
        raise module.locate(Invalid(fault.message, bare=True)) from None
    module.set_attribute("llvm.data_layout", string_attr(options["data-layout"]))
    return False
