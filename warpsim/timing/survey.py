"""Executes a sample of a grid's blocks with no timing, to learn how much work each part has.

The grid is cut into boxes, and a block drawn from each stands for it. A glance at the corners of a
box tells whether its blocks differ, and along which axis. The most doubtful box is halved first,
which finds the edge of an image or of a triangle by bisection.
"""

import heapq
import math
import random
import statistics
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from warpsim.core._native import Count, Event, Probe, Profile, Sighting
from warpsim.devices.device import WARP_SIZE
from warpsim.timing.boxes import Box, Position, index_of
from warpsim.timing.workload import Check, Workload

# Boxes are halved until there are many or the first budget is used. If the estimate of the grid's
# work is still in doubt, that goes on until there are the most or the second budget is used.
_MANY_BOXES, _FIRST_BUDGET_INSTRUCTIONS = 128, 150_000
_MOST_BOXES, _SECOND_BUDGET_INSTRUCTIONS = 4096, 8_000_000
# A rough survey needs more than one block, to see whether they read what others store.
_FEW_BOXES = 4
_TOLERATED_DOUBT = 0.015
_GLANCE_INSTRUCTIONS = 200_000
# A block that costs this much also stands for later ones that look the same at a glance.
_COSTLY_INSTRUCTIONS = 20_000

Events = dict[tuple[int, Event], Sighting]  # by instruction; each in the lowest block seen


class Sample(NamedTuple):
    """A block that was executed."""

    block: int
    instructions: int
    stands_for: int  # blocks of the grid

    @property
    def work(self) -> int:
        return self.instructions * self.stands_for


@dataclass(frozen=True, slots=True)
class Survey:
    samples: list[Sample]  # in the grid's order
    boxes: dict[Box, Sample]
    counts: NDArray[np.float64]  # by instruction and Count, for the whole grid
    events: Events
    skipped: NDArray[np.bool_]  # by instruction: whether it is in trips that were skipped

    @property
    def instructions(self) -> int:
        return sum(sample.work for sample in self.samples)

    @property
    def is_uneven(self) -> bool:
        return (
            max(one.instructions for one in self.samples) > 2 * typical(self.samples).instructions
        )

    def saw(self, event: Event) -> bool:
        return any(seen == event for _, seen in self.events)


def survey(workload: Workload, seed: int, check: Check, *, is_rough: bool = False) -> Survey:
    """A rough one does not look further where the grid seems uniform."""
    return _Surveyor(workload, seed, check, _FEW_BOXES if is_rough else _MANY_BOXES).survey()


def events_of(*profiles: Profile, known: Events | None = None) -> Events:
    events = dict(known or {})
    for profile in profiles:
        for pc, event, sighting in profile.events():
            if (pc, event) not in events or sighting.block < events[pc, event].block:
                events[pc, event] = sighting
    return events


def typical(samples: list[Sample]) -> Sample:
    """The one with the median size, where each counts by the work that it stands for."""
    ordered = sorted(samples, key=lambda sample: (sample.instructions, sample.work))
    totals = np.cumsum([float(sample.work) for sample in ordered])
    return ordered[int(np.searchsorted(totals, totals[-1] / 2))]


# Blocks of about one size that stand for about as many others are counted in one profile.
_Kind = tuple[int, int]


class _Executed(NamedTuple):
    block: int
    instructions: int
    kind: _Kind


class _Part(NamedTuple):
    """Sorts the most doubtful first, and then the largest."""

    negative_doubt: float
    negative_blocks: int
    inside: Position  # a block that was glanced at, beside the corners
    box: Box
    work: float  # as the glances have it


class _Surveyor:
    def __init__(self, workload: Workload, seed: int, check: Check, many_boxes: int) -> None:
        self._many_boxes = many_boxes
        self._warps = math.ceil(workload.launch.threads_per_block / WARP_SIZE)
        self._kernel, self._grid, self._check = workload.kernel, workload.launch.grid, check
        self._chance = random.Random(seed)
        self._glancer = Probe(self._kernel, check, skips_loops=True)
        self._glances: dict[Position, float] = {}
        self._probes: dict[_Kind, Probe] = {}
        self._costly: dict[float, _Executed] = {}  # by glance
        self._spent = 0

    def survey(self) -> Survey:
        # Drawn anew: the blocks that decided where to cut would be a biased sample.
        boxes = {part.box: self._execute(part.box) for part in self._parts()}
        blocks: Counter[_Executed] = Counter()
        for box, executed in boxes.items():
            blocks[executed] += box.blocks
        samples = {one: Sample(one.block, one.instructions, n) for one, n in blocks.items()}
        counts = []
        for kind, probe in self._probes.items():
            own = probe.profile.counts()
            work = sum(sample.work for one, sample in samples.items() if one.kind == kind)
            counts.append(own * (work / own[:, Count.EXECUTED].sum()))
        return Survey(
            sorted(samples.values()),
            {box: samples[executed] for box, executed in boxes.items()},
            np.sum(counts, axis=0),
            events_of(*(probe.profile for probe in self._probes.values())),
            np.any([probe.profile.scales()[:, 0] > 1 for probe in self._probes.values()], axis=0),
        )

    def _parts(self) -> list[_Part]:
        parts = [self._part(Box(*map(range, self._grid)), None)]
        work, variance = parts[0].work, parts[0].negative_doubt ** 2
        while parts[0].box.blocks > 1 and self._wants_more(len(parts), variance / work**2):
            whole = heapq.heappop(parts)
            halves = [self._part(box, whole) for box in whole.box.halves(self._axis(whole.box))]
            for half in halves:
                heapq.heappush(parts, half)
            work += sum(half.work for half in halves) - whole.work
            variance += sum(half.negative_doubt**2 for half in halves) - whole.negative_doubt**2
        return parts

    def _wants_more(self, boxes: int, relative_variance: float) -> bool:
        if boxes < self._many_boxes and self._spent < _FIRST_BUDGET_INSTRUCTIONS:
            return True
        can_go_on = boxes < _MOST_BOXES and self._spent < _SECOND_BUDGET_INSTRUCTIONS
        return can_go_on and relative_variance > _TOLERATED_DOUBT**2

    def _part(self, box: Box, whole: _Part | None) -> _Part:
        inside = whole.inside if whole and box.holds(whole.inside) else box.draw(self._chance)
        glances, blocks = list(map(self._glance, (inside, *box.corners()))), box.blocks
        doubt = (max(glances) - min(glances)) * blocks
        return _Part(-doubt, -blocks, inside, box, statistics.fmean(glances) * blocks)

    def _axis(self, box: Box) -> int:
        """The one along which the corners differ most. The last, if they do not."""

        def difference(axis: int) -> float:
            far = box[axis][-1]
            return sum(
                abs(self._glance(at) - self._glance((*at[:axis], far, *at[axis + 1 :])))
                for at in box.corners()
            )

        axes = [axis for axis in (2, 1, 0) if len(box[axis]) > 1]
        return max(axes, key=difference) if len(axes) > 1 else axes[0]

    def _glance(self, position: Position) -> float:
        if position not in self._glances:
            block = index_of(position, self._grid)
            trace = self._glancer.peek(block, _GLANCE_INSTRUCTIONS)
            if trace.instructions >= _GLANCE_INSTRUCTIONS:  # it was stopped, and tells nothing
                trace = self._glancer.run(block)
            # It also stands for a part of what executing the boxes' blocks will cost.
            self._spent += trace.instructions + min(
                _COSTLY_INSTRUCTIONS, trace.instructions * self._warps // 8
            )
            self._glances[position] = trace.work
        return self._glances[position]

    def _execute(self, box: Box) -> _Executed:
        position = box.draw(self._chance)
        glance = self._glance(position)
        if glance in self._costly:
            return self._costly[glance]
        block = index_of(position, self._grid)
        kind = round(math.log2(glance)), round(math.log2(box.blocks))
        if kind not in self._probes:
            self._probes[kind] = Probe(self._kernel, self._check, skips_loops=True)
        trace = self._probes[kind].run(block)
        executed = _Executed(block, round(trace.work), kind)
        if trace.instructions >= _COSTLY_INSTRUCTIONS:
            self._costly[glance] = executed
        return executed
