"""Checks how a kernel is launched against the chip, and tells the back end what it may assume."""

from __future__ import annotations

from math import prod

from barrierc.analysis.kernels import Extent, Geometry, Kernels, passthrough
from barrierc.dialects.gpu.launch import BLOCK, CLUSTER, GRID
from barrierc.hardware.chip import MAX_THREADS, Chip
from barrierc.hardware.vendors import AMD
from barrierc.ir.builtin.attributes import array_attr, integer_attr, string_attr
from barrierc.ir.builtin.types import I32, I64
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.traits import constant_integer
from barrierc.ir.tree import Operation
from barrierc.syntax import kinds

# The most that any launch asks for. It lasts until the static memory is known, after lowering.
DYNAMIC_SHARED_BYTES = "gpu.dynamic_shared_bytes"
USUAL_AMD_BOUND = 256  # what the translation assumes of a kernel that states nothing


def bound_kernel(kernel: Operation, stated: Geometry, host: Kernels, chip: Chip) -> None:
    """`stated` is what the attributes say, and `host` knows the launches."""
    promised = stated.block or stated.block_bound
    _check(kernel, chip, stated.block, stated.grid, stated.cluster)
    if stated.block_bound:
        _check_threads(kernel, stated.block_bound)
    launches = host.launches_of(kernel)
    blocks, grids, clusters = [host.launched_extents(kernel, it) for it in (BLOCK, GRID, CLUSTER)]
    for launch, block, grid, cluster in zip(launches, blocks, grids, clusters):
        _check(launch, chip, block, grid, cluster)
        if block and promised and prod(block) > prod(promised):
            message = f"starts {prod(block)} threads, but the kernel states {prod(promised)}"
            raise launch.error(message)

    sizes = [size for launch in launches for size in launch.group("dynamicSharedMemorySize")]
    asked = [stated.dynamic_shared_bytes, *map(constant_integer, sizes)]
    if most := max([size or 0 for size in asked]):
        kernel.set_attribute(DYNAMIC_SHARED_BYTES, integer_attr(most, I64))

    if stated.block_bound is None and stated.block:
        _state_size(kernel, chip, "known_block_size", stated.block)
    elif stated.block_bound is None and chip.vendor is AMD:
        threads = [prod(block) if block else MAX_THREADS for block in blocks] or [MAX_THREADS]
        bound = integer_attr(max(USUAL_AMD_BOUND, *threads), I32)
        kernel.set_attribute("rocdl.max_flat_work_group_size", bound)
    if stated.cluster and prod(stated.cluster) > 1:
        _state_cluster(kernel, chip, stated.cluster)


def _check(
    op: Operation, chip: Chip, block: Extent | None, grid: Extent | None, cluster: Extent | None
) -> None:
    if block:
        _check_threads(op, block)
    limits = (
        ("workgroup", block, chip.vendor.largest_block),
        ("grid", grid, chip.vendor.largest_grid),
    )
    for noun, sizes, largest in limits:
        for axis, size, most in zip("xyz", sizes or (), largest):
            if size > most:
                message = f"a {noun} of {size} along {axis} is more than {chip} allows, {most}"
                raise op.locate(Invalid(message, bare=True))
    if cluster and prod(cluster) > chip.max_cluster_size:
        message = f"a cluster of {prod(cluster)} workgroups is more than {chip} allows"
        raise op.locate(Invalid(f"{message}, {chip.max_cluster_size}", bare=True))


def _check_threads(op: Operation, block: Extent) -> None:
    if prod(block) > MAX_THREADS:
        message = f"a workgroup of {prod(block)} threads is more than any chip has, {MAX_THREADS}"
        raise op.locate(Invalid(message, bare=True))


def _state_size(kernel: Operation, chip: Chip, known: str, sizes: Extent) -> None:
    """In the vendor's own attribute, if any, unless one is there or the lowering will add it."""
    name = chip.vendor.size_attributes.get(known)
    said = {*kernel.attributes(), *passthrough(kernel)}
    if name and said.isdisjoint((known, name, *["nvvm.reqntid"] * (known == "known_block_size"))):
        kernel.set_attribute(name, kinds.DENSE_I32.attribute(sizes))


def _state_cluster(kernel: Operation, chip: Chip, sizes: Extent) -> None:
    if chip.vendor is not AMD:
        _state_size(kernel, chip, "known_cluster_size", sizes)
    elif "amdgpu-cluster-dims" not in passthrough(kernel):
        words = ["amdgpu-cluster-dims", ",".join(map(str, sizes))]
        others = getattr(kernel.attribute("passthrough"), "elements", ())
        entry = array_attr([string_attr(word) for word in words])
        kernel.set_attribute("passthrough", array_attr([*others, entry]))
