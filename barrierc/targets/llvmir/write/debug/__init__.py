"""Debug info: its metadata nodes, and the source locations of instructions."""
