"""How much of each buffer a grid touches, and how much of that one block must fetch for itself.

A sampled block runs without the blocks around it, which on a GPU bring many of its sectors into
L2. Running a few blocks and their neighbours along each axis shows which sectors those are.
"""

import math
from collections import defaultdict
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from warpsim.core._native import LOCAL_REGION, REGION_BITS, SECTOR_BYTES, Count, Probe
from warpsim.timing.activity import Array
from warpsim.timing.survey import Sample, Survey, typical
from warpsim.timing.workload import Check, Workload

_MOST_BLOCKS, _BUDGET_INSTRUCTIONS = 8, 100_000
_SECTORS_PER_LINE = 4
# Skipped trips are taken to touch new sectors, so only blocks longer than this skip any.
_LONG_BLOCK_INSTRUCTIONS = 300_000

Sectors = NDArray[np.int64]  # in rising order


@dataclass(frozen=True, slots=True)
class BufferUse:
    footprint_bytes: float  # the cache lines that the whole grid touches
    fetch_share: float  # of the sectors new to a block, those that no other block left in L2
    is_written: bool


@dataclass(slots=True)
class _Tally:
    """One buffer, summed over some blocks."""

    sectors: float = 0
    not_in_l2: float = 0  # of those sectors
    own_sectors: float = 0  # each divided among the blocks that touch it
    own_lines: float = 0  # likewise
    is_written: bool = False


def buffer_uses(
    workload: Workload, survey: Survey, l2_bytes: int, check: Check
) -> dict[int, BufferUse]:
    """By region."""
    goes_to_l1 = [row.goes_to_l1 for row in workload.program.code]
    if not survey.counts[goes_to_l1, Count.EXECUTED].any():
        return {}
    samples = _chosen(survey)
    tallies: dict[int, _Tally] = defaultdict(_Tally)
    for sample in samples:
        _tally_block(workload, sample, l2_bytes, check, tallies)
    to_grid_bytes = SECTOR_BYTES * survey.instructions / sum(one.instructions for one in samples)
    streamed_bytes = to_grid_bytes * sum(tally.not_in_l2 for tally in tallies.values())
    uses = {}
    for region, tally in tallies.items():
        size_bytes = _size_bytes(workload, region, tally.sectors * to_grid_bytes)
        fetched_bytes = tally.not_in_l2 * to_grid_bytes
        if fetched_bytes > size_bytes:
            # The grid comes back to this buffer, as a gather does. What is still in L2 then depends
            # on how much of all buffers goes by during one pass over it.
            kept = min(1, l2_bytes / (streamed_bytes * size_bytes / fetched_bytes))
            fetched_bytes -= kept * (fetched_bytes - size_bytes)
        # A line counts only for the blocks at its ends, and a sample of narrow ones may have none.
        own_sectors = max(tally.own_sectors, tally.own_lines * _SECTORS_PER_LINE)
        uses[region] = BufferUse(
            footprint_bytes=min(size_bytes, own_sectors * to_grid_bytes),
            fetch_share=fetched_bytes / (tally.sectors * to_grid_bytes),
            is_written=tally.is_written,
        )
    return uses


def _chosen(survey: Survey) -> list[Sample]:
    middle = typical(survey.samples)
    count = min(_MOST_BLOCKS, _BUDGET_INSTRUCTIONS // middle.instructions)
    heavy = [one for one in survey.samples if 2 * one.instructions > middle.instructions]
    return heavy[:: math.ceil(len(heavy) / count)] if count > 1 else [middle]


def _size_bytes(workload: Workload, region: int, touched_bytes: float) -> float:
    if region == LOCAL_REGION:  # a block takes over the stack of the one before it
        return touched_bytes / max(1, workload.occupancy.waves or 1)
    place = workload.image.regions.get(region)
    if place is None or not place.buffer.bounded:
        return math.inf
    return max(place.buffer.size_bytes, SECTOR_BYTES)


def _tally_block(
    workload: Workload, sample: Sample, l2_bytes: int, check: Check, tallies: dict[int, _Tally]
) -> None:
    block, skips_loops = sample.block, sample.instructions > _LONG_BLOCK_INSTRUCTIONS
    sectors_of = partial(_sectors_of, Probe(workload.kernel, check, skips_loops))
    sectors, is_written, scales = sectors_of(block)
    firsts = _firsts(sectors // _SECTORS_PER_LINE)
    lines = sectors[firsts] // _SECTORS_PER_LINE
    own_lines, own_sectors, not_in_l2 = scales[firsts], scales.copy(), scales.copy()
    distance = 1
    for side in workload.launch.grid:
        if not (steps := _neighbour_steps(block // distance % side, side)):
            continue
        others = [_global(sectors_of(block + step * distance)[0]) for step in steps]
        # If L2 loses a sector by the neighbour's turn, only blocks that run together share a fetch.
        survives = distance * not_in_l2.sum() * SECTOR_BYTES <= l2_bytes
        together = (workload.occupancy.max_resident_blocks or 1) / distance
        not_in_l2 *= _own_shares(sectors, others, side if survives else min(side, max(1, together)))
        own_sectors *= _own_shares(sectors, others, side)
        own_lines *= _own_shares(lines, [other // _SECTORS_PER_LINE for other in others], side)
        distance *= side
    regions, line_regions = _regions_of(sectors), _regions_of(lines * _SECTORS_PER_LINE)
    for region in regions[_firsts(regions)].tolist():
        tally, inside = tallies[region], regions == region
        tally.sectors += float(scales[inside].sum())
        tally.not_in_l2 += float(not_in_l2[inside].sum())
        tally.own_sectors += float(own_sectors[inside].sum())
        tally.own_lines += float(own_lines[line_regions == region].sum())
        tally.is_written |= bool(is_written[inside].any())


def _neighbour_steps(position: int, side: int) -> list[int]:
    """One step each way, or two inwards from an edge."""
    return [step for step in (-1, 1, -2, 2) if 0 <= position + step < side][:2]


def _own_shares(items: Sectors, others: list[Sectors], sharers: float) -> Array:
    """What both neighbours touch is taken as common to `sharers` blocks; what one does, to two."""
    shares = [np.where(_are_among(items, other), 1 / sharers, 1.0) for other in others]
    mean: Array = np.add.reduce(shares) / len(shares)
    return mean


def _are_among(items: Sectors, others: Sectors) -> NDArray[np.bool_]:
    """As `np.isin`, which would sort both again."""
    if not len(others):
        return np.zeros(len(items), bool)
    found: NDArray[np.bool_] = others.take(others.searchsorted(items), mode="clip") == items
    return found


def _firsts(items: Sectors) -> NDArray[np.bool_]:
    """Where each value first stands."""
    firsts = np.ones(len(items), bool)
    firsts[1:] = items[1:] != items[:-1]
    return firsts


def _regions_of(sectors: Sectors) -> Sectors:
    return sectors * SECTOR_BYTES >> REGION_BITS


def _sectors_of(probe: Probe, block: int) -> tuple[Sectors, Sectors, Array]:
    """All that the block touches, whether it writes each, and how many each stands for."""
    probe.restart()
    rows = probe.run(block, traces=True).sectors()
    rows = rows[np.argsort(rows[:, 0])]
    sectors, is_written, first_instructions = (rows[:, column] for column in range(3))
    return sectors, is_written, probe.profile.scales()[first_instructions, 0]


def _global(sectors: Sectors) -> Sectors:
    return sectors.compress(_regions_of(sectors) != LOCAL_REGION)
