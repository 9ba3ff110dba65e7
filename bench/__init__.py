"""The benchmarks. Only that of the Python package is in Python."""
