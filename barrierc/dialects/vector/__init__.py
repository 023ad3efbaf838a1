"""Values of many lanes, in one or more dimensions."""

from barrierc.ir.dialect import Dialect

vector = Dialect(
    "vector",
    topics=(
        "lanes",
        "access",
        "shapes",
        "transfers",
        "reductions",
        "masks",
        "printing",
        "releases",
    ),
)
