"""Sets out the times in docs/figures/ as the manual's tables and plots.

A table is what stands between `<!-- figures RUN ROUTINE -->` and `<!-- end -->` in a page. The
run `layouts` takes a precision in place of a routine.
"""

import csv
import math
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

from tools import plot_grid, plot_sweep

_TABLE = re.compile(r"(<!-- figures (\w+) (\w+) -->\n).*?(<!-- end -->)", re.S)

# The runs of ./dev bench-python, which have no floors, and their peers. Each part has a file.
_FROM_PYTHON = {"python": "python*-h100.csv", "host": "python*-cpu.csv"}
_COLUMNS = {"PyTorch": "torch_ms", "JAX": "jax_ms", "NumPy": "numpy_ms"}
# The peers that were timed in runs of their own.
_RECORDED = {"MAGMA": "magma", "cuSolverDx": "cusolverdx"}
_PEERS = ("NVIDIA", *_RECORDED, *_COLUMNS)

# For the plot: the routines that have a peer at each order.
_PLOTTED = (
    "getrf_batched",
    "getrs_batched",
    "potrf_batched",
    "getri_outofplace_batched",
    "geqrf_batched",
    "trsm_batched",
    "gemm_batched",
    "getrf_native",
    "potrf_native",
)


@dataclass(frozen=True)
class Row:
    """Times are in milliseconds. A peer that is absent, or gave a wrong result, has none."""

    run: str
    routine: str
    precision: str
    shape: str
    tephra: float
    floor: float
    peers: dict[str, float]

    @property
    def speedup(self) -> float | None:
        return min(self.peers.values()) / self.tephra if self.peers else None


def read_rows(folder: Path) -> list[Row]:
    def records(name: str) -> list[dict[str, str]]:
        with (folder / name).open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    def key(record: dict[str, str]) -> tuple[str, str, str]:
        return record["routine"], record["precision"], record["shape"]

    recorded = {
        peer: {key(record): record[f"{name}_ms"] for record in records(f"{name}-h100.csv")}
        for peer, name in _RECORDED.items()
    }
    rows = []
    for record in records("h100.csv"):
        cells = {peer: own.get(key(record), "") for peer, own in recorded.items()}
        cells["NVIDIA"] = record["vendor_ms"]
        peers = {name: float(cell) for name, cell in cells.items() if cell not in ("", "WRONG")}
        times = float(record["tephra_ms"]), float(record["floor_ms"])
        rows.append(Row(record["run"], *key(record), *times, peers))
    for run, pattern in _FROM_PYTHON.items():
        for record in (
            each for file in sorted(folder.glob(pattern)) for each in records(file.name)
        ):
            peers = {peer: float(record[own]) for peer, own in _COLUMNS.items() if record.get(own)}
            rows.append(Row(run, *key(record), float(record["tephra_ms"]), math.nan, peers))
    return rows


def _time(milliseconds: float) -> str:
    """To three digits."""
    return f"{milliseconds:.0f}" if milliseconds >= 99.95 else f"{milliseconds:#.3g}"


def table(rows: Sequence[Row]) -> str:
    """A line for each shape, and a column for each precision."""
    peers = [name for name in _PEERS if any(name in row.peers for row in rows)]
    floors = [] if peers or math.isnan(rows[0].floor) else ["floor"]
    precisions = list(dict.fromkeys(row.precision for row in rows))

    def cell(row: Row) -> str:
        if floors:
            return f"{_time(row.tephra)} / {_time(row.floor)}"
        others = (_time(row.peers[name]) if name in row.peers else "-" for name in peers)
        times = " / ".join([_time(row.tephra), *others])
        return f"{times} (**{row.speedup:.2f}**)" if row.speedup else times

    def mean(precision: str) -> str:
        speedups = [row.speedup for row in rows if row.precision == precision and row.speedup]
        return f"**{geometric_mean(speedups):.2f}**" if speedups else ""

    cells = {(row.shape, row.precision): cell(row) for row in rows}
    lines = [
        [" / ".join(["Tephra", *peers, *floors]), *precisions],
        ["---", *["--:"] * len(precisions)],
    ]
    for shape in dict.fromkeys(row.shape for row in rows):
        label = re.sub(r"x1\b", "", shape).replace("x", " x ")
        lines.append([label, *(cells.get((shape, precision), "") for precision in precisions)])
    if peers and len(lines) > 5:
        lines.append(["geometric mean", *map(mean, precisions)])
    return _markdown(lines)


def layouts_table(rows: Sequence[Row]) -> str:
    """A line for each order, and a column for each routine that has an `_into` form.

    A cell has the plain call's time, and then the ratios to it of that form by columns and by rows.
    """
    times = {
        (r.routine, int(r.shape.split("x")[0]), "row-major" in r.shape): r.tephra for r in rows
    }
    names = list(dict.fromkeys(r.routine[:-5] for r in rows if r.routine.endswith("_into")))

    def cell(name: str, order: int) -> str:
        plain = times[f"{name}_batched", order, False]
        ratios = (times[f"{name}_into", order, by_rows] / plain for by_rows in (False, True))
        return " / ".join([_time(plain), *(f"{ratio:.2f}" for ratio in ratios)])

    lines = [["Order", *names], ["--:"] * (len(names) + 1)]
    for order in sorted({order for _, order, _ in times}):
        lines.append([str(order), *(cell(name, order) for name in names)])
    return _markdown(lines)


def _markdown(lines: Sequence[Sequence[str]]) -> str:
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def with_tables(page: str, rows: Sequence[Row]) -> str:
    def fill(match: re.Match[str]) -> str:
        is_layouts = match[2] == "layouts"
        own = [row for row in rows if row.run == match[2]]
        chosen = [row for row in own if (row.precision if is_layouts else row.routine) == match[3]]
        if not chosen:
            raise ValueError(f"the run {match[2]} has no rows of {match[3]}")
        return match[1] + (layouts_table if is_layouts else table)(chosen) + match[4]

    return _TABLE.sub(fill, page)


def _order(row: Row) -> int | None:
    """Of a square problem that fills the device, in its routine's usual form."""
    match = re.fullmatch(r"(\d+)x(\d+)(?: k=\1N| nrhs=\1)?", row.shape)
    is_many_sides = row.routine == "getrs_batched" and "nrhs" in row.shape
    return int(match[1]) if match and match[2] != "100" and not is_many_sides else None


def draw_speedups(rows: Sequence[Row], path: Path) -> None:
    from matplotlib.figure import Figure  # here, so that the tables can be checked without it

    figure = Figure(figsize=(10, 7.5), layout="constrained")
    for axes, routine in zip(figure.subplots(3, 3).flat, _PLOTTED, strict=True):
        own = [row for row in rows if row.routine == routine and row.run in ("batches", "one")]
        for precision in "sdcz":
            points = [(n, r.speedup) for r in own if r.precision == precision and (n := _order(r))]
            axes.plot(*zip(*points, strict=True), marker=".", linewidth=1, label=precision)
        axes.axhline(1, color="gray", linewidth=0.8)
        axes.set_xscale("log", base=2)
        axes.set_ylim(bottom=0)
        axes.xaxis.set_major_formatter("{x:g}")
        axes.set_title(routine, loc="left")
        axes.grid(linewidth=0.3)
    figure.axes[0].legend(ncols=2)
    figure.supxlabel("order")
    figure.supylabel("speed-up over the better peer")
    plot_sweep.save(figure, path)


def draw_sweep(rows: Sequence[Row], path: Path) -> None:
    curves: dict[str, list[plot_sweep.Point]] = {}
    for row in (row for row in rows if row.run == "sweep"):
        order, batch = map(int, row.shape.partition(" ")[0].split("x"))
        times = (time * 1e3 / batch for time in (row.tephra, row.peers["NVIDIA"], row.floor))
        curves.setdefault(row.precision, []).append(plot_sweep.Point(order, *times))
    plot_sweep.draw(curves, path)


def draw_grid(rows: Sequence[Row], path: Path) -> None:
    cells = []
    for row in (row for row in rows if row.run == "grid" and row.precision == "d"):
        order, batch, *sides = map(int, re.findall(r"\d+", row.shape))
        speedup = row.speedup or math.nan
        cells.append(plot_grid.Cell(row.routine, order, batch, sides[0] if sides else 1, speedup))
    plot_grid.draw(cells, path)


def main() -> None:
    docs = Path(sys.argv[1])
    rows = read_rows(docs / "figures")
    for page in docs.glob("*.md"):
        page.write_text(with_tables(page.read_text(encoding="utf-8"), rows), encoding="utf-8")
    draw_speedups(rows, docs / "figures/speedups.svg")
    draw_sweep(rows, docs / "figures/sweep.svg")
    draw_grid(rows, docs / "figures/grid.svg")


if __name__ == "__main__":
    main()
