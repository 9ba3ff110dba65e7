"""Draws the benchmark's grid as heat maps of the speed-up over the vendor."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import nan
from pathlib import Path
from typing import TYPE_CHECKING

from tools import plot_sweep

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# In place of the count of a batch that fills the device.
_FULL = 2**31


@dataclass(frozen=True)
class Cell:
    routine: str
    order: int
    batch: int
    sides: int
    speedup: float


def _heat_map(axes: "Axes", cells: Sequence[Cell], column_of: Callable[[Cell], int]) -> None:
    """A line for each order. Red is behind, and blue is ahead."""
    from matplotlib.colors import LogNorm

    speedups = {(cell.order, column_of(cell)): cell.speedup for cell in cells}
    orders = sorted({order for order, _ in speedups})
    columns = sorted({column for _, column in speedups})
    grid = [[speedups.get((order, column), nan) for column in columns] for order in orders]
    axes.pcolormesh(grid, cmap="RdBu", norm=LogNorm(1 / 30, 30), edgecolors="white")
    for (order, column), speedup in speedups.items():
        text = f"{speedup:.2f}" if speedup < 9.995 else f"{speedup:.0f}"
        x, y = columns.index(column) + 0.5, orders.index(order) + 0.5
        color = "white" if speedup > 8 else "black"
        axes.text(x, y, text, ha="center", va="center", fontsize=8, color=color)
    labels = ["full" if column == _FULL else str(column) for column in columns]
    axes.set_xticks([k + 0.5 for k in range(len(columns))], labels)
    axes.set_yticks([k + 0.5 for k in range(len(orders))], map(str, orders))
    axes.set_ylabel("order")


def draw(cells: Sequence[Cell], path: Path) -> None:
    from matplotlib.figure import Figure  # here, so that the tables can be checked without it

    def count_of(cell: Cell) -> int:
        most = max(other.batch for other in cells if other.order == cell.order)
        return _FULL if cell.batch == most else cell.batch

    routines = list(dict.fromkeys(cell.routine for cell in cells))
    solves = list(dict.fromkeys(cell.routine for cell in cells if cell.sides > 1))
    counts = {1: "one matrix", 16: "16 matrices", _FULL: "a full batch"}
    figure = Figure(figsize=(11, 10), layout="constrained")
    halves = figure.add_gridspec(2, 1)
    top, bottom = figure.add_subfigure(halves[0]), figure.add_subfigure(halves[1])

    for axes, routine in zip(top.subplots(2, 2).flat, routines, strict=False):
        _heat_map(axes, [c for c in cells if c.routine == routine and c.sides == 1], count_of)
        axes.set_title(routine, loc="left")
        axes.set_xlabel("matrices")
    panels = [(routine, count) for routine in solves for count in counts]
    for axes, (routine, count) in zip(bottom.subplots(2, 3).flat, panels, strict=False):
        own = [cell for cell in cells if cell.routine == routine and count_of(cell) == count]
        _heat_map(axes, own, lambda cell: cell.sides)
        axes.set_title(f"{routine}, {counts[count]}", loc="left")
        axes.set_xlabel("right-hand sides")
    plot_sweep.save(figure, path)
