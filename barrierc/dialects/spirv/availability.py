"""The version, capabilities and extensions that ops and types need, and that a module declares."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from barrierc.dialects.spirv import enumerants, enums, types
from barrierc.dialects.spirv.attributes import Linkage, TargetEnvironment, VceTriple
from barrierc.dialects.spirv.decorations import DECORATIONS
from barrierc.dialects.spirv.enums import IMAGE_PARAMETERS, enum_of
from barrierc.dialects.spirv.instructions import Instruction, NeedsByType
from barrierc.dialects.spirv.opcodes import OPCODES
from barrierc.dialects.spirv.tables import VERSIONS, Requirements
from barrierc.ir.builtin.attributes import StringAttr, TypeAttr
from barrierc.ir.builtin.shaped import VectorType
from barrierc.ir.builtin.types import BF16, FloatType, IntegerType
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.signature import Signature
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation

_CAPABILITIES = enumerants.CAPABILITY.needs

# What lets memory of a storage class hold numbers of 8 or 16 bits.
_NARROW_STORAGE = {
    8: {
        "StorageBuffer": "StorageBuffer8BitAccess",
        "PhysicalStorageBuffer": "StorageBuffer8BitAccess",
        "Uniform": "UniformAndStorageBuffer8BitAccess",
        "PushConstant": "StoragePushConstant8",
    },
    16: {
        "StorageBuffer": "StorageBuffer16BitAccess",
        "PhysicalStorageBuffer": "StorageBuffer16BitAccess",
        "Uniform": "StorageUniform16",
        "PushConstant": "StoragePushConstant16",
        "Input": "StorageInputOutput16",
        "Output": "StorageInputOutput16",
    },
}
# With such a capability alone, a module may still move and widen those numbers.
_MOVES = ("spirv.Load", "spirv.Store", "spirv.FConvert", "spirv.SConvert", "spirv.UConvert")

_TYPE_INSTRUCTIONS: dict[type[Type], str] = {
    types.RuntimeArrayType: "TypeRuntimeArray",
    types.MatrixType: "TypeMatrix",
    types.CooperativeMatrixType: "TypeCooperativeMatrixKHR",
    types.ArmTensorType: "TypeTensorARM",
    types.NamedBarrierType: "TypeNamedBarrier",
}


def with_implied(capabilities: Iterable[str]) -> dict[str, None]:
    """The capabilities, and then all that they imply."""
    found = list(dict.fromkeys(capabilities))
    for capability in found:
        found += [each for each in _CAPABILITIES[capability].capabilities if each not in found]
    return dict.fromkeys(found)


def _number_needs(
    type: IntegerType | FloatType, storage: str, lenient: bool
) -> Iterator[Requirements]:
    stored = _NARROW_STORAGE.get(type.width, {})
    if type in types.ENCODED_FLOATS:
        (own,) = enumerants.FP_ENCODING.needs[str(type)].capabilities
        # The capability itself comes later, as in upstream's lists: see `TypeWalk.encodings`.
        yield Requirements(f"{_CAPABILITIES[own].extensions[0]} {stored.get(storage, '')}")
        return
    own = f"{'Int' if isinstance(type, IntegerType) else 'Float'}{type.width}"
    if own in _CAPABILITIES:
        wanted = [stored.get(storage, own)]
        if lenient:
            wanted += [own, *stored.values()]
            wanted += ["Float16Buffer"] if own == "Float16" else []
        yield Requirements(" ".join(dict.fromkeys(wanted)))


class TypeWalk:
    """Gives each type's needs once. A `lenient` walk accepts any way to declare narrow numbers."""

    def __init__(self, lenient: bool) -> None:
        self.lenient = lenient
        self.numbers: set[Type] = set()
        self.seen: set[tuple[Type, str, bool]] = set()

    def needs(
        self, type: Type, storage: str = "", only_moved: bool = False
    ) -> Iterator[Requirements]:
        if (type, storage, only_moved) in self.seen:
            return
        self.seen.add((type, storage, only_moved))
        if isinstance(type, (IntegerType, FloatType)):
            self.numbers.add(type)
            yield from _number_needs(type, storage, self.lenient and (only_moved or bool(storage)))
        elif isinstance(type, types.PointerType):
            yield from self.needs(type.pointee, type.storage_class)
            yield from enums.STORAGE_CLASS.needs(type.storage_class)
        else:
            for part in types.held_types(type):
                yield from self.needs(part, storage, only_moved)
            yield from _own_needs(type)

    def encodings(self) -> Iterator[Requirements]:
        """What the floats met so far need, wherever they are kept."""
        for type in types.ENCODED_FLOATS:
            if type in self.numbers:
                yield enumerants.FP_ENCODING.needs[str(type)]


def _own_needs(term: Type) -> Iterator[Requirements]:
    if type(term) in _TYPE_INSTRUCTIONS:
        yield OPCODES.needs[_TYPE_INSTRUCTIONS[type(term)]]
    if isinstance(term, types.ImageType):
        for field, enum in IMAGE_PARAMETERS.items():
            yield from enum.needs(getattr(term, field))
        if isinstance(term.element, IntegerType) and term.element.width == 64:
            yield Requirements("Int64ImageEXT")
        is_storage = term.sampler_use == "NoSampler" and term.dim != "SubpassData"
        if is_storage and term.sampling == "MultiSampled":
            yield Requirements("StorageImageMultisample")
    elif isinstance(term, VectorType) and term.element_count() > 4:
        yield Requirements("Vector16")
    elif isinstance(term, VectorType) and isinstance(term.element, types.PointerType):
        yield OPCODES.needs["MaskedGatherINTEL"]
    elif isinstance(term, types.CooperativeMatrixType) and term.element in types.ENCODED_FLOATS:
        yield Requirements(
            "BFloat16CooperativeMatrixKHR" if term.element is BF16 else "Float8CooperativeMatrixEXT"
        )


def op_needs(op: Signature, walk: TypeWalk) -> Iterator[Requirements]:
    traits = op.definition.traits
    yield from (trait.needs(op) for trait in traits if isinstance(trait, NeedsByType))
    yield from (trait.needs for trait in traits if isinstance(trait, Instruction))
    held = op.operand_types + op.result_types
    for name, kind in op.definition.attributes.items():
        attribute, enum = op.properties.get(name), enum_of(kind)
        if attribute is not None and enum is not None:
            yield from enum.needs(op.get(name))
        elif isinstance(attribute, Linkage):
            yield from enums.LINKAGE_TYPE.needs(attribute.type)
        elif isinstance(attribute, TypeAttr):
            held.append(attribute.value)
        elif op.name == "spirv.SpecConstant" and name == "default_value":
            held.append(op.get(name).type)
    for type in held:
        yield from walk.needs(type, only_moved=op.name in _MOVES)


def _decoration_needs(op: Signature) -> Iterator[Requirements]:
    for name, attribute in {**op.properties, **op.discardable}.items():
        if name in DECORATIONS and (name in op.discardable or not op.operand_types):
            yield from enums.DECORATION.needs(DECORATIONS[name])
        if name == "built_in" and isinstance(attribute, StringAttr):
            yield enumerants.BUILT_IN.needs.get(attribute.value, Requirements(""))


class VceDeduction:
    """Gathers a triple that meets needs. With None for `allowed`, it may hold anything.

    `source` is what errors call the allowed triple. Given a choice, it keeps clear of `avoided`.
    """

    def __init__(
        self, allowed: VceTriple | None, source: str = "", avoided: Iterable[str] = ()
    ) -> None:
        self.source = source
        self.avoided = set(avoided)
        self.highest = VERSIONS[-1] if allowed is None else allowed.minor
        self.allowed_capabilities = with_implied(
            _CAPABILITIES if allowed is None else allowed.capabilities
        )
        self.allowed_extensions = enums.EXTENSION.cases if allowed is None else allowed.extensions
        self.minor = 0
        self.capabilities: dict[str, None] = {}
        self.extensions: dict[str, None] = {}
        self.limits: list[tuple[Operation, int]] = []  # ops that later versions no longer have

    def visit(self, ops: list[Operation], lenient: bool = False) -> None:
        firsts: dict[Signature, Operation] = {}
        for op in ops:
            firsts.setdefault(op.signature, op)
        walk = TypeWalk(lenient)
        for op in firsts.values():
            self.require(op, op_needs(op.signature, walk))
            self.require(op, walk.encodings())
        for op in firsts.values():
            self.require(op, _decoration_needs(op.signature))

    def require(self, op: Operation, wanted: Iterable[Requirements]) -> None:
        try:
            for needs in wanted:
                self._meet_version(needs)
                self._meet_capability(needs.capabilities)
                if needs.before in VERSIONS:
                    self.limits.append((op, needs.before))
        except Invalid as fault:
            raise fault.at(op.location, f"'{op.name}' ") from None

    def _meet_version(self, needs: Requirements) -> None:
        since = VERSIONS.stop if needs.since is None else needs.since
        listed = [each for each in needs.extensions if each in self.allowed_extensions]
        if since <= self.highest and needs.prefers_version:
            self.minor = max(self.minor, since)
        elif listed or since <= self.highest:
            if not any(each in self.extensions for each in needs.extensions):
                self.extensions[(listed or needs.extensions)[0]] = None
        elif needs.prefers_version:
            raise Invalid(
                f"requires min version v1.{since} but {self.source} allows up to v1.{self.highest}",
                f"raise the version to v1.{since}",
            )
        else:
            raise self._none_allowed("extension", needs.extensions)

    def _meet_capability(self, choices: tuple[str, ...]) -> None:
        if not choices or choices[0] in self.capabilities:
            return
        if len(choices) > 1 and with_implied(self.capabilities).keys() & choices:
            return
        allowed = [each for each in choices if each in self.allowed_capabilities]
        if not allowed:
            raise self._none_allowed("capability", choices)
        chosen = min(allowed, key=lambda each: bool(with_implied([each]).keys() & self.avoided))
        self.capabilities[chosen] = None
        self._meet_version(_CAPABILITIES[chosen])

    def _none_allowed(self, noun: str, choices: tuple[str, ...]) -> Invalid:
        return Invalid(
            f"requires at least one {noun} in [{', '.join(choices)}] but none allowed in "
            + self.source,
            f"add {choices[0]} to its #spirv.vce",
        )

    def check_limits(self, minor: int) -> None:
        for op, before in self.limits:
            if minor >= before:
                fault = Invalid(f"'{op.name}' is missing after version v1.{before - 1}", bare=True)
                raise fault.at(op.location)

    def triple(self) -> VceTriple:
        self.check_limits(self.minor)
        return VceTriple.of(
            self.minor, list(with_implied(self.capabilities)), list(self.extensions)
        )


def target_of(op: Operation | None) -> TargetEnvironment | None:
    """The `spirv.target_env` on the op or the nearest one around it."""
    while op is not None:
        target = op.attribute("spirv.target_env")
        if isinstance(target, TargetEnvironment):
            return target
        op = op.parent()
    return None
