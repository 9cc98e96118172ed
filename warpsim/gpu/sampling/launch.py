"""A profiled grid together with what it finds in L2: all that timing a sample of it needs."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from warpsim.core import _native
from warpsim.core._native import LINE_BYTES, LOCAL_REGION, SECTOR_BYTES, Demand, Touch
from warpsim.core.tables import Machine
from warpsim.gpu.activity import Array
from warpsim.gpu.sampling.l2 import Residency
from warpsim.gpu.sampling.profile import GridProfile


class DramShares(NamedTuple):
    """The core's, which says what each means, in a form that can be compared."""

    read: float
    write: float
    evicted: float = 0
    in_flight: float = 0
    apart: float = 0
    line_sectors: float = 1


Shares = Mapping[int, DramShares]  # by region


@dataclass(frozen=True)
class SampledLaunch:
    grid: GridProfile
    residency: Residency
    machine: Machine

    @cached_property
    def _traffic(self) -> tuple[Array, Array, float]:
        """Sectors by kind and span that miss, and that are written back. Then `evicted`."""
        touches, blocks = self.grid.footprints.touches, self.grid.kinds.blocks
        first, refetched = touches[..., Touch.FIRST], touches[..., Touch.REFETCHED]
        missed = first * np.array(self.residency.missing) + refetched
        total = self.residency.written_back * (blocks @ first).sum()
        own = (blocks @ touches[..., Touch.FIRST_WRITTEN]).sum()
        # What is written again after L2 has lost it goes to DRAM again.
        again = refetched * touches[..., Touch.WRITTEN] / np.maximum(touches[..., Touch.ALL], 1e-30)
        written = touches[..., Touch.FIRST_WRITTEN] * min(1, total / max(own, 1)) + again
        return missed, written, max(0, total - own) / max((blocks @ missed).sum(), 1)

    @cached_property
    def _fetched(self) -> Array:
        """Sectors by kind and span. A write that misses fetches nothing."""
        touches = np.moveaxis(self.grid.footprints.touches, -1, 0)
        first = np.maximum(0, touches[Touch.FIRST] - touches[Touch.FIRST_UNREAD])
        later_stores = touches[Touch.UNREAD] - touches[Touch.FIRST_UNREAD]
        later = np.maximum(touches[Touch.ALL] - touches[Touch.FIRST], 1e-30)
        again = touches[Touch.REFETCHED] * np.clip(1 - later_stores / later, 0, 1)
        fetched: Array = first * np.array(self.residency.missing) + again
        return fetched

    @cached_property
    def fetched_sectors(self) -> Array:
        """By kind."""
        fetched: Array = self._fetched.sum(axis=1)
        return fetched

    @cached_property
    def demands(self) -> Array:
        """By kind and Demand, with DRAM's for this state of L2."""
        (missed, written, evicted), machine = self._traffic, self.machine
        sectors = self.fetched_sectors + (missed * evicted + written).sum(axis=1)
        demands = self.grid.kinds.demands.copy()
        share_bytes_per_cycle = machine.dram_bytes_per_cycle / machine.sm_count
        demands[:, Demand.DRAM] = sectors * SECTOR_BYTES / share_bytes_per_cycle
        return demands

    @cached_property
    def shares(self) -> Shares:
        return self.shares_of(self.grid.kinds.blocks)

    def shares_of(self, blocks: Array) -> Shares:
        """For a sample that stands for so many blocks of each kind."""
        missed, written, evicted = self._traffic
        footprints = self.grid.footprints
        touches = np.tensordot(blocks, footprints.touches, 1)
        fetched = blocks @ self._fetched
        read = np.maximum(touches[:, Touch.ALL] - touches[:, Touch.UNREAD], 1e-30)
        stored = np.maximum(touches[:, Touch.WRITTEN], 1e-30)
        # A store that misses evicts a line too.
        evictions = evicted * (blocks @ missed - fetched) / np.maximum(stored, 1)
        writes = np.minimum(1, blocks @ written / stored) + evictions
        asked = (
            touches[:, Touch.FIRST] - touches[:, Touch.FIRST_UNREAD] + touches[:, Touch.REFETCHED]
        )
        waits = np.minimum(
            1, fetched / read * touches[:, Touch.IN_FLIGHT] / np.maximum(asked, 1e-30)
        )
        # What is only stored is found in L2 afterwards, unless a loop pushes it out.
        reads = np.where(read > 1, fetched / read, blocks @ missed / np.maximum(stored, 1))
        apart = np.clip(touches[:, Touch.APART] / np.maximum(touches[:, Touch.ALL], 1e-30), 0, 1)
        filled = touches[:, Touch.FIRST_WRITTEN] / np.maximum(touches[:, Touch.FIRST_LINES], 1)
        shares = {
            span.region: DramShares(
                read=min(1, reads[n]),
                write=writes[n],
                evicted=evicted,
                in_flight=waits[n],
                apart=apart[n],
                line_sectors=max(1, filled[n]),
            )
            for n, span in enumerate(footprints.spans)
        }
        spilled = float(self.spills_past_l2)
        return shares | {LOCAL_REGION: DramShares(read=spilled, write=spilled)}

    @cached_property
    def spills_past_l2(self) -> bool:
        footprints = self.grid.footprints
        is_local = [span.region == LOCAL_REGION for span in footprints.spans]
        lines = self.grid.kinds.blocks @ footprints.touches[:, is_local, Touch.FIRST_LINES]
        return bool(lines.sum() * LINE_BYTES > self.machine.l2_bytes)

    @cached_property
    def footprint_bytes(self) -> float:
        lines = self.grid.kinds.blocks @ self.grid.footprints.touches[..., Touch.FIRST_LINES]
        return float(lines.sum()) * LINE_BYTES

    def kernel_run(self, shares: Shares) -> _native.KernelRun:
        run = _native.KernelRun(self.grid.kernel, self.grid.memory)
        run.dram_shares = [
            (region, _native.DramShares(**own._asdict())) for region, own in shares.items()
        ]
        return run
