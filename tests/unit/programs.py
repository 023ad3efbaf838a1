"""Finds the programs that some tests run: barrierc itself, and outside ones."""

import os
import re
import shutil
import subprocess
import sys

import barrierc

PATH = os.pathsep.join(
    [os.path.dirname(sys.executable), "/usr/lib/llvm-22/bin", os.environ["PATH"]]
)
# These run the very barrierc that the tests import, installed or not.
BARRIERC = [sys.executable, "-P", "-m", "barrierc"]
ENVIRONMENT = {**os.environ, "PATH": PATH, "PYTHONPATH": os.path.dirname(barrierc.__path__[0])}


def recent_llvm(name):
    """The path of an LLVM program of release 22 or later, or None."""
    program = shutil.which(name, path=PATH)
    said = subprocess.check_output([program, "--version"], text=True) if program else ""
    release = re.search(r"LLVM version (\d+)", said)
    return program if release and int(release[1]) >= 22 else None
