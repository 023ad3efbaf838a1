"""Constants that refer to code: the addresses of blocks, and local stand-ins for functions."""

from __future__ import annotations

from barrierc.dialects.common.functions import BOUND_TO_FUNCTION
from barrierc.dialects.common.loops import NAMES_BLOCK
from barrierc.dialects.llvm import llvm
from barrierc.dialects.llvm.attributes import STRUCT
from barrierc.dialects.llvm.functions import FUNC
from barrierc.dialects.llvm.globals import ALIAS, aliasee
from barrierc.dialects.llvm.types import ANY_POINTER
from barrierc.ir.builtin.attributes import SymbolRefAttr
from barrierc.ir.declaration import PURE
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.interfaces import INERT
from barrierc.ir.symbols import SymbolTables
from barrierc.ir.terms import Attribute
from barrierc.ir.traits import Constant
from barrierc.ir.tree import Operation
from barrierc.syntax import kinds
from barrierc.syntax.formats.terms import Stripped
from barrierc.syntax.notations import UINT32
from barrierc.syntax.parametric import DialectAttribute, declare, parameter


@declare(llvm, "blocktag", STRUCT)
class BlockTagAttr(DialectAttribute):
    id: int = parameter(UINT32)


@declare(llvm, "blockaddress", STRUCT)
class BlockAddressAttr(DialectAttribute):
    function: SymbolRefAttr = parameter(kinds.FLAT_SYMBOL_REF)
    tag: BlockTagAttr = parameter(Stripped(BlockTagAttr))


@declare(llvm, "dso_local_equivalent", "$sym")
class LocalEquivalentAttr(DialectAttribute):
    sym: SymbolRefAttr = parameter(kinds.FLAT_SYMBOL_REF)


BLOCK_TAG = llvm.op(
    "blocktag",
    "Label this block, so that its address can be taken.",
    attributes={"tag": BlockTagAttr.kind("")},
    traits=[NAMES_BLOCK, BOUND_TO_FUNCTION, INERT],
    format="$tag attr-dict",
)

BLOCK_ADDRESS = llvm.op(
    "blockaddress",
    "Give the address of a tagged block.",
    attributes={"block_addr": BlockAddressAttr.kind("")},
    results={"res": ANY_POINTER},
    traits=[Constant(lambda op: op.properties["block_addr"])],
    effects=PURE,
    format="$block_addr attr-dict `:` type($res)",
)

LOCAL_EQUIVALENT = llvm.op(
    "dso_local_equivalent",
    "Give a stand-in for a function that is known to be in this linkage unit.",
    attributes={"function_name": kinds.FLAT_SYMBOL_REF},
    results={"res": ANY_POINTER},
    traits=[Constant(lambda op: LocalEquivalentAttr.of(op.properties["function_name"]))],
    effects=PURE,
    format="$function_name attr-dict `:` type($res)",
)


def _tags_in(function: Operation, symbols: SymbolTables) -> dict[Attribute, Operation]:
    """The first op with each tag."""
    tags: dict[Attribute, Operation] | None = symbols.memo.get(function)
    if tags is None:
        ops = reversed(function.regions[0].ops())
        tags = symbols.memo[function] = {
            op.get("tag"): op for op in ops if op.definition is BLOCK_TAG
        }
    return tags


@BLOCK_TAG.symbol_verifier
def verify_tag(op: Operation, symbols: SymbolTables) -> None:
    function = op.ancestor("llvm.func")
    if function is not None and _tags_in(function, symbols).get(op.get("tag"), op) is not op:
        raise Invalid(f"duplicate block tag '{op.get('tag').id}' in the same function: ", bare=True)


@BLOCK_ADDRESS.symbol_verifier
def verify_block_address(op: Operation, symbols: SymbolTables) -> None:
    address: BlockAddressAttr = op.get("block_addr")
    function = symbols.lookup(op, address.function)
    if (
        function is None
        or function.definition is not FUNC
        or address.tag not in _tags_in(function, symbols)
    ):
        raise Invalid("expects an existing block label target in the referenced function")


@LOCAL_EQUIVALENT.symbol_verifier
def verify_local_equivalent(op: Operation, symbols: SymbolTables) -> None:
    symbol = symbols.lookup(op, op.get("function_name"))
    if symbol is None or symbol.definition not in (FUNC, ALIAS):
        raise Invalid("must reference a global defined by 'llvm.func' or 'llvm.mlir.alias'")
    target = aliasee(symbol, symbols)
    if target is not None and target.definition not in (FUNC, ALIAS):
        raise Invalid("must reference an alias to a function")
    if symbol.get("linkage") == "extern_weak":
        raise Invalid("target function with 'extern_weak' linkage not allowed")
