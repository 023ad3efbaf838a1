"""How an op says that it is a loop."""

from __future__ import annotations

from barrierc.ir.declaration import Flag

LOOP = Flag("its regions run repeatedly, and what does not vary may be computed ahead of it")
