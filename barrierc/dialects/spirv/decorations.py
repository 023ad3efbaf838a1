"""Decorations. An op holds each as an attribute that has its name in snake case."""

from barrierc.dialects.spirv import enums
from barrierc.dialects.spirv.attributes import LoadCacheControl, StoreCacheControl


def _snake_case(name: str) -> str:
    """`FPFastMathMode` gives `fp_fast_math_mode`."""
    letters = [name[0]]
    for before, letter, after in zip(name, name[1:], name[2:] + " "):
        starts_word = letter.isupper() and (before.islower() or after.islower())
        letters.append("_" * starts_word + letter)
    return "".join(letters).lower()


ATTRIBUTE_NAMES = {decoration: _snake_case(decoration) for decoration in enums.DECORATION.cases}
DECORATIONS = {name: decoration for decoration, name in ATTRIBUTE_NAMES.items()}

# What follows a decoration. BuiltIn and LinkageAttributes are on their own; the rest take nothing.
WITH_NUMBER = frozenset(
    {"SpecId", "ArrayStride", "MatrixStride", "Offset", "Alignment", "MaxByteOffset"}
    | {"Location", "Component", "Index", "Binding", "DescriptorSet", "InputAttachmentIndex"}
    | {"Stream", "XfbBuffer", "XfbStride", "FuncParamAttr", "SecondaryViewportRelativeNV"}
    | {"FuncParamIOKindINTEL", "GlobalVariableOffsetINTEL"}
)
WITH_SYMBOL = frozenset({"AlignmentId", "MaxByteOffsetId", "UniformId", "CounterBuffer"})
WITH_STRING = frozenset({"UserSemantic", "UserTypeGOOGLE"})
WITH_ENUM = {"FPRoundingMode": enums.FP_ROUNDING_MODE, "FPFastMathMode": enums.FP_FAST_MATH_MODE}
# These are repeated for each level of cache, and held as an array.
CacheControl = type[LoadCacheControl] | type[StoreCacheControl]
WITH_CACHE_CONTROL: dict[str, tuple[CacheControl, enums.SpirvEnum]] = {
    "CacheControlLoadINTEL": (LoadCacheControl, enums.LOAD_CACHE_CONTROL),
    "CacheControlStoreINTEL": (StoreCacheControl, enums.STORE_CACHE_CONTROL),
}
