"""LLVM's names for attributes and calling conventions, for the writer and the reader."""

from __future__ import annotations

from barrierc.dialects.llvm.attributes import CONVENTIONS
from barrierc.hints import Final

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
ORDER: Final = PLAIN + TYPED + NUMBERED

# Unit attributes that become keywords.
KEYWORDS: Final = {
    **{
        name: name
        for name in "builtin cold convergent hot minsize nobuiltin nocallback noduplicate "
        "noreturn optsize returns_twice".split()
    },
    "always_inline": "alwaysinline",
    "inline_hint": "inlinehint",
    "no_inline": "noinline",
    "no_unwind": "nounwind",
    "optimize_none": "optnone",
    "will_return": "willreturn",
}

# Unit, string and boolean attributes that become `"key"` or `"key"="value"`.
STRINGS: Final = {
    "modular_format": "modular-format",
    "no_caller_saved_registers": "no_caller_saved_registers",
    "save_reg_params": "save-reg-params",
    "trap_func_name": "trap-func-name",
    "zero_call_used_regs": "zero-call-used-regs",
}
STRINGS_OF_DEFINITIONS: Final = {
    **{
        name: name.replace("_", "-")
        for name in "fp_contract instrument_function_entry instrument_function_exit "
        "prefer_vector_width reciprocal_estimates target_cpu tune_cpu use_sample_profile".split()
    },
    **{f"arm_{use}_za": f"aarch64_{use}_za" for use in ("new", "in", "out", "inout", "preserves")},
    "arm_streaming": "aarch64_pstate_sm_enabled",
    "arm_locally_streaming": "aarch64_pstate_sm_body",
    "arm_streaming_compatible": "aarch64_pstate_sm_compatible",
}

ALLOCATION_KINDS: Final = ("alloc", "realloc", "free", "uninitialized", "zeroed", "aligned")

PARAMETER_FLAGS: Final = (
    "allocalign allocptr dead_on_unwind inreg nest noalias nofree nonnull noundef readnone "
    "readonly returned signext writable writeonly zeroext"
).split()
PARAMETER_NUMBERS: Final = ("align", "alignstack", "dereferenceable", "dereferenceable_or_null")

# The classes of float, with each group ahead of its members.
FLOAT_CLASSES: Final = {
    "all": 0x3FF,
    "nan": 0x003,
    "snan": 0x001,
    "qnan": 0x002,
    "inf": 0x204,
    "ninf": 0x004,
    "pinf": 0x200,
    "zero": 0x060,
    "nzero": 0x020,
    "pzero": 0x040,
    "sub": 0x090,
    "nsub": 0x010,
    "psub": 0x080,
    "norm": 0x108,
    "nnorm": 0x008,
    "pnorm": 0x100,
}

# Attributes of any op that stand for an empty attachment.
INSTRUCTION_MARKS: Final = {
    "rocdl.last_use": "amdgpu.last.use",
    "rocdl.no_remote_memory": "amdgpu.no.remote.memory",
    "rocdl.no_fine_grained_memory": "amdgpu.no.fine.grained.memory",
    "rocdl.ignore_denormal_mode": "amdgpu.ignore.denormal.mode",
}

# LLVM spells the others as MLIR does, or by number if `_NUMBERED_CONVENTIONS`.
_RESPELLED_CONVENTIONS: Final = {
    "cc_10": "ghccc",
    "ptx_kernelcc": "ptx_kernel",
    "ptx_devicecc": "ptx_device",
    "spir_funccc": "spir_func",
    "spir_kernelcc": "spir_kernel",
    "aarch64_vectorcallcc": "aarch64_vector_pcs",
    "aarch64_sve_vectorcallcc": "aarch64_sve_vector_pcs",
}
_NUMBERED_CONVENTIONS: Final = (
    "cc_11 avr_builtincc msp430_builtincc wasm_emscripten_invokecc m68k_intrcc"
).split()


def _convention_word(case: str) -> str:
    if case in _NUMBERED_CONVENTIONS:
        return f"cc{CONVENTIONS.number(case)}"
    return case[:-2] if case.startswith("amdgpu_") else _RESPELLED_CONVENTIONS.get(case, case)


CONVENTION_WORDS: Final = {case: _convention_word(case) for case in CONVENTIONS.cases}
