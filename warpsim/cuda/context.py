"""All that the program has on the GPU. Its processes and threads share it."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Literal, TypeVar

from warpsim.cuda.calls import Caller
from warpsim.cuda.errors import CudaError
from warpsim.cuda.execution import Executor
from warpsim.cuda.ledger import Ledger
from warpsim.cuda.memory import FIRST_DEVICE_REGION, Memory
from warpsim.cuda.modules import Kernel, Loader, ProgramModule
from warpsim.cuda.operations import Configuration
from warpsim.cuda.process import Process
from warpsim.cuda.queue import Queue
from warpsim.cuda.recording import Recorder
from warpsim.cuda.streams import Stream
from warpsim.devices import Device
from warpsim.gpu import Check, Gpu
from warpsim.gpu.launch_by_launch.values import Compute
from warpsim.gpu.memory import AddressSpace
from warpsim.spec import Job, Options

T = TypeVar("T")
# Handles are like no address of the host's or the GPU's, as kernels also go by their host function.
_FIRST_HANDLE = 1 << 62
_LEGACY_STREAM, _PER_THREAD_STREAM = 1, 2


@dataclass(frozen=True, kw_only=True)
class Settings:
    device: Device
    options: Options
    compute: Compute
    simulates_all: bool  # no launch is estimated
    host_time: Literal["measured", "none"]  # between its calls
    cache_dir: Path
    keeps_trace: bool
    recording: Path | None


class Context:
    def __init__(self, settings: Settings, check: Check, say: Callable[[str], None]) -> None:
        self.device = device = settings.device
        self.counts_host_time = settings.host_time == "measured"
        self.job = Job(device=device, launches=(), options=settings.options)
        self.gpu = Gpu(device, settings.options, check, AddressSpace(FIRST_DEVICE_REGION))
        self.memory = Memory(self.gpu, device.memory_bytes)
        self.ledger = Ledger(self.job, keeps_trace=settings.keeps_trace)
        path = settings.recording
        self.recorder = Recorder(path, self.gpu, self.memory) if path else None
        self.executor = Executor(
            self.gpu, self.memory, settings.compute, self.ledger, self.recorder, check, self.warn
        )
        self.executor.estimates = False if settings.simulates_all else None
        self.queue = Queue(device, self.executor)

        def cancelled() -> bool:
            check()
            return False

        self.loader = Loader(
            device, self.gpu, self.memory, settings.cache_dir, cancelled, self.warn
        )
        self.modules: list[ProgramModule] = []
        self.library: dict[object, Kernel] = {}  # those that stand for cuBLAS's
        self.workspaces: dict[Stream, int] = {}  # the addresses of theirs
        self.assumed: dict[str, None] = {}  # codes, also from a framework's hook
        self.configurations: dict[object, Configuration] = {}
        self.warnings: dict[str, None] = {}
        self.unsupported_calls: dict[str, None] = {}
        self.settings_of_program: dict[object, int] = {}  # limits and flags that it has set
        self.caller: Caller | None = None  # of the call that is being served
        self._say = say
        self._objects: dict[int, object] = {}
        self._handles: dict[int, int] = {}  # by an object's id
        self._numbers = count(_FIRST_HANDLE, 16)

    def warn(self, message: str) -> None:
        """Once."""
        if message not in self.warnings:
            self.warnings[message] = None
            self._say(message)

    def unsupported(self, what: str) -> CudaError:
        self.unsupported_calls[what] = None
        error = "CUBLAS_STATUS_NOT_SUPPORTED" if "cublas" in what else "cudaErrorNotSupported"
        self.warn(f"{what} is not simulated, so the call returns {error}.")
        return CudaError("NotSupported")

    def handle_of(self, thing: object, handle: int | None = None) -> int:
        """The same each time, unless one is given."""
        if handle is None:
            handle = self._handles.get(id(thing)) or next(self._numbers)
            self._handles[id(thing)] = handle
        self._objects[handle] = thing
        return handle

    def find(self, handle: int, kind: type[T], error: str = "InvalidResourceHandle") -> T:
        if not isinstance(thing := self._objects.get(handle), kind):
            raise CudaError(error)
        return thing

    def destroy(self, handle: int, kind: type[T], error: str = "InvalidResourceHandle") -> T:
        thing = self.find(handle, kind, error)
        del self._objects[handle]
        self._handles.pop(id(thing), None)
        return thing

    def stream(self, caller: Caller, handle: int) -> Stream:
        if handle == _PER_THREAD_STREAM or (not handle and caller.is_per_thread):
            caller.own_stream = caller.own_stream or self.queue.new_stream()
            return caller.own_stream
        return self.queue.legacy if handle <= _LEGACY_STREAM else self.find(handle, Stream)

    def reset(self, process: Process) -> None:
        """As cudaDeviceReset, or as the end of a process."""
        self.queue.wait_for_all()
        self.memory.free_all_of(process)
        self.executor.error = 0
        for module in self.modules:
            module.reset()
