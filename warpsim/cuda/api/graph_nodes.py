"""Adding nodes to a graph, and changing their parameters there or in an instance."""

from typing import get_args

from warpsim.cuda.api import copies
from warpsim.cuda.api.array_copies import driver_copy, volume_copy
from warpsim.cuda.api.graph_memory import allocation, freeing
from warpsim.cuda.api.graphs import graph_at, in_clone, node_at
from warpsim.cuda.api.launches import (
    configuration_of,
    kernel_call,
    plain_geometry,
    with_attribute,
)
from warpsim.cuda.api.streams import host_call, listed_handles, nodes_of
from warpsim.cuda.api.user_objects import let_go
from warpsim.cuda.calls import Caller, Ref, Struct, as_pointer, names_of, number_of, serves
from warpsim.cuda.errors import CudaError, require
from warpsim.cuda.graphs import Conditional, ConditionalKind, Content, EventUse, Graph, Node
from warpsim.cuda.operations import Geometry, KernelCall, Move, Side
from warpsim.cuda.streams import Event

PLAIN_KINDS = ("Kernel", "Memcpy", "Memset", "Host")
_CONDITIONAL_KINDS: tuple[ConditionalKind, ...] = get_args(ConditionalKind)
_MOST_BODIES = {"If": 2, "While": 1, "Switch": 65_536}
_ASSIGN_DEFAULT = 1  # of cudaGraphConditionalHandleFlags
# What each call that adds a node starts with: where its handle goes, the graph, and its edges.
_Place = tuple[Ref, int, Ref, int]


def both(pattern: str, kinds: tuple[str, ...] = PLAIN_KINDS) -> str:
    """The runtime's and the driver's calls, for each kind of node."""
    return " ".join(f"{api}{pattern.format(kind)}" for api in ("cuda", "cu") for kind in kinds)


def kind_in_name(c: Caller) -> str:
    if "Event" in c.name:
        return "EventRecord" if "Record" in c.name else "WaitEvent"
    return next(kind for kind in PLAIN_KINDS if f"{kind}Node" in c.name)


def device_pointer(c: Caller, address: int) -> Struct:
    """For a field of a struct. The driver has it as a number."""
    return address if c.is_driver else as_pointer(address)


def call_of(node: Node) -> KernelCall:
    if not isinstance(node.content, KernelCall):
        raise CudaError("InvalidValue")
    return node.content


def _with_attributes(geometry: Geometry, source: KernelCall) -> Geometry:
    given = source.configuration.geometry
    return geometry._replace(cluster=given.cluster, cooperative=given.cooperative)


def _content(c: Caller, kind: str, given: Struct, before: Content = None) -> Content:
    """Of one of the plain kinds. A kernel keeps the attributes that it had `before`."""
    if kind == "Kernel":
        geometry = plain_geometry(given)
        if isinstance(before, KernelCall):
            geometry = _with_attributes(geometry, before)
        function = number_of(given.func) or number_of(getattr(given, "kern", 0))
        arguments = number_of(given.kernelParams), number_of(given.extra)
        return kernel_call(c, function, geometry, *arguments)
    if kind == "Memcpy":
        return driver_copy(c, given) if c.is_driver else volume_copy(c, given)
    if kind == "Host":
        return host_call(c, number_of(given.fn), number_of(given.userData))
    require(given.elementSize in (1, 2, 4))
    pattern = given.value.to_bytes(4, "little")[: given.elementSize]
    extent = given.width * given.elementSize, given.height, 1
    return copies.fill_of(c, Side(number_of(given.dst), None, given.pitch), pattern, extent)


def _event_use(c: Caller, kind: str, handle: int) -> EventUse:
    return EventUse(c.context.find(handle, Event), is_record=kind == "EventRecord")


def _kind_of(given: Struct) -> str:
    """Of a cudaGraphNodeParams. The driver numbers its kinds alike."""
    return names_of("enum cudaGraphNodeType", "cudaGraphNodeType").get(given.type, "")


def _any_content(c: Caller, given: Struct, before: Content = None) -> Content:
    """From a cudaGraphNodeParams, of the kinds whose parameters may be changed."""
    if (kind := _kind_of(given)) in PLAIN_KINDS:
        own = getattr(given, kind.lower())
        return _content(c, kind, own.copyParams if kind == "Memcpy" else own, before)
    if kind in ("EventRecord", "WaitEvent"):
        own = given.eventRecord if kind == "EventRecord" else given.eventWait
        return _event_use(c, kind, number_of(own.event))
    if kind == "Graph":
        return graph_at(c, number_of(given.graph.graph)).clone()
    if kind != "Empty":
        raise c.context.unsupported(f"A graph's node of cudaGraphNodeType{kind or given.type}")
    return None


def _add(c: Caller, place: _Place, kind: str, content: Content) -> Node:
    out, graph, after, count = place
    nodes = nodes_of(c, graph_at(c, graph), after, count)
    out.set(c.context.handle_of(node := graph_at(c, graph).add(kind, content, nodes)))
    return node


def _changed(c: Caller, node: Node, kind: str, content: Content, given: Struct = None) -> None:
    require(node.kind == kind)
    let_go(c, *node.children)
    node.content, node.given = content, given


@serves(both("GraphAdd{}Node"))
def _add_plain(c: Caller, out: Ref, graph: int, after: Ref, count: int, parameters: Ref) -> None:
    kind, given = kind_in_name(c), parameters.get()
    _add(c, (out, graph, after, count), kind, _content(c, kind, given)).given = given


def _set_plain(c: Caller, node: Node, parameters: Ref) -> None:
    kind, given = kind_in_name(c), parameters.get()
    _changed(c, node, kind, _content(c, kind, given, node.content), given)


@serves(both("Graph{}NodeSetParams"))
def _set_in_graph(c: Caller, node: int, parameters: Ref) -> None:
    _set_plain(c, node_at(c, node), parameters)


@serves(both("GraphExec{}NodeSetParams"))
def _set_in_instance(c: Caller, graph: int, node: int, parameters: Ref) -> None:
    _set_plain(c, in_clone(c, graph, node), parameters)


def _short_copy(c: Caller, given: dict[str, int]) -> Move | None:
    """For the calls whose names end in 1D, ToSymbol or FromSymbol."""
    if "symbol" not in given:
        return copies.line_copy(c, given["dst"], given["src"], given["count"], given["kind"])
    rest = given["count"], given["offset"], given["kind"]
    if "src" in given:
        return copies.to_symbol(c, given["symbol"], given["src"], *rest)
    return copies.from_symbol(c, given["dst"], given["symbol"], *rest)


def _short_calls(prefix: str) -> str:
    return " ".join(prefix + one for one in ("1D", "ToSymbol", "FromSymbol"))


@serves(_short_calls("cudaGraphAddMemcpyNode"))
def _add_short_copy(c: Caller, out: Ref, graph: int, after: Ref, edges: int, **given: int) -> None:
    _add(c, (out, graph, after, edges), "Memcpy", _short_copy(c, given))


@serves(_short_calls("cudaGraphMemcpyNodeSetParams"))
def _set_short_copy(c: Caller, node: int, **given: int) -> None:
    _changed(c, node_at(c, node), "Memcpy", _short_copy(c, given))


@serves(_short_calls("cudaGraphExecMemcpyNodeSetParams"))
def _set_short_copy_in_instance(c: Caller, graph: int, node: int, **given: int) -> None:
    _changed(c, in_clone(c, graph, node), "Memcpy", _short_copy(c, given))


@serves("cudaGraphAddEmptyNode cuGraphAddEmptyNode")
def _add_empty(c: Caller, out: Ref, graph: int, after: Ref, count: int) -> None:
    _add(c, (out, graph, after, count), "Empty", None)


@serves("cudaGraphAddChildGraphNode cuGraphAddChildGraphNode")
def _add_child(c: Caller, out: Ref, graph: int, after: Ref, count: int, child: int) -> None:
    _add(c, (out, graph, after, count), "Graph", graph_at(c, child).clone())


@serves("cudaGraphExecChildGraphNodeSetParams cuGraphExecChildGraphNodeSetParams")
def _set_child(c: Caller, graph: int, node: int, child: int) -> None:
    own, given = in_clone(c, graph, node).content, graph_at(c, child)
    if not isinstance(own, Graph) or own.difference_from(given):
        raise CudaError("InvalidValue")
    own.take_parameters(given)


@serves(both("GraphAddEvent{}Node", ("Record", "Wait")))
def _add_event(c: Caller, out: Ref, graph: int, after: Ref, count: int, event: int) -> None:
    _add(c, (out, graph, after, count), kind_in_name(c), _event_use(c, kind_in_name(c), event))


@serves(both("GraphEvent{}NodeSetEvent", ("Record", "Wait")))
def _set_event(c: Caller, node: int, event: int) -> None:
    _changed(c, node_at(c, node), kind_in_name(c), _event_use(c, kind_in_name(c), event))


@serves(both("GraphExecEvent{}NodeSetEvent", ("Record", "Wait")))
def _set_event_in_instance(c: Caller, graph: int, node: int, event: int) -> None:
    _changed(c, in_clone(c, graph, node), kind_in_name(c), _event_use(c, kind_in_name(c), event))


def _add_allocation(c: Caller, place: _Place, given: Struct) -> None:
    """It puts the address in `given`."""
    _add(c, place, "MemAlloc", allocate := allocation(c, given.bytesize))
    given.dptr = device_pointer(c, allocate.block.address)


@serves("cudaGraphAddMemAllocNode cuGraphAddMemAllocNode")
def _add_allocation_node(c: Caller, out: Ref, graph: int, after: Ref, count: int, at: Ref) -> None:
    _add_allocation(c, (out, graph, after, count), given := at.get())
    at.set(given)


@serves("cudaGraphAddMemFreeNode cuGraphAddMemFreeNode")
def _add_free(c: Caller, out: Ref, graph: int, after: Ref, count: int, address: int) -> None:
    _add(c, (out, graph, after, count), "MemFree", freeing(c, graph_at(c, graph), address))


@serves("cudaGraphConditionalHandleCreate cuGraphConditionalHandleCreate")
def _create_condition(c: Caller, out: Ref, handle: int, **given: int) -> None:
    graph, conditions = graph_at(c, handle), c.context.executor.conditions
    conditions[number := len(conditions) + 1] = 0
    has_default = given["flags"] & _ASSIGN_DEFAULT
    graph.conditions[number] = given["defaultLaunchValue"] if has_default else None
    out.set(number)


def _add_conditional(c: Caller, place: _Place, given: Struct) -> None:
    """It puts the list of its bodies in `given`."""
    require(0 <= given.type < len(_CONDITIONAL_KINDS))
    kind = _CONDITIONAL_KINDS[given.type]
    require(given.handle in c.context.executor.conditions and 0 < given.size <= _MOST_BODIES[kind])
    others = (one.content for one in graph_at(c, place[1]).nodes)
    require(not any(isinstance(one, Conditional) and one.handle == given.handle for one in others))
    bodies = tuple(Graph() for _ in range(given.size))
    _add(c, place, "Conditional", Conditional(kind, given.handle, bodies))
    given.phGraph_out = as_pointer(listed_handles(c, bodies))


@serves("cudaGraphAddNode cuGraphAddNode")
def _add_any(c: Caller, out: Ref, graph: int, after: Ref, edges: int, count: int, at: Ref) -> None:
    given, place = at.get(), (out, graph, after, count)
    if (kind := _kind_of(given)) == "MemAlloc":
        _add_allocation(c, place, given.alloc)
        at.set(given)
    elif kind == "Conditional":
        _add_conditional(c, place, given.conditional)
        at.set(given)
    elif kind == "MemFree":
        _add_free(c, *place, number_of(given.free.dptr))
    else:
        _add(c, place, kind, _any_content(c, given))


def _set_any(c: Caller, node: Node, given: Struct) -> None:
    _changed(c, node, _kind_of(given), _any_content(c, given, node.content))


@serves("cudaGraphNodeSetParams cuGraphNodeSetParams")
def _set_any_in_graph(c: Caller, node: int, parameters: Ref) -> None:
    _set_any(c, node_at(c, node), parameters.get())


@serves("cudaGraphExecNodeSetParams cuGraphExecNodeSetParams")
def _set_any_in_instance(c: Caller, graph: int, node: int, parameters: Ref) -> None:
    if _kind_of(given := parameters.get()) == "Graph":
        return _set_child(c, graph, node, number_of(given.graph.graph))
    _set_any(c, in_clone(c, graph, node), given)


@serves("cudaGraphKernelNodeSetAttribute cuGraphKernelNodeSetAttribute")
def _set_attribute(c: Caller, handle: int, attribute: int, value: Ref) -> None:
    node = node_at(c, handle)
    geometry = with_attribute(c, call_of(node).configuration.geometry, attribute, value.get())
    _reshape(c, node, geometry)
    node.attributes[attribute] = c.process.read(value.address, value.size_bytes)


@serves("cudaGraphKernelNodeCopyAttributes cuGraphKernelNodeCopyAttributes")
def _copy_attributes(c: Caller, to: int, of: int) -> None:
    target, source = node_at(c, to), node_at(c, of)
    _reshape(c, target, _with_attributes(call_of(target).configuration.geometry, call_of(source)))
    target.attributes = dict(source.attributes)


def _reshape(c: Caller, node: Node, geometry: Geometry) -> None:
    call = call_of(node)
    configuration = configuration_of(c, call.configuration.kernel, geometry)
    node.content = KernelCall(configuration, call.parameters)
