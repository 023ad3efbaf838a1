"""The `assemblyFormat` language, from which an op's parser and printer follow."""
