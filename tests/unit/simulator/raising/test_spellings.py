"""Which ops each spelling becomes, what stays as it is, and that damaged assembly does no harm."""

import re
from contextlib import suppress

import pytest
from corpus import parse, valid_chunks, wrong_use_lists
from damage import WORD, reworded
from fuzzing import Fuzzer
from simulator.raising.test_ptx_values import CASES

import barrierc
from barrierc.simulator.raising import raise_ops, why_unraised

TYPES = {"r": "i32", "l": "i64", "h": "i16", "f": "f32", "b": "i1", "s": "i32", "v": "i32"}


def in_function(statement, inputs, outputs):
    """`statement` has {} for its operands. An opaque op keeps its result."""
    names = [f"%a{at}" for at in range(len(inputs))]
    arguments = ", ".join(f"{name}: {type}" for name, type in zip(names, inputs, strict=True))
    type = f"!llvm.struct<({', '.join(outputs)})>" if len(outputs) > 1 else "".join(outputs)
    line = f"{statement.replace('{}', ', '.join(names))} : ({', '.join(inputs)}) -> ({type})"
    body = f'%r = {line}\n"test.use"(%r) : ({type}) -> ()' if outputs else line
    return f"llvm.func @f({arguments}) {{\n{body}\nllvm.return\n}}"


def assembly(text, constraints):
    """`constraints` has a letter for each output, a colon, and a letter or tie for each input."""
    outputs, _, inputs = constraints.rpartition(":")
    listed = ",".join([*[f"={each}" for each in outputs], *inputs])
    types = [TYPES[outputs[int(each)] if each.isdigit() else each] for each in inputs]
    statement = f'llvm.inline_asm "{text}", "{listed}" {{}}'
    return parse(in_function(statement, types, [TYPES[each] for each in outputs]))


def assert_raises_to(module, expected):
    """`expected` has pieces of the raised text in order, with `...` between them."""
    before = barrierc.to_text(module)
    raised = raise_ops(module)
    assert barrierc.to_text(module) == before
    assert not [why for op in raised.walk() if (why := why_unraised(op))]
    barrierc.verify(raised)
    assert not wrong_use_lists(raised)
    text = barrierc.to_text(raised)
    assert re.search(".*".join(map(re.escape, expected.split(" ... "))), text, re.DOTALL), text


WGMMA = "wgmma.mma_async.sync.aligned.m64n8k16.f16.f16.f16 {$0, $1}"
TMA = "cp.async.bulk.tensor.2d"
BY_BARRIER = "mbarrier::complete_tx::bytes"
SPIN = (
    "{ .reg .pred done; again: mbarrier.try_wait.parity.acquire.cluster.shared::cta.b64 done, "
    "[$0], $1; @!done bra.uni again; }"
)

# fmt: off
ASSEMBLY = [
    ("ld.acquire.gpu.global.u32 $0, [$1+4];", "r:l",
     'inttoptr ... ptr<1> ... getelementptr ... llvm.load ... syncscope("device") acquire'),
    ("ld.volatile.shared.v2.u32 {$0, $1}, [$2];", "rr:r",
     "i32 to !llvm.ptr<3> ... llvm.load volatile ... alignment = 8 ... vector<2xi32>"),
    ("ld.global.L1::evict_last.s8 $0, [$1];", "r:l", "llvm.load ... llvm.sext"),
    ("mov.u32 $0, 7; @$2 ld.global.b32 {$0}, [$1];", "r:lb", "scf.if ... llvm.load ... else"),
    ("st.release.sys.global.v2.b32 [$0], {$1, $2};", "lrr", "atomic release ... atomic release"),
    ("atom.global.acq_rel.cta.cas.b32 $0, [$1], $2, $3;", "r:lrr",
     'llvm.cmpxchg ... syncscope("block") acq_rel acquire'),
    ("red.global.max.u32 [$0], $1;", "lr", 'atomicrmw umax ... syncscope("device") monotonic'),
    ("fence.sc.cluster; membar.gl;", "", 'syncscope("cluster") seq_cst ... memory.barrier <gpu>'),
    ("barrier.sync $0, 64; bar.arrive 1, 64;", "r", "aligned = false ... nvvm.barrier.arrive"),
    ("bar.red.popc.u32 $0, 1, 64, !$1;", "r:b", "llvm.xor ... ptx.barrier.reduction"),
    ("barrier.cluster.arrive.relaxed.aligned;", "", "nvvm.cluster.arrive.relaxed"),
    (SPIN, "rr", "scf.execute_region ... ^bb1: ... mbarrier.try_wait ... cluster ... cond_br"),
    ("mbarrier.arrive.expect_tx.relaxed.cluster.shared::cluster.b64 _, [$0], 8;", "r",
     "ptr<7> ... nvvm.mbarrier.arrive.expect_tx ... relaxed = true"),
    ("cp.async.ca.shared.global [$0], [$1], 8, $2; cp.async.wait_all;", "rlb",
     "llvm.select ... cp.async.shared.global ... commit.group ... wait.group 0"),
    (f"{TMA}.shared::cluster.global.{BY_BARRIER}.multicast::cluster [$0],[$1,{{1,2}}],[$2],$3;",
     "rlrh", "tensor.shared.cluster.global ... multicast_mask"),
    ("cp.reduce.async.bulk.tensor.1d.global.shared::cta.add.tile.bulk_group [$0, {4}], [$1];", "lr",
     "nvvm.cp.async.bulk.tensor.reduce ... add"),
    ("cp.reduce.async.bulk.global.shared::cta.bulk_group.add.f32 [$0], [$1], 16;", "lr",
     "ptx.cp.reduce.async.bulk"),
    (f"st.async.weak.shared::cluster.{BY_BARRIER}.b32 [$0], $1, [$2];", "rrr", "ptx.st.async"),
    ("tensormap.replace.tile.swizzle_mode.global.b1024.b32 [$0], 3;", "l", "b128"),
    ("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {$0, $1}, [$2];", "rr:r", "ldmatrix ... col"),
    ("mma.sync.aligned.m8n8k16.row.col.satfinite.s32.s8.u8.s32 {$0, $1}, {$4}, {$5}, {$2, $3};",
     "rr:01rr", "nvvm.mma.sync ... satfinite"),
    (f"{{ .reg .pred p; setp.ne.b32 p, 0, 0; {WGMMA}, $4, $5, p, 1, -1, 1, 0; }}", "rr:01ll",
     "nvvm.wgmma.mma_async ... <zero> ... <one>, <col> ... <neg>, <col>"),
    (f"{WGMMA}, {{$4, $4, $4, $4}}, $5, $6, 1, 1, 1;", "rr:01rlb", "ptx.wgmma.mma_async"),
    ("tcgen05.ld.sync.aligned.16x128b.x1.pack::16b.b32 {$0, $1}, [$2];", "rr:r",
     "ptr<6> ... nvvm.tcgen05.ld ... pack ... vector<2xi32>"),
    ("tcgen05.mma.cta_group::2.kind::mxf4.block_scale.scale_vec::2X [$0],$1,$1,$0,[$0],[$0],$2;",
     "rlb", "nvvm.tcgen05.mma.block_scale ... block32 ... cta_2"),
    ("shfl.sync.up.b32 $0|$1, $2, 1, 0, -1;", "rb:r", "nvvm.shfl.sync ... up ... is_valid"),
    ("redux.sync.min.u32 $0, $1, -1;", "r:r", "nvvm.redux.sync ... umin"),
    ("elect.sync _|$0, -1;", "b:", "nvvm.elect.sync"),
    ("mapa.shared::cluster.u32 $0, $1, $2;", "r:rr", "nvvm.mapa ... ptr<7> to i32"),
    ("mov.u32 $0, %cluster_ctarank;", "r:", "nvvm.read.ptx.sreg.cluster.ctarank"),
    ("mul.rz.ftz.f32 $0, $1, $1;", "f:f", "flush_denormals ... toward_zero ... flush_denormals"),
    ("cvt.rz.f16.f32 $0, $1;", "h:f", "arith.truncf ... toward_zero"),
    ("cvt.rn.satfinite.relu.e4m3x2.f32 $0, $1, $2;", "h:ff", "f32x2.to.f8x2 ... relu ... f8E4M3FN"),
    ("set.eq.f16x2.f16x2 $0, $1, $2;", "r:rr", 'llvm.fcmp "oeq" ... vector<2xf16>'),
    ("", "s:0", '"test.use"(%arg0)'),
    (r";;;WARNING\ns_waitcnt vmcnt(2) & lgkmcnt(0)\ns_barrier", "",
     "amdgcn.s.waitcnt ... lgkmcnt = 0 ... vmcnt = 2 ... rocdl.s.barrier"),
    (r"s_wait_dscnt 0x0\ns_barrier_signal -1\ns_barrier_wait -1", "",
     "rocdl.s.wait.dscnt 0 ... rocdl.s.barrier.signal id = -1 ... rocdl.s.barrier.wait id = -1"),
    ("s_waitcnt_vscnt null, 0x1", "", "vscnt = 1"),
]

CALLS = [
    ("llvm.nvvm.fabs.ftz.f32", "f32", "f32", "arith.flush_denormals ... llvm.intr.fabs"),
    ("llvm.nvvm.mulhi.ui", "i32 i32", "i32", "arith.mului_extended"),
    ("llvm.nvvm.isspacep.shared", "!llvm.ptr", "i1", "ptx.isspacep ... space = 3"),
    ("llvm.nvvm.elect.sync", "i32", "i32 i1", "nvvm.elect.sync ... ballot ... cttz"),
    ("llvm.nvvm.barrier.cta.red.or.aligned.all", "i32 i1", "i1", "nvvm.barrier.reduction"),
    ("llvm.amdgcn.ds.permute", "i32 i32", "i32", "amdgcn.ds.permute"),
    ("llvm.ldexp", "vector<2xf32> vector<2xi32>", "vector<2xf32>", "intr.ldexp ... intr.ldexp"),
    ("llvm.smax.i32", "i32 i32", "i32", "llvm.intr.smax"),
    ("llvm.maximumnum.f32", "f32 f32", "f32", '"uno" ... llvm.intr.maximum'),
    ("__nv_tanhf", "f32", "f32", "math.tanh"),
    ("__nv_fast_powf", "f32 f32", "f32", "math.powf"),
    ("__nv_isnand", "f64", "i32", "math.isnan ... llvm.zext"),
    ("__nv_sincosf", "f32 !llvm.ptr !llvm.ptr", "", "math.sincos ... llvm.store ... llvm.store"),
    ("__nv_fadd_rd", "f32 f32", "f32", "arith.addf ... downward"),
    ("__ocml_exp_f32", "f32", "f32", "math.exp"),
    ("__ocml_fmod_f16", "f16 f16", "f16", "arith.remf"),
]

UNRAISED = [
    ("ld.global.frobnicate.b32 $0, [$1];", "r:l", "the modifier '.frobnicate' is not understood"),
    ("ld.acquire.global.b32 $0, [$1];", "r:l", "one of the modifiers 'cta cluster gpu sys'"),
    ("mov.b32 $0, 1; tex.1d.v4.f32.s32 $0;", "r:", "the instruction 'tex.1d.v4.f32.s32' is not"),
    ("addc.u32 $0, $1, $1;", "r:r", "the carry comes from outside"),
    ("mov.b32 $0, elsewhere;", "r:", "'elsewhere' is no register"),
    ("bra elsewhere;", "", "a label that it does not define"),
    ("cp.async.wait_group $0;", "r", "must be a 32-bit constant"),
    ("{ bar.sync 0;", "", "in the PTX, at its end"),
    ("{" * 2000, "", "nesting is deeper"),
    (".reg .b32 r<60000>; .reg .b32 s<60000>;", "", "at most 65536 registers in all"),
    ("v_add_f32 $0, $1, $1", "v:v", "the instruction 'v_add_f32' is not known"),
]
# fmt: on


@pytest.mark.parametrize(("text", "constraints", "expected"), ASSEMBLY)
def test_assembly(text, constraints, expected):
    assert_raises_to(assembly(text, constraints), expected)


@pytest.mark.parametrize(("name", "inputs", "outputs", "expected"), CALLS)
def test_calls(name, inputs, outputs, expected):
    text = in_function(f"llvm.call @{name}({{}})", inputs.split(), outputs.split())
    type = re.search(r"\) : (\(.*\)) -> \((.*)\)\n", text)
    declaration = f"llvm.func @{name}{type[1]}{type[2] and ' -> '}{type[2]}"
    assert_raises_to(parse(f"{declaration}\n{text}"), expected)


@pytest.mark.parametrize(("text", "constraints", "reason"), UNRAISED, ids=range(len(UNRAISED)))
def test_what_is_not_understood_stays(text, constraints, reason):
    module = assembly(text, constraints)
    assert raise_ops(module) is module
    assert reason in "".join(map(why_unraised, module.walk()))


def test_each_op_has_its_own_immediates_and_location():
    module = parse("""llvm.func @f() {
      %one = llvm.mlir.constant(1 : i32) : i32
      %two = llvm.add %one, %one : i32
      llvm.inline_asm "cp.async.wait_group $0;", "n" %one : (i32) -> ()
      llvm.inline_asm "cp.async.wait_group $0;", "n" %two : (i32) -> ()
      llvm.return
    }""")
    waits = [op for op in raise_ops(module).walk() if op.name == "nvvm.cp.async.wait.group"]
    assert [(op.get("n"), op.location.file_position().line) for op in waits] == [(1, 4), (2, 5)]


def test_inline_ptx_updates_its_operands():
    module = parse("""llvm.func @f(%x: i32, %p: i1) -> i32 {
      nvvm.inline_ptx "add.s32 {$rw0}, {$rw0}, 1;" rw(%x : i32), predicate = %p
      llvm.return %x : i32
    }""")
    assert_raises_to(module, "%1 = scf.if %arg1 ... llvm.add %arg0 ... llvm.return %1")


def test_the_arguments_of_llvm_22_are_upgraded():
    module = parse("""llvm.func @f(%a: vector<16xf16>, %c: vector<8xf32>, %w: vector<4xi32>) {
      %no = llvm.mlir.constant(false) : i1
      %mode = llvm.mlir.constant(0 : i16) : i16
      %policy = llvm.mlir.constant(0 : i32) : i32
      %sizes = llvm.mlir.poison : vector<8xi32>
      %d = llvm.call_intrinsic "llvm.amdgcn.wmma.f32.16x16x32.f16"(
          %no, %a, %no, %a, %mode, %c, %no, %no)
          : (i1, vector<16xf16>, i1, vector<16xf16>, i16, vector<8xf32>, i1, i1) -> vector<8xf32>
      "test.use"(%d) : (vector<8xf32>) -> ()
      llvm.call_intrinsic "llvm.amdgcn.tensor.load.to.lds.d2"(%w, %sizes, %policy)
          : (vector<4xi32>, vector<8xi32>, i32) -> ()
      llvm.return
    }""")
    assert_raises_to(module, "16x16x32.f16 %arg0, %arg0, %arg1 ... zero ... tensor.load.to.lds")


def test_what_our_own_lowering_writes_is_raised():
    reasons = []
    for chunk in valid_chunks():
        if "convert-nvvm-to-llvm" in chunk.run_lines:
            module = parse(chunk.text)
            for function in module.regions[0].ops():
                if any(op.name == "nvvm.inline_ptx" for op in function.walk()):
                    function.erase()  # its text is the test's, not the lowering's
            with suppress(barrierc.DiagnosticError):
                barrierc.run_passes(module, "convert-nvvm-to-llvm")
                reasons += [why_unraised(op) for op in module.walk() if "asm" in op.name]
    assert set(reasons) == {""}


@pytest.mark.parametrize(("question", "answer"), [("FTZ", 1), ("PREC_DIV", 0), ("ARCH", 890)])
def test_libdevice_learns_how_it_is_compiled(question, answer):
    module = parse(f"""gpu.module @m [#nvvm.target<chip = "sm_89">] {{
      llvm.module_flags [#llvm.mlir.module_flag<override, "nvvm-reflect-ftz", 1 : i32>]
      llvm.mlir.global constant @name("__CUDA_{question}\\00")
      llvm.func @__nvvm_reflect(!llvm.ptr) -> i32
      llvm.func @f() -> i32 {{
        %name = llvm.mlir.addressof @name : !llvm.ptr
        %r = llvm.call @__nvvm_reflect(%name) : (!llvm.ptr) -> i32
        llvm.return %r : i32
      }}
    }}""")
    assert_raises_to(module, f"%1 = llvm.mlir.constant({answer} : i32) ... llvm.return %1")


def test_a_function_with_a_body_is_no_library_call():
    module = parse("""llvm.func @__nv_sinf(%x: f32) -> f32 {
      %r = llvm.call @__nv_sinf(%x) : (f32) -> f32
      llvm.return %r : f32
    }""")
    assert raise_ops(module) is module


def test_files_cannot_name_internal_ops():
    raise_ops(assembly("activemask.b32 $0;", "r:"))
    with pytest.raises(barrierc.DiagnosticError, match="unregistered"):
        barrierc.parse('%mask = "ptx.activemask"() : () -> i32')


def mutants(chance):
    seeds = [(text, constraints) for text, constraints, _ in ASSEMBLY if "\\" not in text]
    arithmetic = [(" ".join(text.split()), "r:" + "r" * len(inputs)) for text, inputs, _ in CASES]
    words = [each for text, _ in seeds + arithmetic for each in WORD.findall(text)]
    words += "pred b128 f64 f16x2 s8 v4 bra _ 0f7FC00000 1.5 4294967296 set mul cvt min".split()
    while True:
        text, constraints = chance.choice(chance.choice([seeds, arithmetic]))
        for _ in range(chance.randint(1, 2)):
            text = reworded(text, words, chance)
        if chance.random() < 0.1:
            constraints = constraints.replace(chance.choice("rlhfb"), chance.choice("rlhfb"), 1)
        yield text, constraints


def exercise(text, constraints):
    """Gives whether the text is raised. If so, it is checked too."""
    module = assembly(text, constraints)
    raised = raise_ops(module)
    barrierc.verify(raised)
    if raised is not module:
        barrierc.check_kernels(module, block=[128], target="sm_100a", max_steps=100_000)
    return raised is not module


PTX = Fuzzer(mutants, exercise)


def test_mutated_assembly_is_raised_validly_or_not_at_all():
    assert set(PTX.short_run(1000)) == {False, True}
