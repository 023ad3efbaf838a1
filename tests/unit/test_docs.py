"""The manual's commands run, its links lead somewhere, and the tests that it cites exist."""

import os
import re
import subprocess
import sys

import pytest
from corpus import ROOT
from programs import PATH, recent_llvm

import barrierc

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


def commands(page):
    text = "".join(blocks(page, "sh")).replace("\\\n", "")
    return re.findall(r"^barrierc .*", text, re.MULTILINE)


def by_name(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@by_name([page for page in PAGES if commands(page)])
def test_commands_run_in_order(page, tmp_path):
    """One that is meant to fail says so, as in `# exits 1`."""
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    for command in commands(page):
        if re.search(r"\bllc\b|--emit asm", command) and not recent_llvm("llc"):
            continue
        stated = re.search(r"# exits (\d)", command)
        done = subprocess.run(
            ["bash", "-o", "pipefail", "-c", command],
            cwd=tmp_path,
            env={**os.environ, "PATH": PATH},
            capture_output=True,
        )
        assert done.returncode == (int(stated[1]) if stated else 0), (command, done.stderr)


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
from barrierc.passes.greedy import rewrite_greedily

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


def test_the_configuration_for_an_llvm_checkout_works(tmp_path):
    (configuration,) = blocks(ROOT / "docs" / "compatibility.md", "python")
    (tmp_path / "lit.cfg.py").write_text(configuration)
    (tmp_path / "tests").mkdir()
    (tmp_path / "tests" / "one.mlir").write_text(
        "// RUN: mlir-opt %s | filecheck %s\n// CHECK: module\n"
    )
    command = ["lit", "-s", ".", "--param", f"tests={tmp_path / 'tests'}"]
    environment = {**os.environ, "PATH": PATH}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert "Passed: 1" in done.stdout, done.stdout + done.stderr
