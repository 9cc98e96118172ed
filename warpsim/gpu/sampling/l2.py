"""What sampled launches find in L2 and leave there, from one to the next.

It is the real cache, of which only some sets are kept (Kessler et al., IEEE TC 1994). A launch
passes through them the lines that its census listed, or else sweeps the spans that it touches. So a
working set near L2's size hits in part, as it does with every block.
"""

import math
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from warpsim.core import _native
from warpsim.core._native import LINE_BYTES, LOCAL_REGION, REGION_BITS, Touch
from warpsim.core.tables import Machine
from warpsim.gpu.activity import Array
from warpsim.gpu.commands import KernelLaunch, Transfer
from warpsim.gpu.sampling.profile import GridProfile
from warpsim.gpu.sampling.sharing import SECTORS_PER_LINE, Span, set_step

# A span with fewer lines than this in a census's list is swept.
_FEWEST_LISTED = 16
# Shares are rounded to this, so that launches that meet much the same cache are timed once.
_STEP = 1 / 128
# An estimate of a footprint that comes within this factor of its span is taken to fill it.
_DENSE = 1.1
# Lines that no allocation has, for what a declared program sends to DRAM.
_STREAMED_LINES = range(2**62, 2**62 + 2**61)


class Residency(NamedTuple):
    missing: tuple[float, ...]  # by span: of the sectors that the launch touches first
    # The dirty sectors that leave L2 during the launch, over those that it touches first.
    written_back: float


class _Accesses(NamedTuple):
    """What a launch passes through the cache. Spans are given by their place among the grid's."""

    regions: list[int]  # the launch's own, by span
    swept: list[int]
    sweeps: list[_native.Sweep]
    uses: NDArray[np.uint64]  # the census's, of the other spans
    # For each of those: the first uses of its lines, and how many sectors they touch.
    firsts: dict[int, tuple[NDArray[np.intp], int]]
    lines_per_listed_line: float
    first_sectors: float


class SampledL2:
    def __init__(self, machine: Machine, *, is_flushed: bool) -> None:
        self._machine, self._set_step = machine, set_step(machine)
        self._tags = _native.Cache(machine.l2_bytes)
        self._streamed_lines = 0
        self._latest: WeakKeyDictionary[GridProfile, _Accesses] = WeakKeyDictionary()
        if is_flushed:
            self._tags.flush()

    def transfer(self, transfer: Transfer) -> float:
        """The cycles that L2 and DRAM need for it."""
        target, source = (one.address if one else 0 for one in (transfer.target, transfer.source))
        return self._tags.transfer(
            self._machine, target, source, transfer.size_bytes, self._set_step
        )

    def launch(self, launch: KernelLaunch, grid: GridProfile) -> Residency:
        """`grid` is the profile of that launch or of one like it."""
        regions = [_own_region(launch, grid, span) for span in grid.footprints.spans]
        accesses = self._latest.get(grid)
        if not (accesses and accesses.regions == regions and launch.compiled):
            accesses = self._latest[grid] = self._accesses(launch, grid, regions)
        traffic = self._tags.sweep(accesses.sweeps, self._set_step)
        missing = dict(zip(accesses.swept, traffic.missed_shares, strict=True))
        written_back = traffic.written_back_sectors
        if accesses.firsts:
            missed, sectors = self._tags.use(accesses.uses)
            for n, (firsts, touched) in accesses.firsts.items():
                missing[n] = np.take(missed, firsts).sum() / touched
            written_back += sectors * accesses.lines_per_listed_line
        return Residency(
            tuple(_rounded(missing[n]) for n in range(len(regions))),
            _rounded(written_back / max(accesses.first_sectors, 1)),
        )

    def _accesses(self, launch: KernelLaunch, grid: GridProfile, own: list[int]) -> _Accesses:
        spans, uses = grid.footprints.spans, grid.footprints.lines
        totals = np.tensordot(grid.kinds.blocks, grid.footprints.touches, 1)
        regions = uses[:, 0] // (2**REGION_BITS // LINE_BYTES)
        listed = [
            n
            for n, span in enumerate(spans)
            if own[n] == span.region and np.count_nonzero(regions == span.region) >= _FEWEST_LISTED
        ]
        swept = [n for n in range(len(spans)) if n not in listed]
        sweeps = [self._sweep(launch, grid, spans[n], totals[n]) for n in swept]
        if not (is_used := np.isin(regions, [spans[n].region for n in listed])).all():
            uses, regions = uses[is_used], regions[is_used]
        every = np.unique(uses[:, 0], return_index=True)[1]
        by_span = {n: every[regions[every] == spans[n].region] for n in listed}
        return _Accesses(
            own,
            swept,
            sweeps,
            uses,
            {n: (at, int(np.bitwise_count(uses[at, 1]).sum())) for n, at in by_span.items()},
            totals[listed, Touch.FIRST_LINES].sum() / max(len(every), 1),
            totals[:, Touch.FIRST].sum(),
        )

    def _sweep(
        self, launch: KernelLaunch, grid: GridProfile, span: Span, totals: Array
    ) -> _native.Sweep:
        """Of a span that it touches in part, it takes as many lines from the start."""
        lines = math.ceil(min(totals[Touch.FIRST_LINES], len(_STREAMED_LINES)))
        if not launch.compiled:
            first = _STREAMED_LINES[self._streamed_lines % len(_STREAMED_LINES)]
            self._streamed_lines += lines
            return _native.Sweep(first, lines, False, 0)
        first = _native.region_base(_own_region(launch, grid, span)) // LINE_BYTES
        if span.region != LOCAL_REGION:
            first += span.first_line
            lines = span.lines if span.lines < _DENSE * lines else lines
        written = round(totals[Touch.FIRST_WRITTEN] / max(lines, 1))
        return _native.Sweep(first, lines, span.descends, (1 << min(SECTORS_PER_LINE, written)) - 1)


def tags_for(grid: GridProfile, residency: Residency, machine: Machine) -> _native.Cache | None:
    """A whole L2 in which the grid finds about that. None if its lines lie too far apart."""
    tags, sweeps = _native.Cache(machine.l2_bytes), []
    if residency.written_back > 1 / 2:
        tags.flush()
    for span, missing in zip(grid.footprints.spans, residency.missing, strict=True):
        if span.region != LOCAL_REGION and (lines := round(span.lines * (1 - missing))):
            end = _native.region_base(span.region) // LINE_BYTES + span.first_line + span.lines
            sweeps.append((end - lines, lines))
    if sum(lines for _, lines in sweeps) * LINE_BYTES > machine.l2_bytes:
        return None
    tags.sweep([_native.Sweep(first, lines, False, 0) for first, lines in sweeps], 1)
    return tags


def _own_region(launch: KernelLaunch, grid: GridProfile, span: Span) -> int:
    if span.region == LOCAL_REGION:
        return LOCAL_REGION
    return launch.allocations[grid.launch.places[span.region]].region


def _rounded(share: float) -> float:
    return round(float(share) / _STEP) * _STEP
