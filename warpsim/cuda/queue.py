"""The work that the program has issued, and the host's simulated clock.

Work waits here until the host looks at its results, so that a kernel which spins on a flag finds it
set. It is then executed in the order of issue, which every stream and event allows.
"""

from collections import deque
from collections.abc import Callable
from itertools import count

from warpsim.cuda.errors import CudaError, require
from warpsim.cuda.execution import Executor, Queued
from warpsim.cuda.graphs import Content, node_kind
from warpsim.cuda.operations import KernelCall, Move, Operation
from warpsim.cuda.streams import Event, Frontier, Stream, merged
from warpsim.devices import Device
from warpsim.gpu.launch_by_launch.streams import Work
from warpsim.spec import Entry

# The host blocks once it is this far ahead of the GPU. NVIDIA publishes no figure.
_MOST_UNFINISHED = 1024
# A poll takes this share of the time that the work has been waited for, and at least a microsecond.
_POLL_SHARE = 0.002


class Queue:
    def __init__(self, device: Device, executor: Executor) -> None:
        self._device, self._executor = device, executor
        self.host_us = 0.0
        self.legacy = Stream(0)
        self.streams = [self.legacy]
        self._stream_numbers, self._work_numbers = count(1), count()
        self._queued: deque[Queued] = deque()
        self._awaited: Frontier = ()  # by the host so far
        self.range_name: Callable[[], str | None] = lambda: None

    def new_stream(self, *, is_blocking: bool = True, priority: int = 0) -> Stream:
        self.streams = [
            one for one in self.streams if not one.is_destroyed or not self.is_done(one.frontier)
        ]
        self.streams.append(Stream(self.new_lane(), is_blocking, priority))
        return self.streams[-1]

    def new_lane(self) -> int:
        return next(self._stream_numbers)

    @property
    def is_empty(self) -> bool:
        return not self._queued

    @property
    def may_be_awaited(self) -> bool:
        """Whether the host may be waiting for the queue's effects without a call."""
        return any(self._executor.shows_on_host(one.operation) for one in self._queued)

    def frontier_of(self, stream: Stream) -> Frontier:
        """What new work in the stream waits for."""
        if stream is self.legacy:
            for other in self.streams:
                if other.is_blocking and other.capture:
                    other.capture.is_invalidated = True
                    raise CudaError("StreamCaptureImplicit")
            others = [one.frontier for one in self.streams if one.is_blocking]
            return merged(*others) if len(others) > 1 else stream.frontier
        return (
            merged(stream.frontier, self.legacy.frontier) if stream.is_blocking else stream.frontier
        )

    def submit(self, operation: Operation, stream: Stream) -> None:
        if stream.capture:
            return self.capture(stream, node_kind(operation), operation)
        self.make_room()
        stream.frontier = self.add(operation, stream, stream.number, self.frontier_of(stream))
        self.host_us += self._device.launch_period_us

    def capture(self, stream: Stream, kind: str, content: Content) -> None:
        assert stream.capture
        require(not stream.capture.is_invalidated, "StreamCaptureInvalidated")
        stream.captured_after = (stream.capture.graph.add(kind, content, stream.captured_after),)

    def make_room(self) -> None:
        if len(self._queued) >= _MOST_UNFINISHED:
            first = next((one.work for one in self._queued if one.work), None)
            self.wait((first,) if first else ())

    def add(self, operation: Operation, stream: Stream, lane: int, after: Frontier) -> Frontier:
        """At no cost to the host. `lane` is its stream on the timeline."""
        entry: Entry | None = operation.entry if isinstance(operation, Move) else None
        if isinstance(operation, KernelCall):
            entry = operation.configuration.shape.entry
        work = None
        if entry:
            number = next(self._work_numbers)
            work = Work(number, entry, lane, self.host_us, after, priority=stream.priority)
        self._queued.append(Queued(operation, work, after + self._awaited, self.range_name()))
        return (work,) if work else after

    def record(self, event: Event, stream: Stream) -> None:
        event.captured = (stream.capture, stream.captured_after) if stream.capture else None
        if not stream.capture:
            event.frontier = stream.frontier = self.frontier_of(stream)
            event.issue_us = self.host_us

    def flush(self, *, may_give_up: bool = False) -> None:
        """Executes it all, or with `may_give_up` up to a kernel that seems to wait for the host."""
        self._executor.run(self._queued, may_give_up)

    def time_of(self, frontier: Frontier) -> float:
        """When the host can see that it is done. It has been flushed."""
        ends_us = (one.end_us + self._device.launch_overhead_us for one in frontier if one.end_us)
        return max(ends_us, default=0)

    def is_done(self, frontier: Frontier) -> bool:
        placed = all(one.end_us is not None for one in frontier)
        return placed and self.time_of(frontier) <= self.host_us

    def poll(self, frontier: Frontier) -> None:
        """Raises NotReady. A host that polls again and again sees the time pass ever faster."""
        self.flush(may_give_up=True)
        if self._executor.error or (self.is_done(frontier) and not self._queued):
            self._awaited = merged(self._awaited, frontier)
            return
        since_us = self.host_us - max((one.issue_us for one in frontier), default=self.host_us)
        self.host_us += max(1, min(since_us * _POLL_SHARE, self.time_of(frontier) - self.host_us))
        raise CudaError("NotReady")

    def wait(self, frontier: Frontier) -> None:
        self.flush()
        self.host_us = max(self.host_us, self.time_of(frontier))
        self._awaited = merged(self._awaited, frontier)

    def wait_for_all(self) -> None:
        self.wait(merged(*(one.frontier for one in self.streams)))
