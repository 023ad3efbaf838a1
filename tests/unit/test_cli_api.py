"""The Python API, and the examples of docs/api.md."""

import re
from pathlib import Path

import pytest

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
    assert not hasattr(barrierc, "Location")


@pytest.mark.parametrize(
    "spelling", ["canonicalize", "--canonicalize=top-down=0", "builtin.module(canonicalize)"]
)
def test_run_passes(spelling):
    module = barrierc.parse(SUM)
    barrierc.run_passes(module, spelling)
    assert "arith.constant 2 : i32" in barrierc.to_text(module)


def test_an_unknown_pass():
    with pytest.raises(barrierc.PipelineError):
        barrierc.run_passes(barrierc.parse(SUM), "no-such-pass")


def test_parse_file_verifies_and_names_the_file(tmp_path):
    path = tmp_path / "sum.mlir"
    path.write_text(SUM.replace("-> i32", "-> i64"), encoding="utf-8-sig", newline="\r\n")
    with pytest.raises(barrierc.DiagnosticError) as refusal:
        barrierc.parse_file(path)
    assert str(refusal.value.diagnostics[0]).startswith(f"{path}:5:3: error: ")


def test_the_manual(capsys):
    """Each example prints the text that follows it."""
    manual = (Path(__file__).parents[2] / "docs" / "api.md").read_text()
    examples = re.findall(r"```python\n(.*?)```\s*```text\n(.*?)```", manual, re.DOTALL)
    assert len(examples) == manual.count("```python") > 0
    names = {}
    for code, printed in examples:
        exec(code, names)
        assert capsys.readouterr().out.strip() == printed.strip()
