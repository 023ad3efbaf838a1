"""What pyproject.toml cannot say: a wheel holds its bundle and, compiled, the hot modules.

Without a C compiler, or with BARRIERC_COMPILE=0, the same source is installed uncompiled.
"""

import atexit
import gc
import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.command.build_py import build_py

# Modules to compile, by package; `*` is all of them but those in LEFT_UNCOMPILED.
COMPILED = {
    "ir": "*",
    "ir/builtin": "*",
    "ir/tree": "*",
    "syntax": "*",
    "syntax/builtin": "*",
    "syntax/formats": "*",
    "syntax/lalr": "*",
    "syntax/memo": "*",
    "hardware": "data_layout",
    "dialects/affine": "scopes",
    "dialects/llvm": "aggregates",
    "dialects/common": "functions mixed region_branch",
    "dialects/scf": "counted_loops",
    "semantics": "ranges",
    "analysis": "call_graph",
    "analysis/dataflow": "solver",
    "rewrite": "branches folding greedy inlining merging naming patterns regions",
    "rewrite/canonical": "llvm",
    "rewrite/canonical/affine": "compose maps ranges",
    "rewrite/canonical/vector": "building extracts lanes queries",
    "rewrite/canonical/scf": "flow",
    "rewrite/conversion": "casts driver legality rewrite_cache value_mapping",
    "passes/transforms": "cse",
    "targets/llvmir": "spelling",
    "targets/llvmir/read": "attachments attributes bodies calls constants debug_info importer",
    "targets/llvmir/read/parse": "*",
    "targets/llvmir/write": "bodies builder functions module printer symbols templates translation "
    "values writer",
    "targets/llvmir/write/attributes": "sets",
    "targets/llvmir/write/constants": "insertions literals scalars",
    "targets/llvmir/write/debug": "locations nodes",
    "targets/llvmir/write/dialects/llvm": "instructions",
    "targets/llvmir/write/intrinsics": "calls",
    "simulator/raising/ptx": "lexer",  # it extends a compiled class
    "targets/spirv": "words",
    "targets/spirv/read": "*",
    "targets/spirv/write": "declarations flattening functions module",
}
# These run only at build time, or make classes at run time, which compiled code cannot do.
LEFT_UNCOMPILED = {"__init__", "build", "enums", "parametric"}
MODULES_PER_BATCH = 6

# A fresh folder outside the tree: no .so lands beside the source, and no stale file is shipped.
SCRATCH = tempfile.mkdtemp(prefix="barrierc-build-")
atexit.register(shutil.rmtree, SCRATCH, ignore_errors=True)


class BuildWithBundle(build_py):
    def run(self) -> None:
        super().run()
        if not self.editable_mode:
            package = os.path.join(self.build_lib, "barrierc")
            compiled = compiled_files() if self.distribution.ext_modules else []
            script = (
                f"import barrierc.driver.bundling as b; b.write_bundle({package!r}, {compiled})"
            )
            subprocess.run([sys.executable, "-B", "-c", script], check=True)


class BuildOnAllCores(build_ext):
    """setuptools compiles the files of one extension in turn, and one has nearly all the code."""

    def build_extensions(self) -> None:
        compile_in_turn = self.compiler.compile

        def compile_at_once(sources: list[str], **options: object) -> list[str]:
            with ThreadPoolExecutor(os.cpu_count()) as pool:
                return list(pool.map(lambda each: compile_in_turn([each], **options)[0], sources))

        self.compiler.compile = compile_at_once
        self.parallel = os.cpu_count()  # each module also has a small extension of its own
        super().build_extensions()


def can_compile() -> bool:
    """Whether there is a C compiler, and Python's headers for it."""
    from distutils import ccompiler, sysconfig  # setuptools supplies it

    from setuptools.errors import BaseError, CCompilerError

    probe = os.path.join(SCRATCH, "probe.c")
    with open(probe, "w") as file:
        file.write("#include <Python.h>\n")
    try:
        compiler = ccompiler.new_compiler()
        sysconfig.customize_compiler(compiler)
        compiler.compile([probe], SCRATCH, include_dirs=[sysconfig.get_python_inc()])
    except (BaseError, CCompilerError, OSError):
        return False
    return True


def compiled_files() -> list[str]:
    files = []
    for package, names in COMPILED.items():
        folder = Path("barrierc", package)
        stems = {path.stem for path in folder.glob("*.py")} - LEFT_UNCOMPILED
        files += [f"{folder / stem}.py" for stem in (stems if names == "*" else names.split())]
    return sorted(files)


def in_batches(sources: list[str]) -> list[str]:
    """Fewer files for the modules, which all include the same megabyte of headers."""
    modules = [each for each in sources if "__native_barrierc" in each]
    batches = []
    for start in range(0, len(modules), MODULES_PER_BATCH):
        batch = Path(SCRATCH, "c", f"batch{start}.c")
        members = modules[start : start + MODULES_PER_BATCH]
        batch.write_text("".join(f'#include "{Path(each).name}"\n' for each in members))
        batches.append(str(batch))
    return [each for each in sources if each not in modules] + batches


def extensions() -> list[Extension]:
    if "bdist_wheel" not in sys.argv or os.environ.get("BARRIERC_COMPILE") == "0":
        return []
    if not can_compile():
        sys.stderr.write("warning: no C compiler or Python.h; barrierc will run uncompiled\n")
        return []
    from mypyc.build import mypycify

    compiled = mypycify(
        [f"--cache-dir={SCRATCH}/mypy", "--follow-imports=silent", *compiled_files()],
        group_name="barrierc.compiled",
        target_dir=os.path.join(SCRATCH, "c"),
        debug_level="0",
        opt_level="2",  # the time goes into calls of libpython, so 3 only lengthens the install
        multi_file=True,
    )
    gc.freeze()  # collecting mypyc's objects at exit would take ten seconds
    # The files of a group whose name has a dot do not find its headers by themselves.
    compiled[0].include_dirs.append(os.path.join(SCRATCH, "c", "barrierc"))
    compiled[0].sources = in_batches(compiled[0].sources)
    return compiled


setup(
    ext_modules=extensions(),
    cmdclass={"build_py": BuildWithBundle, "build_ext": BuildOnAllCores},
    options={"build": {"build_base": SCRATCH}},
)
