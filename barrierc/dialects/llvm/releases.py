"""How later releases spell llvm's ops, where that does not follow from the declarations."""

from barrierc.dialects.llvm import llvm
from barrierc.syntax.releases import NEVER, clause_keywords, respell

clause_keywords(llvm, {"fastmathFlags": "fastmath"})
respell(
    llvm,
    "intr.vector.reduce.fadd intr.vector.reduce.fmul",
    format="`(` operands `)` attr-dict `:` functional-type(operands, results)",
)
for names, operands in (
    ("intr.masked.load intr.masked.gather", "operands"),
    ("intr.masked.store", "$value `,` $data `,` $mask"),
    ("intr.masked.scatter", "$value `,` $ptrs `,` $mask"),
):
    edit = (f"{operands} attr-dict", f"`(` {operands} `)` attr-dict")
    respell(llvm, names, edit=edit, numbered="alignment")
respell(llvm, "load", added={"noundef": NEVER, "range": NEVER})
