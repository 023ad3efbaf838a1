"""Reading command lines and files, writing files, and how a process ends."""

import codecs
import gc
import os
import pty
import resource
import signal
import stat
import subprocess
import sys

import pytest
from programs import BARRIERC, ENVIRONMENT

from barrierc.cli import job, opt
from barrierc.cli.flags import UsageError

CLEAN = "func.func @f(%x: i32) -> i32 {\n  // a comment\n  return %x : i32\n}\n"
BROKEN = "func.func @f() {\n  func.retrun\n}\n"


def start(*arguments, **settings):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen([*BARRIERC, *arguments], **{"env": ENVIRONMENT, **pipes, **settings})


def test_flags_take_one_dash_or_two_and_keep_their_order():
    options = opt.TOOL.read(["-cse", "in.mlir", "--canonicalize=top-down=0", "-o", "-", "--cse"])
    given = [(flag.name, value) for flag, value in options.given]
    assert given == [("cse", ""), ("canonicalize", "top-down=0"), ("o", "-"), ("cse", "")]
    assert options.input == "in.mlir"


def test_an_optional_value_is_never_the_next_word():
    options = opt.TOOL.read(["--split-input-file", "in.mlir"])
    assert (options.value(job.SPLIT_INPUT_FILE), options.input) == ("// -----", "in.mlir")


@pytest.mark.parametrize(
    ("flags", "on"), [([], True), (["-verify-each=0"], False), (["--verify-each=True"], True)]
)
def test_a_switch_takes_a_truth_value(flags, on):
    assert opt.TOOL.read(flags).on(opt.VERIFY_EACH) is on


def test_two_dashes_end_the_flags():
    assert opt.TOOL.read(["--", "-cse"]).input == "-cse"
    with pytest.raises(UsageError, match="one input file"):
        opt.TOOL.read(["a", "--", "b"])


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["opt", "--canonicalise"], "did you mean '--canonicalize'?"),
        (["opt", "--split-input-fil"], "did you mean '--split-input-file'?"),
        (["opt", "--convert-memref-to-llvm"], "finalize-memref-to-llvm"),
        (["opt", "--to-llvmir"], "barrierc translate"),
        (["opt", "-o"], "-o requires a value"),
        (["opt", "--verify-each=maybe"], "choose from true"),
        (["opt", "--verify-diagnostics=some"], "choose from all, only-expected"),
        (["opt", "--mlir-print-ir-after=csee"], "did you mean 'cse'?"),
        (["opt", "--pass-pipeline=builtin.module(csee)"], "'csee'"),
        (["translate"], "no translation was chosen"),
        (["check", "--block", "8,x"], "'x' is not a valid integer"),
        (["check", "--wave-size", "1000"], "the wave size must be"),
        (["otp"], "no such command"),
        ([], "Usage:"),
    ],
)
def test_bad_usage_exits_2(barrierc_cli, arguments, said):
    done = barrierc_cli(*arguments)
    assert (done.status, done.stdout) == (2, "")
    assert said in done.stderr


@pytest.mark.parametrize("command", [[], ["opt"], ["translate"]])
def test_help_and_version(barrierc_cli, command):
    assert barrierc_cli(*command, "-h").stdout.startswith(" ".join(["Usage: barrierc", *command]))
    assert "MLIR 24.0.0git, August 2026" in barrierc_cli(*command, "--version").stdout


def test_help_lists_every_flag_under_its_heading(barrierc_cli):
    text = barrierc_cli("opt", "--help").stdout
    for section in opt.TOOL.all_sections():
        listed = text.partition(f"\n{section.title}:\n")[2].partition("\n\n")[0]
        assert all(f"-{flag.name}" in listed for flag in section.flags)


@pytest.mark.parametrize(
    ("words", "offered"),
    [
        ("barrierc tr", "plain,translate"),
        ("barrierc opt --canon", "plain,--canonicalize"),
        ("barrierc opt -cse in", "file,in"),
        ("barrierc opt -o out", "file,out"),
    ],
)
def test_completion(barrierc_cli, monkeypatch, words, offered):
    monkeypatch.setenv("_BARRIERC_COMPLETE", "bash_complete")
    monkeypatch.setenv("COMP_WORDS", words)
    monkeypatch.setenv("COMP_CWORD", str(words.count(" ")))
    assert barrierc_cli().stdout.split() == [offered]


@pytest.mark.parametrize(
    "untidy",
    [
        CLEAN.replace("\n", "\r\n").encode(),
        codecs.BOM_UTF8 + CLEAN.encode(),
        CLEAN.encode("utf-16"),
        CLEAN.replace(" ", "\t").encode(),
        CLEAN.replace("comment", "caf\xe9").encode("latin-1"),
        CLEAN.rstrip().encode(),
        CLEAN.replace("// a comment", "").replace("\n", " ").encode(),
    ],
)
def test_untidy_input_reads_like_the_clean_file(barrierc_cli, untidy):
    done = barrierc_cli("opt", stdin=untidy)
    assert done == barrierc_cli("opt", stdin=CLEAN)
    assert done.status == 0


def test_the_bytes_of_a_string_are_kept_whatever_they_encode(barrierc_cli):
    module = b'module attributes {a.b = "caf%b"} {}'
    done = barrierc_cli("opt", stdin=module % b"\xe9")
    assert done == barrierc_cli("opt", stdin=module % rb"\E9")
    assert r'"caf\E9"' in done.stdout


@pytest.mark.parametrize(
    ("former", "advice"),
    [
        ("nvvm.barrier0.popc", "write 'nvvm.barrier.reduction'"),
        ("rocdl.sched.barrier 4096", "no class has a bit above 0x800"),
    ],
)
def test_an_older_spelling_gets_todays(barrierc_cli, former, advice):
    done = barrierc_cli("opt", stdin=f"llvm.func @f(%p: !llvm.ptr<3>) {{ {former} }}")
    assert done.status == 1
    assert advice in done.stderr.partition("\nhelp: ")[2]


@pytest.mark.parametrize(
    ("data", "what"),
    [
        (b"ML\xefR\x0d", "MLIR bytecode"),
        (b"\x03\x02\x23\x07\x00\x00\x01\x00", "a SPIR-V binary"),
        (b"BC\xc0\xde", "LLVM bitcode"),
        (b"; ModuleID = 'm'\n", "LLVM IR"),
        (b"@g = global i32 0\n", "LLVM IR"),
        (b"%pair = type { i8, i8 }\n", "LLVM IR"),
        ("; ModuleID = 'm'\n".encode("utf-16"), "LLVM IR"),
        (b"\ndefine void @f() {\n", "LLVM IR"),
    ],
)
def test_other_formats_are_named(barrierc_cli, data, what):
    done = barrierc_cli("opt", stdin=data)
    assert done.status == 1
    assert done.stderr.startswith(f"<stdin>:1:1: error: the input is {what}, not MLIR text\nhelp: ")


@pytest.mark.parametrize(
    ("data", "what"),
    [
        (b"\xc2\xa0", "U+00A0 NO-BREAK SPACE"),
        (b"\xe2\x80\x9c", "U+201C LEFT DOUBLE QUOTATION MARK"),
        (b"\x07", "U+0007"),
        (b"\xa0", "the byte 0xA0, which is not UTF-8"),
        (b"\x1b[0m", "the start of a terminal's colour code; save the text without colours"),
    ],
)
def test_a_character_that_is_hard_to_see_is_named(barrierc_cli, data, what):
    done = barrierc_cli("opt", stdin=b"module {" + data + b"}")
    assert done.stderr.startswith("<stdin>:1:9: error: unexpected character\n")
    assert done.stderr.endswith(f"\nhelp: that is {what}\n")


@pytest.mark.parametrize("path", ["missing.mlir", "."])
def test_an_unreadable_input(barrierc_cli, path):
    done = barrierc_cli("opt", path)
    assert done.status == 1
    assert f"cannot open input file '{path}'" in done.stderr


def test_output_may_replace_the_input_through_a_link(barrierc_cli, tmp_path):
    file = tmp_path / "f.mlir"
    file.write_text(CLEAN)
    file.chmod(0o640)
    (tmp_path / "link").symlink_to(file)
    assert barrierc_cli("opt", "f.mlir", "-o", "link") == (0, "", "")
    assert file.read_text() == barrierc_cli("opt", stdin=CLEAN).stdout
    assert stat.S_IMODE(file.stat().st_mode) == 0o640
    assert sorted(os.listdir(tmp_path)) == ["f.mlir", "link"]


def test_a_failed_run_leaves_the_output_alone(barrierc_cli, tmp_path):
    (tmp_path / "out").write_text("old")
    text = f"{CLEAN}// -----\n{BROKEN}"
    assert barrierc_cli("opt", "-split-input-file", "-o", "out", stdin=text).status == 1
    assert (tmp_path / "out").read_text() == "old"
    assert os.listdir(tmp_path) == ["out"]


@pytest.mark.parametrize("path", ["folder/", "loop", "missing/out"])
def test_output_that_names_no_file_is_refused(barrierc_cli, tmp_path, path):
    (tmp_path / "loop").symlink_to("loop")
    done = barrierc_cli("opt", "-o", path, stdin=CLEAN)
    assert (done.status, os.listdir(tmp_path)) == (1, ["loop"])
    assert f"cannot write output file '{path}'" in done.stderr


def test_the_caret_allows_for_wide_characters(barrierc_cli):
    done = barrierc_cli("opt", stdin='module attributes {a.b = "日本語"} { foo }')
    line, caret = done.stderr.split("\n")[1:3]
    assert caret.index("^") == line.index("foo") + 3


def test_output_to_a_pipe_does_not_replace_it(barrierc_cli, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with open(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)) as reader:
        assert barrierc_cli("opt", "-o", "pipe", stdin=CLEAN).status == 0
        assert "func.func @f" in reader.read()


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_disk_is_reported(barrierc_cli):
    done = barrierc_cli("opt", "-o", "/dev/full", stdin=CLEAN)
    assert done.status == 1
    assert "cannot write output file '/dev/full': No space left" in done.stderr


def test_a_write_that_fails_halfway_leaves_the_old_file(tmp_path):
    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))

    (tmp_path / "out").write_text("old")
    environment = {**ENVIRONMENT, "PYTHONDONTWRITEBYTECODE": "1", "XDG_CACHE_HOME": os.devnull}
    with start("opt", "-o", tmp_path / "out", env=environment, preexec_fn=fill_the_disk) as process:
        assert b"cannot write output file" in process.communicate(b"")[1]
    assert (process.returncode, os.listdir(tmp_path)) == (1, ["out"])
    assert (tmp_path / "out").read_text() == "old"


@pytest.mark.parametrize("is_writable", [True, False])
def test_concurrent_first_runs_with_or_without_a_cache(barrierc_cli, tmp_path, is_writable):
    home = tmp_path / "home"
    if not is_writable:
        home.write_text("a file, in which not even root can make a folder")
    (tmp_path / "input").write_text(CLEAN)
    environment = {**ENVIRONMENT, "HOME": str(home), "XDG_CACHE_HOME": ""}
    processes = [start("opt", tmp_path / "input", env=environment) for _ in range(3)]
    expected = barrierc_cli("opt", "input").stdout.encode()
    assert [process.communicate() for process in processes] == [(expected, b"")] * 3


def test_a_run_leaves_the_process_as_it_was(barrierc_cli):
    def state():
        settings = sys.getrecursionlimit(), gc.isenabled(), signal.getsignal(signal.SIGINT)
        return settings, os.getcwd(), sys.stdout, sys.stderr

    before, first = state(), barrierc_cli("opt", stdin=CLEAN)
    barrierc_cli("opt", "--mlir-print-op-generic", "--cse", stdin=CLEAN + BROKEN)
    barrierc_cli("opt", "--help")
    assert (state(), barrierc_cli("opt", stdin=CLEAN)) == (before, first)


@pytest.mark.parametrize("command", [["opt"], ["compile", "--target", "host"]])
def test_a_closed_pipe_ends_quietly(command):
    with start(*command) as process:
        process.stdout.close()
        process.stdin.write(CLEAN.encode())
        process.stdin.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


def heed_ctrl_c():
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # the tests may run as a background job


def test_ctrl_c_ends_quietly(tmp_path):
    os.mkfifo(tmp_path / "input")
    with start("opt", tmp_path / "input", preexec_fn=heed_ctrl_c) as process:
        with open(tmp_path / "input", "w"):  # returns once barrierc has opened it too
            process.send_signal(signal.SIGINT)
        assert (process.stderr.read(), process.wait()) == (b"", 130)


@pytest.mark.parametrize(
    ("event", "subject"),
    [("import", "barrierc.cli"), ("import", "barrierc.ir.tree"), ("os.rename", ".barrierc-")],
)
def test_ctrl_c_at_an_awkward_moment_leaves_no_trace(tmp_path, event, subject):
    script = f"""
import runpy, signal, sys

def press_ctrl_c(event, arguments):
    if event == {event!r} and {subject!r} in str(arguments[0]):
        signal.raise_signal(signal.SIGINT)

sys.addaudithook(press_ctrl_c)
runpy.run_module("barrierc", run_name="__main__")
"""
    command = [sys.executable, "-P", "-c", script, "opt", "-o", tmp_path / "out"]
    done = subprocess.run(
        command, input=b"", capture_output=True, env=ENVIRONMENT, preexec_fn=heed_ctrl_c
    )
    assert (done.returncode, done.stderr, os.listdir(tmp_path)) == (130, b"", [])


@pytest.mark.parametrize("no_color", ["", "1"])
def test_a_terminal_gets_colour_unless_it_declines(no_color):
    screen, terminal = pty.openpty()
    environment = {**ENVIRONMENT, "TERM": "xterm", "NO_COLOR": no_color}
    with start("opt", stderr=terminal, env=environment) as process:
        process.communicate(BROKEN.encode())
    shown = os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
    assert b"error: " in shown
    assert (b"\x1b[" in shown) == (not no_color)


def test_a_plain_run_imports_nothing_slow():
    slow = {"click", "rich", "lark", "dataclasses", "inspect", "json", "barrierc.passes.manager"}
    for _ in range(2):  # in a checkout, the first run may have to build the parser tables
        with start("opt", env={**ENVIRONMENT, "PYTHONPROFILEIMPORTTIME": "1"}) as process:
            _, log = process.communicate(CLEAN.encode())
    ours = log.decode().partition("| barrierc\n")[2]
    imported = {line.rpartition("|")[2].strip() for line in ours.splitlines()}
    assert "barrierc.cli.job" in imported
    assert not imported & slow
