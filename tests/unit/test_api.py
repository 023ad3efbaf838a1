"""The Python API, and the examples of docs/api.md."""

import pickle
import re
import subprocess
import sys

import pytest
from corpus import ROOT
from programs import ENVIRONMENT

import barrierc

SUM = """
func.func @sum() -> i32 {
  %one = arith.constant 1 : i32
  %two = arith.addi %one, %one : i32
  return %two : i32
}
"""


def test_every_public_name_exists():
    assert all(getattr(barrierc, name) for name in barrierc.__all__)
    assert set(barrierc.__all__) <= set(dir(barrierc))
    assert not hasattr(barrierc, "Location")


@pytest.mark.parametrize(
    "spelling", ["canonicalize", "--canonicalize=top-down=0", "builtin.module(canonicalize)"]
)
def test_run_passes(spelling):
    module = barrierc.parse(SUM)
    barrierc.run_passes(module, spelling)
    assert "arith.constant 2 : i32" in barrierc.to_text(module)


def test_an_unknown_pass_is_found_before_any_runs():
    module = barrierc.parse(SUM)
    with pytest.raises(barrierc.PipelineError):
        barrierc.run_passes(module, "canonicalize", "no-such-pass")
    assert "arith.addi" in barrierc.to_text(module)


def test_each_pipeline_must_suit_the_op():
    with pytest.raises(barrierc.DiagnosticError, match=r"can't run 'func\.func' pass manager"):
        barrierc.run_passes(barrierc.parse(SUM), "func.func(cse)", "builtin.module(cse)")


def test_text_is_read_as_a_file_would_be():
    untidy = "\ufeff" + SUM.replace("\n", "\r\n")
    assert barrierc.to_text(barrierc.parse(untidy)) == barrierc.to_text(barrierc.parse(SUM))
    with pytest.raises(barrierc.DiagnosticError, match="the input is LLVM IR"):
        barrierc.parse("define void @f() {")


def test_check_kernels():
    kernel = (ROOT / "examples" / "reduction.mlir").read_text()

    def verdicts(text, **settings):
        return [each.verdict for each in barrierc.check_kernels(barrierc.parse(text), **settings)]

    assert verdicts(kernel) == ["clean"]
    assert verdicts(kernel.replace("gpu.barrier", "//")) == ["faulty"]
    assert verdicts(kernel, max_steps=5) == ["incomplete"]
    with pytest.raises(ValueError, match="unknown target"):
        verdicts(kernel, target="sm_1")


def test_spirv_goes_to_a_binary_and_back():
    text = "spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {\n}\n"
    binary = barrierc.to_spirv(barrierc.parse(text))
    assert barrierc.to_text(barrierc.from_spirv(binary)) == text


def test_importing_it_leaves_ctrl_c_alone():
    script = """
import signal
before = signal.getsignal(signal.SIGINT)
import barrierc, barrierc.__main__
barrierc.parse("")
assert signal.getsignal(signal.SIGINT) is before
"""
    assert subprocess.run([sys.executable, "-P", "-c", script], env=ENVIRONMENT).returncode == 0


def test_parse_file_verifies_and_names_the_file(tmp_path):
    path = tmp_path / "sum.mlir"
    path.write_text(SUM.replace("-> i32", "-> i64"), encoding="utf-8-sig", newline="\r\n")
    with pytest.raises(barrierc.DiagnosticError) as refusal:
        barrierc.parse_file(path)
    assert str(refusal.value.diagnostics[0]).startswith(f"{path}:5:3: error: ")


def test_the_manual(capsys):
    """Each example prints the text that follows it."""
    manual = (ROOT / "docs" / "api.md").read_text()
    examples = re.findall(r"```python\n(.*?)```\s*```text\n(.*?)```", manual, re.DOTALL)
    assert len(examples) == manual.count("```python") > 0
    names = {}
    for code, printed in examples:
        exec(code, names)
        assert capsys.readouterr().out.strip() == printed.strip()


def test_an_error_can_travel_between_processes():
    with pytest.raises(barrierc.DiagnosticError) as raised:
        barrierc.parse("%a = ub.poison : i1\n%a = ub.poison : i1", "twice.mlir")
    (copy,) = pickle.loads(pickle.dumps(raised.value)).diagnostics
    assert str(copy) == "twice.mlir:2:1: error: redefinition of SSA value '%a'"
    assert [str(each) for each in copy.notes] == ["twice.mlir:1:6: note: previously defined here"]


def test_a_value_named_after_an_odd_symbol_reads_back():
    text = """spirv.module Logical GLSL450 {
      spirv.GlobalVariable @"@" : !spirv.ptr<f32, Input>
      spirv.func @f() "None" {
        %0 = spirv.mlir.addressof @"@" : !spirv.ptr<f32, Input>
        spirv.Return
      }
    }"""
    printed = barrierc.to_text(barrierc.parse(text))
    assert "%_40_addr = " in printed
    assert barrierc.to_text(barrierc.parse(printed)) == printed
