"""`run` as a whole: what it starts, and how it ends."""

import subprocess
import sys

import numpy as np
import pytest
from corpus import ROOT
from programs import ENVIRONMENT

import barrierc

# Every thread stores its id in the one element.
RACY = """gpu.module @m {
  gpu.func @k(%out: memref<1xindex>) kernel attributes {known_block_size = array<i32: 2, 1, 1>} {
    %c0 = arith.constant 0 : index
    %t = gpu.thread_id x
    memref.store %t, %out[%c0] : memref<1xindex>
    MORE
    gpu.return
  }
}"""


@pytest.fixture
def run(barrierc_cli, tmp_path):
    np.save(tmp_path / "out.npy", np.array([7]))

    def call(*flags, more=""):
        text = RACY.replace("MORE", more)
        return barrierc_cli("run", "--arg=out=out.npy", "--save=saved", *flags, stdin=text)

    return call


def test_a_finding_fails_the_run_and_the_output_is_still_saved(run, tmp_path):
    done = run()
    assert (done.status, done.stdout) == (1, "")
    assert "<stdin>:5:5: error: race:" in done.stderr
    assert np.load(tmp_path / "saved" / "0.npy")[0] in (0, 1)


@pytest.mark.parametrize("flag", ["--no-check", "--accept=race:5"])
def test_a_race_can_be_let_pass(run, flag):
    assert run(flag).status == 0


@pytest.mark.parametrize(
    ("more", "words"),
    [
        ("memref.store %t, %out[%t] : memref<1xindex>", ":6:5: error: out-of-bounds"),
        ('"other.effect"() : () -> ()', ":6:5: error: incomplete: 'other.effect' is not modelled"),
        ("cf.br ^again\n^again:\ncf.br ^again\n^never:", "raise --max-steps"),
        (
            "%id = arith.constant 1 : i32\n%n = arith.constant 64 : i32\n"
            "nvvm.barrier id = %id number_of_threads = %n",
            ":8:1: error: deadlock",
        ),
    ],
)
def test_without_checks_what_cannot_go_on_is_still_an_error(run, more, words):
    done = run("--no-check", "--max-steps=100000", more=more)
    assert done.status == 1
    assert words in done.stderr


def test_a_run_that_stops_saves_nothing(run, tmp_path):
    run(more='"other.effect"() : () -> ()')
    assert not (tmp_path / "saved").exists()


def test_it_does_not_choose_among_kernels():
    module = barrierc.parse("func.func @a() { return }\nfunc.func @b() { return }")
    with pytest.raises(ValueError, match="several kernels"):
        barrierc.run(module, block=[1])
    assert barrierc.run(module, kernel="b", block=[1]) == ""


def test_a_bound_is_no_size_to_run_with():
    text = "llvm.func @k() attributes {nvvm.kernel, nvvm.maxntid = array<i32: 64>} { llvm.return }"
    with pytest.raises(barrierc.DiagnosticError, match="is only bounded"):
        barrierc.run(barrierc.parse(text))


def test_a_program_starts_at_main_or_at_its_entry():
    module = barrierc.parse("""
    func.func @main() { vector.print str "main\\n"
      return }
    func.func @other(%n: i32) { vector.print %n : i32
      return }""")
    assert barrierc.run(module) == "main\n"
    assert barrierc.run(module, -5, entry="other") == "-5\n"
    with pytest.raises(ValueError, match="there is no host function 'otter'"):
        barrierc.run(module, entry="otter")
    with pytest.raises(ValueError, match="'grid' is for one kernel"):
        barrierc.run(module, entry="main", grid=[2])


@pytest.mark.parametrize(
    "command",
    [
        ["opt", "--canonicalize", "--convert-to-llvm"],
        ["opt", "--help"],
        ["translate", "--to-llvmir"],
        ["translate", "--no-such-flag"],
    ],
    ids=" ".join,
)
def test_opt_and_translate_do_not_import_numpy(command):
    program = [sys.executable, "-X", "importtime", "-m", "barrierc"]
    file = ROOT / "examples" / "mbarrier.mlir"
    done = subprocess.run([*program, *command, file], env=ENVIRONMENT, capture_output=True)
    assert b"barrierc.cli.main" in done.stderr
    assert b"numpy" not in done.stderr
