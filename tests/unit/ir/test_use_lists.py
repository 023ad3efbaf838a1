"""Use lists are built on first need. Whichever change comes first, they then match the tree."""

import random
from copy import deepcopy

import pytest
from corpus import parse, wrong_use_lists

import barrierc
from barrierc.ir.builder import Builder
from barrierc.ir.builtin.attributes import integer_attr
from barrierc.ir.builtin.types import I32
from barrierc.ir.tree import Block

SOURCE = """
func.func @f(%a: i32, %b: i32) {
  %0 = arith.addi %a, %b : i32
  %1 = arith.muli %0, %0 : i32
  cf.br ^next
^next:
  return
}
"""


def change_something(function, values, chance):
    entry = function.regions[0].entry
    b = Builder(function.location)
    b.place_before(entry.terminator())
    op = chance.choice([each for each in entry.ops() if each.operands])
    match chance.randrange(5):
        case 0:
            values.append(b.value("arith.constant", value=integer_attr(1, I32)))
        case 1:
            values.append(entry.add_argument(I32, function.location))
        case 2:
            values.append(b.value("arith.subi", values[-1], chance.choice(values)))
        case 3:
            op.set_operands([values[-1], chance.choice(values)])
        case 4:
            op.replace_operand(op.operands[0], chance.choice(values))


@pytest.mark.parametrize("seed", range(4))
def test_any_first_changes(seed):
    chance = random.Random(seed)
    for _ in range(100):
        module = parse(SOURCE)
        function = module.regions[0].entry.first
        values = list(function.regions[0].entry.arguments)
        for _ in range(4):
            change_something(function, values, chance)
        assert wrong_use_lists(module) == []


def test_an_op_of_a_spirv_binary_keeps_its_users_when_it_is_detached():
    text = """
    spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []> {
      spirv.func @f() -> i32 "None" {
        %0 = spirv.Constant 7 : i32
        spirv.ReturnValue %0 : i32
      }
    }"""
    module = barrierc.from_spirv(barrierc.to_spirv(parse(text)))
    constant, user = module.walk()[-2:]
    constant.detach()
    assert constant.result.users() == [user]


def test_lists_that_are_built_again_count_an_erased_value_once():
    module = parse(SOURCE)
    function, add, multiply = module.walk()[1:4]
    add.erase()
    function.regions[0].add(Block()).use_counts()
    assert add.result.uses == {multiply: 2}


EACH_COUNT = """func.func @f(%unused: i8, %spare: i8, %once: i8, %twice: i8) -> i8 {
  %square = arith.muli %twice, %twice : i8
  %sum = arith.addi %square, %once : i8
  return %sum : i8
}"""


def body_of(module):
    return module.regions[0].entry.first.regions[0].entry


@pytest.mark.parametrize("as_dictionaries", [False, True])
def test_uses_follow_each_change(as_dictionaries):
    module = parse(EACH_COUNT)
    unused, _, once, twice = arguments = body_of(module).arguments
    square, sum, _ = body_of(module).ops()
    for each in arguments if as_dictionaries else ():
        each.use_counts()
    assert [each.users() for each in arguments] == [[], [], [sum], [square]]
    assert [each.has_one_use() for each in arguments] == [False, False, True, False]

    once.replace_uses(unused)
    assert unused.has_one_use() and not once.is_used()
    twice.replace_uses(unused)
    assert unused.users() == [square, sum]
    assert unused.use_counts() == {sum: 1, square: 2}
    assert not wrong_use_lists(module)


def test_the_unused_values_of_a_copy_share_nothing():
    module = parse(EACH_COUNT)
    assert not body_of(module).arguments[0].is_used()
    unused, spare, *_ = body_of(deepcopy(module)).arguments
    Builder().create("arith.addi", unused, unused)
    assert unused.is_used() and not spare.is_used()
