"""Finds races, deadlocks and other synchronization faults by watching a kernel be simulated."""
