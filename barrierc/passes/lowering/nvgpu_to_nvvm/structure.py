"""Changes the types that loops and conditionals carry, such as tokens and accumulators."""

from collections.abc import Callable

from barrierc.ir.tree import Operation, Region
from barrierc.rewrite.conversion.driver import ConversionRewriter
from barrierc.rewrite.conversion.legality import TypeConverter
from barrierc.rewrite.patterns import Patterns, Replacement

PATTERNS = Patterns()

_CARRIERS = ("scf.for", "scf.if", "scf.while", "scf.index_switch")


def legality(types: TypeConverter) -> dict[str, Callable[[Operation], bool]]:
    def has_legal_results(op: Operation) -> bool:
        return all(map(types.is_legal, op.signature.result_types))

    def yields_legally(op: Operation) -> bool:
        parent = op.parent()
        return parent is None or parent.name not in _CARRIERS or types.has_legal_types(op)

    return {
        **dict.fromkeys(_CARRIERS, has_legal_results),
        "scf.while": types.has_legal_types,
        "scf.condition": types.has_legal_types,
        "scf.yield": yields_legally,
    }


@PATTERNS.on(*_CARRIERS, "scf.yield", "scf.condition")
def retype(op: Operation, b: ConversionRewriter) -> Replacement:
    # A switch's operand must stay an index.
    source = op if op.name == "scf.index_switch" else b
    regions = [Region() for _ in op.regions]
    made = b.create(
        op.name,
        *[source.group(name) for name in op.definition.operands],
        results=b.types.convert_all(op.signature.result_types),
        regions=regions,
        extra=op.attributes(),
    )
    for old, new in zip(op.regions, regions, strict=True):
        b.move_blocks(old, new)
        if new.blocks:
            b.convert_region(new)
    return made
