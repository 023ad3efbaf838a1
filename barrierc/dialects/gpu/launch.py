"""Starting kernels from the host: written in place, or by name."""

from __future__ import annotations

from barrierc.dialects.common.functions import Function
from barrierc.dialects.gpu import CONTAINER, KERNEL, gpu
from barrierc.dialects.gpu.functions import (
    BUFFER_COUNT,
    FUNC,
    buffers_after,
    check_buffers,
    is_kernel,
)
from barrierc.dialects.gpu.syntax import (
    ASYNC,
    AWAITED,
    GRAMMAR,
    PROMISED,
    Attributions,
    Dependencies,
    Entries,
    buffers_text,
    print_dependencies,
)
from barrierc.ir.builtin.attributes import UNIT
from barrierc.ir.builtin.spelling import symbol_text
from barrierc.ir.builtin.types import I32, I64, INDEX
from barrierc.ir.constraints import ANY_TYPE, Constraint, any_of, optional, variadic
from barrierc.ir.declaration import ANY_EFFECT, ANY_REGION, PURE, RECURSIVE, TERMINATOR
from barrierc.ir.diagnostics import Invalid, note
from barrierc.ir.signature import Signature
from barrierc.ir.symbols import SymbolTables
from barrierc.ir.terms import Type
from barrierc.ir.traits import Check, HasParent, SameType
from barrierc.ir.tree import BlockArgument, Operation, Region, Value
from barrierc.syntax import kinds
from barrierc.syntax.printer import Printer
from barrierc.syntax.reader import Argument, Reader, Use

GRID, BLOCK, CLUSTER = [
    tuple([f"{level}Size{axis}" for axis in "XYZ"]) for level in ("grid", "block", "cluster")
]

# Each keyword of gpu.launch: its size operands, and where its ids and its sizes start among the
# body's arguments.
LEVELS = {"clusters": (CLUSTER, 12, 15), "blocks": (GRID, 0, 6), "threads": (BLOCK, 3, 9)}

Extent = tuple[list[Use], list[Use], list[Use]]  # ids, names of the sizes, the sizes themselves


def _launch_operands(size: Type | Constraint) -> dict[str, Type | Constraint]:
    return {
        **AWAITED,
        **dict.fromkeys(GRID + BLOCK, size),
        **dict.fromkeys(CLUSTER, optional(size)),
        "dynamicSharedMemorySize": optional(I32),
    }


def _check_launch(op: Signature) -> None:
    if op.count("asyncObject") and (op.count("asyncDependencies") or op.result_types):
        raise Invalid("stream-based and dependency-based async models are mutually exclusive")
    sizes = [op.type_of(name) for name in CLUSTER]
    if None in sizes and any(sizes):
        raise Invalid("cluster size must be all present")
    if len(set(sizes)) > 1:
        raise Invalid("expects types of the cluster dimensions must be the same")


def _sizes_format(keyword: str, names: tuple[str, ...], anchor: str = "") -> str:
    return f"`{keyword}` `in` ` ` `(` ${names[0]}{anchor} `,` ${names[1]} `,` ${names[2]} `)`"


LAUNCH = gpu.op(
    "launch",
    "Run the region on every thread of a grid.",
    operands={**_launch_operands(INDEX), "asyncObject": optional(ANY_TYPE)},
    attributes={
        "cooperative": kinds.UNIT,
        "module": kinds.FLAT_SYMBOL_REF.optional(),
        "function": kinds.FLAT_SYMBOL_REF.optional(),
        **BUFFER_COUNT,
    },
    results=PROMISED,
    regions={"body": ANY_REGION},
    traits=[Check(_check_launch)],
    effects=RECURSIVE,
    rule="launch",
)

gpu.op(
    "terminator",
    "End the body of a gpu.launch.",
    traits=[TERMINATOR, HasParent("gpu.launch")],
    effects=PURE,
    format="attr-dict",
)

LAUNCH_FUNC = gpu.op(
    "launch_func",
    "Run a kernel on every thread of a grid.",
    operands={
        **_launch_operands(any_of(INDEX, I32, I64)),
        "kernelOperands": variadic(ANY_TYPE),
        "asyncObject": optional(ANY_TYPE),
    },
    attributes={"kernel": kinds.SYMBOL_REF, "cooperative": kinds.UNIT},
    results=PROMISED,
    traits=[SameType(*GRID, *BLOCK), Check(_check_launch)],
    effects=ANY_EFFECT,
    format=f"{ASYNC} (`<` $asyncObject^ `:` type($asyncObject) `>`)? $kernel "
    f"({_sizes_format('clusters', CLUSTER, '^')})? "
    f"{_sizes_format('blocks', GRID)} {_sizes_format('threads', BLOCK)} "
    "custom<size_type>(type($gridSizeX), type($clusterSizeX), type($clusterSizeY), "
    "type($clusterSizeZ)) (`dynamic_shared_memory_size` $dynamicSharedMemorySize^)? "
    "(`cooperative` $cooperative^)? "
    "custom<kernel_operands>($kernelOperands, type($kernelOperands)) attr-dict",
)


def index_count(launch: Operation) -> int:
    """How many of the body's arguments are ids and sizes."""
    return 18 if launch.group(CLUSTER[0]) else 12


def launch_buffers(launch: Operation) -> dict[str, list[BlockArgument]]:
    return buffers_after(launch, index_count(launch))


def captured_values(launch: Operation) -> list[Value]:
    """Those that the body takes from around it."""
    inside = launch.walk()[1:]
    blocks = {op.block for op in inside}
    used = [each for op in inside for each in op.operands]
    return list(dict.fromkeys(each for each in used if each.defining_block() not in blocks))


def sizes_of(launch: Operation, names: tuple[str, ...]) -> list[Value]:
    return [size for name in names for size in launch.group(name)]


@GRAMMAR.action
def extent(reader: Reader, ids: list[Use], *sizes: list[Use]) -> Extent:
    return ids, [name for name, _ in sizes], [size for _, size in sizes]


@GRAMMAR.action
def extents(reader: Reader, *levels: Extent | None) -> None:
    arguments: dict[int, Use] = {}
    for (keyword, (operands, first_id, first_size)), level in zip(
        LEVELS.items(), levels, strict=True
    ):
        if level is None:
            continue
        ids, names, sizes = level
        if len(ids) != 3:
            raise Invalid(f"{keyword} expects 3 arguments, but got {len(ids)}")
        arguments.update(enumerate(ids, first_id))
        arguments.update(enumerate(names, first_size))
        for operand, size in zip(operands, sizes, strict=True):
            reader.draft.bind(operand, [size], [INDEX])
    reader.draft.arguments = [Argument(arguments[index], INDEX) for index in sorted(arguments)]


@GRAMMAR.action
def stream(reader: Reader, use: Use, type: Type) -> None:
    reader.draft.bind("asyncObject", [use], [type])


@GRAMMAR.action
def launch_options(
    reader: Reader, size: Use | None, module: str | None, function: str | None, together: str | None
) -> None:
    if size is not None:
        reader.draft.bind("dynamicSharedMemorySize", [size], [I32])
    reader.draft.set("module", module)
    reader.draft.set("function", function)
    reader.draft.set("cooperative", together is not None)


@GRAMMAR.action
def launch_head(
    reader: Reader,
    dependencies: Dependencies,
    stream: None,
    extents: None,
    options: None,
    buffers: Attributions,
) -> None:
    token, awaited = dependencies
    if token is None and reader.draft.named_results:
        raise Invalid("gpu.launch requires 'async' keyword to return a value")
    reader.draft.bind("asyncDependencies", awaited)
    reader.draft.types["asyncToken"] = [] if token is None else [token]
    for each in [*buffers[0], *buffers[1]]:
        if each.attributes is not None:
            raise Invalid("the buffers of gpu.launch take no attributes")
        reader.draft.arguments.append(each)


@GRAMMAR.action
def launch(reader: Reader, head: None, body: Region, entries: Entries) -> None:
    reader.draft.update(entries)


@GRAMMAR.printer("launch")
def print_launch(p: Printer, op: Operation) -> str:
    words = [print_dependencies(p, op, op.type_of("asyncToken"), op.group("asyncDependencies"))]
    words += [f"<{each.name} : {p.text(each.type)}>" for each in op.group("asyncObject")]
    arguments = op.regions[0].entry.arguments
    for keyword, (operands, first_id, first_size) in LEVELS.items():
        pairs = zip(arguments[first_size:], sizes_of(op, operands), strict=False)
        sizes = ", ".join([f"{name.name} = {size.name}" for name, size in pairs])
        if sizes:
            words.append(f"{keyword}({p.values(arguments[first_id : first_id + 3])}) in ({sizes})")
    words += [f"dynamic_shared_memory_size {v.name}" for v in op.group("dynamicSharedMemorySize")]
    words += [f"{key}({symbol_text(op.get(key))})" for key in ("module", "function") if op.get(key)]
    words.append("cooperative" if op.get("cooperative") else "")
    head = "".join([f" {word}" for word in words if word])
    if len(arguments) > index_count(op):
        buffers = launch_buffers(op).items()
        head += "".join([buffers_text(p, space, each) for space, each in buffers])
    body = p.region(op.regions[0], arguments=False)
    return f"{head} {body}{p.dictionary(op, LAUNCH.attributes)}"


@LAUNCH.op_verifier
def verify_launch_arguments(op: Operation) -> None:
    if not op.regions[0].blocks:
        raise Invalid("body region is empty")
    types, count = op.regions[0].entry.argument_types(), index_count(op)
    if len(types) < count + (op.get("workgroup_attributions") or 0):
        raise Invalid("unexpected number of region arguments")
    if types[:count].count(INDEX) < count:
        raise Invalid(f"expects the first {count} region arguments to be of type 'index'")
    if len(types) > count:
        check_buffers(launch_buffers(op))


@LAUNCH.region_verifier
def verify_launch_exits(op: Operation) -> None:
    for block in op.regions[0].blocks:
        last = block.last
        if last is not None and not last.successors and last.name != "gpu.terminator":
            raise last.locate(
                Invalid(
                    "expected 'gpu.terminator' or a terminator with successors",
                    bare=True,
                    notes=[note(op.location, "in 'gpu.launch' body region")],
                )
            )


@GRAMMAR.action
def size_type(reader: Reader, type: Type | None) -> list[Type | None]:
    has_clusters = reader.draft.operands.get(CLUSTER[0])
    return [type or INDEX, *[(type or INDEX) if has_clusters else None] * 3]


@GRAMMAR.printer("size_type")
def print_size_type(p: Printer, op: Operation, type: Type, *clusters: Type | None) -> str:
    return "" if type is INDEX else f": {p.text(type)}"


@GRAMMAR.action
def kernel_operands(
    reader: Reader, pairs: list[tuple[Use, Type]] | None
) -> tuple[list[Use], list[Type]]:
    return [use for use, _ in pairs or ()], [type for _, type in pairs or ()]


@GRAMMAR.printer("kernel_operands")
def print_kernel_operands(p: Printer, op: Operation, values: list[Value], types: list[Type]) -> str:
    text = ", ".join(f"{each.name} : {p.text(each.type)}" for each in values)
    return f"args({text})" if text else ""


@LAUNCH_FUNC.op_verifier
def verify_container(op: Operation) -> None:
    module = op.ancestor("builtin.module")
    if module is None:
        raise Invalid("expected to belong to a module")
    if module.attribute(CONTAINER) is not UNIT:
        raise Invalid(
            f"expected the closest surrounding module to have the '{CONTAINER}' attribute"
        )


@LAUNCH_FUNC.symbol_verifier
def verify_kernel(op: Operation, symbols: SymbolTables) -> None:
    module, reference = op.ancestor("builtin.module"), op.get("kernel")
    assert module is not None
    container = symbols.lookup_in(module, reference.path[0])
    if container is None:
        raise Invalid(f"kernel container '{reference.path[0]}' is undefined")
    if container.name == "gpu.binary":
        return
    if container.name != "gpu.module":
        raise Invalid(f"kernel module '{reference.path[0]}' is undefined")
    kernel = symbols.lookup_in(module, reference)
    if kernel is None:
        raise Invalid(f"kernel function '{reference}' is undefined")
    if kernel.definition.find(Function) is None:
        raise Invalid(
            f"referenced kernel '{reference}' is not a function",
            notes=[note(kernel.location, "see the kernel definition here")],
        )
    if not is_kernel(kernel):
        raise Invalid(f"kernel function is missing the '{KERNEL}' attribute")
    if kernel.definition is FUNC:  # any other function has been lowered, and its types with it
        check_arguments(op.signature.types_of("kernelOperands"), kernel)


def check_arguments(given: list[Type], kernel: Operation) -> None:
    wanted = kernel.get("function_type").inputs
    if len(given) != len(wanted):
        raise Invalid(f"got {len(given)} kernel operands but expected {len(wanted)}")
    for index, (found, declared) in enumerate(zip(given, wanted, strict=True)):
        if found is not declared:
            raise Invalid(f"type of function argument {index} does not match")
