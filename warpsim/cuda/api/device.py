"""The GPU's properties, attributes and limits."""

import hashlib
import re
from typing import Any

from warpsim.cuda.calls import Caller, Ref, names_of, serves
from warpsim.cuda.errors import CudaError, error_text, require
from warpsim.devices import WARP_SIZE, Device

CUDA_VERSION = 13050
# The catalogue has a bandwidth, and neither a bus nor its clock. These two multiply out to it.
_BUS_BITS = 1024
# The Programming Guide's table of technical specifications, from compute capability 6.0 on.
_TEXTURE_LIMITS = {
    "Texture1D": {"Width": 131072},
    "Texture2D": {"Width": 131072, "Height": 65536},
    "Texture3D": {"Width": 16384, "Height": 16384, "Depth": 16384},
    "Texture1DLayered": {"Width": 32768, "Layers": 2048},
    "Texture2DLayered": {"Width": 32768, "Height": 32768, "Layers": 2048},
    "Texture2DGather": {"Width": 32768, "Height": 32768},
    "Texture2DLinear": {"Width": 131072, "Height": 65000, "Pitch": 2097120},
    "Texture1DLinear": {"Width": 2**28},
    "Texture1DMipmapped": {"Width": 32768},
    "Texture2DMipmapped": {"Width": 32768, "Height": 32768},
    "TextureCubemap": {"Width": 32768},
    "TextureCubemapLayered": {"Width": 32768, "Layers": 2046},
    "Surface1D": {"Width": 32768},
    "Surface2D": {"Width": 131072, "Height": 65536},
    "Surface3D": {"Width": 16384, "Height": 16384, "Depth": 16384},
    "Surface1DLayered": {"Width": 32768, "Layers": 2048},
    "Surface2DLayered": {"Width": 32768, "Height": 32768, "Layers": 2048},
    "SurfaceCubemap": {"Width": 32768},
    "SurfaceCubemapLayered": {"Width": 32768, "Layers": 2046},
}
_SUPPORTED = (
    "CanMapHostMemory ConcurrentKernels UnifiedAddressing StreamPrioritiesSupported ManagedMemory "
    "GlobalL1CacheSupported LocalL1CacheSupported ConcurrentManagedAccess CooperativeLaunch "
    "ComputePreemptionSupported HostRegisterSupported MemoryPoolsSupported GpuOverlap"
)
# Fields of cudaDeviceProp whose attribute is not their name with a capital.
_ATTRIBUTES_OF_FIELDS = {
    "sharedMemPerBlock": "MaxSharedMemoryPerBlock",
    "regsPerBlock": "MaxRegistersPerBlock",
    "memPitch": "MaxPitch",
    "totalConstMem": "TotalConstantMemory",
    "major": "ComputeCapabilityMajor",
    "minor": "ComputeCapabilityMinor",
    "memoryBusWidth": "GlobalMemoryBusWidth",
    "sharedMemPerMultiprocessor": "MaxSharedMemoryPerMultiprocessor",
    "regsPerMultiprocessor": "MaxRegistersPerMultiprocessor",
    "sharedMemPerBlockOptin": "MaxSharedMemoryPerBlockOptin",
    "maxBlocksPerMultiProcessor": "MaxBlocksPerMultiprocessor",
    "reservedSharedMemPerBlock": "ReservedSharedMemoryPerBlock",
}
_DEFAULT_LIMITS = {"StackSize": 1024, "PrintfFifoSize": 1 << 20, "MaxL2FetchGranularity": 64}
LEAST_PRIORITY, GREATEST_PRIORITY = 0, -5


def _attributes(device: Device) -> dict[str, int]:
    """By their names in cudaDeviceAttr, or else in the driver's. What is not here is 0."""
    found = dict.fromkeys(_SUPPORTED.split(), 1)
    for kind, sides in _TEXTURE_LIMITS.items():
        found |= {f"Max{kind}{side}": most for side, most in sides.items()}
    for axis, block, grid in zip("XYZ", device.max_block_dim, device.max_grid_dim, strict=True):
        found |= {f"MaxBlockDim{axis}": block, f"MaxGridDim{axis}": grid}
    return found | {
        "MaxThreadsPerBlock": device.max_threads_per_block,
        "MaxSharedMemoryPerBlock": device.max_shared_bytes_per_block,
        "TotalConstantMemory": 65536,
        "WarpSize": WARP_SIZE,
        "MaxPitch": 2**31 - 1,
        "MaxRegistersPerBlock": device.max_registers_per_block,
        "ClockRate": round(device.clock_mhz * 1000),
        "TextureAlignment": 512,
        "TexturePitchAlignment": 32,
        "SurfaceAlignment": 512,
        "MultiProcessorCount": device.sm_count or 0,
        "MemoryClockRate": round(device.dram_peak_gb_s * 1e6 / 2 / (_BUS_BITS / 8)),
        "GlobalMemoryBusWidth": _BUS_BITS,
        "L2CacheSize": device.l2_bytes,
        "MaxThreadsPerMultiProcessor": device.max_threads_per_sm,
        "AsyncEngineCount": device.copy_engines,
        "ComputeCapabilityMajor": device.sm // 10,
        "ComputeCapabilityMinor": device.sm % 10,
        "MaxSharedMemoryPerMultiprocessor": device.shared_bytes_per_sm,
        "MaxRegistersPerMultiprocessor": device.registers_per_sm,
        "SingleToDoublePrecisionPerfRatio": device.fp32_lanes // max(1, device.fp64_lanes),
        "MaxSharedMemoryPerBlockOptin": device.max_shared_bytes_per_block_optin,
        "MaxBlocksPerMultiprocessor": device.max_blocks_per_sm,
        "ReservedSharedMemoryPerBlock": device.reserved_shared_bytes_per_block,
        "ClusterLaunch": bool(device.max_cluster_blocks),
        "VIRTUAL_ADDRESS_MANAGEMENT_SUPPORTED": 1,
        "Reserved127": device.sm >= 90,  # the driver's TENSOR_MAP_ACCESS_SUPPORTED
        "MemSyncDomainCount": 1,
        "NumaId": -1,
    }


def check_ordinal(c: Caller, ordinal: int) -> None:
    if ordinal > 0:
        c.context.warn(
            f"The program asks for GPU {ordinal}, and only GPU 0 is simulated. Run it with the "
            "options that it has for one GPU."
        )
    require(ordinal == 0, "InvalidDevice")


def _uuid(device: Device) -> dict[str, Any]:
    return {"bytes": hashlib.sha256(device.id.encode()).digest()[:16]}


@serves("cudaGetDeviceProperties", survives_faults=True)
def _properties(c: Caller, out: Ref, ordinal: int) -> None:
    check_ordinal(c, ordinal)
    device = c.context.device
    known = _attributes(device)
    fields: dict[str, Any] = {}
    for name, member in out.type.fields:
        attribute = _ATTRIBUTES_OF_FIELDS.get(name, name[0].upper() + name[1:])
        kind = attribute.removeprefix("Max").replace("Mipmap", "Mipmapped")
        sides = list(_TEXTURE_LIMITS.get(kind, {}).values())
        if member.type.kind == "primitive":
            fields[name] = sides[0] if sides else known.get(attribute, 0)
        elif sides:
            fields[name] = sides
    out.set(
        fields
        | {
            "name": device.name.encode()[:255],
            "uuid": _uuid(device),
            "totalGlobalMem": device.memory_bytes,
            "maxThreadsDim": device.max_block_dim,
            "maxGridSize": device.max_grid_dim,
        }
    )


@serves("cudaDeviceGetAttribute cuDeviceGetAttribute", survives_faults=True)
def _attribute(c: Caller, out: Ref, attribute: int, ordinal: int) -> None:
    """The driver numbers them as the runtime does, and has a few more."""
    check_ordinal(c, ordinal)
    require(attribute in (of_driver := names_of("CUdevice_attribute", "CU_DEVICE_ATTRIBUTE_")))
    name = names_of("enum cudaDeviceAttr", "cudaDevAttr").get(attribute, of_driver[attribute])
    out.set(_attributes(c.context.device).get(name, 0))


@serves("cudaGetDeviceCount cuDeviceGetCount", survives_faults=True)
def _count(c: Caller, out: Ref) -> None:
    out.set(1)


@serves("cudaGetDevice cudaChooseDevice cuCtxGetDevice", survives_faults=True)
def _current(c: Caller, out: Ref) -> None:
    out.set(0)


@serves("cudaSetDevice cudaInitDevice", survives_faults=True)
def _choose(c: Caller, ordinal: int) -> None:
    check_ordinal(c, ordinal)
    c.driver_contexts = c.driver_contexts or [c.context.handle_of(c.context)]


@serves("cuDeviceGet", survives_faults=True)
def _get(c: Caller, out: Ref, ordinal: int) -> None:
    check_ordinal(c, ordinal)
    out.set(0)


@serves("cuDeviceGetName", survives_faults=True)
def _name(c: Caller, out: Ref, room_bytes: int, ordinal: int) -> None:
    check_ordinal(c, ordinal)
    out.set_text(c.context.device.name.encode(), room_bytes)


@serves("cuDeviceGetUuid")
def _get_uuid(c: Caller, out: Ref) -> None:
    out.set(_uuid(c.context.device))


@serves("cudaDeviceGetPCIBusId cuDeviceGetPCIBusId")
def _bus(c: Caller, out: Ref, room_bytes: int) -> None:
    out.set_text(b"0000:00:00.0", room_bytes)


@serves("cudaDeviceGetByPCIBusId cuDeviceGetByPCIBusId")
def _on_bus(c: Caller, out: Ref, name: Ref) -> None:
    """Its domain and its function may be left out."""
    require(re.fullmatch(r"(0+:)?0+:0+(\.0+)?", name.text()), "InvalidDevice")
    out.set(0)


@serves("cudaSetValidDevices")
def _prefer(c: Caller, ordinals: Ref, count: int) -> None:
    for one in ordinals.array(count):
        check_ordinal(c, one)


@serves("cuDeviceTotalMem")
def _total_memory(c: Caller, out: Ref) -> None:
    out.set(c.context.device.memory_bytes)


@serves("cuDeviceComputeCapability")
def _compute_capability(c: Caller, major: Ref, minor: Ref) -> None:
    major.set(c.context.device.sm // 10)
    minor.set(c.context.device.sm % 10)


@serves("cudaDeviceCanAccessPeer cuDeviceCanAccessPeer")
def _can_access_peer(c: Caller, out: Ref, ordinal: int, peer: int) -> None:
    check_ordinal(c, max(ordinal, peer))
    out.set(0)


@serves("cudaDeviceEnablePeerAccess cudaDeviceDisablePeerAccess")
def _use_peer(c: Caller, peer: int) -> None:
    check_ordinal(c, peer)
    raise CudaError("InvalidDevice")


@serves("cudaDriverGetVersion cudaRuntimeGetVersion cuDriverGetVersion", survives_faults=True)
def _version(c: Caller, out: Ref) -> None:
    out.set(CUDA_VERSION)


@serves("cudaDeviceGetStreamPriorityRange cuCtxGetStreamPriorityRange")
def _priorities(c: Caller, least: Ref, greatest: Ref) -> None:
    least.set_if_given(LEAST_PRIORITY)
    greatest.set_if_given(GREATEST_PRIORITY)


def _limit_name(limit: int) -> str:
    require(limit in (names := names_of("enum cudaLimit", "cudaLimit")), "UnsupportedLimit")
    return names[limit]


@serves("cudaDeviceSetLimit cuCtxSetLimit")
def _set_limit(c: Caller, limit: int, value: int) -> None:
    """Only the heap's has an effect: a stack and printf have all the room that they may need."""
    if (name := _limit_name(limit)) == "MallocHeapSize":
        c.context.queue.flush()
        require(not c.context.gpu.space.heap)
        require(value <= c.context.memory.total_bytes, "MemoryAllocation")
        c.context.gpu.space.heap_bytes = value
    c.context.settings_of_program[name] = value


@serves("cudaDeviceGetLimit cuCtxGetLimit")
def _get_limit(c: Caller, out: Ref, limit: int) -> None:
    defaults = _DEFAULT_LIMITS | {"MallocHeapSize": c.context.gpu.space.heap_bytes}
    name = _limit_name(limit)
    out.set(c.context.settings_of_program.get(name, defaults.get(name, 0)))


@serves("warpsimErrorText", survives_faults=True)
def _error_text(c: Caller, error: int, is_name: int, is_driver: int, out: Ref, room: int) -> None:
    out.set_text(error_text(error, is_name=bool(is_name), is_driver=bool(is_driver)), room)
