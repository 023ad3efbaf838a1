"""LLVM's attributes of a function, a call, a parameter or a result."""

from __future__ import annotations

from typing import Final

from barrierc.ir.builtin.spelling import quote
from barrierc.ir.diagnostics import Invalid

# In the order in which LLVM prints them: plain ones, then those with a type, then with a number.
PLAIN: Final = (
    "allocalign allocptr alwaysinline builtin cold convergent coro_only_destroy_when_complete "
    "coro_elide_safe dead_on_unwind disable_sanitizer_instrumentation flatten fn_ret_thunk_extern "
    "hot hybrid_patchable immarg inreg inlinehint jumptable minsize mustprogress naked nest "
    "noalias nobuiltin nocallback nocf_check nocreateundeforpoison nodivergencesource noduplicate "
    "noext nofree noimplicitfloat noinline nomerge nooutline noprofile norecurse noredzone "
    "noreturn nosanitize_bounds nosanitize_coverage nosync noundef nounwind nonlazybind nonnull "
    "null_pointer_is_valid optforfuzzing optdebug optsize optnone presplitcoroutine readnone "
    "readonly returned returns_twice signext safestack sanitize_address sanitize_alloc_token "
    "sanitize_hwaddress sanitize_memtag sanitize_memory sanitize_numerical_stability "
    "sanitize_realtime sanitize_realtime_blocking sanitize_thread sanitize_type shadowcallstack "
    "skipprofile speculatable speculative_load_hardening ssp sspreq sspstrong strictfp swiftasync "
    "swifterror swiftself willreturn writable writeonly zeroext"
).split()
TYPED: Final = ["byref", "byval", "elementtype", "inalloca", "preallocated", "sret"]
NUMBERED: Final = (
    "align allockind allocsize captures dead_on_return denormal_fpenv dereferenceable "
    "dereferenceable_or_null memory nofpclass alignstack uwtable vscale_range range initializes"
).split()
_ORDER: Final = PLAIN + TYPED + NUMBERED


def _text(name: str, value: object) -> str:
    if isinstance(value, int) and value.bit_length() > 64:
        raise Invalid(f"has a value for '{name}' that does not fit 64 bits")
    return str(value)


class Attributes:
    """`keywords` are those that LLVM knows, each with its full text; `strings` are free-form."""

    def __init__(self) -> None:
        self.keywords: dict[str, str] = {}
        self.strings: dict[str, str] = {}

    def add(self, keyword: str, argument: object = "") -> None:
        """`nounwind`, `align 4` or `range(i32 0, 64)`."""
        text = _text(keyword, argument)
        spelled = f" {text}" if keyword == "align" else f"({text})"
        self.keywords[keyword] = keyword if argument == "" else keyword + spelled

    def set(self, key: str, value: object = "") -> None:
        """`"key"` or `"key"="value"`."""
        self.strings[key] = _text(key, value)

    def text(self) -> str:
        """With a space before each."""
        parts = [self.keywords[keyword] for keyword in sorted(self.keywords, key=_ORDER.index)]
        for key in sorted(self.strings):
            value = self.strings[key]
            parts.append(f"{quote(key)}={quote(value)}" if value else quote(key))
        return "".join([" " + part for part in parts])
