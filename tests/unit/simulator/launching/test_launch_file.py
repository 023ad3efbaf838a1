"""The launch file, and the flags that override it."""

import json
from contextlib import chdir
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pytest
from damage import mistyped, mutate
from fuzzing import Fuzzer
from programs import run_here

AXPY = """gpu.module @m {
  gpu.func @axpy(%a: f32, %x: memref<?xf32>, %y: memref<?xf32>, %n: i8) kernel {
    %i = gpu.global_id x
    %u = memref.load %x[%i] : memref<?xf32>
    %v = memref.load %y[%i] : memref<?xf32>
    %scaled = arith.mulf %a, %u : f32
    %sum = arith.addf %scaled, %v : f32
    memref.store %sum, %y[%i] : memref<?xf32>
    gpu.return
  }
}"""
X = np.arange(64, dtype=np.float32)
LAUNCH = {"block": [32], "grid": [2], "arguments": [0.5, {"file": "x.npy"}, {"file": "x.npy"}]}


@pytest.fixture
def run(barrierc_cli, tmp_path):
    """The launch file lies in a folder of its own, with its buffer."""
    (tmp_path / "case").mkdir()
    np.save(tmp_path / "case" / "x.npy", X)

    def call(launch, *flags, command="run"):
        data = launch if isinstance(launch, bytes) else json.dumps(launch, indent=1).encode()
        (tmp_path / "case" / "launch.json").write_bytes(data)
        saving = ["--save=out"] if command == "run" else []
        return barrierc_cli(command, "--launch=case/launch.json", *saving, *flags, stdin=AXPY)

    return call


def test_each_buffer_from_a_file_is_saved_by_position(run, tmp_path):
    assert run(LAUNCH) == (0, "", "")
    assert sorted(each.name for each in (tmp_path / "out").iterdir()) == ["1.npy", "2.npy"]
    assert np.array_equal(np.load(tmp_path / "out" / "1.npy"), X)
    assert np.array_equal(np.load(tmp_path / "out" / "2.npy"), 1.5 * X)
    assert np.array_equal(np.load(tmp_path / "case" / "x.npy"), X)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_marks_tabs_and_line_ends_change_nothing(run, tmp_path, encoding):
    text = json.dumps(LAUNCH, indent="\t").replace("\n", "\r\n")
    assert run(text.encode(encoding)).status == 0
    assert np.array_equal(np.load(tmp_path / "out" / "2.npy"), 1.5 * X)


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (["--arg=a=2"], 3 * X),
        (["--arg=0=-1e0"], 0 * X),
        (["--arg=x=64"], X),
        (["--arg=1=twice.npy"], 2 * X),
        (["--grid=1"], np.where(X < 32, 1.5 * X, X)),
    ],
)
def test_a_flag_overrides_the_file(run, tmp_path, flags, expected):
    np.save(tmp_path / "twice.npy", (2 * X).astype(">f4"))
    assert run(LAUNCH, *flags).status == 0
    assert np.array_equal(np.load(tmp_path / "out" / "2.npy"), expected)


def arguments(*values):
    return {**LAUNCH, "arguments": list(values)}


@pytest.mark.parametrize("command", ["run", "check"])
@pytest.mark.parametrize(
    ("launch", "words"),
    [
        (b'{"block": [32],\n}', "launch.json': line 2, column 1"),
        (b'{"grid": [1], "grid": [2]}', "the key 'grid' is given twice"),
        (b"[" * 100_000, "recursion"),
        ([], "the launch must be an object, not []"),
        ({"blocks": [1]}, "unknown key 'blocks'\nhelp: did you mean 'block'?"),
        ({"block": 32}, "block must be a list, not 32"),
        ({"block": [1, "2"]}, 'block[1] must be an integer, not "2"'),
        ({"grid": [0]}, "grid '0' is not one to three numbers from 1 up"),
        ({"shared_bytes": -1}, "dynamic shared memory must have from 0"),
        ({"target": "sm_1"}, "unknown target 'sm_1'"),
        ({"kernel": "axpi"}, "did you mean 'axpy'?"),
        ({"bindings": {"first": {}}}, "a key of bindings must be a binding's number"),
        ({"push_constants": [[1]]}, "push_constants[0] must be a number or null"),
        (arguments("1"), "arguments[0] must be a number, null, a buffer or a list"),
        (arguments(1, {"size": 4}), "arguments[1] has an unknown key 'size'"),
        (arguments(1, {"bytes": -4}), "arguments[1].bytes must be from 0"),
        (arguments(1, {"file": "no.npy"}), "arguments[1].file: cannot open 'case/no.npy'"),
        (arguments(1, {"file": "launch.json"}), "is not a .npy file"),
        (arguments(1, {"file": "x.npy", "bytes": 4}), "bytes is 4, but its contents have 256"),
        (arguments(1, {"tensor_map": {"box": [4]}}), "tensor_map lacks the key 'shape'"),
        (arguments({"bytes": 4}), "arguments[0] (%a) has type f32, and cannot be a buffer"),
        (arguments(1, 0.5), "arguments[1] (%x) has type memref<?xf32>, and cannot be 0.5"),
        (arguments(1, {"bytes": 6}), "cannot be a buffer of 6 bytes"),
        (
            arguments(1, None, None, 1.5),
            "has type i8, and cannot be 1.5\nhelp: it takes an integer",
        ),
        (arguments(1, None, None, 256), "arguments[3] (%n) has type i8, and cannot be 256"),
        (arguments(*[None] * 5), "'arguments' has 5 values, but the kernel takes 4"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_mistake_is_named(run, tmp_path, command, launch, words):
    done = run(launch, command=command)
    assert (done.status, done.stdout) == (2, "")
    assert words in done.stderr
    assert not (tmp_path / "out").exists()


def test_a_buffer_of_another_type_is_refused(run, tmp_path):
    np.save(tmp_path / "wide.npy", np.zeros(64))
    done = run(LAUNCH, "--arg=x=wide.npy")
    assert "cannot be an array of 64xfloat64\nhelp: it takes elements of type f32" in done.stderr


def test_nothing_is_saved_that_rests_on_what_was_not_given(run, tmp_path):
    done = run(arguments(None, {"file": "x.npy"}, {"file": "x.npy"}))
    assert done.status == 1
    assert "what %y holds in the end depends on the argument %a" in done.stderr
    assert not (tmp_path / "out").exists()


TENSOR_MAP = {"shape": [8, 8], "box": [4, 4], "element": "f32", "strides": [8, 1]}
LAUNCHES = [
    LAUNCH,
    {**LAUNCH, "target": "sm_90a", "kernel": "axpy", "cluster": [2], "wave_size": 32},
    {**arguments(1, {"bytes": 256}, {"file": "x.npy", "bytes": 256}, True), "shared_bytes": 64},
    {**LAUNCH, "bindings": {"0": {"file": "x.npy"}}, "push_constants": [1, None, {"bytes": 8}]},
    arguments(None, {"tensor_map": TENSOR_MAP, "file": "x.npy"}, [{"bytes": 256}, 96]),
]


def damaged_launches(chance):
    """The launch file, or else the header of the array that it names."""
    np.save(saved := BytesIO(), X)
    header, data = saved.getvalue().decode("latin-1").split("\n", 1)
    while True:
        texts = [json.dumps(chance.choice(LAUNCHES), indent=1), header]
        at = int(chance.random() < 0.2)
        texts[at] = chance.choice([mutate, mutate, mistyped])(texts[at], chance)
        launch = texts[0].encode(chance.choice(["utf-8", "utf-8-sig", "utf-16"]), "surrogatepass")
        array = f"{texts[1]:{len(header)}}\n{data}".encode("latin-1", "replace")
        yield chance.choice(["run", "check"]), launch, array


def exercise(command, launch, array):
    with TemporaryDirectory() as folder, chdir(folder):
        Path("launch.json").write_bytes(launch)
        Path("x.npy").write_bytes(array)
        done = run_here(command, "--launch=launch.json", "--max-steps=100000", stdin=AXPY)
    assert done.status in (0, 1, 2, 3) and "out of memory" not in done.stderr, done.stderr[-300:]
    return done.status


LAUNCH_FILES = Fuzzer(damaged_launches, exercise)


def test_a_damaged_file_is_read_or_refused():
    assert {0, 2} <= set(LAUNCH_FILES.short_run(200))
