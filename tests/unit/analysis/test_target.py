"""Which chip the attributes around a function name."""

import pytest

import barrierc
from barrierc.analysis.target import resolve_chip
from barrierc.dialects.llvm.types import pointer
from barrierc.ir.queries import ops_named

WAVE64 = '#rocdl.target<chip = "gfx1100", features = "+wavefrontsize64">'
AMD_TRIPLE = 'llvm.target_triple = "amdgcn-amd-amdhsa"'


def function_in(module="", target="", function="", body=""):
    root = barrierc.parse(
        f"""module attributes {{{module}}} {{
          gpu.module @m {target and f"[{target}]"} {{
            llvm.func @f() attributes {{{function}}} {{
              {body}
              llvm.return
        }} }} }}"""
    )
    return ops_named(root, "llvm.func")[0]


@pytest.mark.parametrize(
    ("stated", "flag", "expected"),
    [
        ({}, "", ("", "", 32)),
        ({"target": WAVE64}, "", ("AMD", "gfx1100", 64)),
        ({"target": WAVE64}, "gfx1100", ("AMD", "gfx1100", 64)),
        ({"target": WAVE64}, "gfx1201", ("AMD", "gfx1201", 32)),
        (
            {"target": '#rocdl.target<chip = "gfx1100", flags = {wave64}>'},
            "",
            ("AMD", "gfx1100", 64),
        ),
        (
            {
                "target": WAVE64,
                "function": 'target_features = #llvm.target_features<["+wavefrontsize32"]>',
            },
            "",
            ("AMD", "gfx1100", 32),
        ),
        ({"function": 'target_cpu = "sm_80"'}, "", ("NVIDIA", "sm_80", 32)),
        ({"function": 'passthrough = [["target-cpu", "gfx942"]]'}, "", ("AMD", "gfx942", 64)),
        ({"module": AMD_TRIPLE}, "", ("AMD", "", 64)),
        ({"module": AMD_TRIPLE}, "sm_90", ("NVIDIA", "sm_90", 32)),
        ({"body": "nvvm.barrier"}, "", ("NVIDIA", "", 32)),
        ({"function": "rocdl.kernel"}, "", ("AMD", "", 64)),
    ],
)
def test_chip_of_a_function(stated, flag, expected):
    chip = resolve_chip(function_in(**stated), flag)
    assert (chip.vendor.name, chip.name, chip.lanes) == expected


def test_a_module_has_the_chip_of_its_functions():
    assert resolve_chip(function_in(function='target_cpu = "gfx950"').parent()).name == "gfx950"


@pytest.mark.parametrize(("triple", "size"), [("nvptx64-nvidia-cuda", 4), ("x86_64-linux-gnu", 8)])
@pytest.mark.parametrize(
    "layout",
    [
        'llvm.data_layout = "e-p3:32:32"',
        "dlti.dl_spec = #dlti.dl_spec<!llvm.ptr<3> = dense<32> : vector<4xi64>>",
    ],
)
def test_a_stated_layout_holds_unless_it_is_the_hosts(layout, triple, size):
    module = f'llvm.target_triple = "{triple}", {layout}'
    assert resolve_chip(function_in(module), "sm_90").layout.size(pointer(3)) == size
