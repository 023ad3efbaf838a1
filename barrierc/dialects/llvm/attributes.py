"""The enums, flags and kinds of attribute that LLVM's ops share with the target dialects."""

from __future__ import annotations

from barrierc.dialects.llvm import llvm
from barrierc.hints import Any
from barrierc.ir.builtin.attributes import DistinctAttr, IntegerAttr, StringAttr
from barrierc.ir.builtin.spelling import TermPrinter
from barrierc.ir.builtin.types import I32, I64
from barrierc.ir.declaration import AttrConstraint
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.signature import Signature
from barrierc.ir.terms import Attribute
from barrierc.ir.traits import Check
from barrierc.syntax import kinds
from barrierc.syntax.enums import Enum, Flags
from barrierc.syntax.formats.terms import Stripped
from barrierc.syntax.lalr.driver import Notation
from barrierc.syntax.parametric import DialectAttribute, declare
from barrierc.syntax.reader import Reader

ANGLED = "`<` $value `>`"
STRUCT = "`<` struct(params) `>`"

DISTINCT = kinds.OfClass(DistinctAttr)
TEXT = kinds.OfClass(StringAttr)
NUMBER = kinds.OfClass(IntegerAttr)


class LazyNotation(Notation):
    """The stripped form of an attribute whose topic need not load until one is read."""

    def __init__(self, mnemonic: str) -> None:
        self.mnemonic = mnemonic

    def _notation(self) -> Notation:
        cls: Any = llvm.lookup(llvm.attributes, self.mnemonic)
        return Stripped(cls)

    def starts(self, reader: Reader) -> bool:
        return self._notation().starts(reader)

    def read(self, reader: Reader) -> Any:
        return self._notation().read(reader)

    def spell(self, printer: TermPrinter, value: Any) -> str:
        return printer.stripped(value)


def is_a(attribute: Attribute | None, mnemonic: str) -> bool:
    """Whether it is an `#llvm.mnemonic`."""
    return type(attribute) is llvm.attributes.get(mnemonic)


def kind_named(mnemonic: str, summary: str = "") -> AttrConstraint[Attribute]:
    """Any `#llvm.mnemonic`."""
    return AttrConstraint(
        summary, lambda attribute: is_a(attribute, mnemonic), notation=LazyNotation(mnemonic)
    )


class AliasedAttr(DialectAttribute):
    """An attribute that a printed file hoists to its top, under its mnemonic."""

    def alias(self) -> str:
        return self.schema.mnemonic


@declare(llvm, "undef")
class UndefAttr(DialectAttribute):
    pass


@declare(llvm, "poison")
class PoisonAttr(DialectAttribute):
    pass


@declare(llvm, "zero")
class ZeroAttr(DialectAttribute):
    pass


UNDEF, POISON, ZERO = UndefAttr.of(), PoisonAttr.of(), ZeroAttr.of()


def flags_property(name: str, flags: Flags) -> tuple[AttrConstraint[Any], Check]:
    """Flags held as an i32. Upstream words a stray bit as the fault of a property."""
    kind = flags.integer_kind(I32).default(0)
    is_valid = kind.accepts
    kind.accepts = lambda each: isinstance(each, IntegerAttr) and each.type is I32

    def check(op: Signature) -> None:
        if not is_valid(op.properties[name]):
            raise Invalid(f"property '{name}' failed to satisfy constraint: {flags.summary}")

    return kind, Check(check)


FASTMATH_FLAGS = Flags(
    "LLVM fastmath flags",
    {
        "none": 0,
        "nnan": 1,
        "ninf": 2,
        "nsz": 4,
        "arcp": 8,
        "contract": 16,
        "afn": 32,
        "reassoc": 64,
        "fast": 127,
    },
    separator=", ",
)
FASTMATH = {
    "fastmathFlags": FASTMATH_FLAGS.attribute_kind(llvm, "fastmath", ANGLED).default("none")
}
OVERFLOW_FLAGS = Flags("LLVM integer overflow flags", {"none": 0, "nsw": 1, "nuw": 2}, ", ")

ORDERINGS = Enum(
    "Atomic ordering for LLVM's memory model",
    {
        "not_atomic": 0,
        "unordered": 1,
        "monotonic": 2,
        "acquire": 4,
        "release": 5,
        "acq_rel": 6,
        "seq_cst": 7,
    },
)
ORDERING = ORDERINGS.integer_kind(I64)

LINKAGES = Enum(
    "LLVM linkage types",
    "external available_externally linkonce linkonce_odr weak weak_odr appending internal private "
    "extern_weak common",
)
LINKAGE = LINKAGES.attribute_kind(llvm, "linkage", ANGLED).called("LLVM Linkage specification")
VISIBILITIES = Enum("LLVM GlobalValue Visibility", {"": 0, "hidden": 1, "protected": 2})
VISIBILITY = VISIBILITIES.integer_kind(I64).default("")
UNNAMED_ADDRESSES = Enum(
    "LLVM GlobalValue UnnamedAddr", {"": 0, "local_unnamed_addr": 1, "unnamed_addr": 2}
)
UNNAMED_ADDRESS = UNNAMED_ADDRESSES.integer_kind(I64)

# Runs of conventions, each from LLVM's number for its first.
_CONVENTIONS = {
    0: "ccc",
    8: "fastcc coldcc cc_10 cc_11",
    13: "anyregcc preserve_mostcc preserve_allcc swiftcc cxx_fast_tlscc tailcc cfguard_checkcc "
    "swifttailcc",
    64: "x86_stdcallcc x86_fastcallcc arm_apcscc arm_aapcscc arm_aapcs_vfpcc msp430_intrcc "
    "x86_thiscallcc ptx_kernelcc ptx_devicecc",
    75: "spir_funccc spir_kernelcc intel_ocl_bicc x86_64_sysvcc win64cc x86_vectorcallcc hhvmcc "
    "hhvm_ccc x86_intrcc avr_intrcc",
    86: "avr_builtincc amdgpu_vscc amdgpu_gscc",
    90: "amdgpu_cscc amdgpu_kernelcc x86_regcallcc amdgpu_hscc msp430_builtincc amdgpu_lscc "
    "amdgpu_escc aarch64_vectorcallcc aarch64_sve_vectorcallcc wasm_emscripten_invokecc "
    "amdgpu_gfxcc m68k_intrcc",
}


def numbered_runs(runs: dict[int, str], prefix: str = "") -> dict[str, int]:
    """Number the words of each run, counting up from its key."""
    return {
        prefix + word: number
        for first, words in runs.items()
        for number, word in enumerate(words.split(), first)
    }


CONVENTIONS = Enum("Calling Conventions", numbered_runs(_CONVENTIONS))
CONVENTION = (
    CONVENTIONS.attribute_kind(llvm, "cconv", ANGLED)
    .called("LLVM Calling Convention specification")
    .default("ccc")
)


# How module flags of one name combine when modules are linked.
FLAG_BEHAVIORS = numbered_runs({1: "error warning require override append append_unique max min"})


def _array_of(mnemonic: str, summary: str) -> AttrConstraint[tuple[Attribute, ...]]:
    return kinds.array_kind(kind_named(mnemonic), summary).optional()


ALIAS_SCOPES = _array_of("alias_scope", "LLVM dialect alias scope array")

# Groups of attributes, to spread into an op's own.
ALIAS_ATTRIBUTES = {
    "alias_scopes": ALIAS_SCOPES,
    "noalias_scopes": ALIAS_SCOPES,
    "tbaa": _array_of("tbaa_tag", "LLVM dialect TBAA tag metadata array"),
}
ACCESS_ATTRIBUTES = {
    "access_groups": _array_of("access_group", "LLVM dialect access group metadata array"),
    **ALIAS_ATTRIBUTES,
}
PARAMETER_ATTRIBUTES = {
    "arg_attrs": kinds.DICTIONARY_ARRAY.optional(),
    "res_attrs": kinds.DICTIONARY_ARRAY.optional(),
}

RANGE = kind_named(
    "constant_range", "A range of two integers, corresponding to LLVM's ConstantRange"
).optional()
DEREFERENCEABLE = kind_named("dereferenceable", "LLVM dereferenceable attribute").optional()
LOOP_ANNOTATION = kind_named("loop_annotation").optional()
