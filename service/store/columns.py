"""One figure of all of a sweep's rows at once, for sorting them and mapping them."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

import numpy as np
import numpy.typing as npt
import sqlalchemy as sa

from service.store.documents import Json
from service.store.rows import with_job_id
from service.store.tables import sweep_rows

_COLUMNS_IN_MEMORY = 6
_FOUND = np.dtype([("index", np.int64), ("value", object), ("is_sound", bool)])


@dataclass(frozen=True)
class Column:
    """By row index."""

    values: npt.NDArray[np.float64]  # NaN where there is none; for text, its alphabetical place
    has_ended: npt.NDArray[np.bool_]
    is_sound: npt.NDArray[np.bool_]  # it has ended with no error


def read_column(engine: sa.Engine, head: Json, figure: str) -> Column:
    """`figure` is a field of a row, such as `time_us`."""
    return _read(engine, head["seq"], head["id"], head["total"], head["done"], figure)


def rows_at(engine: sa.Engine, head: Json, indices: Sequence[int]) -> list[Json]:
    """Those that have ended, in the order given."""
    query = sa.select(*sweep_rows.c["position", "summary"]).filter_by(sweep_seq=head["seq"])
    with engine.connect() as connection:
        rows = connection.execute(query.where(sweep_rows.c.position.in_(indices)))
        found = {row.position: row.summary for row in rows}
    return [with_job_id(head["id"], found[index]) for index in indices if index in found]


@functools.lru_cache(maxsize=_COLUMNS_IN_MEMORY)
def _read(engine: sa.Engine, seq: int, _id: UUID, total: int, _done: int, figure: str) -> Column:
    """Rows never change, so the count of those that have ended tells when to read again."""
    summary, is_text = sweep_rows.c.summary, figure == "bottleneck"
    value = summary[figure].as_string() if is_text else summary[figure].as_float()
    query = sa.select(sweep_rows.c.position, value, summary["error"].as_string().is_(None))
    query = query.where(sweep_rows.c.sweep_seq == seq)
    with engine.connect() as connection:
        # Row by row: a list of them all would keep the garbage collector busy.
        found = np.fromiter(map(tuple, connection.execute(query)), _FOUND)
    column = Column(np.full(total, np.nan), np.zeros(total, bool), np.zeros(total, bool))
    indices, values = found["index"], found["value"].tolist()
    if is_text:
        places = {text: place for place, text in enumerate(sorted(set(values) - {None}))}
        values = list(map(places.get, values))
    column.values[indices] = np.array(values, float)
    column.has_ended[indices] = True
    column.is_sound[indices] = found["is_sound"]
    return column
