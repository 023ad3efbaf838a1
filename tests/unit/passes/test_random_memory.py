"""Random programs of variables, views and calls compute the same before and after each pass."""

import random

import numpy as np
import pytest

import barrierc


class Variables:
    """Structured code on scalar variables and the members of a small array."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.lines, self.count = [], 0

    def define(self, text):
        self.count += 1
        self.lines.append(f"%v{self.count} = {text}")
        return f"%v{self.count}"

    def place(self):
        at = self.random.randrange(3)
        return self.random.choice([f"%s{at}[] : memref<i32>", f"%array[%i{at}] : memref<3xi32>"])

    def number(self, depth=2):
        kind = self.random.randrange(5 if depth else 3)
        if kind == 0:
            return self.define(f"arith.constant {self.random.randrange(-2, 9)} : i32")
        if kind < 3:
            return self.define(f"memref.load {self.place()}")
        a, b = self.number(depth - 1), self.number(depth - 1)
        if kind == 3:
            return self.define(f"func.call @mix({a}, {b}) : (i32, i32) -> i32")
        return self.define(f"arith.{self.random.choice(['addi', 'muli', 'andi'])} {a}, {b} : i32")

    def block(self, opening, depth, closing="}"):
        self.lines.append(opening)
        for _ in range(self.random.randrange(1, 4)):
            self.statement(depth - 1)
        self.lines.append(closing)

    def statement(self, depth):
        kind = self.random.randrange(7 if depth else 3)
        number = self.number()
        small = self.define(f"arith.andi {number}, %three : i32")
        if kind < 3:
            self.lines.append(f"memref.store {number}, {self.place()}")
        elif kind < 5:
            condition = self.define(f"arith.cmpi slt, {small}, {self.number()} : i32")
            self.block(f"scf.if {condition} {{", depth)
            if kind == 4:
                self.block("else {", depth)
        elif kind == 5:
            self.block(f"scf.for %n{self.count} = %zero to {small} step %one : i32 {{", depth)
        else:
            index = self.define(f"arith.index_cast {small} : i32 to index")
            self.block(f"scf.index_switch {index} case 1 {{", depth, "scf.yield }")
            self.block("default {", depth, "scf.yield }")

    def text(self):
        for _ in range(8):
            self.statement(3)
        starts, ends = [], []
        for at in range(3):
            starts += [f"%i{at} = arith.constant {at} : index"]
            starts += [f"%s{at} = memref.alloca() : memref<i32>"]
            starts += [f"memref.store %x, %s{at}[] : memref<i32>"]
            starts += [f"memref.store %one, %array[%i{at}] : memref<3xi32>"]
            ends += [f"%a{at} = memref.load %s{at}[] : memref<i32>", f"vector.print %a{at} : i32"]
            ends += [f"%b{at} = memref.load %array[%i{at}] : memref<3xi32>"]
            ends += [f"vector.print %b{at} : i32"]
        body = "\n".join(starts + self.lines + ends)
        return f"""
            func.func private @mix(%a: i32, %b: i32) -> i32 {{
              %less = arith.cmpi ult, %a, %b : i32
              cf.cond_br %less, ^first, ^second
            ^first:
              return %a : i32
            ^second:
              %difference = arith.subi %a, %b : i32
              return %difference : i32
            }}
            func.func @main(%x: i32) {{
              %zero = arith.constant 0 : i32
              %one = arith.constant 1 : i32
              %three = arith.constant 3 : i32
              %array = memref.alloca() : memref<3xi32>
              {body}
              return
            }}"""


def after(text, passes):
    module = barrierc.parse(text)
    barrierc.run_passes(module, *passes.split())
    return module


@pytest.mark.parametrize("seed", range(6))
def test_variables(seed):
    text = Variables(seed).text()
    expected = barrierc.run(barrierc.parse(text), seed)
    assert len(expected.split()) == 6
    for passes in (
        "sroa mem2reg",
        "sroa mem2reg int-range-optimizations sccp",
        "convert-scf-to-cf inline sroa mem2reg sccp int-range-optimizations",
    ):
        module = after(text, passes)
        assert "alloca" not in barrierc.to_text(module)
        assert barrierc.run(module, seed) == expected, passes


def spelled(view, whole):
    """The type of a NumPy view."""
    offset = (view.ctypes.data - whole.ctypes.data) // 4
    sizes = "".join(f"{size}x" for size in view.shape)
    return f"memref<{sizes}i32, strided<{[each // 4 for each in view.strides]}, offset: {offset}>>"


def random_view(chance, view):
    """An op's text, with `%` for its source, and what NumPy makes of the same."""
    rank, axis = view.ndim, chance.randrange(view.ndim)
    groups = [[each + (each > axis)] for each in range(rank)]
    groups[axis].append(axis + 1)
    size, before, rest = view.shape[axis], view.shape[:axis], view.shape[axis + 1 :]
    kind = chance.randrange(3)
    if kind == 0 and size % 2 == 0 and size > 2:
        made = view.reshape(*before, 2, size // 2, *rest)
        return f"expand_shape % {groups} output_shape {list(made.shape)} : {{}} into {{}}", made
    if kind == 1 and rest and view.strides[axis] == view.strides[axis + 1] * rest[0]:
        return f"collapse_shape % {groups[:-1]} : {{}} into {{}}", view.reshape(
            *before, -1, *rest[1:]
        )
    starts = [chance.randrange(2) * (size > 2) for size in view.shape]
    steps = [chance.choice([1, 1, 2]) if size > 3 else 1 for size in view.shape]
    made = view[tuple(slice(start, None, step) for start, step in zip(starts, steps, strict=True))]
    return f"subview % {starts} {list(made.shape)} {steps} : {{}} to {{}}", made


@pytest.mark.parametrize("seed", range(20))
def test_views(seed):
    chance = random.Random(seed)
    whole = view = np.arange(8 * 6 * 12, dtype=np.int32).reshape(8, 6, 12)
    lines = []
    for at in range(4):
        text, made = random_view(chance, view)
        text = text.format(spelled(view, whole), spelled(made, whole))
        lines.append(f"%m{at + 1} = memref.{text.replace('%', f'%m{at}')}")
        view = made
    point = [chance.randrange(size) for size in view.shape]
    names = [f"%i{axis}" for axis in range(view.ndim)]
    body = "\n".join(lines)
    module = after(
        f"""func.func @main(%m0: {spelled(whole, whole)}, {": index, ".join(names)}: index) {{
          {body}
          %x = memref.load %m4[{", ".join(names)}] : {spelled(view, whole)}
          vector.print %x : i32
          return
        }}""",
        "fold-memref-alias-ops",
    )
    assert "memref.load %arg0" in barrierc.to_text(module)
    assert int(barrierc.run(module, whole, *point)) == view[tuple(point)]
