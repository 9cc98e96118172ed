"""What a stream or a graph's node may hold."""

from dataclasses import dataclass
from typing import NamedTuple

from warpsim.cuda.memory import Block
from warpsim.cuda.modules import Kernel
from warpsim.cuda.process import Process
from warpsim.gpu import LaunchShape, Pointer
from warpsim.spec import Copy, LaunchResult, Memset

Sides = tuple[int, int, int]


class Geometry(NamedTuple):
    grid: Sides
    block: Sides
    shared_bytes: int
    cluster: Sides | None = None
    cooperative: bool = False


@dataclass(frozen=True, slots=True, eq=False)
class Configuration:
    """A kernel and its geometry, as the launch rules found them."""

    kernel: Kernel
    geometry: Geometry  # as the program gave it
    shape: LaunchShape
    answer: LaunchResult


@dataclass(frozen=True, slots=True)
class KernelCall:
    configuration: Configuration
    parameters: bytes


@dataclass(frozen=True, slots=True)
class Side:
    """Of a copy: rows of bytes, in slices."""

    address: int
    on_gpu: Pointer | None  # in device or managed memory
    pitch_bytes: int = 0
    slice_bytes: int = 0


@dataclass(frozen=True, slots=True)
class Move:
    """A copy, or with a `pattern` in place of a source, a memset."""

    entry: Copy | Memset | None  # None if the GPU has no part in it
    process: Process
    target: Side
    source: Side | bytes
    extent: tuple[int, int, int]  # bytes in a row, rows, and slices
    staged: bytes | None = None  # the source's, where the host may change it once the call returns


@dataclass(frozen=True, slots=True)
class HostCall:
    process: Process
    function: int
    data: int
    stream: int | None = None  # for a function that takes a stream and a status


@dataclass(frozen=True, slots=True)
class Allocate:
    """A graph's allocation, whose address is the same at each launch."""

    block: Block


@dataclass(frozen=True, slots=True)
class Free:
    block: Block


Operation = KernelCall | Move | HostCall | Allocate | Free
