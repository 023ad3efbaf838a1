"""From the bytes of a file to text, or to an error that says what the file is instead."""

from __future__ import annotations

from barrierc.hints import NamedTuple
from barrierc.ir.builtin.locations import file_location
from barrierc.ir.diagnostics import Diagnostic, DiagnosticError

_UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")  # what `>` writes in Windows PowerShell
_TELLING_LENGTH = 4096  # of a file's start


class Format(NamedTuple):
    """How a file starts, what it then is, and what to do where MLIR text is wanted."""

    marks: tuple[bytes, ...]
    name: str
    advice: str


SPIRV_BINARY = Format(
    (b"\x03\x02\x23\x07", b"\x07\x23\x02\x03"),
    "a SPIR-V binary",
    "read it with 'barrierc translate --deserialize-spirv'",
)
LLVM_IR = Format(
    (b";", b"@", b"$", b"source_filename", b"target ", b"define ", b"declare ", b"= type "),
    "LLVM IR",
    "read it with 'barrierc translate --import-llvm'",
)
_OTHER_FORMATS = (
    Format((b"ML\xefR",), "MLIR bytecode", "convert it to text with upstream's mlir-opt"),
    SPIRV_BINARY,
    Format(
        (b"; SPIR-V",), "SPIR-V assembly", "assemble it with spirv-as, then use --deserialize-spirv"
    ),
    Format((b"BC\xc0\xde", b"\xde\xc0\x17\x0b"), "LLVM bitcode", "make text of it with llvm-dis"),
    LLVM_IR,
    Format((b"\x7fELF",), "an ELF object file", ""),
    Format(
        (b"\x1f\x8b", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd"), "a compressed file", "decompress it first"
    ),
)


def format_of(content: str | bytes) -> Format | None:
    """None for what may be MLIR text."""
    start = content[:_TELLING_LENGTH]
    start = (encode(start) if isinstance(start, str) else start).lstrip()
    if start.startswith(b"%"):  # both languages may start with `%name = `; what follows decides
        start = start.partition(b" ")[2]
    return next((each for each in _OTHER_FORMATS if start.startswith(each.marks)), None)


def decode(data: bytes | memoryview) -> str:
    """Bytes that are not UTF-8 become surrogates, which `encode` turns back."""
    if data[:2] in _UTF16_MARKS:
        return plain_text(str(data, "utf-16", "replace"))
    return plain_text(str(data, "utf-8", "surrogateescape"))


def plain_text(text: str) -> str:
    """`text` as the parsers take it: without a byte order mark, and with plain line ends."""
    text = text.removeprefix("\ufeff")
    return text.replace("\r\n", "\n") if "\r" in text else text


def decode_mlir(data: bytes, name: str) -> str:
    return require_mlir(decode(data), name)


def mlir_text(text: str, name: str) -> str:
    return require_mlir(plain_text(text), name)


def require_mlir(text: str, name: str) -> str:
    return require_text(text, name, None)


def require_text(text: str, name: str, wanted: Format | None) -> str:
    """Refuse what starts like another format than `wanted`; None is MLIR."""
    other = format_of(text)
    if other not in (None, wanted):
        assert other is not None
        message = f"the input is {other.name}, not {'MLIR' if wanted is None else wanted.name} text"
        raise DiagnosticError(Diagnostic(file_location(name, 1, 1), message, help=[other.advice]))
    return text


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")
