"""Tokens, barrier groups, descriptors and accumulators."""

from barrierc.dialects.nvgpu import nvgpu
from barrierc.hardware.address_spaces import SHARED, space_number
from barrierc.ir.builtin.shaped import MemRefType, VectorType
from barrierc.ir.constraints import exactly
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.terms import Attribute
from barrierc.syntax.core import ATTRIBUTE, TYPE
from barrierc.syntax.enums import Enum
from barrierc.syntax.notations import UINT32
from barrierc.syntax.parametric import DialectType, declare, parameter

_STRUCT = "`<` struct(params) `>`"

# The numbers are those of the CUDA driver's tensor map enums.
SWIZZLE = Enum(
    "Tensor map swizzling mode of shared memory banks", "none swizzle_32b swizzle_64b swizzle_128b"
)
PROMOTION = Enum("Tensor map L2 promotion type", "none l2promo_64b l2promo_128b l2promo_256b")
FILL = Enum("Tensor map out-of-bounds fill type", "zero nan")
INTERLEAVE = Enum("Tensor map interleave layout type", "none interleave_16b interleave_32b")
for _mnemonic, _enum in {
    "swizzle": SWIZZLE,
    "l2promo": PROMOTION,
    "oob": FILL,
    "interleave": INTERLEAVE,
}.items():
    _enum.attribute_kind(nvgpu, _mnemonic)

SWIZZLE_BYTES = {"swizzle_32b": 32, "swizzle_64b": 64, "swizzle_128b": 128}


def is_shared(space: Attribute | None) -> bool:
    return space_number(space, ("gpu",)) == SHARED


def _check_memref(type: object) -> None:
    if not (isinstance(type, MemRefType) and type.ranked):
        raise Invalid("invalid kind of type specified", "'tensor' must be a ranked memref")


@declare(nvgpu, "device.async.token")
class CopyToken(DialectType):
    pass


@declare(nvgpu, "mbarrier.token")
class BarrierToken(DialectType):
    pass


@declare(nvgpu, "mbarrier.group", _STRUCT)
class BarrierGroup(DialectType):
    space: Attribute = parameter(ATTRIBUTE, key="memorySpace")
    count: int = parameter(UINT32, default=1, key="num_barriers")


@declare(nvgpu, "tensormap.descriptor", _STRUCT)
class TensorMap(DialectType):
    """`tensor` is the type of one box, as it lies in shared memory."""

    tensor: MemRefType = parameter(TYPE)
    swizzle: str = parameter(SWIZZLE)
    l2promo: str = parameter(PROMOTION)
    oob: str = parameter(FILL)
    interleave: str = parameter(INTERLEAVE)

    def verify(self) -> None:
        _check_memref(self.tensor)


@declare(nvgpu, "warpgroup.descriptor", _STRUCT)
class MatrixDescriptor(DialectType):
    tensor: MemRefType = parameter(TYPE)

    def verify(self) -> None:
        _check_memref(self.tensor)


@declare(nvgpu, "warpgroup.accumulator", _STRUCT)
class Accumulator(DialectType):
    """A whole matrix, spread over the registers of a warp group."""

    fragmented: VectorType = parameter(TYPE)

    def verify(self) -> None:
        if not isinstance(self.fragmented, VectorType):
            raise Invalid("invalid kind of type specified", "'fragmented' must be a vector")


COPY_TOKEN = exactly(CopyToken.of(), "device async token type")
BARRIER_TOKEN = exactly(BarrierToken.of()).called("")  # upstream's errors have no words for it
BARRIER_GROUP = BarrierGroup.constraint("mbarrier barrier type")
TENSOR_MAP = TensorMap.constraint("TensorMap descriptor")
MATRIX_DESCRIPTOR = MatrixDescriptor.constraint("Warpgroup matrix descriptor type")
ACCUMULATOR = Accumulator.constraint("")
