"""Vendor-neutral GPU kernels and their launch."""

from barrierc.ir.dialect import Dialect

gpu = Dialect("gpu", topics=("attributes",))
