"""What jobs and sweeps have in common: idempotency keys, labels and listing."""

import hashlib
import json
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID, uuid4

import sqlalchemy as sa

from service.store.database import now, upsert
from service.store.documents import Json
from service.store.tables import UNFINISHED, Status

_FEW_ROWS = 2000


class KeyReusedError(Exception):
    """The idempotency key belongs to another spec."""


class QueueFullError(Exception):
    """Too much is waiting already. The message is fit to show to the user."""


@dataclass(frozen=True)
class Admission:
    """The terms on which an API takes work."""

    most_waiting: int | None = None
    from_network: bool = False

    def has_room(self, connection: sa.Connection, waiting: sa.ColumnElement[bool]) -> bool:
        """With the new row already inserted. Submissions that race may pass the limit by a few."""
        if self.most_waiting is None:
            return True
        excess = sa.select(1).where(waiting).offset(self.most_waiting).limit(1)
        return connection.scalar(excess) is None


UNLIMITED = Admission()


@dataclass(frozen=True)
class Submission:
    id: UUID
    is_new: bool


@dataclass(frozen=True)
class Page:
    items: list[Json]
    next_before_seq: int | None


def new_row(spec: Json, idempotency_key: str | None, admission: Admission) -> Json:
    return {
        "id": uuid4(),
        "status": Status.QUEUED,
        "labels": spec.get("labels") or {},
        "created_at": now(),
        "from_network": admission.from_network,
        "idempotency_key": idempotency_key,
        "request_sha256": idempotency_key and _sha256(json.dumps(spec, sort_keys=True)),
    }


def insert_once(
    engine: sa.Engine, table: sa.Table, row: Json, fill: Callable[[sa.Connection, int], None]
) -> Submission:
    """Commits the row with what `fill` adds for its `seq`, unless its key already names one."""
    while True:  # again only if the key's row is deleted between the two statements
        with engine.begin() as connection:
            insert = upsert(connection, table).values(row)
            insert = insert.on_conflict_do_nothing(index_elements=["idempotency_key"])
            if (seq := connection.scalar(insert.returning(table.c.seq))) is not None:
                fill(connection, seq)
                return Submission(row["id"], is_new=True)
            query = sa.select(*table.c["id", "request_sha256"])
            query = query.filter_by(idempotency_key=row["idempotency_key"])
            earlier = connection.execute(query).first()
        if earlier is not None:
            if earlier.request_sha256 != row["request_sha256"]:
                raise KeyReusedError
            return Submission(earlier.id, is_new=False)


def unfinished_among(engine: sa.Engine, table: sa.Table, ids: Collection[UUID]) -> set[UUID]:
    query = sa.select(*table.c["id", "status"]).where(table.c.id.in_(ids))
    with engine.connect() as connection:
        return {row.id for row in connection.execute(query) if row.status in UNFINISHED}


def index_labels(
    connection: sa.Connection, owner: sa.Column[Any], seq: int, labels: dict[str, str]
) -> None:
    """`owner` is the column of `job_labels` or `sweep_labels` that takes `seq`."""
    if digests := {_sha256(f"{key}:{value}") for key, value in labels.items()}:
        rows = [{owner.name: seq, "label_sha256": digest} for digest in digests]
        connection.execute(owner.table.insert(), rows)


def newest_first(
    engine: sa.Engine,
    query: sa.Select[*tuple[Any, ...]],
    label_owner: sa.Column[Any],
    limit: int,
    status: Status | None,
    labels: Sequence[str],
    before_seq: int | None,
) -> Page:
    """A page of a query that selects `seq` and `status`. Each label is `key:value`."""
    seq = own_seq = query.selected_columns.seq
    if status is not None:
        query = query.where(query.selected_columns.status == status)
    # The index that gives the order is the one walked: a label's, unless the status is rare.
    status_leads = bool(labels) and status is not None and _is_short(engine, query)
    for label in labels:
        match = label_owner.table.alias()
        query = query.join(match, match.c[label_owner.name] == own_seq)
        query = query.where(match.c.label_sha256 == _sha256(label))
        seq = own_seq if status_leads else match.c[label_owner.name]
    if before_seq is not None:
        query = query.where(seq < before_seq)
    with engine.connect() as connection:
        rows = connection.execute(query.order_by(seq.desc()).limit(limit + 1)).all()
    items = [row._asdict() for row in rows[:limit]]
    return Page(items, items[-1]["seq"] if len(rows) > limit else None)


def _is_short(engine: sa.Engine, query: sa.Select[*tuple[Any, ...]]) -> bool:
    seq = query.selected_columns.seq
    beyond = query.with_only_columns(seq).order_by(seq.desc()).offset(_FEW_ROWS).limit(1)
    with engine.connect() as connection:
        return connection.scalar(beyond) is None


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
