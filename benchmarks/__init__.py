"""Seeded inputs, and a runner that times barrierc beside other tools."""
