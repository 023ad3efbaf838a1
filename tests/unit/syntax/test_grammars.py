"""The grammars and formats compile, and name only notations that exist."""

import pytest
from corpus import ROOT, parse

import barrierc
from barrierc.ir.dialect import all_dialects
from barrierc.syntax.formats.ops import op_syntax
from barrierc.syntax.lalr import build as lalr
from barrierc.syntax.lalr.tables import built_table
from barrierc.syntax.lexer import MAX_NESTING


@pytest.fixture(autouse=True)
def hear_lark(caplog):
    caplog.set_level("WARNING", logger="lark")


@pytest.mark.parametrize("path", sorted((ROOT / "grammars").glob("*.lark")), ids=lambda p: p.stem)
def test_no_shift_reduce_conflicts(path, caplog):
    lalr.build(path.read_text())
    said = [each.getMessage() for each in caplog.records]
    conflicts = [message for message in said if "Shift/Reduce conflict" in message]
    assert conflicts == []


def test_the_conflict_check_sees_a_conflict(caplog):
    lalr.build('sum: sum "+" sum | NUMBER')
    assert "Shift/Reduce conflict" in caplog.text


def test_every_format_has_a_table():
    for dialect in all_dialects():
        for definition in dialect.ops.values():
            syntax = op_syntax(definition)
            assert syntax is None or syntax.entry() is not None, definition.name


NESTS = {
    "regions": lambda depth: '"t.a"() ({' * depth + "}) : () -> ()" * depth,
    "types": lambda depth: f"func.func private @f({'tuple<' * depth}{'>' * depth})",
    "attributes": lambda depth: f'"t.a"() {{a = {"[" * depth}{"]" * depth}}} : () -> ()',
    "locations": lambda depth: f'"t.a"() : () -> () loc({"fused<1>[" * depth}{"]" * depth})',
}


@pytest.mark.parametrize("kind", NESTS)
def test_nesting_is_limited(kind):
    assert barrierc.to_text(parse(NESTS[kind](MAX_NESTING - 5)), debug_info=True)
    with pytest.raises(barrierc.DiagnosticError, match=f"deeper than {MAX_NESTING} levels"):
        parse(NESTS[kind](100_000))


def doubling(first, step):
    lines = [f"#a0 = {first}", *[f"#a{n + 1} = {step.replace('_', f'#a{n}')}" for n in range(90)]]
    return "\n".join([*lines, '"t.a"() {a = #a90} : () -> ()'])


def test_aliases_may_not_expand_without_bound():
    with pytest.raises(barrierc.DiagnosticError, match=r"2\d:8: error: alias expands to more"):
        parse(doubling("1", "[_, _]"))


def test_shared_locations_print_as_aliases_but_not_in_full(barrierc_cli):
    text = doubling('loc("a")', "loc(callsite(_ at _))")
    assert len(barrierc.to_text(parse(text))) < 2 * len(text)
    done = barrierc_cli(
        "opt", "--allow-unregistered-dialect", "--mlir-print-local-scope", stdin=text
    )
    assert (done.status, done.stdout) == (1, "")
    assert "error: a #loc is too long to print without aliases" in done.stderr


def test_many_uses_of_an_alias_may_not_expand_without_bound():
    definition = f"!big = ({', '.join(['i1'] * 20_000)}) -> ()"
    lines = [definition, "module {", *['"t.a"() : () -> (!big)'] * 4000, "}"]
    with pytest.raises(barrierc.DiagnosticError, match=r":335\d:18: error: aliases expand to more"):
        parse("\n".join(lines))


@pytest.mark.parametrize("link", ["[_]", "loc(callsite(_ at unknown))"])
def test_each_link_of_a_chain_of_aliases_is_one_level(link):
    def chain(length):
        links = [f"#a{n + 1} = {link.replace('_', f'#a{n}')}" for n in range(length)]
        return "\n".join(['#a0 = loc("a")', *links, f'"t.a"() {{a = #a{length}}} : () -> ()'])

    assert barrierc.to_text(parse(chain(MAX_NESTING - 5)))
    with pytest.raises(barrierc.DiagnosticError, match="nesting is deeper"):
        parse(chain(MAX_NESTING + 5))


@pytest.mark.parametrize(
    "attribute", [f"vector<{'1x' * 501}i8>", f"dense<{'[' * 501}1{']' * 501}> : tensor<1xi8>"]
)
def test_rank_is_limited(attribute):
    with pytest.raises(barrierc.DiagnosticError, match="more than 500 dimensions"):
        parse(f'"t.a"() {{a = {attribute}}} : () -> ()')


def test_aliases_count_towards_nesting():
    lines = ["!t0 = i1", *[f"!t{n + 1} = tuple<!t{n}>" for n in range(MAX_NESTING + 1)]]
    with pytest.raises(barrierc.DiagnosticError, match="nesting is deeper"):
        parse("\n".join(lines))


def test_a_damaged_cache_entry_is_rebuilt(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    built_table('pair: "(" WORD ")"')
    (entry,) = (tmp_path / "barrierc").iterdir()
    entry.write_bytes(entry.read_bytes()[:20])
    assert "pair" in built_table('pair: "(" WORD ")"')[0]
    assert entry.stat().st_size > 20
