"""lit's configuration for tests/lit. `--param processes` runs every command as a process."""

import os
import shutil
import sys

import lit.formats

ROOT = os.path.dirname(os.path.abspath(__file__))
sys.path.append(ROOT)  # last, so that an installed barrierc is the one under test

import barrierc.lit  # noqa: E402

# A feature that a test may require, and the programs that it stands for.
FEATURES = {
    "llvm": ("FileCheck", "llc", "lli", "llvm-as", "llvm-link", "opt"),
    "lld": ("ld.lld", "llvm-readelf"),
    "clang": ("clang",),
    "ptxas": ("ptxas",),
    "spirv-tools": ("spirv-as", "spirv-dis", "spirv-val"),
    "glslang": ("glslangValidator",),
}

config.name = "barrierc"
config.suffixes = [".mlir", ".ll", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = ROOT
config.test_exec_root = os.path.join(ROOT, "build", "lit")

# Release 22 comes first, because a bare `llc` may be too old for what barrierc writes.
path = os.pathsep.join(
    [os.path.dirname(sys.executable), "/usr/lib/llvm-22/bin", os.environ["PATH"]]
)
config.environment["PATH"] = path
for name in ("HOME", "PYTHONPYCACHEPREFIX", "XDG_CACHE_HOME"):
    if name in os.environ:
        config.environment[name] = os.environ[name]

for feature, programs in FEATURES.items():
    if all(shutil.which(program, path=path) for program in programs):
        config.available_features.add(feature)
    elif "all-tools" in lit_config.params:
        lit_config.fatal(f"the feature {feature} needs {', '.join(programs)}")

barrierc.lit.configure(config)
config.substitutions.append(("%python", sys.executable))
if "processes" in lit_config.params:
    config.test_format = lit.formats.ShTest()
