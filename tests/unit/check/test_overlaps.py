"""A launch that a copy or the host may overlap is never `clean`, and one that is in order is."""

import numpy as np
import pytest

import barrierc

PROGRAM = """module attributes {gpu.container_module} {
  gpu.module @m {
    gpu.func @k(%from: memref<i32>, %to: memref<i32>) kernel {
      %x = memref.load %from[] : memref<i32>
      memref.store %x, %to[] : memref<i32>
      gpu.return
    }
  }
  func.func private @unknown()
  func.func @host(%a: memref<i32>, %b: memref<i32>, %c: memref<i32>, %count: index) {
    %n = arith.constant 1 : index
    %zero = arith.constant 0 : i32
    BODY
    return
  }
}"""
UNFOLLOWED = "func.call @unknown() : () -> ()\n"
START = "%start = gpu.wait async"
SIZES = "blocks in (%n, %n, %n) threads in (%n, %n, %n)"
KERNEL = f"@m::@k {SIZES} args(%a : memref<i32>, %b : memref<i32>)"  # reads %a, and writes %b


def launch(after):
    return f"%ran = gpu.launch_func async [{after}] {KERNEL}"


def copy(to, source, after):
    return f"%copied = gpu.memcpy async [{after}] {to}, {source} : memref<i32>, memref<i32>"


def store(to):
    return f"memref.store %zero, {to}[] : memref<i32>"


LOOP = f"""%last = scf.for %i = %n to %count step %n iter_args(%t = %start) -> !gpu.async.token {{
  {launch("%t")}
  scf.yield %ran : !gpu.async.token
}}"""
RACING = {
    "copy-in": [copy("%a", "%c", "%start"), launch("%start")],
    "copy-in-then-wait": [copy("%a", "%c", "%start"), f"gpu.launch_func {KERNEL}"],
    "copy-out": [launch("%start"), copy("%c", "%b", "%start")],
    "plain-copy": [launch("%start"), "gpu.memcpy %c, %b : memref<i32>, memref<i32>"],
    "fill": [launch("%start"), "%set = gpu.memset async [%start] %a, %zero : memref<i32>, i32"],
    "release": [launch("%start"), "%gone = gpu.dealloc async [%start] %b : memref<i32>"],
    "host-store": [launch("%start"), store("%a"), "gpu.wait [%ran]"],
    "host-load": [launch("%start"), "%x = memref.load %b[] : memref<i32>", "gpu.wait [%ran]"],
    "loop": [LOOP, store("%a"), "gpu.wait [%last]"],
}
ORDERED = {
    "chain": [copy("%a", "%c", "%start"), launch("%copied"), "gpu.wait [%ran]", store("%a")],
    "wait": [copy("%a", "%c", "%start"), "gpu.wait [%copied]", f"gpu.launch_func {KERNEL}"],
    "copy-out": [launch("%start"), copy("%c", "%b", "%ran"), "gpu.wait [%copied]", store("%b")],
    "loop": [store("%a"), LOOP, "gpu.wait [%last]", store("%a")],
}


def program(lines, prologue=""):
    return barrierc.parse(PROGRAM.replace("BODY", prologue + "\n".join([START, *lines])))


def gaps(module):
    (report,) = barrierc.check_kernels(module)
    assert not report.findings
    return [each.message for each in report.gaps]


@pytest.mark.parametrize("name", RACING)
def test_an_overlap_is_left_open(name):
    (gap,) = gaps(program(RACING[name]))
    assert ("may run beside a use" if name == "loop" else "may race on %") in gap
    assert "may run beside a use of memory" in gaps(program(RACING[name], UNFOLLOWED))[0]


@pytest.mark.parametrize("prologue", ["", UNFOLLOWED])
@pytest.mark.parametrize("name", ORDERED)
def test_what_is_in_order_is_clean(name, prologue):
    assert gaps(program(ORDERED[name], prologue)) == []


def test_other_buffers_and_common_reads_are_no_overlap():
    assert gaps(program([launch("%start"), copy("%c", "%a", "%start"), store("%c")])) == []


@pytest.mark.parametrize("prologue", ["", UNFOLLOWED])
@pytest.mark.parametrize("is_ordered", [False, True])
def test_streams_order_as_tokens_do(is_ordered, prologue):
    second = "%copied" if is_ordered else "%other"
    lines = ["%other = gpu.wait async", copy("%a", "%c", "%start"), launch(second)]
    module = program([*lines, "gpu.wait [%ran]"], prologue)
    barrierc.run_passes(module, "builtin.module(gpu.module(convert-gpu-to-nvvm), gpu-to-llvm)")
    assert "mgpuMemcpy" in barrierc.to_text(module)
    assert (gaps(module) == []) == is_ordered


def test_a_run_warns():
    buffers = [np.array(each, np.int32) for each in (1, 2, 3)]
    with pytest.warns(match="this 'gpu.memcpy' may race on %b with an earlier launch"):
        barrierc.run(program(RACING["copy-out"]), *buffers, 1, entry="host")
