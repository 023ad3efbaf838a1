"""The intrinsics of the ops that have no one `Intrinsic`: translation writes them, and raising
reads them. `common/intrinsic_forms.py` explains the rows. Of an op's forms, the first that applies
is written."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache

from barrierc.dialects.common.intrinsic_forms import Facts, Form
from barrierc.dialects.llvm.types import VOID
from barrierc.hints import Any
from barrierc.ir.builtin.shaped import VectorType, element_of
from barrierc.ir.builtin.types import F32, F64, I16, I64
from barrierc.ir.dialect import op_named
from barrierc.ir.signature import Signature
from barrierc.ir.terms import Type

Row = tuple[str, str, str | None, dict[str, Any]]


def row(op: str, name: str, arguments: str | None = None, **details: Any) -> Row:
    return op, name, arguments, details


def _words(pairs: Iterable[tuple[object, str]]) -> str:
    return ",".join(f"{value}={word}" for value, word in pairs)


_SHARED = "{@addr:0=,3=shared}"
_HINT = "l2CacheHint=0 l2CacheHint?"
_MASK_AND_HINT = "multicastMask=0 l2CacheHint=0 multicastMask? l2CacheHint?"


def _threads() -> Iterator[Row]:
    for op, action in (("barrier", "sync"), ("barrier.arrive", "arrive")):
        name = f"barrier.cta.{action}.{{aligned?}}.{{numberOfThreads?count|all}}"
        yield row(op, name, "barrierId=0 numberOfThreads")
    for action in ("arrive", "arrive.relaxed", "wait"):
        yield row(f"cluster.{action}", f"barrier.cluster.{action}.{{aligned?}}")
    yield row("shfl.sync", "shfl.sync.{kind}.{%val}{return_value_and_is_valid?p}")
    yield row("vote.sync", "vote.{kind}.sync")
    yield row("match.sync", "match.{kind}.sync.{%val}{kind:any=,all=p}")
    yield row("redux.sync", "redux.sync.{kind}.{abs?}.{nan?NaN}")

    yield row("memory.barrier", "membar.{scope:cta=cta,gpu=gl,sys=sys}")
    yield row("memory.barrier", "fence.sc.{scope:cluster=cluster}")
    yield row("fence.proxy", "fence.proxy.{kind}{space:none=,cta=_cta,cluster=_cluster}")
    for order in ("acquire", "release"):
        yield row(f"fence.proxy.{order}", f"fence.proxy.tensormap_generic.{order}.{{scope}}")
    restricted = "{order}.sync_restrict.space.{order:acquire=cluster,release=cta}.scope.cluster"
    yield row("fence.sync_restrict", f"fence.{restricted}")
    yield row("fence.proxy.sync_restrict", f"fence.proxy.async_generic.{restricted}")

    yield row("pmevent", "pm.event.mask", "maskedEventId")
    name = "setmaxnreg.{action:increase=inc,decrease=dec}.sync.aligned.u32"
    yield row("setmaxregister", name, "regCount")
    yield row("griddepcontrol", "griddepcontrol.{kind!d}")
    yield row("mapa", "mapa.{@a:0=,3=shared.cluster}")
    stem = "clusterlaunchcontrol"
    yield row(f"{stem}.try.cancel", stem + ".try_cancel.async.{multicast?}.shared")
    ids = _words((f"get_first_cta_id_{axis}", f"get_first_ctaid.{axis}") for axis in "xyz")
    yield row(f"{stem}.query.cancel", f"{stem}.query_cancel.{{query_type:{ids},*}}")
    yield row("prefetch", "prefetch.{tensormap:1=tensormap}", "addr", overloads="addr")
    name = "prefetch{uniform?u}.{@addr:0=,1=global,5=local}.{cacheLevel}.{evictPriority!d}"
    yield row("prefetch", name, "addr")


def _mbarriers() -> Iterator[Row]:
    yield row("mbarrier.init", f"mbarrier.init.{_SHARED}", "addr count")
    yield row("mbarrier.inval", f"mbarrier.inval.{_SHARED}")
    yield row("cp.async.mbarrier.arrive", "cp.async.mbarrier.arrive.{noinc?}." + _SHARED)
    own, remote = [
        f"scope.{{scope}}.space.{{@addr:{space}}}" for space in ("0=cta,3=cta", "7=cluster")
    ]
    for op in ("mbarrier.arrive", "mbarrier.arrive_drop"):
        stem = op.replace("_", ".")
        yield row(f"{op}.nocomplete", f"{stem}.noComplete.{_SHARED}")
        yield row(op, stem + ".shared{count:0=}", "addr:shared", returns=I64)
        for place, state in ((own, I64), (remote, VOID)):
            scoped = "{relaxed?}." + place
            yield row(op, f"{stem}.{scoped}", "addr:shared count=1", returns=state)
            name = f"{stem}.expect.tx.{scoped}"
            yield row(f"{op}.expect_tx", name, "addr:shared txcount", returns=state)
    for action in ("expect", "complete"):
        for place in (own, remote):
            yield row(f"mbarrier.{action}_tx", f"mbarrier.{action}.tx.{place}")
    token, scoped = "{%stateOrPhase:i32=parity,i64=}", "{relaxed?}." + own
    arguments = "addr:shared stateOrPhase"
    yield row("mbarrier.test.wait", f"mbarrier.test.wait.{token}.{scoped}", arguments)
    name = f"mbarrier.try.wait.{token}.{{ticks?tl}}.{scoped}"
    yield row("mbarrier.try_wait", name, f"{arguments} ticks")


def _rank(op: Signature) -> int:
    return 2 if op.get("mode").endswith(("gather4", "scatter4")) else op.count("coordinates")


def _copies() -> Iterator[Row]:
    from barrierc.dialects.nvvm.tensormap import ENUM_FIELDS, NUMBER_FIELDS, PER_DIMENSION

    yield row("cp.async.shared.global", "cp.async.{modifier}.shared.global.{size}.{cpSize?s}")
    yield row("st.bulk", "st.bulk.{@addr:0=,3=shared.cta}", "addr size initVal")
    bulk = "cp.async.bulk"
    yield row(f"{bulk}.wait_group", bulk + ".wait.group.{read?}", "group")
    for space, extras in (("3=cta", _HINT), ("7=cluster", _MASK_AND_HINT)):
        name = f"{bulk}.global.to.shared.{{@dstMem:{space}}}"
        yield row(f"{bulk}.shared.cluster.global", name, f"dstMem mbar srcMem size {extras}")
    name = bulk + ".shared.cta.to.global.{byteMask?bytemask}"
    yield row(f"{bulk}.global.shared.cta", name, f"dstMem srcMem size {_HINT} byteMask")
    yield row(f"{bulk}.prefetch", f"{bulk}.prefetch.L2", f"srcMem size {_HINT}")

    def tensor(op: str, direction: str, arguments: str, **details: Any) -> Row:
        name = f"{bulk}.tensor.{direction}.{{mode!d}}.{{rank}}d"
        return row(f"{bulk}.tensor.{op}", name, arguments, derived={"rank": _rank}, **details)

    box, load = "tmaDescriptor coordinates", "shared.cluster.global"
    loaded = f"dstMem mbar {box} im2colOffsets"
    yield tensor(load, "g2s.{isCTAOnly:1=cta}", f"{loaded} {_HINT}")
    yield tensor(load, "g2s", f"{loaded} {_MASK_AND_HINT} group:i32")
    yield tensor("prefetch", "prefetch", f"{box} im2colOffsets {_HINT}")
    yield tensor("global.shared.cta", "s2g", f"srcMem {box} {_HINT}")
    yield tensor("reduce", "reduce.{redKind}", f"srcMem {box} {_HINT}", portable=True)
    yield tensor("reduce", "reduce", f"srcMem {box} l2CacheHint=0 redKind l2CacheHint?")

    for field in (*NUMBER_FIELDS, *ENUM_FIELDS):
        name = f"tensormap.replace.{{field:{field}={field.replace('_', '.')}}}"
        if field in NUMBER_FIELDS:
            arguments, choices = f"addr {'ord' * (field in PER_DIMENSION)} new_value", {}
        else:
            arguments, choices = "addr new_value_attr", {"new_value_attr": ENUM_FIELDS[field]}
        yield row("tensormap.replace", name, arguments, overloads="addr", kinds=choices)


def _halves(op: Signature) -> str:
    type = op.type_of("res")
    return f"{element_of(type)}{'x2' * isinstance(type, VectorType)}"


def _arithmetic() -> Iterator[Row]:
    letters: dict[Type, str] = {F32: "f", F64: "d"}
    letter: Facts = {"letter": lambda op: letters.get(element_of(op.type_of("res")))}

    def wide(op: str, name: str) -> Row:
        return row(op, name + ".{letter}", derived=letter, by_lane=True)

    add = "add.{rnd:rn=rn,none=rn,*}.{ftz?}"
    yield wide("addf", add + ".{sat}")
    yield row("addf", add + ".{sat:sat=sat}", overloads="res")
    fma = "fma.{rnd}.{oob:%s}.{ftz?}.{relu?}.{sat}"
    yield wide("fma", fma % "0=")
    yield row("fma", fma % "1=oob", overloads="res")
    yield row("fma", fma % "0=" + ".{halves}", derived={"halves": _halves})
    yield row("divf", "div.{full:1=full}.{ftz?}")
    yield wide("divf", "div.{approx:1=approx}.{ftz?}")
    yield wide("divf", "div.{rnd}.{ftz?}")
    yield wide("sqrt", "sqrt.{rnd}.{ftz?}")
    stems = {"sin": "sin", "cos": "cos", "log2": "lg2", "rsqrt": "rsqrt", "sqrt.approx": "sqrt"}
    for op, stem in stems.items():
        yield wide(op, stem + ".approx.{ftz?}")
    yield row("ex2", "ex2.approx.{ftz?}", overloads="res")
    yield row("prmt", "prmt.{mode}")
    signs = "{a_type:signed=s,unsigned=u}.{b_type:signed=s,unsigned=u}"
    yield row("dot.accumulate.2way", f"idp2a.{signs}", "a:i32 b:i32 b_hi c")
    yield row("dot.accumulate.4way", f"idp4a.{signs}", "a:i32 b:i32 c")


def _conversions() -> Iterator[Row]:
    """The intrinsics hold a pair of narrow floats in an i16."""
    from barrierc.dialects.nvvm.conversions import E8M0, F4, F6, F8, ptx_name

    def narrow(field: str, types: Iterable[Any]) -> str:
        return f"{{{field}:{_words((type, ptx_name(type)) for type in types)}}}"

    modes = "{rnd}.{relu?}.{sat}"
    yield row("convert.float.to.tf32", f"f2tf32.{modes}")
    for halves in ("f16x2", "bf16x2"):
        yield row(f"convert.f32x2.to.{halves}", f"ff2{halves}.{modes}")
    scaled, scale = "scale.n2.ue8m0", f"scaleFactor={0x7F7F}"  # 1.0 twice, in ue8m0
    widened = f"x2.to.bf16x2.rn.{{relu?}}.{{sat}}.{scaled}"
    for source, stem in (("f32x2", "ff"), ("f16x2", "f16x2"), ("bf16x2", "bf16x2")):
        for bits, types in ((4, F4), (6, F6), (8, F8)):
            op, name = f"convert.{source}.to.f{bits}x2", f"{stem}.to.{narrow('dstTy', types)}x2"
            if bits < 8 or source == "f16x2":  # all saturate, but the oldest do not say so
                name += ".rn.{relu?}" + ".satfinite" * (bits < 8)
            else:
                yield row(op, f"{stem}.to.{narrow('dstTy', [E8M0])}x2.{modes}", returns=I16)
                name += f".{{rnd}}.{{relu?}}.{{sat:satfinite={'satfinite' * (stem != 'ff')}}}"
            yield row(op, name, returns=I16)
        if source != "f16x2":
            name, sources = (
                f"{stem}.to.s2f6x2.rn.{{relu?}}.satfinite.{scaled}",
                "a b" if stem == "ff" else "src",
            )
            yield row(f"convert.{source}.to.s2f6x2", name, f"{sources} {scale}", returns=I16)
    yield row("convert.s2f6x2.to.bf16x2", f"s2f6{widened}", f"src:i16 {scale}")
    yield row("convert.f8x2.to.bf16x2", f"{narrow('srcType', [E8M0])}x2.to.bf16x2", "src:i16")
    for bits, types in ((4, F4), (6, F6), (8, F8)):
        name = f"f32x4.to.{narrow('dstTy', types)}x4.rs.{{relu?}}.satfinite"
        yield row(f"convert.f32x4.to.f{bits}x4", name)
        pair = narrow("srcType", types)
        yield row(f"convert.f{bits}x2.to.f16x2", pair + "x2.to.f16x2.rn.{relu?}", "src:i16")
        yield row(f"convert.f{bits}x2.to.bf16x2", pair + widened, f"src:i16 {scale}")


def _matrices() -> Iterator[Row]:
    from barrierc.dialects.nvvm import mma

    tile = "sync.aligned.m{shape.m}n{shape.n}.x%s.{layout:row=,col=trans}.{eltType}"
    yield row("ldmatrix", "ldmatrix." + tile % "{num}", overloads="ptr")
    yield row("stmatrix", "stmatrix." + tile % "{sources}", overloads="ptr")
    yield row("movmatrix", "movmatrix." + tile.replace(".x%s", ""))
    wmma = "wmma.m{m}n{n}k{k}"
    yield row("wmma.load", wmma + ".load.{frag}.{layout}.stride.{eltype}", overloads="ptr")
    yield row("wmma.store", wmma + ".store.d.{layout}.stride.{eltype}", overloads="ptr")
    for types in ("{eltypeB}.{eltypeB}{eltypeA:f16=}", "{eltypeA}{eltypeB:f32=,s32=,f64=}"):
        yield row("wmma.mma", wmma + ".mma.{layoutA}.{layoutB}." + types)

    facts: Facts = {
        "c": lambda op: mma.element_held_in(op.type_of("operandC"), True),
        "d": lambda op: mma.element_held_in(op.type_of("res"), True),
        "f8f6f4": mma.needs_f8f6f4,
    }
    a, b, shape = mma.A_TYPE, mma.B_TYPE, "m{shape.m}n{shape.n}k{shape.k}"
    narrow = f"{{d}}.{{{a}:{_words((each, each) for each in mma.NARROW_FLOATS)}}}.{{{b}}}.{{c}}"
    alike = [f"{{{a}:{x}={x}}}{{{b}:{x}=}}" for x in ("bf16", "tf32", "f64", "b1", *mma.INTEGERS)]
    # Those of the types of D, A, B and C that tell one intrinsic from another.
    for types in (narrow, f"{{d}}.{{c}}{{{a}:f16=}}{{{b}:f16=}}", *alike, f"{{{a}}}.{{{b}}}"):
        tail = "{intOverflowBehavior:none=,wrapped=,*}." + types
        yield row(
            "mma.sync", f"mma.{{b1Op!d}}.{shape}.{{layoutA}}.{{layoutB}}.{tail}", derived=facts
        )
        head = "mma.sp.{orderedMetadata?ordered.metadata}." + shape
        yield row("mma.sp.sync", f"{head}.row.col.{{f8f6f4?kind.f8f6f4}}.{tail}", derived=facts)
    scales = "{kind}.scale.{scaleVecSize:x1=1x,x2=2x,x4=4x}"
    for op, head in (("mma", "mma"), ("mma.sp", "mma.{orderedMetadata:1=sp.ordered.metadata}")):
        name = f"{head}.block.scale.{shape}.row.col.{scales}.{narrow}.{{blockScaleFormat}}"
        yield row(f"{op}.block_scale", name, derived=facts, counts={"operandA": 4, "operandC": 4})


def _tcgen05() -> Iterator[Row]:
    from barrierc.dialects.nvvm.tcgen05 import WORDS_PER_REPEAT

    def each(op: str, name: str, arguments: str | None = None, **details: Any) -> Row:
        return row(f"tcgen05.{op}", f"tcgen05.{name}", arguments, **details)

    def shapes(cases: Iterable[str]) -> str:
        return f"{{shape:{_words((case, case.removeprefix('shape_')) for case in cases)}}}"

    group = "{group:cta_1=cg1,cta_2=cg2}"
    yield each("alloc", f"alloc.{_SHARED}.{group}")
    yield each("dealloc", f"dealloc.{group}")
    yield each("relinquish_alloc_permit", f"relinq.alloc.permit.{group}")
    yield each("shift", f"shift.down.{group}")
    yield each("commit", f"commit.{{multicastMask?mc}}.{_SHARED}.{group}", portable=True)
    yield each("commit", "commit.{multicastMask?mc}." + group, overloads="addr multicastMask")
    yield each("fence", "fence.{kind}.thread.sync")
    yield each("wait", "wait.{kind:load=ld,store=st}")
    copied = shapes(f"shape_{x}" for x in "128x256b 4x256b 128x128b 64x128b 32x128b".split())
    warps = _words((x, f"_{x}") for x in ("warpx2_02_13", "warpx2_01_23", "warpx4"))
    yield each("cp", f"cp.{copied}{{multicast:none=,{warps}}}.{{srcFormat}}.{group}")

    def repeats_of(data: str) -> Facts:
        return {
            "repeats": lambda op: (
                op.type_of(data).element_count() // WORDS_PER_REPEAT[op.get("shape")]
            )
        }

    access = shapes(WORDS_PER_REPEAT) + ".x{repeats}"
    yield each("ld", f"ld.{access}", "tmemAddr offset:const pack", derived=repeats_of("res"))
    yield each("st", f"st.{access}", "tmemAddr offset:const val unpack", derived=repeats_of("val"))
    for type, flags in (("i32", ""), ("f32", "abs nan")):
        name, arguments = (
            f"ld.red.{access}.{{%redVal:{type}={type}}}",
            f"addr offset:const op {flags}",
        )
        yield each(
            "ld.red", name, arguments, derived=repeats_of("data"), numbered={"op": ("min", "max")}
        )

    place: Facts = {"place": lambda op: "shared" if op.type_of("matrixA") is I64 else "tensor"}
    for sp in ("", ".sp"):
        common = f"matrixD matrixA matrixB idesc enableInputD {'sparseMetadata' * bool(sp)}"
        name, scaled = f"mma{sp}.{{place}}.{{scaleInputD?scale_d}}", f"{common} scaleInputD"
        masked = "{disableOutputLane:1=disable_output_lane}.{ctaGroup:cta_1=cg1,cta_2=cg2}"
        for variant, flags in ((f".{masked}", "disableOutputLane kind"), ("", "kind ctaGroup")):
            arguments = f"{scaled} {flags} collectorOp"
            yield each(f"mma{sp}", name + variant + ".{aShift?ashift}", arguments, derived=place)
        name = f"mma{sp}.{{place}}.{{kind}}.block_scale.{{blockScale}}"
        arguments = f"{common} scaleA scaleB ctaGroup collectorOp"
        yield each(f"mma{sp}.block_scale", name, arguments, derived=place)
        name = f"mma.ws{sp}.{{place}}.{{zeroColMask?zero_col_mask}}"
        arguments = f"{common} zeroColMask kind collectorBBuffer collectorOp"
        yield each(f"mma.ws{sp}", name, arguments, derived=place)


_TOPICS = (_threads, _mbarriers, _copies, _arithmetic, _matrices, _conversions, _tcgen05)
_OWN_TOPICS = {"convert": _conversions, "tcgen05": _tcgen05}  # by the word after `nvvm.`


@cache
def _rows(topic: Callable[[], Iterator[Row]]) -> dict[str, list[Row]]:
    table: dict[str, list[Row]] = {}
    for each in topic():
        table.setdefault(f"nvvm.{each[0]}", []).append(each)
    return table


@cache
def forms_of(op_name: str) -> list[Form]:
    """Topics are gone through in turn, so that a small file pays for few of them."""
    own = _OWN_TOPICS.get(op_name.split(".")[1])
    topics = [own] if own else _TOPICS
    rows = next((_rows(topic)[op_name] for topic in topics if op_name in _rows(topic)), [])
    return [
        Form(op_named(op_name), f"llvm.nvvm.{name}", arguments, **details)
        for _, name, arguments, details in rows
    ]


def all_forms() -> Iterator[Form]:
    return (form for topic in _TOPICS for op_name in _rows(topic) for form in forms_of(op_name))
