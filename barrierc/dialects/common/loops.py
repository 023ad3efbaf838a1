"""How an op says that it is a loop, or that blocks must stay."""

from __future__ import annotations

from barrierc.ir.declaration import Flag

LOOP = Flag("its regions run repeatedly, and what does not vary may be computed ahead of it")
KEEPS_BLOCKS = Flag("its blocks have roles by their places, so even unreachable ones must stay")
NAMES_BLOCK = Flag("other ops refer to its block through it, so that stays even if unreachable")
