"""An expanded op computes what the op does."""

import numpy as np
import pytest

import barrierc

BITS = np.array([0, 1, -1, 2, 3, -3, 7, -8, 100, -(2**31) + 1, 2**31 - 1], np.int32)
EXACT = [0, 0.25, 0.26, 0.5, 0.75, 1, 1.25, 1.5, 1.75, 2.5, 3.5, 5, 5.5, 6, 1e9]
REALS = np.array([*EXACT, *[-float(each) for each in EXACT]], np.float32)
MODERATE = np.array([0.1, 0.3, 0.5, 0.9], np.float32)


def computed(body, inputs, passes):
    """`body` makes `%r` of each pair `%a`, `%b` of the inputs."""
    firsts, seconds = (each.ravel().copy() for each in np.meshgrid(inputs, inputs))
    lanes = "i32" if inputs.dtype == np.int32 else "f32"
    memory = f"memref<{len(firsts)}x{lanes}>"
    module = barrierc.parse(f"""
        func.func @main(%firsts: {memory}, %seconds: {memory}) {{
          affine.for %i = 0 to {len(firsts)} {{
            %a = memref.load %firsts[%i] : {memory}
            %b = memref.load %seconds[%i] : {memory}
            {body}
            memref.store %r, %firsts[%i] : {memory}
          }}
          return
        }}""")
    before = barrierc.to_text(module)
    barrierc.run_passes(module, *passes)
    assert not passes or barrierc.to_text(module).count("\n") > before.count("\n")
    barrierc.run(module, firsts, seconds)
    return firsts


def through(type):
    return f"%0 = arith.truncf %a : f32 to {type}\n%r = arith.extf %0 : {type} to f32"


NONZERO = BITS[1:]
SAME_BITS = [
    *[(f"%r = arith.{each} %a, %b : i32", NONZERO) for each in ("ceildivsi", "ceildivui")],
    ("%r = arith.floordivsi %a, %b : i32", NONZERO),
    *[(f"%r = arith.{each} %a, %b : f32", REALS) for each in ("maximumf", "minimumf")],
    *[(through(type), REALS) for type in ("bf16", "f4E2M1FN")],
    *[(f"%r = math.{each} %a : f32", REALS) for each in ("round", "roundeven")],
    ("%r = math.ctlz %a : i32", BITS),
    (
        "%0 = arith.trunci %a : i32 to i7 %1 = math.ctlz %0 : i7 %r = arith.extui %1 : i7 to i32",
        BITS,
    ),
]
EXPANDED = ["arith-expand=include-bf16=1 include-f4e2m1=1 include-min-max-f=1", "math-expand-ops"]


@pytest.mark.parametrize("body, inputs", SAME_BITS, ids=[each[0] for each in SAME_BITS])
def test_exact_expansions(body, inputs):
    found, expected = computed(body, inputs, EXPANDED), computed(body, inputs, [])
    assert found.view(np.int32).tolist() == expected.view(np.int32).tolist()


@pytest.mark.parametrize("name", "sinh cosh tan tanh asinh atanh exp2 rsqrt ceil".split())
def test_formulas(name):
    body = f"%r = math.{name} %a : f32"
    assert np.allclose(computed(body, MODERATE, EXPANDED), computed(body, MODERATE, []), rtol=1e-4)


def test_a_power_of_any_base():
    numbers = np.array([0, 0.5, 1, 2, 3, 2.5, np.inf, np.nan], np.float32)
    inputs = np.concatenate([numbers, -numbers])
    with np.errstate(all="ignore"):
        expected = np.power(*[each.ravel() for each in np.meshgrid(inputs, inputs)])
    found = computed("%r = math.powf %a, %b : f32", inputs, EXPANDED)
    np.testing.assert_allclose(found, expected, rtol=1e-5)
