"""What clients do with jobs. What workers do with them is in `leases`."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from uuid import UUID

import sqlalchemy as sa

from service.store import blobs, counters, documents
from service.store.database import now
from service.store.documents import Json
from service.store.leases import republish_delay_s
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
from service.store.tables import UNFINISHED, Status, job_blobs, job_labels, jobs

_SUMMARY = jobs.c[
    "seq", "id", "status", "labels", "device", "valid", "time_us", "error",
    "created_at", "started_at", "finished_at",
]  # fmt: skip


@dataclass(frozen=True)
class JobStore:
    engine: sa.Engine

    def submit(
        self,
        spec: Json,
        device: str,
        idempotency_key: str | None = None,
        uploaded: Mapping[str, bytes] | None = None,
        admission: Admission = UNLIMITED,
    ) -> Submission:
        """Commits a queued job, unless the key already names one.

        `uploaded` has the blobs that the spec names. Raises KeyReusedError or QueueFullError.
        """
        packed = documents.pack_spec(spec, uploaded or {})
        row = {
            **new_row(spec, idempotency_key, admission),
            "device": device.replace("\0", ""),  # PostgreSQL's text cannot hold it
            "due_at": now(republish_delay_s(0)),
        }

        def fill(connection: sa.Connection, seq: int) -> None:
            if not admission.has_room(connection, jobs.c.status == Status.QUEUED):
                raise QueueFullError(
                    f"The queue holds {admission.most_waiting:,} jobs (WARPSIM_MAX_QUEUED_JOBS)."
                )
            documents.write(connection, seq, "spec", packed.document)
            blobs.hold(connection, job_blobs.c.job_seq, seq, packed.blobs)
            index_labels(connection, job_labels.c.job_seq, seq, row["labels"])

        return insert_once(self.engine, jobs, row, fill)

    def fetch(self, job_id: UUID) -> Json | None:
        """The job with its spec and result."""
        with self.engine.connect() as connection:
            row = connection.execute(sa.select(*_SUMMARY).filter_by(id=job_id)).first()
            if row is None:
                return None
            has_result = row.status == Status.SUCCEEDED
            result = documents.read(connection, row.seq, "result") if has_result else None
            # Read last: if the spec is still there, the job was not deleted meanwhile.
            if (spec := documents.read_spec(connection, row.seq, as_shown=True)) is None:
                return None
        return {**row._asdict(), "spec": spec, "result": result and documents.unpack(result)}

    def gzipped_trace(self, job_id: UUID) -> tuple[Status, bytes | None] | None:
        with self.engine.connect() as connection:
            row = connection.execute(
                sa.select(*jobs.c["seq", "status"]).filter_by(id=job_id)
            ).first()
            if row is None:
                return None
            return Status(row.status), documents.read(connection, row.seq, "trace")

    def unfinished(self, job_ids: Collection[UUID]) -> set[UUID]:
        return unfinished_among(self.engine, jobs, job_ids)

    def page(
        self,
        limit: int,
        status: Status | None = None,
        labels: Sequence[str] = (),
        before_seq: int | None = None,
    ) -> Page:
        """Summaries, newest first. Each label is `key:value`."""
        query = sa.select(*_SUMMARY)
        return newest_first(
            self.engine, query, job_labels.c.job_seq, limit, status, labels, before_seq
        )

    def cancel(self, job_id: UUID) -> None:
        """Leaves a finished job as it is. A worker that holds the job sees its lease gone."""
        update = jobs.update().where(jobs.c.id == job_id, jobs.c.status.in_(UNFINISHED))
        update = update.values(status=Status.CANCELLED, finished_at=now(), due_at=None)
        with self.engine.begin() as connection:
            count = connection.execute(update).rowcount
            counters.add(connection, {(counters.JOBS_FINISHED, Status.CANCELLED, ""): count})

    def delete(self, job_id: UUID) -> bool:
        """Also drops the sources and cubins that no other job holds. False if there is no job."""
        with self.engine.begin() as connection:
            if (seq := connection.scalar(sa.select(jobs.c.seq).filter_by(id=job_id))) is None:
                return False
            held = blobs.held_by(connection, job_blobs.c.job_seq, seq)
            connection.execute(jobs.delete().filter_by(seq=seq))
            blobs.drop_unused(connection, held)
            return True
