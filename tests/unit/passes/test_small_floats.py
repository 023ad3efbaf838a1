"""Lowered casts of 8-bit floats give the bits that rounding once does."""

import numpy as np
import pytest

import barrierc
from barrierc.ir.builtin.floats import FORMATS

SIGNED_F8 = [name for name, each in FORMATS.items() if each.width == 8 and each.signed]
DTYPES = {"f32": np.float32, "f64": np.float64}


def cast(op, numbers, source, result, dtype, pipeline, target="sm_90a"):
    """Floats of 8 bits go in and out as their bits."""
    stored = [each if each in DTYPES else "i8" for each in (source, result)]
    ins, outs = [f"memref<{len(numbers)}x{each}>" for each in stored]
    module = barrierc.parse(f"""
    gpu.module @m {{
      gpu.func @cast(%in: {ins}, %out: {outs}) kernel {{
        %at = gpu.thread_id x
        %bits = memref.load %in[%at] : {ins}
        %x = arith.bitcast %bits : {stored[0]} to {source}
        %y = {op} %x : {source} to {result}
        %z = arith.bitcast %y : {result} to {stored[1]}
        memref.store %z, %out[%at] : {outs}
        gpu.return
      }}
    }}""")
    barrierc.run_passes(module, pipeline)
    assert f"{source} to {result}" not in str(module)
    results = np.zeros(len(numbers), dtype)
    barrierc.run(module, numbers, results, block=[len(numbers)], grid=[1], target=target)
    return results


def near_ties(format, dtype):
    """Each midpoint of two neighbours and the nearest numbers to it, with alternating signs."""
    values = np.array([format.decode(each) for each in range(format.largest() + 1)], dtype)
    values = np.append(values, 2 * values[-1] - values[-2])
    ties = (values[:-1] + values[1:]) / 2
    numbers = np.concatenate([ties, np.nextafter(ties, 0), np.nextafter(ties, np.inf), values])
    return np.concatenate([numbers, -numbers[::2]])


@pytest.mark.parametrize("name", SIGNED_F8)
def test_every_value_extends(name):
    codes = np.arange(256, dtype=np.uint8)
    got = cast("arith.extf", codes, name, "f32", np.float32, "arith-expand=include-f8")
    assert list(map(repr, got.tolist())) == [repr(FORMATS[name].decode(at)) for at in range(256)]


@pytest.mark.parametrize("wide", DTYPES)
@pytest.mark.parametrize("name", SIGNED_F8)
def test_truncation_rounds_ties_to_even(name, wide):
    format, specials = FORMATS[name], np.array([np.inf, -np.inf, np.nan, 1e30, -1e-40])
    numbers = np.append(near_ties(format, DTYPES[wide]), specials).astype(DTYPES[wide])
    got = cast("arith.truncf", numbers, wide, name, np.uint8, "arith-expand=include-f8")
    assert got.tolist() == list(map(format.encode, numbers.tolist()))


@pytest.mark.parametrize("name", ["f8E4M3FN", "f8E5M2"])
def test_nvgpu_rounds_an_f64_once(name):
    format = FORMATS[name]
    numbers = near_ties(format, np.float64)
    numbers = numbers[abs(numbers) <= format.decode(format.largest())]
    got = cast("nvgpu.truncf", numbers, "f64", name, np.uint8, "convert-nvgpu-to-nvvm")
    assert got.tolist() == list(map(format.encode, numbers.tolist()))


@pytest.mark.parametrize("name", ["f8E4M3FN", "f8E5M2"])
def test_amdgpu_rounds_an_f64_once(name):
    format, pipeline = FORMATS[name], "convert-arith-to-amdgpu=chipset=gfx950"
    numbers = near_ties(format, np.float64)
    numbers = numbers[abs(numbers) <= format.decode(format.largest())]
    got = cast("arith.truncf", numbers, "f64", name, np.uint8, pipeline, "gfx950")
    assert got.tolist() == list(map(format.encode, numbers.tolist()))
