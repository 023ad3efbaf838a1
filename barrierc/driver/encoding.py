"""From the bytes of a file to MLIR text, or to an error that says what the file is instead."""

from __future__ import annotations

from barrierc.ir.builtin.locations import file_location
from barrierc.ir.diagnostics import Diagnostic, DiagnosticError

_UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")  # what `>` writes in Windows PowerShell

# How a file starts, what it then is, and what to do about it.
_OTHER_FORMATS = (
    ((b"ML\xefR",), "MLIR bytecode", "convert it to text with upstream's mlir-opt"),
    (
        (b"\x03\x02\x23\x07", b"\x07\x23\x02\x03"),
        "a SPIR-V binary",
        "read it with 'barrierc translate --deserialize-spirv'",
    ),
    ((b"; SPIR-V",), "SPIR-V assembly", "assemble it with spirv-as, then use --deserialize-spirv"),
    (
        (b"BC\xc0\xde", b"\xde\xc0\x17\x0b"),
        "LLVM bitcode",
        "barrierc writes LLVM IR but does not read it",
    ),
    (
        (b";", b"@", b"source_filename", b"target ", b"define ", b"declare ", b"= type "),
        "LLVM IR",
        "barrierc writes LLVM IR but does not read it",
    ),
    ((b"\x7fELF",), "an ELF object file", ""),
    ((b"\x1f\x8b", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd"), "a compressed file", "decompress it first"),
)


def decode_mlir(data: bytes, name: str) -> str:
    """Bytes that are not UTF-8 become surrogates, which `encode` turns back."""
    if data.startswith(_UTF16_MARKS):
        return mlir_text(data.decode("utf-16", "replace"), name)
    return mlir_text(data.decode("utf-8", "surrogateescape"), name)


def mlir_text(text: str, name: str) -> str:
    """`text` as the parser takes it: without a byte order mark, and with plain line ends."""
    text = text.removeprefix("\ufeff")
    _refuse_other_formats(encode(text[:256]).lstrip(), name)
    return text.replace("\r\n", "\n") if "\r" in text else text


def _refuse_other_formats(start: bytes, name: str) -> None:
    if start.startswith(b"%"):  # both languages may start with `%name = `; what follows decides
        start = start.partition(b" ")[2]
    for marks, what, advice in _OTHER_FORMATS:
        if start.startswith(marks):
            message = f"the input is {what}, not MLIR text"
            raise DiagnosticError(Diagnostic(file_location(name, 1, 1), message, help=[advice]))


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")
