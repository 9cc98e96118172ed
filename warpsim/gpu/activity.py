"""What a launch's blocks did, summed over its whole grid."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np
from numpy.typing import NDArray

from warpsim.core import _native
from warpsim.core._native import FMAS_PER_INSTRUCTION, SECTOR_BYTES, Pipe, Stall, Use
from warpsim.core.tables import Machine, Program

Array = NDArray[np.float64]
STALLED: list[Stall] = [stall for stall in Stall if stall != Stall.SELECTED]


@dataclass(frozen=True, slots=True)
class Activity:
    stall_cycles: Array  # by instruction and Stall
    pipe_cycles: Array  # by Pipe, summed over the schedulers
    instructions: float
    in_flight_cycles: float
    l2_read_sectors: float
    l2_write_sectors: float
    l2_write_slots: float  # those, in the time that L2 takes to read a sector
    dram_read_bytes: float
    dram_write_bytes: float
    dram_activation_bytes: float  # that DRAM could move while it opens rows for single lines
    atomic_cycles: float  # in which L2 has an atomic pass or a queued write to make

    @classmethod
    def per_block(cls, run: _native.KernelRun, program: Program) -> "Activity":
        usage, stall_cycles = run.usage(), run.stall_cycles()
        totals = usage.sum(axis=0).tolist()
        total = cls(
            stall_cycles,
            np.bincount(
                [row.pipe for row in program.code], usage[:, Use.PIPE_CYCLES], len(Pipe)
            ).astype(np.float64),
            float(stall_cycles[:, Stall.SELECTED].sum()),
            totals[Use.IN_FLIGHT_CYCLES],
            totals[Use.SECTORS_FROM_L2],
            totals[Use.SECTORS_TO_L2],
            totals[Use.WRITE_SLOTS],
            totals[Use.DRAM_READ_BYTES],
            totals[Use.DRAM_WRITE_BYTES],
            max(0, totals[Use.DRAM_ACTIVATION_BYTES]),
            totals[Use.ATOMIC_CYCLES],
        )
        return total * (1 / run.finished_blocks)

    def __mul__(self, factor: float) -> "Activity":
        return Activity(*(getattr(self, field.name) * factor for field in fields(self)))

    def __add__(self, other: "Activity") -> "Activity":
        return Activity(*(getattr(self, f.name) + getattr(other, f.name) for f in fields(self)))

    def with_longer_stalls(self, factor: float, reasons: Sequence[Stall] = STALLED) -> "Activity":
        """Its warps are resident for `factor` times as long, by waiting more for these reasons."""
        stalls = self.stall_cycles.copy()
        if total := stalls[:, reasons].sum():
            stalls[:, reasons] *= max(0, 1 + (factor - 1) * stalls.sum() / total)
        return replace(self, stall_cycles=stalls)

    def cost_of_values(self, program: Program) -> float:
        """In warp instructions, of which a tensor-core product counts as many."""
        fmas = self.stall_cycles[:, Stall.SELECTED] @ [row.product_fmas for row in program.code]
        return self.instructions + float(fmas) / FMAS_PER_INSTRUCTION

    @property
    def l2_bytes(self) -> float:
        """As many as L2 could read in the time that it is busy."""
        return (self.l2_read_sectors + self.l2_write_slots) * SECTOR_BYTES

    @property
    def dram_bytes(self) -> float:
        return self.dram_read_bytes + self.dram_write_bytes

    @property
    def dram_busy_bytes(self) -> float:
        """As many as DRAM could stream in the time that it is busy."""
        return self.dram_bytes + self.dram_activation_bytes

    def sm_busy_cycles(self, machine: Machine) -> dict[str, float]:
        """For each resource of an SM, the cycles that one SM would need to serve all of it."""
        busy = {"issue": self.instructions / machine.issue_slots_per_cycle}
        for pipe in Pipe:
            if pipe != Pipe.NONE:
                busy[pipe.name.lower()] = sm_cycles(machine, pipe, float(self.pipe_cycles[pipe]))
        reading = self.l2_read_sectors / machine.sm_bytes_per_cycle
        writing = self.l2_write_slots * machine.l2_write_share / machine.sm_write_bytes_per_cycle
        return busy | {"l2_link": max(reading, writing) * SECTOR_BYTES}


def sm_cycles(machine: Machine, pipe: Pipe, pipe_cycles: float) -> float:
    """For how long an SM is busy with those cycles of a pipe, summed over its schedulers."""
    is_one_unit = pipe == Pipe.LSU or machine.pipes[pipe].shared_by_schedulers
    return pipe_cycles if is_one_unit else pipe_cycles / machine.schedulers
