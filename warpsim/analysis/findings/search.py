"""Executes more of a sampled grid's blocks, with no timing, to find faults and where they start."""

import random
from collections.abc import Iterator
from itertools import chain, count, product, zip_longest

from warpsim.core._native import Event, LimitExceeded, Probe
from warpsim.kernels.signature import layout
from warpsim.spec import Scalar
from warpsim.timing.boxes import index_of
from warpsim.timing.run import Measured
from warpsim.timing.survey import Events, events_of
from warpsim.timing.workload import Check

Position = tuple[int, int, int]
Site = tuple[int, Event]

# In warp instructions. A grid within the first is executed whole.
_WHOLE_GRID, _CORNERS_BUDGET, _LIKELY_BUDGET = 1_000_000, 3_000_000, 200_000
_NARROWING_BUDGET = 10_000_000
# What starting a block costs, in the same unit. It bounds the number of tiny blocks.
_BLOCK_COST = 200


def position_of(block: int, grid: Position) -> Position:
    return block % grid[0], block // grid[0] % grid[1], block // grid[0] // grid[1]


class Search:
    def __init__(self, measured: Measured, seed: int, check: Check) -> None:
        self._workload, self._survey = measured.prepared.workload, measured.prepared.survey
        self._grid = self._workload.launch.grid
        self._blocks = self._workload.launch.block_count
        self._chance = random.Random(seed + 1)  # the survey draws from `seed`
        self._seen: dict[int, frozenset[Site]] = {}
        self._spent = 0
        self._is_whole = self._survey.instructions + self._blocks * _BLOCK_COST <= _WHOLE_GRID
        self._probe = Probe(self._workload.kernel, check, skips_loops=not self._is_whole)
        self.events: Events = measured.events

    def explore(self) -> None:
        done = {sample.block for sample in self._survey.samples}
        if self._is_whole:
            if self._survey.skipped.any():
                done.clear()
            self._run_within(iter(range(self._blocks)), done, 2 * _WHOLE_GRID)
            return
        corners = map(self._index, product(*[(0, side - 1) for side in self._grid]))
        centre = self._index(tuple(side // 2 for side in self._grid))
        self._run_within(chain(corners, [centre]), done, _CORNERS_BUDGET)
        self._run_within(self._likely_blocks(), done, _LIKELY_BUDGET)

    def narrow(self, site: Site) -> None:
        """Looks for the lowest block with this event: by bisection, then along each axis."""
        block = self.events[site].block
        limit = self._spent + _NARROWING_BUDGET
        block = self._lowest(site, 0, 1, block, limit)
        for axis in (2, 1, 0):
            steps, stride = position_of(block, self._grid)[axis], self._stride(axis)
            block = self._lowest(site, block - steps * stride, stride, steps, limit)

    def _lowest(self, site: Site, first: int, stride: int, steps: int, limit: int) -> int:
        """Of the blocks first + n * stride, where n = `steps` is known to have the event."""
        low, middle = -1, 0
        while steps - low > 1 and self._spent < limit:
            if site in self._run(first + middle * stride):
                steps = middle
            else:
                low = middle
            middle = (low + steps) // 2
        return first + steps * stride

    def _run_within(self, blocks: Iterator[int], done: set[int], budget: int) -> None:
        limit = self._spent + budget - self._survey.instructions // self._blocks
        for block in blocks:
            if self._spent > limit or len(done) == self._blocks:
                return
            if block not in done:
                done.add(block)
                self._run(block)

    def _run(self, block: int) -> frozenset[Site]:
        """Each block finds memory as the launch does, so the search's order has no effect."""
        if block not in self._seen:
            probe = self._probe
            probe.restart()
            try:
                self._spent += probe.run(block).instructions + _BLOCK_COST
            except LimitExceeded:  # it may be waiting for a block that does not run here
                self._spent += _NARROWING_BUDGET
            self._seen[block] = frozenset(events_of(probe.profile))
            if self._seen[block]:
                self.events = events_of(probe.profile, known=self.events)
        return self._seen[block]

    def _stride(self, axis: int) -> int:
        return (1, self._grid[0], self._grid[0] * self._grid[1])[axis]

    def _index(self, position: tuple[int, ...]) -> int:
        return index_of(position, self._grid)

    def _likely_blocks(self) -> Iterator[int]:
        """In turn: the middles, those that the kernel's numbers name, and others by chance."""
        sides = [sorted({0, side // 2, side - 1}) for side in self._grid]
        middles = map(self._index, product(*sides))
        mixed = chain.from_iterable(zip_longest(self._named_blocks(), self._drawn_blocks()))
        return chain(middles, (block for block in mixed if block is not None))

    def _drawn_blocks(self) -> Iterator[int]:
        """Every other one lies on an edge."""
        axes = [axis for axis, side in enumerate(self._grid) if side > 1]
        for draw in count():
            position = list(map(self._chance.randrange, self._grid))
            if draw % 2 and len(axes) > 1:
                axis = self._chance.choice(axes)
                position[axis] = self._chance.choice((0, self._grid[axis] - 1))
            yield self._index(tuple(position))

    def _named_blocks(self) -> Iterator[int]:
        """Code that singles out a block or a thread has its index as a constant or argument."""
        launch = self._workload.launch
        leaves = [leaf for argument in launch.args or () for _, leaf, _ in layout(argument)[2]]
        given = [leaf.value for leaf in leaves if isinstance(leaf, Scalar)]
        constants = sorted((value for value, _ in self._workload.program.constants), reverse=True)
        for number in dict.fromkeys(chain(given, constants)):
            if isinstance(number, int) and number > 0:
                for axis, side in enumerate(self._grid):
                    for at in (number, number // launch.block[axis]):
                        if at < side:
                            yield at * self._stride(axis)
                if number < self._blocks:
                    yield number
