"""Runs LLVM's code generator, and catches what it gets wrong without failing."""

from __future__ import annotations

import re
import subprocess
from collections.abc import Sequence

from barrierc.driver.encoding import encode
from barrierc.ir.diagnostics import Invalid

OLDEST = 20  # earlier releases cannot read getelementptr's and trunc's flags, nor many intrinsics
ADVICE = "name a newer one with --llc, or write LLVM IR with --emit llvm"
MOST_LINES = 6


def _run(command: Sequence[str], text: str = "") -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(command, input=encode(text), capture_output=True, check=False)
    except OSError as error:
        help = "install LLVM, or name the program with --llc"
        raise Invalid(f"cannot run '{command[0]}': {error.strerror}", help, bare=True) from None


def assemble(program: str, flags: Sequence[str], llvm_ir: str) -> bytes:
    """The assembly text. Raises `Invalid`."""
    version = re.search(rb"LLVM version (\d+)", _run([program, "--version"]).stdout)
    llc = f"'{program}'" + (f" (LLVM {int(version[1])})" if version else "")
    if version and int(version[1]) < OLDEST:
        raise Invalid(f"{llc} is too old: LLVM {OLDEST} or later is needed", ADVICE, bare=True)

    done = _run([program, *flags], llvm_ir)
    said = done.stderr.decode(errors="replace")
    if unknown := re.search(r"'([^']*)' is not a recognized (processor|feature)", said):
        message = f"{llc} is too old: it does not know the {unknown[2]} '{unknown[1]}'"
        raise Invalid(message, ADVICE, bare=True)
    if done.returncode:
        lines = said.partition("PLEASE submit")[0].strip().splitlines()[:MOST_LINES]
        raise Invalid(f"{llc} failed on the LLVM IR", ADVICE, bare=True, notes=lines)

    # To an llc that is older than an intrinsic, it is a function like any other.
    assembly = done.stdout.decode(errors="replace").replace("_$_", ".")
    mentioned = set(re.findall(r"\bllvm\.[\w.]+", assembly))
    for name in re.findall(r"^declare [^@\n]*@(llvm\.[\w.]+)\(", llvm_ir, re.MULTILINE):
        if name in mentioned:
            message = f"{llc} is too old: it turns the intrinsic '{name}' into an external call"
            raise Invalid(message, ADVICE, bare=True)
    return done.stdout
