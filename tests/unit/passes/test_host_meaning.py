"""Random programs compute the same, and stay free of races, after the passes over launches."""

import random

import numpy as np
import pytest

import barrierc

THREADS = 8
BUFFER = f"memref<{THREADS}xi64>"
GRID = "memref<?x?xi64>"
CONSTANTS = "\n".join(f"%c{each} = arith.constant {each} : index" for each in range(THREADS + 1))


def steps(chance, total, depth=0):
    """Threads write their own cell and read their neighbour's, with a barrier after each access.

    Gives the lines, and the value that holds the thread's total after them.
    """
    lines = []
    for _ in range(chance.randint(1, 4)):
        buffer, name = f"%b{chance.randrange(3)}", f"%v{chance.getrandbits(32)}"
        kind = chance.choice(["write", "read", "read", *["for", "if"] * (depth < 2)])
        if kind == "write":
            lines += [f"memref.store {total}, {buffer}[%x] : {BUFFER}", "gpu.barrier"]
            continue
        if kind == "read":
            lines += [f"{name}.in = memref.load {buffer}[%next] : {BUFFER}", "gpu.barrier"]
            lines.append(f"{name} = arith.addi {name}.in, {total} : i64")
        elif kind == "for":
            body, last = steps(chance, f"{name}.in", depth + 1)
            head = f"{name} = scf.for {name}.i = %c0 to %c{chance.randrange(4)} step %c1"
            lines += [f"{head} iter_args({name}.in = {total}) -> i64 {{", *body]
            lines.append(f"scf.yield {last} : i64 }}")
        else:
            body, last = steps(chance, total, depth + 1)
            lines.append(f"{name}.if = arith.cmpi ult, %n, %c{chance.randrange(4)} : index")
            lines += [f"{name} = scf.if {name}.if -> i64 {{", *body, f"scf.yield {last} : i64"]
            lines.append(f"}} else {{ scf.yield {total} : i64 }}")
        total = name
    return lines, total


def kernel_with_barriers(chance):
    lines, total = steps(chance, "%first")
    body = "\n".join(lines)
    return f"""
    func.func @main(%b0: {BUFFER}, %out: {BUFFER}, %n: index) {{
      {CONSTANTS}
      %b1 = memref.alloc() : {BUFFER}
      %b2 = memref.alloc() : {BUFFER}
      memref.copy %b0, %b1 : {BUFFER} to {BUFFER}
      memref.copy %b0, %b2 : {BUFFER} to {BUFFER}
      gpu.launch blocks(%i, %j, %k) in (%gx = %c1, %gy = %c1, %gz = %c1)
                 threads(%x, %y, %z) in (%sx = %c{THREADS}, %sy = %c1, %sz = %c1) {{
        %next = arith.xori %x, %c1 : index
        %first = arith.index_cast %x : index to i64
        {body}
        memref.store {total}, %out[%x] : {BUFFER}
        gpu.terminator
      }}
      return
    }}"""


def outcome(text, passes, *arguments):
    """The arrays after a run, which raises if it finds a race, and the program that ran."""
    module = barrierc.parse(text)
    barrierc.run_passes(module, *passes)
    given = [each.copy() if isinstance(each, np.ndarray) else each for each in arguments]
    barrierc.run(module, *given, entry="main", target="sm_80")
    return [np.asarray(each).tolist() for each in given], barrierc.to_text(module)


def test_removing_barriers_makes_no_race():
    removed = kept = 0
    for seed in range(40):
        text = kernel_with_barriers(random.Random(seed))
        arguments = np.arange(THREADS) ** 2, np.zeros(THREADS, np.int64), 1
        after, pruned = outcome(text, ["gpu-eliminate-barriers"], *arguments)
        assert after == outcome(text, [], *arguments)[0], seed
        kept += pruned.count("gpu.barrier")
        removed += text.count("gpu.barrier") - pruned.count("gpu.barrier")
    assert removed > 40 and kept > 40


def parallel_loops(chance):
    """One matrix is scaled by tiles. The rows of another are summed, and then changed in place."""
    tile, first, step = chance.randint(1, 4), chance.randrange(3), chance.randint(1, 3)
    view = "memref<1x?xi64, strided<[?, 1], offset: ?>>"
    return f"""
    func.func @main(%m: {GRID}, %in: {GRID}, %sums: {BUFFER}) {{
      {CONSTANTS}
      %n = memref.dim %m, %c1 : {GRID}
      %start = arith.constant {chance.randrange(100)} : i64
      scf.parallel (%i, %j) = (%c{first}, %c0) to (%c{THREADS}, %n) step (%c{step}, %c{tile}) {{
        %rest = affine.min affine_map<(j)[n] -> ({tile}, n - j)>(%j)[%n]
        %view = memref.subview %m[%i, %j] [1, %rest] [1, 1] : {GRID} to {view}
        scf.parallel (%k) = (%c0) to (%rest) step (%c1) {{
          %old = memref.load %view[%c0, %k] : {view}
          %new = arith.muli %old, %start : i64
          memref.store %new, %view[%c0, %k] : {view}
        }}
      }}
      scf.parallel (%i) = (%c0) to (%c{THREADS}) step (%c1) {{
        %sum = scf.parallel (%j) = (%c{first}) to (%c7) step (%c{step}) init (%start) -> i64 {{
          %element = memref.load %in[%i, %j] : {GRID}
          scf.reduce(%element : i64) {{
          ^bb0(%a: i64, %b: i64):
            %c = arith.addi %a, %b : i64
            scf.reduce.return %c : i64
          }}
        }}
        memref.store %sum, %sums[%i] : {BUFFER}
      }}
      scf.parallel (%i) = (%c0) to (%c{THREADS}) step (%c1) {{
        %pivot = memref.load %in[%i, %c{first}] : {GRID}
        scf.parallel (%j) = (%c0) to (%c7) step (%c1) {{
          %element = memref.load %in[%i, %j] : {GRID}
          %rest = arith.subi %element, %pivot : i64
          memref.store %rest, %in[%i, %j] : {GRID}
        }}
        memref.store %pivot, %in[%i, %c{tile}] : {GRID}
      }}
      return
    }}"""


@pytest.mark.parametrize("seed", range(4))
def test_loops_mean_the_same_on_their_way_to_kernels(seed):
    chance = random.Random(seed)
    text, matrix = parallel_loops(chance), np.arange(THREADS * 7).reshape(THREADS, 7)
    arguments = matrix, matrix + 1, np.zeros(THREADS, np.int64)
    passes = [
        f"gpu-map-parallel-loops=mapping-policy={chance.choice(['outer', 'inner'])}most-first",
        "convert-parallel-loops-to-gpu",
        "gpu-decompose-memrefs",
        "gpu-launch-sink-index-computations",
        "gpu-kernel-outlining",
        "gpu-async-region",
    ]
    expected, _ = outcome(text, [], *arguments)
    for count in range(1, len(passes) + 1):
        found, lowered = outcome(text, passes[:count], *arguments)
        assert found == expected, passes[count - 1]
    assert lowered.count("gpu.launch_func async") == 3
