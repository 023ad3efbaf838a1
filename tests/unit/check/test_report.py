"""What the person who reads a finding sees."""

import json
import pickle

import pytest

import barrierc

SOURCE = "def kernel(out):\n    out[0] = thread_id()\n"
MLIR = """llvm.func @k(%out: !llvm.ptr) attributes {nvvm.kernel} {
  %t = nvvm.read.ptx.sreg.tid.x : i32 loc(#store)
  llvm.store %t, %out : i32, !llvm.ptr loc(#store)
  llvm.return
}
#store = loc("sources/kernel.py":2:5)
"""
LLVM_IR = """define ptx_kernel void @k(ptr %out) !dbg !3 {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  store i32 %t, ptr %out, !dbg !4
  ret void
}
declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
!llvm.dbg.cu = !{!1}
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C, file: !2, emissionKind: LineTablesOnly)
!2 = !DIFile(filename: "kernel.py", directory: "sources")
!3 = distinct !DISubprogram(name: "k", file: !2, line: 1, spFlags: DISPFlagDefinition, unit: !1)
!4 = !DILocation(line: 2, column: 5, scope: !3)
"""
# A bulk store overwrites what was read, with no proxy fence between.
WARNS = """llvm.mlir.global internal @tile() {addr_space = 3 : i32} : !llvm.array<4 x i32>
llvm.func @k(%out: !llvm.ptr<1>) attributes {nvvm.kernel} {
  %size = llvm.mlir.constant(16 : i32) : i32
  %zeros = llvm.mlir.zero : vector<4xi32>
  %tile = llvm.mlir.addressof @tile : !llvm.ptr<3>
  llvm.store %zeros, %tile : vector<4xi32>, !llvm.ptr<3>
  nvvm.fence.proxy {kind = #nvvm.proxy_kind<async>}
  %old = llvm.load %out : !llvm.ptr<1> -> i32
  nvvm.cp.async.bulk.global.shared.cta %out, %tile, %size : !llvm.ptr<1>, !llvm.ptr<3>
  nvvm.cp.async.bulk.commit.group
  nvvm.cp.async.bulk.wait_group 0
  llvm.return
}"""


@pytest.mark.parametrize("text", [MLIR, LLVM_IR], ids=["mlir", "ll"])
def test_a_finding_shows_its_source_and_then_its_ir(barrierc_cli, tmp_path, text):
    without_file = barrierc_cli("check", "--block=2", stdin=text).stderr.splitlines()
    (tmp_path / "sources").mkdir()
    (tmp_path / "sources" / "kernel.py").write_text(SOURCE)
    lines = barrierc_cli("check", "--block=2", stdin=text).stderr.splitlines()
    assert lines[0].startswith("sources/kernel.py:2:5: error: race:")
    assert lines[1:3] == ["    out[0] = thread_id()", "    ^"]
    assert lines[lines.index("<stdin>:3:3: note: in the IR") + 1] == text.splitlines()[2]
    assert without_file == [each for each in lines if each not in lines[1:3]]

    report = json.loads(barrierc_cli("check", "--block=2", "--format=json", stdin=text).stdout)
    place = report["findings"][0]["locations"][0]
    assert (place["file"], place["line"], place["ir"]["line"]) == ("sources/kernel.py", 2, 3)


@pytest.mark.parametrize(
    ("where", "status"), [("2", 0), ("kernel.py:2", 0), ("3", 0), ("nel.py:2", 1), ("4", 1)]
)
def test_a_finding_is_accepted_by_either_line(barrierc_cli, where, status):
    assert barrierc_cli("check", "--block=2", f"--accept=race:{where}", stdin=MLIR).status == status


@pytest.mark.parametrize(
    ("flags", "status", "words"),
    [
        ([], 0, "warning: proxy-fence"),
        (["--warnings-as-errors"], 1, "error: proxy-fence"),
        (["--warnings-as-errors", "--accept=proxy-fence:9"], 0, "accepted: <stdin>:9:3"),
    ],
)
def test_warnings_as_errors(barrierc_cli, flags, status, words):
    done = barrierc_cli("check", "--block=1", *flags, stdin=WARNS)
    assert done.status == status
    assert words in done.stdout + done.stderr


def test_nothing_is_clean_past_an_accepted_deadlock():
    text = """llvm.func @k(%id: i32, %count: i32) attributes {nvvm.kernel} {
      nvvm.barrier id = %id number_of_threads = %count
      llvm.return
    }"""
    settings = {"arguments": [1, 64], "block": [32], "accept": ["deadlock:2"]}
    (report,) = barrierc.check_kernels(barrierc.parse(text), **settings)
    assert (report.verdict, [each.kind for each in report.accepted]) == ("incomplete", ["deadlock"])


def test_a_report_crosses_to_another_process():
    (report,) = barrierc.check_kernels(barrierc.parse_llvmir(LLVM_IR), block=[2])
    (finding,) = pickle.loads(pickle.dumps(report)).findings
    assert finding.as_json() == report.findings[0].as_json()
