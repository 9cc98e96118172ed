"""A sweep's best row for each pair of values of two parameters."""

from dataclasses import dataclass

import numpy as np

from service.dashboard import words
from service.dashboard.sweep_table import Axis, SweepTable
from service.store.rows import job_id_of

_MAX_CELLS_A_SIDE = 48
_MAX_WRITTEN_CELLS_A_SIDE = 16
_X_NAMES, _Y_NAMES = 6, 12  # at most, beside cells that are too small to write in
_STRONGEST_SHADE = 11  # parts.css has a class for each, from 0


@dataclass(frozen=True)
class Cell:
    job_id: str
    text: str
    shade: int


@dataclass(frozen=True)
class HeatMap:
    x: Axis
    y: Axis
    cells: list[list[Cell | None]]  # by y, then by x
    best: Cell
    worst: Cell

    @property
    def is_written(self) -> bool:
        return max(len(self.x.names), len(self.y.names)) <= _MAX_WRITTEN_CELLS_A_SIDE

    @property
    def x_step(self) -> int:
        """The cells from one name on the axis to the next."""
        return 1 if self.is_written else -(-len(self.x.names) // _X_NAMES)

    @property
    def y_step(self) -> int:
        return 1 if self.is_written else -(-len(self.y.names) // _Y_NAMES)


def heat_map(table: SweepTable, x_key: str | None, y_key: str | None) -> HeatMap | None:
    if not (x_key and y_key and len(table.ranking)):
        return None
    x, y = coarse(table.axis(x_key)), coarse(table.axis(y_key))
    best = table.best_in_cells(x, y)
    shown = table.ranking[np.isin(table.ranking, best)]
    values, is_time = table.measured.values[shown], table.measure == "time_us"
    # Times go by their ratio, so that one slow cell cannot flatten the rest.
    merits = -np.log(values + 1e-9) if is_time else values
    shades = _STRONGEST_SHADE * (1 - (merits[0] - merits) / (np.ptp(merits) or 1))
    text = words.duration if is_time else words.percent
    cells = {
        index: Cell(job_id_of(table.rows.head["id"], index), text(value), round(shade))
        for index, value, shade in zip(shown.tolist(), values, shades, strict=True)
    }
    grid = [list(map(cells.get, row)) for row in best.tolist()]
    return HeatMap(x, y, grid, cells[shown[0]], cells[shown[-1]])


def coarse(axis: Axis) -> Axis:
    """With neighbouring values joined, if there are too many to draw."""
    step = -(-len(axis.names) // _MAX_CELLS_A_SIDE)
    if step == 1:
        return axis
    groups = [axis.names[start : start + step] for start in range(0, len(axis.names), step)]
    names = [f"{group[0]}{words.DASH}{group[-1]}" if group[1:] else group[0] for group in groups]
    return Axis(axis.title, names, axis.places // step)
