"""`barrierc.lit` gives the results of separate processes, without starting them."""

import re
import resource
import subprocess
import sys
from pathlib import Path

from programs import ENVIRONMENT

CONFIG = """
import os, sys
import lit.formats
import barrierc.lit

config.name = "suite"
config.suffixes = [".mlir"]
config.pipefail = "no-pipefail" not in lit_config.params
config.recursiveExpansionLimit = 3
config.environment.update(os.environ)
barrierc.lit.configure(config, upstream_names=True)
config.substitutions.append(("%python", sys.executable))
if "processes" in lit_config.params:
    config.test_format = lit.formats.ShTest()

def log_process(event, arguments):
    if event == "subprocess.Popen" and {"barrierc", "filecheck"} & set(arguments[1][:4]):
        with open(os.path.join(os.path.dirname(__file__), "started"), "a") as log:
            log.write(arguments[3]["LIT_CURRENT_TESTCASE"] + "\\n")

sys.addaudithook(log_process)
"""
BODY = "func.func private @f()\n// CHECK: func.func private @f()\n// OTHER: absent\n"

# The RUN lines of a test, and its verdict. Whatever it leaves in %t is compared as well.
IN_THE_WORKER = {
    "pipe": (["mlir-opt %s | barrierc-opt | filecheck %s"], "PASS"),
    "files": (["barrierc opt < %s > %t", "barrierc opt %s >> %t", "filecheck %s < %t"], "PASS"),
    "not": (["not barrierc opt --bad 2>&1 | grep -q Unknown", "not not barrierc opt %s"], "PASS"),
    "bang": (["! barrierc opt missing 2>> %t"], "PASS"),
    "both-streams": (["not barrierc opt missing &> %t", "not barrierc opt x >> %t 2>&1"], "PASS"),
    "errors-only": (["barrierc opt %s --mlir-timing 2>&1 > %t | grep -q Total"], "PASS"),
    "empty-stdin": (["barrierc opt > %t"], "PASS"),
    "cd": (["mkdir -p %t.d && cd %t.d", "barrierc opt %s -o out", "cp %t.d/out %t"], "PASS"),
    "or": (["barrierc opt missing 2> %t || grep -q 'cannot open' %t"], "PASS"),
    "and": (["barrierc opt missing && touch %t ; barrierc opt %s"], "PASS"),
    "others": (["sed s/@f/@g/ %s | barrierc opt | env A=b sort | tee %t | grep -q @g"], "PASS"),
    "middle-fails": (["barrierc opt %s | grep absent | sort"], "FAIL"),
    "unread": (["%python -c 'print(10**6 * chr(97))' | barrierc opt %s"], "PASS"),
    "diff": (["barrierc opt %s > %t", "barrierc opt %s | diff %t -"], "PASS"),
    "export": (["export COLUMNS=60", "barrierc translate --help > %t"], "PASS"),
    "mismatch": (["barrierc opt %s | filecheck %s --check-prefix=OTHER"], "FAIL"),
    "pipefail": (["barrierc opt missing | sort"], "FAIL"),
    "succeeds": (["not barrierc opt %s"], "FAIL"),
    "unknown": (["barrierc opt %s | no-such-program || true"], "FAIL"),
    "killed": (["barrierc opt %s | not %python -c 'import os; os.kill(os.getpid(), 9)'"], "FAIL"),
    "runs-once": (["barrierc opt %s >> %t", "grep -c @f %t | grep -q 2"], "FAIL"),
    "no-input": (["barrierc opt < missing"], "UNRESOLVED"),
}
AS_PROCESSES = {
    "env": (["env COLUMNS=60 barrierc translate --help > %t"], "PASS"),
    "glob": (["barrierc opt %S/glo*.mlir > %t"], "PASS"),
    "echo": (["echo 'module @m {}' | barrierc opt > %t"], "PASS"),
    "descriptor": (["barrierc opt /dev/fd/0 -o /dev/fd/1 < %s > %t"], "PASS"),
    "umask": (["umask 077", "barrierc opt %s -o %t"], "PASS"),
    "crash": (["not --crash barrierc opt missing"], "FAIL"),
    "builtin": (["barrierc opt %s | cd %S"], "FAIL"),
}
CASES = IN_THE_WORKER | AS_PROCESSES


def limit_files_and_memory():
    resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
    resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 24, 1 << 24))


def run_lit(folder, cases, *flags):
    """The report, the verdicts, and the names of the tests that started one of our commands."""
    (folder / "lit.cfg.py").write_text(CONFIG)
    (folder / "started").write_text("")
    for name, lines in cases.items():
        (folder / f"{name}.mlir").write_text("".join(f"// RUN: {x}\n" for x in lines) + BODY)
    command = [sys.executable, "-c", "from lit.main import main; main()", "-a", *flags, folder]
    report = subprocess.run(
        command,
        env=ENVIRONMENT,
        capture_output=True,
        text=True,
        timeout=300,
        preexec_fn=limit_files_and_memory,
    ).stdout
    verdicts = re.findall(r"(?m)^(\w+): suite :: ([\w-]+)\.mlir", report)
    started = re.findall(r":: ([\w-]+)", (folder / "started").read_text())
    return report, {name: verdict for verdict, name in verdicts}, set(started)


def take_outputs(folder):
    outputs = {}
    for path in Path(folder, "Output").glob("*.tmp"):
        outputs[path.name] = path.read_bytes(), path.stat().st_mode
        path.unlink()
    return outputs


def test_results_equal_those_of_processes(tmp_path):
    lines = {name: each for name, (each, _) in CASES.items()}
    _, verdicts, started = run_lit(tmp_path, lines)
    outputs = take_outputs(tmp_path)
    assert verdicts == {name: verdict for name, (_, verdict) in CASES.items()}
    assert started == AS_PROCESSES.keys() - {"crash"}  # which starts LLVM's `not` instead
    assert run_lit(tmp_path, lines, "--param=processes")[1] == verdicts
    assert take_outputs(tmp_path) == outputs


def test_a_failure_is_reported_with_its_command_and_its_messages(tmp_path):
    report, _, _ = run_lit(tmp_path, {"test": ["barrierc opt %s", "barrierc opt missing | sort"]})
    assert "RUN: at line 2" in report
    assert "# | barrierc: error: cannot open input file 'missing'" in report


def test_without_pipefail_the_last_stage_decides(tmp_path):
    cases = {"first": ["barrierc opt missing | sort"], "last": ["sort | barrierc opt missing"]}
    assert run_lit(tmp_path, cases, "--param=no-pipefail")[1] == {"first": "PASS", "last": "FAIL"}


def test_an_endless_stage_ends_when_its_pipe_closes(tmp_path):
    cases = {
        "before": ["yes '' | head -3 | barrierc opt | grep -q module"],
        "unread": ["yes | barrierc opt %s | grep -q @f"],
        "after": ["barrierc opt %s | yes | head -3 | grep -q y"],
    }
    assert run_lit(tmp_path, cases)[1:] == (dict.fromkeys(cases, "PASS"), set())


def test_it_ends_in_a_pipeline_of_processes_too(tmp_path):
    cases = {
        "env": ["yes '' | head -3 | env A=b barrierc opt | grep -q module"],
        "umask": ["umask 077", "yes '' | tr a b | head -3 | barrierc opt | grep -q module"],
        "foreign": ["yes | head -3 | grep -q y"],
    }
    report, verdicts, _ = run_lit(tmp_path, cases)
    assert verdicts == dict.fromkeys(cases, "PASS") and len(report) < 100_000


def test_endless_input_is_refused(tmp_path):
    cases = {"ours": ["yes | barrierc opt"], "filecheck": ["yes long-line | filecheck %s"]}
    report, verdicts, _ = run_lit(tmp_path, cases)
    assert verdicts == dict.fromkeys(cases, "FAIL")
    assert report.count("the pipe holds more than 256 MiB") == 2


def test_no_state_passes_between_tests(tmp_path):
    """One worker runs them in order. The first leaves behind all that a test can."""
    struct = 'func.func private @g(!llvm.struct<"s", ({})>) attributes {{a.b = {}}}'
    (tmp_path / "first").write_text(struct.format("i32", "0.0") + '\n"a.op"() : () -> ()')
    (tmp_path / "second").write_text(struct.format("f32", "-0.0"))
    cases = {
        "a": [
            "export COLUMNS=50 && mkdir -p %t.d && cd %t.d",
            "barrierc opt %S/first --allow-unregistered-dialect --mlir-print-op-generic --cse",
            "barrierc opt --help",
        ],
        "b": [
            "barrierc opt second > %t",
            "not barrierc opt first 2>> %t",
            "barrierc opt --help >> %t",
        ],
    }
    results = []
    for flags in ([], ["--param=processes"]):
        assert run_lit(tmp_path, cases, "-j1", "--order=lexical", *flags)[1]["b"] == "PASS"
        results.append(take_outputs(tmp_path))
    assert results[0] == results[1]
