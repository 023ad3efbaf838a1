"""Finds races, deadlocks and other synchronization faults in a kernel, without running it on a GPU.

`code` turns the kernel into Python, with a model for each op from `models`. `machine` runs every
thread of one workgroup, while `clocks` follow what is ordered before what.
"""
