"""NVIDIA's GPU instructions, and the attributes that describe a kernel."""

from barrierc.ir.builtin.attributes import UNIT, IntegerAttr
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.dialect import Dialect
from barrierc.ir.terms import Attribute, Type
from barrierc.ir.tree import Operation
from barrierc.syntax import kinds

nvvm = Dialect(
    "nvvm",
    topics=(
        "registers",
        "barriers",
        "target",
        "warp",
        "mbarrier",
        "fences",
        "copies",
        "control",
        "arithmetic",
        "matrix",
        "mma",
        "wmma",
        "wgmma",
        "conversions",
        "tcgen05",
        "tensormap",
        "releases",
    ),
)

# Earlier releases' ops that `releases` does not read, and what to write today.
_RENAMED = {
    "barrier0.and": "barrier.reduction",
    "barrier0.or": "barrier.reduction",
    "barrier0.popc": "barrier.reduction",
    "shfl.sync.bfly": "shfl.sync bfly",
}
for _old, _new in _RENAMED.items():
    nvvm.absent_ops[f"nvvm.{_old}"] = f"an earlier release had this op; write 'nvvm.{_new}'"

TENSOR_MAP_BYTES = 128

EXTENT_ATTRIBUTES = ("nvvm.maxntid", "nvvm.reqntid", "nvvm.cluster_dim")
COUNT_ATTRIBUTES = ("nvvm.minctasm", "nvvm.maxnreg", "nvvm.cluster_max_blocks")


def require(holds: object, message: str) -> None:
    """One rule of a verifier."""
    if not holds:
        raise Invalid(message)


def require_bare(holds: object, message: str) -> None:
    """A rule whose message does not start with the op's name."""
    if not holds:
        raise Invalid(message, bare=True)


@nvvm.attribute_verifier
def verify_kernel_attribute(op: Operation, name: str, attribute: Attribute) -> None:
    said = f"'\"{name}\"' attribute must be"
    if name == "nvvm.kernel":
        require_bare(op.name == "llvm.func", f"'{name}' attribute attached to unexpected op")
    elif name in EXTENT_ATTRIBUTES:
        holds = (
            kinds.DENSE_I32.accepts(attribute) and 0 < len(kinds.DENSE_I32.decode(attribute)) < 4
        )
        require_bare(holds, f"{said} integer array with maximum 3 index")
    elif name in COUNT_ATTRIBUTES:
        require_bare(isinstance(attribute, IntegerAttr), f"{said} integer constant")
    elif name == "nvvm.blocksareclusters":
        holds = {"nvvm.reqntid", "nvvm.cluster_dim"} <= op.attributes().keys()
        require_bare(holds, f"{said} used along with 'nvvm.reqntid' and 'nvvm.cluster_dim'")


@nvvm.argument_attribute_verifier
def verify_argument_attribute(
    function: Operation, name: str, attribute: Attribute, type: Type, is_result: bool
) -> None:
    if name != "nvvm.grid_constant" or is_result:
        return
    said = f"'\"{name}\"'"
    is_kernel = function.attribute("nvvm.kernel") is not None
    require_bare(is_kernel, f"{said} attribute must be present only on kernel arguments")
    require_bare(attribute is UNIT, f"{said} must be a unit attribute")
    require_bare(
        all("llvm.byval" in each for each in function.get("arg_attrs") if name in each),
        f"{said} attribute requires the argument to also have attribute 'llvm.byval'",
    )
