"""How other releases spell rocdl's ops, where that does not follow from the declarations."""

from barrierc.dialects.rocdl import rocdl
from barrierc.syntax.enums import Enum
from barrierc.syntax.releases import respell

# Later releases can mark and wait for some stages of a copy. Here it is always all of them.
Enum("stages of a copy", "all").attribute_kind(rocdl, "async_stages", "`<` $value `>`")
respell(rocdl, "asyncmark wait.asyncmark", added={"stages": "#rocdl.async_stages<all>"})

# Earlier releases
respell(rocdl, "sched.barrier sched.group.barrier", numbered="mask")

for topic in ("memory", "mfma"):
    rocdl.load_topic(topic)
for name in [each.removeprefix("rocdl.") for each in rocdl.ops]:
    if name.startswith(("mfma.", "smfmac.", "raw.ptr.buffer.")):
        respell(rocdl, name, immediates_were_operands=True)
