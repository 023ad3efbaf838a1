"""Properties of the locations that the LLVM IR writer gives instructions."""

import re
from random import Random

import pytest

import barrierc

SCOPES = """
#a = #llvm.di_file<"a" in "">
#b = #llvm.di_file<"b" in "">
#kernel0 = #llvm.di_subprogram<name = "kernel", file = #a, subprogramFlags = Definition>
#helper0 = #llvm.di_subprogram<name = "helper", file = #a, subprogramFlags = Definition>
""" + "".join(
    f"#{name}1 = #llvm.di_lexical_block<scope = #{name}0, file = #a, line = 2>\n"
    f"#{name}2 = #llvm.di_lexical_block_file<scope = #{name}1, file = #b, discriminator = 0>\n"
    f"#{name}3 = #llvm.di_lexical_block<scope = #{name}2, file = #b, line = 2>\n"
    for name in ("kernel", "helper")
)


def translated(location, aliases=""):
    function = f'llvm.func @f() {{ llvm.return loc({location}) }} loc(fused<#kernel0>["a":1:1])'
    return barrierc.to_llvmir(barrierc.parse(SCOPES + aliases + function))


def random_location(random, function, depth):
    kind = random.choice(["place", "call", "fusion"]) if depth else "place"
    if kind == "place":
        place = f'"a":{random.randint(1, 2)}:{random.randint(1, 2)}'
        return f"fused<#{function}{random.randrange(4)}>[{place}]"
    inner = random_location(random, "helper" if kind == "call" else function, depth - 1)
    outer = random_location(random, function, depth - 1)
    return f"callsite({inner} at {outer})" if kind == "call" else f"fused[{inner}, {outer}]"


def test_the_outermost_scope_is_the_function_itself():
    """LLVM drops all debug info of a module in which it is not."""
    random = Random(1)
    for _ in range(100):
        text = translated(random_location(random, "kernel", 3))
        nodes = dict(re.findall(r"^(!\d+) = (.*)", text, re.MULTILINE))
        node = nodes[re.search(r"ret void, !dbg (!\d+)", text)[1]]
        while outer := re.search(r"inlinedAt: (!\d+)", node) or re.search(r"scope: (!\d+)", node):
            node = nodes[outer[1]]
        assert 'name: "kernel"' in node


@pytest.mark.parametrize(
    "doubling",
    [
        "callsite(#l{0} at #l{0})",
        'fused<#kernel0>[callsite(#l{0} at "a":1:1), callsite(#l{0} at "a":2:1)]',
    ],
)
def test_a_location_that_doubles_with_each_alias_is_refused(doubling):
    aliases = '#l0 = loc(fused<#kernel0>["a":1:1])\n'
    aliases += "".join(f"#l{at + 1} = loc({doubling.format(at)})\n" for at in range(40))
    with pytest.raises(barrierc.DiagnosticError, match="over 10,000 calls and fusions"):
        translated("#l40", aliases)
