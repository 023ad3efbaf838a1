"""What a `#spirv.target_env` allows: its version, capabilities and extensions."""

from __future__ import annotations

from collections.abc import Iterable

from barrierc.dialects.spirv.attributes import ResourceLimits, TargetEnvironment, VceTriple
from barrierc.dialects.spirv.availability import TypeWalk, op_needs, target_of, with_implied
from barrierc.dialects.spirv.enumerants import CAPABILITY
from barrierc.dialects.spirv.tables import Requirements
from barrierc.dialects.spirv.types import is_spirv_type
from barrierc.ir.signature import Signature
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation
from barrierc.rewrite.conversion.legality import Target

# Where the input states none: the least that any Vulkan device offers.
DEFAULT_TARGET = TargetEnvironment.of(VceTriple.of(0, ["Shader"], []), ResourceLimits.of())

# Capabilities for narrow numbers in memory count only along with their extension.
_NARROW_STORAGE = ("SPV_KHR_8bit_storage", "SPV_KHR_16bit_storage")


class Environment:
    def __init__(self, target: TargetEnvironment) -> None:
        self.target = target
        self.limits = target.limits
        self.minor = target.triple.minor
        self.capabilities = with_implied(target.triple.capabilities)
        self.extensions = target.triple.extensions
        self.is_kernel = self.allows("Kernel")  # OpenCL's flavour, and not Vulkan's
        self.verdicts: dict[Signature, str] = {}

    @staticmethod
    def around(op: Operation) -> Environment:
        return Environment(target_of(op) or DEFAULT_TARGET)

    def allows(self, name: str) -> bool:
        """Whether it has a capability, or lists an extension."""
        return name in self.capabilities or name in self.extensions

    def lacks(self, wanted: Iterable[Requirements]) -> str:
        """The first thing wanted that is missing; empty if none is."""
        for needs in wanted:
            if missing := self._lacks_version(needs):
                return missing
            present = [each for each in needs.capabilities if each in self.capabilities]
            if needs.capabilities and not present:
                return f"the capability {' or '.join(needs.capabilities)}"
            for own in (CAPABILITY.needs[each] for each in present[:1]):
                is_narrow = any(each in _NARROW_STORAGE for each in own.extensions)
                if is_narrow and (missing := self._lacks_version(own)):
                    return missing
        return ""

    def _lacks_version(self, needs: Requirements) -> str:
        if self.minor >= needs.before:
            return f"a version before v1.{needs.before}"
        if needs.since is not None and needs.since <= self.minor:
            return ""
        if any(each in self.extensions for each in needs.extensions):
            return ""
        versions = [] if needs.since is None else [f"v1.{needs.since}"]
        return " or ".join([*versions, *needs.extensions])

    def lacks_for_type(self, type: Type, storage_class: str = "") -> str:
        walk = TypeWalk(lenient=False)
        return self.lacks([*walk.needs(type, storage_class), *walk.encodings()])

    def why_illegal(self, op: Operation) -> str:
        """Empty for an op of the spirv dialect that the environment has."""
        verdict = self.verdicts.get(op.signature)
        if verdict is None:
            verdict = self.verdicts[op.signature] = self._judge(op.signature)
        return verdict

    def _judge(self, op: Signature) -> str:
        if op.name == "spirv.func":
            return ""  # what its parameters need is asked of the ops that use them
        for type in op.operand_types + op.result_types:
            if not is_spirv_type(type):
                return f"'{op.name}' cannot have the type '{type}'"
        walk = TypeWalk(lenient=False)
        missing = self.lacks([*op_needs(op, walk), *walk.encodings()])
        return missing and f"'{op.name}' needs {missing}, which the spirv.target_env lacks"

    def conversion_target(self) -> Target:
        target = Target()
        target.allow_unless("spirv", self.why_illegal)
        return target
