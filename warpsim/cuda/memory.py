"""The program's memory on the GPU, and that which the host and the GPU both see."""

import contextlib
import mmap
import os
from bisect import bisect_right, insort
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import count
from typing import Literal

from warpsim.core._native import REGION_BITS, Contents, region_base
from warpsim.cuda.errors import CudaError, require
from warpsim.cuda.process import Process, source_line
from warpsim.gpu import Gpu, Pointer
from warpsim.gpu.memory import PINNED_REGION, Allocation, Part
from warpsim.kernels.contents import repeated_contents

Kind = Literal["device", "managed", "pinned"]
Frames = tuple[tuple[str, int], ...]

# Device memory lies above every address that a host process can have.
FIRST_DEVICE_REGION = 64
# The windows lie below a position-independent program and far above any other. The first is for
# all pinned memory, and the second for the managed memory that gets none of its own.
_FIRST_WINDOW_REGION, _WINDOWS, _WINDOW_BYTES = PINNED_REGION, 16, 1 << 38
_ALIGNMENT_BYTES = 512
# The last windows are kept for allocations of this size.
_LARGE_BYTES, _WINDOWS_FOR_LARGE = 1 << 20, 6


@dataclass(eq=False)
class Block:
    """One allocation of the program's."""

    kind: Kind
    allocation: Allocation
    part: Part
    process: Process | None = None  # None for a module's variable
    flags: int = 0
    is_reservation: bool = False  # of addresses: it takes none of the GPU's memory
    is_of_graph: bool = False  # it is a reservation except from its node's launch until it is freed
    sites: list[Frames] = field(default_factory=list)  # where it was allocated, and then freed

    @property
    def address(self) -> int:
        return self.allocation.address + self.part.offset_bytes

    @property
    def size_bytes(self) -> int:
        return self.part.size_bytes

    def history(self) -> str:
        places = [f" at {line}" if (line := source_line(one)) else "" for one in self.sites]
        freed = f", and freed{places[1]}" if places[1:] and self.part.is_freed else ""
        if self.is_of_graph:
            return f"It is a graph's memory, allocated{places[0]} at each launch of that{freed}."
        return f"It is {self.kind} memory, allocated{places[0]}{freed}."


class Window:
    """Addresses that the host has mapped too. The GPU's contents follow the host's bytes."""

    def __init__(self, gpu: Gpu, file: int, number: int) -> None:
        zeros = repeated_contents(_WINDOW_BYTES, b"")
        address = region_base(_FIRST_WINDOW_REGION + number)
        self.allocation = gpu.space.allocate("host memory", zeros, address=address)
        self.bytes = mmap.mmap(file, _WINDOW_BYTES, offset=number * _WINDOW_BYTES)
        self.bytes.madvise(mmap.MADV_DONTDUMP)
        self.blocks: list[Block] = []  # in order
        self.end_bytes = 0  # of all that it has ever held
        self._store, self._known = gpu.store, zeros

    def place(self, size_bytes: int) -> int:
        """An offset. Only after the last block, which leaves a gap for overruns to be seen in."""
        last = self.blocks[-1].part if self.blocks else None
        end = last.offset_bytes + last.size_bytes + _ALIGNMENT_BYTES if last else 0
        offset = end + -end % _ALIGNMENT_BYTES
        require(offset + size_bytes <= _WINDOW_BYTES, "MemoryAllocation")
        self.end_bytes = max(self.end_bytes, offset + size_bytes)
        return offset

    def release(self, block: Block) -> None:
        self.blocks.remove(block)
        start, end = block.part.offset_bytes, block.part.offset_bytes + block.size_bytes
        first, last = start + -start % mmap.PAGESIZE, end - end % mmap.PAGESIZE
        if first < last:
            self.bytes.madvise(mmap.MADV_REMOVE, first, last - first)
        for low, high in ((start, first), (last, end)) if first < last else ((start, end),):
            self.bytes[low:high] = bytes(high - low)

    def read_from_host(self) -> None:
        """Unless the host has changed something, contents that are pending stay so."""
        contents, view = self._known, memoryview(self.bytes)
        for part in (one.part for one in self.blocks):
            data = view[part.offset_bytes : part.offset_bytes + part.size_bytes]
            contents = contents.with_bytes(part.offset_bytes, data)
        if contents.digest != self._known.digest:
            self._store.put(self.allocation, contents)
            self._known = contents

    def holds(self, contents: Contents) -> bool:
        return contents.digest == self._known.digest

    def write_to_host(self, contents: Contents) -> None:
        contents.read_changes(self._known, memoryview(self.bytes)[: self.end_bytes])
        self._known = contents


class Memory:
    def __init__(self, gpu: Gpu, total_bytes: int) -> None:
        self._gpu, self.total_bytes = gpu, total_bytes
        self.used_bytes = self.peak_bytes = self._managed_bytes = 0
        self.graph_bytes = self.peak_graph_bytes = 0
        self.generation = 0  # changes with each allocation and each release
        self.file = os.memfd_create("warpsim")
        os.ftruncate(self.file, _WINDOWS * _WINDOW_BYTES)
        self.windows: dict[int, Window] = {}  # by region
        self._created: dict[object, tuple[int, Process]] = {}  # sizes in bytes, and owners
        self._on_device: dict[int, Block] = {}  # by region
        self._numbers = count(1)
        # By the host's address: the size, and the pinned block that stands for it on the GPU.
        self.registered: dict[int, tuple[int, Block | None]] = {}

    @staticmethod
    def greeting() -> tuple[int, int, int, int]:
        return region_base(_FIRST_WINDOW_REGION), 1 << REGION_BITS, _WINDOW_BYTES, _WINDOWS

    def allocate(
        self,
        kind: Kind,
        size_bytes: int,
        process: Process | None = None,
        frames: Iterable[tuple[str, int]] = (),
        name: str | None = None,
        *,
        is_reservation: bool = False,
    ) -> Block:
        """It starts as zeros."""
        if kind == "device" and not is_reservation:
            self._take(size_bytes)
        name = name or f"allocation {next(self._numbers)}"
        if kind == "device":
            allocation, offset = self._gpu.allocate(name, repeated_contents(size_bytes, b"")), 0
        else:
            window = self._window_for(kind, size_bytes)
            allocation, offset = window.allocation, window.place(size_bytes)
            allocation.parts[:] = [one for one in allocation.parts if one.offset_bytes < offset]
        block = Block(kind, allocation, Part(name, None, offset, size_bytes), process)
        block.is_reservation = is_reservation
        allocation.parts.append(block.part)
        if process:
            block.sites, block.part.history = [tuple(frames)], block.history
        if kind == "device":
            self._on_device[allocation.region] = block
        else:
            insort(window.blocks, block, key=lambda one: one.address)
        self._managed_bytes += size_bytes * (kind == "managed")
        self.peak_bytes = max(self.peak_bytes, self.used_bytes + self._managed_bytes)
        self.generation += 1
        return block

    def create(self, handle: object, size_bytes: int, process: Process) -> None:
        """Memory that has no address of its own."""
        self._take(size_bytes)
        self._created[handle] = size_bytes, process

    def destroy(self, handle: object) -> None:
        """What `create` made, unless a reset has already."""
        if handle in self._created:
            self._take(-self._created.pop(handle)[0])

    def _take(self, size_bytes: int) -> None:
        """So much of the GPU's memory. A negative size gives it back."""
        require(size_bytes <= self.total_bytes - self.used_bytes, "MemoryAllocation")
        self.used_bytes += size_bytes
        self.peak_bytes = max(self.peak_bytes, self.used_bytes + self._managed_bytes)

    def _window_for(self, kind: Kind, size_bytes: int) -> Window:
        regions = range(_FIRST_WINDOW_REGION, _FIRST_WINDOW_REGION + _WINDOWS)
        own = regions[2:] if size_bytes >= _LARGE_BYTES else regions[2:-_WINDOWS_FOR_LARGE]
        empty = [one for one in own if one not in self.windows or not self.windows[one].blocks]
        # One that was never used comes first, so that a use after free still finds its block.
        region = min(empty, key=self.windows.__contains__, default=regions[1])
        region = regions[0] if kind == "pinned" else region
        if region not in self.windows:
            self.windows[region] = Window(self._gpu, self.file, regions.index(region))
        return self.windows[region]

    def commit(self, block: Block) -> None:
        """A graph's block takes its bytes at once, though queued work may use it from `revive`."""
        self._take(block.size_bytes)
        block.is_reservation = False
        self.graph_bytes += block.size_bytes
        self.peak_graph_bytes = max(self.peak_graph_bytes, self.graph_bytes)

    def revive(self, block: Block) -> None:
        block.part.is_freed = False
        self.generation += 1
        self._gpu.space.shared[block.allocation] = None

    def release(self, block: Block) -> None:
        """Its bytes are free for others at once, though queued work may use it until `free`."""
        taken_bytes = 0 if block.is_reservation else block.size_bytes
        if block.kind == "device":
            self._take(-taken_bytes)
        if block.is_of_graph:
            self.graph_bytes -= taken_bytes
            block.is_reservation = True
        elif block.kind == "device":
            del self._on_device[block.allocation.region]
        self._managed_bytes -= block.size_bytes * (block.kind == "managed")

    def free(self, block: Block) -> None:
        if block.part.is_freed:
            return
        block.part.is_freed = True
        self.generation += 1
        if block.kind == "device":
            self._gpu.space.free(block.allocation)
            self._gpu.store.drop(block.allocation)
        else:
            self.windows[block.allocation.region].release(block)

    def free_all_of(self, process: Process) -> None:
        shared = [block for window in self.windows.values() for block in window.blocks]
        for block in [
            one for one in (*self._on_device.values(), *shared) if one.process is process
        ]:
            self.release(block)
            self.free(block)
        for handle in [one for one, (_, owner) in self._created.items() if owner is process]:
            self.destroy(handle)
        self.registered.clear()

    def block_at(self, address: int) -> Block | None:
        """The live one that holds the address, or that ends there."""
        block = self._on_device.get(address >> REGION_BITS)
        if window := self.windows.get(address >> REGION_BITS):
            at = bisect_right(window.blocks, address, key=lambda one: one.address)
            block = window.blocks[at - 1] if at else None
        return block if block and 0 <= address - block.address <= block.size_bytes else None

    def pointer(self, address: int, size_bytes: int) -> Pointer | None:
        """Into device memory. None for the host's, and CudaError for a range that is in neither."""
        block = self.block_at(address)
        if block:
            require(address + size_bytes <= block.address + block.size_bytes)
        elif (
            address >> REGION_BITS >= FIRST_DEVICE_REGION or address >> REGION_BITS in self.windows
        ):
            raise CudaError("InvalidValue")
        if block and block.kind != "pinned":
            return Pointer(block.allocation, address - block.allocation.address)
        return None

    def registration_at(self, address: int) -> int | None:
        """The address at which the host's memory there was registered."""
        spans = self.registered.items()
        return next((start for start, (size, _) in spans if 0 <= address - start < size), None)

    def is_pinned(self, address: int) -> bool:
        return self.block_at(address) is not None or self.registration_at(address) is not None

    def read_from_host(self, windows: Iterable[Window]) -> None:
        for window in windows:
            for address, block in self._mirrored(window):
                assert block.process
                with contextlib.suppress(CudaError):  # it may have been freed
                    data = block.process.read(address, block.size_bytes)
                    window.bytes[block.part.offset_bytes : block.part.offset_bytes + len(data)] = (
                        data
                    )
            window.read_from_host()

    def write_to_host(self, window: Window, contents: Contents) -> None:
        def bytes_of(block: Block) -> bytes:
            return window.bytes[
                block.part.offset_bytes : block.part.offset_bytes + block.size_bytes
            ]

        if window.holds(contents):
            return
        before = [(address, block, bytes_of(block)) for address, block in self._mirrored(window)]
        window.write_to_host(contents)
        for address, block, old in before:
            if block.process and (new := bytes_of(block)) != old:
                with contextlib.suppress(CudaError):
                    block.process.write(address, new)

    def _mirrored(self, window: Window) -> list[tuple[int, Block]]:
        """Registered memory is copied to and from a pinned block around each launch."""
        return [
            (address, block)
            for address, (_, block) in self.registered.items()
            if block and block.allocation is window.allocation
        ]
