"""The passes that `compile` adds to upstream's, so that llc makes the right code of a module."""
