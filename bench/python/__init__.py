"""The benchmark of the Python package: ./dev bench-python."""
