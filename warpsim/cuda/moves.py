"""The data of copies and memsets."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from warpsim.core._native import Contents
from warpsim.cuda.memory import Memory
from warpsim.cuda.operations import Move, Side
from warpsim.gpu import Pointer
from warpsim.gpu.commands import Transfer
from warpsim.gpu.launch_by_launch.values import ProgramValues
from warpsim.kernels.contents import contents_of, repeated_contents

# A copy to the host of up to this much is likely to steer it, so pending bytes are computed for it.
STEERING_BYTES = 4096
_PART_BYTES = 8 << 20  # moved at a time. The allocator reuses so much without a page fault


def span_bytes(side: Side, extent: tuple[int, int, int]) -> int:
    width, rows, slices = extent
    return (slices - 1) * side.slice_bytes + (rows - 1) * side.pitch_bytes + width


def read_host(move: Move, side: Side) -> bytes:
    """Its rows, with no gaps."""
    data = move.process.read(side.address, span_bytes(side, move.extent))
    return data if move.extent[1:] == (1, 1) else _rows(data, side, move.extent).tobytes()


def _rows(data: bytes | bytearray, side: Side, extent: tuple[int, int, int]) -> np.ndarray:
    strides = side.slice_bytes, side.pitch_bytes, 1
    return np.ndarray(extent[::-1], np.uint8, data, 0, strides)


class Mover:
    def __init__(self, memory: Memory, values: ProgramValues) -> None:
        self._memory, self._values = memory, values

    def move(self, number: int, move: Move) -> None:
        target = self._on_device(move.target)
        if isinstance(move.source, bytes) and target:
            source: Contents | Pointer = repeated_contents(
                move.extent[0] * move.extent[1], move.source
            )
            return self._to_device(number, move, target, source, Side(0, None, move.extent[0]))
        if isinstance(move.source, Side) and target and (pointer := self._on_device(move.source)):
            return self._to_device(number, move, target, pointer, move.source)
        for part in _parts(move):
            data = self._read(part)
            if own_target := self._on_device(part.target):
                dense = Side(0, None, part.extent[0], part.extent[0] * part.extent[1])
                self._to_device(number, part, own_target, contents_of(data), dense)
            else:
                self._to_host(part, data)

    def _on_device(self, side: Side) -> Pointer | None:
        """Managed memory is up to date on the host, so its bytes are moved there."""
        pointer = side.on_gpu
        return (
            pointer if pointer and pointer.allocation.region not in self._memory.windows else None
        )

    def _read(self, move: Move) -> bytes | bytearray:
        width, rows, slices = move.extent
        if isinstance(source := move.source, bytes):
            return source * (width * rows * slices // len(source))
        if not (pointer := self._on_device(source)):
            return read_host(move, source) if move.staged is None else move.staged
        data, store = bytearray(span_bytes(source, move.extent)), self._values.store
        if len(data) <= STEERING_BYTES:
            store.computed([pointer.allocation])
        version = store.version(pointer.allocation)
        if version.contents:
            version.contents.read_into(pointer.offset_bytes, data)
        return data if (rows, slices) == (1, 1) else _rows(data, source, move.extent).tobytes()

    def _to_host(self, move: Move, data: bytes | bytearray) -> None:
        side, (width, rows, slices) = move.target, move.extent
        if (rows, slices) != (1, 1):
            whole = bytearray(move.process.read(side.address, span_bytes(side, move.extent)))
            _rows(whole, side, move.extent)[:] = np.frombuffer(data, np.uint8).reshape(
                -1, rows, width
            )
            data = whole
        move.process.write(side.address, data)

    def _to_device(
        self, number: int, move: Move, target: Pointer, source: Contents | Pointer, layout: Side
    ) -> None:
        width, rows, slices = move.extent
        shape = rows, move.target.pitch_bytes, layout.pitch_bytes
        for n in range(slices):
            to = Pointer(target.allocation, target.offset_bytes + n * move.target.slice_bytes)
            skipped = n * layout.slice_bytes
            if isinstance(source, Pointer):
                own = Pointer(source.allocation, source.offset_bytes + skipped)
                transfer = Transfer(width * rows, to, own, rows=shape)
            else:
                part = repeated_contents(width * rows, b"").with_copy(
                    0, source, skipped, width * rows
                )
                transfer = Transfer(width * rows, to, None, part, shape)
            self._values.transfer(number, transfer)


def _parts(move: Move) -> Iterator[Move]:
    width, rows, slices = move.extent
    if (rows, slices) != (1, 1) or width <= _PART_BYTES or move.staged is not None:
        yield move
        return
    for start in range(0, width, _PART_BYTES):
        source = move.source if isinstance(move.source, bytes) else _after(move.source, start)
        extent = min(_PART_BYTES, width - start), 1, 1
        yield replace(move, target=_after(move.target, start), source=source, extent=extent)


def _after(side: Side, size_bytes: int) -> Side:
    pointer = side.on_gpu and Pointer(side.on_gpu.allocation, side.on_gpu.offset_bytes + size_bytes)
    return Side(side.address + size_bytes, pointer)
