"""Random contractions, reductions, scans and masked reads give the same lanes once lowered."""

from math import prod
from random import Random

import numpy as np
import pytest

import barrierc

INTEGER_KINDS = "add add add mul minui minsi maxui maxsi and or xor".split()
FLOAT_KINDS = "add add add minnumf maxnumf minimumf maximumf".split()
ELEMENTS = [*[("f32", "f32"), ("i32", "i32")] * 3, ("f16", "f32"), ("i8", "i32"), ("index",) * 2]
MATRIX_LOOPS = [([0, 2], [1, 2], [0, 1]), ([0, 1], [1], [0]), ([0], [0, 1], [1])]
STRATEGIES = ["dot", "outerproduct", "parallelarith"]


def spelled(shape, element):
    return f"vector<{''.join(f'{size}x' for size in shape)}{element}>" if shape else element


def affine_map(count, results):
    inputs = ", ".join(f"d{each}" for each in range(count))
    outputs = ", ".join("0" if each is None else f"d{each}" for each in results)
    return f"affine_map<({inputs}) -> ({outputs})>"


class Program:
    """Prints the results of one op. Its inputs are arguments, so that nothing folds."""

    def __init__(self, seed):
        self.chance = Random(seed)
        self.parameters, self.arguments, self.lines = [], [], []

    def sizes(self, count):
        return [self.chance.choice([1, 2, 2, 3]) for _ in range(count)]

    def shuffled(self, loops):
        return self.chance.sample(list(loops), len(loops))

    def kind(self, element):
        return self.chance.choice(FLOAT_KINDS if element[0] == "f" else INTEGER_KINDS)

    def input(self, shape, element):
        """Small whole numbers, whose sums are exact in any order."""
        name, count = f"%in{len(self.parameters)}", prod(shape)
        values = range(2) if element == "i1" else range(-4, 5)
        self.parameters.append(f"{name}.m: memref<{count}xi16>")
        self.arguments.append(np.array(self.chance.choices(values, k=count), np.int16))
        casts = {"i1": "trunci", "i8": "trunci", "i32": "extsi", "index": "index_cast"}
        row = spelled([count], element)
        reshape = f"vector.shape_cast {name}.r : {row} to {spelled(shape, element)}"
        self.lines += [
            f"{name}.v = vector.load {name}.m[%zero] : memref<{count}xi16>, vector<{count}xi16>",
            f"{name}.r = arith.{casts.get(element, 'sitofp')} {name}.v"
            f" : vector<{count}xi16> to {row}",
            f"{name} = "
            + (reshape if shape else f"vector.extract {name}.r[0] : {element} from {row}"),
        ]
        return name

    def maybe_masked(self, op, shape, type):
        if self.chance.random() < 0.3:
            mask = self.input(shape, "i1")
            op = f"vector.mask {mask} {{ {op} }} : {spelled(shape, 'i1')} -> {type}"
        self.lines += [f"%r = {op}", f"vector.print %r : {type}"]

    def contraction(self):
        chance = self.chance
        roles = ["lr", *chance.choices(["lr", "la", "ra", "lra", "l"], k=chance.randrange(4))]
        roles = self.shuffled(roles)
        loops = [[at for at, role in enumerate(roles) if side in role] for side in "lra"]
        if chance.random() < 0.5:
            loops = chance.choice(MATRIX_LOOPS)
        loops = [self.shuffled(each) for each in loops]
        count = max(loops[0] + loops[1]) + 1
        sizes, (narrow, wide) = self.sizes(count), chance.choice(ELEMENTS)
        shapes = [[sizes[loop] for loop in each] for each in loops]
        operands = list(zip(shapes, (narrow, narrow, wide)))
        lhs, rhs, acc = [spelled(*each) for each in operands]
        iterators = ['"parallel"' if each in loops[2] else '"reduction"' for each in range(count)]
        op = f"""vector.contract {{
            indexing_maps = [{", ".join(affine_map(count, each) for each in loops)}],
            iterator_types = [{", ".join(iterators)}], kind = #vector.kind<{self.kind(wide)}>
          }} {", ".join(self.input(*each) for each in operands)} : {lhs}, {rhs} into {acc}"""
        self.maybe_masked(op, sizes, acc)

    def multi_reduction(self):
        shape, element = self.sizes(self.chance.randint(1, 4)), self.chance.choice(ELEMENTS)[1]
        axes = self.chance.sample(range(len(shape)), self.chance.randint(0, len(shape)))
        kept = [size for axis, size in enumerate(shape) if axis not in axes]
        op = f"""vector.multi_reduction <{self.kind(element)}>, {self.input(shape, element)},
          {self.input(kept, element)} {axes}
          : {spelled(shape, element)} to {spelled(kept, element)}"""
        self.maybe_masked(op, shape, spelled(kept, element))

    def scan(self):
        shape, element = self.sizes(self.chance.randint(2, 3)), self.chance.choice(ELEMENTS)[1]
        axis, inclusive = self.chance.randrange(len(shape)), self.chance.choice(["true", "false"])
        kept = shape[:axis] + shape[axis + 1 :]
        whole, part = spelled(shape, element), spelled(kept, element)
        operands = f"{self.input(shape, element)}, {self.input(kept, element)}"
        self.lines += [
            f"""%r:2 = vector.scan <{self.kind(element)}>, {operands}
              {{inclusive = {inclusive}, reduction_dim = {axis}}} : {whole}, {part}""",
            f"vector.print %r#0 : {whole}",
            f"vector.print %r#1 : {part}",
        ]

    def masked_read(self):
        axes = self.chance.sample([0, 1, 2, None], self.chance.randint(1, 4))
        shape = self.sizes(len(axes))
        moving = sorted((axis, size) for axis, size in zip(axes, shape) if axis is not None)
        lanes, type = [size for _, size in moving] or [1], spelled(shape, "i32")
        operands = self.input(lanes, "i1"), self.input(shape, "i32"), self.input([], "i32")
        self.parameters.append("%cube: memref<3x3x3xi32>")
        self.arguments.append(np.arange(100, 127, dtype=np.int32).reshape(3, 3, 3))
        self.lines += [
            f"""%r = vector.mask {", ".join(operands[: self.chance.randint(1, 2)])} {{
              vector.transfer_read %cube[%zero, %zero, %zero], {operands[2]}
                {{permutation_map = {affine_map(3, axes)},
                  in_bounds = [{", ".join(["true"] * len(axes))}]}}
                : memref<3x3x3xi32>, {type}
            }} : {spelled(lanes, "i1")} -> {type}""",
            f"vector.print %r : {type}",
        ]

    def text(self):
        body = "\n".join(["%zero = arith.constant 0 : index", *self.lines, "return"])
        return f"func.func @main({', '.join(self.parameters)}) {{\n{body}\n}}"

    def assert_kept_by(self, flags, gone):
        expected = self.printed(barrierc.parse(self.text()))
        for flag in flags:
            module = barrierc.parse(self.text())
            barrierc.run_passes(module, flag)
            assert gone not in barrierc.to_text(module), flag
            assert self.printed(module) == expected, flag

    def printed(self, module):
        return barrierc.run(module, *self.arguments).replace("-0", "0")


@pytest.mark.parametrize("seed", range(40))
def test_contraction(seed):
    program = Program(seed)
    program.contraction()
    flags = [f"convert-vector-to-llvm=vector-contract-lowering={each}" for each in STRATEGIES]
    program.assert_kept_by(flags, "vector.contract")


@pytest.mark.parametrize("seed", range(25))
def test_multi_reduction(seed):
    program = Program(seed)
    program.multi_reduction()
    flag = "lower-vector-multi-reduction=lowering-strategy=inner-"
    program.assert_kept_by([flag + "parallel", flag + "reduction"], "vector.multi_reduction")


@pytest.mark.parametrize("seed", range(10))
def test_scan(seed):
    program = Program(seed)
    program.scan()
    program.assert_kept_by(["convert-vector-to-llvm"], "vector.scan")


@pytest.mark.parametrize("seed", range(20))
def test_masked_read(seed):
    program = Program(seed)
    program.masked_read()
    program.assert_kept_by(["lower-vector-mask"], "vector.mask")
