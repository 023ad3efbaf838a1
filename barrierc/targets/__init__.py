"""Writers and readers of formats other than MLIR text."""
