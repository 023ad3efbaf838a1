"""The reader of LLVM IR: round trips, its memos, its locations and its limits."""

import random
import re

import pytest
from corpus import llvmir_chunks, parse, valid_chunks, wrong_use_lists
from damage import mutate_llvmir

import barrierc
from barrierc.ir.builtin.locations import Source
from barrierc.ir.builtin.types import FLOAT_TYPES
from barrierc.targets.llvmir.read import read_source
from barrierc.targets.llvmir.read.importer import ImportOptions
from barrierc.targets.llvmir.read.parse.floats import float_bits

# The dialect cannot say these: a dead block, a block's name, metadata on a call by name.
LOSSY = r"No predecessors!|^entry:|call .*@llvm\.amdgcn.*!invariant\.load"


def without_comments(text):
    return re.sub(r"/\*.*?\*/ ", "", text)


def written(portable):
    """All that the writer makes of the lit tests' modules, imported ones too."""
    reads = [(parse, each) for each in valid_chunks()]
    reads += [(barrierc.parse_llvmir, each) for each in llvmir_chunks()]
    for read, chunk in reads:
        try:
            with barrierc.Collector():
                text = barrierc.to_llvmir(read(chunk.text), portable)
        except barrierc.DiagnosticError:
            continue
        if not re.search(LOSSY, text, re.MULTILINE):
            yield chunk.name, without_comments(text)


@pytest.mark.parametrize("portable", [True, False])
def test_write_import_write_gives_the_same_text(portable):
    cases = dict(written(portable))
    assert len(cases) > 50
    for name, text in cases.items():
        module = barrierc.parse_llvmir(text)
        assert without_comments(barrierc.to_llvmir(module, portable)) == text, name
        assert wrong_use_lists(module) == []
        reread = barrierc.parse(barrierc.to_text(module, debug_info=True))
        assert without_comments(barrierc.to_llvmir(reread, portable)) == text, name


@pytest.mark.parametrize("portable", [True, False])
@pytest.mark.parametrize("name", ["f16", "bf16", "f32", "f64", "f128"])
def test_every_kind_of_float_keeps_its_bits(name, portable):
    type, chance = FLOAT_TYPES[name], random.Random(1)
    specials = [0, 1, type.format.infinity(True), type.format.encode(0.1), type.format.encode(2.0)]
    nans = [type.format.infinity(sign) | 1 << at for sign in (False, True) for at in (0, 6)]
    patterns = specials + nans + [chance.getrandbits(type.width) for _ in range(50)]
    lines = [f"llvm.mlir.global @g{at}({n:#x} : {name}) : {name}" for at, n in enumerate(patterns)]
    module = barrierc.parse_llvmir(barrierc.to_llvmir(barrierc.parse("\n".join(lines)), portable))
    assert [op.get("value").bits for op in module.regions[0].ops()[: len(patterns)]] == patterns


def test_a_decimal_rounds_once():
    assert float_bits("1.00000005960464477539062500000001", FLOAT_TYPES["f32"]) == 0x3F800001
    assert float_bits("1.0e+999999999", FLOAT_TYPES["f16"]) == 0x7C00


def outcome(text, uses_memo):
    options = ImportOptions()
    options.uses_memo = uses_memo
    with barrierc.Collector() as said:
        try:
            result = barrierc.to_text(read_source(Source(text), options), debug_info=True)
        except barrierc.DiagnosticError as error:
            result = str(error)
    return result, [str(each) for each in said]


def doubled(text):
    """With each function and node a second time, so that the memos have seen every shape."""
    functions = re.findall(r"(?ms)^define .*?^}\n", text)
    nodes = re.findall(r"(?m)^!\d+ = .*\n", text)
    twins = [each.replace("@", "@twin.", 1) for each in functions]
    return "".join([*twins, *[each.replace("!", "!900", 1) for each in nodes], text])


def test_the_memos_change_nothing():
    chance = random.Random(1)
    texts = [doubled(each.text) for each in llvmir_chunks() if "errors" not in each.name]
    for text in texts + [mutate_llvmir(chance.choice(texts), chance) for _ in range(200)]:
        assert outcome(text, True) == outcome(text, False), text


def test_the_next_line_may_continue_a_known_one():
    load = "load i8, ptr %p\n"
    text = f"define void @f(ptr %p) {{\n%a = {load}%b = {load}, align 8\nret void\n}}"
    loads = [op for op in barrierc.parse_llvmir(text).walk() if op.name == "llvm.load"]
    assert [op.get("alignment") for op in loads] == [1, 8]


def test_lines_that_differ_in_a_named_type_are_not_alike():
    text = '%a = type { i8 }\n%"b c" = type { i64 }\ndefine void @f() {\n'
    text += '%x = alloca %a\n%y = alloca %"b c"\n%z = alloca %"a"\nret void\n}'
    slots = [op for op in barrierc.parse_llvmir(text).walk() if op.name == "llvm.alloca"]
    assert [op.get("elem_type").name for op in slots] == ["a", "b c", "a"]


def chunk_named(name):
    return next(each.text for each in llvmir_chunks() if name in each.name)


def test_an_op_knows_its_line_and_its_source_line():
    text = chunk_named("debug-info")
    ops = {op.name: op.location for op in barrierc.parse_llvmir(text, "a.ll").walk()}
    add, leave = ops["llvm.add"], ops["llvm.return"]
    assert "%y = add" in text.split("\n")[add.file_position().line - 1]
    assert (add.file_position().file, add.resolved().file_position().file) == ("a.ll", "a.c")
    assert leave.file_position().line == add.file_position().line + 2
    assert leave.resolved().file_position() is None


def test_a_record_stays_in_place_unless_its_value_comes_later():
    record = "#dbg_value(i32 %{}, !0, !DIExpression(), !DILocation(scope: !1))\n"
    text = "define void @f(i32 %x) !dbg !1 {\n" + record.format("z") + "%y = add i32 %x, %x\n"
    text += record.format("x") + "%z = mul i32 %y, %y\nret void\n}\n"
    text += "!0 = !DILocalVariable(scope: !1)\n!1 = distinct !DISubprogram()"
    names = [op.name.rpartition(".")[2] for op in barrierc.parse_llvmir(text).walk()[2:]]
    assert names == ["add", "value", "mul", "value", "return"]


def test_a_mark_and_other_line_ends_read_like_a_clean_file():
    text = chunk_named("instructions")
    variant = "\ufeff" + text.replace("  ", "\t").replace("\n", "\r\n")
    clean, other = [barrierc.to_text(barrierc.parse_llvmir(each)) for each in (text, variant)]
    assert clean == other


def chain(count, link, last):
    return "".join(link.format(at, at + 1) + "\n" for at in range(count)) + last.format(count)


LOCATED = "define void @f() !dbg !9999 {\nret void, !dbg !0\n}\n!9999 = distinct !DISubprogram()\n"
DEEP = "nesting is deeper than 500"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("@g = external global " + "[1 x " * 600 + "i8" + "]" * 600, DEEP),
        ("declare void @f(" + "void (" * 600 + ")" * 601, DEEP),
        ("@g = global ptr " + "getelementptr (i8, ptr " * 600 + "@g" + ", i8 1)" * 600, DEEP),
        ("!0 = " + "!{" * 600 + "}" * 600, DEEP),
        (chain(600, "%t{} = type {{ %t{} }}", "%t{} = type {{}}"), DEEP),
        ("!n = !{!0}\n" + chain(600, "!{} = !{{!{}}}", "!{} = !{{}}"), DEEP),
        (
            LOCATED + chain(600, "!{} = !DILocation(scope: !9999, inlinedAt: !{})", "!{} = !{{}}"),
            DEEP,
        ),
        (chain(40, "%t{0} = type {{ %t{1}, %t{1} }}", "%t{} = type {{}}"), "expands to more"),
        ("!n = !{!0}\n" + chain(40, "!{0} = !{{!{1}, !{1}}}", "!{} = !{{}}"), "expands to more"),
        ("@g = global i8 " + "1" * 4000, "number is longer"),
        ("@g = global <9999999 x ptr> splat (ptr @g)", "too many to write out"),
        ("BC\udcc0\udcde", "the input is LLVM bitcode"),
    ],
    ids=lambda each: each[:20].encode("ascii", "replace").decode(),
)
def test_input_past_a_limit_is_refused(text, message):
    with pytest.raises(barrierc.DiagnosticError, match=message):
        barrierc.parse_llvmir(text)


def test_types_that_all_name_one_another_take_bounded_time():
    members = ", ".join(f"!{at}" for at in range(30))
    text = "declare !dbg !99 void @f()\n!99 = !DISubprogram(scope: !0)\n"
    for at in range(30):
        text += f"!{at} = !DICompositeType(tag: DW_TAG_class_type, elements: !{{{members}}})\n"
    with barrierc.Collector() as said:
        barrierc.parse(barrierc.to_text(barrierc.parse_llvmir(text), debug_info=True))
    assert ["too tangled" in each.message for each in said] == [True]
