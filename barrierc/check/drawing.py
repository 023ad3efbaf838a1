"""Draws a timeline as SVG: a lane for each warp and copy engine, with order running rightwards."""

from __future__ import annotations

from collections.abc import Iterator
from html import escape
from textwrap import wrap
from typing import Final

from barrierc.check.report import Report
from barrierc.check.timeline import COPY, FAULT
from barrierc.simulator.monitor import ARRIVE, BLOCKED, DONE, FLIP, WAIT

_LEFT, _ROW, _COLUMN, _MARGIN, _LINE = 130, 38, 24, 16, 18
_NARROWEST: Final = 760
_MOST_COLUMNS: Final = 64
_COLUMNS_AFTER_FAULT: Final = 10
_LETTER: Final = 7.4  # the width of one, roughly
_INK, _FAINT, _RED = "#1f2933", "#7b8794", "#d1242f"
_PAPERS: Final = ("#f3f5f7", "#fff")  # behind the lanes, in turn

# Each kind of event: its words in the legend, and its mark around the origin.
_MARKS: Final = {
    ARRIVE: ("arrives", '<path d="M0 -6L6 5H-6Z" fill="#2563eb"/>'),
    WAIT: ("wait ends", '<circle r="4.5" fill="#fff" stroke="#2563eb" stroke-width="2"/>'),
    FLIP: (
        "phase flips",
        '<path d="M0 -8V8" stroke="#7c3aed" stroke-width="2" stroke-dasharray="3 2"/>',
    ),
    COPY: ("copy starts", '<rect x="-5" y="-5" width="10" height="10" rx="2" fill="#d97706"/>'),
    DONE: ("waits for copies", '<path d="M0 -6L6 0L0 6L-6 0Z" fill="#0f8b6d"/>'),
    BLOCKED: ("stuck", f'<rect x="-2" y="-8" width="5" height="16" fill="{_RED}"/>'),
    FAULT: (
        "finding",
        f'<circle r="8" fill="{_RED}"/>'
        '<path d="M-3 -3L3 3M3 -3L-3 3" stroke="#fff" stroke-width="2"/>',
    ),
}


def _escaped(text: str) -> str:
    return escape("".join(each if each.isprintable() else "\ufffd" for each in text))


def _text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:g}" y="{y:g}" {style}>{_escaped(words)}</text>'


class _Chart:
    """Shows a stretch of the run: the one that leads up to the first finding, or else the start."""

    def __init__(self, report: Report) -> None:
        timeline = report.timeline
        assert timeline is not None
        timeline.place()
        end = max([event.column for event in timeline.events], default=1)
        faults = [event.column for event in timeline.events if event.kind == FAULT][:2]
        faults = faults or [event.column for event in timeline.events if event.kind == BLOCKED]
        self.last = min(end, max(faults) + _COLUMNS_AFTER_FAULT if faults else _MOST_COLUMNS)
        self.first = max(self.last - _MOST_COLUMNS, 0)
        self.events = [each for each in timeline.events if self.first < each.column <= self.last]
        self.width = max(self.x(self.last + 1) + _MARGIN, _NARROWEST)
        verdict = f"{report.kernel}: {report.verdict}"
        self.title = verdict + (
            f" (steps {self.first + 1} to {self.last} of {end})"
            if self.last - self.first < end
            else ""
        )
        told = [f"{each.kind}: {each.message}" for each in report.findings]
        self.captions = [
            line for each in told for line in wrap(each, int(self.width / _LETTER) - 4)
        ]
        self.top = 2 * _MARGIN + _LINE * (len(self.captions) + 1)
        self.rows = {
            lane: self.top + _ROW * at + _ROW // 3 for at, lane in enumerate(timeline.lanes)
        }
        self.bottom = self.top + _ROW * len(self.rows)

    def x(self, column: int) -> int:
        return _LEFT + _COLUMN * max(column - self.first, 0)

    def frame(self) -> Iterator[str]:
        yield '<rect width="100%" height="100%" fill="#fff"/>'
        yield _text(_MARGIN, _MARGIN + 10, self.title, 'font-size="15" font-weight="bold"')
        for at, caption in enumerate(self.captions, 1):
            yield _text(_MARGIN, _MARGIN + 12 + _LINE * at, caption, f'fill="{_RED}"')
        for at, (lane, y) in enumerate(self.rows.items()):
            paper = _PAPERS[at % 2]
            yield f'<rect y="{y - _ROW // 3}" width="100%" height="{_ROW}" fill="{paper}"/>'
            yield _text(_MARGIN, y + 4, lane)
            yield f'<path d="M{_LEFT} {y}H{self.width - _MARGIN}" stroke="#cbd2d9"/>'
        x, y = float(_MARGIN + 8), self.bottom + _LINE + 4
        for words, mark in _MARKS.values():
            yield f'<g transform="translate({x:g} {y})">{mark}</g>'
            yield _text(x + 12, y + 4, words)
            x += 32 + len(words) * _LETTER * 0.85
        note = "Left to right is order, not time. Numbers are source lines."
        yield _text(_MARGIN, y + _LINE + 8, note, f'fill="{_FAINT}"')

    def spans(self) -> Iterator[str]:
        """What lies behind the marks: waits, and the flips that end them."""
        lanes_of: dict[object, list[int]] = {}
        for event in self.events:
            if event.kind in (ARRIVE, WAIT):
                lanes_of.setdefault(event.phase, []).append(self.rows[event.lane])
            if event.kind in (WAIT, BLOCKED):
                end = self.x(event.column) if event.kind == WAIT else self.width - _MARGIN
                start = self.x(event.start if event.kind == WAIT else event.column)
                colour = "#bfd4fb" if event.kind == WAIT else "#f6c3c6"
                yield (
                    f'<path d="M{start} {self.rows[event.lane]}H{end}" '
                    f'stroke="{colour}" stroke-width="6"/>'
                )
        for event in self.events:
            if event.kind == FLIP and event.phase in lanes_of:
                low, high = min(lanes_of[event.phase]) - 11, max(lanes_of[event.phase]) + 11
                yield (
                    f'<path d="M{self.x(event.column)} {low}V{high}" stroke="#7c3aed" '
                    f'stroke-width="1.5" stroke-dasharray="3 3">'
                    f"<title>{_escaped(event.text)}</title></path>"
                )
        for event in self.events:
            other = event.rival
            if other is not None and other in self.events:
                ends = [f"{self.x(each.column)} {self.rows[each.lane]}" for each in (event, other)]
                yield f'<path d="M{ends[0]}L{ends[1]}" stroke="{_RED}" stroke-width="1.5"/>'

    def marks(self) -> Iterator[str]:
        shown = {(each.lane, each.column): each for each in self.events if each.kind != FLIP}
        shown.update({(each.lane, each.column): each for each in self.events if each.kind == FAULT})
        for event in shown.values():
            style = (
                f'fill="{_RED}" font-weight="bold"' if event.kind == FAULT else f'fill="{_FAINT}"'
            )
            label = _text(0, 19, str(event.line), f'font-size="9" text-anchor="middle" {style}')
            paper = _PAPERS[list(self.rows).index(event.lane) % 2]
            label = f'<rect x="-4" y="11" width="8" height="10" fill="{paper}"/>{label}'
            yield (
                f'<g transform="translate({self.x(event.column)} {self.rows[event.lane]})">'
                f"<title>{_escaped(event.text)}</title>{_MARKS[event.kind][1]}{label}</g>"
            )


def draw(report: Report) -> str:
    """The report must come from a check with `timeline` set."""
    chart = _Chart(report)
    size = f'width="{chart.width}" height="{chart.bottom + 3 * _LINE + 6}"'
    font = f'font-family="sans-serif" font-size="12" fill="{_INK}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} {font}>'
    return "\n".join([head, *chart.frame(), *chart.spans(), *chart.marks(), "</svg>\n"])
