"""Which functions are kernels, and what each states of its launch."""

import pytest

import barrierc
from barrierc.analysis.kernels import Kernels, kernel_name


def kernels_of(text):
    return Kernels(barrierc.parse(text, allow_unregistered=True))


def names(text):
    return [kernel_name(each) for each in kernels_of(text).all]


def test_marks_leave_other_functions_out():
    assert names("""
        llvm.func @a() attributes {nvvm.kernel = 1 : ui1} { llvm.return }
        llvm.func amdgpu_kernelcc @b() { llvm.return }
        llvm.func ptx_kernelcc @c() { llvm.return }
        func.func @d() attributes {gpu.kernel} { return }
        llvm.func @plain() { llvm.return }
    """) == ["a", "b", "c", "d"]


def test_without_marks_public_uncalled_void_functions_are_kernels():
    assert names("""
        llvm.func @declared()
        llvm.func internal @internal() { llvm.return }
        func.func private @private() { return }
        llvm.func @gives(%x: i32) -> i32 { llvm.return %x : i32 }
        llvm.func @called() { llvm.return }
        llvm.func @pointed_to() { llvm.return }
        llvm.func @k() {
          llvm.call @called() : () -> ()
          %p = llvm.mlir.addressof @pointed_to : !llvm.ptr
          llvm.return
        }
    """) == ["k"]


def test_host_code_beside_a_module_is_no_kernel():
    assert names("gpu.module @m { gpu.func @k() { gpu.return } } func.func @main() { return }") == [
        "k"
    ]


@pytest.mark.parametrize(
    ("module", "function", "stated"),
    [
        ("", "nvvm.reqntid = array<i32: 32, 4>", {"block": (32, 4, 1)}),
        ("", 'passthrough = ["x", ["nvvm.reqntid", "160,2,1"]]', {"block": (160, 2, 1)}),
        ("", 'passthrough = [["nvvm.maxntid", "128"]]', {"block_bound": (128, 1, 1)}),
        ("", 'rocdl.flat_work_group_size = "1,512"', {"block_bound": (512, 1, 1)}),
        ("", 'passthrough = [["amdgpu-cluster-dims", "2,1,1"]]', {"cluster": (2, 1, 1)}),
        ("", 'passthrough = [["amdgpu-cluster-dims", "0,0,0"], ["nvvm.reqntid", "x"]]', {}),
        ("", "gpu.known_grid_size = array<i32: 2, 3, 4>", {"grid": (2, 3, 4)}),
        (
            '"ttg.num-warps" = 4, "ttg.total-num-warps" = 8, "ttg.threads-per-warp" = 64, '
            '"ttg.num-ctas" = 2, ttg.shared = 96',
            "",
            {
                "block": (512, 1, 1),
                "cluster": (2, 1, 1),
                "wave_size": 64,
                "dynamic_shared_bytes": 96,
            },
        ),
    ],
)
def test_geometry_from_attributes(module, function, stated):
    found = kernels_of(
        f"module attributes {{{module}}} {{"
        f"  llvm.func @k() attributes {{{function}}} {{ llvm.return }} }}"
    )
    geometry = found.geometry(found.all[0])._asdict()
    assert {key: value for key, value in geometry.items() if value is not None} == stated


def test_launches_state_only_what_they_agree_on():
    found = kernels_of("""
        module attributes {gpu.container_module} {
          gpu.module @m { gpu.func @k() kernel { gpu.return } }
          gpu.module @other { gpu.func @k() kernel { gpu.return } }
          func.func @main() {
            %1 = arith.constant 1 : index
            %8 = arith.constant 8 : index
            gpu.launch_func @m::@k blocks in (%8, %1, %1) threads in (%8, %8, %1)
            gpu.launch_func @m::@k blocks in (%1, %1, %1) threads in (%8, %8, %1)
            return
          }
        }
    """)
    launched, other = map(found.geometry, found.all)
    assert (launched.block, launched.grid, other.block) == ((8, 8, 1), None, None)
