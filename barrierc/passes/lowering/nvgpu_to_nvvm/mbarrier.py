"""A group of barriers becomes a global array of i64."""

from barrierc.ir.builtin.types import I32, I64
from barrierc.ir.tree import Operation
from barrierc.passes.lowering.nvgpu_to_nvvm.types import barrier_address, storage_of, word
from barrierc.passes.lowering.to_llvm.converter import llvm_types
from barrierc.passes.lowering.to_llvm.symbols import register
from barrierc.rewrite.conversion.driver import ConversionRewriter
from barrierc.rewrite.naming import module_of
from barrierc.rewrite.patterns import Patterns, Replacement

PATTERNS = Patterns()


@PATTERNS.on("nvgpu.mbarrier.create")
def create(op: Operation, b: ConversionRewriter) -> Replacement:
    module, type = module_of(op), storage_of(op.type_of("barriers"))
    name = llvm_types(b).symbols.free(module, "__mbarrier")
    with b.excursion():
        b.place_at_start(module.regions[0].entry)
        storage = b.create(
            "memref.global", sym_name=name, sym_visibility="private", type=type, alignment=8
        )
    register(b, storage)
    return b.create("memref.get_global", results=[type], name=name)


@PATTERNS.on("nvgpu.mbarrier.get")
def get(op: Operation, b: ConversionRewriter) -> Replacement:
    return b.value("llvm.ptrtoint", barrier_address(op, b), result=op.result.type)


@PATTERNS.on("nvgpu.mbarrier.init")
def initialize(op: Operation, b: ConversionRewriter) -> Replacement:
    barrier, arrivals = barrier_address(op, b), word(b, b.operand("count"))
    return b.create("nvvm.mbarrier.init", barrier, arrivals, b.optional("predicate"))


@PATTERNS.on("nvgpu.mbarrier.arrive")
def arrive(op: Operation, b: ConversionRewriter) -> Replacement:
    return b.value("nvvm.mbarrier.arrive", barrier_address(op, b), result=I64)


@PATTERNS.on("nvgpu.mbarrier.arrive.nocomplete")
def arrive_without_completing(op: Operation, b: ConversionRewriter) -> Replacement:
    barrier, arrivals = barrier_address(op, b), word(b, b.operand("count"))
    return b.value("nvvm.mbarrier.arrive.nocomplete", barrier, arrivals)


@PATTERNS.on("nvgpu.mbarrier.arrive.expect_tx")
def arrive_expecting(op: Operation, b: ConversionRewriter) -> Replacement:
    barrier, size = barrier_address(op, b), word(b, b.operand("txcount"))
    predicate = b.optional("predicate")
    state = [I64] if predicate is None else []
    b.create("nvvm.mbarrier.arrive.expect_tx", barrier, size, predicate, results=state)
    return []


@PATTERNS.on("nvgpu.mbarrier.test.wait")
def test(op: Operation, b: ConversionRewriter) -> Replacement:
    return b.value("nvvm.mbarrier.test.wait", barrier_address(op, b), b.operand("token"))


@PATTERNS.on("nvgpu.mbarrier.try_wait.parity")
def wait(op: Operation, b: ConversionRewriter) -> Replacement:
    barrier, ticks = barrier_address(op, b), word(b, b.operand("ticks"))
    parity = b.value("llvm.zext", b.operand("phaseParity"), result=I32)
    return b.create("nvvm.mbarrier.try_wait.parity", barrier, parity, ticks)
