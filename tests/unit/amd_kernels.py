"""Runs a few ops for an AMD chip, with a row of each operand in each thread."""

import ml_dtypes
import numpy as np

import barrierc
from barrierc.hardware.chip import Chip

ELEMENTS = {
    np.dtype(dtype): name
    for name, dtype in {
        "f16": np.float16,
        "f32": np.float32,
        "f64": np.float64,
        "bf16": ml_dtypes.bfloat16,
        "f8E4M3FN": ml_dtypes.float8_e4m3fn,
        "f8E5M2": ml_dtypes.float8_e5m2,
        "f8E4M3FNUZ": ml_dtypes.float8_e4m3fnuz,
        "f8E8M0FNU": ml_dtypes.float8_e8m0fnu,
        "i8": np.int8,
        "i16": np.int16,
        "i32": np.int32,
    }.items()
}


def type_of(rows):
    element = ELEMENTS[rows.dtype]
    return f"vector<{rows.shape[1]}x{element}>" if rows.ndim > 1 else element


def run_ops(chip, body, result, lowered=False, **operands):
    """`body` makes `%r` from the operands, whose types it has as `!name`.

    `%t` is the thread's index. Gives `%r`, in the shape and type of `result`.
    """
    arrays = {**operands, "r": np.zeros_like(result)}
    aliases = [f"!{name} = {type_of(rows)}" for name, rows in arrays.items()]
    memrefs = {name: f"memref<{len(result)}x!{name}>" for name in arrays}
    lines = [f"%{name} = memref.load %{name}s[%t] : {memrefs[name]}" for name in operands]
    lines += [body, f"memref.store %r, %rs[%t] : {memrefs['r']}"]
    parameters = ", ".join(f"%{name}s: {type}" for name, type in memrefs.items())
    text = [*aliases, "gpu.module @m {", f"gpu.func @k({parameters}) kernel {{"]
    root = barrierc.parse("\n".join([*text, "%t = gpu.thread_id x", *lines, "gpu.return } }"]))
    if lowered:
        barrierc.run_passes(root, f"convert-amdgpu-to-rocdl=chipset={chip.partition('/')[0]}")
    name, _, lanes = chip.partition("/")
    wave_size = int(lanes or Chip(name).lanes)
    buffers = [rows.copy() for rows in arrays.values()]
    barrierc.run(root, *buffers, block=[len(result)], target=name, wave_size=wave_size)
    return buffers[-1]


def check_ops(chip, body, result, **operands):
    """That they give `result`, and do so after lowering too."""
    for lowered in (False, True) if "amdgpu." in body else (False,):
        found = run_ops(chip, body, result, lowered, **operands)
        np.testing.assert_array_equal(found.astype(float), result.astype(float))
