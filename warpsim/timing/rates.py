"""Times each kind of block on one SM, for the block scheduler to scale up to the grid.

L2 and DRAM have no bandwidth limit here. The scheduler applies those across all SMs.
"""

import math
import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import cycle, islice
from operator import add

from warpsim.core import _native
from warpsim.core._native import LOCAL_REGION, Count, Op, Policy, Special, Use
from warpsim.core.tables import Machine
from warpsim.schedule import BlockClass, BlockRates, Stratum
from warpsim.timing.activity import Activity
from warpsim.timing.boxes import in_launch_order
from warpsim.timing.residency import DramShares
from warpsim.timing.survey import Events, Sample, Survey, events_of, typical
from warpsim.timing.workload import Check, Workload

# Blocks are of one class while their work is within this factor. The last class takes the rest.
_CLASS_RATIO, _MOST_CLASSES = 4, 4
# Blocks whose work is within this factor of the typical one's are timed in its place.
_ALIKE_RATIO = 1.25
# A steady rate needs a wave to fill the pipes, one to measure, and one to keep the SM full.
_FEWEST_STEADY_WAVES, _MOST_STEADY_WAVES = 3, 24
_BUDGET_INSTRUCTIONS = 200_000
# Where a wave is longer than this, two are enough, and they skip the settled trips of loops.
_LONG_WAVE_INSTRUCTIONS, _SETTLING_TRIPS = 500_000, 6
# With more waves than this, the last one's time need not be measured for itself.
_MOST_WAVES_WITH_A_TAIL = 8


@dataclass(frozen=True, slots=True)
class Rates:
    blocks: BlockRates
    activity: Activity  # of the whole grid, with its SMs as full as they get
    block_cycles: float  # the slot time that goes with that activity
    events: Events


@dataclass(frozen=True, slots=True)
class _Timed:
    cycles: float  # for which a block holds its slot
    instructions: float  # of such a block, as the survey counts them
    run: _native.Workload
    filled_share: float = 1  # of those cycles, the share that the run's stalls cover


@dataclass(frozen=True)
class RateMeter:
    workload: Workload
    survey: Survey
    machine: Machine
    shares: Sequence[DramShares]
    footprint_bytes: float
    atomic_cycles: float  # for the whole grid
    shares_sms: bool  # whether other launches may fill the room that its grid leaves
    check: Check

    def measure(self) -> Rates:
        groups = _classes(self.survey.samples)
        classes, activities, runs, block_cycles = [], [], [], 0.0
        weighted: dict[Sample, tuple[int, float]] = {}
        for number, samples in enumerate(groups):
            kind, full = self._block_class(samples, is_only=len(groups) == 1)
            classes.append(kind)
            weighted |= {one: (number, one.instructions / full.instructions) for one in samples}
            weight = sum(sample.work for sample in samples) / full.instructions
            own = Activity.per_block(full.run, self.workload).stretched(1 / full.filled_share)
            activities.append(own * weight)
            block_cycles += full.cycles * weight
            runs.append(full.run.profile)
        events = events_of(*runs, known=self.survey.events)
        ordered = in_launch_order({box: weighted[one] for box, one in self.survey.boxes.items()})
        strata = [Stratum(end_block, *kind) for end_block, kind in ordered]
        activity = reduce(add, activities)
        strata = self._with_ramp(strata, activity, block_cycles)
        return Rates(BlockRates(classes, strata), activity, block_cycles, events)

    def _with_ramp(
        self, strata: list[Stratum], activity: Activity, block_cycles: float
    ) -> list[Stratum]:
        """L2 and DRAM stand idle until the first requests come, and while the last return.

        The scheduler's flow has no such gap, so where they set the time the first wave is longer.
        """
        machine, blocks = self.machine, self.workload.launch.block_count
        wave = min(blocks, self.workload.occupancy.blocks_per_sm * machine.sm_count)
        busy_cycles = max(
            activity.l2_bytes / machine.l2_bytes_per_cycle,
            activity.dram_bytes / machine.dram_bytes_per_cycle,
            self.atomic_cycles,
        )
        if self.shares_sms or self.workload.thinning or busy_cycles <= block_cycles / wave:
            return strata
        trip_cycles = (
            machine.dram_latency_cycles if activity.dram_bytes else machine.l2_latency_cycles
        )
        growth = 1 + (machine.block_start_cycles + trip_cycles) / (busy_cycles * wave / blocks)
        at = next(n for n, stratum in enumerate(strata) if stratum.end_block >= wave)
        first = [*strata[:at], replace(strata[at], end_block=wave)]
        rest = [stratum for stratum in strata[at:] if stratum.end_block > wave]
        return [replace(stratum, weight=stratum.weight * growth) for stratum in first] + rest

    @property
    def _blocks_per_sm(self) -> int:
        return -(-self.workload.launch.block_count // self.machine.sm_count)

    def _block_class(self, samples: list[Sample], *, is_only: bool) -> tuple[BlockClass, _Timed]:
        capacity = self.workload.occupancy.blocks_per_sm
        most = min(capacity, self._blocks_per_sm)
        waves, tail = divmod(self._blocks_per_sm, most)
        counts = {1, most, capacity if self.shares_sms else most}
        if tail and waves < _MOST_WAVES_WITH_A_TAIL:
            counts.add(tail)
        timed = {
            n: self._time(samples, n, is_only, n == most and waves > 1) for n in sorted(counts)
        }
        if self.shares_sms and (knee := self._knee(timed[1])) < capacity and knee not in timed:
            timed = dict(sorted({**timed, knee: self._time(samples, knee, is_only, False)}.items()))
        full = timed[most]
        activity = Activity.per_block(full.run, self.workload)
        kind = BlockClass(
            resident=tuple(timed),
            cycles=tuple(
                one.cycles * full.instructions / one.instructions for one in timed.values()
            ),
            sm_busy_cycles=tuple(activity.sm_busy_cycles(self.machine).values()),
            l2_bytes=activity.l2_bytes,
            dram_bytes=activity.dram_bytes,
            atomic_cycles=self.atomic_cycles * full.instructions / self.survey.instructions,
        )
        return kind, full

    def _knee(self, alone: _Timed) -> int:
        """The blocks that saturate an SM. Up to there, more of them hardly slow each other."""
        busiest = max(
            Activity.per_block(alone.run, self.workload).sm_busy_cycles(self.machine).values()
        )
        return max(1, round(alone.cycles / busiest))

    def _time(
        self, samples: list[Sample], resident: int, is_only: bool, is_refilled: bool
    ) -> _Timed:
        middle = typical(samples)
        wave_instructions = resident * middle.instructions
        # Stacks that overflow L2 do so only by coming back to them.
        spills_far = self.shares[LOCAL_REGION].read > 0
        is_long = wave_instructions > _LONG_WAVE_INSTRUCTIONS * (4 if spills_far else 1)
        waves = 1
        if is_refilled:
            affordable = _BUDGET_INSTRUCTIONS // wave_instructions
            waves = 2 if is_long else max(_FEWEST_STEADY_WAVES, min(_MOST_STEADY_WAVES, affordable))
        blocks = self._blocks_like(middle, samples, is_only, resident * waves)
        run = _native.Workload(self.workload.kernel, self.workload.l1_bytes, self.shares)
        if is_long:
            occupancy = self.workload.occupancy
            warps = resident * occupancy.warps_per_sm // occupancy.blocks_per_sm
            run.skip_loops(_SETTLING_TRIPS, _BUDGET_INSTRUCTIONS // warps)
        gpu = _native.Gpu(self._one_sm(resident), [run], self.check, isolates_blocks=True)
        finishes = gpu.run_on_one_sm(blocks, resident)

        # An SM fills and drains once. A last wave that is not full is timed with that cost.
        cycles = _steady_cycles(finishes, resident)
        if self._blocks_per_sm % resident == 0:
            cycles += max(0, finishes[-1].cycle - waves * cycles) * resident / self._blocks_per_sm
        # With no wave behind them, the last blocks leave their slots empty.
        left_cycles = sum(finishes[-1].cycle - one.cycle for one in finishes[-resident:]) / resident
        filled_share = (finishes[-1].cycle - left_cycles) / waves / cycles if is_refilled else 1
        skipped_cycles = run.usage()[:, Use.ELAPSED_CYCLES] @ (1 - 1 / run.profile.scales()[:, 0])
        cycles *= 1 + float(skipped_cycles) / finishes[-1].cycle
        executed = float(run.profile.counts()[:, Count.EXECUTED].sum()) / len(blocks)
        instructions = middle.instructions if self._reads_clock else executed
        return _Timed(cycles, instructions, run, filled_share)

    def _blocks_like(
        self, middle: Sample, samples: list[Sample], is_only: bool, count: int
    ) -> list[int]:
        alike = [
            sample.block
            for sample in samples
            if 1 / _ALIKE_RATIO <= sample.instructions / middle.instructions <= _ALIKE_RATIO
        ]
        if is_only and len(alike) == len(samples):
            return self._blocks_of_one_sm(middle.block, count)
        return list(islice(cycle(alike), count))

    def _blocks_of_one_sm(self, first: int, count: int) -> list[int]:
        """Which blocks meet on an SM decides what they share in L1.

        The first wave is dealt out in turn. Later, an SM gets one block of each round by chance.
        """
        sms, chance = self.machine.sm_count, random.Random(first)
        spread = sms if self._blocks_per_sm > self.workload.occupancy.blocks_per_sm else 1
        blocks = (first + n * sms + chance.randrange(spread) for n in range(count))
        return [block % self.workload.launch.block_count for block in blocks]

    def _one_sm(self, resident: int) -> Machine:
        machine = self.machine
        fits = self.footprint_bytes <= machine.l2_bytes
        sharers = min(machine.sm_count, self.workload.launch.block_count)
        return replace(
            machine,
            sm_count=1,
            l2_bytes=machine.l2_bytes if fits else -(-machine.l2_bytes // sharers),
            l2_bytes_per_cycle=math.inf,
            dram_bytes_per_cycle=self._dram_bytes_per_cycle(resident),
            dram_share_bytes_per_cycle=machine.dram_bytes_per_cycle / sharers,
        )

    def _dram_bytes_per_cycle(self, resident: int) -> float:
        """Unlimited, except that under round robin a full SM gets only its share.

        That policy keeps warps in step, all loading and then all computing, unless DRAM's queue
        spreads them out.
        """
        machine = self.machine
        is_full = resident == min(self.workload.occupancy.blocks_per_sm, self._blocks_per_sm)
        if machine.policy != Policy.ROUND_ROBIN or not is_full:
            return math.inf
        sharers = min(machine.sm_count, self.workload.launch.block_count)
        return machine.dram_bytes_per_cycle / sharers

    @cached_property
    def _reads_clock(self) -> bool:
        """Such a kernel may spin for a time, and so do other work when timed than surveyed."""
        program = self.workload.program
        return any(op.modes[0] == Special.CLOCK for _, op in program.find(Op.SPECIAL))


def _steady_cycles(finishes: Sequence[_native.Milestone], resident: int) -> float:
    """For how long a block holds its slot. Of several waves, only while the SM is kept full."""
    waves = len(finishes) // resident
    if waves > 1:
        first, last = (0, resident) if waves == 2 else (resident - 1, -resident - 1)
        start, end = finishes[first], finishes[last]
        if end.issued > start.issued:
            # Blocks finish in bursts, so progress is counted in instructions.
            blocks = len(finishes) * (end.issued - start.issued) / finishes[-1].issued
            return resident * (end.cycle - start.cycle) / blocks
    return finishes[-1].cycle / waves


def _classes(samples: list[Sample]) -> list[list[Sample]]:
    largest = max(sample.instructions for sample in samples)
    groups = defaultdict(list)
    for sample in samples:
        rank = int(math.log(largest / sample.instructions, _CLASS_RATIO))
        groups[min(rank, _MOST_CLASSES - 1)].append(sample)
    return list(groups.values())
