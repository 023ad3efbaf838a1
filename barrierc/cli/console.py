"""The three standard streams of one run, and its files."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterable
from mmap import ACCESS_READ, mmap

from barrierc.driver.encoding import decode, encode
from barrierc.hints import BinaryIO, Final

Content = list[str] | bytes  # text in pieces, as the printers make it, or a binary

EXIT_REFUSED: Final = 1
EXIT_BUG: Final = 70
EXIT_CLOSED_PIPE: Final = 141

STANDARD_STREAM: Final = "-"
_STANDARD_INPUT: Final = (STANDARD_STREAM, "/dev/stdin")
_WORTH_MAPPING: Final = 1 << 22  # bytes
_CHARACTERS_PER_WRITE: Final = 1 << 17  # so that the text is never held a second time as a whole


class Failure(Exception):
    """The run cannot go on, for a reason that has no place in the input."""


class Console:
    def __init__(self, stdin: BinaryIO, stdout: BinaryIO, stderr: BinaryIO) -> None:
        self.stdin = stdin
        self.stdout = stdout
        self.stderr = stderr
        self.must_tidy_up = False  # if not, Ctrl-C may end the process on the spot
        self.may_fork = False  # only where the process is ours

    def read(self, path: str) -> bytes:
        try:
            if path in _STANDARD_INPUT:
                return self.stdin.read()
            with open(path, "rb") as file:
                return file.read()
        except OSError as error:
            raise Failure(f"cannot open input file '{path}': {error.strerror}") from None

    def read_text(self, path: str) -> str:
        """A large file is decoded where the system has it cached, which saves a copy."""
        try:
            if path not in _STANDARD_INPUT and os.path.getsize(path) > _WORTH_MAPPING:
                with (
                    open(path, "rb") as file,
                    mmap(file.fileno(), 0, access=ACCESS_READ) as pages,
                    memoryview(pages) as data,
                ):
                    return decode(data)
        except OSError:
            pass  # `read` has the words for that
        return decode(self.read(path))

    def write(self, path: str, contents: Iterable[Content]) -> None:
        """Write a file whole or not at all."""
        try:
            if path in (STANDARD_STREAM, "/dev/stdout"):
                _write_all(self.stdout, contents)
            elif path == "/dev/stderr":
                _write_all(self.stderr, contents)
            else:
                self.must_tidy_up = True  # the draft
                _replace_file(path, contents)
        except BrokenPipeError:
            raise
        except OSError as error:
            what = "standard output" if path == STANDARD_STREAM else f"output file '{path}'"
            raise Failure(f"cannot write {what}: {error.strerror}") from None
        finally:
            self.must_tidy_up = False

    def print(self, text: str) -> None:
        self.write(STANDARD_STREAM, [[text]])

    def say(self, text: str) -> None:
        """Write to standard error. If that fails, there is nowhere left to report it."""
        try:
            _write_all(self.stderr, [[text]])
        except OSError:
            return

    def complain(self, message: str) -> None:
        self.say(f"barrierc: error: {printable(message)}\n")


def process_console() -> Console:
    console = Console(_standard_stream(0), _standard_stream(1), _standard_stream(2))
    console.may_fork = hasattr(os, "fork")
    return console


def printable(text: str) -> str:
    """`text` with a stand-in for each character that a terminal would obey instead of showing."""
    if text.isprintable():
        return text
    return "".join([each if each.isprintable() or each in "\n\t" else "\ufffd" for each in text])


def _standard_stream(descriptor: int) -> BinaryIO:
    try:
        os.fstat(descriptor)
    except OSError:  # closed by whoever started us: reading and writing it must fail
        descriptor = os.open(os.devnull, os.O_RDONLY if descriptor else os.O_WRONLY)
        return open(descriptor, "r+b", buffering=0)
    if descriptor == 0:
        return open(descriptor, "rb", closefd=False)
    return open(descriptor, "wb", closefd=False)


def _write_all(stream: BinaryIO, contents: Iterable[Content]) -> None:
    for content in contents:
        if isinstance(content, bytes):
            stream.write(content)
        else:
            step = 1 + len(content) * _CHARACTERS_PER_WRITE // (1 + sum(map(len, content)))
            for start in range(0, len(content), step):
                stream.write(encode("".join(content[start : start + step])))
    stream.flush()


def _can_rename_onto(path: str, target: str) -> bool:
    """A rename would destroy a device or a pipe, and get around a file's being read-only."""
    if not os.path.basename(path) or path.startswith(("/dev/fd/", "/proc/")):
        return False
    if not os.path.exists(path):
        return not os.path.islink(target)  # which is left only of a loop of links
    is_writable = os.access(target, os.W_OK) and os.access(os.path.dirname(target), os.W_OK)
    return is_writable and os.path.isfile(path)


def _replace_file(path: str, contents: Iterable[Content]) -> None:
    target = os.path.realpath(path)
    if not _can_rename_onto(path, target):
        with open(path, "wb") as file:
            _write_all(file, contents)
        return
    draft = os.path.join(os.path.dirname(target), f".barrierc-{os.urandom(6).hex()}.tmp")
    try:
        with open(draft, "xb") as file:
            _write_all(file, contents)
        if os.path.exists(target):
            os.chmod(draft, stat.S_IMODE(os.stat(target).st_mode))
        os.replace(draft, target)
    finally:
        if os.path.exists(draft):
            os.remove(draft)
