"""Works out the features that a module is compiled with: its PTX version, or its wave size."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from barrierc.hardware.chip import WAVE32, WAVE64, Chip
from barrierc.ir.diagnostics import Invalid

_PTX = re.compile(r"\+ptx([0-9]{1,4})")
_WAVE_SIZES = (WAVE32[1:], WAVE64[1:])


def split(features: str) -> list[str]:
    return [each for each in features.split(",") if each]


def stated_ptx(features: Iterable[str]) -> int:
    """0 if there is none. Of several, llc takes the highest."""
    return max([int(match[1]) for each in features if (match := _PTX.fullmatch(each))], default=0)


def with_ptx(features: Sequence[str], version: int) -> list[str]:
    """The chip's own feature goes too: its name says that."""
    others = [each for each in features if not each.startswith(("+ptx", "+sm_"))]
    return [*others, f"+ptx{version}"]


def wave_features(features: Sequence[str]) -> list[str]:
    return [each for each in features if each[1:] in _WAVE_SIZES]


def stated_lanes(features: Sequence[str]) -> int:
    """0 if they name no wave size."""
    enabled = [each for each in wave_features(features) if each.startswith("+")]
    return int(enabled[-1][-2:]) if enabled else 0


def with_lanes(features: Sequence[str], chip: Chip, lanes: int) -> list[str]:
    """They name the wave size at most once; not at all if that would say nothing new."""
    if lanes not in chip.wave_sizes:
        noun = chip.vendor.warp_noun
        raise Invalid(f"asks for {lanes} lanes, but a {noun} of {chip} has {chip.lanes}")
    others = [each for each in features if each[1:] not in _WAVE_SIZES]
    is_news = lanes != chip.lanes or len(others) < len(features)
    return others + [f"+wavefrontsize{lanes}"] * is_news
