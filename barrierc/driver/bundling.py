"""Writes the wheel's bundle. `setup.py` runs this in a process that has loaded no dialect."""

from __future__ import annotations

import os
import sys
from collections.abc import Collection
from pathlib import Path

from barrierc import bundle
from barrierc.dialects.common.intrinsics import INTRINSICS_KEY, ops_by_intrinsic
from barrierc.ir.dialect import TOPICS_KEY, all_dialects, dialect_names, find_dialect
from barrierc.syntax.formats.ops import op_syntax
from barrierc.syntax.formats.respelt import former_format, respelt_formats
from barrierc.syntax.lalr.tables import built_table, grammar_text, grammars_folder
from barrierc.syntax.releases import FORMER_NAMES

# These go first, while none of their topics has loaded out of turn.
_IMPORTED_BY_OTHERS = ("llvm", "memref", "arith", "scf", "nvvm", "rocdl")


def write_bundle(package: str, compiled_files: Collection[str]) -> None:
    """`package` is the folder that will be installed; `compiled_files` start with its name."""
    values = _topics() | _tables() | _bytecode(Path(package), compiled_files)
    values |= {INTRINSICS_KEY + name: ops_by_intrinsic(name) for name in dialect_names()}
    Path(package, bundle.NAME).write_bytes(bundle.bundle_of(values))


def _topics() -> dict[str, object]:
    """For each name of each dialect, the topic that was loading when it was declared."""
    values: dict[str, object] = {}
    for name in dict.fromkeys([*_IMPORTED_BY_OTHERS, *dialect_names()]):
        dialect = find_dialect(name)
        assert dialect is not None
        topic_of: dict[str, str] = {}
        for topic in list(dialect.unloaded_topics):
            dialect.load_topic(topic)
            for key in [*dialect.ops, *dialect.types, *dialect.attributes]:
                topic_of.setdefault(key, topic)
        values[TOPICS_KEY + name] = topic_of
    return values


def _tables() -> dict[str, object]:
    """A file's table by the file's stem, and a format's by its grammar."""
    names = [entry.removesuffix(".lark") for entry in sorted(os.listdir(grammars_folder()))]
    grammars = {name: grammar_text(name) for name in names}
    for dialect in all_dialects():
        formats = [op_syntax(definition) for definition in dialect.ops.values()]
        formats += [each for op in dialect.ops.values() for _, each in respelt_formats(op)]
        for cls in [*dialect.types.values(), *dialect.attributes.values()]:
            formats.append(cls.schema.syntax())
        grammars.update({each.grammar: each.grammar for each in formats if each is not None})
    for former in FORMER_NAMES.values():
        grammars[former_format(former).grammar] = former_format(former).grammar
    texts = {f"{name}.lark": grammars[name] for name in names}  # `explain` quotes them
    return {**texts, **{key: built_table(grammar) for key, grammar in grammars.items()}}


def _bytecode(package: Path, compiled_files: Collection[str]) -> dict[str, object]:
    values: dict[str, object] = {bundle.PYTHON_KEY: sys.implementation.cache_tag}
    for path in sorted(package.rglob("*.py")):
        file = path.relative_to(package.parent)
        name = ".".join(file.with_suffix("").parts).removesuffix(".__init__")
        if str(file) in compiled_files:
            values[name] = bundle.COMPILED
        else:
            values[name] = compile(path.read_bytes(), file, "exec", dont_inherit=True)
    return values
