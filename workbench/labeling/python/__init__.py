"""LFs written in Python. They run in worker processes, which use all cores and can be stopped."""
