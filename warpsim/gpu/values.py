"""What the allocations hold after each command. A value is never stale.

A launch leaves all that it may have written *pending*. When such bytes are needed, their producers
are executed in full with no timing, each on the contents that it started with. Past a budget, the
bytes are unknown and say why.
"""

import statistics
from collections.abc import Generator, Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from warpsim.core import _native
from warpsim.core._native import Contents, Demand, Event, Op, Special
from warpsim.core.tables import Machine
from warpsim.gpu.budget import BudgetSpentError, within
from warpsim.gpu.commands import Check, Command, KernelLaunch, Transfer
from warpsim.gpu.execution import Executed, execute
from warpsim.gpu.memory import Allocation
from warpsim.kernels.slicing import Values
from warpsim.spec import TYPES

# In warp instructions. Timing may spend the first on the values that it needs. Floats that come
# from synthetic data are a guess however they are found, and get only the second.
TIMING_BUDGET, SYNTHETIC_BUDGET, OUTPUT_BUDGET = 50_000_000, 2_000_000, 1_000_000_000
COST_OF_A_LAUNCH = 5000
_MOST_STORED_BYTES = 1 << 30
_GUESSES = {
    Event.UNKNOWN_BRANCH: "a branch on a value that is not known",
    Event.SYNTHETIC_BRANCH: "a branch on data that the job does not give",
    Event.UNKNOWN_ADDRESS: "an address that is not known",
    Event.SYNTHETIC_ADDRESS: "an address from data that the job does not give",
    Event.UNKNOWN_ASYNCHRONOUS: "a bulk copy whose operands are not known",
    Event.BARRIER_DEADLOCK: "a barrier that does not open",
    Event.UNKNOWN_DRIVER_CALL: "a call into the driver that is not modelled",
    Event.UNKNOWN_TEXTURE: "a texture that the job does not give",
    Event.BARRIER_DIVERGENCE: "a barrier that only some lanes of a warp reach",
    Event.WARP_DEADLOCK: "lanes that wait for each other for ever",
    Event.TRAP: "a trap, which aborts it",
    Event.OUT_OF_BOUNDS: "an access out of bounds",
    Event.MISALIGNED: "a misaligned access",
}


@dataclass(eq=False, slots=True)
class Version:
    """An allocation between two writes. It is pending while it has no contents."""

    contents: Contents | None
    producer: "_Producer | None" = None
    is_synthetic: bool = False  # it may come from data that the job does not give
    guess: str | None = None  # why its contents may not be those that a GPU would have
    cost: float = 0  # of computing it while it is pending, in warp instructions, if that is known


class Guess(NamedTuple):
    name: str  # of an allocation
    cause: str
    is_tainted: bool  # all of it is, so that the executor notes any use


def guesses_among(versions: Mapping[Allocation, Version]) -> tuple[Guess, ...]:
    return tuple(
        Guess(one.name, version.guess, not version.contents or version.contents.is_undefined)
        for one, version in versions.items()
        if version.guess
    )


@dataclass(eq=False, slots=True)
class _Producer:
    number: int  # of its command
    command: KernelLaunch | Transfer
    inputs: dict[Allocation, Version]
    outputs: dict[Allocation, Version] = field(default_factory=dict)


# Yields the versions that it cannot go on without.
_Work = Generator[Version, None, None]


class Store:
    def __init__(self, machine: Machine, check: Check) -> None:
        self._machine, self._check = machine, check
        self._versions: dict[Allocation, Version] = {}
        self._forgotten: dict[Allocation, Contents] = {}
        # Commands whose effects nothing has asked for yet, and how often they run.
        self._log: list[tuple[Mapping[int, Command], int]] = []
        self._stated_budget = self._budget = self._synthetic_budget = OUTPUT_BUDGET

    def apply(self, commands: Mapping[int, Command], times: int = 1) -> None:
        """`commands` are by their numbers, in order."""
        self._log.append((commands, times))

    def for_timing(self) -> "Store":
        """One that goes on from here by itself, within the budgets of timing."""
        fork = Store(self._machine, self._check)
        self._catch_up()
        fork._versions = dict(self._versions)
        fork._stated_budget = fork._budget = TIMING_BUDGET
        fork._synthetic_budget = SYNTHETIC_BUDGET
        return fork

    def limit(self, budget: int) -> None:
        """From now on, pending contents get so many warp instructions."""
        self._stated_budget = self._budget = budget

    @property
    def budget(self) -> int:
        return self._budget

    def spend(self, instructions: int) -> None:
        self._budget -= instructions

    def put(self, allocation: Allocation, contents: Contents, guess: str | None = None) -> None:
        self._catch_up()
        self._versions[allocation] = Version(contents, guess=guess)

    def drop(self, allocation: Allocation) -> None:
        self._catch_up()
        self._versions.pop(allocation, None)
        self._forgotten.pop(allocation, None)

    def defer(self, number: int, command: Command, instructions: float) -> None:
        """As `apply`, but what the budget cannot reach is unknown at once, and keeps no inputs."""
        self._catch_up()
        if not (producer := self._record(number, command)):
            return
        pending = (one.cost for one in producer.inputs.values() if one.producer)
        cost = instructions + COST_OF_A_LAUNCH + max(pending, default=0)
        if cost > self._budget:
            self._give_up(producer, is_cheap=False)
        for version in producer.outputs.values():
            version.cost, version.producer = cost, None if version.contents else producer

    def at_hand(self, allocations: Iterable[Allocation]) -> dict[Allocation, Contents]:
        """Of those that are not pending."""
        return _contents({one: self.version(one) for one in allocations})

    def computed(self, allocations: Iterable[Allocation]) -> dict[Allocation, Version]:
        """Their present versions, none of them pending."""
        versions = {one: self.version(one) for one in allocations}
        stack: list[_Work] = [(version for version in versions.values())]
        while stack:
            if (version := next(stack[-1], None)) is None:
                stack.pop()
            elif version.producer:
                stack.append(self._produce(version.producer))
        return versions

    def _catch_up(self) -> None:
        log, self._log = self._log, []
        for commands, times in log:
            for _ in range(times):
                for number, command in commands.items():
                    self._check()
                    self._record(number, command)

    def version(self, allocation: Allocation) -> Version:
        if self._log:
            self._catch_up()
        if (found := self._versions.get(allocation)) is None:
            initial = allocation.initial
            found = self._versions[allocation] = Version(initial, is_synthetic=initial.is_undefined)
        return found

    def _record(self, number: int, command: Command) -> _Producer | None:
        if isinstance(command, KernelLaunch):
            reads, writes = command.reads_and_writes
            is_synthetic = False
        elif isinstance(command, Transfer) and command.target:
            reads = [command.source.allocation] if command.source else []
            writes = [command.target.allocation]
            is_synthetic = bool(command.host_source and command.host_source.is_undefined)
        else:
            return None
        producer = _Producer(number, command, {one: self.version(one) for one in reads + writes})
        is_synthetic |= any(producer.inputs[one].is_synthetic for one in reads)
        for one in writes:
            self._versions[one] = producer.outputs[one] = Version(None, producer, is_synthetic)
        return producer

    def _produce(self, producer: _Producer) -> _Work:
        if isinstance(producer.command, Transfer):
            yield from _transfer(producer, producer.command)
        else:
            yield from self._launch(producer, producer.command)
        for version in producer.outputs.values():
            version.producer = None

    def _launch(self, producer: _Producer, launch: KernelLaunch) -> _Work:
        is_cheap = all(
            version.is_synthetic and one.type and TYPES[one.type].is_float
            for one, version in producer.outputs.items()
        )

        def budget() -> int:
            return min(self._budget, self._synthetic_budget) if is_cheap else self._budget

        if budget() <= 0:
            return self._give_up(producer, is_cheap)
        yield from (producer.inputs[one] for one in launch.needs(launch.own_values))
        if self._estimate(producer, launch) > budget():
            return self._give_up(producer, is_cheap)
        used = [*launch.needs(Values.STORED), *producer.outputs]
        yield from (producer.inputs[one] for one in used)
        try:
            spent = self._execute(producer, launch, used, budget())
        except (BudgetSpentError, _native.LimitExceeded):
            spent = budget()
            self._give_up(producer, is_cheap)
        self._budget -= spent
        self._synthetic_budget -= spent if is_cheap else 0

    def _estimate(self, producer: _Producer, launch: KernelLaunch) -> float:
        """Its warp instructions, roughly. No block waits for another here."""
        blocks = launch.entry.block_count
        memory = launch.memory(_contents(producer.inputs), frozenset(producer.outputs))
        kernel = launch.kernel(launch.own_values)
        profiler = _native.Profiler(kernel, memory, self._machine, self._check)
        profiler.sample_loops(_native.LoopSampling(1))
        drawn = {0, blocks // 2, blocks - 1}
        cycles = statistics.median(profiler.run(n).demands()[Demand.ISSUE] for n in drawn)
        return float(blocks * cycles * self._machine.issue_slots_per_cycle)

    def _execute(
        self, producer: _Producer, launch: KernelLaunch, used: list[Allocation], budget: int
    ) -> int:
        """Returns what it has spent."""
        inputs, check = _contents(producer.inputs), within(budget, self._check)
        done = execute(launch, inputs, check, most_stored_bytes=_MOST_STORED_BYTES)
        inherited = (producer.inputs[one].guess for one in used)
        guess = _guess(producer.number, launch, done) or next(filter(None, inherited), None)
        for allocation, version in producer.outputs.items():
            version.contents, version.guess = done.memory.contents(allocation.address), guess
        return done.instructions + COST_OF_A_LAUNCH

    def _give_up(self, producer: _Producer, is_cheap: bool) -> None:
        guess = (
            f"launch {producer.number} writes it, and executing that in full would pass the limits "
            f"of {self._stated_budget:,} warp instructions and 1 GiB of stores"
        )
        if is_cheap and self._synthetic_budget < self._budget:
            guess = f"launch {producer.number} computes it from data that the job does not give"
        for allocation, version in producer.outputs.items():
            if allocation not in self._forgotten:
                self._forgotten[allocation] = allocation.initial.forgotten()
            version.contents, version.guess = self._forgotten[allocation], guess


def _contents(versions: Mapping[Allocation, Version]) -> dict[Allocation, Contents]:
    return {one: version.contents for one, version in versions.items() if version.contents}


def _transfer(producer: _Producer, transfer: Transfer) -> _Work:
    assert transfer.target
    target, offset_bytes = transfer.target
    before = producer.inputs[target]
    if transfer.size_bytes == target.initial.size_bytes:
        before = Version(target.initial)
    source = Version(transfer.host_source)
    if transfer.source:
        source = producer.inputs[transfer.source.allocation]
    yield from (before, source)
    assert before.contents
    assert source.contents
    source_offset = transfer.source.offset_bytes if transfer.source else 0
    after = producer.outputs[target]
    row_bytes = transfer.size_bytes // transfer.rows[0]
    after.contents = before.contents.with_copy(
        offset_bytes, source.contents, source_offset, row_bytes, *transfer.rows
    )
    after.guess = before.guess or source.guess


def _guess(number: int, launch: KernelLaunch, done: Executed) -> str | None:
    """What may have made the launch store other values, or in other places, than a GPU would."""
    code, profile, executed = launch.code(Values.STORED), done.profile, done.counts
    causes = [(at, _GUESSES[event]) for at, event, _ in profile.events() if event in _GUESSES]
    causes += [
        (at, f"{code.program.code[at].name}, which is not modelled")
        for at in sorted(code.unknown_opcodes)
        if executed[at]
    ]
    causes += [
        (at, "a read of the clock or of its SM's number")
        for at, op in code.program.find(Op.SPECIAL)
        if executed[at] and op.modes[0] in (Special.SM, Special.CLOCK)
    ]
    if not causes:
        return None
    line = code.program.code[causes[0][0]].line
    return f"launch {number} meets {causes[0][1]}" + (f", at line {line}" if line else "")
