"""Times the Python package beside PyTorch, JAX and NumPy."""

import argparse
import csv
import importlib
import os
import sys
from pathlib import Path

# By the module that has its rows().
PARTS = {
    "table": "solve, inv, slogdet and cholesky beside their peers, with checked results",
    "qr": "the same for qr and lstsq",
    "spectral": "the same for eigh and svd",
    "overheads": "the host's time for a call, and that of the import and a first call",
    "crossovers": "the rows of torch_crossovers.csv for this machine",
    "gaussian_processes": "GPyTorch's training of a batch, with and without enable()",
}
TAKEN_BY = {"peers": ("qr", "spectral"), "only": ("spectral", "crossovers")}


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="./dev bench-python",
        description=__doc__,
        epilog="\n".join(f"{name:<20}{text}" for name, text in PARTS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("part", nargs="?", choices=PARTS, default="table")
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda")
    parser.add_argument("--csv", type=Path, help="also write the rows to this file")
    parser.add_argument(
        "--peers",
        nargs="*",
        choices=["torch", "jax", "numpy"],
        help="for the parts qr and spectral: time only these peers, or with no name none",
    )
    parser.add_argument(
        "--only",
        nargs="+",
        metavar="NAME",
        help="for the parts spectral and crossovers: time only these routines or operators",
    )
    options = parser.parse_args()
    chosen = {x: getattr(options, x) for x in TAKEN_BY if getattr(options, x) is not None}
    for name in chosen:
        if options.part not in TAKEN_BY[name]:
            parser.error(f"only the parts {' and '.join(TAKEN_BY[name])} take --{name}")

    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    os.environ["JAX_ENABLE_X64"] = "true"
    with (options.csv or Path(os.devnull)).open("w", encoding="utf-8", newline="") as file:
        writers = [csv.writer(target, lineterminator="\n") for target in (sys.stdout, file)]
        part = importlib.import_module(f"bench.python.{options.part}")
        for number, row in enumerate(part.rows(options.device, **chosen)):
            cells = [f"{x:.4g}" if isinstance(x, float) else x for x in row.values()]
            for writer in writers:
                writer.writerows([list(row), cells] if number == 0 else [cells])
            sys.stdout.flush()
            file.flush()


if __name__ == "__main__":
    main()
