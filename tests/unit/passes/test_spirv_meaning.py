"""Code computes the same after it is lowered to SPIR-V, whichever types the target has."""

import random
import re

import numpy as np
import pytest

import barrierc

TARGETS = {"emulating": "Shader", "native": "Shader, Int8, Int16", "opencl": "Kernel, Int8"}
PASSES = [f"convert-{each}-to-spirv" for each in ("vector", "math", "scf", "cf")]
BITS = np.array(
    [0, 1, -1, 2, 3, -7, 127, 128, -128, 255, 300, 40000, -(2**31), 2**31 - 1], np.int32
)
REALS = np.array([0, 1, -1, 0.5, -0.5, 2, -2, 2.5, -2.5, 3, -3, 1e-40, np.inf, np.nan], np.float32)


def computed(body, inputs, capabilities, passes):
    """`body` makes `%r` of each pair `%a`, `%b` of the inputs."""
    firsts, seconds = (each.ravel().copy() for each in np.meshgrid(inputs, inputs))
    memory = f"memref<{len(firsts)}x{'i32' if inputs.dtype == np.int32 else 'f32'}>"
    triple = f"#spirv.vce<v1.0, [{capabilities}], []>"
    module = barrierc.parse(f"""
        module attributes {{
          spirv.target_env = #spirv.target_env<{triple}, #spirv.resource_limits<>>}} {{
        func.func @main(%firsts: {memory}, %seconds: {memory}) {{
          affine.for %i = 0 to {len(firsts)} {{
            %a = affine.load %firsts[%i] : {memory}
            %b = affine.load %seconds[%i] : {memory}
            {body}
            affine.store %r, %firsts[%i] : {memory}
          }}
          return
        }} }}""")
    if passes:
        barrierc.run_passes(module, *passes, "reconcile-unrealized-casts")
        left = re.findall(
            r"\b(?:arith|math|index|scf|vector|builtin)\.\w+", barrierc.to_text(module)
        )
        assert not left
    barrierc.run(module, firsts, seconds)
    return firsts


def assert_same(body, inputs, capabilities, passes=PASSES, rtol=0):
    found, expected = (computed(body, inputs, capabilities, each) for each in (passes, []))
    np.testing.assert_allclose(found, expected, rtol=rtol, err_msg=body)


TOTAL = "addi subi muli andi ori xori maxsi minsi maxui minui".split()
DIVISIONS = "divsi divui remsi remui ceildivsi ceildivui floordivsi".split()
SHIFTS = "shli shrsi shrui".split()
PREDICATES = "eq ne slt sle sgt sge ult ule ugt uge".split()
COMBINERS = "add mul and or xor minsi maxsi minui maxui".split()
WIDTHS = (1, 8, 16, 32)


class Program:
    """Random integer arithmetic, vectors and control flow. All its values count towards `%r`."""

    def __init__(self, seed, capabilities):
        self.random = random.Random(seed)
        self.counts = ["absi", "ctpop", "ctlz"] + ["cttz"] * ("Shader" in capabilities)
        self.lines, self.count, self.depth = [], 0, 0
        self.values = {
            width: [self.resize(each, 32, width) for each in ("%a", "%b")] for width in WIDTHS
        }
        self.lines.append(f"%r = arith.xori {self.block(14)}, %a : i32")

    def name(self):
        self.count += 1
        return f"%v{self.count}"

    def make(self, text):
        name = self.name()
        self.lines.append(f"{name} = {text}")
        return name

    def number(self, number, width=32):
        return self.make(f"arith.constant {number} : i{width}")

    def any(self, width):
        return self.random.choice(self.values[width])

    def resize(self, value, old, new):
        cast = "trunci" if new < old else self.random.choice(["extsi", "extui"])
        return value if old == new else self.make(f"arith.{cast} {value} : i{old} to i{new}")

    def masked(self, mask, width):
        return self.make(f"arith.andi {self.any(width)}, {self.number(mask, width)} : i{width}")

    def index(self, mask):
        return self.make(f"arith.index_cast {self.masked(mask, 32)} : i32 to index")

    def block(self, length):
        """Statements, and a hash of their results."""
        outer = self.values
        self.values = {width: list(each) for width, each in outer.items()}
        self.depth += 1
        total = self.any(32)
        plain = [self.binary] * 3 + [self.division, self.shift, self.choice, self.cast, self.parts]
        kinds = plain + [self.count_bits, self.vectors] + [self.control] * 2 * (self.depth < 3)
        for _ in range(length):
            width = self.random.choice(WIDTHS)
            value = self.random.choice(kinds)(width)
            self.values[width].append(value)
            total = self.make(f"arith.muli {total}, {self.number(31)} : i32")
            total = self.make(f"arith.addi {total}, {self.resize(value, width, 32)} : i32")
        self.values = outer
        self.depth -= 1
        return total

    def binary(self, width):
        name = self.random.choice(TOTAL)
        return self.make(f"arith.{name} {self.any(width)}, {self.any(width)} : i{width}")

    def division(self, width):
        if width == 1:
            return self.binary(width)
        # Neither zero nor -1.
        odd = self.make(f"arith.ori {self.masked(-3, width)}, {self.number(1, width)} : i{width}")
        return self.make(
            f"arith.{self.random.choice(DIVISIONS)} {self.any(width)}, {odd} : i{width}"
        )

    def shift(self, width):
        amount = self.masked(width - 1, width)
        return self.make(
            f"arith.{self.random.choice(SHIFTS)} {self.any(width)}, {amount} : i{width}"
        )

    def choice(self, width):
        other, predicate = self.random.choice(WIDTHS), self.random.choice(PREDICATES)
        holds = self.make(
            f"arith.cmpi {predicate}, {self.any(other)}, {self.any(other)} : i{other}"
        )
        return self.make(f"arith.select {holds}, {self.any(width)}, {self.any(width)} : i{width}")

    def cast(self, width):
        other, kind = self.random.choice(WIDTHS), self.random.choice(["si", "ui"])
        if other == 32:
            return self.resize(self.any(other), other, width)
        if self.random.random() < 0.5:
            real = self.make(f"arith.{kind}tofp {self.any(other)} : i{other} to f32")
            return self.resize(self.make(f"arith.fptosi {real} : f32 to i32"), 32, width)
        cast = "arith.index_cast" + "ui" * (kind == "ui")
        index = self.make(f"{cast} {self.any(other)} : i{other} to index")
        return self.make(f"{cast} {index} : index to i{width}")

    def parts(self, width):
        name = self.random.choice(["addui", "subui", "mulsi", "mului"])
        pair, has_flag = self.name(), not name.startswith("mul")
        operands = f"{self.any(width)}, {self.any(width)} : i{width}{', i1' * has_flag}"
        self.lines.append(f"{pair}:2 = arith.{name}_extended {operands}")
        second = self.resize(f"{pair}#1", 1 if has_flag else width, width)
        return self.make(f"arith.xori {pair}#0, {second} : i{width}")

    def count_bits(self, width):
        # GLSL counts zeros only in 32 bits, which hold the narrower types if it has no others.
        name = self.random.choice(self.counts if width in (1, 32) else self.counts[:2])
        return self.make(f"math.{name} {self.any(width)} : i{width}")

    def vectors(self, width):
        def type(count):
            return f"vector<{count}xi{width}>"

        def built(count):
            lanes = ", ".join(self.any(width) for _ in range(count))
            return self.make(f"vector.from_elements {lanes} : {type(count)}")

        first, second, count = (self.random.randint(1, 4) for _ in range(3))
        mask = [self.random.randrange(first + second) for _ in range(count)]
        sources = f"{built(first)}, {built(second)} {mask} : {type(first)}, {type(second)}"
        vector = self.make(f"vector.shuffle {sources}")
        spread = self.make(f"vector.broadcast {self.any(width)} : i{width} to {type(count)}")
        vector = self.make(f"arith.{self.random.choice(TOTAL)} {vector}, {spread} : {type(count)}")
        vector = self.make(f"arith.select {self.any(1)}, {vector}, {spread} : {type(count)}")
        size = self.random.randint(1, count)
        where = f"{{offsets = [{self.random.randint(0, count - size)}], strides = [1]}}"
        part = f"{built(size)}, {vector} {where} : {type(size)}"
        vector = self.make(f"vector.insert_strided_slice {part} into {type(count)}")
        place = f"{vector}[{self.index(count - 1)}] : i{width}"
        lane = self.make(f"vector.extract {place} from {type(count)}")
        vector = self.make(f"vector.insert {self.any(width)}, {place} into {type(count)}")
        kind = self.random.choice(COMBINERS)
        return self.make(
            f"vector.reduction <{kind}>, {vector}, {lane} : {type(count)} into i{width}"
        )

    def region(self, header, width, carried=None):
        self.lines.append(header + " {")
        value = self.resize(self.block(2), 32, width)
        if carried:
            value = self.make(f"arith.subi {value}, {carried} : i{width}")
        self.lines.append(f"scf.yield {value} : i{width} }}")

    def control(self, width):
        result, counter, carried = self.name(), self.name(), self.name()
        match self.random.randrange(4):
            case 0:
                self.region(f"{result} = scf.if {self.any(1)} -> i{width}", width)
                self.region("else", width)
            case 1:
                self.lines.append(f"{result} = scf.index_switch {self.index(3)} -> i{width}")
                for label in ("case 2", "case 0", "default"):
                    self.region(label, width)
            case 2:  # which may run no times
                bounds = f"{self.masked(1, 8)} to {self.masked(3, 8)} step {self.number(1, 8)}"
                carries = f"iter_args({carried} = {self.any(width)}) -> i{width} : i8"
                self.region(f"{result} = scf.for {counter} = {bounds} {carries}", width, carried)
            case _:
                self.halving(result, counter, carried)
                return self.resize(f"{result}#1", 32, width)
        return result

    def halving(self, result, counter, carried):
        types, start, one = "(i32, i32)", self.masked(3, 32), self.number(1)
        inits = f"({counter} = {start}, {carried} = {self.any(32)})"
        self.lines.append(f"{result}:2 = scf.while {inits} : {types} -> {types} {{")
        goes_on = self.make(f"arith.cmpi uge, {counter}, {one} : i32")
        self.lines.append(f"scf.condition({goes_on}) {counter}, {carried} : i32, i32 }} do {{")
        self.lines.append(f"^body({counter}: i32, {carried}: i32):")
        half = self.make(f"arith.shrui {counter}, {one} : i32")
        total = self.make(f"arith.addi {carried}, {self.block(2)} : i32")
        self.lines.append(f"scf.yield {half}, {total} : i32, i32 }}")


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("seed", range(4))
def test_random_programs(seed, target):
    program = Program(seed, TARGETS[target])
    assert_same("\n".join(program.lines), BITS[seed % 2 :: 2], TARGETS[target])


@pytest.mark.parametrize("name", ["ctlz", "cttz", "ctpop", "absi"])
def test_bit_counts_of_emulated_integers(name):
    body = f"""%sum = arith.addi %a, %b : i32
        %index = arith.index_cast %sum : i32 to index
        %narrow = arith.index_cast %index : index to i8
        %count = math.{name} %narrow : i8
        %r = arith.extui %count : i8 to i32"""
    assert_same(body, BITS, "Shader")


def test_population_of_two_words():
    body = """%n = arith.extsi %a : i32 to i64
        %m = arith.extui %b : i32 to i64
        %product = arith.muli %n, %m : i64
        %count = math.ctpop %product : i64
        %r = arith.trunci %count : i64 to i32"""
    assert_same(body, BITS, "Shader, Int64")


@pytest.mark.parametrize("name", "ceildivs ceildivu floordivs divs rems remu".split())
def test_index_divisions(name):
    cast = "index.castu" if name.endswith("u") else "index.casts"
    body = f"""%n = {cast} %a : i32 to index
        %m = {cast} %b : i32 to index
        %q = index.{name} %n, %m
        %r = {cast} %q : index to i32"""
    assert_same(body, BITS[(BITS != 0) & (BITS != -1)], "Shader", ["convert-index-to-spirv"])


def flag(text):
    return f"%flag = {text} : f32\n%r = arith.uitofp %flag : i1 to f32"


def power_of(exponent):
    return f"%e = arith.constant {exponent} : f32\n%r = math.powf %a, %e : f32"


def reduced(kind):
    return f"""%v = vector.from_elements %a, %b, %a : vector<3xf32>
        %r = vector.reduction <{kind}>, %v, %b : vector<3xf32> into f32"""


EXTREMES = "maximumf minimumf maxnumf minnumf".split()
ON_FLOATS = [
    *[f"%r = arith.{each} %a, %b : f32" for each in EXTREMES],
    *[f"%r = math.{each} %a, %b : f32" for each in ("copysign", "powf")],
    *[f"%r = math.{each} %a : f32" for each in ("round", "roundeven", "log10", "trunc")],
    *[flag(f"math.{each} %a") for each in ("isfinite", "isnormal", "isinf")],
    *[flag(f"arith.cmpf {each}, %a, %b") for each in ("ord", "uno", "ult", "one")],
    *map(power_of, ("3.0", "-2.0", "0.0", "1.5")),
    *map(reduced, ("add", "mul", *EXTREMES)),
    "%e = arith.constant -3 : i8\n%r = math.fpowi %a, %e : f32, i8",
]


@pytest.mark.parametrize("target", ["emulating", "opencl"])
@pytest.mark.parametrize("body", ON_FLOATS)
def test_floats(body, target):
    assert_same(body, REALS, TARGETS[target], rtol=1e-5)
