"""The embedded broker: a kombu transport in which a queue is a folder and a message a file.

kombu's own filesystem transport shows a file before it is written, and a worker that reads it
empty dies. Here a message appears by rename, and belongs to the consumer that unlinks it.
"""

import contextlib
import ctypes
import io
import json
import logging
import os
import time
from collections.abc import Iterator
from pathlib import Path
from queue import Empty
from typing import Any
from uuid import uuid4

from kombu.transport import virtual

_IN_MOVED_TO = 0x80  # inotify(7)

log = logging.getLogger(__name__)


class Channel(virtual.Channel):
    def __init__(self, connection: Any, **options: Any) -> None:
        super().__init__(connection, **options)  # type: ignore[no-untyped-call]
        self._listed: dict[str, list[Path]] = {}

    def _folder(self, queue: str) -> Path:
        return Path(self.connection.client.transport_options["folder"], queue)

    def _messages(self, queue: str) -> list[Path]:
        return list(self._folder(queue).glob("*.msg"))

    def _put(self, queue: str, message: dict[str, Any], **_options: Any) -> None:
        folder = self._folder(queue)
        folder.mkdir(parents=True, exist_ok=True)
        draft = folder / f"{time.time_ns():020}-{uuid4().hex}.tmp"
        try:
            draft.write_text(json.dumps(message))
            draft.rename(draft.with_suffix(".msg"))
        finally:
            draft.unlink(missing_ok=True)  # as on a full disk

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        for path in self._oldest_first(queue):
            try:
                payload = path.read_bytes()
                path.unlink()
                return json.loads(payload)
            except FileNotFoundError:
                continue  # another worker took it
            except ValueError:
                log.warning("Dropped the damaged message %s", path.name)  # as after a power cut
        raise Empty

    def _oldest_first(self, queue: str) -> Iterator[Path]:
        """Lists the folder only when the last listing is used up, as a long queue's is slow."""
        listed = self._listed.setdefault(queue, [])
        while listed:
            yield listed.pop()
        listed += sorted(self._messages(queue), key=str, reverse=True)
        while listed:
            yield listed.pop()

    def _size(self, queue: str) -> int:
        return len(self._messages(queue))

    def _purge(self, queue: str) -> int:
        messages = self._messages(queue)
        for path in messages:
            path.unlink(missing_ok=True)
        return len(messages)


class Transport(virtual.Transport):
    Channel = Channel
    driver_type = driver_name = "folder"
    polling_interval = 0.02
    # Celery then uses the pool in which each process has its own pipes. In the other they share a
    # lock, and one that is killed while it waits for a task takes the lock with it.
    implements = virtual.Transport.implements.extend(asynchronous=True)

    def register_with_event_loop(self, connection: Any, loop: Any) -> None:
        loop.call_repeatedly(self.polling_interval, self._deliver_waiting)
        loop.on_tick.add(self._deliver_waiting)  # so that a process which comes free does not wait
        options = connection.client.transport_options
        try:
            events = _watch(Path(options["folder"], options["watched_queue"]))
        except OSError as error:  # as when the user has used up the limits of inotify
            log.warning("The queue cannot be watched, so jobs start at the next poll: %s", error)
        else:
            loop.add_reader(events, self._on_arrival, events)
            loop.on_close.add(lambda _loop: events.close())

    def _on_arrival(self, events: io.FileIO) -> None:
        """Not left to the next tick, in which the pool may look for tasks before they come."""
        events.readall()
        self._deliver_waiting()

    def _deliver_waiting(self) -> None:
        with contextlib.suppress(Empty):
            while True:
                self.cycle.get(self._deliver)  # type: ignore[union-attr]


def _watch(folder: Path) -> io.FileIO:
    """It has something to read once a file is renamed into the folder."""
    folder.mkdir(parents=True, exist_ok=True)
    libc = ctypes.CDLL(None, use_errno=True)
    if (descriptor := libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)) >= 0:
        if libc.inotify_add_watch(descriptor, bytes(folder), _IN_MOVED_TO) >= 0:
            return io.FileIO(descriptor)
        os.close(descriptor)
    raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
