"""The SPIR-V tables agree with Khronos's grammar, and every regular op survives a binary."""

import itertools
import json
from functools import cache
from pathlib import Path

import pytest

import barrierc
from barrierc.dialects.spirv import enumerants, opcodes, spirv
from barrierc.dialects.spirv.enums import EXTENSION, enum_of
from barrierc.dialects.spirv.instructions import IN_FUNCTION, IN_MODULE, Instruction
from barrierc.dialects.spirv.tables import Table
from barrierc.ir.constraints import OPTIONAL
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.signature import signature

HEADERS = Path("/usr/include/spirv/unified1")
needs_headers = pytest.mark.skipif(not HEADERS.is_dir(), reason="spirv-headers is not installed")

ENUMS = {
    "Capability": enumerants.CAPABILITY,
    "AddressingModel": enumerants.ADDRESSING_MODEL,
    "MemoryModel": enumerants.MEMORY_MODEL,
    "ExecutionModel": enumerants.EXECUTION_MODEL,
    "ExecutionMode": enumerants.EXECUTION_MODE,
    "StorageClass": enumerants.STORAGE_CLASS,
    "Decoration": enumerants.DECORATION,
    "BuiltIn": enumerants.BUILT_IN,
    "LinkageType": enumerants.LINKAGE_TYPE,
    "Scope": enumerants.SCOPE,
    "GroupOperation": enumerants.GROUP_OPERATION,
    "Dim": enumerants.DIM,
    "ImageFormat": enumerants.IMAGE_FORMAT,
    "FPRoundingMode": enumerants.FP_ROUNDING_MODE,
    "PackedVectorFormat": enumerants.PACKED_VECTOR_FORMAT,
    "MemorySemantics": enumerants.MEMORY_SEMANTICS,
    "MemoryAccess": enumerants.MEMORY_ACCESS,
    "ImageOperands": enumerants.IMAGE_OPERANDS,
    "FunctionControl": enumerants.FUNCTION_CONTROL,
    "SelectionControl": enumerants.SELECTION_CONTROL,
    "LoopControl": enumerants.LOOP_CONTROL,
    "FPFastMathMode": enumerants.FP_FAST_MATH_MODE,
}
# Younger than some releases of the grammar, or named otherwise in them.
MAY_BE_MISSING = ("KHR", "EXT", "ARM", "AMD", "INTEL", "ALTERA", "Weak")
# Those whose needs the grammar has changed between releases.
REVISED = {"ShaderClockKHR", "TensorsARM", "Dim2D", "FPFastMathMode", "AtomicStorageOps"}


@cache
def grammar(name):
    return json.loads((HEADERS / f"{name}.grammar.json").read_text())


def by_name(entries, key):
    return {name: each for each in entries for name in [each[key], *each.get("aliases", [])]}


def numbers_of(capabilities):
    """Numbers, because a capability may have several names."""
    known = by_name(enumerants_of("Capability"), "enumerant")
    ours = enumerants.CAPABILITY.numbers
    return {ours[name] if name in ours else known[name]["value"] for name in capabilities}


def enumerants_of(kind):
    return by_name(grammar("spirv.core")["operand_kinds"], "kind")[kind]["enumerants"]


def check_needs(name, needs, entry):
    """We accept no capability that the grammar does not, and want no later version."""
    if name in REVISED:
        return
    theirs = numbers_of(entry.get("capabilities", []))
    assert bool(needs.capabilities) == bool(theirs), name
    assert numbers_of(needs.capabilities) <= theirs, name
    version = entry.get("version", "1.0")
    brought = [enumerants.CAPABILITY.needs[each] for each in needs.capabilities]
    if version.startswith("1.") and "extensions" not in entry and needs.since is not None:
        assert needs.since <= int(version[2:]), name
        least = min([6 if each.since is None else each.since for each in brought], default=0)
        assert max(needs.since, least) >= int(version[2:]), name


@needs_headers
def test_opcodes_agree_with_the_grammar():
    entries = by_name(grammar("spirv.core")["instructions"], "opname")
    for table in (opcodes.OPCODES, Table(opcodes.UNMODELLED)):
        for name, number in table.numbers.items():
            entry = entries.get(f"Op{name}")
            if entry is None:
                assert name.endswith(MAY_BE_MISSING), name
                continue
            assert entry["opcode"] == number, name
            if table is opcodes.OPCODES:
                check_needs(name, table.needs[name], entry)


@needs_headers
def test_every_core_opcode_has_a_name():
    for entry in grammar("spirv.core")["instructions"]:
        if entry["opcode"] < 1000 and "ImageSparseSampleProj" not in entry["opname"]:
            assert opcodes.opcode_name(entry["opcode"]) == entry["opname"]


@needs_headers
@pytest.mark.parametrize(
    ("file", "table"), [("glsl.std.450", opcodes.GLSL), ("opencl.std.100", opcodes.OPENCL)]
)
def test_extended_sets_agree_with_the_grammar(file, table):
    entries = by_name(grammar(f"extinst.{file}")["instructions"], "opname")
    assert table.numbers == {name: entries[name]["opcode"] for name in table.numbers}


@needs_headers
@pytest.mark.parametrize("kind", ENUMS)
def test_enums_agree_with_the_grammar(kind):
    entries = by_name(enumerants_of(kind), "enumerant")
    for name, number in ENUMS[kind].numbers.items():
        entry = entries.get(name) or entries.get(name.removeprefix("Dim"))
        if entry is None:
            assert name.endswith(MAY_BE_MISSING), name
            continue
        assert int(str(entry["value"]), 0) == number, name
        check_needs(name, ENUMS[kind].needs[name], entry)


def test_needs_name_only_what_a_module_can_declare():
    for table in (opcodes.OPCODES, *ENUMS.values()):
        for needs in table.needs.values():
            assert set(needs.capabilities) <= enumerants.CAPABILITY.numbers.keys()
            assert set(needs.extensions) <= EXTENSION.cases.keys()


IMAGE = "!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, {}, Unknown>"
SAMPLES = """
    i32; f32; i1; i16; f16; vector<2xf32>; vector<4xf32>; vector<4xi32>; vector<2xi1>
    vector<2xi32>; f64; !spirv.struct<(f32, f32)>
    !spirv.ptr<i32, Workgroup>; !spirv.ptr<f32, Workgroup>; !spirv.ptr<i32, Generic>
    vector<2x!spirv.ptr<f32, Workgroup>>; !spirv.struct<(i32, i32)>; !spirv.struct<(f32, i32)>
    !spirv.matrix<2 x vector<2xf32>>; !spirv.named_barrier; !spirv.sampler
    !spirv.coopmatrix<8x8xf16, Subgroup, MatrixA>; !spirv.coopmatrix<8x8xf16, Subgroup, MatrixB>
    !spirv.coopmatrix<8x8xf16, Subgroup, MatrixAcc>
""".strip().replace("\n", ";")
SAMPLES += f";{IMAGE.format('NoSampler')};{IMAGE.format('NeedSampler')}"
SAMPLES += f";!spirv.sampled_image<{IMAGE.format('NeedSampler')}>"
CASES = {
    "execution_scope": "Subgroup",
    "memory_scope": "Workgroup",
    "format": "PackedVectorFormat4x8Bit",
    "image_operands": "Lod",
}
# These need an attribute or a neighbour that no table states. The lit tests have them.
IRREGULAR = """
    AccessChain CompositeConstruct CompositeExtract CompositeInsert VectorShuffle Variable Undef
    EXT.ConstantCompositeReplicate KHR.CooperativeMatrixLength GroupNonUniformBroadcast
    ArrayLength ConstantNull CopyObject ImageTexelPointer NonSemantic.DebugPrintf
"""
COVERED_OPS = sorted(
    name
    for name, definition in spirv.load_all().ops.items()
    if definition.find(Instruction)
    and not (definition.has(IN_MODULE) or definition.has(IN_FUNCTION))
    and name.removeprefix("spirv.") not in IRREGULAR.split()
)


@pytest.fixture(scope="module")
def sample_types():
    module = barrierc.parse(f"func.func private @f({SAMPLES.replace(';', ',')})")
    return module.regions[0].ops()[0].get("function_type").inputs


def valid_signatures(definition, sample_types):
    attributes = {
        name: enum.attribute(CASES.get(name, next(iter(enum.cases))))
        for name, kind in definition.attributes.items()
        if (enum := enum_of(kind)) and (kind.required or name == "format")
    }
    operands = [
        each
        for name, each in definition.operands.items()
        if each.arity != OPTIONAL
        and name != "indices"
        and (name != "operand_arguments" or "image_operands" in attributes)
    ]
    groups = [*operands, *definition.results.values()]
    for types in itertools.product(*[filter(each.accepts, sample_types) for each in groups]):
        split = list(types[: len(operands)]), list(types[len(operands) :])
        candidate = signature(definition, *split, attributes, {})
        try:
            for check in [
                *[each.verify for each in definition.traits],
                *definition.signature_checks,
            ]:
                check(candidate)
        except Invalid:
            continue
        yield candidate


@pytest.mark.parametrize("name", COVERED_OPS)
def test_op_survives_its_text_and_a_binary(name, sample_types):
    op = next(valid_signatures(spirv.ops[name], sample_types))
    names = [f"%a{at}" for at in range(len(op.operand_types))]
    parameters = ", ".join(f"{each}: {type}" for each, type in zip(names, op.operand_types))
    attributes = ", ".join(f"{key} = {value}" for key, value in op.properties.items())
    inputs, results = [", ".join(map(str, each)) for each in (op.operand_types, op.result_types)]
    module = barrierc.parse(f"""
        spirv.module Physical64 OpenCL requires #spirv.vce<v1.6, [Kernel], []> {{
          spirv.func @f({parameters}) "None" {{
            "{name}"({", ".join(names)}) {{{attributes}}} : ({inputs}) -> ({results})
            {"" if op.definition.is_terminator else "spirv.Return"}
          }}
        }}""")
    text = barrierc.to_text(module)
    assert f"{name} " in text.replace("\n", " ")
    assert barrierc.to_text(barrierc.parse(text)) == text
    binary = barrierc.to_spirv(module)
    assert barrierc.to_text(barrierc.from_spirv(binary)).split() == text.split()[2:-1]
