"""GLSL as glslang compiles it, run against NumPy and checked."""

import shutil
import subprocess

import numpy as np
import pytest

import barrierc

pytestmark = pytest.mark.skipif(not shutil.which("glslangValidator"), reason="needs glslang")

LANES, THREADS = 8, 16
T = np.arange(THREADS)
X = np.random.default_rng(0).integers(1, 1000, THREADS).astype(np.uint32)
BY_SUBGROUP = X.reshape(-1, LANES).astype(np.int64)
EXTENSIONS = [
    *[f"KHR_shader_subgroup_{each}" for each in ("arithmetic", "ballot", "clustered", "quad")],
    *[f"KHR_shader_subgroup_{each}" for each in ("shuffle", "shuffle_relative", "vote")],
    *["KHR_memory_scope_semantics", "EXT_buffer_reference", "EXT_null_initializer"],
    "EXT_debug_printf",
]


@pytest.fixture
def shader(tmp_path):
    """`t` is the thread and `x` its input. What is left in `y` is its output."""

    def compile(body, declarations=""):
        extensions = "".join(f"#extension GL_{each} : require\n" for each in EXTENSIONS)
        (tmp_path / "a.comp").write_text(f"""#version 460
            {extensions}
            layout(local_size_x = {THREADS}) in;
            layout(binding = 0) buffer In {{ uint xs[]; }};
            layout(binding = 1) buffer Out {{ uint ys[]; }};
            {declarations}
            void main() {{
                uint t = gl_LocalInvocationID.x, x = xs[t], y = 0;
                {body}
                ys[t] = y;
            }}""")
        command = ["glslangValidator", "-g", "--target-env", "vulkan1.3", "a.comp", "-o", "a.spv"]
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
        return barrierc.from_spirv((tmp_path / "a.spv").read_bytes())

    return compile


def outputs(module, more=None, **launch):
    ys = np.zeros(THREADS, np.uint32)
    bindings = {0: X.copy(), 1: ys, **(more or {})}
    barrierc.run(module, bindings=bindings, wave_size=LANES, grid=[1], **launch)
    return ys


def report(module, **launch):
    (only,) = barrierc.check_kernels(module, wave_size=LANES, grid=[1], **launch)
    return only


def each_lane(per_subgroup):
    return np.repeat(per_subgroup, LANES)


def collatz(x):
    return 0 if x == 1 else 1 + collatz(3 * x + 1 if x % 2 else x // 2)


ODD = BY_SUBGROUP % 2
VALUES = {
    "while (x != 1) { y++; if (x % 2 == 0) { x /= 2; continue; } x = 3 * x + 1; }": [
        collatz(int(x)) for x in X
    ],
    "for (uint i = 0; ; i++) { if (i == t) break; y += i; }": T * (T - 1) // 2,
    "switch (t % 4) { case 0: y = 1; case 1: y += 2; break; case 3: return; default: y = 9; }": (
        np.array([3, 2, 9, 0])[T % 4]
    ),
    "uvec3 v = uvec3(x, 1, 2); if (t > 3) v.y = 7; y = v.x + v.y;": X + np.where(T > 3, 7, 1),
    "uint a[4]; for (uint i = 0; i < 4; i++) a[i] = x * i; y = a[t % 4];": X * (T % 4),
    "bvec3 b = bvec3(true); b[t % 3] = false; y = uint(b.y);": T % 3 != 1,
    "y = xs.length();": THREADS,
    "y = subgroupAdd(x);": each_lane(BY_SUBGROUP.sum(1)),
    "y = subgroupInclusiveMax(x);": np.maximum.accumulate(BY_SUBGROUP, 1),
    "if (t % 2 == 1) y = subgroupExclusiveAdd(t);": (T % 2)
    * (T % LANES // 2)
    * (T // LANES * LANES + T % LANES // 2),
    "y = subgroupClusteredAdd(x, 4);": np.repeat(X.reshape(-1, 4).sum(1), 4),
    "y = subgroupBallot(x % 2 == 1).x;": each_lane((ODD << np.arange(LANES)).sum(1)),
    "y = subgroupBallotExclusiveBitCount(subgroupBallot(x % 2 == 1));": ODD.cumsum(1) - ODD,
    "y = subgroupBallotFindMSB(uvec4(t + 1, 1, 0, 0));": np.log2((T + 1) % 256).astype(int),
    "y = uint(subgroupInverseBallot(uvec4(5, 0, 0, 0)));": np.isin(T % LANES, (0, 2)),
    "y = uint(subgroupAllEqual(t / 12)) + 2 * uint(subgroupAny(t == 9));": each_lane([1, 2]),
    "if (t % 8 > 2) y = subgroupBroadcastFirst(t) + uint(subgroupElect());": np.where(
        T % 8 > 2, T // 8 * 8 + 3 + (T % 8 == 3), 0
    ),
    "y = subgroupShuffleXor(x, 5);": X[T ^ 5],
    "y = subgroupShuffleUp(x, 2); if (t % 8 < 2) y = 0;": np.where(T % 8 < 2, 0, X[T - 2]),
    "y = subgroupQuadBroadcast(x, 2) + subgroupQuadSwapVertical(x);": X[T & ~3 | 2] + X[T ^ 2],
    "y = gl_SubgroupLtMask.x;": (1 << T % LANES) - 1,
    "y = packUnorm4x8(vec4(0, 2, 0.2, -1));": 0x0033FF00,
    "y = packSnorm2x16(unpackSnorm2x16(x | 0x90000000u));": X | 0x90000000,
    "y = packHalf2x16(vec2(1, -2));": 0xC0003C00,
    "float whole; y = uint(8 * modf(t / 4.0, whole)) + uint(whole);": T % 4 * 2 + T // 4,
    "y = uint((mat2(1, 2, 3, t) * vec2(x, 1)).y);": 2 * X + T,
    "y = uint((vec2(x, 1) * mat2(1, 2, 3, t)).y);": 3 * X + T,
    "y = uint((mat2(1, 2, 3, 4) * transpose(mat2(t, 0, 1, 1)))[0][1]);": 2 * T + 4,
    "mat2 m = mat2(2, 0, t, 4); y = uint(round(determinant(m) - 8 * inverse(m)[1][0]));": 8 + T,
}


@pytest.mark.parametrize("body", VALUES)
def test_values(shader, body):
    assert np.array_equal(outputs(shader(body)), np.resize(VALUES[body], THREADS))


def test_a_block_lies_as_its_decorations_say(shader):
    block = "layout(binding = 2) uniform U { float a[2]; layout(row_major) mat3x2 m; };"
    words = np.arange(16, dtype=np.float32)
    module = shader("mat3x2 whole = m; y = uint(a[t % 2] + m[t % 3].y + whole[2][0]);", block)
    assert np.array_equal(outputs(module, {2: words}), T % 2 * 4 + 12 + T % 3 + 10)


def test_push_constants_go_to_the_scalars_in_turn(shader):
    declarations = """
        layout(buffer_reference) buffer Far { uint far[]; };
        layout(push_constant) uniform P { float scale; ivec2 shift; Far table; };"""
    module = shader("y = uint(scale * t) + shift.y; table.far[t] = x;", declarations)
    table = np.zeros(THREADS, np.uint32)
    assert np.array_equal(outputs(module, push_constants=[2.5, 0, 7, table]), T * 5 // 2 + 7)
    assert np.array_equal(table, X)


def test_a_shader_prints_vectors(shader):
    module = shader('if (t == 3) debugPrintfEXT("%u: %.1v2f", t, vec2(t, 0.5));')
    bindings = {0: X.copy(), 1: X.copy()}
    assert barrierc.run(module, bindings=bindings, grid=[1]) == "3: 3.0, 0.5"


def test_an_image_has_the_shape_of_its_array(shader):
    declarations = """
        layout(binding = 2, rgba8) uniform image2D source;
        layout(binding = 3, r32f) uniform image2D target;"""
    body = """
        imageStore(target, ivec2(t, 1), imageLoad(source, ivec2(int(t) - 1, 0)).gggg);
        y = imageSize(source).x;"""
    source = np.arange(2 * 12 * 4, dtype=np.uint8).reshape(2, 12, 4)
    target = np.ones((2, 14), np.float32)
    assert (outputs(shader(body, declarations), {2: source, 3: target}) == 12).all()
    assert np.allclose(target, [[1] * 14, [0, *source[0, :, 1] / 255, 0]])


SHARED = "shared uint s[16];"
IMAGE = "layout(binding = 2, r32ui) coherent uniform uimage2D image;"
THROUGH_IMAGE = "imageStore(image, ivec2(t), uvec4(x)); {} y = imageLoad(image, ivec2(t ^ 9)).x;"
THROUGH_FLAG = """
    if (t == 0) s[0] = 0;
    barrier();
    if (t == 0) {{
        xs[20] = 1;
        memoryBarrier(gl_ScopeWorkgroup, {0}, gl_SemanticsRelease);
        atomicExchange(s[0], 1);
    }} else if (t == 8) {{
        while (atomicOr(s[0], 0) == 0) {{}}
        memoryBarrier(gl_ScopeWorkgroup, {0}, gl_SemanticsAcquire);
        y = xs[20];
    }}"""
BUFFERS = "gl_StorageSemanticsBuffer"
VERDICTS = [
    ("s[t] = x; barrier(); y = s[t ^ 9];", SHARED, ""),
    ("s[t] = x; subgroupBarrier(); y = s[t ^ 1];", SHARED, ""),
    ("s[t] = x; subgroupBarrier(); y = s[t ^ 9];", SHARED, "race"),
    ("s[t] = x; y = subgroupAdd(x) + s[t ^ 1];", SHARED, "race"),
    ("xs[t] = t; barrier(); y = xs[t ^ 9];", "", "race"),
    ("xs[t] = t; memoryBarrierBuffer(); barrier(); y = xs[t ^ 9];", "", ""),
    (THROUGH_IMAGE.format("barrier();"), IMAGE, "race"),
    (THROUGH_IMAGE.format("memoryBarrierImage(); barrier();"), IMAGE, ""),
    (THROUGH_FLAG.format(BUFFERS), SHARED, "race"),
    (THROUGH_FLAG.format(f"{BUFFERS} | gl_StorageSemanticsShared"), SHARED, ""),
    ("y = s[t];", SHARED, "uninitialized"),
    ("y = s[t];", "shared uint s[16] = {};", ""),
    ("s[t] = 0; barrier(); atomicAdd(s[int(x & 15)], 1);", SHARED, ""),
    (
        "s[t] = x;",
        "layout(constant_id = 0) const uint N = 4; shared uint s[2 * N];",
        "out-of-bounds",
    ),
    ("s[t] = 0; barrier(); atomicAdd(s[bitfieldExtract(x, 9, 4)], 1);", SHARED, ""),
    ("s[t] = 0; barrier(); y = s[clamp(int(x), 0, 15)] + s[clamp(x, 1, 15)];", SHARED, ""),
    ("bool odd = x % 2 == 1; if (odd && t == 0) s[0] = x;", SHARED, ""),
    (
        "if (t == 0) f = 0; memoryBarrierBuffer(); barrier();"
        "if (t == 0) f = 1; if (t == 8) while (f == 0) {}",
        "layout(binding = 2) volatile buffer Flag { uint f; };",
        "",
    ),
    ("if (x == 77777 && gl_LocalInvocationID.x == 0) s[0] = t;", SHARED, ""),
    ("if (t < 8) barrier();", "", "divergence"),
]


@pytest.mark.parametrize(("body", "declarations", "kind"), VERDICTS)
def test_verdicts(shader, body, declarations, kind):
    found = report(shader(body, declarations))
    assert found.verdict == ("faulty" if kind else "clean")
    assert [each.kind for each in found.findings] == [kind] * bool(kind)


def test_a_finding_has_its_line_of_glsl(shader, tmp_path):
    (finding,) = report(shader("ys[0] = t + 1; return;")).findings
    lines = (tmp_path / "a.comp").read_text().splitlines()
    assert "ys[0] = t + 1" in lines[finding.places[0].line - 1]


def test_another_size_of_workgroup_needs_other_specialization_constants(shader):
    module = shader("y = gl_WorkGroupSize.y;", "layout(local_size_y_id = 0) in;")
    assert report(module).verdict == "clean"
    (gap,) = report(module, block=[THREADS, 2]).gaps
    assert "16x1x1, and not 16x2x1" in gap.message


SPECIALIZED = """layout(constant_id = 1) const uint N = 2;
    layout(constant_id = 2) const bool NEGATES = false;
    layout(constant_id = 7) const float SCALE = 1.0;
    struct Tile { uint words[N * 2]; };
    shared Tile tile;"""
REVERSAL = """tile.words[t] = x; barrier();
    y = tile.words[2 * N - 1 - t] * uint(SCALE);
    if (NEGATES) y = ~y;"""


def test_specialization_sets_values_and_sizes(shader):
    module = shader(REVERSAL, SPECIALIZED)
    before = barrierc.to_text(module)
    found = outputs(module, specialization={1: THREADS // 2, 2: True, 7: 3})
    assert np.array_equal(found, ~(X[::-1] * 3))
    assert barrierc.check_kernels(module, specialization={1: THREADS // 2})[0].verdict == "clean"
    assert barrierc.check_kernels(module)[0].findings[0].kind == "out-of-bounds"
    assert barrierc.to_text(module) == before


def test_specialization_sets_the_workgroup(shader):
    module = shader("y = gl_WorkGroupSize.x;", "layout(local_size_x_id = 0) in;")
    assert outputs(module, specialization={0: 5}).tolist() == [5] * 5 + [0] * (THREADS - 5)


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({3: 1}, "no specialization constant with the id 3"),
        ({1: 0.5}, r"specialization\[1\] \(@N\) has type i32, and cannot be 0.5"),
        ({2: 2}, "has type i1, and cannot be 2"),
        ({1: 0}, "has a type of size @.*, which is 0"),
        ({"N": 1}, "must be a constant's id"),
    ],
)
def test_a_specialization_that_does_not_fit_is_refused(shader, given, words):
    with pytest.raises(ValueError, match=words):
        barrierc.check_kernels(shader(REVERSAL, SPECIALIZED), specialization=given)


def test_a_push_constant_beyond_any_float_is_refused(shader):
    module = shader("y = uint(f);", "layout(push_constant) uniform Push { float f; };")
    with pytest.raises(barrierc.DiagnosticError, match="but the kernel takes an f32"):
        outputs(module, push_constants=[10**400])
