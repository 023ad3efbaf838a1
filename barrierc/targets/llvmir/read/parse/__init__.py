"""From LLVM IR's text to the records of `entities`, by the grammar `llvmir.lark`."""
