"""Lays a TDM descriptor out field by field, whether amdgpu builds it or rocdl gets its words."""

from __future__ import annotations

from collections.abc import Sequence

from barrierc.analysis.known_bits import KnownBits, KnownBitsAnalysis, exactly
from barrierc.dialects.amdgpu import layouts
from barrierc.dialects.amdgpu.descriptors import COPIES, DESCRIPTORS, contents_of, mode_fault
from barrierc.dialects.amdgpu.layouts import DESCRIPTOR, GATHER, GROUP_WORDS, WORD, Field
from barrierc.dialects.amdgpu.tdm import mode_of
from barrierc.dialects.common.mixed import Mixed
from barrierc.explain.sections import Section, Table, about, line_of
from barrierc.ir.builtin.attributes import wrap_signed
from barrierc.ir.builtin.shaped import VectorType
from barrierc.ir.builtin.types import I1, I32, bit_width
from barrierc.ir.diagnostics import WARNING, Diagnostic, report
from barrierc.ir.tree import Operation, Value

RUN_TIME = "run time"
_COLUMNS = ("group", "word", "bits", "field", "value", "meaning")


def explain_descriptors(ops: Sequence[Operation]) -> dict[Operation, Section]:
    known = KnownBitsAnalysis()
    sections = {op: _as_written(op, known) for op in ops if op.name in DESCRIPTORS}
    return sections | {op: _as_lowered(op, known) for op in ops if op.name in COPIES.values()}


def _as_written(op: Operation, known: KnownBitsAnalysis) -> Section:
    mode = mode_of(op.signature)
    contents: dict[str, Mixed] = {"valid": layouts.VALID, "type": layouts.DESCRIPTOR_TYPE}
    contents |= contents_of(op)
    fields = layouts.fields_of(mode)
    groups = [exactly(0, words * WORD) for words in GROUP_WORDS]
    # By field name, what to show in place of the bits.
    texts = dict.fromkeys(("lds_address", "global_address"), _run_time(op.value("base")))
    if mode == GATHER:
        rows, index = known.of(op.value("indices")), op.type_of("base").index
        contents |= {"gather": True, "wide_indices": index is I32}
        groups[2:] = [exactly(None, each.width) for each in groups[2:]]
    if fault := mode_fault(op):
        _warn(op, *fault)

    for field in fields:
        stored = None if field.name in texts else 0
        if field.name in contents:
            stored, texts[field.name] = _stored(op, field, contents[field.name], known)
        part = exactly(stored, field.width)
        groups[field.group] = groups[field.group].with_part(field.offset, part)
    if mode == GATHER:
        for row, field in enumerate(_row_fields(groups)):
            part = rows.part(row * bit_width(index), field.width)
            groups[field.group] = groups[field.group].with_part(field.offset, part)
    return _section(op, mode, groups, texts)


def _stored(
    op: Operation, field: Field, entry: Mixed, known: KnownBitsAnalysis
) -> tuple[int | None, str]:
    """The field's bits, or else what to say of them."""
    number = entry
    if isinstance(entry, Value):
        bits = known.of(entry)
        unsigned = bits.number() if bits.width else None
        if unsigned is None:
            return None, _run_time(entry)
        is_mask = entry.type is I1 or isinstance(entry.type, VectorType)
        number = unsigned if is_mask else wrap_signed(unsigned, bits.width)
    assert isinstance(number, int)
    if fault := field.fault(number):
        _warn(op, f"{field.name} {fault}", field.capacity())
        return None, f"{number} (does not fit)"
    return field.encoding.encode(number), ""


def _run_time(value: Value) -> str:
    return f"{RUN_TIME} ({'an argument' if value.op is None else f'line {line_of(value.op)}'})"


def _warn(op: Operation, message: str, help: str) -> None:
    report(Diagnostic(op.location, f"'{op.name}' op {message}", WARNING, help=[help]))


def _as_lowered(op: Operation, known: KnownBitsAnalysis) -> Section:
    groups = [known.of(group) for group in op.operands[: len(GROUP_WORDS)]]
    mode = layouts.mode_of([_words(group) for group in groups])
    deciding = ("gather",) if mode == GATHER else ("gather", "iterates")
    if any(_read(DESCRIPTOR[name], groups) is None for name in deciding):
        return _section(op, mode, groups, {}, "The mode is set at run time, so this is a guess.")
    return _section(op, mode, groups, {})


def _words(group: KnownBits) -> list[int]:
    """With 0 for each unknown bit."""
    return [group.part(at, WORD).ones for at in range(0, group.width, WORD)]


def _read(field: Field, groups: Sequence[KnownBits]) -> int | None:
    stored = groups[field.group].part(field.offset, field.width).number()
    return None if stored is None else field.encoding.decode(stored)


def _row_fields(groups: Sequence[KnownBits]) -> list[Field]:
    width = WORD if _read(DESCRIPTOR["wide_indices"], groups) else WORD // 2
    count = _read(DESCRIPTOR["row_count"], groups)
    return layouts.row_fields(DESCRIPTOR["row_count"].mask if count is None else count, width)


def _section(
    op: Operation, mode: str, groups: Sequence[KnownBits], texts: dict[str, str], *remarks: str
) -> Section:
    fields = layouts.fields_of(mode) + (_row_fields(groups) if mode == GATHER else [])
    rows = [
        (*_place(field), field.name, texts.get(field.name) or _value(field, groups), field.summary)
        for field in fields
        if field.group < 2 or mode != layouts.TILED or groups[field.group].number() != 0
    ]
    words = [(f"group {at}", _hexadecimal(group)) for at, group in enumerate(groups)]
    return about(op, f"TDM descriptor ({mode})", *remarks, Table(words), Table(rows, _COLUMNS))


def _place(field: Field) -> tuple[str, str, str]:
    places = field.places()
    ranges = [str(low) if high == low else f"{high}:{low}" for _, high, low in places]
    return str(field.group), ", ".join(str(word) for word, _, _ in places), ", ".join(ranges)


def _value(field: Field, groups: Sequence[KnownBits]) -> str:
    switch = layouts.SWITCHED_BY.get(field.name)
    if switch is not None and _read(DESCRIPTOR[switch], groups) == 0:
        return "unused"
    value = _read(field, groups)
    if value is None:
        return RUN_TIME
    return f"{value:#x}" if field.name.endswith(("_mask", "_address")) else str(value)


def _hexadecimal(group: KnownBits) -> str:
    """Word 0 first, with `?` for a digit that has an unknown bit."""
    digits = [group.part(at, 4).number() for at in range(0, group.width, 4)]
    text = "".join("?" if digit is None else f"{digit:x}" for digit in digits)
    return " ".join(text[at : at + 8][::-1] for at in range(0, len(text), 8))
