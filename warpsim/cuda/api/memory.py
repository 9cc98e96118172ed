"""Allocating and freeing device, managed and pinned memory, and asking what a pointer is."""

from warpsim.cuda.calls import Caller, Ref, Struct, as_pointer, names_of, serves
from warpsim.cuda.errors import CudaError, require
from warpsim.cuda.memory import Block, Kind

PITCH_ALIGNMENT_BYTES = 512
# As cudaMemoryType has them.
_MEMORY_TYPES = {"pinned": 1, "device": 2, "managed": 3}


def allocate(c: Caller, kind: Kind, size_bytes: int) -> Block:
    return c.context.memory.allocate(kind, size_bytes, c.process, c.process.frames(c.callers))


def release(c: Caller, address: int, *kinds: Kind) -> Block:
    """The caller then frees it, once queued work is done with it."""
    block = c.context.memory.block_at(address)
    if not (block and block.address == address and block.kind in kinds):
        raise CudaError("InvalidValue")
    require(not block.is_reservation and (len(block.sites) == 1 or block.is_of_graph))
    block.sites[1:] = [tuple(c.process.frames(c.callers))]
    c.context.memory.release(block)
    return block


def _allocate_into(c: Caller, out: Ref, kind: Kind, size_bytes: int, flags: int = 0) -> None:
    require(out and (size_bytes or not c.is_driver))
    block = allocate(c, kind, size_bytes) if size_bytes else None
    if block:
        block.flags = flags
    out.set(block.address if block else 0)


@serves("cudaMalloc cuMemAlloc")
def _allocate_on_device(c: Caller, out: Ref, size_bytes: int) -> None:
    _allocate_into(c, out, "device", size_bytes)


@serves("cudaMallocManaged cuMemAllocManaged")
def _allocate_managed(c: Caller, out: Ref, size_bytes: int) -> None:
    _allocate_into(c, out, "managed", size_bytes)


@serves("cudaMallocHost cudaHostAlloc cuMemAllocHost cuMemHostAlloc")
def _allocate_pinned(c: Caller, out: Ref, size_bytes: int, flags: int = 0) -> None:
    _allocate_into(c, out, "pinned", size_bytes, flags)


def _pitch(width_bytes: int) -> int:
    return width_bytes + -width_bytes % PITCH_ALIGNMENT_BYTES


@serves("cudaMallocPitch cuMemAllocPitch")
def _allocate_pitched(c: Caller, out: Ref, pitch: Ref, width_bytes: int, height: int) -> None:
    _allocate_into(c, out, "device", _pitch(width_bytes) * height)
    pitch.set(_pitch(width_bytes))


@serves("cudaMalloc3D")
def _allocate_volume(c: Caller, out: Ref, extent: Struct) -> None:
    size_bytes = _pitch(extent.width) * extent.height * extent.depth
    address = allocate(c, "device", size_bytes).address if size_bytes else 0
    out.set([as_pointer(address), _pitch(extent.width), extent.width, extent.height])


def free(c: Caller, address: int, *kinds: Kind) -> None:
    """It waits for the GPU, as CUDA's does."""
    if address:
        block = release(c, address, *kinds)
        c.context.queue.wait_for_all()
        c.context.memory.free(block)


@serves("cudaFree cuMemFree")
def _free_on_device(c: Caller, address: int) -> None:
    free(c, address, "device", "managed")


@serves("cudaFreeHost cuMemFreeHost")
def _free_pinned(c: Caller, address: int) -> None:
    free(c, address, "pinned")


@serves("cudaMemGetInfo cuMemGetInfo")
def _info(c: Caller, free_bytes: Ref, total_bytes: Ref) -> None:
    memory = c.context.memory
    free_bytes.set_if_given(memory.total_bytes - memory.used_bytes)
    total_bytes.set_if_given(memory.total_bytes)


@serves("cudaHostRegister cuMemHostRegister")
def _register(c: Caller, address: int, size_bytes: int) -> None:
    memory = c.context.memory
    require(address and size_bytes)
    c.process.read(address + size_bytes - 1, 1)
    is_taken = memory.is_pinned(address) or any(
        0 <= at - address < size_bytes for at in memory.registered
    )
    require(not is_taken, "HostMemoryAlreadyRegistered")
    memory.registered[address] = size_bytes, None


@serves("cudaHostUnregister cuMemHostUnregister")
def _unregister(c: Caller, address: int) -> None:
    require(address in c.context.memory.registered, "HostMemoryNotRegistered")
    c.context.queue.wait_for_all()
    if block := c.context.memory.registered.pop(address)[1]:
        c.context.memory.free(block)


def _device_address(c: Caller, address: int) -> int:
    """Of host memory that is pinned or registered. 0 for any other."""
    memory = c.context.memory
    if (start := memory.registration_at(address)) is None:
        return address if memory.block_at(address) else 0
    size_bytes, block = memory.registered[start]
    block = block or allocate(c, "pinned", size_bytes)
    memory.registered[start] = size_bytes, block
    return block.address + address - start


@serves("cudaHostGetDevicePointer cuMemHostGetDevicePointer")
def _device_pointer(c: Caller, out: Ref, address: int) -> None:
    require(found := _device_address(c, address))
    out.set(found)


@serves("cudaHostGetFlags cuMemHostGetFlags")
def _pinned_flags(c: Caller, out: Ref, address: int) -> None:
    out.set(_block(c, address).flags)


def _block(c: Caller, address: int) -> Block:
    if not (block := c.context.memory.block_at(address)):
        raise CudaError("InvalidValue")
    return block


@serves("cudaPointerGetAttributes")
def _pointer_attributes(c: Caller, out: Ref, address: int) -> None:
    block, on_gpu = c.context.memory.block_at(address), _device_address(c, address)
    kind = block.kind if block else "pinned" if on_gpu else None
    out.set(
        {
            "type": _MEMORY_TYPES.get(kind or "", 0),
            "device": 0 if kind else -2,  # cudaInvalidDeviceId
            "devicePointer": as_pointer(on_gpu),
            "hostPointer": as_pointer(0 if kind == "device" else address),
        }
    )


def _driver_attribute(c: Caller, attribute: int, address: int) -> bytes:
    block = c.context.memory.block_at(address)
    is_on_device = block is not None and block.kind != "pinned"
    values = {
        "CONTEXT": (8, c.context.handle_of(c.context)),
        "MEMORY_TYPE": (4, 2 if is_on_device else int(c.context.memory.is_pinned(address))),
        "DEVICE_POINTER": (8, _device_address(c, address)),
        "HOST_POINTER": (8, 0 if block and block.kind == "device" else address),
        "IS_MANAGED": (4, block is not None and block.kind == "managed"),
        "DEVICE_ORDINAL": (4, 0),
        "RANGE_START_ADDR": (8, block.address if block else 0),
        "RANGE_SIZE": (8, block.size_bytes if block else 0),
    }
    name = names_of("CUpointer_attribute", "CU_POINTER_ATTRIBUTE_").get(attribute)
    if name not in values:
        raise c.context.unsupported(f"{c.name} with {name}")
    return values[name][1].to_bytes(values[name][0], "little")


@serves("cuPointerGetAttribute")
def _pointer_attribute(c: Caller, out: int, attribute: int, address: int) -> None:
    require(c.context.memory.is_pinned(address))
    c.process.write(out, _driver_attribute(c, attribute, address))


@serves("cuPointerGetAttributes")
def _several_attributes(c: Caller, count: int, attributes: Ref, outs: Ref, address: int) -> None:
    for attribute, out in zip(attributes.array(count), outs.array(count), strict=True):
        c.process.write(out, _driver_attribute(c, attribute, address))


@serves("cuMemGetAddressRange")
def _address_range(c: Caller, start: Ref, size_bytes: Ref, address: int) -> None:
    start.set_if_given(_block(c, address).address)
    size_bytes.set_if_given(_block(c, address).size_bytes)


@serves("cudaMemPrefetchAsync cudaMemAdvise cuMemPrefetchAsync cuMemAdvise")
def _hint(c: Caller, address: int, size_bytes: int) -> None:
    """Managed memory is always where it is needed, as the report says."""
    require(_block(c, address).kind == "managed")
    c.context.memory.pointer(address, size_bytes)


@serves("cudaStreamAttachMemAsync cuStreamAttachMemAsync")
def _attach(c: Caller, stream: int, address: int) -> None:
    c.context.stream(c, stream)
    require(_block(c, address).kind == "managed")
