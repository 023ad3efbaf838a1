"""How a dialect tells the writer what its ops and attributes become.

The module `dialects.NAME` holds the `TRANSLATION` of the dialect NAME, and is
loaded when first needed. An op with the `Intrinsic` trait needs nothing there.

    TRANSLATION = Translation(__name__, topics=["barriers", "matrices"])

    @TRANSLATION.op("nvvm.bar.warp.sync")
    def _(op: Operation, b: Builder) -> Result:
        return b.intrinsic("llvm.nvvm.bar.warp.sync", [b.operand("mask")])
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from importlib import import_module

from barrierc.hints import Any, Final, TypeVar, mypyc_attr
from barrierc.ir.terms import Attribute

F = TypeVar("F", bound=Callable[..., Any])

DIALECTS: Final = ("llvm", "nvvm", "rocdl", "gpu")

FUNCTION: Final = "function"
GLOBAL: Final = "global"
ARGUMENT: Final = "argument"
INSTRUCTION: Final = "instruction"


@mypyc_attr(allow_interpreted_subclasses=True)
class Translation:
    """`topics` are submodules, which load in turn until one has the rule for a wanted op."""

    def __init__(self, package: str, topics: Sequence[str] = ()) -> None:
        self.package = package
        self.unloaded_topics = list(topics)
        self.rules: dict[str, Callable[..., Any]] = {}
        self.hooks: dict[str, Callable[..., None]] = {}

    def op(self, *names: str) -> Callable[[F], F]:
        """`rule(op, builder)` writes instructions, and gives the op's result or a list of them.

        It runs once for all ops of a signature, so it may go by nothing else in `op` unless it
        calls `builder.uncached()`. It raises `Invalid` to refuse. An op that lies directly in the
        module has a rule too, which works on `builder.module`.
        """

        def register(rule: F) -> F:
            for name in names:
                self.rules[name] = rule
            return rule

        return register

    def rule(self, name: str) -> Callable[..., Any] | None:
        while name not in self.rules and self.unloaded_topics:
            import_module(f"{self.package}.{self.unloaded_topics.pop(0)}")
        return self.rules.get(name)

    # Each hook sees the attributes named `dialect.*` in the order of their names, and may raise
    # `Invalid`. Attach hooks in the package itself, not in a topic.

    def on_function(self, hook: F) -> F:
        """`hook(function: Function, name, attribute)`."""
        self.hooks[FUNCTION] = hook
        return hook

    def on_global(self, hook: F) -> F:
        """`hook((module, address), name, attribute)`, for a global variable."""
        self.hooks[GLOBAL] = hook
        return hook

    def on_argument(self, hook: F) -> F:
        """`hook(attributes: Attributes, name, attribute)`, for a function's parameters."""
        self.hooks[ARGUMENT] = hook
        return hook

    def on_instruction(self, hook: F) -> F:
        """`hook(builder, name, attribute)` runs after the rule of the op that has the attribute."""
        self.hooks[INSTRUCTION] = hook
        return hook


_LOADED: Final[dict[str, Translation]] = {}


def translation_of(dialect: str) -> Translation | None:
    if dialect not in _LOADED and dialect in DIALECTS:
        _LOADED[dialect] = import_module(
            f"barrierc.targets.llvmir.write.dialects.{dialect}"
        ).TRANSLATION
    return _LOADED.get(dialect)


def run_hooks(place: str, subject: object, attributes: dict[str, Attribute]) -> None:
    for name in sorted(attributes):
        dialect, dot, _ = name.partition(".")
        translation = translation_of(dialect) if dot else None
        if translation is not None and place in translation.hooks:
            translation.hooks[place](subject, name, attributes[name])
