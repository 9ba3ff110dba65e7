#!/usr/bin/env python3
"""Draws a sweep that `./dev bench --sweep --csv` wrote, and reports its cliffs."""

import argparse
import csv
import math
import sys
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Below this, the lanes that a matrix gets double from one order to the next.
SMOOTH_FROM = 17
LARGEST_JUMP = 0.4


@dataclass(frozen=True)
class Point:
    """Times are for one matrix, in microseconds."""

    order: int
    tephra: float
    vendor: float
    floor: float


def milliseconds(cell: str) -> float:
    value = float(cell)
    if not 0 <= value < math.inf:
        raise ValueError(f"{cell} is no time")
    return value


def read_sweep(path: Path) -> dict[str, list[Point]]:
    """The square getrf_batched rows of each precision, by rising order."""
    curves: dict[str, list[Point]] = {}
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = csv.DictReader(file, restval="")
        for row in rows:
            try:
                sizes = row["shape"].partition(" ")[0].split("x")
                if row["routine"] != "getrf_batched" or row["forced"] or len(sizes) != 2:
                    continue
                order, batch = map(int, sizes)
                times = (
                    milliseconds(row[f"{who}_ms"]) * 1e3 / batch
                    for who in ("tephra", "vendor", "floor")
                )
                curves.setdefault(row["precision"], []).append(Point(order, *times))
            except KeyError as error:
                raise ValueError(f"{path} has no column {error}") from None
            except (ValueError, ZeroDivisionError) as error:
                raise ValueError(f"{path}:{rows.line_num}: {error}") from None
    if not curves:
        raise ValueError(f"{path} has no square getrf_batched rows")
    return {name: sorted(points, key=lambda p: p.order) for name, points in curves.items()}


def summarise(points: list[Point]) -> str:
    closest = min(points, key=lambda p: p.vendor / p.tephra)
    text = f"least speed-up {closest.vendor / closest.tephra:.2f} at order {closest.order}"
    jumps = [
        (after.tephra / before.tephra - 1, after.order)
        for before, after in pairwise(points)
        if after.order == before.order + 1 and before.order >= SMOOTH_FROM
    ]
    if not jumps:
        return text
    cliffs = [jump for jump in jumps if jump[0] > LARGEST_JUMP]
    listed = ", ".join(f"{size:.0%} into order {order}" for size, order in cliffs or [max(jumps)])
    return f"{text}; {'cliffs' if cliffs else 'largest jump'} {listed}"


def draw(curves: dict[str, list[Point]], path: Path) -> None:
    """Divides by the order squared, so that the floor is flat while memory sets it."""
    from matplotlib.figure import Figure  # here, so that the report can be tested without it

    figure = Figure(figsize=(9, 1 + 2.3 * len(curves)), layout="constrained")
    panels = figure.subplots(len(curves), sharex=True, squeeze=False)[:, 0]
    styles = {
        "vendor": ("cuBLAS (LAPACK on a CPU)", "tab:green"),
        "tephra": ("Tephra", "tab:red"),
        "floor": ("floor", "gray"),
    }
    for axes, (precision, points) in zip(panels, curves.items(), strict=True):
        for field, (label, color) in styles.items():
            per_entry = [getattr(p, field) * 1e6 / p.order**2 for p in points]
            axes.plot([p.order for p in points], per_entry, label=label, color=color, linewidth=1)
        axes.set_xscale("log", base=2)
        axes.set_yscale("log")
        axes.xaxis.set_major_formatter("{x:g}")
        axes.yaxis.set_major_formatter("{x:g}")
        axes.set_title(f"{precision}getrf_batched", loc="left")
        axes.set_ylabel("picoseconds per entry")
        axes.grid(which="both", linewidth=0.3)
    panels[0].legend(ncols=len(styles))
    panels[-1].set_xlabel("order")
    save(figure, path)


def save(figure: "Figure", path: Path) -> None:
    """With the same bytes on every run."""
    import matplotlib

    with matplotlib.rc_context({"svg.hashsalt": "tephra", "svg.fonttype": "none"}):
        figure.savefig(path, metadata={"Date": None} if path.suffix == ".svg" else None)


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev plot", description=__doc__)
    parser.add_argument("table", type=Path, help="the benchmark's CSV file")
    parser.add_argument("picture", type=Path, nargs="?", help="an SVG or PNG file to write")
    arguments = parser.parse_args()
    try:
        curves = read_sweep(arguments.table)
        for precision, points in curves.items():
            print(f"{precision}: {summarise(points)}")
        if arguments.picture:
            draw(curves, arguments.picture)
    except (OSError, ValueError, csv.Error) as error:
        sys.exit(f"plot: {error}")


if __name__ == "__main__":
    main()
