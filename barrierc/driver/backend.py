"""Runs LLVM's tools and ptxas on LLVM IR, and catches what they get wrong without failing.

LLVM IR ── llvm-link ── opt ── llc ── PTX ── ptxas ── cubin
                                   └─ AMD object ── ld.lld ── code object
"""

from __future__ import annotations

import re
import shlex
from collections.abc import Sequence
from functools import cached_property
from subprocess import Popen

from barrierc.analysis.target import resolve_chip
from barrierc.dialects.common.availability import targets_of
from barrierc.dialects.common.intrinsics import Intrinsic
from barrierc.dialects.nvvm.availability import text_of
from barrierc.driver.encoding import encode
from barrierc.driver.toolchain import (
    INSTALL_LLVM,
    LIBRARIES,
    NEWER_LLC,
    Library,
    Toolchain,
    finish,
    run,
    start,
)
from barrierc.hardware.chip import Chip
from barrierc.hardware.vendors import AMD, HOST, NVIDIA, SHORT_POINTER_LAYOUT
from barrierc.ir.diagnostics import WARNING, Diagnostic, DiagnosticError, Invalid, report
from barrierc.ir.symbols import symbol_name, symbol_references
from barrierc.ir.tree import Operation
from barrierc.passes.gpu.codegen.features import stated_ptx
from barrierc.passes.gpu.codegen.limits import is_declaration

DEFAULT_LEVEL = 2
DEFAULT_ABI = 600  # the version of the code object that llc writes
MOST_LINES = 6
_FIRST_WITH_REFLECT = 21  # the LLVM that has the flag below


def llc_flags(chip: Chip) -> list[str]:
    if chip.vendor is HOST:
        return ["-relocation-model=pic"]
    flags = [f"-mcpu={chip}"] + [f"-mattr={','.join(chip.features)}"] * bool(chip.features)
    return flags + ["--nvptx-short-ptr"] * (chip.data_layout == SHORT_POINTER_LAYOUT)


class Backend:
    """For a `module` that has been through its pipeline, and whose translation is `llvm_ir`."""

    def __init__(
        self, module: Operation, llvm_ir: str, tools: Toolchain, level: int | None
    ) -> None:
        self.module = module
        self.llvm_ir = llvm_ir
        self.tools = tools
        self.target = next(iter(targets_of(module)), None)
        self.chip = resolve_chip(module) if module.name == "gpu.module" else Chip("host")
        self.level: int = getattr(self.target, "level", DEFAULT_LEVEL) if level is None else level
        self.abi = int(getattr(self.target, "abi", DEFAULT_ABI))
        self.flags = llc_flags(self.chip)
        if self.abi != DEFAULT_ABI:
            self.flags.append(f"--amdhsa-code-object-version={self.abi // 100}")

    def annotated_ir(self) -> list[str]:
        """llc takes NVIDIA's chip and PTX version from its flags alone, so a comment gives them."""
        self._warn_of_libraries(LIBRARIES, "--emit asm and --emit obj link it")
        return [f"; {shlex.join(['llc', *self.flags])}\n", self.llvm_ir]

    def assembly(self, must_link: bool = False) -> bytes:
        text = self._llc(must_link).decode(errors="surrogateescape")
        # To an llc that is older than an intrinsic, it is a function like any other.
        mentioned = set(re.findall(r"\bllvm\.[\w.]+", text.replace("_$_", ".")))
        for name in re.findall(r"^declare [^@\n]*@(llvm\.[\w.]+)\(", self.llvm_ir, re.MULTILINE):
            if name in mentioned:
                raise self._unknown_intrinsic(name)
        if self.level:  # the word would keep ptxas and the driver from optimizing
            text = re.sub(r"(?m)^(\.target \w+), debug$", r"\1", text)
        return encode(text)

    def bitcode(self) -> bytes:
        opt = self.tools.beside_llc("opt")
        if opt is None:
            raise Invalid(f"there is no opt beside {self.tools.llc_title()}", INSTALL_LLVM, True)
        code = self._linked(must_link=False)
        return self._step(f"'{opt}'", start([opt, *self._options()]), code)

    def binary(self, ptxas_arguments: Sequence[str] = ()) -> bytes:
        if self.chip.vendor is HOST:
            return self._llc(False, "-filetype=obj")
        from pathlib import Path
        from tempfile import TemporaryDirectory

        with TemporaryDirectory(prefix="barrierc-") as folder:
            if self.chip.vendor is NVIDIA:
                source, code = Path(folder, "kernels.ptx"), self.assembly(must_link=True)
                command = [*self._ptxas_command(code), *ptxas_arguments]
            else:
                source = Path(folder, "kernels.o")
                code = self._llc(True, "-filetype=obj")
                command = [self.tools.linker(), "-shared", "--no-undefined", "--no-demangle"]
            source.write_bytes(code)
            done = run([*command, str(source), "-o", f"{source}.out"])
            said = (done.stdout + done.stderr).decode(errors="replace").replace(f"{folder}/", "")
            if done.returncode:
                raise self._link_failure(command[0], said, code)
            for line in said.splitlines()[:MOST_LINES]:
                report(Diagnostic(self._culprit(line).location, line, WARNING))
            return Path(f"{source}.out").read_bytes()

    def _ptxas_command(self, ptx: bytes) -> list[str]:
        ptxas = self.tools.ptxas(stated_ptx(self.chip.features))
        if ptxas is None:
            help = "install the CUDA toolkit, or 'pip install nvidia-cuda-nvcc', or use --ptxas"
            raise Invalid("cannot find ptxas", help, bare=True)
        has_lines = b"\t.loc\t" in ptx and self.level > 0
        options = ["-O0"] * (self.level == 0) + ["-lineinfo"] * has_lines
        return [ptxas.path, f"-arch={self.chip}", *options]

    # LLVM's steps

    def _options(self) -> list[str]:
        """Of opt and llc alike."""
        options = [f"-O{self.level}", *self.flags]
        if self.chip.vendor is NVIDIA and self.tools.required_llc().release >= _FIRST_WITH_REFLECT:
            options.append("--nvvm-reflect-add=__CUDA_PREC_SQRT=1")  # as nvcc links libdevice
        return options

    def _optimized(self, must_link: bool) -> bytes:
        code = self._linked(must_link)
        if not self.level:
            return code
        opt = self.tools.beside_llc("opt")
        if opt is None:
            message = f"there is no opt beside {self.tools.llc_title()}, so the code may be slow"
            report(Diagnostic(self.module.location, message, WARNING, help=[INSTALL_LLVM]))
            return code
        return self._step(f"'{opt}'", start([opt, *self._options()]), code)

    def _llc(self, must_link: bool, *more: str) -> bytes:
        with start([self.tools.required_llc().path, *self._options(), *more]) as llc:
            return self._step(self.tools.llc_title(), llc, self._optimized(must_link))

    def _step(self, title: str, process: Popen[bytes], code: bytes) -> bytes:
        done = finish(process, code)
        said = done.stderr.decode(errors="replace").partition("PLEASE submit")[0]
        if unknown := re.search(r"'([^']*)' is not a recognized (processor|feature)", said):
            message = f"{title} is too old: it does not know the {unknown[2]} '{unknown[1]}'"
            raise Invalid(message, NEWER_LLC, bare=True)
        if done.returncode:
            notes = said.strip().splitlines()[:MOST_LINES]
            fault = Invalid(f"{title} failed on the LLVM IR", NEWER_LLC, bare=True, notes=notes)
            raise self._culprit(said).locate(fault)
        return done.stdout

    # Device libraries

    def _linked(self, must_link: bool) -> bytes:
        files = self._library_files(must_link) if self._undefined() else []
        if not files:
            return encode(self.llvm_ir)
        linker = self.tools.beside_llc("llvm-link")
        if linker is None:
            message = f"there is no llvm-link beside {self.tools.llc_title()}"
            raise Invalid(message, INSTALL_LLVM, bare=True)
        from pathlib import Path
        from tempfile import TemporaryDirectory

        with TemporaryDirectory(prefix="barrierc-") as folder:
            if self.chip.vendor is AMD:
                files.append(f"{folder}/controls.ll")
                Path(files[-1]).write_text(self._library_controls())
            command = [linker, "--only-needed", "--internalize", "--suppress-warnings", "-"]
            return self._step(f"'{linker}'", start([*command, *files]), encode(self.llvm_ir))

    def _library_files(self, must_link: bool) -> list[str]:
        """Those that the user and the target name, then the vendor's unless they are among them."""
        from pathlib import Path

        stated = getattr(getattr(self.target, "link", None), "elements", ())
        named = [Path(each).absolute() for each in (*self.tools.link, *[it.value for it in stated])]
        for path in named:
            if not path.exists():
                raise Invalid(f"cannot find the library '{path}'", bare=True)
        files = [str(path) for path in named if not path.is_dir()]
        for library in LIBRARIES:
            is_named = any(Path(each).name == library.file for each in files)
            if is_named or not self._undefined(library.prefix):
                continue
            found = self.tools.library(library)
            files += found
            if not found and not files:
                help = f"{library.install}, or name it with --link"
                self._warn_of_libraries([library], help, is_fatal=must_link)
        return files

    def _library_controls(self) -> str:
        """The constants that AMD's libraries leave to the compiler: exact math, for this chip."""
        major, minor, step = self.chip.version
        constants = {
            "ISA_version": f"i32 {major * 1000 + minor * 100 + step}",
            "ABI_version": f"i32 {self.abi}",
            "wavefrontsize64": f"i8 {int(self.chip.lanes == 64)}",
            "wavefrontsize_log2": f"i32 {self.chip.lanes.bit_length() - 1}",
            "correctly_rounded_sqrt32": "i8 1",
            **dict.fromkeys(("daz_opt", "finite_only_opt", "unsafe_math_opt"), "i8 0"),
        }
        lines = [f"@__oclc_{key} = addrspace(4) constant {each}" for key, each in constants.items()]
        return "\n".join([f'target triple = "{self.chip.triple}"', *lines, ""])

    def _undefined(self, prefix: str = "") -> list[str]:
        """The functions that the module calls but does not define, intrinsics aside."""
        ops = self.module.regions[0].ops()
        names = [symbol_name(op) or "" for op in ops if is_declaration(op)]
        names = [name for name in names if name.startswith(prefix) and not name.startswith("llvm.")]
        return [name for name in names if self._user_of(name)]

    def _warn_of_libraries(
        self, libraries: Sequence[Library], help: str, is_fatal: bool = False
    ) -> None:
        for library in libraries:
            for name in self._undefined(library.prefix)[:1]:
                message = f"the output calls '{name}', which it does not define"
                where, hint = self._user_of(name) or self.module, f"it is in {library.file}; {help}"
                if is_fatal:
                    raise where.locate(Invalid(message, hint, bare=True))
                report(Diagnostic(where.location, message, WARNING, help=[hint]))

    # Finding the op that a tool complains of

    @cached_property
    def _users(self) -> dict[str, Operation]:
        """The first op that names each symbol or intrinsic, or holds each text of assembly."""
        users: dict[str, Operation] = {}
        for signature, op in {op.signature: op for op in reversed(self.module.walk())}.items():
            intrinsic = signature.definition.find(Intrinsic)
            names = [each.name for each in symbol_references(signature.properties)]
            users.update(dict.fromkeys([*names, intrinsic.name if intrinsic else text_of(op)], op))
        users.pop("", None)
        return users

    def _user_of(self, name: str) -> Operation | None:
        """An intrinsic's name may go on with its types."""
        while name not in self._users and name.startswith("llvm.") and name.count(".") > 1:
            name = name.rpartition(".")[0]
        return self._users.get(name)

    def _culprit(self, said: str) -> Operation:
        """The user of an intrinsic that the message names, or else the function that it names."""
        for name in re.findall(r"\bllvm\.[\w.]+", said):
            if user := self._user_of(name):
                return user
        ops = self.module.regions[0].ops()
        named = re.findall(r"(?i)function:? '?@?([\w$.]+)", said)
        functions = [op for op in ops if op.name == "llvm.func" and not is_declaration(op)]
        functions.sort(key=lambda op: symbol_name(op) not in named)
        return [*functions, *ops, self.module][0]

    def _unknown_intrinsic(self, name: str) -> DiagnosticError:
        message = f"is too old: it turns the intrinsic '{name}' into an external call"
        fault = Invalid(f"{self.tools.llc_title()} {message}", NEWER_LLC, bare=True)
        return self._culprit(name).locate(fault)

    def _link_failure(self, program: str, said: str, code: bytes) -> DiagnosticError:
        missing = re.search(
            r"(?:undefined (?:\w+ )?symbol: |Unresolved extern \w+ ')([\w$.]+)", said
        )
        if missing and missing[1].startswith("llvm."):
            return self._unknown_intrinsic(missing[1])
        culprit, notes = self._culprit(said), said.strip().splitlines()[:MOST_LINES]
        if missing:
            message, help = f"nothing defines '{missing[1]}'", "name its bitcode with --link"
            return (self._user_of(missing[1]) or culprit).locate(Invalid(message, help, bare=True))
        if number := re.search(r"line (\d+);", said):
            line = "".join(code.decode(errors="replace").split("\n")[int(number[1]) - 1 :][:1])
            notes.insert(1, f"the PTX there is: {' '.join(line.split())}")
            if opcode := re.search(r"(?<![%\w$.])[a-z]\w*(\.[\w:]+)*", line):
                word = rf"(?<![\w.]){re.escape(opcode[0])}(?![\w.:])"
                holders = [op for text, op in self._users.items() if re.search(word, text)]
                culprit = [culprit, *holders][-1]
        return culprit.locate(Invalid(f"'{program}' refused the code", bare=True, notes=notes))
