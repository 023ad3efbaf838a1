"""A large split file gives the same output, diagnostics and status on many cores as on one."""

import subprocess

import pytest
from programs import BARRIERC, ENVIRONMENT


def chunk(number, is_broken):
    lines = [f"  %c{at} = llvm.mlir.constant({number + at} : i32) : i32\n" for at in range(500)]
    result = "%missing" if is_broken else f"%c{number}"
    return f"llvm.func @f{number}() -> i32 {{\n{''.join(lines)}  llvm.return {result} : i32\n}}\n"


@pytest.mark.parametrize("broken", [(), (1, 9, 11)], ids=["valid", "broken"])
@pytest.mark.parametrize(
    "command",
    ["opt", "opt --canonicalize --mlir-print-ir-after-all", "translate --to-llvmir"],
)
def test_the_cores_do_not_show(command, broken):
    text = "// -----\n".join(chunk(at, at in broken) for at in range(12))
    many, one = [
        subprocess.run(
            [*BARRIERC, *command.split(), "--split-input-file", *flags],
            input=text,
            env=ENVIRONMENT,
            capture_output=True,
            text=True,
            timeout=60,
        )
        for flags in ([], ["--mlir-disable-threading"])
    ]
    assert (many.returncode, many.stdout, many.stderr) == (one.returncode, one.stdout, one.stderr)
    assert many.returncode == bool(broken)
    assert many.stdout.count("@f") == 12 - len(broken)
