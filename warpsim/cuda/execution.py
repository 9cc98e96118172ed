"""Has the GPU time and compute what the program has queued."""

import contextlib
from collections import deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from warpsim.core import _native
from warpsim.core._native import FIRST_DRIVER_ADDRESS, Event
from warpsim.core.tables import Texture
from warpsim.cuda.errors import CannotRunError, CudaError
from warpsim.cuda.ledger import Ledger
from warpsim.cuda.memory import Memory, Window
from warpsim.cuda.moves import STEERING_BYTES, Mover
from warpsim.cuda.operations import Allocate, Free, HostCall, KernelCall, Move, Operation, Side
from warpsim.cuda.recording import Recorder
from warpsim.gpu import Check, Gpu
from warpsim.gpu.budget import BudgetSpentError, within
from warpsim.gpu.commands import KernelLaunch, Transfer
from warpsim.gpu.launch_by_launch.streams import Work
from warpsim.gpu.launch_by_launch.values import Compute, Computed, ProgramValues
from warpsim.gpu.launching import pointers_in, raw_arguments
from warpsim.kernels.contents import bytes_of
from warpsim.kernels.sass.control import SET_CONDITIONAL
from warpsim.kernels.slicing import Values
from warpsim.spec.arguments import JobTexture

_MOST_PREPARED = 4096
# A kernel that polls the host's memory for longer than this is taken to wait for the host.
_PATIENCE_INSTRUCTIONS = 200_000
_ERRORS = {
    Event.UNMAPPED_ADDRESS: "IllegalAddress",
    Event.BAD_FREE: "IllegalAddress",
    Event.MISALIGNED: "MisalignedAddress",
    Event.TRAP: "LaunchFailure",
}
_GUESSES = (
    Event.UNKNOWN_BRANCH,
    Event.SYNTHETIC_BRANCH,
    Event.UNKNOWN_ADDRESS,
    Event.CONTENDED_READ,
    Event.LOOP_EXTRAPOLATED,
)


class Queued(NamedTuple):
    operation: Operation
    work: Work | None
    after: tuple[Work, ...]  # with what the host had waited for
    range_name: str | None


@dataclass
class Textures:
    """Those that are live."""

    specs: dict[int, JobTexture] = field(default_factory=dict)
    tables: tuple[Texture, ...] = ()
    descriptions: dict[int, tuple[object, ...]] = field(default_factory=dict)  # as they were given


class Executor:
    def __init__(
        self,
        gpu: Gpu,
        memory: Memory,
        compute: Compute,
        ledger: Ledger,
        recorder: Recorder | None,
        check: Check,
        warn: Callable[[str], None],
    ) -> None:
        self._gpu, self._memory, self._check = gpu, memory, check
        self._ledger, self._recorder, self._warn = ledger, recorder, warn
        self.values = ProgramValues(gpu.store, compute, check)
        self.mover = Mover(memory, self.values)
        self.textures = Textures()
        self.error = 0  # sticky
        self.conditions: dict[int, int | None] = {}  # of graphs, by handle. None: not computed
        self.output, self.error_output = bytearray(), bytearray()
        self.estimates: bool | None = None
        self.kernel_name = ""  # of the last launch
        self._prepared: dict[Hashable, KernelLaunch] = {}  # the latest last
        # Those that were used since memory or the textures last changed, by less of a key.
        self._current: dict[Hashable, KernelLaunch] = {}
        self._state: Hashable = None
        self._banks: dict[int, bytes] = {}  # by the digest of a module's constants
        self._read_windows: set[Window] = set()  # since the host last got its turn

    def shows_on_host(self, operation: Operation) -> bool:
        """Whether the host may see its effects with no call."""
        if isinstance(operation, KernelCall):
            return bool(self._memory.windows or self._memory.registered)
        if isinstance(operation, Move):
            pointer = operation.target.on_gpu
            return not pointer or pointer.allocation.region in self._memory.windows
        return isinstance(operation, HostCall)

    def run(self, queued: deque[Queued], may_give_up: bool) -> None:
        """Takes what it executes off the queue. After a fault, the rest is dropped."""
        done: list[Queued] = []
        self._read_windows.clear()
        try:
            while queued and not (may_give_up and self._waits_for_host(queued[0].operation)):
                one = queued.popleft()
                if self.error and not isinstance(one.operation, Free):
                    continue
                self._execute(one)
                done += [one] if one.work else []
        finally:
            self._gpu.streams.place([one.work for one in done if one.work])
            for one in done:
                assert one.work
                self._ledger.add(one.work, one.operation, one.range_name)

    def _execute(self, queued: Queued) -> None:
        operation, work = queued.operation, queued.work
        self._check()
        if isinstance(operation, KernelCall):
            assert work
            return self._launch(operation, work, queued)
        self._read_windows.clear()
        if isinstance(operation, Free):
            self._memory.free(operation.block)
        elif isinstance(operation, Allocate):
            self._memory.revive(operation.block)
        elif isinstance(operation, HostCall):
            has_status = operation.stream is not None
            message = operation.function, operation.stream or 0, operation.data, has_status
            operation.process.call_back(message, self._check)
        else:
            self._move(operation, work, queued)

    def _move(self, move: Move, work: Work | None, queued: Queued) -> None:
        source = move.source.on_gpu if isinstance(move.source, Side) else None
        if work:
            width, rows, slices = move.extent
            transfer = Transfer(width * rows * slices, move.target.on_gpu, source)
            work.memory_cycles = self._gpu.timer.transfer(transfer)
            if self._recorder:
                self._recorder.transfer(work, queued.after, queued.range_name, transfer)
        live = self._gpu.space.shared
        if gone := [
            one for one in (move.target.on_gpu, source) if one and one.allocation not in live
        ]:
            part = gone[0].allocation.parts[0]
            history = f" {part.history()}" if part.history else ""
            return self._fail(f"A copy or a memset uses {part.name} after it was freed.{history}")
        # The call has checked the host's memory. A program that has ended since has none.
        with contextlib.suppress(CudaError):
            self.mover.move(work.number if work else 0, move)

    def _launch(self, call: KernelCall, work: Work, queued: Queued) -> None:
        self.kernel_name = name = call.configuration.kernel.resources.name
        launch = self._prepare(call)
        if windows := self._windows_of(launch):
            # Only a kernel that polls can tell what the host has written since the wait began.
            polled = launch.among(launch.effects(Values.NEEDED).polls)
            self._memory.read_from_host(
                w for w in windows if w.allocation in polled or w not in self._read_windows
            )
            self._read_windows.update(windows)
            self._ledger.has_used_host_memory |= any(
                one.allocation in launch.parameters for one in windows
            )
        try:
            work.timed = timed = self._gpu.timer.launch(launch, self._gpu.store, self.estimates)
            work.shape = launch.shape
            if self._recorder:
                self._recorder.launch(
                    work, queued.after, queued.range_name, call, launch, self.textures.specs
                )
            sets_conditions = SET_CONDITIONAL in call.configuration.kernel.resources.externals
            steers = sets_conditions or any(_is_flag(one, launch) for one in windows)
            cost = timed.time.cost * timed.scale
            computed = self.values.launch(work.number, launch, cost, steers=steers)
        except _native.LimitExceeded as error:
            raise CannotRunError(f"The kernel {name} does not end. {error}") from None
        for window in windows if computed else ():
            contents = self._gpu.store.version(window.allocation).contents
            assert contents
            self._memory.write_to_host(window, contents)
        self._ledger.note(work, call, computed)
        self._take_effects(name, launch, computed, work)
        if sets_conditions:
            self._take_conditions(name, computed)

    def _take_conditions(self, name: str, computed: Computed | None) -> None:
        if not computed:
            self.conditions = dict.fromkeys(self.conditions)
        elif computed.conditions.keys() <= self.conditions.keys():
            self.conditions |= computed.conditions
        else:
            self._fail(f"The kernel {name} gives {SET_CONDITIONAL} a handle that no graph has.")

    def _fail(self, cause: str) -> None:
        self._warn(cause)
        self.error = self.error or CudaError("IllegalAddress").number

    def _take_effects(
        self, name: str, launch: KernelLaunch, computed: Computed | None, work: Work
    ) -> None:
        assert work.timed
        events = work.timed.time.measurements.launches[0].events
        if computed:
            self.output += computed.output
            self.error_output += computed.error_output
            events = computed.sightings.events
        elif work.timed.is_estimated or not events or any(event in _GUESSES for _, event in events):
            return
        for (_, event), seen in events.items():
            if event == Event.UNKNOWN_DRIVER_CALL:
                raise CannotRunError(_unknown_call(name, launch))
            if event in _ERRORS and not self.error:
                is_assert = event == Event.TRAP and seen.address >= FIRST_DRIVER_ADDRESS
                self.error = CudaError("Assert" if is_assert else _ERRORS[event]).number

    def _windows_of(self, launch: KernelLaunch) -> list[Window]:
        return [one for region, one in self._memory.windows.items() if region in launch.places]

    def _prepare(self, call: KernelCall) -> KernelLaunch:
        bank, state = self._user_bank(call), (self._memory.generation, self.textures.tables)
        if state != self._state or len(self._current) == _MOST_PREPARED:
            self._state, self._current = state, {}
        key = call.configuration, call.parameters, call.configuration.kernel.function, bank
        if (launch := self._current.get(key)) is None:
            launch = self._current[key] = self._prepared_with(call, bank)
        return launch

    def _prepared_with(self, call: KernelCall, bank: bytes | None) -> KernelLaunch:
        function, space = call.configuration.kernel.function, self._gpu.space
        shape = call.configuration.shape
        sees_all = function.may_load_pointers(shape.cluster) or bank is not None
        given = pointers_in(call.parameters, space).values()
        has_window = any(one.allocation.region in self._memory.windows for one in given)
        live = self._memory.generation if sees_all or has_window else len(given)
        textures = (
            self.textures.tables
            if function.code(Values.NEEDED, shape.cluster).uses_textures
            else ()
        )
        key = call, function, bank, live, textures
        if (launch := self._prepared.pop(key, None)) is None:
            pointers = [*pointers_in(bank or b"", space).values()]
            pointers += filter(None, (space.pointer_to(one.address) for one in textures))
            arguments = replace(
                raw_arguments(call.parameters, space),
                user_bank=bank,
                textures=textures,
                reachable=tuple(one.allocation for one in pointers),
            )
            launch = self._gpu.launcher.compiled(function, shape, arguments)
        self._prepared[key] = launch
        if len(self._prepared) > _MOST_PREPARED:
            del self._prepared[next(iter(self._prepared))]
        return launch

    def _user_bank(self, call: KernelCall) -> bytes | None:
        if not (block := call.configuration.kernel.module.constants):
            return None
        contents = self._gpu.store.computed([block.allocation])[block.allocation].contents
        assert contents
        if contents.digest not in self._banks:
            if len(self._banks) == _MOST_PREPARED:
                self._banks.clear()
            self._banks[contents.digest] = bytes_of(contents, 0, block.size_bytes)
        return self._banks[contents.digest]

    def _waits_for_host(self, operation: Operation) -> bool:
        """Tries its first block, if it polls memory that the host can write."""
        if self.error or not (isinstance(operation, KernelCall) and self._memory.windows):
            return False
        launch = self._prepare(operation)
        values = launch.own_values
        windows = self._windows_of(launch)
        if not windows or not launch.needs(values):
            return False
        if not {one.allocation for one in windows} & {*launch.among(launch.effects(values).polls)}:
            return False
        self._memory.read_from_host(windows)
        memory = launch.memory(self._gpu.store.at_hand(launch.allocations))
        patience = within(_PATIENCE_INSTRUCTIONS, self._check)
        try:
            _native.Profiler(launch.kernel(values), memory, self._gpu.machine, patience).run(0)
        except BudgetSpentError:
            return True
        return False


def _is_flag(window: Window, launch: KernelLaunch) -> bool:
    """Whether the launch writes to so little of the host's memory that it is likely to steer it."""
    return (
        (window.allocation in launch.parameters or not window.allocation.is_on_host)
        and window.allocation in launch.reads_and_writes[1]
        and sum(one.size_bytes for one in window.blocks) <= STEERING_BYTES
    )


def _unknown_call(name: str, launch: KernelLaunch) -> str:
    assert launch.compiled
    externals = launch.compiled.externals
    if any(word in one for one in externals for word in ("cnp", "CDP", "Launch")):
        return (
            f"The kernel {name} calls the CUDA runtime from the device. Dynamic parallelism is not "
            "simulated. Launch those kernels from the host."
        )
    return (
        f"The kernel {name} calls a function of the driver that is not simulated. Its module "
        f"names: {', '.join(externals) or 'none, so the pointer may be null'}."
    )
