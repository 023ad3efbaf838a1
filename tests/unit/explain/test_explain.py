"""`barrierc explain`, for every op and for descriptors in both their forms."""

import io
import random
import re

import pytest
from passes.test_tdm_layout import KERNEL, TILE, random_value

import barrierc
from barrierc.analysis import instruction_classes as classification
from barrierc.cli.console import Console
from barrierc.cli.main import run
from barrierc.dialects.amdgpu.layouts import DESCRIPTOR
from barrierc.dialects.common.intrinsics import Intrinsic
from barrierc.dialects.spirv.instructions import Instruction
from barrierc.explain.files import explain_file
from barrierc.ir.dialect import dialect_names, find_dialect
from barrierc.simulator.models import synchronization_of


@pytest.mark.parametrize("dialect", dialect_names())
def test_every_op_is_explained(barrierc_cli, dialect):
    for name, definition in find_dialect(dialect).load_all().ops.items():
        status, text, errors = barrierc_cli("explain", name)
        assert (status, errors) == (0, ""), name
        assert text.startswith(f"{name}\n  {definition.summary}\n")
        if meaning := synchronization_of(name):
            assert meaning.counts in text and meaning.orders in text
        assert "\nSyntax\n" in text
        for field in [*definition.operands, *definition.attributes, *definition.results]:
            assert f"\n  {field} " in text, name
        if intrinsic := definition.find(Intrinsic):
            assert intrinsic.name in text
        if instruction := definition.find(Instruction):
            assert re.search(rf"SPIR-V opcode +Op\w+ .*\b{instruction.opcode}\b", text)


@pytest.mark.parametrize(
    ("name", "facts"),
    [
        ("rocdl.s.wait.tensorcnt", ["gfx1250 or later", "llvm.amdgcn.s.wait.tensorcnt"]),
        ("amdgpu.gather_to_lds", ["⟨async $async⟩? %src [%srcIndices],", "ldsdma", "vmcnt"]),
        ("nvvm.mbarrier.arrive", ["sm_80 or later", "mbarrier.arrive.shared", "(default cta)"]),
        ("spirv.MemoryNamedBarrier", ["OpMemoryNamedBarrier (329)", "1.1; capability Named"]),
        ("gpu.barrier", ["counts", "thread", "orders"]),
        ("amdgpu.sched_barrier", ["nothing between threads"]),
        ("scf.if", ['branches: REGION ["else" REGION]']),
        ("llvm.intr.abs", ['"llvm.intr.abs"(%in)', "llvm.abs.<type of in>"]),
    ],
)
def test_facts_of_an_op(barrierc_cli, name, facts):
    text = barrierc_cli("explain", name).stdout
    assert [fact for fact in facts if fact not in text] == []


@pytest.mark.parametrize(
    ("name", "help"),
    [
        ("rocdl.sched.barier", "did you mean 'rocdl.sched.barrier'?"),
        ("rocld.s.barrier", "did you mean 'rocdl.s.barrier'?"),
        ("lds_barrier", "did you mean 'amdgpu.lds_barrier'?"),
        ("memref.dma_start", "barrierc has no memref DMA ops"),
        ("", "name a file, or an op"),
    ],
)
def test_a_wrong_name_gets_advice(barrierc_cli, name, help):
    done = barrierc_cli("explain", name)
    assert done.status == 2
    assert f"help: {help}" in done.stderr


def test_a_missing_file_is_not_taken_for_an_op(barrierc_cli):
    done = barrierc_cli("explain", "kernel.mlir")
    assert done.status == 1
    assert "cannot open input file 'kernel.mlir'" in done.stderr


class Terminal(io.BytesIO):
    def isatty(self):
        return True


def test_a_terminal_gets_tables_and_no_markup():
    text = 'rocdl.sched.barrier ldsdma loc("[red]:smile:\\1B[2J":1:1)'
    screen = Terminal()
    assert run(["explain"], Console(io.BytesIO(text.encode()), screen, io.BytesIO())) == 0
    shown = screen.getvalue().decode()
    assert "[red]:smile:\ufffd[2J:1:1: scheduling barrier" in shown
    assert "│ ldsdma" in shown


def test_every_copy_to_or_from_lds_is_lds_dma():
    ops = {**find_dialect("rocdl").load_all().ops, **find_dialect("amdgpu").load_all().ops}
    copies = {name for name, each in ops.items() if classification.copy_of(each)}
    assert copies == {name for name in ops if re.search(r"[._]lds(\.b\d+)?$", name)}


def values_in(module):
    """By field, the last descriptor's value; addresses are not known."""
    rows = explain_file(module)[-1].parts[-1].rows
    return {row[3]: row[4] for row in rows if row[0] != "0"}


@pytest.mark.parametrize("seed", range(12))
def test_a_descriptor_reads_the_same_once_lowered(seed):
    rng = random.Random(seed)
    iterates = seed % 2
    rank = rng.randint(1, 3 if iterates else 5)
    given = {name: random_value(rng, field) for name, field in DESCRIPTOR.items()}
    module = barrierc.parse(
        KERNEL.format(
            base=TILE.format(bits=8 * given["element_size"]),
            mask=[given["workgroup_mask"] >> at & 1 for at in range(16)],
            sizes=[given[f"tensor_dim{at}"] for at in reversed(range(rank))],
            tile=[given[f"tile_dim{at}"] for at in reversed(range(rank))],
            strides=[*[given[f"stride{at}"] for at in reversed(range(rank - 1))], 1],
            iterate="iterate %step, %lds_step, %count" * iterates,
            **given,
        )
    )
    written = values_in(module)
    for name in ("element_size", "pad_amount", "pad_interval", f"tile_dim{rank - 1}"):
        assert written[name] == str(given[name])
    barrierc.run_passes(module, "convert-amdgpu-to-rocdl=chipset=gfx1250")
    # The first group is an argument, but the second says whether the copy iterates.
    assert values_in(module) == written
