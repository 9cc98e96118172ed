"""Stream-ordered allocation. A pool keeps nothing in reserve."""

from dataclasses import dataclass, field

from warpsim.cuda.api.device import check_ordinal
from warpsim.cuda.api.graph_memory import allocation, freeing
from warpsim.cuda.api.memory import allocate, release
from warpsim.cuda.calls import Caller, Ref, names_of, serves
from warpsim.cuda.errors import require
from warpsim.cuda.operations import Free

_DEFAULT_POOL = 1 << 61  # its handle
_ON_DEVICE, _READ_AND_WRITE = 1, 3  # of cudaMemLocationType and cudaMemAccessFlags


@dataclass(eq=False)
class _Pool:
    attributes: dict[str, bytes] = field(default_factory=dict)
    sizes: dict[int, int] = field(default_factory=dict)  # of its allocations, by address
    most_bytes: int = 0


def _pool(c: Caller, handle: int) -> _Pool:
    if handle == _DEFAULT_POOL and "pool" not in c.context.settings_of_program:
        c.context.settings_of_program["pool"] = c.context.handle_of(_Pool(), _DEFAULT_POOL)
    return c.context.find(handle, _Pool, "InvalidValue")


def _current(c: Caller) -> int:
    return c.context.settings_of_program.get("pool", _DEFAULT_POOL)


@serves("cudaMallocFromPoolAsync cuMemAllocFromPoolAsync")
def _allocate_from(c: Caller, out: Ref, size_bytes: int, handle: int, stream_handle: int) -> None:
    pool, stream = _pool(c, handle), c.context.stream(c, stream_handle)
    if not size_bytes:
        return out.set(0)
    if stream.capture:
        c.context.queue.submit(node := allocation(c, size_bytes), stream)
        return out.set(node.block.address)
    pool.sizes[address := allocate(c, "device", size_bytes).address] = size_bytes
    pool.most_bytes = max(pool.most_bytes, _used_bytes(c, pool))
    out.set(address)


def _used_bytes(c: Caller, pool: _Pool) -> int:
    pool.sizes = {at: size for at, size in pool.sizes.items() if c.context.memory.block_at(at)}
    return sum(pool.sizes.values())


@serves("cudaMallocAsync cuMemAllocAsync")
def _allocate(c: Caller, out: Ref, size_bytes: int, stream: int) -> None:
    _allocate_from(c, out, size_bytes, _current(c), stream)


@serves("cudaFreeAsync cuMemFreeAsync")
def _free(c: Caller, address: int, handle: int) -> None:
    stream = c.context.stream(c, handle)
    if address and stream.capture:
        c.context.queue.submit(freeing(c, stream.capture.graph, address), stream)
    elif address:
        c.context.queue.submit(Free(release(c, address, "device")), stream)


@serves("cudaDeviceGetDefaultMemPool cuDeviceGetDefaultMemPool")
def _default_pool(c: Caller, out: Ref) -> None:
    out.set(_DEFAULT_POOL)


@serves("cudaDeviceGetMemPool cuDeviceGetMemPool")
def _current_pool(c: Caller, out: Ref) -> None:
    out.set(_current(c))


@serves("cudaDeviceSetMemPool cuDeviceSetMemPool")
def _set_pool(c: Caller, ordinal: int, handle: int) -> None:
    _pool(c, _DEFAULT_POOL)
    _pool(c, handle)
    c.context.settings_of_program["pool"] = handle


@serves("cudaMemPoolCreate cuMemPoolCreate")
def _create(c: Caller, out: Ref, properties: Ref) -> None:
    if (given := properties.get()).handleTypes or given.location.type != _ON_DEVICE:
        raise c.context.unsupported(f"{c.name} for memory that is shared or on the host")
    out.set(c.context.handle_of(_Pool()))


@serves("cudaMemPoolDestroy cuMemPoolDestroy")
def _destroy(c: Caller, handle: int) -> None:
    require(handle != _DEFAULT_POOL)
    c.context.destroy(handle, _Pool, "InvalidValue")
    if _current(c) == handle:
        c.context.settings_of_program["pool"] = _DEFAULT_POOL


@serves("cudaMemPoolTrimTo cuMemPoolTrimTo")
def _trim(c: Caller, handle: int) -> None:
    _pool(c, handle)


@serves("cudaMemPoolSetAccess cuMemPoolSetAccess")
def _set_access(c: Caller, handle: int, wishes: Ref, count: int) -> None:
    """The pool's own GPU always has every right, and there is no other."""
    _pool(c, handle)
    for one in wishes.array(count):
        check_ordinal(c, one.location.id)
        require(one.location.type == _ON_DEVICE and one.flags == _READ_AND_WRITE)


@serves("cudaMemPoolGetAccess cuMemPoolGetAccess")
def _get_access(c: Caller, out: Ref, handle: int, location: Ref) -> None:
    _pool(c, handle)
    check_ordinal(c, location.get().id)
    out.set(_READ_AND_WRITE if location.get().type == _ON_DEVICE else 0)


def _attribute(number: int) -> tuple[str, int]:
    """Its name and its size."""
    require(number in (names := names_of("enum cudaMemPoolAttr", "cudaMemPool")))
    return names[number], 4 if names[number].startswith("Reuse") else 8


@serves("cudaMemPoolSetAttribute cuMemPoolSetAttribute")
def _set_attribute(c: Caller, handle: int, attribute: int, value: int) -> None:
    pool, (name, size_bytes) = _pool(c, handle), _attribute(attribute)
    pool.attributes[name] = c.process.read(value, size_bytes)
    if name.endswith("High"):
        pool.most_bytes = _used_bytes(c, pool)


@serves("cudaMemPoolGetAttribute cuMemPoolGetAttribute")
def _get_attribute(c: Caller, handle: int, attribute: int, out: int) -> None:
    pool, (name, size_bytes) = _pool(c, handle), _attribute(attribute)
    if name.endswith(("Current", "High")):
        value = pool.most_bytes if name.endswith("High") else _used_bytes(c, pool)
        return c.process.write(out, value.to_bytes(size_bytes, "little"))
    if name not in pool.attributes and not name.startswith(("Reuse", "AttrRelease")):
        raise c.context.unsupported(f"{c.name} with cudaMemPool{name}")
    default = name.startswith("Reuse").to_bytes(size_bytes, "little")
    c.process.write(out, pool.attributes.get(name, default))
