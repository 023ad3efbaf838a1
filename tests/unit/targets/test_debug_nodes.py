"""The table of debug-info nodes covers the dialect's attributes, parameter for parameter."""

from barrierc.dialects.llvm import debug_info
from barrierc.targets.llvmir.debug_nodes import BY_MNEMONIC

NO_NODES = {"di_null_type", "di_annotation", "di_expression"}
IDENTITY = {"id", "rec_id", "is_rec_self"}


def test_every_parameter_has_a_field():
    declared = {
        mnemonic: set(cls.schema.parameters) - IDENTITY
        for mnemonic, cls in debug_info.llvm.load_all().attributes.items()
        if mnemonic.startswith("di_") and mnemonic not in NO_NODES
    }
    listed = {
        mnemonic: {field.parameter for field in kind.fields} - {""}
        for mnemonic, kind in BY_MNEMONIC.items()
    }
    assert listed == declared
