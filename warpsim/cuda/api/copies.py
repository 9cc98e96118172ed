"""Copies and memsets."""

from dataclasses import replace
from typing import Literal

from warpsim.cuda.api.device import check_ordinal
from warpsim.cuda.api.modules import symbol_at
from warpsim.cuda.calls import Caller, Ref, Struct, number_of, serves
from warpsim.cuda.errors import require
from warpsim.cuda.moves import read_host, span_bytes
from warpsim.cuda.operations import Move, Side
from warpsim.spec import Copy, Memset, Transfer
from warpsim.spec.launches import ByteFill

Extent = tuple[int, int, int]
# As cudaMemcpyKind has them.
_TO_DEVICE, _TO_HOST, _WITHIN_DEVICE, DEFAULT = 1, 2, 3, 4
# An asynchronous copy of up to this much pageable memory to the GPU returns at once, as the
# Programming Guide says under "Concurrent Execution between Host and Device".
_STAGED_BYTES = 64 << 10


def _placed(c: Caller, side: Side, extent: Extent) -> Side:
    width, rows, slices = extent
    require(rows == 1 or side.pitch_bytes >= width, "InvalidPitchValue")
    require(slices == 1 or side.slice_bytes >= rows * side.pitch_bytes)
    size_bytes = span_bytes(side, extent)
    if (pointer := c.context.memory.pointer(side.address, size_bytes)) is None:
        c.process.read(side.address, 1)
        c.process.read(side.address + size_bytes - 1, 1)
    return replace(side, on_gpu=pointer)


def copy_of(
    c: Caller, target: Side, source: Side, extent: Extent, kind: int = DEFAULT
) -> Move | None:
    """None if it moves nothing. The pointers decide its direction, and `kind` must not deny it."""
    require(0 <= kind <= DEFAULT, "InvalidMemcpyDirection")
    if 0 in extent:
        return None
    target, source, memory = (
        _placed(c, target, extent),
        _placed(c, source, extent),
        c.context.memory,
    )
    require(kind not in (_TO_DEVICE, _WITHIN_DEVICE) or memory.is_pinned(target.address))
    require(kind not in (_TO_HOST, _WITHIN_DEVICE) or memory.is_pinned(source.address))
    if not (target.on_gpu or source.on_gpu):
        return Move(None, c.process, target, source, extent)
    direction: Literal["host_to_device", "device_to_host", "device_to_device"] = "device_to_device"
    if not (target.on_gpu and source.on_gpu):
        direction = "host_to_device" if target.on_gpu else "device_to_host"
    is_pageable = not (memory.is_pinned(target.address) and memory.is_pinned(source.address))
    size_bytes = extent[0] * extent[1] * extent[2]
    entry = Copy(copy=Transfer(bytes=size_bytes, direction=direction, pageable=is_pageable))
    return Move(entry, c.process, target, source, extent)


def fill_of(c: Caller, target: Side, pattern: bytes, extent: Extent) -> Move | None:
    if 0 in extent:
        return None
    target = _placed(c, target, extent)
    require(c.context.memory.is_pinned(target.address))
    entry = Memset(memset=ByteFill(bytes=extent[0] * extent[1] * extent[2], value=pattern[0]))
    return Move(entry if target.on_gpu else None, c.process, target, pattern, extent)


def submit(c: Caller, move: Move | None, handle: int | None) -> None:
    """`handle` is a stream's for an asynchronous call, which the host may yet wait for."""
    queue, stream = c.context.queue, c.context.stream(c, handle or 0)
    if move is None:
        return
    copy = move.entry.copy if isinstance(move.entry, Copy) else None
    is_within_gpu = move.entry is not None and (not copy or copy.direction == "device_to_device")
    # The host may read managed memory as soon as a plain call returns.
    is_within_gpu &= handle is not None or not c.context.executor.shows_on_host(move)
    is_staged = copy is not None and copy.pageable and copy.direction == "host_to_device"
    if stream.capture or is_within_gpu or (handle is not None and copy and not copy.pageable):
        was_empty = queue.is_empty
        queue.submit(move, stream)
        if was_empty:  # as a GPU would start on it, before the host changes its source
            queue.flush()
    elif handle is not None and is_staged and move.extent[0] * move.extent[1] <= _STAGED_BYTES:
        assert isinstance(move.source, Side)
        queue.submit(replace(move, staged=read_host(move, move.source)), stream)
    else:
        queue.submit(move, stream)
        queue.wait(stream.frontier)


def _line(address: int) -> Side:
    return Side(address, None)


def line_copy(c: Caller, target: int, source: int, size_bytes: int, kind: int) -> Move | None:
    return copy_of(c, _line(target), _line(source), (size_bytes, 1, 1), kind)


def copy_bytes(c: Caller, target: int, source: int, size_bytes: int, stream: int | None) -> None:
    submit(c, line_copy(c, target, source, size_bytes, DEFAULT), stream)


def copy_rows(
    c: Caller,
    target: tuple[int, int],
    source: tuple[int, int],
    row_bytes: int,
    rows: int,
    stream: int | None,
) -> None:
    """Each side is an address and a pitch."""
    to, of = (Side(address, None, pitch_bytes) for address, pitch_bytes in (target, source))
    submit(c, copy_of(c, to, of, (row_bytes, rows, 1)), stream)


@serves("cudaMemcpy cudaMemcpyAsync")
def _copy(
    c: Caller, target: int, source: int, size: int, kind: int, stream: int | None = None
) -> None:
    submit(c, line_copy(c, target, source, size, kind), stream)


@serves("cuMemcpy cuMemcpyHtoD cuMemcpyDtoH cuMemcpyDtoD")
@serves("cuMemcpyAsync cuMemcpyHtoDAsync cuMemcpyDtoHAsync cuMemcpyDtoDAsync")
def _copy_by_driver(
    c: Caller, target: int, source: int, size: int, stream: int | None = None
) -> None:
    copy_bytes(c, target, source, size, stream)


@serves("cudaMemcpyPeer cudaMemcpyPeerAsync")
def _copy_between_gpus(
    c: Caller, target: int, to: int, source: int, of: int, size: int, stream: int | None = None
) -> None:
    check_ordinal(c, max(to, of))
    _copy(c, target, source, size, _WITHIN_DEVICE, stream)


@serves("cuMemcpyPeer cuMemcpyPeerAsync")
def _copy_between_contexts(
    c: Caller, target: int, to: int, source: int, of: int, size: int, stream: int | None = None
) -> None:
    _copy(c, target, source, size, _WITHIN_DEVICE, stream)


@serves("cudaMemcpyBatchAsync cuMemcpyBatchAsync")
def _copy_batch(c: Caller, targets: Ref, sources: Ref, sizes: Ref, count: int, **rest: int) -> None:
    """Each costs the host as much as a call of its own."""
    copies = zip(targets.array(count), sources.array(count), sizes.array(count), strict=True)
    stream = rest["hStream" if c.is_driver else "stream"]
    for move in [line_copy(c, *one, DEFAULT) for one in copies]:
        submit(c, move, stream)


@serves("cuStreamWriteValue32 cuStreamWriteValue64")
def _write_value(c: Caller, stream: int, address: int, value: int) -> None:
    data = value.to_bytes(8 if "64" in c.name else 4, "little")
    require(address % len(data) == 0)
    submit(c, fill_of(c, _line(address), data, (len(data), 1, 1)), stream)


def _in_symbol(c: Caller, symbol: int, offset: int, size: int) -> int:
    address, size_bytes = symbol_at(c, symbol)
    require(offset + size <= size_bytes)
    return address + offset


def to_symbol(
    c: Caller, symbol: int, source: int, size: int, offset: int, kind: int
) -> Move | None:
    require(kind in (_TO_DEVICE, _WITHIN_DEVICE, DEFAULT), "InvalidMemcpyDirection")
    return line_copy(c, _in_symbol(c, symbol, offset, size), source, size, kind)


def from_symbol(
    c: Caller, target: int, symbol: int, size: int, offset: int, kind: int
) -> Move | None:
    require(kind in (_TO_HOST, _WITHIN_DEVICE, DEFAULT), "InvalidMemcpyDirection")
    return line_copy(c, target, _in_symbol(c, symbol, offset, size), size, kind)


@serves("cudaMemcpyToSymbol cudaMemcpyToSymbolAsync")
def _copy_to_symbol(
    c: Caller,
    symbol: int,
    source: int,
    size: int,
    offset: int,
    kind: int,
    stream: int | None = None,
) -> None:
    submit(c, to_symbol(c, symbol, source, size, offset, kind), stream)


@serves("cudaMemcpyFromSymbol cudaMemcpyFromSymbolAsync")
def _copy_from_symbol(
    c: Caller,
    target: int,
    symbol: int,
    size: int,
    offset: int,
    kind: int,
    stream: int | None = None,
) -> None:
    submit(c, from_symbol(c, target, symbol, size, offset, kind), stream)


@serves("cudaMemcpy2D cudaMemcpy2DAsync")
def _copy_rows(
    c: Caller,
    target: int,
    pitch: int,
    source: int,
    source_pitch: int,
    width: int,
    height: int,
    kind: int,
    stream: int | None = None,
) -> None:
    sides = Side(target, None, pitch), Side(source, None, source_pitch)
    submit(c, copy_of(c, *sides, (width, height, 1), kind), stream)


def pitched(pointer: Struct) -> Side:
    return Side(number_of(pointer.ptr), None, pointer.pitch, pointer.pitch * pointer.ysize)


def _pattern(c: Caller, value: int) -> bytes:
    size_bytes = 4 if "32" in c.name else 2 if "16" in c.name else 1
    return (value % (1 << 8 * size_bytes)).to_bytes(size_bytes, "little")


@serves("cudaMemset cuMemsetD8 cuMemsetD16 cuMemsetD32")
@serves("cudaMemsetAsync cuMemsetD8Async cuMemsetD16Async cuMemsetD32Async")
def _set(c: Caller, address: int, value: int, count: int, stream: int | None = None) -> None:
    _set_rows(c, address, 0, value, count, 1, stream)


@serves("cudaMemset2D cuMemsetD2D8 cuMemsetD2D16 cuMemsetD2D32")
@serves("cudaMemset2DAsync cuMemsetD2D8Async cuMemsetD2D16Async cuMemsetD2D32Async")
def _set_rows(
    c: Caller,
    address: int,
    pitch: int,
    value: int,
    count: int,
    rows: int,
    stream: int | None = None,
) -> None:
    pattern = _pattern(c, value)
    submit(
        c, fill_of(c, Side(address, None, pitch), pattern, (count * len(pattern), rows, 1)), stream
    )


@serves("cudaMemset3D cudaMemset3DAsync")
def _set_volume(
    c: Caller, target: Struct, value: int, size: Struct, stream: int | None = None
) -> None:
    extent = size.width, size.height, size.depth
    submit(c, fill_of(c, pitched(target), bytes([value % 256]), extent), stream)
