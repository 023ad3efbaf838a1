"""Random arith, scf, memref and vector programs print the same under lli as Python computes.

Each is run as written, and again after passes that should keep its meaning.
"""

import operator
import random
import struct
import subprocess
from collections import namedtuple
from functools import reduce
from itertools import chain, product
from math import prod

import pytest
from programs import recent_llvm

import barrierc

LLI = recent_llvm("lli")
pytestmark = pytest.mark.skipif(LLI is None, reason="needs LLVM's lli")

LOWERING = ("convert-vector-to-llvm", "convert-scf-to-cf", "convert-to-llvm")
WIDTHS = (8, 32, 64)
SHAPES = ((), (), (), (1,), (2,), (4,), (6,), (2, 2), (2, 3), (3, 2), (1, 4), (4, 1), (2, 1, 3))
BUFFER = 8  # elements in each memref

RUNTIME = """
llvm.mlir.global private constant @format("%llu \\00")
llvm.func @printf(!llvm.ptr, ...) -> i32
llvm.func @show(%number: i64) {
  %format = llvm.mlir.addressof @format : !llvm.ptr
  %0 = llvm.call @printf(%format, %number) vararg(!llvm.func<i32 (ptr, ...)>)
    : (!llvm.ptr, i64) -> i32
  llvm.return
}
"""


def signed(number, width):
    return number - (number >> width - 1 << width)


def quotient(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


# An op whose name ends in `si` gets signed operands.
COMBINING = {
    "addi": operator.add,
    "muli": operator.mul,
    "andi": operator.and_,
    "ori": operator.or_,
    "xori": operator.xor,
    **dict.fromkeys(("minsi", "minui"), min),
    **dict.fromkeys(("maxsi", "maxui"), max),
}
TOTAL = {**COMBINING, "subi": operator.sub}
BY_SMALL_NUMBER = {
    "shli": operator.lshift,
    **dict.fromkeys(("shrsi", "shrui"), operator.rshift),
    "divui": operator.floordiv,
    "divsi": quotient,
    "remui": operator.mod,
    "remsi": lambda a, b: a - b * quotient(a, b),
}
PREDICATES = "eq ne slt sle sgt sge ult ule ugt uge".split()
ON_FLOATS = {"addf": operator.add, "subf": operator.sub, "mulf": operator.mul}


def apply(name, width, *numbers):
    numbers = [signed(each, width) if name.endswith("si") else each for each in numbers]
    return (TOTAL | BY_SMALL_NUMBER)[name](*numbers) % (1 << width)


def points(shape):
    return list(product(*map(range, shape)))


def flat(point, shape):
    return sum(index * prod(shape[axis + 1 :]) for axis, index in enumerate(point))


def type_text(shape, element):
    return f"vector<{'x'.join(map(str, shape))}x{element}>" if shape else element


class Value(namedtuple("Value", "name shape width")):
    """At run time, a list of unsigned lanes. A width of 0 is `index`."""

    @property
    def type(self):
        return type_text(self.shape, f"i{self.width}" if self.width else "index")

    def __str__(self):
        return self.name


class Program:
    """Writes a function's text, and beside it the steps that evaluate it."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.lines, self.steps, self.values = [], [], []
        self.count = self.depth = 0
        self.state, self.shown = {}, []
        self.arguments = [self.fresh(shape, width) for shape in ((), (4,)) for width in WIDTHS]
        self.values += self.arguments
        self.inputs = [self.lanes(each.shape, each.width) for each in self.arguments]
        self.state.update(zip(self.arguments, self.inputs, strict=True))
        self.buffers = {width: self.buffer(width) for width in WIDTHS}
        self.statements(30)
        for value in self.values[-6:] + self.random.sample(self.values, 6):
            self.show(value)

    def expected(self):
        self.run(self.steps)
        return self.shown

    def text(self, name):
        parameters = ", ".join(f"{each}: {each.type}" for each in self.arguments)
        pairs = zip(self.arguments, self.inputs, strict=True)
        return "\n".join(
            [
                f"func.func @{name}_body({parameters}) {{",
                *self.lines,
                f"return\n}}\nfunc.func @{name}() {{",
                *[
                    f"{each} = {self.literal(each.shape, lanes)} : {each.type}"
                    for each, lanes in pairs
                ],
                f"call @{name}_body({', '.join(map(str, self.arguments))})",
                f": ({', '.join(each.type for each in self.arguments)}) -> ()\nreturn\n}}",
            ]
        )

    # Building blocks

    def run(self, steps):
        for step in steps:
            step()

    def fresh(self, shape, width):
        self.count += 1
        return Value(f"%v{self.count}", tuple(shape), width)

    def effect(self, text, compute, *operands):
        self.lines.append(text)
        self.steps.append(lambda: compute(*[self.state[each] for each in operands]))

    def define(self, shape, width, text, compute, *operands):
        """`text` may mention the result's type as `$`."""
        value = self.fresh(shape, width)

        def step(*lanes):
            self.state[value] = [lane % (1 << (width or 64)) for lane in compute(*lanes)]

        self.effect(f"{value} = {text.replace('$', value.type)}", step, *operands)
        self.values += [value] * (width in WIDTHS)
        return value

    def rearrange(self, shape, text, origins, *sources):
        """Each lane is the one at its origin among the lanes of all the sources."""

        def compute(*lanes):
            joined = [lane for each in lanes for lane in each]
            return [joined[at] for at in origins]

        return self.define(shape, sources[0].width, text, compute, *sources)

    def lanes(self, shape, width):
        special = [0, 0, 1, 1, 2, -1, 1 << width - 1, self.random.getrandbits(width)]
        count = self.random.choice([1, prod(shape)])
        lanes = [self.random.choice(special) % (1 << width) for _ in range(count)]
        return lanes * (prod(shape) // count)

    def literal(self, shape, lanes):
        for size in reversed(shape):
            lanes = [lanes[at : at + size] for at in range(0, len(lanes), size)]
        return f"arith.constant dense<{lanes[0]}>" if shape else f"arith.constant {lanes[0]}"

    def constant(self, shape, width, lanes):
        return self.define(shape, width, f"{self.literal(shape, lanes)} : $", lambda: lanes)

    def pick(self, shape=None, width=None):
        """Most often a recent value, so that chains of ops arise for the folders."""
        found = [v for v in self.values if shape in (None, v.shape) and width in (None, v.width)]
        if found and self.random.random() < 0.85:
            return self.random.choice(found[-self.random.choice([1, 2, 20]) :])
        shape = self.random.choice(SHAPES) if shape is None else shape
        width = width or self.random.choice(WIDTHS)
        if not shape or self.random.random() < 0.4:
            return self.constant(shape, width, self.lanes(shape, width))
        elements = [self.pick((), width) for _ in range(prod(shape))]
        text = f"vector.from_elements {', '.join(map(str, elements))} : $"
        return self.rearrange(shape, text, range(len(elements)), *elements)

    def pick_vector(self):
        value = self.pick()
        return value if value.shape else self.pick(self.random.choice(SHAPES[3:]))

    def index(self, limit):
        if self.random.random() < 0.5:
            return self.constant((), 0, [self.random.randrange(limit)])
        number = self.binary("remui", self.pick((), 32), self.constant((), 32, [limit]))
        return self.define((), 0, f"arith.index_cast {number} : i32 to index", list, number)

    def binary(self, name, a, b):
        def compute(left, right):
            return [apply(name, a.width, *pair) for pair in zip(left, right, strict=True)]

        return self.define(a.shape, a.width, f"arith.{name} {a}, {b} : $", compute, a, b)

    def condition(self, shape):
        if shape and self.random.random() < 0.5:
            bounds = [self.index(size + 2) for size in shape]
            return self.define(
                shape,
                1,
                f"vector.create_mask {', '.join(map(str, bounds))} : $",
                lambda *ends: [all(map(operator.lt, at, chain(*ends))) for at in points(shape)],
                *bounds,
            )
        a, predicate = self.pick(shape), self.random.choice(PREDICATES)
        b, holds = self.pick(shape, a.width), getattr(operator, predicate[-2:])

        def compute(*sides):
            if predicate[0] == "s":
                sides = [[signed(lane, a.width) for lane in side] for side in sides]
            return map(holds, *sides)

        return self.define(shape, 1, f"arith.cmpi {predicate}, {a}, {b} : {a.type}", compute, a, b)

    def cast(self, a, width, extension="extui"):
        if width == a.width:
            return a
        name = extension if width > a.width else "trunci"

        def compute(lanes):
            return [signed(lane, a.width) if name == "extsi" else lane for lane in lanes]

        return self.define(a.shape, width, f"arith.{name} {a} : {a.type} to $", compute, a)

    def extract(self, a, position):
        shape, start = a.shape[len(position) :], flat(position, a.shape)
        text = f"vector.extract {a}{list(position)} : $ from {a.type}"
        return self.rearrange(shape, text, range(start, start + prod(shape)), a)

    def show(self, value):
        for point in points(value.shape):
            lane = self.cast(self.extract(value, point) if point else value, 64)
            self.effect(f"llvm.call @show({lane}) : (i64) -> ()", self.shown.extend, lane)

    def buffer(self, width):
        name, first = self.fresh((), width), self.pick((BUFFER,), width)
        type, zero = f"memref<{BUFFER}xi{width}>", self.constant((), 0, [0])
        self.lines.append(f"{name} = memref.alloca() : {type}")
        cells = []
        text = f"vector.store {first}, {name}[{zero}] : {type}, {first.type}"
        self.effect(text, cells.extend, first)
        return name, type, cells

    def statements(self, count):
        makers = [getattr(self, name) for name in dir(self) if name.startswith("add_")]
        for maker in self.random.choices(makers + [self.add_arithmetic] * 4, k=count):
            maker()

    def region(self, like, arguments=()):
        """Write a body that yields a value. Gives a function that runs it."""
        outer = self.steps, self.values
        self.steps, self.values = [], self.values + list(arguments)
        self.depth += 1
        self.statements(self.random.randrange(5) if self.depth < 3 else 0)
        result, steps = self.pick(like.shape, like.width), self.steps
        self.lines.append(f"scf.yield {result} : {result.type} }}")
        self.depth -= 1
        self.steps, self.values = outer
        return lambda: self.run(steps) or self.state[result]

    # Statements

    def add_arithmetic(self):
        a, name = self.pick(), self.random.choice([*TOTAL, *TOTAL, *BY_SMALL_NUMBER])
        if name in TOTAL:
            self.binary(name, a, self.pick(a.shape, a.width))
        else:
            small = [self.random.randrange(1, 8)] * prod(a.shape)
            self.binary(name, a, self.constant(a.shape, a.width, small))

    def add_cast(self):
        a = self.pick() if self.random.random() < 0.8 else self.condition(())
        self.cast(a, self.random.choice(WIDTHS), self.random.choice(["extsi", "extui"]))

    def add_floats(self):
        a, name = self.pick(width=32), self.random.choice(list(ON_FLOATS))
        b, real = self.pick(a.shape, 32), type_text(a.shape, "f64")
        x, y, z = (self.fresh((), 0) for _ in range(3))
        self.lines += [
            f"{x} = arith.sitofp {a} : {a.type} to {real}",
            f"{y} = arith.uitofp {b} : {a.type} to {real}",
            f"{z} = arith.{name} {x}, {y} : {real}",
        ]

        def bits(left, right):
            result = ON_FLOATS[name](float(signed(left, 32)), float(right))
            return int.from_bytes(struct.pack(">d", result), "big")

        text = f"arith.bitcast {z} : {real} to $"
        self.define(a.shape, 64, text, lambda *sides: map(bits, *sides), a, b)

    def add_select(self):
        a = self.pick()
        b, c = self.pick(a.shape, a.width), self.condition(a.shape)

        def compute(*columns):
            return [x if chosen else y for chosen, x, y in zip(*columns, strict=True)]

        self.define(a.shape, a.width, f"arith.select {c}, {a}, {b} : {c.type}, $", compute, c, a, b)

    def add_if(self):
        like, condition = self.pick(), self.condition(())
        result = self.fresh(like.shape, like.width)
        self.lines.append(f"{result} = scf.if {condition} -> {result.type} {{")
        then = self.region(like)
        self.lines.append("else {")
        otherwise = self.region(like)
        self.effect(
            "", lambda c: self.state.update({result: then() if c[0] else otherwise()}), condition
        )
        self.values.append(result)

    def add_loop(self):
        first, stride = self.pick(), self.random.randrange(1, 3)
        start, step = self.constant((), 32, [1]), self.constant((), 32, [stride])
        end = self.binary("andi", self.pick((), 32), self.constant((), 32, [5]))
        counter = self.fresh((), 32)
        carried, result = (self.fresh(first.shape, first.width) for _ in range(2))
        self.lines.append(
            f"{result} = scf.for {counter} = {start} to {end} step {step} "
            f"iter_args({carried} = {first}) -> {first.type} : i32 {{"
        )
        body = self.region(first, [counter, carried])

        def loop(lanes, limit):
            for at in range(1, limit[0], stride):
                self.state.update({counter: [at], carried: lanes})
                lanes = body()
            self.state[result] = lanes

        self.effect("", loop, first, end)
        self.values.append(result)

    def access(self):
        """A value, a buffer, an offset, and a way to spell the load and the store."""
        a = self.pick(self.random.choice([(), (2,), (4,)]))
        (name, type, cells), count = self.buffers[a.width], prod(a.shape)
        style = self.random.choice(["plain", "masked", "transfer"]) if a.shape else "scalar"
        at = self.index(BUFFER if style == "transfer" else BUFFER - count + 1)
        mask = (
            self.condition(a.shape) if style == "masked" else self.constant(a.shape, 8, [1] * count)
        )
        zero, place = self.constant((), a.width, [0]), f"{name}[{at}]"
        load, store = {
            "scalar": (f"memref.load {place} : {type}", f"memref.store {a}, {place} : {type}"),
            "plain": (f"vector.load {place} : {type}, $", f"vector.store {a}, {place} : {type}, $"),
            "masked": (
                f"vector.maskedload {place}, {mask}, {a} : {type}, {mask.type}, $ into $",
                f"vector.maskedstore {place}, {mask}, {a} : {type}, {mask.type}, $",
            ),
            "transfer": (
                f"vector.transfer_read {place}, {zero} : {type}, $",
                f"vector.transfer_write {a}, {place} : $, {type}",
            ),
        }[style]
        return cells, load, store.replace("$", a.type), (a, at, mask)

    def add_load(self):
        cells, text, _, operands = self.access()

        def load(others, at, mask):
            found = (cells + [0] * BUFFER)[at[0] :]
            return [found[lane] if mask[lane] else other for lane, other in enumerate(others)]

        self.define(operands[0].shape, operands[0].width, text, load, *operands)

    def add_store(self):
        cells, _, text, operands = self.access()

        def store(lanes, at, mask):
            for lane, number in enumerate(lanes[: BUFFER - at[0]]):
                if mask[lane]:
                    cells[at[0] + lane] = number

        self.effect(text, store, *operands)

    def position(self, shape):
        return [self.random.randrange(size) for size in shape[: self.random.randint(1, 3)]]

    def add_extract(self):
        a = self.pick_vector()
        if len(a.shape) > 1 or self.random.random() < 0.5:
            self.extract(a, self.position(a.shape))
            return
        at = self.index(a.shape[0])
        text = f"vector.extract {a}[{at}] : $ from {a.type}"
        self.define((), a.width, text, lambda lanes, index: [lanes[index[0]]], a, at)

    def overwrite(self, text, whole, part, targets):
        origins = list(range(prod(whole.shape)))
        for lane, target in enumerate(targets):
            origins[target] = len(origins) + lane
        self.rearrange(whole.shape, f"{text} : {part.type} into $", origins, whole, part)

    def add_insert(self):
        whole = self.pick_vector()
        position = self.position(whole.shape)
        part, start = (
            self.pick(whole.shape[len(position) :], whole.width),
            flat(position, whole.shape),
        )
        targets = range(start, start + prod(part.shape))
        self.overwrite(f"vector.insert {part}, {whole}{position}", whole, part, targets)

    def add_slice(self):
        whole = self.pick_vector()
        sizes = tuple(self.random.randint(1, size) for size in whole.shape)
        offsets = [self.random.randint(0, a - b) for a, b in zip(whole.shape, sizes, strict=True)]
        block = [flat(offsets, whole.shape) + flat(at, whole.shape) for at in points(sizes)]
        if self.random.random() < 0.5:
            text = f"vector.extract_strided_slice {whole} {{offsets = {offsets}, "
            text += f"sizes = {list(sizes)}, strides = {[1] * len(sizes)}}} : {whole.type} to $"
            self.rearrange(sizes, text, block, whole)
            return
        part = self.pick(sizes[1:] if sizes[0] == 1 and sizes[1:] else sizes, whole.width)
        text = f"vector.insert_strided_slice {part}, {whole} "
        text += f"{{offsets = {offsets}, strides = {[1] * len(part.shape)}}}"
        self.overwrite(text, whole, part, block)

    def add_broadcast(self):
        a = self.pick()
        shape = [self.random.randint(1, 2) if size == 1 else size for size in a.shape]
        shape = [self.random.randint(1, 3)] * (len(shape) < 3 and prod(shape) < 5) + shape
        ends = [at[len(shape) - len(a.shape) :] for at in points(shape)]
        origins = [flat(list(map(operator.mod, at, a.shape)), a.shape) for at in ends]
        self.rearrange(shape, f"vector.broadcast {a} : {a.type} to $", origins, a)

    def add_shape_cast(self):
        a = self.pick_vector()
        count = prod(a.shape)
        rows = self.random.choice([n for n in range(1, count + 1) if count % n == 0])
        shape = self.random.choice([(count,), (rows, count // rows), (rows, 1, count // rows)])
        self.rearrange(shape, f"vector.shape_cast {a} : {a.type} to $", range(count), a)

    def add_transpose(self):
        a = self.pick_vector()
        order = self.random.sample(range(len(a.shape)), len(a.shape))
        shape = [a.shape[axis] for axis in order]
        back = [order.index(axis) for axis in range(len(order))]
        origins = [flat([at[axis] for axis in back], a.shape) for at in points(shape)]
        self.rearrange(shape, f"vector.transpose {a}, {order} : {a.type} to $", origins, a)

    def add_shuffle(self):
        a = self.pick_vector()
        b = self.pick((self.random.choice([2, a.shape[0]]), *a.shape[1:]), a.width)
        mask = self.random.choices(range(a.shape[0] + b.shape[0]), k=self.random.randint(1, 4))
        row = prod(a.shape[1:])
        origins = [at * row + lane for at in mask for lane in range(row)]
        text = f"vector.shuffle {a}, {b} {mask} : {a.type}, {b.type}"
        self.rearrange((len(mask), *a.shape[1:]), text, origins, a, b)

    def add_interleave(self):
        a = self.pick(self.random.choice([(2,), (2, 2), (4, 1)]))
        b, count = self.pick(a.shape, a.width), prod(a.shape)
        origins = [at + side for at in range(count) for side in (0, count)]
        text = f"vector.interleave {a}, {b} : {a.type} -> $"
        self.rearrange((*a.shape[:-1], 2 * a.shape[-1]), text, origins, a, b)

    def add_reduction(self):
        a, name = self.pick(self.random.choice([(1,), (4,)])), self.random.choice(list(COMBINING))
        first, kind = self.pick((), a.width), name if name[:2] in ("mi", "ma") else name[:-1]
        mask = self.condition(a.shape)
        text = f"vector.reduction <{kind}>, {a}, {first} : {a.type} into $"
        is_masked = self.random.random() < 0.5

        def compute(lanes, start, chosen):
            kept = [lane for at, lane in enumerate(lanes) if chosen[at] or not is_masked]
            return [reduce(lambda x, y: apply(name, a.width, x, y), kept, start[0])]

        text = f"vector.mask {mask} {{ {text} }} : {mask.type} -> $" if is_masked else text
        self.define((), a.width, text, compute, a, first, mask)


def printed_by(text, passes):
    module = barrierc.parse(text)
    barrierc.run_passes(module, *passes, *LOWERING, "reconcile-unrealized-casts")
    source = barrierc.to_llvmir(module, portable=True)
    done = subprocess.run([LLI, "-O0"], input=source, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return [int(word) for word in done.stdout.split()]


def whole_text(programs):
    calls = "".join(f"call @{name}() : () -> ()\n" for name in programs)
    main = f"func.func @main() -> i32 {{\n{calls}%0 = arith.constant 0 : i32\nreturn %0 : i32\n}}"
    functions = [program.text(name) for name, program in programs.items()]
    return "\n".join([RUNTIME, *functions, main])


def check_seeds(seeds, passes):
    programs = {f"seed_{seed}": Program(seed) for seed in seeds}
    printed = printed_by(whole_text(programs), passes)
    for name, program in programs.items():
        expected = program.expected()
        assert printed[: len(expected)] == expected, name
        del printed[: len(expected)]
    assert not printed


PIPELINES = [
    "",
    "canonicalize cse",
    "int-range-optimizations",
    "inline=default-pipeline= sccp",
    "convert-scf-to-cf inline=default-pipeline= int-range-optimizations",
]


@pytest.mark.parametrize("passes", PIPELINES)
def test_programs_print_what_python_computes(passes):
    check_seeds(range(10), passes.split())


def check_simulator(seeds):
    text = whole_text({f"seed_{seed}": Program(seed) for seed in seeds})
    module, expected = barrierc.parse(text), printed_by(text, ())
    assert [int(word) for word in barrierc.run(module).split()] == expected
    barrierc.run_passes(module, *LOWERING, "reconcile-unrealized-casts")
    assert [int(word) for word in barrierc.run(module).split()] == expected


def test_the_simulator_prints_what_lli_does_before_and_after_lowering():
    check_simulator(range(10, 20))


def kernel_text(program):
    """Each thread runs the body on inputs that its number changes, and tags what it shows."""
    lines = ["%id = nvvm.read.ptx.sreg.tid.x : i32", "%number = arith.addi %id, %first : i32"]
    lines += ["%i8 = arith.trunci %number : i32 to i8", "%i64 = arith.extui %number : i32 to i64"]
    for at, (each, lanes) in enumerate(zip(program.arguments, program.inputs, strict=True)):
        change = {8: "%i8", 32: "%number", 64: "%i64"}[each.width]
        if each.shape:
            lines.append(f"%w{at} = vector.broadcast {change} : i{each.width} to {each.type}")
            change = f"%w{at}"
        lines.append(f"%c{at} = {program.literal(each.shape, lanes)} : {each.type}")
        lines.append(f"{each} = arith.xori %c{at}, {change} : {each.type}")
    return f"""gpu.module @device {{
      llvm.func @show(%number: i64) {{
        %id = nvvm.read.ptx.sreg.tid.x : i32
        gpu.printf "%d %llu\\n", %id, %number : i32, i64
        llvm.return
      }}
      {program.text("once")}
      gpu.func @kernel(%first: i32) kernel {{
        {" ".join(lines)}
        func.call @once_body({", ".join(map(str, program.arguments))})
            : ({", ".join(each.type for each in program.arguments)}) -> ()
        gpu.return
      }}
    }}"""


@pytest.mark.parametrize("seed", range(4))
def test_threads_that_diverge_print_what_each_would_alone(seed):
    module, count = barrierc.parse(kernel_text(Program(seed))), 4
    together = barrierc.run(module, 0, block=[count], target="sm_90").splitlines()
    for thread in range(count):
        alone = barrierc.run(module, thread, block=[1], target="sm_90").splitlines()
        own = [line.split()[1] for line in together if line.startswith(f"{thread} ")]
        assert own == [line.split()[1] for line in alone] != []
    (report,) = barrierc.check_kernels(module, block=[count], target="sm_90")
    assert not report.findings
