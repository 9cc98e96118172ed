"""Launching kernels."""

from dataclasses import replace
from typing import get_args

from warpsim.answers import answer_compiled
from warpsim.cuda.calls import Caller, Ref, Struct, names_of, number_of, serves
from warpsim.cuda.errors import CudaError, require
from warpsim.cuda.modules import Kernel
from warpsim.cuda.operations import Configuration, Geometry, KernelCall, Sides
from warpsim.gpu import LaunchShape
from warpsim.launch import cluster_of, in_blocks
from warpsim.spec import Launch, LaunchError
from warpsim.spec.kernels import ModuleKernel
from warpsim.spec.launches import CachePreference

CACHE_PREFERENCES: tuple[CachePreference, ...] = get_args(CachePreference)  # as cudaFuncCache
_MOST_CONFIGURATIONS = 16_384
_NEAR_BYTES = 4096  # arguments that lie so near each other are read together
_BUFFER_POINTER, _BUFFER_SIZE = 1, 2  # of cuLaunchKernel's `extra`
# These allow or suggest, so that a launch is right without them.
_HINTS = {
    "Ignore",
    "AccessPolicyWindow",
    "SynchronizationPolicy",
    "ClusterSchedulingPolicyPreference",
    "ProgrammaticStreamSerialization",
    "Priority",
    "MemSyncDomainMap",
    "MemSyncDomain",
    "PreferredClusterDimension",
    "PreferredSharedMemoryCarveout",
}


def sides_of(dim3: Struct) -> Sides:
    return dim3.x, dim3.y, dim3.z


def kernel_at(c: Caller, handle: int) -> Kernel:
    return c.context.find(
        handle, Kernel, "InvalidResourceHandle" if c.is_driver else "InvalidDeviceFunction"
    )


def entry_of(c: Caller, kernel: Kernel, geometry: Geometry) -> Launch:
    preference = CACHE_PREFERENCES[c.context.settings_of_program.get("cache", 0)]
    return Launch(
        kernel=ModuleKernel(module="", name=kernel.symbol),
        grid=geometry.grid,
        block=geometry.block,
        dynamic_shared_bytes=geometry.shared_bytes,
        max_dynamic_shared_bytes=kernel.max_dynamic_shared_bytes,
        carveout_percent=kernel.carveout_percent,
        cache_preference=preference
        if kernel.cache_preference == "none"
        else kernel.cache_preference,
        cluster=geometry.cluster,
        non_portable_cluster=kernel.non_portable_cluster,
        cooperative=geometry.cooperative,
    )


def configuration_of(c: Caller, kernel: Kernel, geometry: Geometry) -> Configuration:
    known, preference = c.context.configurations, c.context.settings_of_program.get("cache")
    attributes = kernel.max_dynamic_shared_bytes, kernel.carveout_percent, kernel.cache_preference
    if (
        key := (kernel, geometry, attributes, kernel.non_portable_cluster, preference)
    ) not in known:
        entry = entry_of(c, kernel, geometry)
        answer = answer_compiled(c.context.job, entry, kernel.resources)
        if answer.errors:
            errors = tuple(_as_returned(c, error, entry) for error in answer.errors)
            c.context.ledger.refuse(replace(answer, errors=errors))
            raise CudaError(errors[0].cuda_error.removeprefix("cudaError"))
        assert answer.occupancy
        entry = in_blocks(entry, kernel.resources)
        cluster = cluster_of(entry, kernel.resources)
        if len(known) == _MOST_CONFIGURATIONS:
            known.clear()
        shape = LaunchShape(entry, answer.occupancy, kernel.resources.barriers, cluster)
        known[key] = Configuration(kernel, geometry, shape, answer)
    return known[key]


def _as_returned(c: Caller, error: LaunchError, entry: Launch) -> LaunchError:
    """CUDA 13 calls an oversized block an invalid value, as the driver does any bad shape."""
    is_oversized = error.resource == "block" and 0 not in entry.block
    if error.cuda_error == "cudaErrorInvalidConfiguration" and (c.is_driver or is_oversized):
        return replace(error, cuda_error="cudaErrorInvalidValue")
    return error


def kernel_call(
    c: Caller, handle: int, geometry: Geometry, arguments: int, extra: int = 0
) -> KernelCall:
    """`arguments` is the address of the array of pointers to them."""
    kernel = kernel_at(c, handle)
    configuration, (size_bytes, spans) = configuration_of(c, kernel, geometry), kernel.layout
    data = bytearray(size_bytes)
    if spans and extra and not arguments:
        packed = _packed_arguments(c, extra)[:size_bytes]
        data[: len(packed)] = packed
    elif spans:
        read = c.process.read
        pointers = memoryview(read(arguments, 8 * len(spans))).cast("Q")
        low, high = min(pointers), max(pointers)
        near = b""
        if high - low < _NEAR_BYTES:
            near = read(low, high - low + spans[pointers.tolist().index(high)][1])
        for (start, size), pointer in zip(spans, pointers, strict=True):
            found = near[pointer - low : pointer - low + size]
            data[start : start + size] = found if len(found) == size else read(pointer, size)
    return KernelCall(configuration, bytes(data))


def _packed_arguments(c: Caller, extra: int) -> bytes:
    def word(address: int) -> int:
        return int.from_bytes(c.process.read(address, 8), "little")

    given = {}
    while key := word(extra):
        given[key], extra = word(extra + 8), extra + 16
    require(_BUFFER_POINTER in given and _BUFFER_SIZE in given)
    return c.process.read(given[_BUFFER_POINTER], word(given[_BUFFER_SIZE]))


@serves("cudaLaunchKernel cudaLaunchCooperativeKernel")
def _launch(
    c: Caller,
    kernel: int,
    grid: Sides,
    block: Sides,
    arguments: int,
    shared_bytes: int,
    stream: int,
) -> None:
    geometry = Geometry(grid, block, shared_bytes, None, "Cooperative" in c.name)
    c.context.queue.submit(kernel_call(c, kernel, geometry, arguments), c.context.stream(c, stream))


@serves("cuLaunchKernel cuLaunchCooperativeKernel")
def _launch_by_driver(
    c: Caller,
    kernel: int,
    grid_x: int,
    grid_y: int,
    grid_z: int,
    block_x: int,
    block_y: int,
    block_z: int,
    shared_bytes: int,
    stream: int,
    arguments: int,
    extra: int = 0,
) -> None:
    sides = (grid_x, grid_y, grid_z), (block_x, block_y, block_z)
    geometry = Geometry(*sides, shared_bytes, None, "Cooperative" in c.name)
    call = kernel_call(c, kernel, geometry, arguments, extra)
    c.context.queue.submit(call, c.context.stream(c, stream))


def plain_geometry(given: Struct) -> Geometry:
    """Of a launch's configuration or a kernel node's parameters, the runtime's or the driver's."""
    if hasattr(given, "gridDim"):
        shared_bytes = getattr(given, "dynamicSmemBytes", None) or getattr(
            given, "sharedMemBytes", 0
        )
        return Geometry(sides_of(given.gridDim), sides_of(given.blockDim), shared_bytes)
    grid, block = (
        (given.gridDimX, given.gridDimY, given.gridDimZ),
        (given.blockDimX, given.blockDimY, given.blockDimZ),
    )
    return Geometry(grid, block, given.sharedMemBytes)


def attribute_name(number: int) -> str | None:
    return names_of("cudaLaunchAttributeID", "cudaLaunchAttribute").get(number)


def with_attribute(c: Caller, geometry: Geometry, number: int, value: Struct) -> Geometry:
    if (name := attribute_name(number)) == "Cooperative":
        return geometry._replace(cooperative=bool(value.cooperative))
    if name == "ClusterDimension":
        return geometry._replace(cluster=sides_of(value.clusterDim))
    if name not in _HINTS:
        raise c.context.unsupported(f"A launch with cudaLaunchAttribute{name}")
    return geometry


def geometry_of(c: Caller, given: Struct) -> Geometry:
    """With its attributes."""
    geometry = plain_geometry(given)
    for one in Ref.of(c.process, given.attrs).array(given.numAttrs):
        geometry = with_attribute(c, geometry, one.id, one.value if c.is_driver else one.val)
    return geometry


@serves("cudaLaunchKernelExC cuLaunchKernelEx")
def _launch_with_attributes(
    c: Caller, config: Ref, kernel: int, arguments: int, extra: int = 0
) -> None:
    given = config.get()
    stream = c.context.stream(c, number_of(given.hStream if c.is_driver else given.stream))
    c.context.queue.submit(kernel_call(c, kernel, geometry_of(c, given), arguments, extra), stream)
