"""Computes what a program's launches store as they come, while the budget lasts."""

import math
from typing import Literal, NamedTuple

from warpsim.core._native import Contents, Event
from warpsim.gpu.budget import INSTRUCTIONS_PER_CHECK, BudgetSpentError
from warpsim.gpu.commands import Check, KernelLaunch, Transfer
from warpsim.gpu.execution import execute
from warpsim.gpu.measurements import Sightings, events_of
from warpsim.gpu.memory import Allocation
from warpsim.gpu.values import COST_OF_A_LAUNCH, TIMING_BUDGET, Store
from warpsim.kernels.slicing import Values

Compute = Literal["auto", "all", "none"]

# In warp instructions. The second is for all that only timing or the host's next step needs.
AUTO_BUDGET, _ON_DEMAND_BUDGET = 500_000_000, 3 * TIMING_BUDGET
# After one of these a GPU abandons the launch.
FATAL_EVENTS = (
    Event.UNMAPPED_ADDRESS,
    Event.MISALIGNED,
    Event.TRAP,
    Event.BAD_FREE,
    Event.UNKNOWN_DRIVER_CALL,
)
_MOST_REMEMBERED_LAUNCHES, _MOST_REMEMBERED_BYTES = 4096, 2 << 30


class Computed(NamedTuple):
    sightings: Sightings
    output: bytes  # of printf
    error_output: bytes  # of failed asserts
    unmodelled: frozenset[str]  # instructions that were executed, and whose results are unknown
    conditions: dict[int, int]  # of a graph, that it has set, by their handles


class _Remembered(NamedTuple):
    before: dict[Allocation, int]  # digests
    after: dict[Allocation, Contents]
    computed: Computed
    size_bytes: int


class ProgramValues:
    def __init__(self, store: Store, compute: Compute, check: Check) -> None:
        self.store, self._check = store, check
        self.budget = {"auto": AUTO_BUDGET, "all": math.inf, "none": 0}[compute]
        self._remembered: dict[KernelLaunch, _Remembered] = {}  # the latest last
        self._remembered_bytes = 0
        store.limit(_ON_DEMAND_BUDGET)

    def transfer(self, number: int, transfer: Transfer) -> None:
        assert transfer.target
        target = transfer.target.allocation
        sides = [transfer.source.allocation] if transfer.source else []
        sides += [target] if transfer.size_bytes < target.initial.size_bytes else []
        if len(self.store.at_hand(sides)) < len(set(sides)):
            return self.store.defer(number, transfer, 0)
        self.store.apply({number: transfer})
        self.store.computed([target])

    def launch(
        self, number: int, launch: KernelLaunch, instructions: float, *, steers: bool
    ) -> Computed | None:
        """None if it is left pending. It takes about so many warp instructions.

        One that `steers` the program's next work may also use the budget of pending values.
        """
        cost = instructions + COST_OF_A_LAUNCH
        if found := (
            self._recalled(launch)
            or (cost <= self.budget and self._executed(launch))
            or (steers and self._on_demand(launch, cost))
        ):
            for allocation, contents in found.after.items():
                self.store.put(allocation, contents, self.store.version(allocation).guess)
            return found.computed
        self.store.defer(number, launch, instructions)
        return None

    def _recalled(self, launch: KernelLaunch) -> _Remembered | None:
        """If it finds what it found last time, or that and what it then stored without reading."""
        if not (known := self._remembered.get(launch)):
            return None
        now = self.store.at_hand(known.before)
        reads = launch.needs(Values.STORED)
        for one, digest in known.before.items():
            is_rewritten = one in now and one in known.after and one not in reads
            if not (is_rewritten and now[one].digest == known.after[one].digest) and (
                one not in now or now[one].digest != digest
            ):
                return None
        return known

    def _on_demand(self, launch: KernelLaunch, cost: float) -> _Remembered | None:
        if cost > self.store.budget:
            return None
        self.store.computed([*launch.needs(Values.STORED), *launch.reads_and_writes[1]])
        own, self.budget = self.budget, 0
        found = self._executed(launch)
        self.store.spend(round(-self.budget))
        self.budget = own
        return found

    def _executed(self, launch: KernelLaunch) -> _Remembered | None:
        reads, writes = (
            launch.needs(Values.STORED),
            launch.among(launch.effects(Values.STORED).writes),
        )
        if any(self.store.version(one).guess for one in reads):
            return None
        if len(self.store.at_hand([*reads, *writes])) < len({*reads, *writes}):
            return None
        contents = self.store.at_hand(launch.allocations)
        self.budget -= COST_OF_A_LAUNCH
        try:
            memory, profile, executed = execute(
                launch, contents, self._paid, zeroes_memory=True, fatal=FATAL_EVENTS
            )
        except BudgetSpentError:
            return None
        code = launch.code(Values.STORED)
        self.budget -= executed.sum() % INSTRUCTIONS_PER_CHECK
        unmodelled = frozenset(code.program.code[at].name for at in code.uncomputed if executed[at])
        sightings = Sightings(launch, code, events_of(profile))
        after = {one: memory.contents(one.address) for one in writes}
        found = _Remembered(
            {one: contents[one].digest for one in {*reads, *writes}},
            after,
            Computed(sightings, memory.output, memory.error_output, unmodelled, memory.conditions),
            sum(
                min(one.size_bytes, 1 << 30)
                for key, one in after.items()
                if one is not contents[key]
            ),
        )
        self._remember(launch, found)
        return found

    def _remember(self, launch: KernelLaunch, found: _Remembered) -> None:
        self._forget(launch)
        self._remembered[launch] = found
        self._remembered_bytes += found.size_bytes
        while len(self._remembered) > _MOST_REMEMBERED_LAUNCHES or (
            self._remembered_bytes > _MOST_REMEMBERED_BYTES and len(self._remembered) > 1
        ):
            self._forget(next(iter(self._remembered)))

    def _forget(self, launch: KernelLaunch) -> None:
        if known := self._remembered.pop(launch, None):
            self._remembered_bytes -= known.size_bytes

    def _paid(self) -> None:
        """A launch may pass the budget by as much again, as its size was only an estimate."""
        self._check()
        self.budget -= INSTRUCTIONS_PER_CHECK
        if self.budget < -AUTO_BUDGET:
            raise BudgetSpentError
