"""`--verify-diagnostics`: compare what was said with the input's `expected-*` comments."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from barrierc.hints import Final
from barrierc.ir.builtin.locations import Location, Source, file_location
from barrierc.ir.diagnostics import NOTE, Diagnostic, DiagnosticError

_COMMENT: Final = re.compile(
    r"expected-(?P<severity>error|note|remark|warning)(?P<regex>-re)? *"
    r"(?:@(?P<where>[+-][0-9]{1,9}|above|below|unknown))? *\{\{(?P<text>.*)\}\}$"
)
_POSIX_CLASSES: Final = {
    "[:alnum:]": "a-zA-Z0-9",
    "[:alpha:]": "a-zA-Z",
    "[:blank:]": r" \t",
    "[:digit:]": "0-9",
    "[:lower:]": "a-z",
    "[:space:]": r"\s",
    "[:upper:]": "A-Z",
    "[:xdigit:]": "0-9a-fA-F",
}


class Expectation:
    """One comment. `line` is where its diagnostic belongs, None if it is to have no location."""

    def __init__(self, comment: re.Match[str], location: Location, line: int | None) -> None:
        self.severity: str = comment["severity"]
        self.text: str = comment["text"]
        self.pattern = _compile(self.text, location) if comment["regex"] else None
        self.location = location
        self.line = line
        self.met = False

    def matches(self, message: str) -> bool:
        return bool(self.pattern.search(message)) if self.pattern else self.text in message


def mismatches(source: Source, said: Sequence[Diagnostic], only_expected: bool) -> list[Diagnostic]:
    """An error for each diagnostic that was not expected, and each expectation that was not met."""
    try:
        expectations = _read(source)
    except DiagnosticError as error:
        return error.diagnostics
    by_line: defaultdict[int | None, list[Expectation]] = defaultdict(list)
    for expectation in expectations:
        by_line[expectation.line].append(expectation)
    errors = []
    for diagnostic in _with_notes(said):
        place = diagnostic.location.file_position()
        in_this_file = place is None or place.file == source.name
        surprise = _meet(diagnostic, by_line[place.line if place else None] if in_this_file else [])
        # barrierc gives notes where upstream has none, and they must not fail upstream's tests.
        if surprise and not only_expected and diagnostic.severity != NOTE:
            errors.append(surprise)
    return errors + [
        Diagnostic(each.location, f'expected {each.severity} "{each.text}" was not produced')
        for each in expectations
        if not each.met
    ]


def _with_notes(diagnostics: Sequence[Diagnostic]) -> Iterator[Diagnostic]:
    for diagnostic in diagnostics:
        yield diagnostic
        yield from _with_notes(diagnostic.notes)


def _meet(diagnostic: Diagnostic, candidates: Sequence[Expectation]) -> Diagnostic | None:
    """Mark the expectation that `diagnostic` meets, or say why there is none."""
    severity = diagnostic.severity
    if diagnostic.in_parameter:
        # Upstream goes on to name each C++ class that was being parsed; we report the cause once.
        for each in candidates:
            each.met |= each.severity == severity and "failed to parse " in each.text
    alike = [each for each in candidates if each.matches(diagnostic.message)]
    if exact := [each for each in alike if each.severity == severity]:
        next((each for each in exact if not each.met), exact[0]).met = True
        return None
    if alike:
        message = f"'{severity}' diagnostic emitted when expecting a '{alike[-1].severity}'"
        return Diagnostic(alike[-1].location, message)
    message = f"unexpected {severity}: {diagnostic.message}"
    return Diagnostic(diagnostic.location, message, help=diagnostic.help)


def _read(source: Source) -> list[Expectation]:
    """`@above` and `@below` mean the nearest line that holds no expectation itself."""
    expectations = []
    waiting_for_line_below: list[Expectation] = []
    line_above = 1
    for number, text in enumerate(source.text.split("\n"), source.first_line):
        comment = _COMMENT.search(text.rstrip()) if "expected-" in text else None
        if comment is None:
            while waiting_for_line_below:
                waiting_for_line_below.pop().line = number
            line_above = number
            continue
        where = comment["where"] or "+0"
        named = {"above": line_above, "below": number, "unknown": None}
        line = named[where] if where in named else number + int(where)
        location = file_location(source.name, number, comment.start() + 1)
        expectations.append(Expectation(comment, location, line))
        if where == "below":
            waiting_for_line_below.append(expectations[-1])
    return expectations


def _compile(text: str, location: Location) -> re.Pattern[str]:
    """In an `-re` expectation, only what stands in a further `{{...}}` is a regular expression."""
    parts = []
    while text:
        literal, opened, text = text.partition("{{")
        parts.append(re.escape(literal))
        if opened:
            regex, closed, text = text.partition("}}")
            if not closed:
                raise DiagnosticError(Diagnostic(location, "found start of regex with no end '}}'"))
            for name, characters in _POSIX_CLASSES.items():
                regex = regex.replace(name, characters)
            parts.append(f"(?:{regex})")
    try:
        return re.compile("".join(parts), re.DOTALL)
    except (re.error, OverflowError, RecursionError) as error:
        raise DiagnosticError(Diagnostic(location, f"invalid regex: {error}")) from None
