"""SPIR-V's types for the builtin ones, and the driver of each `convert-X-to-spirv` pass.

Numbers that the target lacks are held in 32 bits. Under Vulkan, without 8-bit storage:

    memref<16xi8, #spirv.storage_class<StorageBuffer>>
    =>  !spirv.ptr<!spirv.struct<(!spirv.array<4 x i32, stride=4> [0])>, StorageBuffer>
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from barrierc.dialects.spirv import enums
from barrierc.dialects.spirv.instructions import IN_FUNCTION
from barrierc.dialects.spirv.types import (
    LARGEST_WORD,
    ArrayType,
    ImageType,
    PointerType,
    RuntimeArrayType,
    SampledImageType,
    is_scalar,
    is_spirv_type,
    is_vector,
    struct_of,
)
from barrierc.hints import Any
from barrierc.ir.builtin.shaped import (
    DYNAMIC,
    MemRefType,
    TensorType,
    VectorType,
    is_number,
    total_bits,
    vector,
)
from barrierc.ir.builtin.types import (
    F16,
    F32,
    I1,
    I8,
    INDEX,
    ComplexType,
    FloatType,
    IntegerType,
    bit_width,
    integer,
)
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.queries import ops_named
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation
from barrierc.ir.verifier import verify
from barrierc.passes.lowering.to_spirv.environment import Environment
from barrierc.passes.options import Option
from barrierc.rewrite.conversion.casts import CAST
from barrierc.rewrite.conversion.driver import ConversionRewriter, convert
from barrierc.rewrite.conversion.legality import TypeConverter
from barrierc.rewrite.conversion.rewrite_cache import CachedRewrite
from barrierc.rewrite.naming import Symbols
from barrierc.rewrite.patterns import Decline, Patterns

EMULATE_NARROW = Option(
    "emulate-lt-32-bit-scalar-types", True, "Hold in 32 bits the narrow numbers that are missing"
)
EMULATE_FLOATS = Option(
    "emulate-unsupported-float-types", True, "Hold in integers the 8-bit floats that are missing"
)
EMULATIONS = (EMULATE_NARROW, EMULATE_FLOATS)
USE_64BIT_INDEX = Option("use-64bit-index", False, "Make index 64 bits wide")
BOOL_BITS = Option("bool-num-bits", 8, "The bits that an i1 takes in memory")

_EXPLICIT_LAYOUT = ("PhysicalStorageBuffer", "PushConstant", "StorageBuffer", "Uniform")
_IMAGE_FORMATS = {F16: "R16f", F32: "R32f"} | {
    integer(width, sign): f"R{width}{suffix}"
    for width in (16, 32)
    for sign, suffix in (("i", "i"), ("si", "i"), ("ui", "ui"))
}


def storage_class_of(type: MemRefType) -> str:
    """Empty for a memory space of another dialect, or none."""
    kind = enums.STORAGE_CLASS.kind
    return str(kind.decode(type.space)) if type.space and kind.accepts(type.space) else ""


class SpirvTypes(TypeConverter):
    """Of `options`, it reads those declared in this module."""

    def __init__(self, environment: Environment, options: Mapping[str, Any]) -> None:
        super().__init__()
        self.environment = environment
        self.options = options
        self.index = integer(64 if options.get(USE_64BIT_INDEX.name) else 32)
        self.emulates_narrow = options.get(EMULATE_NARROW.name, True)
        self.emulates_floats = options.get(EMULATE_FLOATS.name, True)
        self.bool_bits = options.get(BOOL_BITS.name, 8)
        self.paths: dict[Type, CachedRewrite | None] = {}  # to an element of each memref
        self.symbols = Symbols()
        self.globals: dict[Operation, dict[str, Operation]] = {}  # of each module
        self.last_variables: dict[Operation, Operation] = {}  # of each function

    def lower(self, type: Type) -> Type | None:
        if isinstance(type, MemRefType):
            return self._memref(type)
        if isinstance(type, TensorType):
            return self._tensor(type)
        return self.element(type)

    def element(self, type: Type, storage_class: str = "") -> Type | None:
        """For a value, or for what memory of a storage class holds."""
        if is_number(type):
            return self._scalar(type, storage_class)
        if isinstance(type, VectorType):
            return self._vector(type, storage_class)
        if isinstance(type, ComplexType):
            is_native = self._scalar(type.element, storage_class) is type.element
            return vector(2, type.element) if is_native else None
        return type if is_spirv_type(type) else None

    def _scalar(self, type: Type, storage_class: str = "") -> Type:
        if type is INDEX:
            return self.index
        missing = "a type of its own"
        if is_scalar(type):
            missing = self.environment.lacks_for_type(type, storage_class)
            if not missing:
                return type
            if self.emulates_narrow and bit_width(type) < 32:
                return integer(32, type.signedness) if isinstance(type, IntegerType) else F32
        elif isinstance(type, FloatType) and type.width == 8 and self.emulates_floats:
            return I8
        elif isinstance(type, IntegerType) and type.width in (2, 4):
            return integer(32, type.signedness)
        raise Decline(f"the type '{type}' needs {missing}, which the spirv.target_env lacks")

    def _lane(self, type: Type, storage_class: str = "") -> Type:
        is_emulated = self.emulates_floats and isinstance(type, FloatType) and type.width == 8
        return self._scalar(I8 if is_emulated else type, storage_class)

    def _vector(self, type: VectorType, storage_class: str) -> Type | None:
        if type.is_scalable() or type.rank > 1:
            return None
        if not is_number(type.element):
            return type if is_vector(type) else None
        element = self._lane(type.element, storage_class)
        if type.element_count() == 1:
            return element
        lowered = type.with_element(element)
        if not is_vector(lowered):
            return None
        if type.element_count() > 4 and not self.environment.allows("Vector16"):
            raise Decline(f"the type '{type}' needs the capability Vector16")
        return lowered

    def _tensor(self, type: TensorType) -> Type | None:
        if not (type.is_static() and 0 < type.element_count() <= LARGEST_WORD):
            return None
        if type.element is not INDEX and bit_width(type.element) < 8:
            return None
        return ArrayType.of(type.element_count(), self._lane(type.element))

    def stored_bits(self, element: Type) -> int:
        """How much of a memref one element takes, whatever holds it."""
        if element is I1:
            return int(self.bool_bits)
        if isinstance(element, ComplexType):
            return 2 * self.stored_bits(element.element)
        if isinstance(element, VectorType):
            return element.element_count() * self.stored_bits(element.element)
        return self.index.width if element is INDEX else bit_width(element)

    def _memref(self, type: MemRefType) -> Type | None:
        storage_class = storage_class_of(type)
        if not storage_class:
            raise Decline(f"'{type}' has no storage class: run map-memref-spirv-storage-class")
        if storage_class == "Image":
            return _image(type)
        if not type.ranked or (type.element is I1 and self.bool_bits != 8):
            return None
        element = self.element(I8 if type.element is I1 else type.element, storage_class)
        if element is None or not (is_scalar(element) or is_vector(element)):
            return None
        is_packed_vector = isinstance(type.element, VectorType) and (
            type.element.element is not INDEX and bit_width(type.element.element) < 8
        )
        if is_packed_vector:
            return None
        is_explicit = storage_class in _EXPLICIT_LAYOUT
        stride = total_bits(element) // 8 if is_explicit else 0
        array: Type
        if type.is_static():
            length = -(-extent_of(type) * self.stored_bits(type.element) // total_bits(element))
            if not 0 < length <= LARGEST_WORD:
                return None
            array = ArrayType.of(length, element, stride)
        else:
            array = element if self.environment.is_kernel else RuntimeArrayType.of(element, stride)
        if not self.environment.is_kernel:  # Vulkan binds only structs
            array = struct_of([(array, 0 if is_explicit else None, ())])
        return PointerType.of(array, storage_class)


def extent_of(type: MemRefType) -> int:
    """How many elements a memref of static shape spans; 0 if its layout does not tell."""
    strides, offset = type.strides_and_offset() or ((), DYNAMIC)
    if DYNAMIC in (*strides, offset) or 0 in type.shape:
        return 0
    pairs = list(zip(type.shape, strides, strict=True))
    last = sum((size - 1) * stride for size, stride in pairs)
    return offset + max([last + 1, *(size * stride for size, stride in pairs)])


def _image(type: MemRefType) -> Type | None:
    if not 1 <= type.rank <= 3 or type.element not in _IMAGE_FORMATS:
        return None
    traits = ("DepthUnknown", "NonArrayed", "SingleSampled", "NeedSampler")
    image = ImageType.of(type.element, f"Dim{type.rank}D", *traits, _IMAGE_FORMATS[type.element])
    return PointerType.of(SampledImageType.of(image), "UniformConstant")


def types_of(b: ConversionRewriter) -> SpirvTypes:
    assert isinstance(b.types, SpirvTypes)
    return b.types


def require_function(op: Operation) -> None:
    """SPIR-V has control flow only in functions."""
    try:
        IN_FUNCTION.verify_op(op)
    except Invalid:
        raise Decline("it is not in a function") from None


def lower(
    root: Operation,
    patterns: Patterns,
    options: Mapping[str, Any],
    illegal: Iterable[str] = (),
    keeps_casts: bool = True,
) -> None:
    """Run rules as a pass. It leaves what they decline, but for `illegal` ops and dialects.

    Upstream's passes differ in whether they fold the pairs of casts that earlier ones have left.
    """
    environment = Environment.around(root)
    target = environment.conversion_target()
    target.forbid(*illegal)
    if keeps_casts:
        target.allow(CAST)
    had_functions = bool(ops_named(root, "func.func"))
    convert(root, patterns, target, SpirvTypes(environment, options))
    if had_functions and ops_named(root, "spirv.func"):
        verify(root)  # a function and what refers to it may not both have been lowered
