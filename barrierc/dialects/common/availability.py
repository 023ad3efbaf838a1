"""Which chips an op runs on."""

from collections.abc import Sequence

from barrierc.hints import Any
from barrierc.ir.builtin.attributes import ArrayAttr
from barrierc.ir.declaration import Trait
from barrierc.ir.diagnostics import Diagnostic, DiagnosticError
from barrierc.ir.signature import Signature
from barrierc.ir.tree import Operation


class Availability(Trait):
    """An op that only some chips have. An op without this trait runs on all of them."""

    def unmet(self, chip: str, op: Signature) -> str:
        """What the op needs and this chip lacks, as a help line; empty if the op runs on it.

        `chip` may be any name, another vendor's too.
        """
        raise NotImplementedError


class ChipTarget:
    """Mixed into a target attribute, so that the module that carries it can be checked."""

    chip: str
    features: str
    triple: str

    def with_features(self, features: Sequence[str]) -> Any:
        attribute: Any = self
        values = {name: getattr(self, name) for name in attribute.schema.parameters}
        return attribute.of(**values | {"features": ",".join(features)})

    def check_module(self, module: Operation) -> None:
        check_chip(module, self.chip)


def targets_of(module: Operation) -> list[ChipTarget]:
    """Its target attributes, whether they stand alone or in a list."""
    return [
        each
        for attribute in module.attributes().values()
        for each in (attribute.elements if isinstance(attribute, ArrayAttr) else [attribute])
        if isinstance(each, ChipTarget)
    ]


def chip_of(module: Operation) -> str:
    """The chip of the module's first target attribute; empty if it has none."""
    return next((each.chip for each in targets_of(module)), "")


def check_chip(root: Operation, chip: str) -> None:
    """Refuse the ops inside `root`, all verified, that `chip` lacks: one error per op name."""
    seen: set[Signature] = set()
    errors: dict[str, Diagnostic] = {}
    for op in root.walk():
        if op.signature in seen or op.name in errors:
            continue
        seen.add(op.signature)
        needs = op.definition.find(Availability)
        unmet = "" if needs is None else needs.unmet(chip, op.signature)
        if unmet:
            message = f"'{op.name}' op is not supported on {chip}"
            errors[op.name] = Diagnostic(op.location, message, help=[unmet])
    if errors:
        raise DiagnosticError(*errors.values())
