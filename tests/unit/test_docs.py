"""The manual's commands run, its links lead somewhere, and the tests that it cites exist."""

import os
import re
import shutil
import subprocess
import sys
from importlib.util import find_spec

import numpy as np
import pytest
from corpus import ROOT
from programs import ENVIRONMENT, PATH, recent_llvm

import barrierc
from barrierc.cli.flags import load_tool
from barrierc.simulator.launching.launch_file import parse_launch_file

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLES = sorted((ROOT / "examples").glob("*.mlir"))  # whose comments give commands
# .ci/run installs the package and runs the make targets. The lit command has its own test below.
RUN_ELSEWHERE = ("pip install .", "make ", "lit ")
RECIPES = re.search(r"(?s)## Recipes\n.*?\n(?=## )", (ROOT / "docs" / "check.md").read_text())[0]


def blocks_in(text, language):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def blocks(page, language):
    """But for the recipes', which need other programs and have their own test."""
    return blocks_in(page.read_text().replace(RECIPES, ""), language)


def commands(page):
    if page.suffix == ".mlir":
        return re.findall(r"(?m)^//   (barrierc .*)", page.read_text())
    return "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()


def shell(command, folder, **variables):
    return subprocess.run(
        ["bash", "-o", "pipefail", "-c", command],
        cwd=folder,
        env={**ENVIRONMENT, **variables},
        capture_output=True,
        text=True,
        errors="replace",
    )


def by_name(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@by_name([page for page in PAGES + EXAMPLES if commands(page)])
def test_commands_run_in_order(page, tmp_path):
    """One that is meant to fail says so, as in `# exits 1`."""
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    for command in commands(page):
        if command.startswith(RUN_ELSEWHERE):
            continue
        if re.search(r"\bllc\b|--emit asm", command) and not recent_llvm("llc"):
            continue
        if "--emit obj" in command and not (recent_llvm("llc") and shutil.which("ptxas")):
            continue
        if "block_sum" in command and not shutil.which("clang++", path=ENVIRONMENT["PATH"]):
            continue
        stated = re.search(r"# exits (\d)", command)
        done = shell(command, tmp_path)
        assert done.returncode == (int(stated[1]) if stated else 0), (command, done.stderr)


def test_the_tests_of_a_kernel_in_the_manual_pass(tmp_path):
    page = ROOT / "docs" / "run.md"
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    (tmp_path / "test_kernel.py").write_text(blocks(page, "python")[0])
    (tmp_path / "squares.mlir").write_text(*blocks(page, "mlir"))
    (configuration,) = blocks(ROOT / "docs" / "cli.md", "python")
    (tmp_path / "lit.cfg.py").write_text(f'{configuration}config.suffixes = [".mlir"]\n')
    done = shell("python -m pytest -q test_kernel.py && lit -v squares.mlir", tmp_path)
    assert "1 passed" in done.stdout, done.stdout + done.stderr
    assert "Passed: 1" in done.stdout, done.stdout + done.stderr


@pytest.mark.skipif(not find_spec("triton"), reason="needs triton")
def test_the_test_of_a_triton_kernel_in_the_manual_passes(tmp_path):
    (tmp_path / "test_kernel.py").write_text(blocks(ROOT / "docs" / "run.md", "python")[1])
    done = shell("python -m pytest -q test_kernel.py", tmp_path)
    assert "1 passed" in done.stdout, done.stdout + done.stderr


# Each recipe's producer, an edit that makes its kernel race, and the file that is then blamed.
BROKEN_RECIPES = {
    "Triton and Gluon": (
        "triton",
        r"store\(out \+ at",
        "store(out + column // 2",
        "test_softmax.py",
    ),
    "CUDA": ("clang++", r" __syncthreads\(\);", "", "block_sum.cu"),
    "HIP": ("clang++", r" __syncthreads\(\);", "", "reverse.hip"),
    "IREE": (
        "iree-compile",
        "barrierc check",
        "sed -i '/call.*s.barrier/d' kernels/*.ll; \\g<0>",
        ".ll",
    ),
    "GLSL": ("glslangValidator", r" barrier\(\);", "", "reverse.comp"),
}


def is_installed(producer):
    if producer == "clang++":
        return recent_llvm("llc") and shutil.which(producer, path=PATH)
    return find_spec(producer) if producer == "triton" else shutil.which(producer, path=PATH)


def follow(recipe, folder, edit):
    """A block of source starts with its file's name, in a comment."""
    (folder / "examples").mkdir(parents=True)
    for name in re.findall(r"examples/[\w.]+", recipe):
        (folder / name).write_text(edit((ROOT / name).read_text()))
    for source in blocks_in(recipe, "(?:python|mlir)"):
        (folder / source.split()[1]).write_text(edit(source))
    return shell(edit("".join(["set -e\n", *blocks_in(recipe, "sh")])), folder)


@pytest.mark.parametrize("recipe", RECIPES.split("### ")[1:], ids=lambda text: text.split()[0])
def test_a_recipe_passes_and_finds_a_race(recipe, tmp_path):
    producer, right, wrong, blamed = BROKEN_RECIPES[recipe.splitlines()[0]]
    if not is_installed(producer):
        pytest.skip(f"needs {producer}")
    done = follow(recipe, tmp_path / "right", lambda text: text)
    assert done.returncode == 0, done.stdout + done.stderr
    done = follow(recipe, tmp_path / "wrong", lambda text: re.sub(right, wrong, text))
    said = done.stdout + done.stderr
    assert done.returncode == 1 and re.search(rf"{blamed}:\d+:\d+: error: race", said), said


def test_the_launch_file_in_the_manual_is_valid(tmp_path):
    np.save(tmp_path / "values.npy", np.zeros(512, np.float32))
    (text,) = blocks(ROOT / "docs" / "run.md", "json")
    assert len(parse_launch_file(text, str(tmp_path / "launch.json")).positional) == 7


def test_the_make_targets_exist():
    targets = {
        name for page in PAGES for name in re.findall(r"(?m)(?:^|`)make (\w+)", page.read_text())
    }
    assert targets <= set(re.findall(r"(?m)^(\w+):", (ROOT / "Makefile").read_text()))


def test_bash_completes_after_the_line_in_the_manual(tmp_path):
    (line,) = [each for each in commands(ROOT / "docs" / "cli.md") if "COMPLETE" in each]
    press_tab = "COMP_WORDS=(barrierc opt --canon) COMP_CWORD=2; _barrierc_completion barrierc"
    done = shell(f'{line}; {press_tab}; echo "${{COMPREPLY[@]}}"', tmp_path)
    assert done.stdout == "--canonicalize\n"


@pytest.mark.parametrize(
    ("page", "example", "right", "wrong"),
    [
        ("README.md", "reduction.mlir", r" *gpu.barrier.*\n", ""),
        ("docs/check.md", "double_buffer.mlir", "wait.group 1", "wait.group 2"),
    ],
)
def test_check_says_what_the_manual_quotes(barrierc_cli, tmp_path, page, example, right, wrong):
    kernel = (ROOT / "examples" / example).read_text()
    (tmp_path / example).write_text(re.sub(right, wrong, kernel))
    said = barrierc_cli("check", example).stderr.splitlines()
    assert [line for line in blocks(ROOT / page, "text")[0].splitlines() if line not in said] == []


def test_explain_says_what_the_manual_quotes(barrierc_cli, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    said = barrierc_cli("explain", "examples/tdm_pipeline.mlir").stdout
    (quoted,) = blocks(ROOT / "docs" / "explain.md", "text")
    lines = [line.split() for line in said.splitlines()] + [["..."]]
    assert [line for line in quoted.splitlines() if line.split() not in lines] == []


@pytest.mark.parametrize("name", ["opt", "translate"])
def test_the_manual_names_every_flag(name):
    manual = (ROOT / "docs" / "cli.md").read_text()
    flags = [flag.name for section in load_tool(name).sections for flag in section.flags]
    assert [flag for flag in flags if f"-{flag}" not in manual] == []


@by_name(PAGES)
def test_links_and_cited_tests_exist(page):
    text = page.read_text()
    targets = [page.parent / link for link in re.findall(r"\]\(([\w./-]+)[)#]", text)]
    targets += [ROOT / "tests" / name for name in re.findall(r"`((?:lit|unit)/[\w./-]+)`", text)]
    outside_package = [each for each in targets if ROOT / "barrierc" not in each.resolve().parents]
    assert [str(each) for each in outside_package if not each.exists()] == []


def test_the_op_and_the_rule_of_the_tour_work():
    """In a process of its own, because a dialect stays declared."""
    use = """
import barrierc
from barrierc.rewrite.greedy import rewrite_greedily

module = barrierc.parse('''
func.func @f(%x: i8) -> i8 {
  %same = toy.rotate %x by 0 : i8
  %other = toy.rotate %same by 3 : i8
  return %other : i8
}''')
rewrite_greedily(module, RULES)
print(barrierc.to_text(module))
"""
    script = "".join(blocks(ROOT / "docs" / "architecture.md", "python")) + use
    home = os.path.dirname(barrierc.__path__[0])
    done = subprocess.run([sys.executable, "-c", script], cwd=home, capture_output=True, text=True)
    assert "%0 = toy.rotate %arg0 by 3 : i8" in done.stdout, done.stderr


def test_the_recipe_for_an_llvm_checkout_works(tmp_path):
    """The checkout's own configuration files need a build of LLVM, so they must stay unread."""
    page = ROOT / "docs" / "compatibility.md"
    (configuration,), (command,) = blocks(page, "python"), commands(page)
    checkout = "llvm-project/mlir/test"
    tests = f"{checkout}/Conversion/AMDGPUToROCDL"
    files = {
        "empty/lit.cfg.py": configuration,
        f"{checkout}/lit.cfg.py": "config.llvm_tools_dir",
        f"{tests}/lit.local.cfg": "config.run_rocm_tests",
        f"{tests}/Inputs/bad.mlir": "no test",
        f"{tests}/one.mlir": "// RUN: mlir-opt %s | filecheck %s\n// CHECK: module\n",
        f"{tests}/two.mlir": "// RUN: not mlir-translate --mlir-to-llvmir %S/Inputs/bad.mlir\n",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    before = sorted((tmp_path / checkout).rglob("*"))
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    done = shell(command, tmp_path / "empty", HOME=str(tmp_path), XDG_CACHE_HOME=cache)
    assert "Passed: 2 (100.00%)" in done.stdout, done.stdout + done.stderr
    assert sorted((tmp_path / checkout).rglob("*")) == before
