"""What the lowering packs into a TDM descriptor is what the layout table reads back."""

import random

import pytest

import barrierc
from barrierc.dialects.amdgpu import layouts
from barrierc.semantics.integers import BINARY
from barrierc.semantics.operations import operation_of

TILE = "!amdgpu.tdm_base<i{bits}>"
KERNEL = """
func.func @f(%base: {base}) {{
  %mask = arith.constant dense<{mask}> : vector<16xi1>
  %early = arith.constant {early_timeout} : i1
  %amount = arith.constant {pad_amount} : i32
  %interval = arith.constant {pad_interval} : i32
  %step = arith.constant {global_increment} : index
  %lds_step = arith.constant {lds_increment} : i32
  %count = arith.constant {iteration_count} : index
  %d = amdgpu.make_dma_descriptor %base globalSize {sizes} globalStride {strides} sharedSize {tile}
    padShared(%amount every %interval) workgroupMask %mask earlyTimeout %early {iterate}
    : {base} -> !amdgpu.tdm_descriptor
  amdgpu.tensor_load_to_lds %d : !amdgpu.tdm_descriptor
  return
}}"""


@pytest.mark.parametrize("mode", layouts.MAX_RANK)
def test_fields_fit_their_group_and_do_not_overlap(mode):
    taken = [0] * len(layouts.GROUP_WORDS)
    for field in layouts.fields_of(mode):
        bits = field.mask << field.offset
        assert not taken[field.group] & bits, field.name
        assert bits.bit_length() <= layouts.GROUP_WORDS[field.group] * layouts.WORD
        taken[field.group] |= bits


def test_places_of_a_field_that_straddles_words():
    assert layouts.DESCRIPTOR["stride1"].places() == [(6, 31, 16), (7, 31, 0)]


def test_limits():
    interval = layouts.DESCRIPTOR["pad_interval"]
    assert [n for n in range(-1, 600) if not interval.fault(n)] == [2, 4, 8, 16, 32, 64, 128, 256]
    assert layouts.DESCRIPTOR["pad_amount"].limits() == (1, 128)
    assert layouts.DESCRIPTOR["iteration_count"].limits() == (1, 256)


def random_value(rng, field):
    """Below 2^31 for a field of one word, since an i32 constant is signed."""
    most = field.encoding.encode(field.limits()[1])
    most = most >> 1 if field.width == 32 else most
    return field.encoding.decode(rng.choice([0, most, rng.randint(0, most)]))


def compute(op, operands):
    """What one op of the lowered descriptor gives: an unsigned number, or a list of lanes."""
    type, first = op.result.type, operands[0] if operands else None
    if operation_of(op) in BINARY:
        assert op.name != "llvm.or" or not first & operands[1], "the fields overlap"
        return BINARY[operation_of(op)](*operands, type.width)
    match op.name:
        case "llvm.mlir.constant" | "arith.constant":
            value = op.attribute("value")
            return value.expanded() if hasattr(value, "expanded") else value.unsigned()
        case "llvm.mlir.zero" | "llvm.mlir.poison":
            return [0] * type.element_count()
        case "llvm.insertelement":
            return [operands[1] if at == operands[2] else lane for at, lane in enumerate(first)]
        case "llvm.bitcast":
            return sum(bit % 2 << at for at, bit in enumerate(first))
        case "llvm.intr.cttz":
            return (first & -first).bit_length() - 1
        case "llvm.trunc":
            return first % (1 << type.width)
        case "llvm.zext" | "builtin.unrealized_conversion_cast":
            return first
    raise AssertionError(op.name)


def groups_of_copy(module):
    values = {}
    for op in module.walk():
        operands = [values.get(operand, [0] * 4) for operand in op.operands]
        if op.results:
            values[op.result] = compute(op, operands)
    (copy,) = [op for op in module.walk() if op.name == "rocdl.tensor.load.to.lds"]
    return [values[group] for group in copy.operands[:4]]


@pytest.mark.parametrize("seed", range(25))
def test_lowering_and_decoding_agree(seed):
    rng = random.Random(seed)
    mode = rng.choice([layouts.TILED, layouts.ITERATING])
    rank = rng.randint(1, layouts.MAX_RANK[mode])
    values = {name: random_value(rng, field) for name, field in layouts.DESCRIPTOR.items()}
    values |= {"pads": 1, "arrives": 0, "barrier_address": 0, "iterates": mode == layouts.ITERATING}
    for dimension in range(rank, 5):
        values |= dict.fromkeys([f"tensor_dim{dimension}", f"tile_dim{dimension}"], 0)
        values[f"stride{dimension - 1}"] = 0
    module = barrierc.parse(
        KERNEL.format(
            base=TILE.format(bits=8 * values["element_size"]),
            mask=[values["workgroup_mask"] >> bit & 1 for bit in range(16)],
            sizes=[values[f"tensor_dim{each}"] for each in reversed(range(rank))],
            tile=[values[f"tile_dim{each}"] for each in reversed(range(rank))],
            strides=[values[f"stride{each}"] for each in reversed(range(rank - 1))] + [1],
            iterate="iterate %step, %lds_step, %count" * values["iterates"],
            **values,
        )
    )
    barrierc.run_passes(module, "convert-amdgpu-to-rocdl=chipset=gfx1250")
    decoded = layouts.decode(groups_of_copy(module))
    expected = {each.name: values[each.name] for each in layouts.fields_of(mode) if each.group}
    assert {name: decoded[name] for name in expected} == expected
