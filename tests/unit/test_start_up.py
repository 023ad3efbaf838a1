"""A run loads only what its input needs, in whichever order that is."""

import marshal
import subprocess
import sys
from pathlib import Path

import pytest
from programs import ENVIRONMENT

from barrierc.bundle import bundle_of

EXAMPLES = Path(__file__).parents[2] / "examples"

# Each topic is the first of its dialect to load, in a copy of a process that has loaded none.
EACH_TOPIC_ALONE = """
import os
from barrierc.ir.dialect import dialect_names, find_dialect
from barrierc.syntax.formats.ops import op_syntax

def alone(work, *arguments):
    if os.fork() == 0:
        try:
            work(*arguments)
        except Exception as error:
            print(*arguments, repr(error), flush=True)
        os._exit(0)
    os.wait()

def compile_formats(name, topic):
    dialect = find_dialect(name)
    dialect.load_topic(topic)
    for op in list(dialect.ops.values()):
        op_syntax(op)
    for cls in [*dialect.types.values(), *dialect.attributes.values()]:
        cls.schema.syntax()

def each_topic(name):
    for topic in find_dialect(name).unloaded_topics:
        alone(compile_formats, name, topic)

for name in dialect_names():
    alone(each_topic, name)
print("done")
"""


def python(*arguments):
    command = [sys.executable, "-P", *arguments]
    return subprocess.run(command, env=ENVIRONMENT, capture_output=True, text=True, check=True)


def test_a_topic_needs_none_that_it_does_not_import():
    assert python("-c", EACH_TOPIC_ALONE).stdout == "done\n"


def modules_loaded_by(command, example):
    arguments = ["-m", "barrierc", *command.split(), str(EXAMPLES / example)]
    python(*arguments)  # a checkout has Lark build its tables, once
    report = python("-X", "importtime", *arguments).stderr
    return {line.rpartition("|")[2].strip() for line in report.splitlines()}


@pytest.mark.parametrize("command", ["opt", "opt --canonicalize --cse", "translate --to-llvmir"])
def test_slow_modules_stay_unloaded(command):
    loaded = modules_loaded_by(command, "mbarrier.mlir")
    assert "barrierc.cli.job" in loaded
    assert not loaded & {"click", "dataclasses", "lark", "numpy", "rich", "typing"}


def test_a_kernel_of_ordinary_floats_does_without_the_small_ones():
    packages = {name.partition(".")[0] for name in modules_loaded_by("check", "reduction.mlir")}
    assert packages & {"numpy", "ml_dtypes"} == {"numpy"}


def test_a_bundle_holds_each_value_at_its_place():
    values = {"first": [1, "a"], "second": b"\0" * 9, "last": {}}
    contents = bundle_of(values)
    places = marshal.loads(contents)
    assert {key: marshal.loads(contents[place:]) for key, place in places.items()} == values
