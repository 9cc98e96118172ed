"""Does what the driver does before a launch: fills the constant banks."""

import math
import struct
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from warpsim.core._native import (
    LOCAL_REGION,
    SHARED_REGION,
    STACK_TOP_BYTES,
    Knowledge,
    region_base,
)
from warpsim.core.tables import ConstantBank
from warpsim.gpu.commands import LaunchShape
from warpsim.gpu.memory import AddressSpace, Allocation
from warpsim.gpu.modules import Function
from warpsim.kernels.contents import repeated_contents
from warpsim.kernels.signature import find_constant, pointer_bytes
from warpsim.toolchain.linking import USER_BANK

_BANK_BYTES, _GRID_WORKSPACE_BYTES = 64 << 10, 256


@dataclass(frozen=True, slots=True)
class _DriverOffsets:
    """Where compiled code looks in bank 0. Read from the code that CUDA 13 gives."""

    block: int
    grid: int
    stack_pointer: int
    dynamic_shared_bytes: int
    sm_count: int
    local_window: int
    shared_window: int | None
    constant_window: int  # the generic address of the `__constant__` variables
    parameter_window: int  # that of the bank with the parameters, from `parameter_window_start` on
    grid_workspace: int  # where `grid.sync()` counts: the high word of its address, then the low
    parameter_window_start: int = 0
    # Whether the launch has clusters, their shape, its reciprocals, their counts, and their size.
    cluster: tuple[int, ...] = ()


_TURING_TO_ADA = _DriverOffsets(0x0, 0xC, 0x28, 0x2C, 0x10C, 0x20, 0x18, 0x50, 0x40, 0x8C)
_HOPPER = replace(
    _TURING_TO_ADA,
    constant_window=0xD0,
    parameter_window=0x198,
    grid_workspace=0x44,
    parameter_window_start=0x210,
    cluster=(0x140, 0x144, 0x150, 0x15C, 0x188),
)
_BLACKWELL = _DriverOffsets(
    0x360,
    0x370,
    0x37C,
    0x2AC,
    0x2D0,
    0x2F8,
    None,
    0x120,
    0x348,
    0x254,
    0x380,
    (0x36C, 0x2A0, 0x2B0, 0x2C0, 0x2CC),
)


class BankLoader:
    """Bytes that nothing has put are unknown."""

    def __init__(
        self,
        function: Function,
        parameters: ConstantBank,
        constants: Mapping[str, ConstantBank],
        space: AddressSpace,
        user_bank: bytes | None = None,
    ) -> None:
        """`parameters` start at the first one. `constants` are by the variable's name.

        `user_bank` has all `__constant__` variables, in place of their initializers.
        """
        self._function, self._kernel, self._space = function, function.compiled, space
        kernel = function.compiled
        self._offsets = (
            _BLACKWELL if kernel.sm >= 100 else _HOPPER if kernel.sm >= 90 else _TURING_TO_ADA
        )
        self._contents = {n: bytearray(data) for n, data in kernel.constant_banks.items()}
        self._knowledge = {n: bytearray(len(data)) for n, data in self._contents.items()}
        self.windows: list[Allocation] = []
        if kernel.parameters:
            self._put(0, kernel.parameters[0].offset, parameters.contents, parameters.knowledge)
        for name, given in constants.items():
            symbol = find_constant(name, kernel)
            assert symbol  # the signature was checked
            self._put(symbol.bank, symbol.offset, given.contents, given.knowledge)
        for relocation in kernel.relocations:
            address = function.address_of(relocation.symbol) + relocation.addend
            self._put(relocation.bank, relocation.offset, pointer_bytes(address))
        if user_bank is not None:
            self._put(USER_BANK, 0, user_bank[:_BANK_BYTES])
        self._put_windows()

    def add_grid_workspace(self) -> None:
        """For a cooperative launch."""
        zeros = repeated_contents(_GRID_WORKSPACE_BYTES, b"")
        self.windows.append(self._space.allocate("the grid's barrier", zeros, private=True))
        words = divmod(self.windows[-1].address, 2**32)
        self._put(0, self._offsets.grid_workspace, struct.pack("<II", *words))

    def for_launch(self, shape: LaunchShape, sm_count: int) -> list[ConstantBank]:
        self._put_launch(shape, sm_count)
        if self._offsets.cluster:
            self._put_cluster(shape)
        return [
            ConstantBank(bytes(self._contents.get(n, b"")), bytes(self._knowledge.get(n, b"")))
            for n in range(max(self._contents) + 1)
        ]

    def _put(self, bank: int, offset: int, data: bytes, knowledge: bytes | None = None) -> None:
        end = offset + len(data)
        for store, filler, value in (
            (self._contents, 0, data),
            (self._knowledge, Knowledge.UNKNOWN, knowledge or bytes(len(data))),
        ):
            row = store.setdefault(bank, bytearray())
            row += bytes([filler]) * (end - len(row))
            row[offset:end] = value

    def _put_launch(self, shape: LaunchShape, sm_count: int) -> None:
        at, launch = self._offsets, shape.entry
        for offset, words in (
            (at.block, launch.block),
            (at.grid, launch.grid),
            (at.stack_pointer, (STACK_TOP_BYTES,)),
            (at.dynamic_shared_bytes, (launch.dynamic_shared_bytes,)),
            (at.sm_count, (sm_count,)),
        ):
            self._put(0, offset, struct.pack(f"<{len(words)}I", *words))
        self._put(0, at.local_window, pointer_bytes(region_base(LOCAL_REGION)))
        if at.shared_window is not None:
            self._put(0, at.shared_window, pointer_bytes(region_base(SHARED_REGION)))

    def _put_cluster(self, launch: LaunchShape) -> None:
        shape, grid = launch.cluster, launch.entry.grid
        # Code divides by multiplying with these and rounding down, so none may be too small.
        reciprocals = [np.float32(1 / side) for side in shape]
        reciprocals = [
            np.nextafter(one, 2 * one) if float(one) * side < 1 else one
            for one, side in zip(reciprocals, shape, strict=True)
        ]
        fields = (
            struct.pack("<I", bool(launch.entry.cluster or self._kernel.required_cluster)),
            struct.pack("<3I", *shape),
            struct.pack("<3f", *reciprocals),
            struct.pack("<3I", *(n // side for n, side in zip(grid, shape, strict=True))),
            struct.pack("<I", math.prod(shape)),
        )
        for offset, data in zip(self._offsets.cluster, fields, strict=True):
            self._put(0, offset, data)

    def _put_windows(self) -> None:
        """A generic pointer into a bank reads a copy of it in global memory."""
        at, kernel, code = self._offsets, self._kernel, self._function.text
        if USER_BANK in self._contents and f"c[0x0][{at.constant_window:#x}]" in code:
            address = self._place_copy("the __constant__ variables", USER_BANK, 0)
            self._put(0, at.constant_window, pointer_bytes(address))
        if kernel.parameters and f"c[0x0][{at.parameter_window:#x}]" in code:
            first = kernel.parameters[0].offset
            address = self._place_copy("the parameters", 0, first)
            self._put(
                0, at.parameter_window, pointer_bytes(address - first + at.parameter_window_start)
            )

    def _place_copy(self, name: str, bank: int, start: int) -> int:
        contents = bytes(self._contents[bank][start:])
        knowledge = Knowledge(max(self._knowledge[bank][start:], default=Knowledge.UNKNOWN))
        copy = repeated_contents(len(contents), contents, knowledge)
        self.windows.append(self._space.allocate(name, copy, private=True))
        return self.windows[-1].address
