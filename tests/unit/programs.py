"""Finds the programs that some tests run: barrierc itself, and outside ones."""

import io
import os
import re
import shutil
import subprocess
import sys
from typing import NamedTuple

import barrierc
from barrierc.cli.console import Console
from barrierc.cli.main import run

PATH = os.pathsep.join(
    [os.path.dirname(sys.executable), "/usr/lib/llvm-22/bin", os.environ["PATH"]]
)
# These run the very barrierc that the tests import, installed or not.
BARRIERC = [sys.executable, "-P", "-m", "barrierc"]
ENVIRONMENT = {**os.environ, "PATH": PATH, "PYTHONPATH": os.path.dirname(barrierc.__path__[0])}


class Done(NamedTuple):
    status: int
    stdout: str
    stderr: str


def run_here(*arguments, stdin=""):
    """Runs a command line of barrierc's in this process."""
    data = stdin if isinstance(stdin, bytes) else stdin.encode()
    stdout, stderr = io.BytesIO(), io.BytesIO()
    status = run([str(each) for each in arguments], Console(io.BytesIO(data), stdout, stderr))
    texts = [each.getvalue().decode("utf-8", "surrogateescape") for each in (stdout, stderr)]
    return Done(status, *texts)


def recent_llvm(name):
    """The path of an LLVM program of release 22 or later, or None."""
    program = shutil.which(name, path=PATH)
    said = subprocess.check_output([program, "--version"], text=True) if program else ""
    release = re.search(r"LLVM version (\d+)", said)
    return program if release and int(release[1]) >= 22 else None
