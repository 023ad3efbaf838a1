"""Device code that has been compiled, and the mapping of parallel loops."""

from __future__ import annotations

from barrierc.dialects.gpu import gpu
from barrierc.dialects.gpu.functions import HANDLER, SelectObject, is_target
from barrierc.dialects.gpu.syntax import GRAMMAR
from barrierc.hints import Any
from barrierc.ir.builtin.affine import AffineMap
from barrierc.ir.builtin.attributes import ArrayAttr, DictionaryAttr
from barrierc.ir.builtin.spelling import TermPrinter, quote
from barrierc.ir.diagnostics import Invalid, suggestion
from barrierc.ir.symbols import SYMBOL
from barrierc.ir.terms import Attribute, Type
from barrierc.ir.tree import Operation
from barrierc.syntax import kinds
from barrierc.syntax.builtin.affine import BARE_MAP
from barrierc.syntax.core import ATTRIBUTE, TYPE
from barrierc.syntax.enums import Enum
from barrierc.syntax.formats.terms import Stripped
from barrierc.syntax.notations import STRING, Converted, ListOf
from barrierc.syntax.parametric import DialectAttribute, declare, parameter
from barrierc.syntax.printer import Printer
from barrierc.syntax.reader import Reader

FORMATS = ("offload", "assembly", "bin", "fatbin")
PROCESSORS = Enum(
    "processor for loop mapping", "block_x block_y block_z thread_x thread_y thread_z sequential"
)


@declare(gpu, "loop_dim_map", "`<` struct(params) `>`")
class LoopMapping(DialectAttribute):
    """Which hardware id one dimension of an scf.parallel runs on."""

    processor: str = parameter(PROCESSORS)
    map: AffineMap = parameter(BARE_MAP)
    bound: AffineMap = parameter(BARE_MAP)


@declare(
    gpu, "kernel_metadata", "`<` $name `,` $function_type (`,` struct($arg_attrs, $metadata)^)? `>`"
)
class KernelMetadata(DialectAttribute):
    name: str = parameter(STRING)
    function_type: Type = parameter(TYPE)
    arg_attrs: ArrayAttr | None = parameter(kinds.ARRAY, default=None)
    metadata: DictionaryAttr | None = parameter(kinds.DICTIONARY, default=None)

    def verify(self) -> None:
        if not self.name:
            raise Invalid("the kernel name can't be empty", bare=True)
        if self.arg_attrs is not None and not kinds.DICTIONARY_ARRAY.accepts(self.arg_attrs):
            raise Invalid("all attributes in the array must be a dictionary attribute", bare=True)


def _by_name(kernels: tuple[Any, ...]) -> tuple[KernelMetadata, ...]:
    if not all(isinstance(each, KernelMetadata) for each in kernels):
        raise Invalid("invalid kind of attribute specified")
    return tuple(sorted(kernels, key=lambda kernel: kernel.name))


@declare(gpu, "kernel_table", "`<` (`[` $kernels^ `]`)? `>`")
class KernelTable(DialectAttribute):
    kernels: tuple[KernelMetadata, ...] = parameter(
        Converted(ListOf(ATTRIBUTE), _by_name, tuple), default=()
    )

    def verify(self) -> None:
        if len({kernel.name for kernel in self.kernels}) != len(self.kernels):
            raise Invalid("expected all kernels to be uniquely named", bare=True)


@declare(
    gpu,
    "object",
    "`<` $target `,` (`properties` `=` $properties^ `,`)? (`kernels` `=` $kernels^ `,`)? "
    "custom<object>($format, $object) `>`",
)
class Object(DialectAttribute):
    """The code for one target."""

    target: Attribute = parameter(ATTRIBUTE)
    format: str = parameter(STRING)
    object: str = parameter(STRING)
    properties: DictionaryAttr | None = parameter(kinds.DICTIONARY, default=None)
    kernels: KernelTable | None = parameter(Stripped(KernelTable), default=None)

    def verify(self) -> None:
        if not is_target(self.target):
            raise Invalid(
                "the target attribute must implement or promise the `gpu::TargetAttrInterface`",
                bare=True,
            )


@GRAMMAR.action
def object_(reader: Reader, format: str | None, code: str) -> tuple[str, str]:
    if format is not None and format not in FORMATS:
        raise Invalid("expected a valid format", suggestion(format, FORMATS))
    return format or "fatbin", code


@GRAMMAR.printer("object")
def print_object(printer: TermPrinter, term: Object, format: str, code: str) -> str:
    return ("" if format == "fatbin" else f"{format} = ") + quote(code)


OBJECTS = kinds.array_kind(Object.kind(""), "an array of GPU object attributes")

gpu.op(
    "binary",
    "Hold a compiled gpu.module, as one object per target.",
    attributes={
        "sym_name": kinds.SYMBOL_NAME,
        "offloadingHandler": HANDLER,
        "objects": OBJECTS.where(bool, "with at least 1 elements"),
    },
    traits=[SYMBOL],
    format="$sym_name custom<offloading_handler>($offloadingHandler) attr-dict $objects",
)


@GRAMMAR.action
def offloading_handler(reader: Reader, handler: Attribute | None) -> Attribute:
    return handler or SelectObject.of()


@GRAMMAR.printer("offloading_handler")
def print_handler(p: Printer, op: Operation, handler: Attribute | None) -> str:
    return "" if handler is None or handler is SelectObject.of() else f"<{p.text(handler)}>"
