"""The vocabulary of arithmetic, the ops that use it, and its identities."""

import random

import pytest

import barrierc
from barrierc.ir.builtin.types import F16, F32, I32
from barrierc.ir.dialect import all_dialects, find_dialect
from barrierc.semantics import integers, softfloat
from barrierc.semantics.identities import FLOAT_IDENTITIES, identity, integer_identity
from barrierc.semantics.operations import OPERATIONS, Combines, Computes, combiner, ops_computing

OPS = {name: each for dialect in all_dialects() for name, each in dialect.ops.items()}


def test_ops_and_meanings_keep_to_the_vocabulary():
    computed = {trait.operation for each in OPS.values() if (trait := each.find(Computes))}
    tables = [integers.BINARY, integers.UNARY, integers.CASTS, integers.EXTENDED]
    tables += [softfloat.BINARY, softfloat.UNARY, softfloat.CLASSES, softfloat.LIBRARY]
    assert {name for table in tables for name in table} <= computed <= OPERATIONS


def test_every_comparison_has_a_known_predicate():
    for name, each in OPS.items():
        trait = each.find(Computes)
        if trait is not None and trait.operation in ("icmp", "fcmp"):
            known = (integers if trait.operation == "icmp" else softfloat).COMPARISONS
            assert trait.predicate in known or trait.predicate in each.attributes, name


@pytest.mark.parametrize(
    ("dialect", "others"),
    [
        ("arith", "constant scaling_extf scaling_truncf"),
        ("index", "constant bool.constant sizeof"),
        ("math", ""),
    ],
)
def test_all_arithmetic_is_named(dialect, others):
    found = find_dialect(dialect).load_all()
    unnamed = found.ops.keys() - ops_computing(found, OPERATIONS).keys()
    assert unnamed == {f"{dialect}.{name}" for name in others.split()}


def test_every_kind_of_reduction_and_atomic_is_an_operation():
    from barrierc.dialects.common.atomics import COMBINERS
    from barrierc.dialects.gpu.collectives import REDUCTIONS
    from barrierc.dialects.llvm.memory import ATOMIC_OPERATIONS

    traits = [(each, each.find(Combines)) for each in OPS.values()]
    fixed = [trait.kind for each, trait in traits if trait and trait.kind not in each.attributes]
    kinds = [*fixed, *COMBINERS.cases, *REDUCTIONS.cases, *ATOMIC_OPERATIONS.cases]
    assert {combiner(kind) for kind in kinds} <= OPERATIONS
    assert (combiner("add", I32), combiner("add", F32)) == ("add", "fadd")


def test_predicates_modifiers_and_kinds_are_read_from_the_op():
    module = barrierc.parse("""
        func.func @f(%x: f32, %v: vector<2xf32>) {
          %0 = llvm.fcmp "_true" %x, %x : f32
          %1 = spirv.FUnordLessThan %x, %x : f32
          %2 = arith.addf %x, %x upward : f32
          %3 = arith.addf %x, %x : f32
          %4 = vector.reduction <mul>, %v : vector<2xf32> into f32
          return
        }""")
    ops = [op.signature for op in module.regions[0].ops()[0].regions[0].ops()]
    traits = [op.definition.find(Computes) for op in ops]
    assert [traits[at].predicate_of(ops[at]) for at in (0, 1)] == ["true", "ult"]
    assert [traits[at].modifiers_of(ops[at]) for at in (2, 3)] == [{"roundingmode": "upward"}, {}]
    assert ops[4].definition.find(Combines).operation_of(ops[4]) == "fmul"


def test_smod_has_the_sign_of_the_divisor_and_is_undefined_with_the_quotient():
    smod = integers.BINARY["smod"]
    assert [integers.SIGNED(smod(a, b, 8), 8) for a, b in ((-7, 3), (7, -3))] == [2, -2]
    cases = ((-128, -1), (5, 0), (-127, -1))
    assert [integers.is_undefined("smod", a, b, 8) for a, b in cases] == [True, True, False]


@pytest.mark.parametrize("width", [2, 4])
def test_an_integer_identity_changes_nothing(width):
    identities = {name: integer_identity(name, width) for name in integers.BINARY}
    assert identities["smax"] == -(1 << width - 1)
    for name, right in identities.items():
        if right is not None:
            lefts = list(range(1 << width))
            assert [integers.BINARY[name](left, right, width) for left in lefts] == lefts, name


@pytest.mark.parametrize("name", FLOAT_IDENTITIES)
def test_a_float_identity_changes_nothing(name):
    format, right = F16.format, identity(name, F16).bits
    for left in [0, format.sign_bit, *random.Random(name).sample(range(1 << 16), 100)]:
        if not format.is_nan(left):
            assert softfloat.BINARY[name](format, left, right, softfloat.NEAREST_EVEN) == left
