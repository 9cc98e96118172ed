"""The program's code. An image is unpacked, and a kernel disassembled, only when it is needed."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from warpsim import toolchain
from warpsim.cuda.errors import CudaError, require
from warpsim.cuda.memory import Block, Kind, Memory
from warpsim.devices import Device
from warpsim.errors import CompileError, SpecError
from warpsim.gpu import Gpu, Module, Pointer
from warpsim.gpu.modules import Function, initial_contents
from warpsim.kernels.contents import bytes_of, contents_of
from warpsim.kernels.signature import parameter_bytes
from warpsim.spec.launches import CachePreference
from warpsim.toolchain import CompiledKernel, MachineCode, cache, cubin, names
from warpsim.toolchain.cubin import Module as Elf
from warpsim.toolchain.linking import USER_BANK


@dataclass(frozen=True)
class Loader:
    """What all modules need."""

    device: Device
    gpu: Gpu
    memory: Memory
    cache_dir: Path
    cancelled: Callable[[], bool]
    warn: Callable[[str], None]


@dataclass(eq=False)
class ProgramModule:
    loader: Loader
    read_image: Callable[[], bytes]
    managed: dict[str, int] = field(default_factory=dict)  # where the host keeps each one's address
    kernels: dict[str, "Kernel"] = field(default_factory=dict)
    # Variables that the device's code has lost, as nothing there uses them.
    _unused: dict[str, Block] = field(default_factory=dict)

    @cached_property
    def image(self) -> bytes:
        return self.read_image()

    @cached_property
    def cubin(self) -> bytes:
        loader = self.loader
        try:
            data = toolchain.cubin_of(
                self.image, loader.device.sm, cache_dir=loader.cache_dir, cancelled=loader.cancelled
            )
            with cubin.reading_untrusted():
                Elf(data).check_runs_on(loader.device.sm)
        except SpecError as error:
            (message,) = (text for texts in error.errors.values() for text in texts)
            loader.warn(f"A module of the program does not run on {loader.device.name}. {message}")
            is_other_gpu = "-arch=" in message
            raise CudaError(
                "NoKernelImageForDevice" if is_other_gpu else "InvalidKernelImage"
            ) from None
        except CompileError as error:
            loader.warn(f"A module's PTX does not compile for {loader.device.name}: {error}")
            raise CudaError("InvalidPtx") from None
        return data

    @cached_property
    def _elf(self) -> Elf:
        return Elf(self.cubin)

    @cached_property
    def symbols(self) -> dict[str, names.Signature]:
        return {one.symbol: one for one in self._elf.kernels}

    @property
    def ptx_sm(self) -> int:
        """The architecture that its source was compiled for, by which CUB picks its kernels."""
        return self._elf.virtual_sm

    @cached_property
    def _digest(self) -> bytes:
        return hashlib.sha256(self.cubin).digest()

    def machine_code(self, symbol: str) -> MachineCode:
        require(symbol in self.symbols, "InvalidDeviceFunction")
        question = b"kernel " + self._digest + symbol.encode()
        answer = cache.cached(
            self.loader.cache_dir, question, lambda: self._elf.read(self.symbols[symbol]).encode()
        )
        return MachineCode.decode(answer)

    def kernel(self, symbol: str) -> "Kernel":
        return self.kernels.setdefault(symbol, Kernel(self, symbol))

    @cached_property
    def _any_kernel(self) -> CompiledKernel | None:
        """Each has all of the module's variables."""
        used = [one for one in self.kernels.values() if "resources" in vars(one)]
        if used or not self.symbols:
            return used[0].resources if used else None
        return self.kernel(next(iter(self.symbols))).resources

    @cached_property
    def variables(self) -> dict[str, Block]:
        declared = self._any_kernel.global_variables if self._any_kernel else ()
        allocate = self.loader.memory.allocate
        blocks = {
            one.name: allocate(
                "managed" if one.name in self.managed else "device",
                one.size_bytes,
                name=names.as_written(one.name),
            )
            for one in declared
        }
        addresses = {name: block.address for name, block in blocks.items()}
        for variable in declared:
            contents, block = initial_contents(variable, addresses), blocks[variable.name]
            if window := self.loader.memory.windows.get(block.allocation.region):
                start, data = block.part.offset_bytes, bytes_of(contents, 0, block.size_bytes)
                window.bytes[start : start + len(data)] = data
            else:
                self.loader.gpu.store.put(block.allocation, contents)
        return blocks

    @cached_property
    def constants(self) -> Block | None:
        """All `__constant__` variables, from which each launch fills its bank."""
        if not (kernel := self._any_kernel) or not (given := kernel.constant_banks.get(USER_BANK)):
            return None
        bank = bytearray(given)
        for one in kernel.relocations:
            if one.bank == USER_BANK and one.symbol in self.variables:
                address = self.variables[one.symbol].address + one.addend
                bank[one.offset : one.offset + 8] = address.to_bytes(8, "little")
        block = self.loader.memory.allocate("device", len(bank), name="the __constant__ variables")
        self.loader.gpu.store.put(block.allocation, contents_of(bank))
        return block

    def variable(self, symbol: str, registered_bytes: int | None = None) -> tuple[int, int]:
        """Its address and its size."""
        if block := self.variables.get(symbol) or self._unused.get(symbol):
            return block.address, block.size_bytes
        name = names.demangle(symbol)
        for one in self._any_kernel.constant_symbols if self._any_kernel else ():
            if one.name == name and self.constants:
                return self.constants.address + one.offset, one.size_bytes
        if registered_bytes is None:
            raise CudaError("SymbolNotFound")
        kind: Kind = "managed" if symbol in self.managed else "device"
        self._unused[symbol] = self.loader.memory.allocate(kind, registered_bytes, name=name)
        return self.variable(symbol)

    @cached_property
    def on_gpu(self) -> Module:
        bound = {
            name: Pointer(one.allocation, one.part.offset_bytes)
            for name, one in self.variables.items()
        }
        return self.loader.gpu.load_module(bound)

    def reset(self) -> None:
        """Its variables get new memory and their first values when they are next needed."""
        for name in ("variables", "constants", "on_gpu") if not self.managed else ():
            vars(self).pop(name, None)
        for kernel in self.kernels.values():
            vars(kernel).pop("function", None)


@dataclass(eq=False)
class Kernel:
    module: ProgramModule
    symbol: str
    host: int = 0  # the address of its host function, if it has one
    # What cudaFuncSetAttribute and cudaFuncSetCacheConfig have set.
    max_dynamic_shared_bytes: int | None = None
    carveout_percent: int | None = None
    cache_preference: CachePreference = "none"
    non_portable_cluster: bool = False

    @cached_property
    def _machine_code(self) -> MachineCode:
        return self.module.machine_code(self.symbol)

    @cached_property
    def resources(self) -> CompiledKernel:
        """Without its instructions."""
        return self._machine_code.kernel

    @cached_property
    def layout(self) -> tuple[int, list[tuple[int, int]]]:
        """The size of its parameters, and the offset and size of each."""
        parameters = self.resources.parameters
        spans = [(one.offset - parameters[0].offset, one.size_bytes) for one in parameters]
        return parameter_bytes(self.resources), spans

    @cached_property
    def _compiled(self) -> CompiledKernel:
        loader = self.module.loader
        return toolchain.disassemble_kernel(
            self._machine_code, cache_dir=loader.cache_dir, cancelled=loader.cancelled
        )

    @cached_property
    def function(self) -> Function:
        return self.module.on_gpu.function(self._compiled)
