"""Time the installed barrierc beside other tools: whole processes, best of several runs.

python -m benchmarks.run [WORKLOAD ...] [--runs N] [--seed N]
"""

from __future__ import annotations

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from benchmarks import passes, simulation
from benchmarks.inputs import GENERATORS
from benchmarks.lit_suite import suite_commands, write_suite
from benchmarks.synchronized import KERNELS

SEARCH_PATH = os.pathsep.join(
    [str(Path(sys.executable).parent), "/usr/lib/llvm-22/bin", os.environ.get("PATH", "")]
)
# The first two would distort the figures, and the third could find a checkout before the wheel.
UNSET = ("PYTHONDONTWRITEBYTECODE", "PYTHONUNBUFFERED", "PYTHONPATH")


@dataclass(frozen=True)
class Workload:
    """`barrierc TOOL FLAGS` beside `mlir-TOOL FLAGS`, on `ops` ops from a generator.

    `steps` are barrierc commands that the generated text goes through first, untimed.
    """

    name: str
    generator: str
    ops: int
    tool: str
    flags: str = ""
    steps: tuple[str, ...] = ()
    with_xdsl: bool = False
    on_request: bool = False

    def commands(self) -> list[list[str]]:
        programs = [["barrierc", self.tool], [f"mlir-{self.tool}"]]
        programs += [["xdsl-opt"]] if self.with_xdsl else []
        return [[*program, *self.flags.split()] for program in programs]

    def prepare(self, folder: Path, seed: int) -> dict[str, list[str]]:
        """Write the input, and give the commands to time by the names to report."""
        input = folder / f"{self.generator}-{self.ops}.mlir"
        if not input.exists():
            with input.open("w") as file:
                file.writelines(GENERATORS[self.generator](self.ops, seed))
        for index, step in enumerate(self.steps):
            output = folder / f"{self.name}-{index}"
            measure([sys.executable, "-Pm", "barrierc", *step.split(), str(input), f"-o={output}"])
            input = output
        return {command[0]: [*command, str(input)] for command in self.commands()}


class LitSuite(Workload):
    """`ops` is the number of tests."""

    def prepare(self, folder: Path, seed: int) -> dict[str, list[str]]:
        write_suite(folder / self.name, self.ops, seed)
        return suite_commands(folder / self.name, SEARCH_PATH)


@dataclass(frozen=True)
class Check(Workload):
    """`ops` is the number of tiles. No other tool does this."""

    threads: int = 256

    def prepare(self, folder: Path, seed: int) -> dict[str, list[str]]:
        input = folder / f"{self.name}.mlir"
        input.write_text(KERNELS[self.generator](self.threads, self.ops))
        return {"barrierc": ["barrierc", self.tool, str(input)]}


@dataclass(frozen=True)
class Simulation:
    """`barrierc COMMAND` beside Oclgrind with its own `flags`."""

    name: str
    problem: simulation.Problem
    command: str
    flags: str = ""
    on_request: bool = False

    def prepare(self, folder: Path, seed: int) -> dict[str, list[str]]:
        stem, clang = folder / self.name, shutil.which("clang++", path=SEARCH_PATH)
        if clang is None:
            sys.exit(f"{self.name} needs clang++")
        ours = simulation.write_for_barrierc(self.problem, stem, clang)
        theirs = simulation.write_for_oclgrind(self.problem, stem)
        return {
            "barrierc": ["barrierc", *self.command.split(), *ours],
            "oclgrind": ["oclgrind-kernel", *self.flags.split(), theirs],
        }


@dataclass(frozen=True)
class RealKernels:
    """Both tools on what Triton and clang wrote: a process for each file, or one split file."""

    name: str
    tool: str
    flags: str
    is_one_file: bool
    on_request: bool = False

    def prepare(self, folder: Path, seed: int) -> dict[str, list[str]]:
        kernels, listing = folder / "real", folder / self.name
        if not kernels.exists():
            kernels.mkdir()
            producer = [sys.executable, "-W", "ignore", "-m", "benchmarks.real_kernels"]
            subprocess.run(
                [*producer, kernels], env={**os.environ, "PATH": SEARCH_PATH}, check=True
            )
        commands = Workload(self.name, "", 0, self.tool, self.flags).commands()
        environment = {"PATH": SEARCH_PATH}
        files = [  # release 22 cannot read the floats of Triton's newer LLVM
            each
            for each in sorted(kernels.glob("*.ll" if self.flags == IMPORT else "*.mlir"))
            if not subprocess.run(
                [*commands[1], each], env=environment, capture_output=True
            ).returncode
        ]
        if self.is_one_file:
            listing.write_text("// -----\n".join(each.read_text() for each in files))
            return {each[0]: [*each, "--split-input-file", str(listing)] for each in commands}
        listing.write_text("".join(f"{each}\n" for each in files))
        for_each = ["xargs", "-n1", "-a", str(listing)]
        return {
            program: [*for_each, shutil.which(program, path=SEARCH_PATH) or program, *rest]
            for program, *rest in commands
        }


TO_NVVM = "--convert-scf-to-cf --convert-gpu-to-nvvm --reconcile-unrealized-casts"
TO_SPIRV = "--no-implicit-module --serialize-spirv"
TO_LLVMIR = "--mlir-to-llvmir"
CLEAN = "--canonicalize --cse"
LOWERED = (f"opt {TO_NVVM}",)
DEBUG_INFO = "--mlir-print-debuginfo"
TRACED = (f"opt {DEBUG_INFO}",)
IMPORT = "--import-llvm"
WRITTEN = ("translate --to-llvmir",)
REAL_JOBS = {
    "opt": ("opt", ""),
    "clean": ("opt", CLEAN),
    "translate": ("translate", TO_LLVMIR),
    "import": ("translate", IMPORT),
}
AnyWorkload = Workload | Simulation | RealKernels
WORKLOADS: tuple[AnyWorkload, ...] = (
    *[
        RealKernels(f"real-{job}-{form}", *REAL_JOBS[job], form == "all")
        for job in REAL_JOBS
        for form in ("each", "all")
    ],
    Workload("opt", "compiler", 200_000, "opt"),
    Workload("translate", "compiler", 200_000, "translate", TO_LLVMIR),
    Workload("opt-located", "located", 200_000, "opt"),
    Workload("translate-located", "located", 200_000, "translate", TO_LLVMIR),
    Workload("debug-info", "debug", 200_000, "translate", TO_LLVMIR),
    Workload("debug-info-small", "debug", 1_000, "translate", TO_LLVMIR),
    Workload("clean", "compiler", 200_000, "opt", CLEAN),
    Workload("lowered-opt", "kernels", 86_000, "opt", steps=LOWERED),
    Workload("lowered-clean", "kernels", 86_000, "opt", CLEAN, LOWERED),
    Workload("traced-opt", "compiler", 200_000, "opt", steps=TRACED),
    Workload("traced-print", "compiler", 200_000, "opt", DEBUG_INFO, TRACED),
    Workload("clean-kernels", "kernels", 40_000, "opt", CLEAN),
    Workload("lower-kernels", "kernels", 40_000, "opt", TO_NVVM),
    Workload("lower-modules", "modules", 600, "opt", TO_NVVM),
    Workload("clean-unrolled", "unrolled", 40_000, "opt", "--canonicalize"),
    Workload("switch", "switch", 2_000, "opt", "--canonicalize=region-simplify=aggressive"),
    Workload("weights", "weights", 40, "opt"),
    Workload("distinct", "distinct", 10_000, "opt", with_xdsl=True),
    Workload("shapeless", "shapeless", 10_000, "opt", with_xdsl=True),
    Workload("small", "compiler", 400, "translate", TO_LLVMIR),
    Workload("import", "compiler", 200_000, "translate", IMPORT, WRITTEN),
    Workload("import-kernel", "debug", 1_000, "translate", IMPORT, WRITTEN),
    Workload("spirv-write", "shaders", 200_000, "translate", TO_SPIRV),
    Workload(
        "spirv-read",
        "shaders",
        200_000,
        "translate",
        "--deserialize-spirv",
        (f"translate {TO_SPIRV}",),
    ),
    *[
        Workload(name, generator, lines, "opt", flags, on_request=True)
        for name, generator, lines, flags in passes.workloads()
    ],
    LitSuite("lit", "compiler", 200, "opt"),
    Simulation("run-matmul", simulation.matmul(256, 256, 256), "run --no-check"),
    Simulation("run-reduction", simulation.reduction(1 << 20), "run --no-check"),
    Simulation("run-scan", simulation.scan(1 << 19), "run --no-check"),
    Simulation("check-tiles", simulation.matmul(32, 64, 4096), "check", "--data-races"),
    Check("check-matmul", "matmul", 64, "check"),
    *[
        Check(f"check-ring-{threads}x{tiles}", "ring", tiles, "check", threads=threads)
        for threads in (128, 1024)
        for tiles in (8, 80)
    ],
    Workload("huge-opt", "compiler", 2_000_000, "opt", on_request=True),
    Workload("huge-translate", "compiler", 2_000_000, "translate", TO_LLVMIR, on_request=True),
)
NAME_WIDTH = max(len(workload.name) for workload in WORKLOADS) + 2


@dataclass(frozen=True, order=True)
class Measurement:
    seconds: float
    peak_megabytes: float


def measure(command: list[str]) -> Measurement:
    environment = {name: value for name, value in os.environ.items() if name not in UNSET}
    discard_output = [(os.POSIX_SPAWN_OPEN, each, os.devnull, os.O_WRONLY, 0) for each in (1, 2)]
    start = time.perf_counter()
    process = os.posix_spawn(command[0], command, environment, file_actions=discard_output)
    _, status, usage = os.wait4(process, 0)
    seconds = time.perf_counter() - start
    if status:
        sys.exit(f"failed: {' '.join(command)}")
    return Measurement(seconds, usage.ru_maxrss / 1024)


def compare(workload: AnyWorkload, wanted: dict[str, list[str]], runs: int) -> None:
    commands = {}
    for name, (word, *arguments) in wanted.items():
        if program := shutil.which(word, path=SEARCH_PATH):
            commands[name] = [program, *arguments]
        elif name == "barrierc":
            sys.exit("barrierc is not installed")
        else:
            print(f"{workload.name:<{NAME_WIDTH}}{name:<16}not installed")
    # The tools take turns, so that a busy moment on the machine does not hit only one of them.
    rounds = [{name: measure(command) for name, command in commands.items()} for _ in range(runs)]
    best = {name: min(round[name] for round in rounds) for name in commands}
    for name, result in best.items():
        ratio = "" if name == "barrierc" else f"{result.seconds / best['barrierc'].seconds:.2f}x"
        figures = f"{result.seconds * 1000:>10.0f}{result.peak_megabytes:>10.0f}{ratio:>12}"
        print(f"{workload.name:<{NAME_WIDTH}}{name:<16}{figures}", flush=True)


def main() -> None:
    names = ", ".join(workload.name for workload in WORKLOADS)
    parser = argparse.ArgumentParser(description="Time barrierc beside other tools.")
    parser.add_argument("workloads", nargs="*", help=f"patterns over: {names}")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    chosen = [
        workload
        for workload in WORKLOADS
        if any(fnmatch(workload.name, pattern) for pattern in arguments.workloads)
        or not (arguments.workloads or workload.on_request)
    ]
    if not chosen:
        parser.error("no workload matches")
    titles = f"{'ms':>10}{'peak MiB':>10}{'speed-up':>12}"
    print(f"{'workload':<{NAME_WIDTH}}{'tool':<16}{titles}")
    # A child's peak memory starts at its parent's, so inputs are made in another process.
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1) as maker:
        for workload in chosen:
            commands = maker.submit(workload.prepare, Path(folder), arguments.seed).result()
            compare(workload, commands, arguments.runs)


if __name__ == "__main__":
    main()
