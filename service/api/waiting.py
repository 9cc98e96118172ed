"""Long-polls. One thread asks the database about all of them at once."""

import logging
import threading
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from uuid import UUID

from sqlalchemy.exc import SQLAlchemyError

from service.store.database import cause_of

SEATS = 224  # of a server process's threads; the others stay free for requests that do not wait
_MIN_INTERVAL_S = 0.004
_MAX_INTERVAL_S = 0.1
_INTERVAL_PER_SECOND_WAITED = 0.1

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class _Waiter:
    job_id: UUID
    since: float = field(default_factory=time.monotonic)
    released: threading.Event = field(default_factory=threading.Event)


class WaitingRoom:
    def __init__(
        self, unfinished: Callable[[Collection[UUID]], set[UUID]], is_serving: Callable[[], bool]
    ) -> None:
        self._unfinished = unfinished
        self._is_serving = is_serving
        self._waiters: list[_Waiter] = []  # oldest first
        self._lock = threading.Lock()
        self._arrived = threading.Event()
        threading.Thread(target=self._watch, name="long-polls", daemon=True).start()

    def wait(self, job_id: UUID, timeout_s: float) -> bool:
        """Returns when the job ends or is gone, the time is up or the server stops.

        With no seat free, returns False at once.
        """
        waiter = _Waiter(job_id)
        with self._lock:
            if len(self._waiters) >= SEATS:
                return False
            self._waiters.append(waiter)
        self._arrived.set()
        waiter.released.wait(timeout_s)
        with self._lock:
            self._waiters.remove(waiter)
        return True

    def _watch(self) -> None:
        while True:
            self._arrived.clear()
            with self._lock:
                waiters = list(self._waiters)
            if not waiters:
                self._arrived.wait()
                continue
            self._release_finished(waiters)
            # Quick jobs are seen quickly, and slow ones cost few queries.
            interval_s = (time.monotonic() - waiters[-1].since) * _INTERVAL_PER_SECOND_WAITED
            time.sleep(_MIN_INTERVAL_S)
            self._arrived.wait(min(interval_s, _MAX_INTERVAL_S) - _MIN_INTERVAL_S)

    def _release_finished(self, waiters: list[_Waiter]) -> None:
        job_ids = {waiter.job_id for waiter in waiters}
        try:
            unfinished = self._unfinished(job_ids) if self._is_serving() else set()
        except SQLAlchemyError as error:
            log.warning("Long-polls cannot read the database: %s", cause_of(error))
            time.sleep(1)
            return
        for waiter in waiters:
            if waiter.job_id not in unfinished:
                waiter.released.set()
