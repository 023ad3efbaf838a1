"""From a user's file to machine code: reading any input, each chip's pipeline, and the tools."""
