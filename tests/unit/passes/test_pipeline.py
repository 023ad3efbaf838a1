"""Pass options and pipeline text."""

import pytest

from barrierc.passes.manager import Pipeline, PipelineError
from barrierc.passes.options import Option, parse_options
from barrierc.passes.table import passes_that_lower

DECLARED = (
    Option("fast", False, ""),
    Option("width", 64, ""),
    Option("chip", "sm_80", "", choices=("sm_80", "sm_90")),
    Option("libs", (), ""),
)


def test_options_take_the_class_of_their_default():
    assert parse_options(DECLARED, "fast width=0x20 libs={a,'b c'} libs=d") == {
        "fast": True,
        "width": 32,
        "chip": "sm_80",
        "libs": ("a", "b c", "d"),
    }


@pytest.mark.parametrize(
    ("text", "message", "help"),
    [
        ("widht=3", "no such option widht", "did you mean 'width'?"),
        ("width=wide", "'wide' value invalid for integer argument", ""),
        ("fast=maybe", "invalid value for boolean argument", ""),
        ("chip=sm_10", "Cannot find option named 'sm_10'", "the choices are sm_80, sm_90"),
    ],
)
def test_bad_options(text, message, help):
    with pytest.raises(PipelineError, match=message) as raised:
        parse_options(DECLARED, text)
    assert raised.value.help == help


def test_pipeline_text_nests():
    pipeline = Pipeline()
    pipeline.add_text("builtin.module( func.func(cse, canonicalize{top-down=0}) , symbol-dce )")
    nested, last = pipeline.steps
    assert (nested.anchor, last.row.name) == ("func.func", "symbol-dce")
    assert nested.steps[1].options["top-down"] is False


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("cse", "wrapped with the anchor operation type"),
        ("builtin.module(func.func(cse)", "unbalanced parentheses"),
        ("builtin.module(cse))", "extra closing"),
        ("builtin.module(canonicalize{top-down)", "missing closing '}'"),
        ("builtin.module(canonicalize{} cse)", "expected ','"),
        ("builtin.module(ces)", "'ces' does not refer to a registered pass"),
        ("builtin.module(func.func(convert-cf-to-llvm))", "did you intend to nest"),
    ],
)
def test_bad_pipelines(text, message):
    with pytest.raises(PipelineError, match=message):
        Pipeline().add_text(text)


def test_advice_names_todays_pass():
    with pytest.raises(PipelineError) as raised:
        Pipeline().add_flag("convert-memref-to-llvm")
    assert "finalize-memref-to-llvm" in raised.value.help
    assert passes_that_lower("memref")[0] == "finalize-memref-to-llvm"
