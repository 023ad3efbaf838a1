"""Finds the chip that an op is for."""

from __future__ import annotations

import re
from collections.abc import Iterator, Set

from barrierc.analysis.kernels import passthrough
from barrierc.dialects.common.availability import targets_of
from barrierc.hardware.chip import NVIDIA_CHIPS, WAVE32, WAVE64, Chip
from barrierc.hardware.vendors import UNKNOWN, VENDORS, Vendor, vendor_of
from barrierc.hints import Any, NamedTuple
from barrierc.ir.builtin.attributes import StringAttr
from barrierc.ir.queries import dialects_in
from barrierc.ir.tree import Operation

_WAVE_FLAGS = {"wave64": WAVE64, "no_wave64": WAVE32}


class _Stated(NamedTuple):
    chip: str = ""
    features: str = ""  # with commas between
    triple: str = ""
    data_layout: str = ""


def resolve_chip(
    op: Operation, name: str = "", lanes: int = 0, dialects: Set[str] | None = None
) -> Chip:
    """The chip of a function or module. `name` and `lanes`, from flags, override its attributes.

    Inner ops override outer ones, and what is stated for another chip is ignored. A module that
    names no chip has that of its functions. Without any, the dialects in use tell the vendor;
    a caller with many kernels in one module passes those `dialects`, which saves a walk.
    """
    scopes = [op]
    while (parent := scopes[-1].parent()) is not None:
        scopes.append(parent)
    stated = [each for scope in scopes for each in _stated_by(scope)]
    if not any(each.chip for each in stated):
        inside = (_own(child) for region in op.regions for child in region.ops())
        stated += next(([each] for each in inside if each.chip), [])
    name = name or next((each.chip for each in stated if each.chip), "")
    stated = [each for each in stated if each.chip in ("", name)]
    vendor = vendor_of(name or next((each.triple for each in stated if each.triple), ""))
    if vendor is UNKNOWN:
        vendor = _vendor_in_use(scopes, dialects)
    stated = [each for each in stated if not each.triple or vendor_of(each.triple) is vendor]
    triple = next((each.triple for each in stated if each.triple), "")
    layout = next((each.data_layout for each in stated if each.data_layout), "")
    features = ",".join(each.features for each in reversed(stated)).split(",")
    return Chip(name, list(filter(None, features)), vendor, lanes, triple, layout)


def _stated_by(op: Operation) -> Iterator[_Stated]:
    yield _own(op)
    for target in targets_of(op):
        flags = getattr(target, "flags", None)
        waves = [each for flag, each in _WAVE_FLAGS.items() if flags and flag in flags.entries]
        yield _Stated(target.chip, ",".join([*waves, target.features]), target.triple)
    described: Any = op.attribute("llvm.target")
    if hasattr(described, "triple"):
        yield _Stated(described.chip, _joined(described.features), described.triple)
    yield _Stated(_implied_chip(op))


def _own(op: Operation) -> _Stated:
    """What LLVM's own attributes of a function or module say."""
    others = passthrough(op)
    return _Stated(
        _text(op, "target_cpu") or others.get("target-cpu", ""),
        _joined(op.attribute("target_features")) or others.get("target-features", ""),
        triple_of(op),
        _text(op, "llvm.data_layout") or _specified_layout(op),
    )


def _implied_chip(op: Operation) -> str:
    """By Triton's attribute, or by a triple such as `amdgpu9.42-amd-amdhsa`."""
    backend, _, name = _text(op, "ttg.target").partition(":")
    if backend == "cuda":  # Triton uses the instructions that only this very chip has
        return f"sm_{name}a" if f"sm_{name}a" in NVIDIA_CHIPS else f"sm_{name}"
    triple = re.match(r"amdgpu([0-9]+)\.([0-9a-f]{2})-", triple_of(op))
    return name if backend == "hip" else f"gfx{triple[1]}{triple[2]}" if triple else ""


def _specified_layout(op: Operation) -> str:
    """The triple's layout, with the pointers to which a `#dlti.dl_spec` gives another width."""
    entries = getattr(op.attribute("dlti.dl_spec"), "entries", ())
    if not entries or not (usual := Chip(triple=triple_of(op))).data_layout:
        return ""
    parts = [usual.data_layout]
    for entry in entries:
        space = getattr(entry.key, "address_space", None)
        if space is not None and entry.value.expanded()[0] != usual.layout.bits(entry.key):
            parts.append(":".join(map(str, [f"p{space}", *entry.value.expanded()])))
    return "-".join(parts)


def triple_of(op: Operation) -> str:
    """That which the op itself states, if any."""
    return _text(op, "llvm.target_triple")


def _text(op: Operation, name: str) -> str:
    attribute = op.attribute(name)
    return attribute.value if isinstance(attribute, StringAttr) else ""


def _joined(features: object) -> str:
    return ",".join(getattr(features, "features", ()))


def _vendor_in_use(scopes: list[Operation], dialects: Set[str] | None) -> Vendor:
    """By the attributes of the first of `scopes`, and the ops of the module that it lies in."""
    module = next((each for each in scopes if each.name.endswith(".module")), scopes[0])
    used = set(dialects or dialects_in(module))
    used.update(name.partition(".")[0] for name in (module.name, *scopes[0].attributes()))
    return next((vendor for vendor in VENDORS if used.intersection(vendor.dialects)), UNKNOWN)
