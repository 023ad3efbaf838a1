"""The names of DWARF's constants. Each run of names counts up from its key."""

from barrierc.dialects.llvm.attributes import numbered_runs
from barrierc.syntax.enums import Enum


def _constants(summary: str, prefix: str, runs: dict[int, str]) -> Enum:
    return Enum(summary, numbered_runs(runs, f"DW_{prefix}_"))


TAGS = _constants(
    "debug info tag",
    "TAG",
    {
        0x01: "array_type class_type entry_point enumeration_type formal_parameter",
        0x08: "imported_declaration",
        0x0A: "label lexical_block",
        0x0D: "member",
        0x0F: "pointer_type reference_type compile_unit string_type structure_type",
        0x15: "subroutine_type typedef union_type unspecified_parameters variant common_block "
        "common_inclusion inheritance inlined_subroutine module ptr_to_member_type "
        "set_type subrange_type with_stmt access_declaration base_type catch_block "
        "const_type constant enumerator file_type friend namelist namelist_item "
        "packed_type subprogram template_type_parameter template_value_parameter "
        "thrown_type try_block variant_part variable volatile_type dwarf_procedure "
        "restrict_type interface_type namespace imported_module unspecified_type "
        "partial_unit imported_unit",
        0x3F: "condition shared_type type_unit rvalue_reference_type template_alias "
        "coarray_type generic_subrange dynamic_type atomic_type call_site "
        "call_site_parameter skeleton_unit immutable_type",
        0x4101: "format_label function_template class_template GNU_BINCL GNU_EINCL "
        "GNU_template_template_param GNU_template_parameter_pack "
        "GNU_formal_parameter_pack GNU_call_site GNU_call_site_parameter",
        0x4200: "APPLE_property",
        0x4300: "LLVM_ptrauth_type",
        0x6000: "LLVM_annotation",
    },
)

ENCODINGS = _constants(
    "debug info attribute encoding",
    "ATE",
    {
        0x01: "address boolean complex_float float signed signed_char unsigned unsigned_char "
        "imaginary_float packed_decimal numeric_string edited signed_fixed unsigned_fixed "
        "decimal_float UTF UCS ASCII",
    },
)

LANGUAGES = _constants(
    "debug info language",
    "LANG",
    {
        0x01: "C89 C Ada83 C_plus_plus Cobol74 Cobol85 Fortran77 Fortran90 Pascal83 Modula2 "
        "Java C99 Ada95 Fortran95 PLI ObjC ObjC_plus_plus",
        0x13: "D Python OpenCL Go Modula3 Haskell C_plus_plus_03 C_plus_plus_11 OCaml Rust C11 "
        "Swift Julia Dylan C_plus_plus_14 Fortran03 Fortran08 RenderScript BLISS Kotlin "
        "Zig Crystal",
        0x2A: "C_plus_plus_17 C_plus_plus_20 C17 Fortran18 Ada2005 Ada2012 HIP Assembly C_sharp "
        "Mojo GLSL GLSL_ES HLSL OpenCL_CPP CPP_for_OpenCL SYCL",
        0x3D: "Metal",
        0x40: "Ruby Move Hylo",
        0x8001: "Mips_Assembler",
        0x8E57: "GOOGLE_RenderScript",
    },
)

CONVENTIONS = _constants(
    "debug info calling convention",
    "CC",
    {
        0x01: "normal program nocall pass_by_reference pass_by_value",
        0x40: "GNU_renesas_sh GNU_borland_fastcall_i386",
        0xC0: "LLVM_vectorcall LLVM_Win64 LLVM_X86_64SysV LLVM_AAPCS LLVM_AAPCS_VFP "
        "LLVM_IntelOclBicc LLVM_SpirFunction LLVM_DeviceKernel LLVM_Swift "
        "LLVM_PreserveMost LLVM_PreserveAll LLVM_X86RegCall LLVM_M68kRTD "
        "LLVM_PreserveNone LLVM_RISCVVectorCall LLVM_SwiftTail LLVM_RISCVVLSCall",
        0xFF: "GDB_IBM_OpenCL",
    },
)

OPERATIONS = _constants(
    "debug info operation",
    "OP",
    {
        0x03: "addr",
        0x06: "deref",
        0x08: "const1u const1s const2u const2s const4u const4s const8u const8s constu consts "
        "dup drop over pick swap rot xderef abs and div minus mod mul neg not or plus "
        "plus_uconst shl shr shra xor bra eq ge gt le lt ne skip",
        0x90: "regx fbreg bregx piece deref_size xderef_size nop push_object_address call2 "
        "call4 call_ref form_tls_address call_frame_cfa bit_piece implicit_value "
        "stack_value implicit_pointer addrx constx entry_value const_type regval_type "
        "deref_type xderef_type convert reinterpret",
        0xE0: "GNU_push_tls_address",
        0xE8: "INTEL_bit_piece LLVM_user",
        0xF2: "GNU_implicit_pointer GNU_entry_value",
        0xFB: "GNU_addr_index GNU_const_index",
        0x1000: "LLVM_fragment LLVM_convert LLVM_tag_offset LLVM_entry_value "
        "LLVM_implicit_pointer LLVM_arg LLVM_extract_bits_sext LLVM_extract_bits_zext",
        0x30: " ".join(f"{stem}{at}" for stem in ("lit", "reg", "breg") for at in range(32)),
    },
)

DIALECTS = _constants("debug info language dialect", "LLVM_LANG_DIALECT", {1: "simt tile"})
