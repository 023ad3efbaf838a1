"""From LLVM's attributes of functions, calls and parameters to those of ops."""

from __future__ import annotations

from collections.abc import Callable

from barrierc.hints import Any, Final
from barrierc.ir.builtin.attributes import (
    UNIT,
    array_attr,
    dictionary_attr,
    integer_attr,
    string_attr,
    type_attr,
)
from barrierc.ir.builtin.types import I32
from barrierc.ir.declaration import OpDef
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.terms import Attribute
from barrierc.targets.llvmir.attribute_names import (
    ALLOCATION_KINDS,
    FLOAT_CLASSES,
    KEYWORDS,
    NUMBERED,
    ORDER,
    PARAMETER_FLAGS,
    PARAMETER_NUMBERS,
    STRINGS,
    STRINGS_OF_DEFINITIONS,
    TYPED,
)
from barrierc.targets.llvmir.read.constants import dialect_attribute
from barrierc.targets.llvmir.read.importer import Importer
from barrierc.targets.llvmir.read.parse.entities import Property
from barrierc.targets.llvmir.read.parse.module import GROUP_REFERENCE

GRID_CONSTANT: Final = "nvvm.grid_constant"

_KEYWORD_FIELDS: Final = {keyword: field for field, keyword in KEYWORDS.items()}
_STRING_FIELDS: Final = {key: field for field, key in (STRINGS | STRINGS_OF_DEFINITIONS).items()}
_ACCESSES: Final = ("none", "read", "write", "readwrite")  # as bits, these intersect
_PLACES: Final = {
    "argmem:": ["arg_mem"],
    "inaccessiblemem:": ["inaccessible_mem"],
    "errnomem:": ["errno_mem"],
    "target_mem0:": ["target_mem0"],
    "target_mem1:": ["target_mem1"],
    "target_mem:": ["target_mem0", "target_mem1"],
}
_ALL_PLACES: Final = "other arg_mem inaccessible_mem errno_mem target_mem0 target_mem1".split()
# What earlier releases wrote for a `memory(...)`.
_OLD_MEMORY: Final = {
    "readnone": "none",
    "readonly": "read",
    "writeonly": "write",
    "argmemonly": "argmem: readwrite",
    "inaccessiblememonly": "inaccessiblemem: readwrite",
    "inaccessiblemem_or_argmemonly": "argmem: readwrite inaccessiblemem: readwrite",
}
_DENORMAL_MODES: Final = ("ieee", "preservesign", "positivezero", "dynamic")
_NO_BUILTIN: Final = "no-builtin-"

Values = dict[str, Any]  # of an op's attributes


def _bad(stated: Property) -> Invalid:
    return Invalid(f"invalid value for the attribute '{stated.name}'")


def _numbers(stated: Property, most: int, bits: int = 64) -> list[int]:
    numbers = [each for each in stated.arguments if each != ","]
    fits = all(isinstance(each, int) and 0 <= each < 1 << bits for each in numbers)
    if not (fits and 0 < len(numbers) <= most):
        raise _bad(stated)
    return numbers


def _choice(stated: Property, word: object, choices: tuple[str, ...]) -> str:
    if not isinstance(word, str) or word not in choices:
        raise _bad(stated)
    return word


class AttributeSet:
    """The attributes of a function, a call or a global. Each part takes those that it converts."""

    def __init__(self, importer: Importer, stated: list[Property]) -> None:
        self.importer = importer
        self.keywords: dict[str, Property] = {}
        self.strings: dict[str, Property] = {}
        for each in stated:
            is_group = each.name == GROUP_REFERENCE and not each.is_string
            for member in importer.module.groups.get(each.arguments[0], []) if is_group else [each]:
                (self.strings if member.is_string else self.keywords)[member.name] = member

    def take_memory(self) -> Any:
        """None where it may do anything."""
        effects = [_ACCESSES.index("readwrite")] * len(_ALL_PLACES)
        for name in ("memory", *_OLD_MEMORY):
            if (stated := self.keywords.pop(name, None)) is not None:
                words = stated.arguments if name == "memory" else _OLD_MEMORY[name].split()
                effects = [one & other for one, other in zip(effects, _accesses(stated, words))]
        accesses = [_ACCESSES[at] for at in effects]
        if set(accesses) == {"readwrite"}:
            return None
        return dialect_attribute("memory_effects").of(*accesses)

    def take_declared(self, definition: OpDef) -> Values:
        """Those that have an attribute of their own on this op."""
        values: Values = {}
        declared = definition.attributes
        for keyword in list(self.keywords):
            if _KEYWORD_FIELDS.get(keyword, "") in declared:
                del self.keywords[keyword]
                values[_KEYWORD_FIELDS[keyword]] = True
        for key in list(self.strings):
            if (field := _STRING_FIELDS.get(key, "")) in declared:
                text = string_attr(self.strings.pop(key).arguments[0])
                values[field] = text if declared[field].accepts(text) else True
        for field, take in _COMPOUND.items():
            if field in declared:
                values[field] = take(self)
        return values

    def listed(self) -> Attribute | None:
        """The rest in LLVM's own words and order: each a name, or a name and a value."""
        for stated in self.keywords.values():
            if stated.name not in ORDER or stated.name in TYPED:
                self.importer.warn(
                    stated.offset,
                    f"'{stated.name}' attribute is invalid on current operation, skipping it",
                )
        known = [name for name in self.keywords if name in ORDER and name not in TYPED]
        pairs = [(name, _as_text(self.keywords[name])) for name in sorted(known, key=ORDER.index)]
        pairs += [(key, self.strings[key].arguments[0]) for key in sorted(self.strings)]
        entries: list[Attribute] = [
            array_attr([string_attr(key), string_attr(value)]) if value else string_attr(key)
            for key, value in pairs
        ]
        return array_attr(entries) if entries else None


def _as_text(stated: Property) -> str:
    if stated.name == "allockind" and stated.arguments:
        kinds = [
            _choice(stated, each, ALLOCATION_KINDS) for each in str(stated.arguments[0]).split(",")
        ]
        return str(sum([1 << ALLOCATION_KINDS.index(each) for each in set(kinds)]))
    return str(_numbers(stated, 1)[0]) if stated.name in NUMBERED else ""


def _accesses(stated: Property, words: list[Any]) -> list[int]:
    accesses = dict.fromkeys(_ALL_PLACES, 0)
    places = _ALL_PLACES
    for word in words:
        if isinstance(word, str) and word in _PLACES:
            places = _PLACES[word]
        elif word != ",":
            accesses.update(
                dict.fromkeys(places, _ACCESSES.index(_choice(stated, word, _ACCESSES)))
            )
    return list(accesses.values())


def _allocation_size(attributes: AttributeSet) -> Any:
    stated = attributes.keywords.pop("allocsize", None)
    return None if stated is None else _numbers(stated, 2, 31)


def _no_builtins(attributes: AttributeSet) -> Any:
    keys = sorted([key for key in attributes.strings if key.startswith(_NO_BUILTIN)])
    for key in keys:
        del attributes.strings[key]
    if attributes.strings.pop("no-builtins", None) is not None:
        return []
    return [string_attr(key[len(_NO_BUILTIN) :]) for key in keys] or None


def _unwind_table(attributes: AttributeSet) -> Any:
    stated = attributes.keywords.pop("uwtable", None)
    if stated is None:
        return None
    kind = _choice(stated, [*stated.arguments, "async"][0], ("sync", "async"))
    return dialect_attribute("uwtableKind").of(kind)


def _scale_range(attributes: AttributeSet) -> Any:
    stated = attributes.keywords.pop("vscale_range", None)
    if stated is None:
        return None
    bounds = [integer_attr(each, I32) for each in _numbers(stated, 2, 32)]
    return dialect_attribute("vscale_range").of(bounds[0], bounds[-1])


def _frame_pointer(attributes: AttributeSet) -> Any:
    stated = attributes.strings.pop("frame-pointer", None)
    if stated is None:
        return None
    cls = dialect_attribute("framePointerKind")
    kinds = tuple(cls.schema.parameters["value"].notation.cases)
    return cls.of(_choice(stated, stated.arguments[0], kinds))


def _target_features(attributes: AttributeSet) -> Any:
    stated = attributes.strings.pop("target-features", None)
    if stated is None:
        return None
    features = [each for each in stated.arguments[0].split(",") if each]
    return dialect_attribute("target_features").of(features)


def _no_signed_zeros(attributes: AttributeSet) -> Any:
    stated = attributes.strings.pop("no-signed-zeros-fp-math", None)
    return None if stated is None else stated.arguments[0] == "true"


def _denormal_pair(stated: Property, words: list[Any]) -> list[str]:
    """The modes of output and input. One word stands for both."""
    modes = [_choice(stated, each, _DENORMAL_MODES) for each in words if each not in (",", "|")]
    return [modes[0], modes[-1]] if modes else []


def _denormals(attributes: AttributeSet) -> Any:
    """Release 22 has two strings where trunk has one keyword."""
    pairs: list[list[str]] = [[], []]  # in general, and for f32
    for at, key in enumerate(["denormal-fp-math", "denormal-fp-math-f32"]):
        if (old := attributes.strings.pop(key, None)) is not None:
            words = old.arguments[0].replace("-", "").replace(",", " ").split()
            pairs[at] = _denormal_pair(old, words)
    if (stated := attributes.keywords.pop("denormal_fpenv", None)) is not None:
        words = stated.arguments
        split = words.index("float:") if "float:" in words else len(words)
        pairs = [_denormal_pair(stated, words[:split]), _denormal_pair(stated, words[split + 1 :])]
    general = pairs[0] or ["ieee", "ieee"]
    modes = general + (pairs[1] or general)
    return None if set(modes) == {"ieee"} else dialect_attribute("denormal_fpenv").of(*modes)


_COMPOUND: Final[dict[str, Callable[[AttributeSet], Any]]] = {
    "allocsize": _allocation_size,
    "nobuiltins": _no_builtins,
    "uwtable_kind": _unwind_table,
    "vscale_range": _scale_range,
    "frame_pointer": _frame_pointer,
    "target_features": _target_features,
    "no_signed_zeros_fp_math": _no_signed_zeros,
    "denormal_fpenv": _denormals,
}


# Parameters and results


def _parameter_value(stated: Property) -> Attribute | None:
    name, arguments = stated.name, stated.arguments
    if name in PARAMETER_FLAGS or name == "nocapture":
        return UNIT
    if name in PARAMETER_NUMBERS:
        return integer_attr(_numbers(stated, 1)[0])
    if name in TYPED:
        return type_attr(arguments[0])
    if name == "dead_on_return":
        return integer_attr(_numbers(stated, 1)[0] if arguments else -1)
    if name == "range":
        from barrierc.dialects.llvm.metadata import constant_range

        return constant_range(arguments[0], arguments[1], arguments[2])
    if name != "nofpclass":
        return None
    if arguments and isinstance(arguments[0], int):
        return integer_attr(_numbers(stated, 1, 10)[0])
    mask = 0
    for word in arguments:
        mask |= FLOAT_CLASSES[_choice(stated, word, tuple(FLOAT_CLASSES))]
    return integer_attr(mask)


def parameter_entries(importer: Importer, stated: list[Property]) -> dict[str, Attribute]:
    entries: dict[str, Attribute] = {}
    for each in stated:
        if each.is_string and each.name == GRID_CONSTANT:
            entries[GRID_CONSTANT] = UNIT
        elif each.name == "captures" and each.arguments == ["none"]:
            entries["llvm.nocapture"] = UNIT
        elif not each.is_string and (value := _parameter_value(each)) is not None:
            entries["llvm." + each.name] = value
        elif each.name.startswith("swift"):  # these choose a register
            importer.warn(each.offset, f"skipping '{each.name}', which has no attribute")
        else:
            importer.drop_hint(each.offset, f"unhandled parameter attribute: {each.name}")
    return entries


def parameter_array(importer: Importer, lists: list[list[Property]]) -> Attribute | None:
    """For `arg_attrs` or `res_attrs`."""
    if not any(lists):
        return None
    dictionaries = [parameter_entries(importer, each) for each in lists]
    return (
        array_attr([dictionary_attr(each) for each in dictionaries]) if any(dictionaries) else None
    )
