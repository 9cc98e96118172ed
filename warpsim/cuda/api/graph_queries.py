"""The parameters of a graph's nodes, whether they were given or captured."""

from typing import Any

from warpsim.cuda.api.graph_nodes import PLAIN_KINDS, both, call_of, device_pointer, kind_in_name
from warpsim.cuda.api.graphs import node_at
from warpsim.cuda.api.launches import attribute_name
from warpsim.cuda.calls import Caller, Ref, as_pointer, serves
from warpsim.cuda.errors import CudaError, require
from warpsim.cuda.graphs import EventUse
from warpsim.cuda.operations import Allocate, Free, HostCall, Move, Side

_UNIFIED = 4  # of CUmemorytype
_ON_DEVICE = {"allocType": 1, "location": {"type": 1}}  # a pool's properties


@serves("cudaGraphKernelNodeGetParams cuGraphKernelNodeGetParams")
def _of_kernel(c: Caller, handle: int, out: Ref) -> None:
    """The arguments are copied to memory that the program can read."""
    call = call_of(node_at(c, handle))
    kernel, (grid, block, shared_bytes, *_) = call.configuration.kernel, call.configuration.geometry
    offsets = [offset for offset, _ in kernel.layout[1]]
    table_bytes = 8 * len(offsets) + -8 * len(offsets) % 64
    size_bytes = table_bytes + len(call.parameters) + 1
    address = c.context.memory.allocate("pinned", size_bytes, c.process).address
    table = b"".join((address + table_bytes + at).to_bytes(8, "little") for at in offsets)
    c.process.write(address, table.ljust(table_bytes, b"\0") + call.parameters)
    function = as_pointer((not c.is_driver and kernel.host) or c.context.handle_of(kernel))
    sides = [*grid, *block] if c.is_driver else [grid, block]
    out.set([function, *sides, shared_bytes, as_pointer(address)])


@serves("cudaGraphKernelNodeGetAttribute cuGraphKernelNodeGetAttribute")
def _attribute(c: Caller, handle: int, attribute: int, out: Ref) -> None:
    node, name = node_at(c, handle), attribute_name(attribute)
    geometry = call_of(node).configuration.geometry
    require(name)
    if name == "Cooperative":
        out.set({"cooperative": geometry.cooperative})
    elif name == "ClusterDimension":
        out.set({"clusterDim": geometry.cluster or (0, 0, 0)})
    else:
        c.process.write(out.address, node.attributes.get(attribute, bytes(out.size_bytes)))


def _copy_fields(c: Caller, move: Move, source: Side) -> dict[str, Any]:
    """An array appears as the memory that holds it."""
    width, rows, slices = move.extent
    direction = bool(move.target.on_gpu) + 2 * bool(source.on_gpu)  # as cudaMemcpyKind
    fields: dict[str, Any] = {"extent": move.extent, "kind": direction}
    if c.is_driver:
        fields = {"WidthInBytes": width, "Height": rows, "Depth": slices}
    for prefix, side in ("src", source), ("dst", move.target):
        pitch_bytes = side.pitch_bytes or width
        height = side.slice_bytes // pitch_bytes or rows
        own: dict[str, Any] = {"Ptr": [as_pointer(side.address), pitch_bytes, width, height]}
        if c.is_driver:
            own = {"MemoryType": _UNIFIED, "Device": side.address}
            own |= {"Pitch": pitch_bytes, "Height": height}
        fields |= {prefix + name: value for name, value in own.items()}
    return fields


@serves(both("Graph{}NodeGetParams", PLAIN_KINDS[1:]))
def _of_plain(c: Caller, handle: int, out: Ref) -> None:
    require((node := node_at(c, handle)).kind == kind_in_name(c))
    if out.can_hold(node.given):
        return out.set(node.given)
    match node.content:
        case HostCall(function=function, data=data):
            out.set([as_pointer(function, "void(*)(void *)"), as_pointer(data)])
        case Move(source=bytes(pattern), target=target, extent=(width, rows, _)):
            value, size = int.from_bytes(pattern, "little"), len(pattern)
            start = device_pointer(c, target.address)
            out.set([start, target.pitch_bytes, value, size, width // size, rows])
        case Move(source=Side() as source) as move:
            out.set(_copy_fields(c, move, source))
        case _:  # it moves nothing
            out.set({})


@serves(both("GraphEvent{}NodeGetEvent", ("Record", "Wait")))
def _event(c: Caller, handle: int, out: Ref) -> None:
    node = node_at(c, handle)
    if not (isinstance(node.content, EventUse) and node.kind == kind_in_name(c)):
        raise CudaError("InvalidValue")
    out.set(c.context.handle_of(node.content.event))


@serves("cudaGraphMemAllocNodeGetParams cuGraphMemAllocNodeGetParams")
def _of_allocation(c: Caller, handle: int, out: Ref) -> None:
    if not isinstance(allocate := node_at(c, handle).content, Allocate):
        raise CudaError("InvalidValue")
    size_bytes, address = allocate.block.size_bytes, device_pointer(c, allocate.block.address)
    out.set({"poolProps": _ON_DEVICE, "bytesize": size_bytes, "dptr": address})


@serves("cudaGraphMemFreeNodeGetParams cuGraphMemFreeNodeGetParams")
def _of_free(c: Caller, handle: int, out: int) -> None:
    if not isinstance(free := node_at(c, handle).content, Free):
        raise CudaError("InvalidValue")
    c.process.write(out, free.block.address.to_bytes(8, "little"))
