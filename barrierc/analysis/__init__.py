"""Facts about values and ops that are worked out from the tree, without changing it."""
