"""What registers hold, and the arithmetic on it.

A value is a NumPy array whose first axis has a row for each thread of the workgroup, or one row if
all threads hold the same. A vector's shape follows that axis. A struct, array or memref is a tuple
of values. A value that depends on data which nobody supplied is an `Unknown`.
"""
