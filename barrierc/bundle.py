"""The wheel's one file of things worked out beforehand: parser tables, the topic that declares each
name, and the modules' bytecode. A checkout has none, and does without.

It holds marshalled values one after another: first their places by key, counted from the end.
"""

from __future__ import annotations

import marshal
import os
import sys
from importlib.machinery import EXTENSION_SUFFIXES, ExtensionFileLoader, ModuleSpec
from mmap import ACCESS_READ, mmap

from barrierc.hints import TYPE_CHECKING, Any, cast

if TYPE_CHECKING:
    from collections.abc import Mapping
    from importlib.abc import Loader
    from types import ModuleType

NAME = "bundle.marshal"
PYTHON_KEY = "python"  # names the Python whose bytecode is in it
COMPILED = "compiled"  # stands for the bytecode of an extension module

PACKAGE_FOLDER = os.path.dirname(__file__)


def _mapped() -> memoryview:
    try:
        with open(os.path.join(PACKAGE_FOLDER, NAME), "rb", buffering=0) as file:
            return memoryview(mmap(file.fileno(), 0, access=ACCESS_READ))
    except FileNotFoundError:
        return memoryview(marshal.dumps({}))


_CONTENTS = _mapped()
_PLACES: dict[str, int] = marshal.loads(_CONTENTS)


def bundled(key: str) -> Any:
    """None if there is no such value."""
    return marshal.loads(_CONTENTS[_PLACES[key] :]) if key in _PLACES else None


def bundle_of(values: Mapping[str, Any]) -> bytes:
    parts = {key: marshal.dumps(value) for key, value in values.items()}
    places, place = {}, -sum(map(len, parts.values()))
    for key, part in parts.items():
        places[key] = place
        place += len(part)
    return b"".join([marshal.dumps(places), *parts.values()])


class BundleImporter:
    """Imports our modules without searching folders, or opening and checking a file for each."""

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        code = bundled(name) if name.startswith("barrierc.") else None
        if code is None:
            return None
        stem = PACKAGE_FOLDER + name.removeprefix("barrierc").replace(".", os.sep)
        if code == COMPILED:
            file = stem + EXTENSION_SUFFIXES[0]
            spec = ModuleSpec(name, ExtensionFileLoader(name, file), origin=file)
        else:
            file = PACKAGE_FOLDER + code.co_filename.removeprefix("barrierc")
            spec = ModuleSpec(name, cast("Loader", self), origin=file, loader_state=code)
            if file.endswith("__init__.py"):
                spec.submodule_search_locations = [stem]
        spec.has_location = True
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        """An ordinary module will do."""

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__ is not None
        exec(module.__spec__.loader_state, vars(module))


def import_from_bundle() -> None:
    """Only for a process that is ours."""
    if bundled(PYTHON_KEY) == sys.implementation.cache_tag:
        sys.meta_path.insert(0, BundleImporter())
