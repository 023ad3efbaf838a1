"""Flags as data, and a reader for command lines in LLVM's style.

A flag takes one dash or two, and the order of flags is kept. `barrierc.cli.commands` derives help
and completion from the same declarations.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from importlib import import_module

from barrierc.cli.console import STANDARD_STREAM, Console
from barrierc.hints import Final
from barrierc.ir.diagnostics import suggestion

# A subcommand lives in the module of its name, as a `TOOL` or as a click `command`.
TOOLS: Final = ("opt", "translate")
CLICK_COMMANDS: Final = ("compile", "check", "run", "explain")

_TRUTH: Final = {"true": "1", "1": "1", "false": "", "0": ""}


class UsageError(Exception):
    def __init__(self, message: str, help: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.help = help


class Flag:
    """A switch, unless `value` names what it takes.

    With `bare`, which is what the flag means alone, a value is optional and must follow `=`.
    `default` holds when the flag is absent; a switch that is on has the value "1".
    With `least`, the value is a whole number, no smaller than that.
    """

    def __init__(
        self,
        name: str,
        help: str,
        value: str = "",
        *,
        bare: str | None = None,
        default: str = "",
        choices: Sequence[str] = (),
        least: int | None = None,
        alias: str = "",
    ) -> None:
        self.name = name
        self.help = help
        self.value = value
        self.bare = bare if value else "1"
        self.default = default
        self.choices = choices
        self.least = least
        self.names = (name, alias) if alias else (name,)

    def checked(self, text: str) -> str:
        """The value that `--flag=text` gives."""
        if not self.value and text.lower() in _TRUTH:
            return _TRUTH[text.lower()]
        if self.least is not None and not _is_number_from(text, self.least):
            help = f"give a whole number, {self.least} or more"
            raise UsageError(f"'{text}' is not a value of --{self.name}", help)
        if self.value and (text in self.choices or not self.choices):
            return text
        choices = ", ".join(self.choices or _TRUTH)
        raise UsageError(f"'{text}' is not a value of --{self.name}", f"choose from {choices}")


class Section:
    """Flags that `--help` lists under one heading."""

    def __init__(self, title: str) -> None:
        self.title = title
        self.flags: list[Flag] = []

    def add(self, flag: Flag) -> Flag:
        self.flags.append(flag)
        return flag


GENERAL: Final = Section("General")
HELP: Final = GENERAL.add(Flag("help", "Show this message and exit.", alias="h"))
VERSION: Final = GENERAL.add(Flag("version", "Show the version and exit."))


class Options:
    """What a command line said. `given` holds its flags in order, `rest` its other words."""

    def __init__(self) -> None:
        self.given: list[tuple[Flag, str]] = []
        self.rest: list[str] = []
        self.input = STANDARD_STREAM

    def values(self, flag: Flag) -> list[str]:
        return [value for each, value in self.given if each is flag]

    def value(self, flag: Flag) -> str:
        values = self.values(flag)
        return values[-1] if values else flag.default

    def on(self, flag: Flag) -> bool:
        return bool(self.value(flag))


def read_flags(
    arguments: Sequence[str], sections: Sequence[Section], more: Callable[[], Section] | None = None
) -> Options:
    """Take the flags of `sections` out of `arguments`; `more` is asked only for an unknown name."""
    known = _by_name(sections)
    options = Options()
    words = iter(arguments)
    for word in words:
        if word == "--":
            options.rest += [word, *words]
            break
        name, equals, text = word.removeprefix("-").removeprefix("-").partition("=")
        if _is_flag(word) and name not in known and more is not None:
            known, more = _by_name([more(), *sections]), None
        flag = known.get(name) if _is_flag(word) else None
        if flag is None:
            options.rest.append(word)
        elif equals:
            options.given.append((flag, flag.checked(text)))
        elif flag.bare is not None:
            options.given.append((flag, flag.bare))
        elif (following := next(words, None)) is not None:
            options.given.append((flag, flag.checked(following)))
        else:
            raise UsageError(f"{word} requires a value")
    return options


class Tool:
    """A subcommand that stands in for one of upstream's tools.

    `more` makes a section that is too costly to load on every run. `advice` says, of a flag
    that upstream has or once had, what to do instead.
    """

    def __init__(
        self,
        description: str,
        sections: Sequence[Section],
        run: Callable[[Options, Console], int],
        more: Callable[[], Section] | None = None,
        advice: Callable[[str], str | None] = lambda name: None,
    ) -> None:
        self.description = description
        self.sections = [*sections, GENERAL]
        self.run = run
        self.more = more
        self.advice = advice

    def all_sections(self) -> list[Section]:
        return self.sections if self.more is None else [*self.sections, self.more()]

    def read(self, arguments: Sequence[str]) -> Options:
        options = read_flags(arguments, self.sections, self.more)
        files = options.rest
        end_of_flags = files.index("--") if "--" in files else len(files)
        for word in files[:end_of_flags]:
            if _is_flag(word):
                name = word.lstrip("-").partition("=")[0]
                spellings = [f"--{each}" for each in _by_name(self.all_sections())]
                help = self.advice(name) or suggestion(f"--{name}", spellings)
                raise UsageError(f"Unknown command line argument '{word}'", help)
        del files[end_of_flags : end_of_flags + 1]
        if len(files) > 1:
            raise UsageError(f"expected one input file, but got '{files[0]}' and '{files[1]}'")
        if files:
            options.input = files[0]
        return options


def _is_number_from(text: str, least: int) -> bool:
    try:
        return int(text) >= least
    except ValueError:
        return False


def _is_flag(word: str) -> bool:
    return word.startswith("-") and word != STANDARD_STREAM


def _by_name(sections: Sequence[Section]) -> dict[str, Flag]:
    return {name: flag for section in sections for flag in section.flags for name in flag.names}


def load_tool(name: str) -> Tool:
    tool: Tool = import_module(f"barrierc.cli.{name}").TOOL
    return tool
