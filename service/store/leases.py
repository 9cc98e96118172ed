"""How workers take, keep and end jobs. Each change of state is one conditional UPDATE.

    queued  -> running              claim
    running -> succeeded | failed   succeed, fail
    running -> queued               release; reclaim_expired
    running -> failed               reclaim_expired, at the last attempt

Every write for a running job names its attempt, so a worker that was thought dead, or whose job
was cancelled, changes nothing.
"""

from dataclasses import dataclass
from typing import Any
from uuid import UUID

import sqlalchemy as sa

from service.store import counters, documents
from service.store.database import now
from service.store.documents import Json
from service.store.tables import Status, jobs

MAX_ATTEMPTS = 3
_FIRST_REPUBLISH_S = 3.0
_MAX_DOUBLINGS = 6
_LOST = {
    "code": "internal_error",
    "message": f"The worker died or stalled in each of {MAX_ATTEMPTS} attempts to run this job.",
}


def republish_delay_s(times_republished: int) -> float:
    """Grows, because a job that stays queued more likely waits its turn than lost its message."""
    return _FIRST_REPUBLISH_S * 2.0 ** min(times_republished, _MAX_DOUBLINGS)


@dataclass(frozen=True)
class Lease:
    job_id: UUID
    job_seq: int
    attempt: int
    waited_s: float = 0.0  # since the job was submitted
    from_network: bool = False

    def __str__(self) -> str:
        return f"Job {self.job_id}"


@dataclass(frozen=True)
class Overdue:
    job_id: UUID
    republished: int


@dataclass(frozen=True)
class LeaseStore:
    engine: sa.Engine
    lease_s: float

    def claim(self, job_id: UUID) -> Lease | None:
        """None unless the job is queued: the message was a duplicate, or came too late."""
        update = jobs.update().filter_by(id=job_id, status=Status.QUEUED)
        update = update.values(
            status=Status.RUNNING,
            attempt=jobs.c.attempt + 1,
            started_at=now(),
            due_at=now(self.lease_s),
        )
        update = update.returning(
            *jobs.c["seq", "attempt", "created_at", "started_at", "from_network"]
        )
        with self.engine.begin() as connection:
            if (row := connection.execute(update).first()) is None:
                return None
        waited_s = (row.started_at - row.created_at).total_seconds()
        return Lease(job_id, row.seq, row.attempt, waited_s, bool(row.from_network))

    def spec(self, lease: Lease) -> Json | None:
        with self.engine.connect() as connection:
            return documents.read_spec(connection, lease.job_seq)

    def is_held(self, lease: Lease) -> bool:
        with self.engine.connect() as connection:
            return connection.scalar(sa.select(jobs.c.seq).where(_held(lease))) is not None

    def renew(self, lease: Lease) -> bool:
        return self._update(lease, due_at=now(self.lease_s))

    def release(self, lease: Lease) -> bool:
        """Hands the job back without counting the attempt against it."""
        return self._update(lease, **_requeued())

    def fail(self, lease: Lease, code: str, message: str) -> bool:
        update = jobs.update().where(_held(lease)).values(_ended(Status.FAILED))
        update = update.values(error={"code": code, "message": message})
        with self.engine.begin() as connection:
            count = connection.execute(update).rowcount
            counters.add(connection, {(counters.JOBS_FINISHED, Status.FAILED, code): count})
        return count > 0

    def succeed(self, lease: Lease, result: Json, trace: Json | None = None) -> bool:
        packed_result = documents.pack(result)
        packed_trace = None if trace is None else documents.pack_trace(trace)
        update = jobs.update().where(_held(lease)).values(_ended(Status.SUCCEEDED))
        update = update.values(valid=result["valid"], time_us=result["time_us"])
        with self.engine.begin() as connection:
            if connection.execute(update).rowcount == 0:
                return False
            documents.write(connection, lease.job_seq, "result", packed_result)
            if packed_trace is not None:
                documents.write(connection, lease.job_seq, "trace", packed_trace)
            counters.add(connection, {(counters.JOBS_FINISHED, Status.SUCCEEDED, ""): 1})
        return True

    def reclaim_expired(self) -> list[UUID]:
        """Queues each job whose lease ran out, or fails it if that was its last attempt."""
        lost = jobs.c.lost_attempts + 1
        expired = jobs.update().where(_due(Status.RUNNING)).returning(jobs.c.id)
        give_up = expired.where(lost >= MAX_ATTEMPTS).values(**_ended(Status.FAILED), error=_LOST)
        retry = expired.where(lost < MAX_ATTEMPTS).values(_requeued())
        with self.engine.begin() as connection:
            failed = connection.scalars(give_up.values(lost_attempts=lost)).all()
            lost_ids = [*failed, *connection.scalars(retry.values(lost_attempts=lost))]
            ending = (counters.JOBS_FINISHED, Status.FAILED, _LOST["code"])
            counters.add(
                connection, {ending: len(failed), (counters.LEASES_LOST, "job"): len(lost_ids)}
            )
        return lost_ids

    def first_waiting(self, for_s: float) -> UUID | None:
        """The oldest queued job that no worker died with, if it has waited that long."""
        query = sa.select(jobs.c.id, jobs.c.created_at <= now(-for_s))
        query = query.filter_by(status=Status.QUEUED, lost_attempts=0)
        query = query.order_by(jobs.c.seq).limit(1)
        with self.engine.connect() as connection:
            row = connection.execute(query).first()
        return row.id if row and row[1] else None

    def overdue(self, limit: int) -> list[Overdue]:
        """Queued jobs whose message may be lost, the longest overdue first."""
        query = sa.select(*jobs.c["id", "republished"]).where(_due(Status.QUEUED))
        with self.engine.connect() as connection:
            rows = connection.execute(query.order_by(jobs.c.due_at).limit(limit))
            return [Overdue(row.id, row.republished) for row in rows]

    def note_republished(self, job: Overdue) -> None:
        count = job.republished + 1
        update = jobs.update().filter_by(id=job.job_id, status=Status.QUEUED)
        with self.engine.begin() as connection:
            connection.execute(
                update.values(republished=count, due_at=now(republish_delay_s(count)))
            )

    def _update(self, lease: Lease, **values: Any) -> bool:
        with self.engine.begin() as connection:
            return connection.execute(jobs.update().where(_held(lease)).values(values)).rowcount > 0


def _held(lease: Lease) -> sa.ColumnElement[bool]:
    return sa.and_(
        jobs.c.seq == lease.job_seq,
        jobs.c.attempt == lease.attempt,
        jobs.c.status == Status.RUNNING,
    )


def _due(status: Status) -> sa.ColumnElement[bool]:
    return sa.and_(jobs.c.status == status, jobs.c.due_at <= now())


def _requeued() -> Json:
    return {"status": Status.QUEUED, "started_at": None, "republished": 0, "due_at": now()}


def _ended(status: Status) -> Json:
    return {"status": status, "finished_at": now(), "due_at": None}
