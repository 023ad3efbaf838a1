"""The checker as a whole: examples, the command line, and its integer arithmetic."""

import io
import json
import random
from pathlib import Path
from xml.etree import ElementTree

import pytest

import barrierc
from barrierc.cli.console import Console
from barrierc.cli.launching import progress_bar
from barrierc.dialects.amdgpu.counters import pack_waitcnt, unpack_waitcnt
from barrierc.dialects.arith import arith
from barrierc.ir.dialect import all_dialects, find_op
from barrierc.semantics.integers import BINARY, COMPARISONS
from barrierc.semantics.operations import ops_computing
from barrierc.simulator import budget, models
from barrierc.simulator.raising.internal import amdgcn, ptx
from benchmarks.synchronized import KERNELS

EXAMPLES = sorted((Path(__file__).parents[3] / "examples").glob("*.mlir"))
SETTINGS = {"mbarrier.mlir": {"block": [128]}}
NOT_NEEDED = {("tdm_pipeline.mlir", 2)}  # the barrier of the first step does its work too
DOUBLE_BUFFER = next(path for path in EXAMPLES if path.name == "double_buffer.mlir").read_text()
TOO_DEEP = DOUBLE_BUFFER.replace("wait.group 1", "wait.group 2")


def verdicts(module, **settings):
    return {report.verdict for report in barrierc.check_kernels(module, **settings)}


def is_synchronizing(op):
    return models.synchronization_of(op.name) is not None


def barriers_and_waits(module):
    """With a loop that polls in place of the poll."""
    found = []
    for op in module.walk():
        if is_synchronizing(op) and not op.is_used():
            found += [op] * any(word in op.name.lower() for word in ("barrier", "wait"))
        elif op.name == "scf.while" and not op.is_used():
            found += [op] * any(map(is_synchronizing, op.walk()))
    return found


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.name)
def test_an_example_is_clean_and_needs_each_barrier_and_wait(path):
    settings = SETTINGS.get(path.name, {})
    module = barrierc.parse_file(path)
    assert verdicts(module, **settings) == {"clean"}
    count = len(barriers_and_waits(module))
    assert count
    for index in range(count):
        module = barrierc.parse_file(path)
        op = barriers_and_waits(module)[index]
        op.erase()
        expected = "clean" if (path.name, index) in NOT_NEEDED else "faulty"
        assert expected in verdicts(module, **settings), op.location.file_position().line


@pytest.mark.parametrize("name", KERNELS)
def test_the_benchmark_kernels_are_clean(name):
    assert verdicts(barrierc.parse(KERNELS[name](128, 4))) == {"clean"}


def test_every_model_is_of_a_declared_op():
    for dialect in all_dialects():
        models.synchronization_of(f"{dialect.name}.")
    unknown = [name for name in models._MODELS if find_op(name) is None and name[0] != "@"]
    internal = {each.name for dialect in (ptx, amdgcn) for each in dialect.ops.values()}
    assert set(unknown) - internal == set()


def test_json(barrierc_cli):
    done = barrierc_cli("check", "--format=json", stdin=TOO_DEEP)
    report = json.loads(done.stdout)
    assert (done.status, done.stderr, report["verdict"]) == (1, "", "faulty")
    (finding,) = report["findings"]
    assert finding["kind"] == "race"
    assert "cp.async group 0 is still pending: the wait leaves 2 in flight" in finding["message"]
    read = {"file": "<stdin>", "line": 32, "column": 16, "label": "thread 0 reads it"}
    assert finding["locations"][0] == read


@pytest.mark.parametrize(
    ("flag", "status", "words"),
    [
        ("--kernel=tile_sums", 0, "tile_sums: clean"),
        ("--max-steps=100", 3, "takes more than 100 steps"),
        ("--block=128", 1, "out-of-bounds"),
        ("--kernel=tile_sum", 2, "did you mean 'tile_sums'?"),
        ("--arg=n=1", 2, "no kernel has an argument 'n'"),
        ("--arg=in=8x256", 2, "cannot be 8x256"),
        ("--arg=in", 2, "is not NAME=VALUE"),
        ("--block=0", 2, "from 1 up"),
        ("--target=sm_1", 2, "unknown target"),
    ],
)
def test_exit_status(barrierc_cli, flag, status, words):
    done = barrierc_cli("check", flag, stdin=DOUBLE_BUFFER)
    assert done.status == status
    assert words in done.stdout + done.stderr


@pytest.mark.parametrize(
    "settings",
    [
        {"block": [0]},
        {"grid": [1, 1, 1, 1]},
        {"workgroup": [-1]},
        {"wave_size": -3},
        {"wave_size": 1000},
        {"max_steps": -5},
    ],
    ids=str,
)
def test_settings_out_of_range_are_refused(settings):
    with pytest.raises(ValueError, match=r"from \d|1 or more"):
        verdicts(barrierc.parse(DOUBLE_BUFFER), **settings)


def test_an_argument_with_a_location_keeps_its_name(barrierc_cli):
    text = 'func.func @f(%n: index loc("a.py":1:2)) { return }'
    assert "%n is 3" in barrierc_cli("check", "--block=1", "--arg=n=3", stdin=text).stdout


def test_the_timeline_has_its_lanes_and_keeps_names_as_text(barrierc_cli, tmp_path):
    text = TOO_DEEP.replace("@tile_sums", '@"<b>&\\01"')
    barrierc_cli("check", f"--timeline={tmp_path / 'run.svg'}", stdin=text)
    words = list(ElementTree.parse(tmp_path / "run.svg").getroot().itertext())
    assert {"warp 0", "warp 1", "cp.async", "race"} <= set(words)
    assert any(each.startswith("<b>&") for each in words)


def test_the_picture_in_the_manual_is_current(barrierc_cli, tmp_path):
    barrierc_cli("check", f"--timeline={tmp_path / 'run.svg'}", stdin=TOO_DEEP)
    picture = Path(__file__).parents[3] / "docs" / "timeline.svg"
    assert (tmp_path / "run.svg").read_text() == picture.read_text()


def test_a_long_run_shows_a_progress_bar_on_a_terminal(monkeypatch):
    class Terminal(io.BytesIO):
        def isatty(self):
            return True

    monkeypatch.setenv("TERM", "xterm")
    terminal = Terminal()
    with progress_bar(Console(io.BytesIO(), io.BytesIO(), terminal), "checking") as show:
        show(1000, 0, 64)
        assert terminal.getvalue() == b""
        show(50_000_000, 32, 64)
    assert b"50M steps, 32 of 64 workgroups done" in terminal.getvalue()


def test_arithmetic_agrees_with_the_folders():
    """Each result is compared with the folders', and a wrong one leads to a trap."""
    generator = random.Random(2)
    lines = ["%tid = gpu.thread_id x", "%zero = arith.index_cast %tid : index to i8"]
    meanings = {
        f"{name} ": (BINARY[each], "i8") for name, each in ops_computing(arith, BINARY).items()
    }
    meanings |= {f"arith.cmpi {name}, ": (each, "i1") for name, each in COMPARISONS.items()}
    for head, (meaning, type) in meanings.items():
        for _ in range(12):
            a, b = generator.randrange(256), generator.choice([1, 3, 7, 127, 128, 200, 255])
            expected, n = meaning(a, b, 8), len(lines)
            if expected is not None:
                lines += [
                    f"%c{n} = arith.constant {a} : i8\n%a{n} = arith.addi %zero, %c{n} : i8",
                    f"%b{n} = arith.constant {b} : i8\n%r{n} = {head}%a{n}, %b{n} : i8",
                    f"%e{n} = arith.constant {int(expected)} : {type}",
                    f"%wrong{n} = arith.cmpi ne, %r{n}, %e{n} : {type}",
                    f"scf.if %wrong{n} {{ llvm.intr.trap }}",
                ]
    text = "func.func @f() {\n" + "\n".join(lines) + "\nreturn\n}"
    assert verdicts(barrierc.parse(text), block=[1]) == {"clean"}
    assert verdicts(barrierc.parse(text), block=[2]) == {"incomplete"}


def test_a_run_ends_before_memory_does(monkeypatch):
    monkeypatch.setattr(budget, "MAX_BYTES", 1 << 20)
    text = """func.func @f(%out: memref<?xf32>, %x: f32) {
      affine.for %i = 0 to 1000000000000 step 1024 { affine.store %x, %out[%i] : memref<?xf32> }
      return
    }"""
    (report,) = barrierc.check_kernels(barrierc.parse(text), block=[1])
    assert [gap.message for gap in report.gaps] == ["the run's buffers take more than 1 MiB"]


@pytest.mark.parametrize("generation", [8, 9, 10, 11])
def test_a_packed_wait_reads_back(generation):
    counts = {"vm": 13 if generation < 9 else 45, "ds": 2}
    assert unpack_waitcnt(pack_waitcnt(counts, generation), generation) == counts
