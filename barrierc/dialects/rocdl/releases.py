"""How other releases spell rocdl's ops, where that does not follow from the declarations."""

from barrierc.dialects.rocdl import rocdl
from barrierc.syntax.enums import Enum
from barrierc.syntax.releases import respell

# Later releases can mark and wait for some stages of a copy. Here it is always all of them.
Enum("stages of a copy", "all").attribute_kind(rocdl, "async_stages", "`<` $value `>`")
respell(rocdl, "asyncmark wait.asyncmark", added={"stages": "#rocdl.async_stages<all>"})

respell(rocdl, "sched.barrier sched.group.barrier", numbered="mask")
