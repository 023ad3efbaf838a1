"""The enums and attributes of the gpu dialect."""

from barrierc.dialects.gpu import gpu
from barrierc.syntax.enums import Enum

ADDRESS_SPACES = Enum("GPU address space", {"global": 1, "workgroup": 2, "private": 3, "constant": 4})
ADDRESS_SPACE = ADDRESS_SPACES.attribute_kind(gpu, "address_space", "`<` $value `>`")
