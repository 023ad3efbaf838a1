"""Seeded MLIR inputs for the benchmarks.

python -m benchmarks.inputs compiler 200000 > big.mlir
"""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable, Iterator
from random import Random

from benchmarks.extremes import EXTREMES
from benchmarks.kernels import kernels
from benchmarks.passes import PASS_INPUTS
from benchmarks.shaders import shaders

POINTERS = ("!llvm.ptr<1>", "!llvm.ptr<3>")
FLOATS = {"f32": 4, "f16": 2, "f64": 8, "vector<4xf32>": 16, "vector<2xf16>": 4}  # and alignments
INTEGER_OPS = ("add", "add", "mul", "sub", "and", "or", "xor", "shl", "lshr", "udiv", "srem")
FLOAT_OPS = ("fadd", "fmul", "fmul", "fsub", "fdiv")
PREDICATES = ("slt", "ult", "eq", "ne", "sge", "ugt")
REGISTERS = ("tid.x", "tid.y", "ctaid.x", "ctaid.y", "ntid.x", "laneid")


class Function:
    """Collects the lines of one function, and the values of each type that are in scope."""

    def __init__(self, random: Random, name_location: Callable[[], str]) -> None:
        self.random = random
        self.name_location = name_location
        self.lines: list[str] = []
        self.values: dict[str, list[str]] = {}
        self.op_count = 0
        self.value_count = 0
        self.block_count = 0

    def emit(self, text: str) -> None:
        self.op_count += 1
        self.lines.append(f"    {text}{self.name_location()}\n")

    def new_value(self, type: str) -> str:
        name = f"%{self.value_count}"
        self.value_count += 1
        self.values.setdefault(type, []).append(name)
        return name

    def define(self, type: str, text: str) -> str:
        name = self.new_value(type)
        self.emit(f"{name} = {text}")
        return name

    def pick(self, type: str) -> str:
        """Mostly a recent value, as in real code, and now and then an old one."""
        values = self.values[type]
        return self.random.choice(values[-3:] if self.random.random() < 0.85 else values)

    def new_block(self) -> str:
        self.block_count += 1
        return f"^bb{self.block_count}"


class Kernel(Function):
    """A kernel in the llvm and nvvm dialects: index arithmetic, memory, math, loops and guards."""

    def write(self, name: str, size: int) -> list[str]:
        types = [POINTERS[0], POINTERS[0], POINTERS[1], "i32", "i64", *FLOATS]
        for index, type in enumerate(types):
            self.values.setdefault(type, []).append(f"%arg{index}")
        arguments = ", ".join([f"%arg{index}: {type}" for index, type in enumerate(types)])
        self.lines.append(f"  llvm.func @{name}({arguments}) attributes {{nvvm.kernel}} {{\n")
        for register in self.random.sample(REGISTERS, 3):
            self.define("i32", f"nvvm.read.ptx.sreg.{register} : i32")
        while self.op_count < size:
            self.random.choice([self.straight_line, self.loop, self.guard])()
        self.emit("llvm.return")
        self.lines.append(f"  }}{self.name_location()}\n")
        return self.lines

    def straight_line(self) -> None:
        steps = [self.index_math, self.float_math, self.load, self.store, self.select, self.convert]
        for step in self.random.choices([*steps, self.shuffle], [6, 7, 5, 3, 1, 1, 0.5], k=14):
            step()

    def nested(self, body: Callable[[], None]) -> None:
        """Values that `body` defines do not dominate what follows it."""
        outer = {type: list(values) for type, values in self.values.items()}
        body()
        self.values = outer

    def loop(self) -> None:
        header, body, after = self.new_block(), self.new_block(), self.new_block()
        start, limit, step = self.constant("i32"), self.constant("i32"), self.constant("i32")
        self.emit(f"llvm.br {header}({start}, {self.pick('f32')} : i32, f32)")
        counter, total = self.new_value("i32"), self.new_value("f32")
        self.lines.append(f"  {header}({counter}: i32, {total}: f32):\n")
        more = self.define("i1", f'llvm.icmp "slt" {counter}, {limit} : i32')
        self.emit(f"llvm.cond_br {more}, {body}, {after}")

        def iteration() -> None:
            self.lines.append(f"  {body}:\n")
            self.straight_line()
            self.emit("nvvm.cp.async.commit.group")
            self.emit(f"nvvm.cp.async.wait.group {self.random.randrange(3)}")
            new_total = self.define("f32", f"llvm.fadd {total}, {self.pick('f32')} : f32")
            new_counter = self.define("i32", f"llvm.add {counter}, {step} : i32")
            self.emit(f"llvm.br {header}({new_counter}, {new_total} : i32, f32)")

        self.nested(iteration)
        self.lines.append(f"  {after}:\n")

    def guard(self) -> None:
        inside, after = self.new_block(), self.new_block()
        self.emit(f"llvm.cond_br {self.compare()}, {inside}, {after}")
        self.lines.append(f"  {inside}:\n")
        self.nested(self.straight_line)
        self.emit(f"llvm.br {after}")
        self.lines.append(f"  {after}:\n")

    def offset(self) -> int:
        """Small numbers, powers of two, and the multiples that unrolling makes."""
        random = self.random
        tile = random.randrange(1, 64) * random.choice([4, 16, 72, 128])
        return random.choice([random.randrange(1, 32), 1 << random.randrange(16), tile])

    def constant(self, type: str, value: int = 0) -> str:
        """A constant is used once, so that no op has only constants for operands."""
        name = self.define(type, f"llvm.mlir.constant({value or self.offset()} : {type}) : {type}")
        self.values[type].pop()
        return name

    def index_math(self) -> None:
        type, op = self.random.choice(["i32", "i32", "i64"]), self.random.choice(INTEGER_OPS)
        left = self.pick(type)
        if op in ("shl", "lshr"):
            right = self.constant(type, self.random.randrange(1, 12))
        else:
            right = self.constant(type) if self.random.random() < 0.6 else self.pick(type)
        flags = " overflow<nsw>" if op in ("add", "mul") and self.random.random() < 0.3 else ""
        self.define(type, f"llvm.{op} {left}, {right}{flags} : {type}")

    def float_type(self) -> str:
        return self.random.choices(list(FLOATS), [6, 2, 1, 2, 1])[0]

    def float_math(self) -> None:
        type = self.float_type()
        left, right = self.pick(type), self.pick(type)
        if self.random.random() < 0.25:
            signature = f"({type}, {type}, {type}) -> {type}"
            self.define(type, f"llvm.intr.fma({left}, {right}, {self.pick(type)}) : {signature}")
            return
        if type == "f32" and self.random.random() < 0.3:
            scale = self.random.randrange(1, 200) / 8
            right = self.define(type, f"llvm.mlir.constant({scale:e} : f32) : f32")
            self.values[type].pop()
        self.define(type, f"llvm.{self.random.choice(FLOAT_OPS)} {left}, {right} : {type}")

    def address(self, element: str) -> tuple[str, str]:
        pointer = self.random.choice(POINTERS)
        index_type = self.random.choice(["i32", "i64", ""])
        index = self.pick(index_type) if index_type else self.offset()
        operand_types = f"{pointer}, {index_type}" if index_type else pointer
        text = f"{self.pick(pointer)}[{index}] : ({operand_types}) -> {pointer}, {element}"
        return self.define(pointer, f"llvm.getelementptr {text}"), pointer

    def alignment(self, type: str) -> str:
        return f" {{alignment = {FLOATS[type]} : i64}}" if self.random.random() < 0.5 else ""

    def load(self) -> None:
        type = self.float_type()
        address, pointer = self.address(type)
        self.define(type, f"llvm.load {address}{self.alignment(type)} : {pointer} -> {type}")

    def store(self) -> None:
        type = self.float_type()
        address, pointer = self.address(type)
        operands = f"{self.pick(type)}, {address}{self.alignment(type)}"
        self.emit(f"llvm.store {operands} : {type}, {pointer}")

    def compare(self) -> str:
        predicate, left = self.random.choice(PREDICATES), self.pick("i32")
        return self.define("i1", f'llvm.icmp "{predicate}" {left}, {self.constant("i32")} : i32')

    def select(self) -> None:
        operands = f"{self.compare()}, {self.pick('f32')}, {self.pick('f32')}"
        self.define("f32", f"llvm.select {operands} : i1, f32")

    def convert(self) -> None:
        op, source, result = self.random.choice(
            [
                ("sext", "i32", "i64"),
                ("trunc", "i64", "i32"),
                ("fpext", "f16", "f32"),
                ("fptrunc", "f32", "f16"),
                ("sitofp", "i32", "f32"),
                ("bitcast", "vector<2xf16>", "i32"),
            ]
        )
        self.define(result, f"llvm.{op} {self.pick(source)} : {source} to {result}")

    def shuffle(self) -> None:
        mask, clamp = self.constant("i32", -1), self.constant("i32", 31)
        lane = self.constant("i32", 1 << self.random.randrange(5))
        operands = f"{mask}, {self.pick('f32')}, {lane}, {clamp}"
        self.define("f32", f"nvvm.shfl.sync bfly {operands} : f32 -> f32")


def compiler_output(op_count: int, seed: int, with_locations: bool = False) -> Iterator[str]:
    """Kernels of 200 to 2,000 ops. With locations, a few ops in a row share each one."""
    random, location_random = Random(seed), Random(seed + 1)
    aliases: list[str] = []

    def name_location() -> str:
        if not with_locations:
            return ""
        if not aliases or location_random.random() < 0.25:
            place = f'"kernels.py":{len(aliases) + 1}:{location_random.randrange(4, 60)}'
            aliases.append(f"#loc{len(aliases) + 1} = loc({place})\n")
        return f" loc(#loc{len(aliases)})"

    yield "module {\n"
    index = 0
    while op_count > 0:
        kernel = Kernel(random, name_location)
        yield from kernel.write(f"kernel{index}", min(op_count, random.randrange(200, 2000)))
        op_count -= kernel.op_count
        index += 1
    yield f"}}{name_location()}\n"
    yield from aliases


def located_output(op_count: int, seed: int) -> Iterator[str]:
    return compiler_output(op_count, seed, with_locations=True)


class SourceLines:
    """Locations as Triton gives them: most ops share a few lines, some of them in inlined code."""

    def __init__(self, random: Random) -> None:
        self.random = random
        self.aliases = [
            '#file = #llvm.di_file<"kernels.py" in "/src">\n',
            '#library = #llvm.di_file<"standard.py" in "/lib">\n',
            "#type = #llvm.di_subroutine_type<callingConvention = DW_CC_normal>\n",
            "#unit = #llvm.di_compile_unit<id = distinct[0]<>, sourceLanguage = DW_LANG_C, "
            "file = #file, isOptimized = true, emissionKind = LineTablesOnly>\n",
        ]
        self.places: list[str] = []
        self.current = ""

    def alias(self, text: str) -> str:
        name = f"#loc{len(self.aliases)}"
        self.aliases.append(f"{name} = loc({text})\n")
        return name

    def line(self, file: str) -> str:
        return self.alias(f'"{file}":{len(self.aliases)}:{self.random.randrange(4, 60)}')

    def start_function(self, name: str, number: int, size: int) -> str:
        """Gives the function's own location."""
        self.aliases += [
            f"#{name} = #llvm.di_subprogram<id = distinct[{number}]<>, compileUnit = #unit, "
            f'scope = #file, name = "{name}", file = #file, line = {len(self.aliases)}, '
            'subprogramFlags = "Definition|Optimized", type = #type>\n',
            f"#{name}_inlined = #llvm.di_lexical_block_file<scope = #{name}, file = #library, "
            "discriminator = 0>\n",
        ]
        self.places = [self.line("kernels.py") for _ in range(size // 30 + 1)]
        for caller in self.places[::4]:
            callee = self.alias(f"fused<#{name}_inlined>[{self.line('standard.py')}]")
            named = self.alias(f'"value"({caller})')
            self.places += [named, self.alias(f"callsite({callee} at {named})")]
        self.current = self.places[0]
        return self.alias(f"fused<#{name}>[{self.current}]")

    def name_location(self) -> str:
        if self.random.random() < 0.25:
            self.current = self.random.choice(self.places)
        return f" loc({self.current})"


def debug_output(op_count: int, seed: int) -> Iterator[str]:
    """The kernels of `compiler_output`, with debug info for their lines."""
    random, source = Random(seed), SourceLines(Random(seed + 1))
    yield "module {\n"
    index = 0
    while op_count > 0:
        name, size = f"kernel{index}", min(op_count, random.randrange(200, 2000))
        index += 1
        location = source.start_function(name, index, size)
        kernel = Kernel(random, source.name_location)
        yield from kernel.write(name, size)[:-1]
        yield f"  }} loc({location})\n"
        op_count -= kernel.op_count
    yield "}\n"
    yield from source.aliases


def distinct_lines(op_count: int, seed: int) -> Iterator[str]:
    """No two lines are alike, even with their names blanked: each has a number of its own."""
    random = Random(seed)
    yield "module {\n"
    for start in range(0, op_count, 500):
        function = Function(random, lambda: "")
        for serial in range(start, min(start + 500, op_count)):
            type = random.choice(["i32", "i64", "f32"])
            if type not in function.values or random.random() < 0.4:
                value = f"{serial}.5" if type == "f32" else serial
                function.define(type, f"arith.constant {value} : {type}")
            else:
                op = random.choice(["addf", "mulf"] if type == "f32" else ["addi", "muli", "xori"])
                operands = f"{function.pick(type)}, {function.pick(type)}"
                function.define(type, f"arith.{op} {operands} {{id = {serial} : i32}} : {type}")
        yield f"  func.func @f{start}() {{\n"
        yield from function.lines
        yield "    func.return\n  }\n"
    yield "}\n"


def shapeless_lines(op_count: int, seed: int) -> Iterator[str]:
    """Each line has a type or an attribute name of its own, so the statement memo never hits."""
    random = Random(seed)
    forms = (
        "arith.addi %a, %a {{id{}}} : i32",
        "arith.mulf %x, %x {{id{}}} : f32",
        "vector.broadcast %x : f32 to vector<{}xf32>",
        "memref.alloca() : memref<{}x4xf32>",
    )
    yield "module {\n"
    for start in range(0, op_count, 500):
        yield f"  func.func @f{start}(%a: i32, %x: f32) {{\n"
        for serial in range(start, min(start + 500, op_count)):
            yield f"    %{serial - start} = {random.choice(forms).format(serial + 1)}\n"
        yield "    func.return\n  }\n"
    yield "}\n"


GENERATORS: dict[str, Callable[[int, int], Iterator[str]]] = {
    "compiler": compiler_output,
    "located": located_output,
    "debug": debug_output,
    "distinct": distinct_lines,
    "shapeless": shapeless_lines,
    "kernels": kernels,
    "shaders": shaders,
    **EXTREMES,
    **PASS_INPUTS,
}


def main() -> None:
    parser = argparse.ArgumentParser(description="Write a benchmark input to standard output.")
    parser.add_argument("kind", choices=GENERATORS)
    parser.add_argument("ops", type=int)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    sys.stdout.writelines(GENERATORS[arguments.kind](arguments.ops, arguments.seed))


if __name__ == "__main__":
    main()
