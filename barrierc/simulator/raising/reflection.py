"""Answers `__nvvm_reflect`, by which linked libdevice code asks how it is being compiled."""

from __future__ import annotations

from barrierc.analysis.target import resolve_chip
from barrierc.ir.builtin.attributes import IntegerAttr, StringAttr
from barrierc.ir.symbols import SymbolTables, nearest_table
from barrierc.ir.tree import Operation

REFLECTORS = ("__nvvm_reflect", "llvm.nvvm.reflect")
_ONE_BY_DEFAULT = "__CUDA_PREC_SQRT"  # as `compile` and nvcc link libdevice; any other is 0


class Reflection:
    def __init__(self) -> None:
        self.symbols = SymbolTables()
        self.answers: dict[tuple[Operation, str], int | None] = {}

    def answer(self, call: Operation) -> int | None:
        """None if the question is no constant string, or asks for a chip that is not stated."""
        module, question = nearest_table(call), self._question(call)
        if module is None or question is None:
            return None
        if (module, question) not in self.answers:
            self.answers[module, question] = _setting(module, question)
        return self.answers[module, question]

    def _question(self, call: Operation) -> str | None:
        source = call.operands[0].op if len(call.operands) == 1 else None
        while source is not None and source.name == "llvm.addrspacecast":
            source = source.operands[0].op
        if source is None or source.name != "llvm.mlir.addressof":
            return None
        variable = self.symbols.lookup(source, source.get("global_name"))
        text = variable and variable.attribute("value")
        return text.value.removesuffix("\0") if isinstance(text, StringAttr) else None


def _setting(module: Operation, question: str) -> int | None:
    if question == "__CUDA_ARCH":
        version = resolve_chip(module).version
        return 100 * version[0] + 10 * version[1] if version else None
    key = "nvvm-reflect-" + question.removeprefix("__CUDA_").lower().replace("_", "-")
    for op in module.regions[0].ops():
        if op.name == "llvm.module_flags":
            for flag in op.get("flags"):
                if flag.key == key and isinstance(flag.value, IntegerAttr):
                    return flag.value.value
    return int(question == _ONE_BY_DEFAULT)
