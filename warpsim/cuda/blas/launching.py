"""Compiles the library's kernels as they are needed, and queues them as the program's own."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from warpsim import toolchain
from warpsim.cuda.api.launches import configuration_of
from warpsim.cuda.calls import Caller
from warpsim.cuda.modules import ProgramModule
from warpsim.cuda.operations import Geometry, KernelCall
from warpsim.kernels.kinds import LIBRARY_PREFIX

# The largest that cuBLAS's manual recommends under cublasSetWorkspace.
WORKSPACE_BYTES = 32 << 20


class DataType(NamedTuple):
    name: str  # in C++
    letter: str  # in a kernel's name
    size_bytes: int


FLOAT, DOUBLE = DataType("float", "s", 4), DataType("double", "d", 8)
HALF, BFLOAT = DataType("__half", "h", 2), DataType("__nv_bfloat16", "b", 2)
DATA_TYPES = {0: FLOAT, 1: DOUBLE, 2: HALF, 14: BFLOAT}  # by cudaDataType


class Scalar(NamedTuple):
    value: float = 0
    address: int = 0  # on the device, in place of the value


@dataclass(eq=False)
class Handle:
    stream: int = 0
    scalars_are_on_device: bool = False
    math_mode: int = 0

    def workspace(self, c: Caller) -> int:
        """Its address. It takes none of the GPU's memory, as cuBLAS can add splits up in place."""
        stream, known = c.context.stream(c, self.stream), c.context.workspaces
        if stream not in known:
            # Calls are executed one after the other, but for those on the branches of a graph.
            gone = next((one for one in known if one.is_destroyed), None)
            if gone and not stream.capture:
                known[stream] = known.pop(gone)
            else:
                known[stream] = c.context.memory.allocate(
                    "device", WORKSPACE_BYTES, name="cuBLAS's workspace", is_reservation=True
                ).address
        return known[stream]


@cache
def _text(file_name: str) -> str:
    return Path(__file__).with_name("kernels").joinpath(file_name).read_text()


def launch(
    c: Caller,
    stream: int,
    file_name: str,
    name: str,
    defines: Mapping[str, str | int],
    geometry: Geometry,
    parameters: bytes,
) -> None:
    context, symbol = c.context, LIBRARY_PREFIX + name
    if (key := (symbol, *defines.items())) not in context.library:
        headers = {"product.cuh": _text("product.cuh")}
        source = toolchain.Source(_text(file_name), symbol, {**defines, "NAME": symbol}, headers)
        cubin = toolchain.compile_for_driver(
            source, context.device.sm, context.loader.cache_dir
        ).cubin
        module = ProgramModule(context.loader, lambda: cubin)
        context.modules.append(module)
        context.library[key] = module.kernel(symbol)
    kernel = context.library[key]
    kernel.max_dynamic_shared_bytes = geometry.shared_bytes
    call = KernelCall(configuration_of(c, kernel, geometry), parameters)
    context.queue.submit(call, context.stream(c, stream))
