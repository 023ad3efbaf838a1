"""AMD GPU operations on memrefs and vectors, one level above rocdl."""

from barrierc.ir.dialect import Dialect

amdgpu = Dialect(
    "amdgpu",
    topics=(
        "spaces",
        "sync",
        "tdm",
        "buffers",
        "lds",
        "lanes",
        "matrices",
        "conversions",
        "releases",
    ),
)
