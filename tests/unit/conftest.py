"""Fixtures for every unit test."""

from contextlib import chdir

import pytest
from programs import run_here


@pytest.fixture
def barrierc_cli(tmp_path):
    """Runs a command line in this process, in the test's `tmp_path`."""

    def call(*arguments, stdin=""):
        with chdir(tmp_path):
            return run_here(*arguments, stdin=stdin)

    return call
