"""Streams and events, and what each new piece of work must wait for."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from warpsim.gpu.launch_by_launch.streams import Work

if TYPE_CHECKING:
    from warpsim.cuda.graphs import Graph, Node

# The last work of each stream that something waits for.
Frontier = tuple[Work, ...]


def merged(*frontiers: Iterable[Work]) -> Frontier:
    latest: dict[int, Work] = {}
    for work in (one for frontier in frontiers for one in frontier):
        if work.stream not in latest or work.number > latest[work.stream].number:
            latest[work.stream] = work
    return tuple(latest.values())


@dataclass(eq=False)
class Event:
    has_timing: bool
    frontier: Frontier = ()
    issue_us: float | None = None  # None until it is recorded
    captured: "tuple[Capture, tuple[Node, ...]] | None" = None


@dataclass(eq=False)
class Capture:
    graph: "Graph"
    origin: "Stream"
    streams: list["Stream"] = field(default_factory=list)
    is_invalidated: bool = False


@dataclass(eq=False)
class Stream:
    number: int  # on the timeline; 0 is the legacy default stream
    is_blocking: bool = True  # with the legacy default stream
    priority: int = 0
    waiting_policy: int = 1  # as cudaSynchronizationPolicy. It has no effect
    frontier: Frontier = ()
    is_destroyed: bool = False
    capture: Capture | None = None
    captured_after: "tuple[Node, ...]" = ()  # what its next node depends on
