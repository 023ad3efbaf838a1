"""How diagnostics look, and how --verify-diagnostics matches them."""

import io

import pytest

from barrierc.cli.console import Console
from barrierc.cli.expectations import mismatches
from barrierc.cli.rendering import show_diagnostics
from barrierc.ir.builtin.locations import UNKNOWN, CallSiteLocation, Source, file_location
from barrierc.ir.diagnostics import ERROR, NOTE, REMARK, WARNING, Diagnostic, note


def at(line, column=1):
    return file_location("f", line, column)


def render(text, diagnostic):
    console = Console(io.BytesIO(), io.BytesIO(), io.BytesIO())
    show_diagnostics([diagnostic], Source(text, "f"), console)
    return console.stderr.getvalue().decode().splitlines()


def test_a_diagnostic_with_notes_and_help():
    notes = [note(at(2, 2), "same place"), note(at(1), "elsewhere"), note(UNKNOWN, "nowhere")]
    assert render("one\n\ttwo", Diagnostic(at(2, 2), "bad", ERROR, notes, ["mend it"])) == [
        "f:2:2: error: bad",
        "        two",
        "        ^",
        "f:2:2: note: same place",
        "f:1:1: note: elsewhere",
        "one",
        "^",
        "<unknown>:0: note: nowhere",
        "help: mend it",
    ]


def test_places_outside_the_input_have_no_excerpt():
    location = CallSiteLocation(file_location("kernel.py", 1, 1), at(9))
    assert render("one", Diagnostic(location, "bad")) == [
        "kernel.py:1:1: error: bad",
        "f:9:1: note: called from",
    ]


@pytest.mark.parametrize("before", [0, 100, 5000, 9990])
def test_a_long_line_is_clipped_around_the_caret(before):
    line = "a" * before + "X" + "b" * (10_000 - before)
    _, excerpt, caret = render(line, Diagnostic(at(1, before + 1), "bad"))
    assert len(excerpt) < 300
    assert excerpt.index("X") == caret.index("^")


def test_control_characters_do_not_reach_the_terminal():
    lines = render("\x1b[2J\x00\udc9b\u202eX", Diagnostic(at(1, 8), "bad \x1b[31m\r"))
    assert all(line.isprintable() for line in lines)
    assert lines[1].index("X") == lines[2].index("^")


def complaints(text, *said, only_expected=False):
    return [each.message for each in mismatches(Source(text, "f"), said, only_expected)]


@pytest.mark.parametrize(
    ("text", "location"),
    [
        ("op // expected-error {{is bad}}  ", at(1)),
        ("// expected-error@+2 {{bad}}\n\nop", at(3)),
        ("op\n// expected-error @-1{{bad}}", at(1)),
        ("// expected-error @below {{bad}}\n// expected-error @below {{42}}\nop", at(3)),
        ("\nop\n// expected-error @above {{bad}}\n// expected-error @above {{42}}", at(2)),
        ("// expected-error @unknown {{bad}}", UNKNOWN),
        ("op // expected-error-re {{({{[[:digit:]]+}}) is {{good|bad}}}}", at(1)),
    ],
)
def test_an_expectation_names_its_line(text, location):
    # A diagnostic meets one expectation, so two expectations need it twice.
    said = [Diagnostic(location, "(42) is bad")] * text.count("expected-")
    assert complaints(text, *said) == []
    assert "unexpected error: (42) is bad" in complaints(text, Diagnostic(at(9), "(42) is bad"))


@pytest.mark.parametrize("severity", [ERROR, WARNING, REMARK, NOTE])
def test_every_severity_can_be_expected(severity):
    text = f"// expected-{severity} {{{{odd}}}}"
    assert complaints(text, Diagnostic(at(1), "odd", severity)) == []
    assert complaints(text) == [f'expected {severity} "odd" was not produced']


def test_the_wrong_severity():
    assert complaints("// expected-warning {{odd}}", Diagnostic(at(1), "odd")) == [
        "'error' diagnostic emitted when expecting a 'warning'",
        'expected warning "odd" was not produced',
    ]


def test_notes_and_help_need_not_be_expected_and_help_cannot_be():
    error = Diagnostic(at(1), "bad", notes=[note(at(2), "since")], help=["mend it"])
    assert complaints("// expected-error {{bad}}", error) == []
    assert complaints("// expected-error {{bad}}\n// expected-note {{since}}", error) == []
    assert len(complaints("// expected-error {{mend it}}", error)) == 2


def test_only_expected():
    assert complaints("", Diagnostic(at(1), "odd", WARNING)) == ["unexpected warning: odd"]
    assert complaints("", Diagnostic(at(1), "odd", WARNING), only_expected=True) == []
    assert complaints("// expected-error {{bad}}", only_expected=True)


def test_a_bad_regex():
    assert complaints("// expected-error-re {{a {{(}}}}")[0].startswith("invalid regex: ")
    assert complaints("// expected-error-re {{a {{b}}") == ["found start of regex with no end '}}'"]
