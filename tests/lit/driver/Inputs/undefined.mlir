llvm.func @elsewhere()
llvm.func @k() {
  llvm.call @elsewhere() : () -> ()
  llvm.return
}
