"""Builds pipelines from flags and from `--pass-pipeline` text, and runs them."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from barrierc.hints import Any, Protocol
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.queries import ops_named
from barrierc.ir.tree import Operation
from barrierc.ir.verifier import verify
from barrierc.passes.options import PipelineError, closing_bracket, parse_options
from barrierc.passes.table import PASSES, advice_on_pass

__all__ = ["Observer", "Pipeline", "PipelineError"]

ANY = "any"
MAX_NESTING = 100

Say = Callable[[str], object]  # takes the text of a pass that describes the IR


class Observer(Protocol):
    def before(self, pass_name: str, op: Operation) -> None: ...

    def after(self, pass_name: str, op: Operation) -> None: ...


class Step:
    """A pass with its options."""

    def __init__(self, name: str, options_text: str) -> None:
        if name not in PASSES:
            message = f"'{name}' does not refer to a registered pass or pass pipeline"
            raise PipelineError(message, advice_on_pass(name))
        self.row = PASSES[name]
        self.options = parse_options(self.row.options(), options_text)
        self.module = self.row.load()
        self.session: Any = None

    def text(self, anchor: str) -> str:
        """As an element of a pipeline that runs on `anchor`."""
        declared = sorted(self.row.options(), key=lambda option: option.name)
        settings = " ".join([each.spell(self.options[each.name]) for each in declared])
        text = f"{self.row.name}{{{settings}}}" if declared else self.row.name
        is_nested = anchor != ANY and self.row.anchor not in ("", anchor)
        return _nested(self.row.anchor, [text]) if is_nested else text

    def run(
        self, op: Operation, verify_each: bool, observers: Sequence[Observer], say: Say
    ) -> None:
        """Run on `op`, or else on those of its children that the pass is anchored on."""
        if self.row.anchor not in ("", op.name):
            for child in _children(op):
                if child.name == self.row.anchor:
                    self.run(child, verify_each, observers, say)
            return
        for observer in observers:
            observer.before(self.row.name, op)
        module, needs_verifying = self.module, False
        if hasattr(module, "describe"):
            say(module.describe(op, self.options))
        elif hasattr(module, "Session"):
            self.session = self.session or module.Session(self.options)
            needs_verifying = self.session.run(op) is not False
        else:
            needs_verifying = module.run(op, self.options) is not False
        if needs_verifying and verify_each:
            verify(op)
        elif self.row.vendor_specific:
            _verify_targets(op)
        for observer in observers:
            observer.after(self.row.name, op)


class Pipeline:
    """Passes and nested pipelines, to be run in order on an op named `anchor`."""

    def __init__(self, anchor: str = ANY) -> None:
        self.anchor = anchor
        self.steps: list[Step | Pipeline] = []

    def add_flag(self, name: str, options_text: str = "") -> None:
        self._add(Step(name, options_text))

    def add_text(self, text: str) -> None:
        """Add the passes of a pipeline such as `builtin.module(func.func(cse),symbol-dce)`."""
        anchor, opener, rest = text.strip().partition("(")
        if not (anchor and opener and rest.endswith(")")):
            raise PipelineError(
                "expected pass pipeline to be wrapped with the anchor operation type, "
                "e.g. 'builtin.module(...)'",
                f"try 'builtin.module({text.strip()})'",
            )
        self.anchor = anchor.strip()
        self._parse(rest[:-1])

    def _parse(self, text: str) -> None:
        open_pipelines = [self]
        at = 0
        while at < len(text):
            end = _name_end(text, at)
            name, options = text[at:end].strip(), ""
            if text.startswith("(", end):
                if len(open_pipelines) > MAX_NESTING:
                    raise PipelineError("the pipeline is nested too deeply")
                nested = Pipeline(name)
                open_pipelines[-1].steps.append(nested)
                open_pipelines.append(nested)
                at = end + 1
                continue
            if text.startswith("{", end):
                close = closing_bracket(text, end)
                if close < 0:
                    raise PipelineError("missing closing '}' while processing pass options")
                options, end = text[end + 1 : close], close + 1
            if name or options:
                open_pipelines[-1]._add_nested_step(Step(name, options))
            at = _close_pipelines(text, end, open_pipelines)
        if len(open_pipelines) > 1:
            raise PipelineError("encountered unbalanced parentheses while parsing pipeline")

    def _add_nested_step(self, step: Step) -> None:
        needed = step.row.anchor
        if needed and self.anchor not in (ANY, needed):
            raise PipelineError(
                f"Can't add pass '{step.row.name}' restricted to '{needed}' on a PassManager "
                f"intended to run on '{self.anchor}', did you intend to nest?",
                f"write '{needed}({step.row.name})'",
            )
        self._add(step)

    def _add(self, step: Step) -> None:
        expand = getattr(step.module, "pipeline_text", None)
        if expand is None:
            self.steps.append(step)
        else:
            self._parse(expand(step.options))

    def listing(self, root_name: str) -> str:
        """What `--dump-pass-pipeline` prints."""
        text = self._text_on(root_name if self.anchor == ANY else self.anchor)
        return f"Pass Manager with {len(self.steps)} passes:\n{text}\n\n"

    def _text_on(self, anchor: str) -> str:
        texts = [
            step.text(anchor) if isinstance(step, Step) else step._text_on(step.anchor)
            for step in self.steps
        ]
        return _nested(anchor, texts)

    def run(
        self,
        root: Operation,
        verify_each: bool = True,
        observers: Sequence[Observer] = (),
        say: Say = lambda text: None,
    ) -> None:
        if self.anchor not in (ANY, root.name):
            message = f"can't run '{self.anchor}' pass manager on '{root.name}' op"
            help = f"wrap the pipeline in '{root.name}(...)'"
            raise root.locate(Invalid(message, help, bare=True))
        for step in self.steps:
            if isinstance(step, Step):
                _check_schedulable(root)
                step.run(root, verify_each, observers, say)
            else:
                for child in _children(root):
                    if step._suits(child):
                        step.run(child, verify_each, observers, say)

    def _suits(self, op: Operation) -> bool:
        if self.anchor != ANY:
            return op.name == self.anchor
        anchors = {step.row.anchor for step in self.steps if isinstance(step, Step)}
        return op.definition.is_isolated and anchors <= {"", op.name}


def _nested(anchor: str, elements: Sequence[str]) -> str:
    body = ",\n".join(["  " + each.replace("\n", "\n  ") for each in elements])
    return f"{anchor}(\n{body}\n)"


def _children(op: Operation) -> list[Operation]:
    return [child for region in op.regions for child in region.ops()]


def _verify_targets(root: Operation) -> None:
    """Even without the verifier, no GPU module may be left with ops that its targets lack."""
    for module in ops_named(root, "gpu.module"):
        from barrierc.dialects.gpu.functions import verify_chips  # most files never load gpu

        verify_chips(module)


def _check_schedulable(op: Operation) -> None:
    if not op.definition.registered:
        raise op.error("trying to schedule a pass on an unregistered operation")
    if not op.definition.is_isolated:
        raise op.error(
            "trying to schedule a pass on an operation not marked as 'IsolatedFromAbove'"
        )


def _name_end(text: str, at: int) -> int:
    while at < len(text) and text[at] not in ",(){":
        at += 1
    return at


def _close_pipelines(text: str, at: int, open_pipelines: list[Pipeline]) -> int:
    """Read what ends an element: closing parentheses, then a comma or the end of the text."""
    while at < len(text) and (text[at] == ")" or text[at].isspace()):
        if text[at] == ")":
            if len(open_pipelines) == 1:
                raise PipelineError(
                    "encountered extra closing ')' creating unbalanced parentheses while "
                    "parsing pipeline"
                )
            open_pipelines.pop()
        at += 1
    if at < len(text) and text[at] != ",":
        raise PipelineError("expected ',' after parsing pipeline")
    return at + 1
