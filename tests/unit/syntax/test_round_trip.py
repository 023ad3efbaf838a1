"""Printing, parsing and printing again gives the same text, in both forms."""

import pytest
from corpus import parse, valid_chunks
from hypothesis import given, settings
from hypothesis import strategies as st

import barrierc
from barrierc.ir.builtin import attributes, shaped, types
from barrierc.ir.builtin.spelling import from_bytes

texts = st.binary(max_size=6).map(from_bytes)
integer_types = st.builds(types.integer, st.integers(1, 130), st.sampled_from(["i", "si", "ui"]))
float_types = st.sampled_from(list(types.FLOAT_TYPES.values()))
numbers = integer_types | float_types | st.just(types.INDEX)
shapes = st.lists(st.integers(0, 20) | st.just(shaped.DYNAMIC), max_size=3)
all_types = st.recursive(
    numbers
    | st.builds(shaped.vector, st.lists(st.integers(1, 9), max_size=3), numbers)
    | st.builds(shaped.tensor, shapes | st.none(), numbers)
    | st.builds(shaped.memref, shapes | st.none(), numbers),
    lambda inner: (
        st.builds(types.tuple_of, st.lists(inner, max_size=3))
        | st.builds(types.function_type, st.lists(inner, max_size=2), st.lists(inner, max_size=2))
    ),
    max_leaves=6,
)
all_attributes = st.recursive(
    st.builds(attributes.integer_attr, st.integers(), integer_types)
    | st.builds(attributes.float_attr, st.floats(), float_types)
    | st.builds(attributes.string_attr, texts)
    | st.builds(attributes.symbol_ref, texts, texts)
    | st.builds(attributes.type_attr, all_types),
    lambda inner: (
        st.builds(attributes.array_attr, st.lists(inner, max_size=3))
        | st.builds(
            attributes.dictionary_attr, st.dictionaries(texts.filter(bool), inner, max_size=3)
        )
    ),
    max_leaves=6,
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(all_attributes)
def test_attributes_read_back_as_themselves(attribute):
    module = parse(f"module attributes {{t.value = {attribute}}} {{}}")
    assert module.attribute("t.value") is attribute


@pytest.mark.parametrize("generic", [False, True])
def test_every_lit_input_is_stable(generic):
    for chunk in valid_chunks():
        original = parse(chunk.text)
        text = barrierc.to_text(original, generic=generic)
        assert barrierc.to_text(parse(text), generic=generic) == text, chunk.name


def test_every_lit_input_reads_back_with_its_locations():
    for chunk in valid_chunks():
        original = parse(chunk.text)
        located = parse(barrierc.to_text(original, debug_info=True))
        assert barrierc.to_text(located) == barrierc.to_text(original), chunk.name


def test_a_counter_keeps_its_location():
    text = barrierc.to_text(parse('affine.for %i loc("i.py":3:4) = 0 to 2 {}'), debug_info=True)
    assert 'affine.for %arg0 loc("i.py":3:4) = 0 to 2' in text


@pytest.mark.parametrize("ending", ["\r\n", "\r", "\n\t"])
def test_line_endings_do_not_matter(ending):
    text = "// a comment\nfunc.func private @f()  // another\nfunc.func private @g()"
    assert barrierc.to_text(parse(text.replace("\n", ending))) == barrierc.to_text(parse(text))


@pytest.mark.parametrize("width", [8000, 9500, 13_000, 16_777_215])
def test_the_widest_numbers_read_back(width):
    number = -(1 << (width - 1))
    text = f'"t.hold"() {{value = {number:#x} : i{width}}} : () -> ()'
    held = parse(barrierc.to_text(parse(text))).walk()[-1]
    assert held.attribute("value").value == number
