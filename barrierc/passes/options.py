"""The options of a pass, and their text: `index-bitwidth=32 libs=a,b verbose`."""

from __future__ import annotations

from collections.abc import Sequence

from barrierc.hints import Any

Options = dict[str, Any]

CLOSERS = {"{": "}", "(": ")", "[": "]", '"': '"', "'": "'"}
TRUTHS = dict.fromkeys(("", "1", "true", "True", "TRUE"), True) | dict.fromkeys(
    ("0", "false", "False", "FALSE"), False
)


class PipelineError(Exception):
    """A pass, option or pipeline is misspelt or misplaced."""

    def __init__(self, message: str, help: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.help = help


class Option:
    """The default's class (bool, int, str or tuple of strings) is the option's."""

    def __init__(
        self,
        name: str,
        default: bool | int | str | tuple[str, ...],
        summary: str,
        choices: Sequence[str] = (),
    ) -> None:
        self.name = name
        self.default = default
        self.summary = summary
        self.choices = choices

    def parse(self, text: str) -> bool | int | str | tuple[str, ...]:
        if isinstance(self.default, tuple):
            return tuple(_unwrap(part) for part in split_outside_brackets(_unwrap(text), ","))
        text = _unwrap(text)
        if isinstance(self.default, bool):
            if text not in TRUTHS:
                raise self._refuse(f"'{text}' is invalid value for boolean argument! Try 0 or 1")
            return TRUTHS[text]
        if isinstance(self.default, int):
            try:
                if (number := int(text, 0)).bit_length() <= 64:
                    return number
            except ValueError:
                pass
            raise self._refuse(f"'{text}' value invalid for integer argument!")
        if self.choices and text not in self.choices:
            choices = f"the choices are {', '.join(self.choices)}"
            raise self._refuse(f"Cannot find option named '{text}'!", choices)
        return text

    def spell(self, value: object) -> str:
        """`name=value` as upstream lists it, which for an empty list is nothing."""
        if isinstance(value, tuple):
            return f"{self.name}={{{','.join(map(_wrap, value))}}}" if value else ""
        return f"{self.name}={str(value).lower() if isinstance(value, bool) else _wrap(str(value))}"

    def _refuse(self, reason: str, help: str = "") -> PipelineError:
        return PipelineError(f"for the --{self.name} option: {reason}", help)


def closing_bracket(text: str, start: int) -> int:
    """Where the bracket or quote at `start` closes; -1 if it never does."""
    expected = [CLOSERS[text[start]]]
    for at in range(start + 1, len(text)):
        if text[at] == expected[-1]:
            expected.pop()
            if not expected:
                return at
        elif text[at] in CLOSERS and expected[-1] not in "\"'":
            expected.append(CLOSERS[text[at]])
    return -1


def split_outside_brackets(text: str, separators: str) -> list[str]:
    parts: list[str] = []
    start = at = 0
    while at < len(text):
        if text[at] in CLOSERS:
            at = max(at, closing_bracket(text, at))
        elif text[at] in separators:
            parts.append(text[start:at])
            start = at + 1
        at += 1
    parts.append(text[start:])
    return [part.strip() for part in parts if part.strip()]


def _wrap(text: str) -> str:
    return f"{{{text}}}" if len(split_outside_brackets(text, " \t\n")) > 1 else text


def _unwrap(text: str) -> str:
    if text[:1] in ("{", '"', "'") and closing_bracket(text, 0) == len(text) - 1:
        return text[1:-1].strip()
    return text


def parse_options(declared: Sequence[Option], text: str) -> Options:
    """The value of every declared option, by its name."""
    by_name = {option.name: option for option in declared}
    given: Options = {}
    for setting in split_outside_brackets(text, " \t\n"):
        name, _, value_text = setting.partition("=")
        if name not in by_name:
            raise PipelineError(
                f"<Pass-Options-Parser>: no such option {name}", _advice(name, by_name)
            )
        value = by_name[name].parse(value_text)
        given[name] = given.get(name, ()) + value if isinstance(value, tuple) else value
    return {option.name: option.default for option in declared} | given


def settings(options: Options) -> str:
    """The text that `parse_options` reads as these values. Empty ones are left out."""
    words: list[str] = []
    for name, value in options.items():
        for each in value if isinstance(value, tuple) else [value] * (value != ""):
            is_plain = all(it not in " \t\n,{}()[]\"'" for it in str(each))
            depth = 0 if is_plain else 1 + isinstance(value, tuple)
            words.append(f"{name}={'{' * depth}{each}{'}' * depth}")
    return " ".join(words)


def _advice(name: str, declared: dict[str, Option]) -> str:
    # Imported late, so that the pass table stays cheap to import.
    from barrierc.ir.diagnostics import suggestion

    if not declared:
        return "this pass takes no options"
    return suggestion(name, declared) or f"the options are {', '.join(declared)}"
