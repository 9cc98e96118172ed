"""The launches of one kernel that were simulated, to estimate its others from."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from warpsim.gpu.commands import KernelLaunch
from warpsim.gpu.sampling.profile import GridProfile
from warpsim.kernels.kinds import LIBRARY_PREFIX

Time = TypeVar("Time")
_Spans = tuple[tuple[int, int], ...]

# A launch is estimated only from one whose grid is within this factor of its own.
_NEAR_GRID = 1.5
# Whatever the budgets, so many of a kernel's launches with new scalars are simulated, unless the
# last few of that shape did the same work, within this share.
_MOST_SIZES, _ALIKE_IN_A_ROW, _SAME_WORK = 12, 2, 0.01
_MOST_TWINS = 256


@dataclass
class History(Generic[Time]):
    calls: int = 0
    profiles: int = 0
    due_calls: float = 0
    spent: int = 0
    _sizes: int = 0  # how many of those profiles had new scalars
    _latest: dict[Hashable, tuple[GridProfile, Time]] = field(default_factory=dict)  # by shape
    # By shape, by the spans of the parameters that a launch read, and by what those held. Other
    # bytes are often a struct's unused ones, which differ from run to run.
    _twins: dict[Hashable, dict[_Spans, dict[bytes, tuple[GridProfile, Time]]]] = field(
        default_factory=lambda: defaultdict(dict)
    )
    _twin_count: int = 0
    # By shape: how many in a row had new scalars, and did the same work all the same.
    _alike: Counter[Hashable] = field(default_factory=Counter)
    _last_added: object = None

    def add(self, launch: KernelLaunch, grid: GridProfile, time: Time) -> None:
        if (added := (launch, grid, time)) == self._last_added:
            return
        self._last_added, shape = added, _shape_of(launch)
        if not self._twin_of(launch):
            self._sizes += 1
            if shape in self._latest:
                ratio = grid.instructions / self._latest[shape][0].instructions
                self._alike[shape] = (self._alike[shape] + 1) * (abs(ratio - 1) < _SAME_WORK)
            if (count := self._twin_count) == _MOST_TWINS:
                self._twins.clear()
            self._twin_count = count % _MOST_TWINS + 1
        twins = self._twins[shape].setdefault(grid.parameters_read, {})
        self._latest[shape] = twins[_held(launch, grid.parameters_read)] = grid, time

    def has_new_sizes(self, launch: KernelLaunch) -> bool:
        """Whether its scalars are new, and may well change its work, as a product's depth does."""
        if self._twin_of(launch):
            return False
        if launch.compiled and launch.compiled.name.startswith(LIBRARY_PREFIX):
            return self._sizes < _MOST_TWINS
        return self._sizes < _MOST_SIZES and self._alike[_shape_of(launch)] < _ALIKE_IN_A_ROW

    def nearest(self, launch: KernelLaunch) -> tuple[GridProfile, Time] | None:
        """None if none is near enough to estimate it from."""
        block, blocks = launch.entry.block, launch.entry.block_count

        def distance(known: tuple[GridProfile, Time]) -> float:
            other = known[0].launch.entry
            return abs(math.log(other.block_count / blocks)) if other.block == block else math.inf

        found = self._twin_of(launch) or self._latest.get(_shape_of(launch))
        found = found or min(self._latest.values(), key=distance, default=None)
        return found if found and distance(found) <= math.log(_NEAR_GRID) else None

    def _twin_of(self, launch: KernelLaunch) -> tuple[GridProfile, Time] | None:
        by_spans = self._twins.get(_shape_of(launch), {}).items()
        return next(filter(None, (twins.get(_held(launch, at)) for at, twins in by_spans)), None)


def _shape_of(launch: KernelLaunch) -> Hashable:
    return launch.entry.grid, launch.entry.block


def _held(launch: KernelLaunch, spans: _Spans) -> bytes:
    return b"".join([launch.scalars[start:end] for start, end in spans])
