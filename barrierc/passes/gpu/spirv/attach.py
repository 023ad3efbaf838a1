"""spirv-attach-target: gives GPU modules a SPIR-V target.

gpu.module @m {...}    =>    gpu.module @m [#spirv.target_env<#spirv.vce<v1.0, ...>, ...>] {...}
"""

from __future__ import annotations

from barrierc.dialects.spirv import enums
from barrierc.dialects.spirv.attributes import UNKNOWN, ResourceLimits, TargetEnvironment, VceTriple
from barrierc.dialects.spirv.types import LARGEST_WORD
from barrierc.ir.diagnostics import Invalid, suggestion
from barrierc.ir.tree import Operation
from barrierc.passes.gpu.attach import MODULE_PATTERN, add_target
from barrierc.passes.options import Option, Options

_NO_DEVICE = 0x7FFF_FFFF
OPTIONS = (
    MODULE_PATTERN,
    Option("ver", "v1.0", "The version of SPIR-V."),
    Option("caps", (), "The capabilities."),
    Option("exts", (), "The extensions."),
    Option("client_api", UNKNOWN, "The client API."),
    Option("vendor", UNKNOWN, "The device's vendor."),
    Option("device_type", UNKNOWN, "The kind of device."),
    Option("device_id", _NO_DEVICE, "The device's number."),
)
_ENUMS = {
    "ver": enums.VERSION,
    "caps": enums.CAPABILITY,
    "exts": enums.EXTENSION,
    "client_api": enums.CLIENT_API,
    "vendor": enums.VENDOR,
    "device_type": enums.DEVICE_TYPE,
}


def run(root: Operation, options: Options) -> None:
    for name, enum in _ENUMS.items():
        for word in options[name] if isinstance(options[name], tuple) else [options[name]]:
            if word not in enum.cases:
                message = f"the option '{name}' cannot be '{word}'"
                raise root.locate(Invalid(message, suggestion(word, enum.cases), bare=True))
    device = options["device_id"]
    if not 0 <= device <= LARGEST_WORD:
        raise root.locate(Invalid("the option 'device_id' must fit in 32 bits", bare=True))
    target = TargetEnvironment.of(
        VceTriple.of(enums.VERSION.number(options["ver"]), options["caps"], options["exts"]),
        ResourceLimits.of(),
        *[options[name] for name in ("client_api", "vendor", "device_type")],
        None if device == _NO_DEVICE else device,
    )
    add_target(root, options["module"], target)
