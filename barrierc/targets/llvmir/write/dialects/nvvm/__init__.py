"""Translates the nvvm dialect: kernel attributes here, and the ops by topic."""

from collections.abc import Callable
from importlib import import_module

from barrierc.dialects.nvvm import COUNT_ATTRIBUTES, EXTENT_ATTRIBUTES
from barrierc.hints import Any
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.tree import Operation
from barrierc.targets.llvmir.write.attributes.sets import Attributes
from barrierc.targets.llvmir.write.builder import Builder, Result
from barrierc.targets.llvmir.write.dialects.nvvm.forms import INLINE_HELP, call_form
from barrierc.targets.llvmir.write.module import Function, Module
from barrierc.targets.llvmir.write.translation import Translation
from barrierc.targets.llvmir.write.values import Constant, integer

# By the word after `nvvm.`, the module with the rules of those ops; for any other, `irregular`.
_TOPICS = {"mma": "matrices", "wmma": "matrices", "tcgen05": "tcgen05"}


class FormsByDefault(Translation):
    """An op with no rule of its own is the call that one of its forms describes."""

    def rule(self, name: str) -> Callable[..., Any] | None:
        import_module(f"{__name__}.{_TOPICS.get(name.split('.')[1], 'irregular')}")
        return self.rules.get(name, call_plainly)


TRANSLATION = FormsByDefault(__name__)


def call_plainly(op: Operation, b: Builder) -> Result:
    converts = op.name.startswith("nvvm.convert.") and "sat" in op.definition.attributes
    if converts and op.get("sat") == "sat":
        raise Invalid("cannot saturate to the unit interval", "did you mean 'satfinite'?")
    return call_form(b)


@TRANSLATION.op("nvvm.inline_ptx", "nvvm.mbarrier.try_wait.parity", "nvvm.wgmma.mma_async")
def refuse_inline(op: object, b: Builder) -> None:
    raise Invalid(f"LLVM Translation failed for operation: {b.op.name}", INLINE_HELP, bare=True)


@TRANSLATION.on_function
def describe_kernel(function: Function, name: str, attribute: Any) -> None:
    if name == "nvvm.kernel":
        function.calling_convention = "ptx_kernel"
    elif name in EXTENT_ATTRIBUTES:
        function.attributes.set(name, ",".join(map(str, attribute.values)))
    elif name in COUNT_ATTRIBUTES:
        key = name.replace("cluster_max_blocks", "maxclusterrank")
        function.attributes.set(key, attribute.value)
    elif name == "nvvm.blocksareclusters":
        function.attributes.set(name)


@TRANSLATION.on_argument
def describe_argument(attributes: Attributes, name: str, attribute: object) -> None:
    if name == "nvvm.grid_constant":
        attributes.set(name)


@TRANSLATION.on_global
def annotate_global(variable: tuple[Module, Constant], name: str, attribute: object) -> None:
    module, address = variable
    if name == "nvvm.managed":
        module.add_named("nvvm.annotations", module.node(address, "managed", integer(1)))
