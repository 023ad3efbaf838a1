"""What arithmetic computes, for constant folders and the simulator alike."""
