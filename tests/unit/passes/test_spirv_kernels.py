"""A kernel computes the same once it is compiled to SPIR-V, and stays free of races."""

import random
import shutil
import subprocess

import numpy as np
import pytest

import barrierc
from barrierc.driver import machines
from barrierc.targets.spirv import compile_module, deserialize

THREADS = 64
PACKED = """spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>,
    #spirv.resource_limits<>>"""
SHARED, PRIVATE = "#gpu.address_space<workgroup>", "#gpu.address_space<private>"


def kernel(body, element="i32", attributes="", size=THREADS):
    """`body` may use `%in`, `%out`, `%n`, the thread `%t` and its mirror image `%m`."""
    body = body.replace("!mem", f"memref<{size}x{element}>")
    return f"""
        module attributes {{{attributes}}} {{ gpu.module @m {{
        gpu.func @k(%in: memref<{size}x{element}>, %out: memref<{size}x{element}>, %n: i32)
            workgroup(%tile: memref<{size}x{element}, {SHARED}>)
            private(%own: memref<4x{element}, {PRIVATE}>) kernel
            attributes {{known_block_size = array<i32: {size}, 1, 1>}} {{
          %t = gpu.thread_id x
          %c0 = arith.constant 0 : index
          %c1 = arith.constant 1 : index
          %last = arith.constant {size - 1} : index
          %m = arith.subi %last, %t : index
          %x = memref.load %in[%t] : memref<{size}x{element}>
          {body}
          gpu.return
        }} }} }}"""


def compiled(text):
    root = barrierc.parse(text)
    machines.lower(root, machines.pipeline(root, machines.Goal("spirv")))
    binary = compile_module(root)
    if shutil.which("spirv-val"):
        command = ["spirv-val", "--target-env", "vulkan1.1", "-"]
        done = subprocess.run(command, input=binary, capture_output=True, check=False)
        assert done.returncode == 0, done.stderr.decode()
    return deserialize(binary, "kernel.spv")


def assert_same(text, inputs):
    """`run` raises on a race, so the compiled kernel is also shown to be clean."""
    before = [inputs.copy(), np.zeros_like(inputs)]
    after = [each.copy() for each in before]
    barrierc.run(barrierc.parse(text), *before, 5, grid=[1])
    bindings = dict(enumerate([*after, np.array([5], np.int32)]))
    barrierc.run(compiled(text), grid=[1], bindings=bindings)
    assert before[1].any()
    np.testing.assert_array_equal(after, before, err_msg=text)


def numbers(dtype=np.int32, size=THREADS):
    return np.random.default_rng(1).integers(-100, 100, size).astype(dtype)


STORE = "\nmemref.store %r, %out[%t] : !mem"
EXCHANGE = """
    memref.store %x, {buffer}[%t] : {type}
    gpu.barrier {fence}
    %r = memref.load {buffer}[%m] : {type}"""
BODIES = {
    "global memory": EXCHANGE.format(buffer="%in", type="!mem", fence=""),
    "global fence": EXCHANGE.format(
        buffer="%in", type="!mem", fence="memfence [#gpu.address_space<global>]"
    ),
    "workgroup memory": EXCHANGE.format(buffer="%tile", type=f"memref<64xi32, {SHARED}>", fence=""),
    "numbered space": "%b = memref.alloca() : memref<64xi32, 3>"
    + EXCHANGE.format(buffer="%b", type="memref<64xi32, 3>", fence=""),
    "stack": f"""
        %s = memref.alloca() : memref<2x2xi32>
        %flat = memref.collapse_shape %s [[0, 1]] : memref<2x2xi32> into memref<4xi32>
        memref.store %x, %flat[%c1] : memref<4xi32>
        memref.store %n, %own[%c1] : memref<4xi32, {PRIVATE}>
        %a = memref.load %s[%c0, %c1] : memref<2x2xi32>
        %b = memref.load %own[%c1] : memref<4xi32, {PRIVATE}>
        %r = arith.muli %a, %b : i32""",
    "view": """
        %v = memref.subview %in[1] [32] [2] : !mem to memref<32xi32, strided<[2], offset: 1>>
        %half = arith.shrui %t, %c1 : index
        %r = memref.load %v[%half] : memref<32xi32, strided<[2], offset: 1>>""",
    "copy": f"""
        %v = memref.subview %in[4] [4] [2] : !mem to memref<4xi32, strided<[2], offset: 4>>
        memref.copy %v, %own : memref<4xi32, strided<[2], offset: 4>> to memref<4xi32, {PRIVATE}>
        %r = memref.load %own[%c1] : memref<4xi32, {PRIVATE}>""",
    "overhanging transfer": """
        %v = vector.transfer_read %in[%t], %n : !mem, vector<4xi32>
        %r = vector.reduction <add>, %v : vector<4xi32> into i32""",
    "long vectors": """
        %ones = arith.constant dense<[1, 2, 3, 4, 5, 6, 7, 8]> : vector<8xi32>
        %sum = scf.for %i = %c0 to %t step %c1 iter_args(%so_far = %ones) -> vector<8xi32> {
          %some = vector.create_mask %i : vector<8xi1>
          %v = vector.transfer_read %in[%i], %n, %some : !mem, vector<8xi32>
          %w = arith.muli %v, %ones : vector<8xi32>
          %next = arith.addi %so_far, %w : vector<8xi32>
          scf.yield %next : vector<8xi32>
        }
        %part = vector.extract_strided_slice %sum {offsets = [1], sizes = [3], strides = [1]}
          : vector<8xi32> to vector<3xi32>
        %both = vector.insert_strided_slice %part, %sum {offsets = [4], strides = [1]}
          : vector<3xi32> into vector<8xi32>
        %r = vector.reduction <xor>, %both, %n : vector<8xi32> into i32""",
    "contraction": """
        %v = vector.transfer_read %in[%t], %n : !mem, vector<6xi32>
        %a = vector.shape_cast %v : vector<6xi32> to vector<2x3xi32>
        %b = vector.transpose %a, [1, 0] : vector<2x3xi32> to vector<3x2xi32>
        %c = vector.broadcast %x : i32 to vector<2x2xi32>
        %d = vector.contract {iterator_types = ["parallel", "parallel", "reduction"],
            indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>,
                             affine_map<(i, j, k) -> (i, j)>]}
          %a, %b, %c : vector<2x3xi32>, vector<3x2xi32> into vector<2x2xi32>
        %r = vector.multi_reduction <add>, %d, %n [0, 1] : vector<2x2xi32> to i32""",
    "region of a reduction": """
        %r = gpu.all_reduce %x {
        ^bb0(%a: i32, %b: i32):
          %s = arith.xori %a, %b : i32
          gpu.yield %s : i32
        } : (i32) -> i32""",
    "clusters": "%r = gpu.subgroup_reduce add %x cluster(size = 4) : (i32) -> i32",
    "rotation": "%r, %ok = gpu.rotate %x, 3, 32 : i32",
    "broadcast": "%r = gpu.subgroup_broadcast %x, specific_lane %n : i32",
    "ballot": "%p = arith.cmpi sgt, %x, %n : i32\n%r = gpu.ballot %p : i32",
}
for mode in ("xor", "up", "down", "idx"):
    BODIES[f"shuffle {mode}"] = f"""
        %width = arith.constant 32 : i32
        %s, %ok = gpu.shuffle {mode} %x, %n, %width : i32
        %r = arith.select %ok, %s, %n : i32"""
for kind in ("add", "minsi", "maxui", "xor"):
    BODIES[f"subgroup {kind}"] = f"%r = gpu.subgroup_reduce {kind} %x : (i32) -> i32"


@pytest.mark.parametrize("name", BODIES)
def test_kernels(name):
    assert_same(kernel(BODIES[name] + STORE), numbers())


@pytest.mark.parametrize("size", [1, 7, 64, 100])
def test_a_workgroup_of_any_size_reduces(size):
    body = "%r = gpu.all_reduce add %x {} : (i32) -> i32" + STORE
    assert_same(kernel(body, size=size), numbers(size=size))


@pytest.mark.parametrize("kind", ["maximumf", "minimumf", "maxnumf"])
def test_a_reduction_treats_nan_as_its_kind_says(kind):
    inputs = numbers(np.float32)
    inputs[3] = np.nan
    assert_same(kernel(f"%r = gpu.subgroup_reduce {kind} %x : (f32) -> f32" + STORE, "f32"), inputs)


@pytest.mark.parametrize("kind", "addi maxs minu andi ori xori".split())
def test_atomics(kind):
    body = f"""
        memref.atomic_rmw {kind} %x, %out[%c0] : (i32, !mem) -> i32
        memref.atomic_rmw addi %n, %out[%c1] : (i32, !mem) -> i32"""
    assert_same(kernel(body), numbers())


@pytest.mark.parametrize("attributes", ["", PACKED], ids=["native", "packed"])
@pytest.mark.parametrize("dtype", [np.int8, np.int16])
@pytest.mark.parametrize("seed", range(3))
def test_random_traffic_of_narrow_integers(seed, dtype, attributes):
    chance, element = random.Random(seed), f"i{np.dtype(dtype).itemsize * 8}"
    tile, own = f"memref<64x{element}, {SHARED}>", f"memref<4x{element}, {PRIVATE}>"
    lines = [f"%v0 = arith.addi %x, %x : {element}"]
    for step in range(1, 7):
        # A packed store reads its word first, which `run` reports of fresh workgroup memory.
        buffers = [("%out", "!mem"), ("%own", own)] + [("%tile", tile)] * (not attributes)
        buffer, type = chance.choice(buffers)
        places = ["%c1"] * 2 if buffer == "%own" else chance.sample(["%t", "%m"], 2)
        lines += [f"memref.store %v{step - 1}, {buffer}[{places[0]}] : {type}", "gpu.barrier"]
        if buffer != "%own":
            kind = chance.choice(["andi", "ori", "xori"]) if attributes else None
            update = f"memref.atomic_rmw {kind} %x, {buffer}[%t] : ({element}, {type}) -> {element}"
            lines += [update, "gpu.barrier"] * bool(kind)
        lines += [f"%l{step} = memref.load {buffer}[{places[1]}] : {type}", "gpu.barrier"]
        operation = chance.choice(["addi", "subi", "maxsi", "maxui"])
        lines += [f"%v{step} = arith.{operation} %l{step}, %x : {element}"]
    lines += ["memref.store %v6, %out[%t] : !mem"]
    assert_same(kernel("\n".join(lines), element, attributes), numbers(dtype))


def random_branches(chance, count):
    """Blocks that branch anywhere, by the thread's own data, until their fuel is spent."""
    lines = ["%zero = arith.constant 0 : i32", "%one = arith.constant 1 : i32"]
    lines += ["cf.br ^b0(%x, %n : i32, i32)"]
    for at in range(count):
        passed = f"(%w{at}, %g{at} : i32, i32)"
        first, second, third = (f"^b{chance.randrange(count)}" for _ in range(3))
        lines += [
            f"""^b{at}(%v{at}: i32, %f{at}: i32):
            %k{at} = arith.constant {chance.randrange(3, 99)} : i32
            %w{at} = arith.{chance.choice(["addi", "xori", "muli"])} %v{at}, %k{at} : i32
            %g{at} = arith.subi %f{at}, %one : i32
            %more{at} = arith.cmpi sgt, %g{at}, %zero : i32
            cf.cond_br %more{at}, ^pick{at}, ^end(%w{at} : i32)
            ^pick{at}:
            %case{at} = arith.remui %w{at}, %n : i32
            cf.switch %case{at} : i32, [default: {first}{passed},
              1: {second}(%x, %g{at} : i32, i32), 2: {third}{passed}]"""
        ]
    tile = f"memref<64xi32, {SHARED}>"
    ending = EXCHANGE.format(buffer="%tile", type=tile, fence="").replace("%x", "%e")
    return "\n".join([*lines, "^end(%e: i32):", ending, STORE])


@pytest.mark.parametrize("seed", range(6))
def test_threads_meet_again_after_any_branches(seed):
    assert_same(kernel(random_branches(random.Random(seed), 1 + seed)), numbers())


def test_a_race_is_still_one():
    body = EXCHANGE.format(buffer="%in", type="!mem", fence=f"memfence [{SHARED}]") + STORE
    bindings = {0: numbers(), 1: numbers(), 2: numbers()}
    with pytest.raises(barrierc.DiagnosticError, match="race"):
        barrierc.run(compiled(kernel(body)), grid=[1], bindings=bindings)
