"""An op's page of the reference, made from its declaration."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from barrierc.analysis.instruction_classes import (
    BARRIER_MASKS,
    GROUP_BARRIER,
    computation_of,
    copy_of,
)
from barrierc.dialects.common.intrinsics import Intrinsic
from barrierc.dialects.nvvm.availability import NvidiaAvailability
from barrierc.dialects.rocdl.availability import ALL, Chips
from barrierc.dialects.spirv.instructions import Instruction, NeedsByType
from barrierc.dialects.spirv.opcodes import opcode_name
from barrierc.dialects.spirv.tables import VERSIONS, Requirements
from barrierc.explain.intrinsic_probes import sample_intrinsics
from barrierc.explain.sections import Section, Table
from barrierc.explain.syntax import described, enum_of, syntax_of
from barrierc.ir import declaration
from barrierc.ir.builtin.spelling import TermPrinter
from barrierc.ir.constraints import OPTIONAL, Constraint
from barrierc.ir.declaration import AttrConstraint, Flag, OpDef
from barrierc.ir.diagnostics import suggestion
from barrierc.ir.dialect import all_dialects, find_dialect
from barrierc.ir.traits import DerivedType, HasParent, Holds, SameType, SameTypeThroughout
from barrierc.passes.table import passes_that_lower
from barrierc.simulator.models import synchronization_of
from barrierc.syntax.enums import Flags
from barrierc.targets.llvmir.write.translation import translation_of

Fact = tuple[str, str]

_MOST_EXAMPLES = 6
_EFFECTS = {
    declaration.READS: "reads memory",
    declaration.WRITES: "writes memory",
    declaration.ALLOCATES: "allocates",
    declaration.FREES: "frees memory",
    declaration.RECURSIVE: "does what the ops in its regions do",
    declaration.UNSPECULATABLE: "runs only where it is written",
}
_EFFECT_SETS = {
    declaration.PURE: "none",
    declaration.ANY_EFFECT: "any, so no pass merges, moves or deletes it",
    declaration.CONVERGENT: "involves other lanes, so it is never merged or moved",
}


def op_names() -> list[str]:
    return [name for dialect in all_dialects() for name in dialect.ops]


def advice_on_op(name: str) -> str:
    """A help line for a name that is no op's; empty if nothing comes near."""
    dialect = find_dialect(name.partition(".")[0])
    absent = {} if dialect is None else dialect.load_all().absent_ops
    if reason := next((why for start, why in absent.items() if name.startswith(start)), ""):
        return reason
    names = op_names()
    namesakes = [each for each in names if each.partition(".")[2] == name]
    if namesakes:
        return f"did you mean {' or '.join(map(repr, namesakes))}?"
    return suggestion(name, names)


def explain_op(definition: OpDef) -> list[Section]:
    facts = [
        *_synchronization(definition),
        *_effects(definition),
        *_scheduling(definition),
        *_chips(definition),
        *_translation(definition),
    ]
    groups: dict[str, list[Fact]] = {
        "Operands": [(name, _type_text(each)) for name, each in definition.operands.items()],
        "Attributes": [(name, _kind_text(each)) for name, each in definition.attributes.items()],
        "Results": [(name, _type_text(each)) for name, each in definition.results.items()],
        "Regions": [(name, each.summary) for name, each in definition.regions.items()],
        "Successors": [
            (name, "blocks" if each.variadic else "a block")
            for name, each in definition.successors.items()
        ],
    }
    rules = list(_rules(definition))
    return [
        Section(definition.name, [definition.summary, Table(facts)]),
        Section("Syntax", syntax_of(definition)),
        *[Section(title, [Table(rows)]) for title, rows in groups.items() if rows],
        *([Section("Rules", rules)] if rules else []),
    ]


def _type_text(constraint: Constraint) -> str:
    text = described(constraint.summary, constraint.notation)
    return text + " (optional)" * (constraint.arity == OPTIONAL)


def _kind_text(kind: AttrConstraint[Any]) -> str:
    text, enum = described(kind.summary, kind.notation), enum_of(kind)
    if enum is not None:
        text += f": {'any' if isinstance(enum, Flags) else 'one'} of {', '.join(enum.cases)}"
    if kind.default_attribute is None:
        return text if kind.required else f"{text} (optional)"
    default = kind.default_attribute if enum is None else enum.spell(TermPrinter(), kind.absent)
    return f"{text} (default {default})"


def _rules(definition: OpDef) -> Iterator[str]:
    """What the traits say; an op's own verifier may ask for more."""
    for trait in definition.traits:
        if isinstance(trait, Holds | DerivedType) and trait.summary:
            yield trait.summary
        elif isinstance(trait, SameType):
            yield f"{', '.join(trait.names)} have one type"
        elif isinstance(trait, SameTypeThroughout):
            yield f"all operands{' and results' * trait.with_results} have one type"
        elif isinstance(trait, HasParent):
            yield f"lies directly in {' or '.join(trait.names)}"
        elif isinstance(trait, Flag):
            yield trait.name


def _synchronization(definition: OpDef) -> Iterator[Fact]:
    if (meaning := synchronization_of(definition.name)) is not None:
        yield "counts", meaning.counts or "nothing"
        yield "orders", meaning.orders
    elif definition.name in (*BARRIER_MASKS, GROUP_BARRIER):
        yield "orders", "nothing between threads: it only guides the compiler's scheduler"


def _effects(definition: OpDef) -> Iterator[Fact]:
    effects = definition.effects
    listed = ", ".join(text for bit, text in _EFFECTS.items() if effects & bit)
    if definition.effects_of is None:
        yield "effects", _EFFECT_SETS.get(effects, listed)
    else:
        yield "effects", "depend on its operands and attributes"


def _scheduling(definition: OpDef) -> Iterator[Fact]:
    if (copy := copy_of(definition)) is not None:
        yield "scheduling class", "ldsdma"
        yield "wait counter", copy.queue
    elif definition.dialect in ("amdgpu", "rocdl") and (name := computation_of(definition)):
        yield "scheduling class", name


def _chips(definition: OpDef) -> Iterator[Fact]:
    if (chips := definition.find(Chips)) is not None:
        yield "chips", "every AMD GPU" if chips is ALL else str(chips)
    elif (needs := definition.find(NvidiaAvailability)) is not None:
        cases = [*dict.fromkeys(f"{each} (PTX {each.ptx / 10})" for each in needs.cases())]
        if len(cases) != 1:
            cases.insert(0, "depend on its attributes and types" + ":" * bool(cases))
        yield from _labelled("chips", cases)


def _translation(definition: OpDef) -> Iterator[Fact]:
    translation = translation_of(definition.dialect)
    if (intrinsic := definition.find(Intrinsic)) is not None:
        suffixes = "".join(f".<type of {name}>" for name in intrinsic.overloads.split())
        yield "LLVM intrinsic", intrinsic.name + suffixes
    elif (instruction := definition.find(Instruction)) is not None:
        yield from _instruction(definition, instruction)
    elif translation is not None and translation.rule(definition.name) is not None:
        yield from _sampled(definition)
    elif definition.dialect == "nvvm":
        yield "lowered by", "--convert-nvvm-to-llvm, to inline PTX"
    elif passes := passes_that_lower(definition.dialect):
        yield "lowered by", ", ".join(f"--{name}" for name in passes)


def _sampled(definition: OpDef) -> Iterator[Fact]:
    names = sample_intrinsics(definition)
    if names:
        lines = ["may depend on its attributes and types; for example:", *names[:_MOST_EXAMPLES]]
        yield from _labelled("LLVM intrinsic", lines)
    else:
        yield "LLVM IR", "barrierc translate --mlir-to-llvmir shows what it becomes"


def _labelled(label: str, lines: list[str]) -> Iterator[Fact]:
    return ((label if at == 0 else "", line) for at, line in enumerate(lines))


def _instruction(definition: OpDef, instruction: Instruction) -> Iterator[Fact]:
    if instruction.extended_set:
        yield "SPIR-V opcode", f"OpExtInst {instruction.extended_set} {instruction.opcode}"
    else:
        yield "SPIR-V opcode", f"{opcode_name(instruction.opcode)} ({instruction.opcode})"
    yield "needs", _availability(instruction.needs)
    if definition.find(NeedsByType) is not None:
        yield "", "and the capabilities that its types call for"


def _availability(needs: Requirements) -> str:
    versions = [] if needs.since is None else [f"SPIR-V 1.{needs.since}"]
    parts = [" or ".join([*versions, *needs.extensions])]
    if needs.before in VERSIONS:
        parts.append(f"a version before 1.{needs.before}")
    if needs.capabilities:
        parts.append(f"capability {' or '.join(needs.capabilities)}")
    return "; ".join(parts)
