"""Passes that spell an op out in simpler ones, for a target that lacks it."""
