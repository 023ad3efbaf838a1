"""Asks convert-func-to-llvm for a function's C interface.

func.func @f()    =>    func.func @f() attributes {llvm.emit_c_interface}
"""

from barrierc.ir.builtin.attributes import UNIT
from barrierc.ir.tree import Operation
from barrierc.passes.lowering.to_llvm.func import C_INTERFACE
from barrierc.passes.options import Options


def run(function: Operation, options: Options) -> bool:
    function.set_attribute(C_INTERFACE, UNIT)
    return False
