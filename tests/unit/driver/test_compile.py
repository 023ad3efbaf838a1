"""`barrierc compile`: its printed pipeline, and what it makes of an llc that is too old."""

import shlex
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[3] / "examples"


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


KERNEL = """
llvm.func @llvm.amdgcn.new.thing()
llvm.func @k() {
  llvm.call @llvm.amdgcn.new.thing() : () -> ()
  llvm.return
}"""
EMPTY_KERNEL = "llvm.func @k() { llvm.return }"


def fake(folder, name, version, script=""):
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / name
    answer = f'[ "$1" = --version ] && echo "{version}" && exit'
    path.write_text(f"#!/bin/sh\n{answer}\n{script}\n")
    path.chmod(0o755)
    return str(path)


def fake_llc(folder, release, script=""):
    return fake(folder, "llc", f"LLVM version {release}.0", script)


@pytest.mark.parametrize(
    ("release", "script", "complaint"),
    [
        (14, "", "is too old: LLVM 20 or later is needed"),
        (22, "echo \"'gfx9999' is not a recognized processor\" >&2", "the processor 'gfx9999'"),
        (22, "echo 'call llvm.amdgcn.new.thing@rel32'", "'llvm.amdgcn.new.thing' into an external"),
        (22, "echo 'Cannot select: %llvm.amdgcn.new.thing' >&2; exit 1", "<stdin>:4:3: error:"),
        (22, "echo 'In function: k' >&2; exit 1", "<stdin>:3:1: error:"),
    ],
)
def test_unfit_llc_is_reported(barrierc_cli, tmp_path, release, script, complaint):
    llc = fake_llc(tmp_path, release, script)
    done = barrierc_cli("compile", "--target=gfx942", "--emit=asm", "--llc", llc, stdin=KERNEL)
    assert done.status == 1
    assert complaint in done.stderr


def test_missing_llc_is_reported(barrierc_cli, tmp_path):
    flags = "--target=gfx942", "--emit=asm", f"--llc={tmp_path}/absent"
    assert "cannot run" in barrierc_cli("compile", *flags, stdin=KERNEL).stderr


def test_a_lone_llc_will_do(barrierc_cli, tmp_path):
    flags = "--target=gfx942", "--emit=asm", "--llc", fake_llc(tmp_path, 22, "echo s_endpgm")
    done = barrierc_cli("compile", *flags, stdin=KERNEL)
    assert (done.status, done.stdout) == (0, "s_endpgm\n")
    assert "there is no opt beside" in done.stderr


@pytest.mark.parametrize(
    ("cuda", "features", "version"),
    [
        ("12.4", "", 84),
        ("12.8", "", 87),
        ("13.5", "", 88),
        ("13.5", "+ptx80", 80),
        ("13.5", "+ptx91", 88),
    ],
)
def test_ptx_version_is_the_newest_that_both_tools_know(
    barrierc_cli, tmp_path, cuda, features, version
):
    llc = fake_llc(tmp_path, 22, "printf '  ptx%s - a version\\n' 78 80 84 87 88 >&2")
    tools = "--llc", llc, "--ptxas", fake(tmp_path, "ptxas", f"release {cuda}, V{cuda}.1")
    flags = "--target=sm_90", f"--features={features}", *tools
    done = barrierc_cli("compile", *flags, stdin=EMPTY_KERNEL)
    assert done.stdout.startswith(f"; llc -mcpu=sm_90 -mattr=+ptx{version}\n")
