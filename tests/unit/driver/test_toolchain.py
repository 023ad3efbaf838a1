"""Where the programs and device libraries are found."""

import sys
from subprocess import CompletedProcess

import pytest

from barrierc.driver import toolchain
from barrierc.driver.toolchain import LIBRARIES, Toolchain


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Makes a file under a folder whose `bin` is all of PATH."""
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setattr(sys, "path", [])
    for name in ("CUDA_HOME", "CUDA_PATH"):
        monkeypatch.delenv(name, raising=False)
    (tmp_path / "bin").mkdir()

    def install(name, version=""):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"#!/bin/sh\necho '{version}'\n")
        path.chmod(0o755)
        return path

    return install


def test_an_old_llc_is_passed_over_and_its_siblings_with_it(install):
    install("bin/llc", "LLVM version 14.0.6")
    install("bin/opt")
    llc, opt = install("bin/llc-23", "LLVM version 23.1.0"), install("bin/opt-23")
    tools = Toolchain()
    assert tools.llc == (str(llc), 23)
    assert tools.beside_llc("opt") == str(opt)


def test_wheels_of_the_active_environment_are_searched(install):
    wheel = "lib/python3.12/site-packages/nvidia/cu13"
    old = install("bin/ptxas", "release 12.6, V12.6.85")
    new = install(f"{wheel}/bin/ptxas", "release 13.1, V13.1.80")
    libdevice = install(f"{wheel}/nvvm/libdevice/libdevice.10.bc")
    tools = Toolchain()
    assert tools.ptxas(least_ptx=80) == (str(old), 85)
    assert new.samefile(tools.ptxas(least_ptx=86).path)
    assert libdevice.samefile(*tools.library(LIBRARIES[0]))


def test_the_working_directory_is_never_searched(install, monkeypatch):
    planted = install("here/ptxas", "release 13.9, V13.9.1")
    monkeypatch.chdir(planted.parent)
    monkeypatch.setenv("PATH", ".:")
    found = Toolchain().ptxas(least_ptx=80)
    assert found is None or not planted.samefile(found.path)


def test_a_binary_is_asked_for_its_release_once_and_again_when_it_changes(
    install, monkeypatch, tmp_path
):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    answers = [b"LLVM version 22.1", b"LLVM version 23.1"]
    monkeypatch.setattr(toolchain, "run", lambda _: CompletedProcess([], 0, answers.pop(0), b""))
    llc = install("bin/llc")
    llc.write_bytes(b"\x7fELF")
    assert [Toolchain().llc.release for _ in range(3)] == [22, 22, 22]
    llc.write_bytes(b"\x7fELF, upgraded")
    assert Toolchain().llc.release == 23
