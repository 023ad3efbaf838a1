"""Every declared op is parsed and printed by some test, and translated where that applies.

`test_round_trip` prints every lit input. A test that drives a family from its table lists the
members in its `COVERED_OPS`.
"""

from contextlib import suppress
from functools import cache
from importlib import import_module

import pytest
from corpus import ROOT, parse, valid_chunks

import barrierc
from barrierc.ir.dialect import dialect_names, find_dialect

TRANSLATED = ("llvm", "nvvm", "rocdl")


@cache
def driven_from_tables():
    paths = (ROOT / "tests/unit").rglob("test_*.py")
    listing = [path.relative_to(ROOT) for path in paths if "\nCOVERED_OPS" in path.read_text()]
    modules = [import_module(".".join(path.with_suffix("").parts)) for path in listing]
    return {name for module in modules for name in module.COVERED_OPS}


def names_in(module):
    return {op.name for op in module.walk()}


@cache
def parsed():
    return {name for chunk in valid_chunks() for name in names_in(parse(chunk.text))}


@cache
def translated():
    """The ops of inputs that a RUN line translates, or turns into inline PTX, with success."""
    found = set()
    for chunk in valid_chunks():
        module = parse(chunk.text)
        names = names_in(module)
        with suppress(barrierc.DiagnosticError), barrierc.Collector():
            if "convert-nvvm-to-llvm" in chunk.run_lines:
                barrierc.run_passes(module, "convert-nvvm-to-llvm")
                found |= names - names_in(module)
            if "to-llvmir" in chunk.run_lines:
                barrierc.to_llvmir(module)
                found |= names
    return found


def ops_of(dialect):
    return set(find_dialect(dialect).load_all().ops)


@pytest.mark.parametrize("dialect", dialect_names())
def test_every_op_is_parsed_and_printed(dialect):
    assert sorted(ops_of(dialect) - parsed() - driven_from_tables()) == []


@pytest.mark.parametrize("dialect", TRANSLATED)
def test_every_op_is_translated(dialect):
    assert sorted(ops_of(dialect) - translated() - driven_from_tables()) == []
