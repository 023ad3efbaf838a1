"""What a descriptor op puts in each field of `layouts.DESCRIPTOR`."""

from barrierc.dialects.amdgpu.layouts import DESCRIPTOR, GATHER, MAX_RANK
from barrierc.dialects.amdgpu.tdm import list_of, mode_of
from barrierc.dialects.common.mixed import Mixed
from barrierc.ir.builtin.shaped import lane_count
from barrierc.ir.builtin.types import bit_width
from barrierc.ir.tree import Operation

DESCRIPTORS = ("amdgpu.make_dma_descriptor", "amdgpu.make_gather_dma_descriptor")
# Each op that takes a descriptor, with the rocdl op that takes its words.
COPIES = {
    "amdgpu.tensor_load_to_lds": "rocdl.tensor.load.to.lds",
    "amdgpu.tensor_store_from_lds": "rocdl.tensor.store.from.lds",
}

# The field that holds each entry of a list, from the innermost outwards. The stride of dimension 0
# is always 1, and is not stored.
LIST_FIELDS = {
    "globalSize": ("tensor_dim", 0),
    "sharedSize": ("tile_dim", 0),
    "globalStride": ("stride", 1),
}
# The field that says whether an operand is there.
PRESENCE_FIELDS = {
    "atomic_barrier_address": "arrives",
    "iteration_count": "iterates",
    "pad_amount": "pads",
}


def contents_of(op: Operation) -> dict[str, Mixed]:
    """The number or the original value for each field that the op gives one."""
    contents: dict[str, Mixed] = {"element_size": bit_width(op.type_of("base").element) // 8}
    for keyword, (stem, first) in LIST_FIELDS.items():
        for dimension, entry in enumerate(list_of(op, keyword)[::-1][first:]):
            contents[f"{stem}{dimension}"] = entry
    for operand in op.definition.operands:
        for value in op.group(operand):
            if operand in DESCRIPTOR:
                contents[operand] = value
            if operand in PRESENCE_FIELDS:
                contents[PRESENCE_FIELDS[operand]] = True
    if op.group("atomic_barrier_address"):
        contents["barrier_address"] = op.value("atomic_barrier_address")
    if mode_of(op.signature) == GATHER:
        contents["row_count"] = lane_count(op.type_of("indices"))
    return contents


def mode_fault(op: Operation) -> tuple[str, str] | None:
    """A message and its help, if the op asks for two things that take the same words."""
    mode = mode_of(op.signature)
    if mode == GATHER and op.group("iteration_count"):
        return "cannot iterate in gather mode", "the row indices take those words"
    most = MAX_RANK[mode]
    if len(op.get("global_static_sizes")) > most:
        help = "the steps and the count take the words of the next dimension"
        return f"can iterate only over tiles of rank at most {most}", help
    return None
