"""The dialect's enums. Each is a notation, a kind of attribute and a word of the binary."""

from __future__ import annotations

from barrierc.dialects.spirv import enumerants, spirv
from barrierc.dialects.spirv.tables import VERSIONS, Requirements, Table
from barrierc.hints import Any
from barrierc.ir.builtin.spelling import TermPrinter, quote
from barrierc.ir.declaration import AttrConstraint
from barrierc.ir.diagnostics import DiagnosticError, suggestion
from barrierc.ir.terms import Attribute
from barrierc.syntax.core import ATTRIBUTE
from barrierc.syntax.enums import Enum, Flags
from barrierc.syntax.lalr.driver import Notation
from barrierc.syntax.lexer import STRING_KEY
from barrierc.syntax.notations import STRING, WORD
from barrierc.syntax.reader import Reader

_BY_SUMMARY: dict[str, SpirvEnum] = {}


class SpirvEnum(Enum):
    """Declares `#spirv.mnemonic<Case>`. A binary holds an enum that is `by_id` as a constant."""

    def __init__(
        self, name: str, mnemonic: str, table: Table | str, summary: str = "", by_id: bool = False
    ) -> None:
        self.table = Table(table) if isinstance(table, str) else table
        super().__init__(summary or f"valid SPIR-V {name}", self.table.numbers)
        self.name = name
        self.mnemonic = mnemonic
        self.by_id = by_id
        self.kind = self.attribute_kind(spirv, mnemonic, "`<` $value `>`")
        _BY_SUMMARY[self.summary] = self

    def attribute(self, value: Any) -> Attribute:
        attribute = self.kind.attribute(value)
        assert attribute is not None
        return attribute

    def keywords(self, value: Any) -> list[str]:
        return [value]

    def needs(self, value: Any) -> list[Requirements]:
        return [self.table.needs[keyword] for keyword in self.keywords(value)]

    def unknown(self, reader: Reader, offset: int, keyword: str) -> DiagnosticError:
        message = f"expected ::mlir::spirv::{self.name} to be one of: {', '.join(self.cases)}"
        return reader.op_error(offset, message, suggestion(keyword, self.cases))


class SpirvFlags(SpirvEnum, Flags):
    def keywords(self, value: Any) -> list[str]:
        return [keyword for keyword in self.cases if keyword in value]


def enum_of(kind: AttrConstraint[Any]) -> SpirvEnum | None:
    return _BY_SUMMARY.get(kind.summary)


class Keyword(Notation):
    """A bare case. Any other word gets `complaint`, with that word in place of `{}`."""

    def __init__(self, enum: SpirvEnum, complaint: str = "") -> None:
        self.enum = enum
        self.complaint = complaint or f"invalid {enum.mnemonic} attribute specification: {{}}"

    def starts(self, reader: Reader) -> bool:
        return reader.is_word

    def read(self, reader: Reader) -> Any:
        start, word = reader.start, WORD.read(reader)
        return self.value(reader, start, [word], word)

    def value(self, reader: Reader, start: int, keywords: list[str], shown: str) -> Any:
        for keyword in keywords:
            if keyword not in self.enum.cases:
                help = suggestion(keyword, self.enum.cases)
                raise reader.op_error(start, self.complaint.format(shown), help)
        return self.enum.coerce(keywords if isinstance(self.enum, Flags) else keywords[0])

    def spell(self, printer: TermPrinter, value: Any) -> str:
        return self.enum.spell(printer, value)


class Quoted(Keyword):
    """A case, or several flags, as a string."""

    def starts(self, reader: Reader) -> bool:
        return reader.key == STRING_KEY

    def read(self, reader: Reader) -> Any:
        start = reader.start
        if not self.starts(reader):
            ATTRIBUTE.read(reader)
            message = f"expected {self.enum.mnemonic} attribute specified as string"
            raise reader.op_error(start, message)
        text = STRING.read(reader)
        parts = text.split("|") if isinstance(self.enum, Flags) else [text]
        return self.value(reader, start, [part.strip() for part in parts], quote(text))

    def spell(self, printer: TermPrinter, value: Any) -> str:
        return quote(self.enum.spell(printer, value))


def _extensions() -> str:
    brought = [name for each in enumerants.CAPABILITY.needs.values() for name in each.extensions]
    return " ".join(dict.fromkeys(brought)) + enumerants.PLAIN_EXTENSIONS


CAPABILITY = SpirvEnum("Capability", "capability", enumerants.CAPABILITY)
EXTENSION = SpirvEnum("Extension", "ext", _extensions(), "supported SPIR-V extensions")
VERSION = SpirvEnum("Version", "version", " ".join([f"v1.{minor}" for minor in VERSIONS]))

ADDRESSING_MODEL = SpirvEnum("AddressingModel", "addressing_model", enumerants.ADDRESSING_MODEL)
MEMORY_MODEL = SpirvEnum("MemoryModel", "memory_model", enumerants.MEMORY_MODEL)
EXECUTION_MODEL = SpirvEnum("ExecutionModel", "execution_model", enumerants.EXECUTION_MODEL)
EXECUTION_MODE = SpirvEnum("ExecutionMode", "execution_mode", enumerants.EXECUTION_MODE)
STORAGE_CLASS = SpirvEnum("StorageClass", "storage_class", enumerants.STORAGE_CLASS)
DECORATION = SpirvEnum("Decoration", "decoration", enumerants.DECORATION)
BUILT_IN = SpirvEnum("BuiltIn", "built_in", enumerants.BUILT_IN)
LINKAGE_TYPE = SpirvEnum("LinkageType", "linkage_type", enumerants.LINKAGE_TYPE)
FUNCTION_CONTROL = SpirvFlags("FunctionControl", "function_control", enumerants.FUNCTION_CONTROL)
LOOP_CONTROL = SpirvFlags("LoopControl", "loop_control", enumerants.LOOP_CONTROL)
SELECTION_CONTROL = SpirvFlags(
    "SelectionControl", "selection_control", enumerants.SELECTION_CONTROL
)

SCOPE = SpirvEnum("Scope", "scope", enumerants.SCOPE, by_id=True)
MEMORY_SEMANTICS = SpirvFlags(
    "MemorySemantics", "memory_semantics", enumerants.MEMORY_SEMANTICS, by_id=True
)
MEMORY_ACCESS = SpirvFlags("MemoryAccess", "memory_access", enumerants.MEMORY_ACCESS)
LOAD_CACHE_CONTROL = SpirvEnum(
    "LoadCacheControl",
    "load_cache_control",
    "Uncached Cached Streaming InvalidateAfterR ConstCached",
)
STORE_CACHE_CONTROL = SpirvEnum(
    "StoreCacheControl", "store_cache_control", "Uncached WriteThrough WriteBack Streaming"
)
GROUP_OPERATION = SpirvEnum("GroupOperation", "group_operation", enumerants.GROUP_OPERATION)
QUAD_SWAP_DIRECTION = SpirvEnum(
    "QuadSwapDirection",
    "quad_swap_direction",
    "Horizontal Vertical Diagonal",
    "Swap direction of a GroupNonUniformQuadSwap",
    by_id=True,
)

FP_ROUNDING_MODE = SpirvEnum("FPRoundingMode", "fp_rounding_mode", enumerants.FP_ROUNDING_MODE)
FP_FAST_MATH_MODE = SpirvFlags("FPFastMathMode", "fastmath_mode", enumerants.FP_FAST_MATH_MODE)
PACKED_VECTOR_FORMAT = SpirvEnum(
    "PackedVectorFormat", "packed_vector_format", enumerants.PACKED_VECTOR_FORMAT
)

MATRIX_USE = SpirvEnum(
    "CooperativeMatrixUseKHR", "coop_matrix_use_khr", "MatrixA MatrixB MatrixAcc"
)
MATRIX_LAYOUT = SpirvEnum(
    "CooperativeMatrixLayoutKHR",
    "coop_matrix_layout_khr",
    "RowMajor ColumnMajor",
    "valid SPIR-V Cooperative Matrix Layout (KHR)",
    by_id=True,
)
MATRIX_OPERANDS = SpirvFlags(
    "CooperativeMatrixOperandsKHR",
    "cooperative_matrix_operands_khr",
    enumerants.COOPERATIVE_MATRIX_OPERANDS,
    "valid SPIR-V Cooperative Matrix Operands (KHR)",
)

IMAGE_OPERANDS = SpirvFlags("ImageOperands", "image_operands", enumerants.IMAGE_OPERANDS)
# By the field of the image type that holds each, in the order of its text and of its binary.
IMAGE_PARAMETERS = {
    "dim": SpirvEnum("Dim", "dim", enumerants.DIM),
    "depth": SpirvEnum("ImageDepthInfo", "image_depth_info", "NoDepth IsDepth DepthUnknown"),
    "arrayed": SpirvEnum("ImageArrayedInfo", "image_arrayed_info", "NonArrayed Arrayed"),
    "sampling": SpirvEnum("ImageSamplingInfo", "image_sampling_info", "SingleSampled MultiSampled"),
    "sampler_use": SpirvEnum(
        "ImageSamplerUseInfo", "image_sampler_use_info", "SamplerUnknown NeedSampler NoSampler"
    ),
    "format": SpirvEnum("ImageFormat", "image_format", enumerants.IMAGE_FORMAT),
}

CLIENT_API = SpirvEnum("ClientAPI", "client_api", "Metal OpenCL Vulkan WebGPU Unknown")
DEVICE_TYPE = SpirvEnum("DeviceType", "device_type", "CPU DiscreteGPU IntegratedGPU Other Unknown")
VENDOR = SpirvEnum(
    "Vendor",
    "vendor",
    "AMD Apple ARM Broadcom Imagination Intel NVIDIA Qualcomm SwiftShader Unknown",
)
