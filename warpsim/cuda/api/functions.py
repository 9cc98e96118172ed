"""A kernel's attributes and its occupancy."""

import math
from bisect import bisect_left
from dataclasses import replace

from warpsim.answers import answer_compiled
from warpsim.cuda.api.launches import CACHE_PREFERENCES, entry_of, geometry_of, kernel_at
from warpsim.cuda.calls import Caller, Ref, names_of, serves
from warpsim.cuda.errors import CudaError, require
from warpsim.cuda.modules import Kernel
from warpsim.cuda.operations import Geometry
from warpsim.devices import WARP_SIZE
from warpsim.launch import limits
from warpsim.spec import LaunchResult
from warpsim.toolchain.linking import USER_BANK

# The fields of cudaFuncAttributes, in the order in which CUfunction_attribute numbers them.
_FIELDS = (
    "maxThreadsPerBlock",
    "sharedSizeBytes",
    "constSizeBytes",
    "localSizeBytes",
    "numRegs",
    "ptxVersion",
    "binaryVersion",
    "cacheModeCA",
    "maxDynamicSharedSizeBytes",
    "preferredShmemCarveout",
    "clusterDimMustBeSet",
    "requiredClusterWidth",
    "requiredClusterHeight",
    "requiredClusterDepth",
    "nonPortableClusterSizeAllowed",
    "clusterSchedulingPolicyPreference",
)
_PORTABLE_CLUSTER = 8
_SHARED_MEMORY_MODE, _FIRST_OVERSIZED_MODE = 16, 3  # the driver numbers the attribute one higher


def _most_threads(c: Caller, kernel: Kernel) -> int:
    device, compiled = c.context.device, kernel.resources
    sizes = range(WARP_SIZE, device.max_threads_per_block + 1, WARP_SIZE)
    warps = bisect_left(
        sizes, True, key=lambda n: not limits.blocks_by_registers(device, n, compiled.registers)
    )
    return min(warps * WARP_SIZE, compiled.max_threads_per_block or device.max_threads_per_block)


def _attributes(c: Caller, handle: int) -> dict[str, int]:
    kernel = kernel_at(c, handle)
    compiled, opted = kernel.resources, kernel.max_dynamic_shared_bytes
    default_bytes = max(0, c.context.device.max_shared_bytes_per_block - compiled.shared_bytes)
    values = (
        _most_threads(c, kernel),
        compiled.shared_bytes,
        len(compiled.constant_banks.get(USER_BANK, b"")),
        compiled.local_bytes,
        compiled.registers,
        kernel.module.ptx_sm,
        compiled.sm,
        0,
        default_bytes if opted is None else opted,
        -1 if kernel.carveout_percent is None else kernel.carveout_percent,
        compiled.needs_cluster,
        *(compiled.required_cluster or (0, 0, 0)),
        kernel.non_portable_cluster,
        0,
    )
    return dict(zip(_FIELDS, values, strict=True))


@serves("cudaFuncGetAttributes")
def _get_attributes(c: Caller, out: Ref, handle: int) -> None:
    out.set(_attributes(c, handle))


@serves("cuFuncGetAttribute cuKernelGetAttribute")
def _get_attribute(c: Caller, out: Ref, attribute: int, handle: int) -> None:
    require(0 <= attribute < len(_FIELDS))
    out.set(_attributes(c, handle)[_FIELDS[attribute]])


@serves("cudaFuncSetAttribute cuFuncSetAttribute cudaKernelSetAttributeForDevice")
def _set_attribute(c: Caller, handle: int, attribute: int, value: int) -> None:
    kernel, name = kernel_at(c, handle), names_of("enum cudaFuncAttribute", "").get(attribute)
    if name == "cudaFuncAttributeMaxDynamicSharedMemorySize":
        most_bytes = c.context.device.max_shared_bytes_per_block_optin
        require(0 <= value <= most_bytes - kernel.resources.shared_bytes)
        kernel.max_dynamic_shared_bytes = value
    elif name == "cudaFuncAttributePreferredSharedMemoryCarveout":
        require(-1 <= value <= 100)
        kernel.carveout_percent = value
    elif name == "cudaFuncAttributeNonPortableClusterSizeAllowed":
        kernel.non_portable_cluster = bool(value)
    elif attribute == _SHARED_MEMORY_MODE + c.is_driver and value >= _FIRST_OVERSIZED_MODE:
        raise CudaError("InvalidValue")  # which no GPU of the catalogue has
    elif name != "cudaFuncAttributeClusterSchedulingPolicyPreference":
        raise c.context.unsupported(f"{c.name} with {name or attribute}")


@serves("cuKernelSetAttribute")
def _set_kernel_attribute(c: Caller, attribute: int, value: int, handle: int) -> None:
    _set_attribute(c, handle, attribute, value)


@serves("cudaFuncSetCacheConfig cuFuncSetCacheConfig cuKernelSetCacheConfig")
def _set_cache_preference(c: Caller, handle: int, preference: int) -> None:
    require(0 <= preference < len(CACHE_PREFERENCES))
    kernel_at(c, handle).cache_preference = CACHE_PREFERENCES[preference]


@serves("cuFuncSetBlockShape cuFuncSetSharedSize")
def _set_for_old_launches(c: Caller, handle: int) -> None:
    """Only cuLaunchGrid would read it, and that is refused."""
    kernel_at(c, handle)


@serves("cudaFuncGetName cuFuncGetName cuKernelGetName")
def _name(c: Caller, out: Ref, handle: int) -> None:
    symbol = kernel_at(c, handle).symbol.encode() + b"\0"
    block = c.context.memory.allocate("pinned", len(symbol), c.process)
    c.process.write(block.address, symbol)
    out.set(block.address)


@serves("cudaFuncGetParamInfo cuFuncGetParamInfo cuKernelGetParamInfo")
def _parameter(c: Caller, handle: int, index: int, offset: Ref, size_bytes: Ref) -> None:
    require(index < len(parameters := kernel_at(c, handle).resources.parameters))
    offset.set(parameters[index].offset - parameters[0].offset)
    size_bytes.set_if_given(parameters[index].size_bytes)


@serves("cudaFuncGetParamCount cuFuncGetParamCount cuKernelGetParamCount")
def _parameter_count(c: Caller, handle: int, out: Ref) -> None:
    out.set(len(kernel_at(c, handle).resources.parameters))


def _answer(c: Caller, kernel: Kernel, geometry: Geometry) -> LaunchResult:
    return answer_compiled(c.context.job, entry_of(c, kernel, geometry), kernel.resources)


def _blocks_per_sm(c: Caller, kernel: Kernel, threads: int, shared_bytes: int) -> int:
    """As NVIDIA's calculator, which knows nothing of a kernel's bounds or its shape of block."""
    entry = entry_of(c, kernel, Geometry((1, 1, 1), (threads, 1, 1), shared_bytes))
    compiled = replace(kernel.resources, required_block=None, max_threads_per_block=None)
    occupancy = answer_compiled(c.context.job, entry, compiled).occupancy
    return occupancy.blocks_per_sm if occupancy else 0


@serves("cudaOccupancyMaxActiveBlocksPerMultiprocessor cuOccupancyMaxActiveBlocksPerMultiprocessor")
@serves("cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags")
@serves("cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags")
def _occupancy(c: Caller, out: Ref, handle: int, threads: int, shared_bytes: int) -> None:
    require(threads > 0)
    out.set(_blocks_per_sm(c, kernel_at(c, handle), threads, shared_bytes))


@serves("cuOccupancyMaxPotentialBlockSize cuOccupancyMaxPotentialBlockSizeWithFlags")
def _best_block(
    c: Caller, grid: Ref, block: Ref, handle: int, function: int, shared_bytes: int, most: int
) -> None:
    if function:
        raise c.context.unsupported(f"{c.name} with a function for the size of shared memory")
    kernel = kernel_at(c, handle)
    most = min(most or 2**31, _most_threads(c, kernel))
    sizes = [most, *range((most - 1) // WARP_SIZE * WARP_SIZE, 0, -WARP_SIZE)]
    best = max(sizes, key=lambda size: size * _blocks_per_sm(c, kernel, size, shared_bytes))
    grid.set(_blocks_per_sm(c, kernel, best, shared_bytes) * (c.context.device.sm_count or 0))
    block.set(best)


@serves("cudaOccupancyAvailableDynamicSMemPerBlock cuOccupancyAvailableDynamicSMemPerBlock")
def _available_shared(c: Caller, out: Ref, handle: int, blocks: int, threads: int) -> None:
    kernel, sizes = kernel_at(c, handle), range(c.context.device.shared_bytes_per_sm + 1)
    require(threads > 0 and 0 < blocks <= _blocks_per_sm(c, kernel, threads, 0))
    out.set(
        bisect_left(sizes, True, key=lambda n: _blocks_per_sm(c, kernel, threads, n) < blocks) - 1
    )


@serves("cudaOccupancyMaxActiveClusters cuOccupancyMaxActiveClusters")
def _active_clusters(c: Caller, out: Ref, handle: int, config: Ref) -> None:
    kernel, geometry = kernel_at(c, handle), geometry_of(c, config.get())
    cluster = geometry.cluster or kernel.resources.required_cluster
    require(cluster, "InvalidClusterSize")
    answer = _answer(c, kernel, geometry)
    resident = answer.occupancy.max_resident_blocks if answer.valid and answer.occupancy else 0
    out.set((resident or 0) // math.prod(cluster or ()))


@serves("cudaOccupancyMaxPotentialClusterSize cuOccupancyMaxPotentialClusterSize")
def _largest_cluster(c: Caller, out: Ref, handle: int, config: Ref) -> None:
    kernel, geometry = kernel_at(c, handle), geometry_of(c, config.get())
    most = c.context.device.max_cluster_blocks
    sizes = range(most if kernel.non_portable_cluster else min(most, _PORTABLE_CLUSTER), 0, -1)
    shapes = (geometry._replace(grid=(size, 1, 1), cluster=(size, 1, 1)) for size in sizes)
    if kernel.resources.required_cluster:
        return out.set(math.prod(kernel.resources.required_cluster))
    out.set(next((one.grid[0] for one in shapes if _answer(c, kernel, one).valid), 0))
