"""Copies in which either side may be an array."""

from dataclasses import replace

from warpsim.cuda.api.arrays import Array
from warpsim.cuda.api.copies import (
    DEFAULT,
    Extent,
    copy_bytes,
    copy_of,
    line_copy,
    pitched,
    submit,
)
from warpsim.cuda.api.device import check_ordinal
from warpsim.cuda.calls import Caller, Ref, Struct, number_of, serves
from warpsim.cuda.errors import require
from warpsim.cuda.operations import Move, Side

_ON_HOST, _IN_ARRAY = 1, 3  # of CUmemorytype


def _in_array(c: Caller, handle: int, origin: Extent, extent: Extent) -> Side:
    """Its x counts bytes."""
    array = c.context.find(handle, Array)
    room = array.row_bytes, array.rows, array.slices
    require(all(at + size <= most for at, size, most in zip(origin, extent, room, strict=True)))
    return _from(Side(array.address, None, array.row_bytes, array.row_bytes * array.rows), origin)


def _run_in(c: Caller, handle: int, x: int, y: int, size_bytes: int) -> int:
    """The address of so many bytes, which may go on in the next rows."""
    array = c.context.find(handle, Array)
    require(x <= array.row_bytes and x + y * array.row_bytes + size_bytes <= array.size_bytes)
    return array.address + x + y * array.row_bytes


def _from(side: Side, origin: Extent) -> Side:
    x, y, z = origin
    return replace(side, address=side.address + x + y * side.pitch_bytes + z * side.slice_bytes)


@serves("cudaMemcpy2DToArray cudaMemcpy2DToArrayAsync")
def _copy_rows_to_array(
    c: Caller,
    array: int,
    x: int,
    y: int,
    source: int,
    pitch: int,
    width: int,
    height: int,
    kind: int,
    stream: int | None = None,
) -> None:
    target = _in_array(c, array, (x, y, 0), extent := (width, height, 1))
    submit(c, copy_of(c, target, Side(source, None, pitch), extent, kind), stream)


@serves("cudaMemcpy2DFromArray cudaMemcpy2DFromArrayAsync")
def _copy_rows_from_array(
    c: Caller,
    target: int,
    pitch: int,
    array: int,
    x: int,
    y: int,
    width: int,
    height: int,
    kind: int,
    stream: int | None = None,
) -> None:
    source = _in_array(c, array, (x, y, 0), extent := (width, height, 1))
    submit(c, copy_of(c, Side(target, None, pitch), source, extent, kind), stream)


@serves("cudaMemcpyToArray cudaMemcpyToArrayAsync")
def _copy_to_array(
    c: Caller,
    array: int,
    x: int,
    y: int,
    source: int,
    size: int,
    kind: int,
    stream: int | None = None,
) -> None:
    submit(c, line_copy(c, _run_in(c, array, x, y, size), source, size, kind), stream)


@serves("cudaMemcpyFromArray cudaMemcpyFromArrayAsync")
def _copy_from_array(
    c: Caller,
    target: int,
    array: int,
    x: int,
    y: int,
    size: int,
    kind: int,
    stream: int | None = None,
) -> None:
    submit(c, line_copy(c, target, _run_in(c, array, x, y, size), size, kind), stream)


@serves("cudaMemcpyArrayToArray")
def _copy_between_arrays(
    c: Caller, to: int, to_x: int, to_y: int, of: int, x: int, y: int, size: int, kind: int
) -> None:
    sides = _run_in(c, to, to_x, to_y, size), _run_in(c, of, x, y, size)
    submit(c, line_copy(c, *sides, size, kind), None)


@serves("cudaMemcpy2DArrayToArray")
def _copy_rows_between_arrays(
    c: Caller, to: int, to_x: int, to_y: int, of: int, x: int, y: int, **rest: int
) -> None:
    extent = rest["width"], rest["height"], 1
    sides = _in_array(c, to, (to_x, to_y, 0), extent), _in_array(c, of, (x, y, 0), extent)
    submit(c, copy_of(c, *sides, extent, rest["kind"]), None)


@serves("cuMemcpyHtoA cuMemcpyDtoA cuMemcpyAtoH cuMemcpyAtoD cuMemcpyAtoA")
@serves("cuMemcpyHtoAAsync cuMemcpyAtoHAsync")
def _copy_by_driver(c: Caller, **given: int) -> None:
    def address(prefix: str) -> int:
        if f"{prefix}Array" in given:
            start = given[f"{prefix}Array"], given[f"{prefix}Offset"], 0
            return _run_in(c, *start, given["ByteCount"])
        return given.get(f"{prefix}Host") or given.get(f"{prefix}Device", 0)

    copy_bytes(c, address("dst"), address("src"), given["ByteCount"], given.get("hStream"))


def volume_copy(c: Caller, given: Struct) -> Move | None:
    """From a cudaMemcpy3DParms or a cudaMemcpy3DPeerParms. With an array, x counts its texels."""
    handles = number_of(given.dstArray), number_of(given.srcArray)
    require(not (handles[0] and given.dstPtr.ptr) and not (handles[1] and given.srcPtr.ptr))
    unit, *others = {c.context.find(one, Array).texel_bytes for one in handles if one} or {1}
    require(not others)
    extent = given.extent.width * unit, given.extent.height, given.extent.depth
    target, source = (
        _in_array(c, handle, (at.x * unit, at.y, at.z), extent)
        if handle
        else _from(pitched(pointer), (at.x, at.y, at.z))
        for handle, at, pointer in zip(
            handles, (given.dstPos, given.srcPos), (given.dstPtr, given.srcPtr), strict=True
        )
    )
    return copy_of(c, target, source, extent, getattr(given, "kind", DEFAULT))


@serves("cudaMemcpy3D cudaMemcpy3DAsync")
def _copy_volume(c: Caller, given: Ref, stream: int | None = None) -> None:
    submit(c, volume_copy(c, given.get()), stream)


@serves("cudaMemcpy3DPeer cudaMemcpy3DPeerAsync")
def _copy_volume_between_gpus(c: Caller, given: Ref, stream: int | None = None) -> None:
    check_ordinal(c, max(given.get().srcDevice, given.get().dstDevice))
    _copy_volume(c, given, stream)


def driver_copy(c: Caller, given: Struct) -> Move | None:
    """From a CUDA_MEMCPY2D or a CUDA_MEMCPY3D."""
    extent = given.WidthInBytes, given.Height, getattr(given, "Depth", 1)

    def side(prefix: str) -> Side:
        def field(name: str) -> Struct:
            return getattr(given, prefix + name, 0)

        origin = field("XInBytes"), field("Y"), field("Z")
        if field("MemoryType") == _IN_ARRAY:
            return _in_array(c, number_of(field("Array")), origin, extent)
        address = number_of(field("Host")) if field("MemoryType") == _ON_HOST else field("Device")
        return _from(Side(address, None, field("Pitch"), field("Pitch") * field("Height")), origin)

    return copy_of(c, side("dst"), side("src"), extent)


@serves("cuMemcpy2D cuMemcpy2DUnaligned cuMemcpy2DAsync cuMemcpy3D cuMemcpy3DAsync")
@serves("cuMemcpy3DPeer cuMemcpy3DPeerAsync")
def _copy_described(c: Caller, given: Ref, stream: int | None = None) -> None:
    submit(c, driver_copy(c, given.get()), stream)
