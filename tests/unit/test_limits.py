"""The limits that docs/compatibility.md states. Input within one is taken; input past it gets a
quick, located error. Each run is a process with 2 GiB, so that a crash fails only its test."""

import re
import resource
import subprocess
import sys
from collections.abc import Callable
from typing import NamedTuple

import pytest
from programs import BARRIERC, ENVIRONMENT

MEMORY = 2 << 30
CPU_SECONDS = 30


def nested(opening, core, closing, depth):
    return opening * depth + core + closing * depth


def with_attribute(text):
    return f"module attributes {{a.b = {text}}} {{}}"


def with_body(text):
    return f"llvm.func @f(%p: !llvm.ptr) {{\n{text}\nllvm.return\n}}"


def aliases(first, next_one, count):
    """`#a0` to `#aCOUNT`. In `next_one`, `@` stands for the one before."""
    rest = [f"#a{at + 1} = {next_one.replace('@', f'#a{at}')}\n" for at in range(count)]
    return f"#a0 = {first}\n{''.join(rest)}"


def regions(depth):
    return nested("module {\n", "", "}\n", depth)


def types(depth):
    return with_body(f"llvm.load %p : !llvm.ptr -> !llvm.{nested('struct<(', 'i8', ')>', depth)}")


def attributes(depth):
    return with_attribute(nested("[", "1", "]", depth))


def locations(depth):
    location = nested('callsite("f":1:1 at ', "unknown", ")", depth)
    return with_body(f"llvm.mlir.zero : i8 loc({location})")


def affine_expressions(depth):
    return with_attribute(f"affine_map<(d0)[s0] -> (d0{' floordiv s0' * depth})>")


def alias_chains(depth):
    return aliases("1", "[@]", depth) + with_attribute(f"#a{depth}")


def location_alias_chains(depth):
    chain = aliases("loc(unknown)", 'loc(callsite("f":1:1 at @))', depth)
    return chain + with_body(f"llvm.mlir.zero : i8 loc(#a{depth})")


def ranks(rank):
    return with_attribute(f"dense<{nested('[', '1', ']', rank)}> : tensor<{'1x' * rank}i8>")


def literals(length):
    return with_body(f"llvm.mlir.constant({'9' * length} : i16000) : i16000")


def widths(bits):
    return with_attribute(f"-1 : i{bits}")


def alias_doublings(count):
    return aliases("1", "[@,@]", count) + with_attribute(f"#a{count}")


def alias_uses(count):
    uses = ", ".join(["#a10"] * count)
    return aliases(f'"{"x" * 8000}"', "[@,@]", 10) + with_attribute(f"[{uses}]")


def splats(count):
    return f"llvm.mlir.global @g(dense<1> : tensor<{count}xi8>) : !llvm.array<{count} x i8>"


def lanes(count):
    vector = f"vector<{count}xi8>"
    return (
        f"func.func @f(%v: {vector}) {{\n%0:{count} = vector.to_elements %v : {vector}\nreturn }}"
    )


def results(count):
    return f'%0:{count} = "builtin.unrealized_conversion_cast"() : () -> i1'


class Limit(NamedTuple):
    make: Callable[[int], str]
    within: int
    past: tuple[int, ...]
    message: str


def nesting(make):
    """Near 500 levels, not at them, since what stands around the nested part counts too."""
    return Limit(make, 495, (505, 20_000), "deeper than 500 levels")


LIMITS = [
    *map(nesting, (regions, types, attributes, locations, affine_expressions)),
    *map(nesting, (alias_chains, location_alias_chains)),
    Limit(ranks, 495, (501, 100_000), "500"),
    Limit(literals, 3000, (3001, 10**6), "longer than 3000 characters"),
    Limit(widths, 16_777_215, (16_777_216,), "limited to 16777215 bits"),
    Limit(alias_doublings, 20, (22, 100), "expands to more than 16777216 characters"),
    Limit(alias_uses, 2, (40, 5000), "268435456 characters"),
    Limit(splats, 4_194_304, (4_194_305, 10**12), "too many to write out"),
    Limit(lanes, 1_048_576, (1_048_577, 10**9), "more than 1048576 elements"),
    Limit(results, 1, (2, 10**9), "operation defines 1 results"),
]
NOT_FOR_LLVM = (lanes, results)

THROUGH_THE_API = """
import sys, barrierc
try:
    module = barrierc.parse(sys.stdin.read(), "<stdin>")
    barrierc.run_passes(module, "canonicalize", "cse")
    barrierc.to_text(module, debug_info=True)
    barrierc.check_kernels(module, target="sm_90", block=[1])
except barrierc.DiagnosticError as error:
    sys.exit(str(error))
"""
OPT = [*BARRIERC, "opt", "--mlir-print-debuginfo"]
TRANSLATE = [*BARRIERC, "translate", "--to-llvmir"]
API = [sys.executable, "-P", "-c", THROUGH_THE_API]


def run(command, text):
    def confine():
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
        resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))

    streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    done = subprocess.run(
        command, input=text.encode(), env=ENVIRONMENT, preexec_fn=confine, **streams
    )
    return done.returncode, done.stderr.decode()


each_limit = pytest.mark.parametrize("limit", LIMITS, ids=lambda limit: limit.make.__name__)


@each_limit
def test_input_within_a_limit_is_taken(limit):
    for command in [OPT] if limit.make in NOT_FOR_LLVM else [OPT, TRANSLATE, API]:
        status, said = run(command, limit.make(limit.within))
        assert status == 0, said


@each_limit
def test_input_past_a_limit_is_refused(limit):
    for size in limit.past:
        status, said = run(TRANSLATE, limit.make(size))
        assert status == 1, said
        assert re.match(rf"<stdin>:[1-9]\d*:\d+: error: .*{limit.message}", said), said


@pytest.mark.parametrize("command", [OPT, [*BARRIERC, "check"], API], ids=["opt", "check", "api"])
def test_every_way_in_has_the_limits(command):
    status, said = run(command, regions(20_000))
    assert (status, said.partition(":")[0]) == (1, "<stdin>")
    assert "nesting is deeper than 500 levels" in said


def kernel(body, arguments=""):
    return f"func.func @k({arguments}) {{\n%t = gpu.thread_id x\n{body}\nreturn\n}}"


def vectors(count):
    return kernel(f"%v = vector.broadcast %t : index to vector<{count}xindex>")


def vector_sums(count):
    sums = [f"%v{at + 1} = arith.addi %v{at}, %v{at} : vector<65536xindex>" for at in range(count)]
    return kernel("\n".join(["%v0 = vector.broadcast %t : index to vector<65536xindex>", *sums]))


def private_memory(count):
    type = f"memref<{count}xindex, 5>"
    return kernel(f"%a = memref.alloca() : {type}\nmemref.store %t, %a[%t] : {type}")


def far_stores(count):
    type = f"memref<{count}xi8>"
    end = f"%end = arith.constant {count - 1} : index\n%one = arith.constant 1 : i8"
    return kernel(f"{end}\nmemref.store %one, %a[%end] : {type}", f"%a: {type}")


@pytest.mark.parametrize(
    "limit",
    [
        Limit(vectors, 65_536, (65_537, 1 << 30), "too large to follow"),
        Limit(vector_sums, 1, (5,), "not enough memory"),
        Limit(private_memory, 1 << 14, (1 << 18, 1 << 40), "not enough memory|more than 256 MiB"),
        Limit(far_stores, 1 << 24, (1 << 30, 1 << 37), "not enough memory|more than 256 MiB"),
    ],
    ids=lambda limit: limit.make.__name__,
)
def test_a_check_past_a_limit_is_incomplete(limit):
    command = [*BARRIERC, "check", "--block=1024", "--grid=1"]
    assert run(command, limit.make(limit.within)) == (0, "")
    for size in limit.past:
        status, said = run(command, limit.make(size))
        assert status == 3, said
        assert re.match(rf"<stdin>:[3-9]:\d+: warning: incomplete: .*({limit.message})", said), said


def llvm_types(depth):
    return f"@g = external global {nested('{', 'i8', '}', depth)}"


def llvm_metadata(depth, operands="!{0}"):
    nodes = [f"!{at + 1} = !{{{operands.format(at)}}}\n" for at in range(depth)]
    return f"!n = !{{!{depth}}}\n!0 = !{{}}\n{''.join(nodes)}"


def llvm_metadata_doublings(count):
    return llvm_metadata(count, "!{0}, !{0}")


@pytest.mark.parametrize(
    "limit",
    [
        *map(nesting, (llvm_types, llvm_metadata)),
        Limit(llvm_metadata_doublings, 18, (21, 100), "more than 1048576 operands"),
    ],
    ids=lambda limit: limit.make.__name__,
)
def test_the_limits_of_llvm_ir(limit):
    command = [*BARRIERC, "translate", "--import-llvm"]
    assert run(command, limit.make(limit.within)) == (0, "")
    for size in limit.past:
        status, said = run(command, limit.make(size))
        assert status == 1 and re.match(rf"<stdin>:[1-9]\d*:\d+: error: .*{limit.message}", said)


def test_a_file_that_does_not_fit_in_memory(tmp_path):
    with open(tmp_path / "sparse", "wb") as file:
        file.truncate(2 * MEMORY)
    assert run([*OPT, tmp_path / "sparse"], "") == (1, "barrierc: error: ran out of memory\n")
