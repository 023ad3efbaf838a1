"""The enums, handle types and loop-mapping attributes of the gpu dialect."""

from barrierc.dialects.gpu import gpu
from barrierc.ir.constraints import exactly
from barrierc.syntax.enums import Enum
from barrierc.syntax.notations import UINT64
from barrierc.syntax.parametric import DialectAttribute, DialectType, declare, parameter

BRACKETED = "`<` $value `>`"

ADDRESS_SPACES = Enum(
    "GPU address space", {"global": 1, "workgroup": 2, "private": 3, "constant": 4}
)
ADDRESS_SPACE = ADDRESS_SPACES.attribute_kind(gpu, "address_space", BRACKETED)
WORKGROUP = ADDRESS_SPACE.attribute("workgroup")

AXES = Enum("a dimension, either 'x', 'y', or 'z'", "x y z")
AXIS = AXES.attribute_kind(gpu, "dim")

# How the iterations of an scf.forall are spread over the hardware.
MAPPING_IDS = Enum(
    "Mapping ids for loop mapping", " ".join(["x y z", *[f"linear_dim_{n}" for n in range(10)]])
)
for level in ("block", "warpgroup", "warp", "thread", "lane"):
    MAPPING_IDS.attribute_kind(gpu, level, BRACKETED)
ADDRESS_SPACES.attribute_kind(gpu, "memory_space", BRACKETED)


@declare(gpu, "mask", "`<` params `>`")
class MappingMask(DialectAttribute):
    mask: int = parameter(UINT64)


@declare(gpu, "async.token")
class AsyncTokenType(DialectType):
    """Stands for the end of an asynchronous operation."""


@declare(gpu, "named_barrier")
class NamedBarrierType(DialectType):
    """A barrier for some of a workgroup's subgroups."""


TOKEN = exactly(AsyncTokenType.of(), "async token type")
NAMED_BARRIER = exactly(NamedBarrierType.of(), "named barrier type")
