"""Fixtures for every unit test."""

import io
from contextlib import chdir
from typing import NamedTuple

import pytest

from barrierc.cli.console import Console
from barrierc.cli.main import run


class Done(NamedTuple):
    status: int
    stdout: str
    stderr: str


@pytest.fixture
def barrierc_cli(tmp_path):
    """Runs a command line in this process, in the test's `tmp_path`."""

    def call(*arguments, stdin=""):
        data = stdin if isinstance(stdin, bytes) else stdin.encode()
        stdout, stderr = io.BytesIO(), io.BytesIO()
        console = Console(io.BytesIO(data), stdout, stderr)
        with chdir(tmp_path):
            status = run([str(each) for each in arguments], console)
        texts = [each.getvalue().decode("utf-8", "surrogateescape") for each in (stdout, stderr)]
        return Done(status, *texts)

    return call
