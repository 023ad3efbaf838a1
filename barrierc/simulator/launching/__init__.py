"""From what the user and the input say of a launch to a machine that is ready to run it."""
