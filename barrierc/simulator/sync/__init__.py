"""Barriers, queues and atomics, and the clocks that say what each thread is sure to have seen."""
