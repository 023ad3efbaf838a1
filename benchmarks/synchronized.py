"""Correct kernels for `barrierc check`, whose accesses grow in proportion to threads and tiles."""

from __future__ import annotations

DEPTH = 16  # of a tile, along K
STAGES = 3
SHARED = "#gpu.address_space<workgroup>"


def _constants(*numbers: int) -> str:
    return "\n    ".join(f"%c{n} = arith.constant {n} : index" for n in sorted(set(numbers)))


def matmul(threads: int, tiles: int) -> str:
    """A three-stage cp.async pipeline. A thread sums 4x4 products, from 8 scalar loads a step."""
    side = threads // 4
    matrix, stages = (
        f"memref<{tiles}x{DEPTH}x{side}xf32>",
        f"memref<{STAGES}x{DEPTH}x{side}xf32, {SHARED}>",
    )
    loads = "\n        ".join(
        f"%{name}_at{i} = arith.addi %{name}_first, %c{i} : index\n        "
        f"%{name}{i} = memref.load %{name}s[%stage, %k, %{name}_at{i}] : {stages}"
        for name in "ab"
        for i in range(4)
    )
    sums = "\n        ".join(
        f"%s{n + 1} = math.fma %a{n // 4}, %b{n % 4}, %s{n} : f32" for n in range(16)
    )
    return f"""gpu.module @kernels {{
  gpu.func @matmul(%a: {matrix}, %b: {matrix}, %out: memref<{threads}xf32>)
      workgroup(%as: {stages}, %bs: {stages})
      kernel attributes {{known_block_size = array<i32: {threads}, 1, 1>}} {{
    {_constants(0, 1, 2, 3, 4, DEPTH, side // 4, tiles, tiles + 2)}
    %zero = arith.constant 0.0 : f32
    %tid = gpu.thread_id x
    %row = arith.divui %tid, %c{side // 4} : index
    %quad = arith.remui %tid, %c{side // 4} : index
    %a_first = arith.muli %quad, %c4 : index
    %other = arith.remui %row, %c{side // 4} : index
    %b_first = arith.muli %other, %c4 : index
    %total = scf.for %t = %c0 to %c{tiles + 2} step %c1 iter_args(%sum = %zero) -> (f32) {{
      nvvm.cp.async.wait.group 1
      gpu.barrier
      %more = arith.cmpi ult, %t, %c{tiles} : index
      scf.if %more {{
        %fill = arith.remui %t, %c{STAGES} : index
        %0 = nvgpu.device_async_copy %a[%t, %row, %a_first], %as[%fill, %row, %a_first], 4
            : {matrix} to {stages}
        %1 = nvgpu.device_async_copy %b[%t, %row, %a_first], %bs[%fill, %row, %a_first], 4
            : {matrix} to {stages}
      }}
      nvvm.cp.async.commit.group
      %landed = arith.cmpi uge, %t, %c2 : index
      %depth = arith.select %landed, %c{DEPTH}, %c0 : index
      %next = arith.addi %t, %c1 : index
      %stage = arith.remui %next, %c{STAGES} : index
      %new = scf.for %k = %c0 to %depth step %c1 iter_args(%s0 = %sum) -> (f32) {{
        {loads}
        {sums}
        scf.yield %s16 : f32
      }}
      scf.yield %new : f32
    }}
    memref.store %total, %out[%tid] : memref<{threads}xf32>
    gpu.return
  }}
}}
"""


def ring(threads: int, tiles: int) -> str:
    """Neighbours trade values through two mbarriers, and each warp through its own barrier too."""
    return f"""gpu.module @kernels {{
  llvm.mlir.global internal @bars() {{addr_space = 3 : i32}} : !llvm.array<2 x i64>
  gpu.func @ring(%in: memref<{tiles}x{threads}xf32>)
      workgroup(%slots: memref<{threads}xf32, {SHARED}>)
      kernel attributes {{known_block_size = array<i32: {threads}, 1, 1>}} {{
    {_constants(0, 1, 33, threads, tiles)}
    %everyone = arith.constant {threads} : i32
    %lanes = arith.constant -1 : i32
    %one = arith.constant 1 : i32
    %tid = gpu.thread_id x
    %full = llvm.mlir.addressof @bars : !llvm.ptr<3>
    %empty = llvm.getelementptr %full[1] : (!llvm.ptr<3>) -> !llvm.ptr<3>, i64
    %leader = arith.cmpi eq, %tid, %c0 : index
    scf.if %leader {{
      nvvm.mbarrier.init %full, %everyone : !llvm.ptr<3>, i32
      nvvm.mbarrier.init %empty, %everyone : !llvm.ptr<3>, i32
    }}
    gpu.barrier
    %near = arith.xori %tid, %c1 : index
    %far = arith.xori %tid, %c33 : index
    scf.for %t = %c0 to %c{tiles} step %c1 {{
      %lap = arith.index_cast %t : index to i32
      %parity = arith.andi %lap, %one : i32
      %x = memref.load %in[%t, %tid] : memref<{tiles}x{threads}xf32>
      memref.store %x, %slots[%tid] : memref<{threads}xf32, {SHARED}>
      nvvm.bar.warp.sync %lanes : i32
      %y = memref.load %slots[%near] : memref<{threads}xf32, {SHARED}>
      nvvm.mbarrier.arrive %full : !llvm.ptr<3>
      nvvm.mbarrier.try_wait.parity %full, %parity, %everyone : !llvm.ptr<3>, i32, i32
      %z = memref.load %slots[%far] : memref<{threads}xf32, {SHARED}>
      nvvm.mbarrier.arrive %empty : !llvm.ptr<3>
      nvvm.mbarrier.try_wait.parity %empty, %parity, %everyone : !llvm.ptr<3>, i32, i32
    }}
    gpu.return
  }}
}}
"""


KERNELS = {"matmul": matmul, "ring": ring}
