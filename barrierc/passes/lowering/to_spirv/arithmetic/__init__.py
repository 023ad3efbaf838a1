"""SPIR-V's instructions for each operation that ops compute, whatever their dialect."""
