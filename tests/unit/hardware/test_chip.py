"""What follows from a chip's name and features, and what each address space reaches on it."""

import pytest

import barrierc
from barrierc.hardware.address_spaces import Memory
from barrierc.hardware.chip import AMD_CHIPS, NVIDIA_CHIPS, Chip
from barrierc.hardware.vendors import AMD, NVIDIA, SPIRV, UNKNOWN
from barrierc.ir.diagnostics import Invalid


def type_from(text):
    module = barrierc.parse(f"func.func private @f({text})")
    return module.regions[0].ops()[0].get("function_type").inputs[0]


@pytest.mark.parametrize(
    ("name", "vendor", "version", "lanes", "shared_kib"),
    [
        ("sm_75", NVIDIA, (7, 5), 32, 64),
        ("sm_90a", NVIDIA, (9, 0), 32, 227),
        ("sm_121f", NVIDIA, (12, 1), 32, 99),
        ("gfx90a:xnack+", AMD, (9, 0, 10), 64, 64),
        ("gfx950", AMD, (9, 5, 0), 64, 160),
        ("gfx1100", AMD, (11, 0, 0), 32, 64),
        ("gfx1250", AMD, (12, 5, 0), 32, 320),
        ("gfx9-generic", AMD, (), 64, 0),
        ("gfx11-generic", AMD, (), 32, 0),
        ("spirv", SPIRV, (), 32, 0),
        ("", UNKNOWN, (), 32, 0),
    ],
)
def test_facts_follow_from_the_name(name, vendor, version, lanes, shared_kib):
    chip = Chip(name)
    assert (chip.vendor, chip.version, chip.lanes) == (vendor, version, lanes)
    assert chip.max_shared_bytes == shared_kib * 1024


@pytest.mark.parametrize("name", ["sm_", "sm_a", "sm_9x", "90", "gfx", "gfx9", "gfx9zz", "942"])
def test_other_names_have_no_version(name):
    assert Chip(name).version == ()


@pytest.mark.parametrize("names", [NVIDIA_CHIPS, AMD_CHIPS])
def test_chips_are_listed_by_version(names):
    versions = [Chip(name).version for name in names]
    assert all(versions)
    assert versions == sorted(versions)


def test_only_chips_of_one_vendor_have_an_order():
    earlier = ["sm_89", "sm_90", "sm_100", "gfx803", ""]
    assert [name for name in earlier if Chip(name).is_before("sm_90")] == ["sm_89"]


@pytest.mark.parametrize(
    ("name", "features", "lanes"),
    [
        ("gfx1100", "+wavefrontsize64", 64),
        ("gfx1100", "+wavefrontsize64 -wavefrontsize64", 32),
        ("gfx1100", "+wavefrontsize64 +wavefrontsize32", 32),
        ("gfx1100", "+wavefrontsize32 +wavefrontsize64", 64),
        ("gfx942", "+wavefrontsize32", 64),
        ("gfx1250", "+wavefrontsize64", 32),
        ("sm_90", "+wavefrontsize64", 32),
    ],
)
def test_features_choose_the_wave_size_where_there_is_a_choice(name, features, lanes):
    assert Chip(name, features.split()).lanes == lanes


@pytest.mark.parametrize(
    ("text", "on_nvidia", "on_amd"),
    [
        ("i32", "", ""),
        ("!llvm.ptr", Memory.GENERIC, Memory.GENERIC),
        ("vector<2x!llvm.ptr<3>>", Memory.SHARED, Memory.SHARED),
        ("!llvm.ptr<6>", Memory.TENSOR, Memory.CONSTANT),
        ("!llvm.ptr<7>", Memory.CLUSTER_SHARED, Memory.BUFFER),
        ("memref<4xf32>", Memory.GENERIC, Memory.GENERIC),
        ("memref<4xf32, 5>", Memory.PRIVATE, Memory.PRIVATE),
        ("memref<4xf32, #gpu.address_space<workgroup>>", Memory.SHARED, Memory.SHARED),
        ("memref<4xf32, #nvvm.memory_space<shared>>", Memory.SHARED, Memory.SHARED),
        ("memref<4xf32, #llvm.address_space<3>>", Memory.SHARED, Memory.SHARED),
        ("memref<4xf32, #spirv.storage_class<Workgroup>>", Memory.SHARED, Memory.SHARED),
        ('memref<4xf32, "elsewhere">', Memory.GLOBAL, Memory.GLOBAL),
        ("!spirv.ptr<f32, StorageBuffer>", Memory.GLOBAL, Memory.GLOBAL),
        ("!spirv.ptr<f32, Function>", Memory.PRIVATE, Memory.PRIVATE),
    ],
)
def test_the_memory_that_a_type_reaches(text, on_nvidia, on_amd):
    type = type_from(text)
    assert (Chip("sm_100").memory_of(type), Chip("gfx942").memory_of(type)) == (on_nvidia, on_amd)


@pytest.mark.parametrize(
    ("name", "text", "size", "alignment", "offsets"),
    [
        ("gfx942", "!llvm.ptr<3>", 4, 4, []),
        ("gfx942", "!llvm.ptr<7>", 32, 32, []),
        ("sm_90", "!llvm.ptr<3>", 8, 8, []),
        ("sm_90", "i24", 4, 4, []),
        ("sm_90", "index", 8, 8, []),
        ("sm_90", "complex<f32>", 8, 4, []),
        ("sm_90", "vector<16xi1>", 2, 2, []),
        ("sm_90", "vector<3x3xf32>", 48, 16, []),
        ("gfx942", "!llvm.struct<(i8, ptr<3>, i64)>", 16, 8, [0, 4, 8]),
        ("gfx942", "!llvm.struct<packed (i8, ptr<3>, i64)>", 13, 1, [0, 1, 5]),
        ("gfx942", "!llvm.array<3 x struct<(i16, i8)>>", 12, 2, []),
        ("spirv", "!spirv.array<3 x f32, stride=16>", 48, 4, []),
        ("spirv", "!spirv.struct<(f32 [0], !spirv.rtarray<i64> [16])>", 16, 8, [0, 16]),
    ],
)
def test_layout(name, text, size, alignment, offsets):
    found = Chip(name).layout.of(type_from(text))
    assert (found.size, found.alignment, list(found.offsets)) == (size, alignment, offsets)


@pytest.mark.parametrize(
    "text", ["memref<4xf32>", '!llvm.struct<"s", opaque>', '!llvm.struct<"t", (struct<"t">)>']
)
def test_types_without_a_size(text):
    with pytest.raises(Invalid, match="has none"):
        Chip("sm_90").layout.size(type_from(text))
