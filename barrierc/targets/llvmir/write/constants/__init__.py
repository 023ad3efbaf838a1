"""LLVM's constants, and the folding of instructions into them."""
