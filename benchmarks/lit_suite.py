"""A lit suite of small tests, configured once for barrierc and once for the C++ tools."""

from __future__ import annotations

from pathlib import Path

from benchmarks.inputs import compiler_output

OPS_PER_TEST = 40
RUN_LINES = (
    "// RUN: mlir-opt %s | FileCheck %s\n// CHECK: llvm.func @\n",
    "// RUN: mlir-opt %s --canonicalize --cse | FileCheck %s\n// CHECK: llvm.return\n",
    "// RUN: mlir-translate --mlir-to-llvmir %s | FileCheck %s\n// CHECK: define {{.*}} @\n",
)
CONFIGURATION = """
import lit.formats

config.name = "benchmark"
config.suffixes = [".mlir"]
config.test_format = lit.formats.ShTest()
config.environment["PATH"] = lit_config.params["path"]
if "barrierc" in lit_config.params:
    import barrierc.lit

    config.substitutions.append(("FileCheck", lit_config.params["barrierc"]))
    barrierc.lit.configure(config, upstream_names=True)
"""


def write_suite(folder: Path, tests: int, seed: int) -> None:
    folder.mkdir()
    (folder / "lit.cfg.py").write_text(CONFIGURATION)
    for number in range(tests):
        body = "".join(compiler_output(OPS_PER_TEST, seed + number))
        (folder / f"test{number}.mlir").write_text(RUN_LINES[number % len(RUN_LINES)] + body)


def suite_commands(folder: Path, search_path: str) -> dict[str, list[str]]:
    """By the name to report; the first is the one that the others are compared with."""
    lit = ["lit", "--quiet", f"--param=path={search_path}", str(folder)]
    return {
        "barrierc": [*lit, "--param=barrierc=filecheck"],
        "with FileCheck": [*lit, "--param=barrierc=FileCheck"],
        "mlir-opt": lit,
    }
