"""The memory that a graph's nodes allocate and free. None is kept in reserve."""

from warpsim.cuda.api.device import check_ordinal
from warpsim.cuda.calls import Caller, names_of, serves
from warpsim.cuda.errors import CudaError, require
from warpsim.cuda.graphs import Graph
from warpsim.cuda.operations import Allocate, Free


def allocation(c: Caller, size_bytes: int) -> Allocate:
    """It has its address now, and takes its bytes when its graph is launched."""
    require(size_bytes)
    require(size_bytes <= c.context.memory.total_bytes, "MemoryAllocation")
    frames = c.process.frames(c.callers)
    block = c.context.memory.allocate("device", size_bytes, c.process, frames, is_reservation=True)
    block.is_of_graph = True
    c.context.memory.free(block)
    return Allocate(block)


def freeing(c: Caller, graph: Graph, address: int) -> Free:
    """For a node of that graph."""
    block = c.context.memory.block_at(address)
    if not (block and block.is_of_graph and block.address == address):
        raise CudaError("InvalidValue")
    require(not any(one.content == Free(block) for one in graph.nodes))
    block.sites[1:] = [tuple(c.process.frames(c.callers))]
    return Free(block)


def _is_peak(c: Caller, ordinal: int, attribute: int) -> bool:
    check_ordinal(c, ordinal)
    require(attribute in (names := names_of("enum cudaGraphMemAttributeType", "")))
    return names[attribute].endswith("High")


@serves("cudaDeviceGetGraphMemAttribute cuDeviceGetGraphMemAttribute")
def _get_attribute(c: Caller, ordinal: int, attribute: int, out: int) -> None:
    memory = c.context.memory
    size_bytes = memory.peak_graph_bytes if _is_peak(c, ordinal, attribute) else memory.graph_bytes
    c.process.write(out, size_bytes.to_bytes(8, "little"))


@serves("cudaDeviceSetGraphMemAttribute cuDeviceSetGraphMemAttribute")
def _reset_peak(c: Caller, ordinal: int, attribute: int, value: int) -> None:
    require(_is_peak(c, ordinal, attribute) and not any(c.process.read(value, 8)))
    c.context.memory.peak_graph_bytes = c.context.memory.graph_bytes


@serves("cudaDeviceGraphMemTrim cuDeviceGraphMemTrim")
def _trim(c: Caller, ordinal: int) -> None:
    check_ordinal(c, ordinal)
