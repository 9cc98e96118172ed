"""D = activation(alpha A B + beta C + bias), for a batch of column-major matrices."""

import struct
from dataclasses import dataclass, replace
from typing import NamedTuple

from warpsim.cuda.blas import tiling
from warpsim.cuda.blas.launching import (
    BFLOAT,
    DOUBLE,
    FLOAT,
    WORKSPACE_BYTES,
    DataType,
    Handle,
    Scalar,
    launch,
)
from warpsim.cuda.blas.tiling import Tiling
from warpsim.cuda.calls import Caller
from warpsim.cuda.operations import Geometry
from warpsim.devices import Device

RELU, GELU = 1, 2
_PARAMETERS = struct.Struct("8Q8q2d6i")  # as Product in kernels/product.cuh
_MOST_BLOCKS_ACROSS, _GROUP_TILES, _SUMMING_THREADS = 65535, 8, 256
_FIRST_AMPERE = 80


class Matrix(NamedTuple):
    address: int
    ld: int
    stride: int = 0  # to the next of the batch, in elements
    is_transposed: bool = False

    def width(self, element: DataType, widths: tuple[int, ...], extent: int) -> int:
        """The first so many elements at a time in which all its lines can be moved, or else 1."""
        sizes = self.address // element.size_bytes, self.ld, self.stride, extent
        return next((width for width in widths if not any(one % width for one in sizes)), 1)


@dataclass(frozen=True)
class Product:
    m: int
    n: int
    k: int
    a: Matrix
    b: Matrix
    c: Matrix
    d: Matrix
    alpha: Scalar
    beta: Scalar
    input: DataType
    output: DataType
    batch: int = 1
    is_indirect: bool = False  # each address is that of a pointer for each of the batch
    allows_tf32: bool = False
    bias: int = 0  # the address of one for each row
    activation: int = 0

    @property
    def sum(self) -> DataType:
        return DOUBLE if self.input is DOUBLE else FLOAT

    def uses_tensor_cores(self, device: Device) -> bool:
        if self.input is DOUBLE:
            return device.sm >= _FIRST_AMPERE and 2 * device.fp64_lanes >= device.fp32_lanes
        is_new = self.input is BFLOAT or self.input is FLOAT
        is_allowed = self.input is not FLOAT or self.allows_tf32
        return is_allowed and (device.sm >= _FIRST_AMPERE or not is_new)

    def widths(self, *, is_tensor: bool) -> tuple[int, int, int]:
        """Of a load of A, a load of B and a store. Indirect ones may have any alignment."""
        if self.is_indirect:
            return 1, 1, 1
        whole = 16 // self.input.size_bytes
        loads = (whole,) if is_tensor else (whole, 2)
        outputs = self.c, self.d, Matrix(self.bias, 0)
        return (
            self.a.width(self.input, loads, self.k if self.a.is_transposed else self.m),
            self.b.width(self.input, loads, self.n if self.b.is_transposed else self.k),
            min(one.width(self.output, (4, 2), self.m) for one in outputs),
        )

    def part(self, side: str, first: int, count: int) -> "Product":
        """So many of its rows (`m`), its columns (`n`) or its `batch`."""

        def moved(matrix: Matrix, element: DataType, sides: str) -> Matrix:
            sides = sides[::-1] if matrix.is_transposed else sides
            steps = {sides[0]: 1, sides[1]: matrix.ld, "batch": matrix.stride}
            step_bytes = 8 if self.is_indirect else steps.get(side, 0) * element.size_bytes
            return matrix._replace(address=matrix.address + first * step_bytes)

        return replace(
            self,
            m=count if side == "m" else self.m,
            n=count if side == "n" else self.n,
            batch=count if side == "batch" else self.batch,
            a=moved(self.a, self.input, "mk"),
            b=moved(self.b, self.input, "kn"),
            c=moved(self.c, self.output, "mn"),
            d=moved(self.d, self.output, "mn"),
            bias=self.bias and self.bias + (side == "m") * first * self.output.size_bytes,
        )


def multiply(c: Caller, handle: Handle, product: Product) -> None:
    p, device = product, c.context.device
    if not (p.m and p.n and p.batch):
        return
    is_tensor = p.uses_tensor_cores(device)
    widths = p.widths(is_tensor=is_tensor)
    tilings = tiling.candidates(p.input, is_tensor=is_tensor, is_aligned=min(widths[:2]) > 1)
    if p.input is FLOAT and not is_tensor and p.batch > 1:
        tilings = tiling.of_batched_floats(device.sm, p.m, p.n) or tilings
    split_bytes = p.m * p.n * p.batch * p.sum.size_bytes
    most_splits = WORKSPACE_BYTES // split_bytes if p.batch <= _MOST_BLOCKS_ACROSS else 1
    tile, splits = tiling.choose(tilings, p.m, p.n, p.k, p.batch, device.sm_count or 1, most_splits)
    k_per_split = max(1, -(-p.k // (splits * tile.k))) * tile.k
    splits = max(1, -(-p.k // k_per_split))
    rows, columns = -(-p.m // tile.m), -(-p.n // tile.n)
    groups = -(-columns // _GROUP_TILES)
    grid = -(-columns // groups), rows, groups * splits * p.batch
    if max(grid) > _MOST_BLOCKS_ACROSS:
        return _in_halves(c, handle, p, "batch" if p.batch > 1 else "m" if p.m > p.n else "n")
    partials = handle.workspace(c) if splits > 1 else 0
    matrices = p.a, p.b, p.c, p.d
    parameters = _PARAMETERS.pack(
        *(p.a.address, p.b.address, p.c.address, p.bias, p.d.address, partials),
        *(p.alpha.address, p.beta.address),
        *(one.ld for one in matrices),
        *(one.stride for one in matrices),
        *(p.alpha.value, p.beta.value, p.m, p.n, p.k, k_per_split, splits, groups),
    )
    defines = _defines(p, tile, widths, device) | {"IS_SPLIT": int(splits > 1)}
    stage_bytes = tile.stage_bytes(p.input, (p.a.is_transposed, not p.b.is_transposed))
    shared_bytes = int(defines["STAGES"]) * stage_bytes if tile.is_tensor else 0
    geometry = Geometry(grid, (tile.threads, 1, 1), shared_bytes)
    file_name = "tensor.cu" if tile.is_tensor else "simt.cu"
    launch(c, handle.stream, file_name, _name(p, tile), defines, geometry, parameters)
    if splits > 1:
        blocks = -(-p.m * p.n // _SUMMING_THREADS)
        geometry = Geometry((blocks, p.batch, 1), (_SUMMING_THREADS, 1, 1), 0)
        defines = _defines(p, tilings[0], (1, 1, 1), device) | {"IS_SPLIT": 0}
        defines |= {"A_IS_K_MAJOR": 0, "B_IS_K_MAJOR": 0}
        name = f"{p.input.letter}gemm_split_k"
        launch(c, handle.stream, "splits.cu", name, defines, geometry, parameters)


def _in_halves(c: Caller, handle: Handle, product: Product, side: str) -> None:
    if product.is_indirect and side != "batch":
        raise c.context.unsupported(f"{c.name} on matrices of this size")
    count = getattr(product, side)
    half = count // 2 if side == "batch" else count // 256 * 128
    multiply(c, handle, product.part(side, 0, half))
    multiply(c, handle, product.part(side, half, count - half))


def _name(p: Product, tile: Tiling) -> str:
    kind = "tf32" if tile.is_tensor and p.input is FLOAT else p.input.letter
    layout = "".join("nt"[one.is_transposed] for one in (p.a, p.b))
    return f"{kind}gemm_{tile.m}x{tile.n}_{layout}"


def _defines(
    p: Product, tile: Tiling, widths: tuple[int, int, int], device: Device
) -> dict[str, str | int]:
    stages = 2
    if device.sm >= _FIRST_AMPERE and min(widths[:2]) > 1:
        two_blocks = device.shared_bytes_per_sm // (2 * tile.stage_bytes(p.input, (True, True)))
        stages = min(tiling.MOST_STAGES, max(3, two_blocks))
    # That leaves a thread 255 registers, or 168, or 128 in the largest block.
    resident_threads = 256 if tile.is_tensor or p.input is DOUBLE else max(384, 2 * tile.threads)
    return {
        "INPUT": p.input.name,
        "OUTPUT": p.output.name,
        "SUM": p.sum.name,
        "ELEMENT": "wmma::precision::tf32" if p.input is FLOAT else p.input.name,
        "IS_TENSOR": int(tile.is_tensor),
        "TILE_M": tile.m,
        "TILE_N": tile.n,
        "TILE_K": tile.k,
        "EACH_M": tile.each_m,
        "EACH_N": tile.each_n,
        "THREADS": tile.threads,
        "RESIDENT_BLOCKS": resident_threads // tile.threads,
        "STAGES": stages,
        "A_IS_K_MAJOR": int(p.a.is_transposed),
        "B_IS_K_MAJOR": int(not p.b.is_transposed),
        "A_WIDTH": widths[0],
        "B_WIDTH": widths[1],
        "OUTPUT_WIDTH": widths[2],
        "INDIRECT": int(p.is_indirect),
        "READS_ALPHA": int(bool(p.alpha.address)),
        "READS_BETA": int(bool(p.beta.address)),
        "HAS_BIAS": int(bool(p.bias)),
        "ACTIVATION": p.activation,
    }
