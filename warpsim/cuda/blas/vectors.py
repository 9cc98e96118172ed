"""Level 1: updates of vectors, and sums over them."""

import struct
from typing import NamedTuple

from warpsim.cuda.api.copies import copy_bytes
from warpsim.cuda.blas.launching import DOUBLE, FLOAT, DataType, Handle, Scalar, launch
from warpsim.cuda.calls import Caller
from warpsim.cuda.operations import Geometry

_PARAMETERS = struct.Struct("5Q2qd2i")  # as Vectors in kernels/vectors.cu
_THREADS, _EACH, _MOST_PARTIALS, _PARTIAL_BYTES = 256, 4, 1024, 16


class Vector(NamedTuple):
    address: int = 0
    step: int = 0  # in elements. With a negative one, `address` is that of the last

    def start(self, count: int, element: DataType) -> int:
        return self.address - min(0, self.step) * (count - 1) * element.size_bytes


class Operation(NamedTuple):
    name: str  # as in the enum of kernels/vectors.cu
    element: DataType
    length: int
    x: Vector
    y: Vector = Vector()
    alpha: Scalar = Scalar()


def update(c: Caller, handle: Handle, operation: Operation) -> None:
    if operation.length > 0:
        _launch(c, handle, operation, -(-operation.length // (_THREADS * _EACH)))


def reduce(c: Caller, handle: Handle, operation: Operation, result: int) -> None:
    """Unless the handle's scalars are on the device, `result` is the host's, and this waits."""
    blocks = min(max(1, -(-operation.length // (_THREADS * _EACH))), _MOST_PARTIALS)
    partials = handle.workspace(c)
    on_device = result if handle.scalars_are_on_device else partials + blocks * _PARTIAL_BYTES
    _launch(c, handle, operation, blocks, partials)
    _launch(c, handle, operation, 1, partials, on_device, blocks)
    if not handle.scalars_are_on_device:
        size_bytes = 4 if operation.name in ("amax", "amin") else operation.element.size_bytes
        copy_bytes(c, result, on_device, size_bytes, handle.stream)
        c.context.queue.wait(c.context.stream(c, handle.stream).frontier)


def _launch(
    c: Caller,
    handle: Handle,
    operation: Operation,
    blocks: int,
    partials: int = 0,
    result: int = 0,
    partial_count: int = 0,
) -> None:
    name, element, length, x, y, alpha = operation
    parameters = _PARAMETERS.pack(
        *(x.start(length, element), y.start(length, element), alpha.address, partials, result),
        *(x.step, y.step, alpha.value, length, partial_count),
    )
    defines: dict[str, str | int] = {
        "ELEMENT": element.name,
        "SUM": (DOUBLE if element is DOUBLE else FLOAT).name,
        "OPERATION": name,
        "IS_LAST_STEP": int(partial_count > 0),
    }
    name = f"{element.letter}{name}{'_last_step' if partial_count else ''}"
    geometry = Geometry((blocks, 1, 1), (_THREADS, 1, 1), 0)
    launch(c, handle.stream, "vectors.cu", name, defines, geometry, parameters)
