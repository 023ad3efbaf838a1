"""What the function ops of all dialects have in common.

A grammar that `uses=[COMMON]` reads FUNCTION_SIGNATURE as a `Prototype`, and VISIBILITY as a word.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from barrierc.dialects.common.grammar import COMMON
from barrierc.hints import Any
from barrierc.ir.builtin.attributes import DictionaryAttr, dictionary_attr
from barrierc.ir.builtin.locations import Location
from barrierc.ir.declaration import Flag, TreeTrait
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.dialect import find_dialect
from barrierc.ir.terms import Attribute, Type
from barrierc.ir.tree import Operation, Region
from barrierc.syntax import kinds
from barrierc.syntax.lalr.driver import Notation
from barrierc.syntax.memo.lines import MAX_LINE
from barrierc.syntax.printer import Printer
from barrierc.syntax.reader import Argument, Reader, Use

Entries = dict[str, Attribute]

# Every function op declares these, beside its own `function_type`.
FUNCTION_ATTRIBUTES = {
    "sym_name": kinds.SYMBOL_NAME,
    "arg_attrs": kinds.DICTIONARY_ARRAY.optional(),
    "res_attrs": kinds.DICTIONARY_ARRAY.optional(),
}
SPELLED_IN_HEAD = (*FUNCTION_ATTRIBUTES, "function_type", "sym_visibility")


class Parameters:
    """The list whose `(` is at `start`."""

    def __init__(self, arguments: list[Argument], variadic: bool, start: int) -> None:
        self.arguments = arguments
        self.variadic = variadic
        self.start = start

    def moved_to(self, start: int) -> Parameters:
        arguments: list[Argument] = []
        for each in self.arguments:
            use = each.use and Use(each.use.name, each.use.offset - self.start + start)
            arguments.append(Argument(use, each.type, each.attributes))
        return Parameters(arguments, self.variadic, start)


class Prototype:
    def __init__(self, arguments: list[Argument], results: list[Argument], variadic: bool) -> None:
        self.arguments = arguments
        self.results = results
        self.variadic = variadic
        self.input_types = [each.type for each in arguments]
        self.result_types = [each.type for each in results]

    def apply(self, reader: Reader) -> None:
        """Give the draft its `arg_attrs` and `res_attrs`, and its body's arguments."""
        reader.draft.arguments = list(self.arguments)
        for name, group in (("arg_attrs", self.arguments), ("res_attrs", self.results)):
            if any(each.attributes for each in group):
                reader.draft.set(name, [each.attributes or {} for each in group])


def _dictionary(entries: Entries | None) -> DictionaryAttr | None:
    return dictionary_attr(entries) if entries else None


@COMMON.action
def named_parameter(
    reader: Reader, use: Use, type: Type, entries: Entries | None, location: Location | None
) -> tuple[Argument, int]:
    return Argument(use, type, _dictionary(entries), location), reader.rule_start


@COMMON.action
def unnamed_parameter(
    reader: Reader, type: Type, entries: Entries | None, location: Location | None
) -> tuple[Argument, int]:
    return Argument(None, type, _dictionary(entries), location), reader.rule_start


@COMMON.action
def ellipsis(reader: Reader) -> tuple[None, int]:
    return None, reader.rule_start


@COMMON.action
def function_result(reader: Reader, type: Type, entries: Entries | None = None) -> Argument:
    return Argument(None, type, _dictionary(entries))


@COMMON.action
def function_signature(
    reader: Reader, stated: Parameters, results: list[Argument] | None
) -> Prototype:
    return Prototype(stated.arguments, results or [], stated.variadic)


@COMMON.action
def parameters(reader: Reader, *children: tuple[Argument | None, int]) -> Parameters:
    arguments: list[Argument] = []
    variadic = False
    for argument, offset in children:
        if variadic:
            raise reader.op_error(
                offset, "variadic arguments must be in the end of the argument list"
            )
        if argument is None:
            variadic = True
        elif arguments and argument.use is None and arguments[0].use is not None:
            raise reader.op_error(offset, "expected SSA identifier")
        elif arguments and argument.use is not None and arguments[0].use is None:
            raise reader.op_error(offset, "expected type instead of SSA identifier")
        else:
            arguments.append(argument)
    return Parameters(arguments, variadic, reader.rule_start)


class ParameterList(Notation):
    """Many kernels of a file have the same parameters, so each such text is parsed only once."""

    def __init__(self) -> None:
        self.rule = COMMON.rule("parameters")

    def starts(self, reader: Reader) -> bool:
        return self.rule.starts(reader)

    def read(self, reader: Reader) -> Any:
        start, expansion = reader.start, reader.expansion
        end = reader.text.find(")", start, start + MAX_LINE) + 1
        text = reader.text[start:end] if end else ""
        known: dict[str, Parameters] = reader.definitions("parameters", {})
        if text in known:
            reader.seek(end)
            return known[text].moved_to(start)
        stated: Parameters = self.rule.read(reader)
        if reader.previous_end == end and reader.expansion == expansion:
            known[text] = stated.moved_to(start)
        return stated


COMMON.notations["PARAMETERS"] = ParameterList()


def add_function_attributes(reader: Reader, entries: Entries | None) -> None:
    """Add a function's `attributes {...}`, which must not repeat what its head says."""
    for name in ("sym_visibility", "sym_name", "function_type"):
        if entries and name in entries:
            raise Invalid(
                f"'{name}' is an inferred attribute and should not be specified in the explicit "
                "attribute dictionary"
            )
    reader.draft.update(entries)


def check_body(body: Region | None) -> None:
    if body is not None and not body.blocks:
        raise Invalid("expected non-empty function body")


def entries_at(op: Operation, name: str, index: int) -> dict[str, Attribute]:
    """The attributes of one argument (`arg_attrs`) or result (`res_attrs`)."""
    dictionaries = op.get(name)
    entries: dict[str, Attribute] = dictionaries[index] if dictionaries else {}
    return entries


def signature_text(
    p: Printer,
    op: Operation,
    inputs: Sequence[Type],
    results: Sequence[Type],
    variadic: bool = False,
) -> str:
    """`(arguments) -> results`, with the names of the body's arguments if there is a body."""
    blocks = op.regions[0].blocks if op.regions else []
    dictionaries = op.get("arg_attrs") or [None] * len(inputs)
    if blocks:
        texts = [p.argument(*pair) for pair in zip(blocks[0].arguments, dictionaries, strict=False)]
    else:
        texts = [
            p.text(type) + p.entries(each) for type, each in zip(inputs, dictionaries, strict=True)
        ]
    head = f"({', '.join([*texts, '...'] if variadic else texts)})"
    if not any(op.get("res_attrs") or ()):
        return head + p.arrow(results)
    texts = [
        p.text(type) + p.entries(entries_at(op, "res_attrs", at)) for at, type in enumerate(results)
    ]
    return f"{head} -> ({', '.join(texts)})"


def body_text(p: Printer, op: Operation) -> str:
    body = op.regions[0]
    return " " + p.region(body, arguments=False) if body.blocks else ""


def _builtin_types(op: Operation) -> tuple[Sequence[Type], Sequence[Type]]:
    type = op.get("function_type")
    return type.inputs, type.results


BOUND_TO_FUNCTION = Flag("it means something only in the function where it was written")


class Function(TreeTrait):
    """A function whose body is its first region. `types(op)` gives its inputs and results.

    With `extra_arguments`, the body may have more arguments than the function has inputs.
    """

    def __init__(
        self,
        types: Callable[[Operation], tuple[Sequence[Type], Sequence[Type]]] = _builtin_types,
        extra_arguments: bool = False,
    ) -> None:
        self.types = types
        self.extra_arguments = extra_arguments

    def verify_op(self, op: Operation) -> None:
        inputs, results = self.types(op)
        _verify_attributes(op, "arg_attrs", "argument", inputs)
        _verify_attributes(op, "res_attrs", "result", results)
        if not op.regions[0].blocks or self.extra_arguments:
            return
        actual = op.regions[0].entry.argument_types()
        if len(actual) != len(inputs):
            raise Invalid(
                f"entry block must have {len(inputs)} arguments to match function signature"
            )
        for index, (found, declared) in enumerate(zip(actual, inputs, strict=True)):
            if found is not declared:
                raise Invalid(
                    f"type of entry block argument #{index}('{found}') must match the type of the "
                    f"corresponding argument in function signature('{declared}')"
                )


FUNCTION = Function()


def _verify_attributes(op: Operation, name: str, noun: str, types: Sequence[Type]) -> None:
    dictionaries = op.get(name)
    if dictionaries is None:
        return
    if len(dictionaries) != len(types):
        raise Invalid(
            f"expects {noun} attribute array to have the same number of elements as the number of "
            f"function {noun}s, got {len(dictionaries)}, but expected {len(types)}"
        )
    for entries, type in zip(dictionaries, types, strict=True):
        for key, attribute in entries.items():
            if "." not in key:
                raise Invalid(f"{noun}s may only have dialect attributes")
            dialect = find_dialect(key.partition(".")[0])
            if dialect is not None and (verify := dialect.argument_verifier()) is not None:
                verify(op, key, attribute, type, noun == "result")


def check_returned(op: Operation, function: Operation) -> None:
    """The operands of the terminator `op` must be the function's results."""
    name, results = function.get("sym_name"), function.get("function_type").results
    if len(op.operands) != len(results):
        raise Invalid(
            f"has {len(op.operands)} operands, but enclosing function (@{name}) "
            f"returns {len(results)}"
        )
    for index, (operand, type) in enumerate(zip(op.operands, results, strict=True)):
        if operand.type is not type:
            raise Invalid(
                f"type of return operand {index} ('{operand.type}') doesn't match function result "
                f"type ('{type}') in function @{name}",
                bare=True,
            )
