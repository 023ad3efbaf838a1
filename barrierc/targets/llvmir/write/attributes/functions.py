"""From the attributes of an `llvm.func` or an `llvm.call` to LLVM's function attributes."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from barrierc.dialects.llvm.metadata import DenormalModesAttr, MemoryEffectsAttr
from barrierc.hints import Any
from barrierc.ir.builtin.attributes import ArrayAttr, StringAttr
from barrierc.ir.builtin.spelling import quote
from barrierc.ir.builtin.types import I64, IntegerType
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.terms import Attribute
from barrierc.ir.tree import Operation
from barrierc.targets.llvmir.attribute_names import (
    ALLOCATION_KINDS,
    KEYWORDS,
    NUMBERED,
    PLAIN,
    STRINGS,
    STRINGS_OF_DEFINITIONS,
    TYPED,
)
from barrierc.targets.llvmir.spelling import is_portable
from barrierc.targets.llvmir.write.attributes.sets import Attributes
from barrierc.targets.llvmir.write.module import Function
from barrierc.targets.llvmir.write.symbols import checked_alignment
from barrierc.targets.llvmir.write.values import integer, undef

_ON_PARAMETERS = (
    "allocalign allocptr dead_on_unwind immarg inreg nest noalias noext noundef nonnull returned "
    "signext swiftasync swifterror swiftself writable zeroext"
).split()
# Pairs that LLVM's verifier refuses.
_CONFLICTS = (
    *(("noinline", "alwaysinline"), ("optnone", "optsize"), ("optnone", "minsize")),
    *(("optnone", "optdebug"), ("hot", "cold"), ("builtin", "nobuiltin")),
)


def _memory(attributes: Attributes, effects: MemoryEffectsAttr) -> None:
    places = {
        "argmem": effects.arg_mem,
        "inaccessiblemem": effects.inaccessible_mem,
        "errnomem": effects.errno_mem,
    }
    if effects.target_mem0 == effects.target_mem1 and not is_portable():
        places["target_mem"] = effects.target_mem0
    else:
        places |= {"target_mem0": effects.target_mem0, "target_mem1": effects.target_mem1}
    parts = [f"{place}: {access}" for place, access in places.items() if access != effects.other]
    general = [effects.other] if effects.other != "none" or not parts else []
    attributes.add("memory", ", ".join(general + parts))


def _old_denormals(modes: str) -> str:
    return modes.replace("|", ",").replace("sign", "-sign").replace("zero", "-zero")


def _denormals(attributes: Attributes, modes: DenormalModesAttr) -> None:
    general, single = (
        output if output == input else f"{output}|{input}"
        for output, input in (
            (modes.default_output_mode, modes.default_input_mode),
            (modes.float_output_mode, modes.float_input_mode),
        )
    )
    if "invalid" in general + single:
        raise Invalid("has an invalid denormal mode")
    if is_portable():
        attributes.set("denormal-fp-math", _old_denormals(general))
        attributes.set("denormal-fp-math-f32", _old_denormals(single))
        return
    parts = [general] if general != "ieee" or single == general else []
    attributes.add("denormal_fpenv", ", ".join(parts + [f"float: {single}"] * (single != general)))


def _allocation_size(attributes: Attributes, arguments: Sequence[int]) -> None:
    if len(arguments) > 2:
        raise Invalid("has more than two indices in its 'allocsize'")
    if arguments:
        attributes.add("allocsize", ",".join(map(str, arguments)))


def _no_builtins(attributes: Attributes, names: Sequence[Attribute]) -> None:
    if not names:
        attributes.set("no-builtins")
    for name in names:
        if isinstance(name, StringAttr):
            attributes.set(f"no-builtin-{name.value}")


def _defaults(attributes: Attributes, entries: dict[str, Attribute]) -> None:
    for key, value in entries.items():
        attributes.set(key, value.value if isinstance(value, StringAttr) else "")


def _unwind_table(attributes: Attributes, kind: Any) -> None:
    if kind.value != "none":
        attributes.add("uwtable", "sync" if kind.value == "sync" else "")


def _scale_range(attributes: Attributes, range: Any) -> None:
    least, most = range.min_range.value, range.max_range.value
    if least <= 0 or least.bit_count() != 1 or (most and (most.bit_count() != 1 or most < least)):
        raise Invalid(
            f"has the 'vscale_range' {least} to {most}",
            "LLVM needs powers of 2 in order, or 0 for no maximum",
        )
    attributes.add("vscale_range", f"{least},{most}")


Describer = Callable[[Attributes, Any], None]

_COMPOUND: dict[str, Describer] = {
    "memory_effects": _memory,
    "denormal_fpenv": _denormals,
    "allocsize": _allocation_size,
    "nobuiltins": _no_builtins,
    "default_func_attrs": _defaults,
    "uwtable_kind": _unwind_table,
    "frame_pointer": lambda attributes, kind: attributes.set("frame-pointer", kind.value),
    "target_features": lambda attributes, stated: attributes.set(
        "target-features", ",".join(stated.features)
    ),
    "passthrough": lambda attributes, listed: add_listed(attributes, listed, "passthrough"),
}
_COMPOUND_OF_DEFINITIONS: dict[str, Describer] = {
    "vscale_range": _scale_range,
    "no_signed_zeros_fp_math": lambda attributes, on: attributes.set(
        "no-signed-zeros-fp-math", str(on).lower()
    ),
}


def add_listed(attributes: Attributes, listed: Sequence[Attribute], field: str) -> None:
    """Attributes in LLVM's own words: each a name, or a pair of a name and a value."""
    for entry in listed:
        pair = entry.elements if isinstance(entry, ArrayAttr) else (entry,)
        if len(pair) != 2 and not isinstance(entry, StringAttr):
            raise Invalid(f"expected '{field}' to contain string or array attributes", bare=True)
        words = [each.value for each in pair if isinstance(each, StringAttr)]
        if len(words) != len(pair):
            raise Invalid(f"expected arrays within '{field}' to contain two strings", bare=True)
        _add_named(attributes, *words)


def _add_named(attributes: Attributes, key: str, value: str = "") -> None:
    is_number = value.isascii() and value.isdecimal() and len(value) <= 20
    if key in NUMBERED and not value:
        raise Invalid(f"LLVM attribute '{key}' expects a value", bare=True)
    if key in PLAIN and value:
        message = f"LLVM attribute '{key}' does not expect a value, found '{value}'"
        raise Invalid(message, bare=True)
    if key in _ON_PARAMETERS:
        raise Invalid(f"lists LLVM's attribute '{key}', which is only for parameters")
    if key in PLAIN:
        attributes.add(key)
    elif key == "alignstack" and is_number:
        attributes.keywords[key] = f"{key}={checked_alignment(int(value))}"
    elif key == "uwtable" and value in ("1", "2"):
        attributes.add(key, "sync" if value == "1" else "")
    elif key in ("allocsize", "vscale_range") and is_number:
        halves = divmod(int(value), 1 << 32)
        attributes.add(key, ",".join([str(half) for half in halves if half != 0xFFFFFFFF]))
    elif key == "allockind" and is_number:
        kinds = [kind for bit, kind in enumerate(ALLOCATION_KINDS) if int(value) >> bit & 1]
        attributes.add(key, quote(",".join(kinds)))
    elif key == "memory" and is_number:
        _memory(attributes, _unpacked_effects(int(value)))
    elif (key in NUMBERED and is_number) or key in TYPED:
        raise Invalid(f"gives LLVM's attribute '{key}' as a number", "use the op's own attribute")
    else:
        attributes.set(key, value)


def _unpacked_effects(bits: int) -> MemoryEffectsAttr:
    """LLVM stores two bits for each kind of place."""
    places = "arg_mem inaccessible_mem errno_mem other target_mem0 target_mem1".split()
    accesses = ("none", "read", "write", "readwrite")
    return MemoryEffectsAttr.of(
        **{place: accesses[bits >> 2 * at & 3] for at, place in enumerate(places)}
    )


def describe(op: Operation, attributes: Attributes, is_definition: bool = False) -> None:
    """Upstream gives a declaration none of the attributes that only steer code generation."""
    strings = STRINGS | STRINGS_OF_DEFINITIONS if is_definition else STRINGS
    compound = _COMPOUND | _COMPOUND_OF_DEFINITIONS if is_definition else _COMPOUND
    for name in sorted(op.signature.properties):
        if name in KEYWORDS:
            attributes.add(KEYWORDS[name])
        elif name in strings and op.get(name) is not False:
            attributes.set(strings[name], "" if op.get(name) is True else op.get(name))
        elif name in compound:
            compound[name](attributes, op.get(name))
    for pair in _CONFLICTS:
        if all(keyword in attributes.keywords for keyword in pair):
            raise Invalid(f"is both '{pair[0]}' and '{pair[1]}', which LLVM does not allow")
    _check_allocation_size(op)


def _check_allocation_size(op: Operation) -> None:
    if "function_type" in op.definition.attributes:
        types = op.get("function_type").inputs
    else:
        types = op.signature.types_of("callee_operands")[op.get("callee") is None :]
    for at in op.get("allocsize") or ():
        if not (0 <= at < len(types) and isinstance(types[at], IntegerType)):
            raise Invalid(f"has {at} in its 'allocsize', which is not the index of an integer")


def _check_modular_format(op: Operation) -> None:
    """Its third field counts arguments from 1; the variable ones are one more, and none is 0."""
    fields, type = op.get("modular_format").split(","), op.get("function_type")
    least = 1 if is_portable() else 0  # LLVM 22 has no 0
    indices = [str(each) for each in range(least, len(type.inputs) + type.variadic + 1)]
    if len(fields) < 5 or fields[2] not in indices:
        raise Invalid(
            "has a 'modular_format' that LLVM does not accept",
            "write `type,format index,first argument index,function,name`, with indices in range",
        )


def describe_function(function: Function) -> None:
    op, node = function.op, function.module.node
    describe(op, function.attributes, bool(op.regions[0].blocks))
    keywords = function.attributes.keywords
    if "optnone" in keywords and "noinline" not in keywords:
        raise Invalid("is 'optnone', and so must be 'noinline' too")
    if "builtin" in keywords:
        raise Invalid("is 'builtin', which only a call can be")
    if op.get("modular_format") is not None:
        _check_modular_format(op)
    if (count := op.get("function_entry_count")) is not None:
        kind = "synthetic_" * (count.count_type == "synthetic") + "function_entry_count"
        numbers = [count.entry_count, *sorted(set(count.imports))]
        function.metadata["prof"] = node(kind, *[integer(each, I64) for each in numbers])
    if (hint := op.get("vec_type_hint")) is not None:
        function.module.layout.alignment(hint.hint.value)  # refuses a type that has no values
        function.metadata["vec_type_hint"] = node(undef(hint.hint.value), integer(hint.is_signed))
    for name in ("work_group_size_hint", "reqd_work_group_size"):
        if op.get(name) is not None:
            function.metadata[name] = node(*map(integer, op.get(name)))
    if (size := op.get("intel_reqd_sub_group_size")) is not None:
        function.metadata["intel_reqd_sub_group_size"] = node(integer(size))
