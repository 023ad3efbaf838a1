"""Each row of the signatures for `llvm.call_intrinsic` is one that LLVM has."""

import re
import shutil
import subprocess

import pytest

import barrierc
from barrierc.targets.llvmir.signatures import RELEASE_SIGNATURES, SIGNATURES, Row

ROWS = SIGNATURES | RELEASE_SIGNATURES
SAMPLES = {
    "F": "f32",
    "F2": "f64",
    "F3": "f16",
    "I": "i64",
    "I2": "i32",
    "T": "i32",
    "?F": "i1",
    "P": "!llvm.ptr",
    "P2": "!llvm.ptr",
    "Q": "vector<4x!llvm.ptr>",
    "V": "vector<4xi32>",
    "?V": "vector<4xi1>",
    "void": "",
    "metadata": "!llvm.metadata",
    "float": "f32",
    "double": "f64",
    "ptr": "!llvm.ptr",
    "ptr addrspace(4)": "!llvm.ptr<4>",
    "ptr addrspace(8)": "!llvm.ptr<8>",
    "<4 x float>": "vector<4xf32>",
    "<4 x i32>": "vector<4xi32>",
    "<8 x i32>": "vector<8xi32>",
    "<2 x double>": "vector<2xf64>",
    "{F, F}": "!llvm.struct<(f32, f32)>",
    "{F, i1}": "!llvm.struct<(f32, i1)>",
}


def caller(name, spoil=None):
    """A function that calls the intrinsic; with a wrong type for the operand `spoil`."""
    row = Row(ROWS[name])
    types = [SAMPLES.get(word, word) for word in row.parameters]
    lines, arguments = [], []
    for at, type in enumerate(types):
        if at == spoil:
            types[at] = '!llvm.target<"wrong">'
            arguments.append(f"%a{at}: {types[at]}")
        elif type == "!llvm.metadata":
            lines.append(f'%a{at} = llvm.mlir.metadata_as_value #llvm.md_string<"round.upward">')
        elif at in row.immediates:
            zero = "0.0" if type == "f64" else "0"
            lines.append(f"%a{at} = llvm.mlir.constant({zero} : {type}) : {type}")
        else:
            arguments.append(f"%a{at}: {type}")
    values = ", ".join(f"%a{at}" for at in range(len(types)))
    type = f"({', '.join(types)}) -> ({SAMPLES.get(row.result, row.result)})"
    lines += [f'llvm.call_intrinsic "{name}"({values}) : {type}', "llvm.return"]
    return f"llvm.func @call.{name}({', '.join(arguments)}) {{ {' '.join(lines)} }}"


@pytest.mark.skipif(not shutil.which("opt"), reason="needs LLVM")
def test_llvm_accepts_a_call_of_each_and_keeps_its_name():
    version = subprocess.run(["opt", "--version"], capture_output=True, text=True).stdout
    if int(re.search(r"version (\d+)", version)[1]) < 22:
        pytest.skip("needs LLVM 22")
    text = barrierc.to_llvmir(barrierc.parse("\n".join(map(caller, ROWS))))
    read = subprocess.run(["opt", "-S"], input=text, capture_output=True, text=True)
    assert read.stderr == ""
    # LLVM gives attributes only to a declaration that it knows.
    known = re.findall(r"^declare .*@(llvm\.[\w.]+)\(.* #\d+$", read.stdout, re.MULTILINE)
    assert sorted(known) == sorted(re.findall(r"^declare .*@([\w.]+)", text, re.MULTILINE))


def test_a_wrong_operand_is_refused():
    for name, row in ROWS.items():
        for at in range(len(Row(row).parameters)):
            with pytest.raises(barrierc.DiagnosticError, match="intrinsic"):
                barrierc.to_llvmir(barrierc.parse(caller(name, spoil=at)))
