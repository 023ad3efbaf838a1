"""Finds the programs and device libraries that turn LLVM IR into machine code."""

from __future__ import annotations

import os
import re
import shutil
import sys
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from glob import escape, glob
from subprocess import PIPE, CompletedProcess, Popen

from barrierc.cache import cached
from barrierc.hints import NamedTuple
from barrierc.ir.diagnostics import Invalid

OLDEST_LLVM = 20  # earlier releases cannot read getelementptr's flags, nor many intrinsics
WRITTEN_FOR_LLVM = 22
NEWER_LLC = "name a newer one with --llc, or write LLVM IR with --emit llvm"
INSTALL_LLVM = f"install LLVM {WRITTEN_FOR_LLVM}, as with 'apt install llvm-22'"

# Folders, as patterns. `{NAME}` is a variable of the environment, `{bin}` each folder of PATH,
# and `{site}` each folder of Python packages.
_ROCM = ("{ROCM_PATH}", "/opt/rocm", "/opt/rocm-*", "{site}/_rocm_sdk_core/lib")
_CUDA = (
    "{CUDA_HOME}",
    "{CUDA_PATH}",
    "{site}/nvidia/cu[0-9]*",
    "{site}/nvidia/cuda_nvcc",
    "/usr/local/cuda",
    "/usr/local/cuda-*",
    "/opt/cuda",
    "/usr/lib/cuda",
)
_LLVM = (
    "/usr/lib/llvm-*/bin",
    "/usr/lib64/llvm*/bin",
    "/opt/homebrew/opt/llvm/bin",
    *[f"{root}/llvm/bin" for root in _ROCM],
)
_PTXAS = (
    "{bin}/ptxas",
    *[f"{root}/bin/ptxas" for root in _CUDA],
    "{site}/triton/backends/nvidia/bin/ptxas*",
)


class Library(NamedTuple):
    """The bitcode that defines the functions named `prefix...`. `needs` are files beside it."""

    prefix: str
    file: str
    folders: tuple[str, ...]
    install: str
    needs: tuple[str, ...] = ()


_AMD_FOLDERS = (
    "{HIP_DEVICE_LIB_PATH}",
    *[f"{root}/{under}amdgcn/bitcode" for root in _ROCM for under in ("", "llvm/")],
    "/usr/lib/*/amdgcn/bitcode",
    "/usr/lib/llvm-*/lib/clang/*/amdgcn/bitcode",
    "{site}/triton/backends/amd/lib",
)
_INSTALL_ROCM = "install ROCm's device libraries, or Triton's copy with 'pip install triton'"
LIBRARIES = (
    Library(
        "__nv_",
        "libdevice.10.bc",
        (
            "{bin}/../nvvm/libdevice",
            *[f"{root}/nvvm/libdevice" for root in _CUDA],
            "{site}/triton/backends/nvidia/lib",
        ),
        "install the CUDA toolkit, or 'pip install nvidia-nvvm'",
    ),
    Library("__ocml_", "ocml.bc", _AMD_FOLDERS, _INSTALL_ROCM, needs=("ockl.bc",)),
    Library("__ockl_", "ockl.bc", _AMD_FOLDERS, _INSTALL_ROCM),
)


class Program(NamedTuple):
    """`release` is LLVM's major number, or for ptxas its newest PTX version; 0 if it is unknown."""

    path: str
    release: int = 0


def start(command: Sequence[str]) -> Popen[bytes]:
    """LLVM's programs take longer to load than to compile a kernel, so start them early."""
    try:
        return Popen(command, stdin=PIPE, stdout=PIPE, stderr=PIPE)
    except OSError as error:
        raise Invalid(f"cannot run '{command[0]}': {error.strerror}", bare=True) from None


def finish(process: Popen[bytes], given: bytes = b"") -> CompletedProcess[bytes]:
    with process:
        try:
            output, errors = process.communicate(given)
        except BaseException:
            process.kill()
            raise
    return CompletedProcess(process.args, process.returncode, output, errors)


def run(command: Sequence[str], given: bytes = b"") -> CompletedProcess[bytes]:
    return finish(start(command), given)


def _folders(variable: str) -> list[str]:
    """Relative folders are left out, so that no file of the working directory is run or linked."""
    if variable == "bin":
        folders = os.get_exec_path()
    elif variable == "site":  # also of an active environment that barrierc is not installed in
        folders = [*sys.path, *_matches("{bin}/../lib/python3*/site-packages")]
    else:
        folders = [os.environ.get(variable, "")]
    return [each for each in dict.fromkeys(folders) if os.path.isabs(each)]


def _matches(*patterns: str) -> Iterator[str]:
    """Those of one pattern come with the highest numbers first."""
    for pattern in patterns:
        variable = re.match(r"\{(\w+)\}", pattern)
        for folder in _folders(variable[1]) if variable else [""]:
            found = glob(escape(folder) + pattern[variable.end() if variable else 0 :])
            yield from sorted(
                found, key=lambda path: list(map(int, re.findall("[0-9]+", path))), reverse=True
            )


def _programs(*patterns: str) -> Iterator[str]:
    return filter(shutil.which, _matches(*patterns))


def _numbers_from(path: str, pattern: bytes, *flags: str) -> list[int]:
    """The numbers in what a program says of itself. Asking takes as long as compiling a kernel."""

    def ask() -> list[int]:
        said = run([path, *flags])
        return [int(each) for each in re.findall(pattern, said.stdout + said.stderr)]

    try:
        with open(shutil.which(path) or "", "rb") as file:
            status, is_script = os.fstat(file.fileno()), file.read(2) == b"#!"
    except OSError:
        return ask()
    if is_script:  # which may start another release tomorrow
        return ask()
    identity = (os.path.realpath(file.name), status.st_ino, status.st_size, status.st_ctime_ns)
    return cached(repr((path, identity, pattern, flags)), ask)


def _llc(path: str) -> Program:
    return Program(path, *_numbers_from(path, rb"LLVM version (\d+)", "--version")[:1])


def _ptxas(path: str) -> Program:
    """CUDA 12.0 brought PTX 8.0, and each release one more, but for 12.6."""
    release = re.search(rb"release (\d+)\.(\d)", run([path, "--version"]).stdout)
    major, minor = map(int, release.groups()) if release else (4, 0)
    return Program(path, (major - 4) * 10 + minor - (major == 12 and minor >= 6))


def _first_from(release: int, programs: Iterator[Program]) -> Program | None:
    """Failing that, the newest."""
    older: list[Program] = []
    for program in programs:
        if program.release >= release:
            return program
        older.append(program)
    return max(older, key=lambda each: each.release, default=None)


class Toolchain:
    """What the user names comes first, then PATH, then the places where installers put things."""

    def __init__(
        self, llc: str = "", ptxas: str = "", link: Sequence[str] = (), toolkit: str = ""
    ) -> None:
        self.named_llc = llc
        self.named_ptxas = ptxas
        self.link = link
        self.toolkits = [escape(os.path.abspath(toolkit))] * bool(toolkit)
        # Each answer starts programs, and a file may have many modules to compile.
        self.ptxas = cache(self._find_ptxas)
        self.newest_ptx = cache(self._find_newest_ptx)

    def _in_toolkit(self, *paths: str) -> list[str]:
        return [f"{root}/{path}" for root in self.toolkits for path in paths]

    @cached_property
    def llc(self) -> Program | None:
        if self.named_llc:
            return _llc(self.named_llc)
        paths = _programs("{bin}/llc", "{bin}/llc-[0-9]*", *[f"{each}/llc" for each in _LLVM])
        return _first_from(WRITTEN_FOR_LLVM, map(_llc, paths))

    def required_llc(self) -> Program:
        llc = self.llc
        if llc is None:
            raise Invalid("cannot find llc", f"{INSTALL_LLVM}, or name it with --llc", bare=True)
        if 0 < llc.release < OLDEST_LLVM:
            message = f"{self.llc_title()} is too old: LLVM {OLDEST_LLVM} or later is needed"
            raise Invalid(message, NEWER_LLC, bare=True)
        return llc

    def llc_title(self) -> str:
        path, release = self.llc or Program("llc")
        return f"'{path}'" + f" (LLVM {release})" * (release > 0)

    def beside_llc(self, name: str) -> str | None:
        """A program of the same release: `opt` in llc's own folder, or `opt-22` for `llc-22`."""
        named = shutil.which(self.required_llc().path) or ""
        for folder, file in map(os.path.split, (os.path.realpath(named), named)):
            if "llc" in file and (found := shutil.which(file.replace("llc", name), path=folder)):
                return found
        return None

    def linker(self) -> str:
        others = _programs("{bin}/ld.lld", "{bin}/ld.lld-*", *[f"{each}/ld.lld" for each in _LLVM])
        own = next(_programs(*self._in_toolkit("llvm/bin/ld.lld")), None)
        found = own or self.beside_llc("ld.lld") or next(others, None)
        if found is None:
            raise Invalid("cannot find ld.lld", "install it, as with 'apt install lld-22'", True)
        return found

    def _find_ptxas(self, least_ptx: int) -> Program | None:
        if self.named_ptxas:
            return _ptxas(self.named_ptxas)
        paths = _programs(*self._in_toolkit("bin/ptxas"), *_PTXAS)
        return _first_from(least_ptx, map(_ptxas, paths))

    def _find_newest_ptx(self, least: int) -> int:
        """The newest version that both llc and ptxas know, of those that are there; else 0."""
        known: set[int] = set()
        if self.llc is not None and self.llc.release >= OLDEST_LLVM:
            features = ("-mtriple=nvptx64", "-mattr=help")
            known = set(_numbers_from(self.llc.path, rb"(?m)^\s+ptx(\d+)\s", *features))
        ptxas = self.ptxas(least)
        if ptxas is not None and ptxas.release:
            known = {each for each in known or [ptxas.release] if each <= ptxas.release}
        return max(known, default=0)

    def library(self, library: Library) -> list[str]:
        """Its files, from the first folder that has it; empty if none does."""
        named = [escape(os.path.abspath(each)) for each in self.link if os.path.isdir(each)]
        named += self._in_toolkit("nvvm/libdevice", "amdgcn/bitcode")
        for folder in _matches(*named, *library.folders):
            paths = [os.path.join(folder, file) for file in (library.file, *library.needs)]
            if os.path.isfile(paths[0]):
                return list(filter(os.path.isfile, paths))
        return []
