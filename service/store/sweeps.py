"""What clients do with sweeps. Their rows are read in `rows`, and run through `chunks`."""

import functools
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from uuid import UUID

import numpy as np
import sqlalchemy as sa

from service.store import blobs, chunks, counters, documents
from service.store.database import now
from service.store.documents import Json
from service.store.submissions import (
    UNLIMITED,
    Admission,
    Page,
    QueueFullError,
    Submission,
    index_labels,
    insert_once,
    new_row,
    newest_first,
    unfinished_among,
)
from service.store.tables import (
    UNFINISHED,
    Status,
    sweep_blobs,
    sweep_chunks,
    sweep_labels,
    sweep_plans,
    sweep_rows,
    sweeps,
)
from warpsim.sweeps.sweep import Sweep, restore_sweep

_SUMMARY = sweeps.c[
    "seq", "id", "status", "labels", "total", "done", "failed", "best", "error",
    "created_at", "started_at", "finished_at",
]  # fmt: skip
_POINT = np.dtype("<i8")
_PLANS_IN_MEMORY = 4
ROWS_DELETED_AT_ONCE = 5000


class SweepGoneError(Exception):
    """The sweep was deleted while it was being read."""


@dataclass(frozen=True)
class SweepStore:
    engine: sa.Engine

    def submit(
        self,
        spec: Json,
        sweep: Sweep,
        idempotency_key: str | None = None,
        uploaded: Mapping[str, bytes] | None = None,
        admission: Admission = UNLIMITED,
    ) -> tuple[Submission, list[int]]:
        """As for a job. Also gives the chunks to publish."""
        packed = documents.pack_spec(spec, uploaded or {})
        points = None if sweep.points is None else sweep.points.astype(_POINT).tobytes()
        progress = {"total": len(sweep), "done": 0, "failed": 0, "best": {}}
        row: Json = new_row(spec, idempotency_key, admission) | progress
        queued: list[int] = []

        def fill(connection: sa.Connection, seq: int) -> None:
            if not admission.has_room(connection, sweeps.c.status.in_(UNFINISHED)):
                raise QueueFullError(
                    f"{admission.most_waiting:,} sweeps have not ended "
                    "(WARPSIM_MAX_UNFINISHED_SWEEPS)."
                )
            plan = {"sweep_seq": seq, "gzipped_spec": packed.document, "points": points}
            connection.execute(sweep_plans.insert().values(plan))
            blobs.hold(connection, sweep_blobs.c.sweep_seq, seq, packed.blobs)
            index_labels(connection, sweep_labels.c.sweep_seq, seq, row["labels"])
            chunks.add_waiting(connection, seq, range(len(sweep)))
            queued.extend(chunks.queue_ahead(connection, seq))

        return insert_once(self.engine, sweeps, row, fill), queued

    def head(self, first_id: UUID, last_id: UUID | None = None) -> Json | None:
        """The summary of the sweep with this id, or with one in this range."""
        query = sa.select(*_SUMMARY).where(sweeps.c.id.between(first_id, last_id or first_id))
        with self.engine.connect() as connection:
            row = connection.execute(query).first()
        return None if row is None else row._asdict()

    def shown_spec(self, seq: int) -> Json:
        with self.engine.connect() as connection:
            return _read_spec(connection, seq, as_shown=True)

    def plan(self, head: Json) -> Sweep:
        return _plan(self.engine, head["seq"], head["id"])

    def held_blobs(self, seq: int) -> list[str]:
        with self.engine.connect() as connection:
            return blobs.held_by(connection, sweep_blobs.c.sweep_seq, seq)

    def unfinished(self, sweep_ids: Collection[UUID]) -> set[UUID]:
        return unfinished_among(self.engine, sweeps, sweep_ids)

    def page(
        self,
        limit: int,
        status: Status | None = None,
        labels: Sequence[str] = (),
        before_seq: int | None = None,
    ) -> Page:
        query = sa.select(*_SUMMARY)
        return newest_first(
            self.engine, query, sweep_labels.c.sweep_seq, limit, status, labels, before_seq
        )

    def cancel(self, sweep_id: UUID) -> None:
        """Keeps the rows that have ended. A worker that holds a chunk sees its lease gone."""
        self._stop(sweep_id, Status.CANCELLED)

    def fail(self, sweep_id: UUID, code: str, message: str) -> None:
        self._stop(sweep_id, Status.FAILED, error={"code": code, "message": message})

    def delete(self, sweep_id: UUID) -> bool:
        """In short transactions, so that a large sweep holds up no other writer."""
        self.cancel(sweep_id)
        if (head := self.head(sweep_id)) is None:
            return False
        own_rows = sweep_rows.delete().filter_by(sweep_seq=head["seq"])
        for stop in range(ROWS_DELETED_AT_ONCE, head["total"], ROWS_DELETED_AT_ONCE):
            with self.engine.begin() as connection:
                connection.execute(own_rows.where(sweep_rows.c.position < stop))
        with self.engine.begin() as connection:
            held = blobs.held_by(connection, sweep_blobs.c.sweep_seq, head["seq"])
            connection.execute(sweeps.delete().filter_by(seq=head["seq"]))
            blobs.drop_unused(connection, held)
        return True

    def _stop(self, sweep_id: UUID, status: Status, **values: object) -> None:
        update = sweeps.update().where(sweeps.c.id == sweep_id, sweeps.c.status.in_(UNFINISHED))
        update = update.values(status=status, finished_at=now(), **values).returning(sweeps.c.seq)
        with self.engine.begin() as connection:
            if (seq := connection.scalar(update)) is not None:
                connection.execute(sweep_chunks.delete().filter_by(sweep_seq=seq))
                counters.add(connection, {(counters.SWEEPS_FINISHED, status): 1})


def _read_spec(connection: sa.Connection, seq: int, *, as_shown: bool) -> Json:
    contents = blobs.contents(connection, sweep_blobs.c.sweep_seq, seq, only_small=as_shown)
    # Read last: if the document is still there, so were its blobs.
    packed = connection.scalar(sa.select(sweep_plans.c.gzipped_spec).filter_by(sweep_seq=seq))
    if packed is None:
        raise SweepGoneError
    return documents.unpack_spec(connection, packed, contents, as_shown=as_shown)


@functools.lru_cache(maxsize=_PLANS_IN_MEMORY)
def _plan(engine: sa.Engine, seq: int, _sweep_id: UUID) -> Sweep:
    """The id is in the key because a database restored from a backup gives out a `seq` again."""
    with engine.connect() as connection:
        points = connection.scalar(sa.select(sweep_plans.c.points).filter_by(sweep_seq=seq))
        spec = _read_spec(connection, seq, as_shown=False)
    return restore_sweep(spec, None if points is None else np.frombuffer(points, _POINT))
