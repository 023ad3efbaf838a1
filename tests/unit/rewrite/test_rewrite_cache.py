"""A rule marked `uniform` gives the same output from the cache as when it runs each time."""

import pytest
from corpus import parse, valid_chunks

import barrierc
from barrierc.passes.lowering.to_llvm import DIALECTS, patterns_of
from barrierc.rewrite.conversion import driver, legality
from barrierc.rewrite.conversion.casts import CAST

UNIFORM = {
    name: {rule.function for rule in rules if rule.uniform}
    for name, rules in patterns_of(DIALECTS).rules.items()
    if any(rule.uniform for rule in rules)
}
NOT_IN_LIT_TESTS = """
func.func @f(%m: memref<?x4xf32>, %x: f32, %n: i32) {
  %0:6 = memref.extract_strided_metadata %m : memref<?x4xf32>
    -> memref<f32>, index, index, index, index, index
  %1 = memref.transpose %m (i, j) -> (j, i) : memref<?x4xf32> to memref<4x?xf32, strided<[1, 4]>>
  %2 = index.constant 3
  %3 = math.fpowi %x, %n : f32, i32
  return
}
func.func @g(%v: vector<4xf32>, %w: vector<4xf32>, %x: f32, %y: f32) {
  %0 = vector.extract %v[1] : f32 from vector<4xf32>
  %1 = vector.insert %x, %v[2] : f32 into vector<4xf32>
  %2 = vector.shuffle %v, %w [0, 5, 2] : vector<4xf32>, vector<4xf32>
  %3 = vector.from_elements %x, %y : vector<2xf32>
  %4 = vector.bitcast %v : vector<4xf32> to vector<2xi64>
  %5 = vector.fma %v, %w, %1 : vector<4xf32>
  %6 = vector.step : vector<[4]xindex>
  %7 = vector.interleave %v, %w : vector<4xf32> -> vector<8xf32>
  %8, %9 = vector.deinterleave %v : vector<4xf32> -> vector<2xf32>
  return
}
"""


def lowered(text):
    """Each op is preceded by two twins on other values, so that the cache knows it."""
    module, b = parse(text), barrierc.Builder()
    for op in module.walk():
        for _ in range(2 if op.name in UNIFORM else 0):
            b.place_before(op)
            others = [b.value(CAST, result=each.type) for each in op.operands]
            b.clone(op).set_operands(others)
    try:
        barrierc.run_passes(module, "convert-to-llvm")
    except barrierc.DiagnosticError as error:
        return str(error)
    return barrierc.to_text(module, debug_info=True)


@pytest.mark.skipif(not driver.__file__.endswith(".py"), reason="compiled code cannot be patched")
def test_the_cache_changes_no_output(monkeypatch):
    texts = [NOT_IN_LIT_TESTS] + [
        each.text
        for each in valid_chunks()
        if "to_llvm" in each.name and any(name in each.text for name in UNIFORM)
    ]
    replayed, apply = set(), driver._Legalizer._apply_cached

    def watched(legalizer, op, rule):
        if legalizer.rewrite_cache.get((rule, op.signature)):
            replayed.add(rule.function)
        return apply(legalizer, op, rule)

    monkeypatch.setattr(driver._Legalizer, "_apply_cached", watched)
    cached = [lowered(text) for text in texts]
    assert not set().union(*UNIFORM.values()) - replayed
    for module in (driver, legality):
        monkeypatch.setattr(module, "record_rewrite", lambda *given: None)
    for text, expected in zip(texts, cached):
        assert lowered(text) == expected
