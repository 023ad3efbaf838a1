llvm.func @k() {
  llvm.inline_asm has_side_effects "membar.gl;", "" : () -> ()
  llvm.inline_asm has_side_effects "membar.galaxy;", "" : () -> ()
  llvm.return
}
