"""`barrierc.lit` gives the verdicts of separate processes, without starting them."""

import os
import re
import subprocess
import sys
from pathlib import Path

import barrierc

CONFIG = """
import lit.formats
import barrierc.lit

config.name = "suite"
config.suffixes = [".mlir"]
barrierc.lit.configure(config, upstream_names=True)
if "processes" in lit_config.params:
    config.test_format = lit.formats.ShTest()
"""
BODY = "func.func private @f()\n// CHECK: func.func private @f()\n// OTHER: absent\n"

# The RUN lines of a test, and its verdict.
CASES = {
    "pipe": (["mlir-opt %s | barrierc-opt | filecheck %s"], "PASS"),
    "files": (["barrierc opt < %s > %t", "barrierc opt %t >> %t", "filecheck %s < %t"], "PASS"),
    "not": (["not barrierc opt --bad 2>&1 | grep -q Unknown"], "PASS"),
    "cd": (["mkdir -p %t && cd %t", "barrierc opt %s -o out", "test -s %t/out"], "PASS"),
    "or": (["barrierc opt missing 2> %t || grep -q 'cannot open' %t"], "PASS"),
    "builtin": (["barrierc opt %s > %t", "barrierc opt %s | diff %t -"], "PASS"),
    "mismatch": (["barrierc opt %s | filecheck %s --check-prefix=OTHER"], "FAIL"),
    "pipefail": (["barrierc opt missing | sort"], "FAIL"),
    "succeeds": (["not barrierc opt %s"], "FAIL"),
    "unknown": (["barrierc opt %s | no-such-program"], "FAIL"),
}


def run_lit(folder, *flags):
    environment = {**os.environ, "PYTHONPATH": str(Path(barrierc.__file__).parent.parent)}
    command = [sys.executable, "-c", "from lit.main import main; main()", "-a", *flags, folder]
    return subprocess.run(command, env=environment, capture_output=True, text=True).stdout


def test_verdicts_equal_those_of_processes(tmp_path):
    (tmp_path / "lit.cfg.py").write_text(CONFIG)
    for name, (lines, _) in CASES.items():
        (tmp_path / f"{name}.mlir").write_text("".join(f"// RUN: {x}\n" for x in lines) + BODY)
    expected = {(verdict, name) for name, (_, verdict) in CASES.items()}
    inside, outside = run_lit(tmp_path), run_lit(tmp_path, "--param", "processes")
    for report in (inside, outside):
        assert set(re.findall(r"^(\w+): suite :: (\w+)\.mlir", report, re.MULTILINE)) == expected
    # Only the ordinary runner logs an exit code.
    assert inside.count("Exit Code:") == sum(verdict == "FAIL" for verdict, _ in expected)
