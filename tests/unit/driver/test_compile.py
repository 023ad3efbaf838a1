"""`barrierc compile`: its printed pipeline, and what it makes of an llc that is too old."""

import shlex
from pathlib import Path

import pytest

from barrierc.driver.llc import assemble
from barrierc.ir.diagnostics import Invalid

EXAMPLES = Path(__file__).parents[3] / "examples"
CALLS_INTRINSIC = "declare void @llvm.amdgcn.new.thing(i32)\n"


@pytest.mark.parametrize(("name", "chip"), [("pipeline", "sm_90"), ("stencil", "gfx942")])
def test_printed_pipeline_gives_the_same_module(barrierc_cli, name, chip):
    text = (EXAMPLES / f"{name}.mlir").read_text()
    flags = barrierc_cli("compile", "--target", chip, "--print-pipeline", stdin=text).stdout
    compiled = barrierc_cli("compile", "--target", chip, "--emit", "mlir", stdin=text)
    assert compiled.status == 0
    assert barrierc_cli("opt", *shlex.split(flags), stdin=text).stdout == compiled.stdout


def test_target_attribute_decides(barrierc_cli):
    text = 'gpu.module @m [#rocdl.target<chip = "gfx950">] { gpu.func @k() kernel { gpu.return } }'
    assert "define amdgpu_kernel void @k()" in barrierc_cli("compile", stdin=text).stdout


def fake_llc(folder, version, script):
    path = folder / "llc"
    answer = f'[ "$1" = --version ] && echo "LLVM version {version}.0" && exit'
    path.write_text(f"#!/bin/sh\n{answer}\ncat > /dev/null\n{script}\n")
    path.chmod(0o755)
    return str(path)


@pytest.mark.parametrize(
    ("version", "script", "complaint"),
    [
        (14, "", "is too old: LLVM 20 or later is needed"),
        (22, "echo \"'gfx9999' is not a recognized processor\" >&2", "the processor 'gfx9999'"),
        (22, "echo 'call llvm.amdgcn.new.thing@rel32'", "'llvm.amdgcn.new.thing' into an external"),
        (22, "echo 'LLVM ERROR: Cannot select' >&2; exit 1", "failed on the LLVM IR"),
    ],
)
def test_unfit_llc_is_reported(tmp_path, version, script, complaint):
    with pytest.raises(Invalid, match=complaint):
        assemble(fake_llc(tmp_path, version, script), [], CALLS_INTRINSIC)


def test_missing_llc_is_reported(tmp_path):
    with pytest.raises(Invalid, match="cannot run"):
        assemble(str(tmp_path / "absent"), [], "")


def test_assembly_is_passed_on(tmp_path):
    assert assemble(fake_llc(tmp_path, 22, "echo s_endpgm"), [], CALLS_INTRINSIC) == b"s_endpgm\n"
