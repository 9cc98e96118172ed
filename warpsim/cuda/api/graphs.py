"""Whole graphs: their shape, their instances and their launches. `streams` captures them."""

from pathlib import Path

from warpsim.cuda.api.streams import nodes_of
from warpsim.cuda.api.user_objects import let_go
from warpsim.cuda.calls import Caller, Ref, as_pointer, names_of, serves
from warpsim.cuda.errors import CudaError, require
from warpsim.cuda.graph_launch import GraphLaunch
from warpsim.cuda.graphs import Graph, Node
from warpsim.cuda.operations import KernelCall

_UPDATE_RESULTS = {"TopologyChanged": 2, "NodeTypeChanged": 3}  # of cudaGraphExecUpdateResult
_UPLOAD = 2  # of cudaGraphInstantiateFlags


def graph_at(c: Caller, handle: int) -> Graph:
    return c.context.find(handle, Graph, "InvalidValue")


def instance_at(c: Caller, handle: int) -> Graph:
    require((graph := graph_at(c, handle)).flags is not None)
    return graph


def node_at(c: Caller, handle: int) -> Node:
    return c.context.find(handle, Node, "InvalidValue")


def in_clone(c: Caller, graph: int, node: int) -> Node:
    found = graph_at(c, graph).originals.get(node_at(c, node))
    if not found or found.is_destroyed:
        raise CudaError("InvalidValue")
    return found


@serves("cudaGraphCreate cuGraphCreate")
def _create(c: Caller, out: Ref) -> None:
    out.set(c.context.handle_of(Graph()))


@serves("cudaGraphDestroy cudaGraphExecDestroy cuGraphDestroy cuGraphExecDestroy")
def _destroy(c: Caller, handle: int) -> None:
    let_go(c, c.context.destroy(handle, Graph, "InvalidValue"))


@serves("cudaGraphClone cudaGraphInstantiate cudaGraphInstantiateWithFlags")
@serves("cuGraphClone cuGraphInstantiateWithFlags")
def _clone(c: Caller, out: Ref, handle: int, flags: int = 0) -> None:
    for one in graph_at(c, handle).with_children():
        one.in_order()
    clone = graph_at(c, handle).clone()
    clone.flags = None if "Clone" in c.name else flags & ~_UPLOAD
    out.set(c.context.handle_of(clone))


@serves("cudaGraphInstantiateWithParams cuGraphInstantiateWithParams")
def _instantiate(c: Caller, out: Ref, handle: int, parameters: Ref) -> None:
    given = parameters.get()
    _clone(c, out, handle, given.flags)
    given.result_out = 0
    parameters.set(given)


@serves("cudaGraphExecGetFlags cuGraphExecGetFlags")
def _flags(c: Caller, handle: int, out: Ref) -> None:
    out.set(instance_at(c, handle).flags)


@serves("cudaGraphLaunch cuGraphLaunch")
def _launch(c: Caller, handle: int, stream_handle: int) -> None:
    graph, stream = instance_at(c, handle), c.context.stream(c, stream_handle)
    if stream.capture:
        c.context.queue.capture(stream, "Graph", graph.clone())
    else:
        GraphLaunch(c.context, stream).submit(graph)


@serves("cudaGraphUpload cuGraphUpload")
def _upload(c: Caller, handle: int) -> None:
    graph_at(c, handle)


@serves("cudaGraphNodeSetEnabled cuGraphNodeSetEnabled")
def _enable(c: Caller, graph: int, handle: int, is_enabled: int) -> None:
    require((node := in_clone(c, graph, handle)).kind in ("Kernel", "Memcpy", "Memset"))
    node.is_enabled = bool(is_enabled)


@serves("cudaGraphNodeGetEnabled cuGraphNodeGetEnabled")
def _is_enabled(c: Caller, graph: int, node: int, out: Ref) -> None:
    out.set(in_clone(c, graph, node).is_enabled)


@serves("cudaGraphNodeFindInClone cuGraphNodeFindInClone")
def _find_in_clone(c: Caller, out: Ref, node: int, graph: int) -> None:
    out.set(c.context.handle_of(in_clone(c, graph, node)))


@serves("cudaGraphExecUpdate cuGraphExecUpdate")
def _update(c: Caller, instance: int, handle: int, outcome: Ref) -> None:
    old, new = instance_at(c, instance), graph_at(c, handle)
    if found := old.difference_from(new):
        cause, node = found
        culprit = as_pointer(c.context.handle_of(node) if node else 0)
        outcome.set({"result": _UPDATE_RESULTS[cause], "errorNode": culprit})
        raise CudaError("GraphExecUpdateFailure")
    old.take_parameters(new)
    outcome.set({"result": 0})


@serves("cudaGraphDebugDotPrint cuGraphDebugDotPrint")
def _write_dot(c: Caller, handle: int, path: Ref) -> None:
    """Only the nodes' kinds, the kernels' symbols and the edges, whatever the flags ask for."""
    nodes = [node for graph in graph_at(c, handle).with_children() for node in graph.nodes]
    numbers, lines = {node: n for n, node in enumerate(nodes)}, []
    for node, n in numbers.items():
        call = node.content
        label = call.configuration.kernel.symbol if isinstance(call, KernelCall) else node.kind
        lines += [f'{n} [label="{label}"];', *(f"{numbers[one]} -> {n};" for one in node.after)]
    try:
        file = Path(f"/proc/{c.process.pid}/cwd", path.text())
        file.write_text("\n".join(["digraph dot {", *lines, "}\n"]))
    except OSError:
        raise CudaError("OperatingSystem") from None


def _edges(c: Caller, graph: int, starts: Ref, ends: Ref, count: int) -> list[tuple[Node, Node]]:
    firsts, seconds = (nodes_of(c, graph_at(c, graph), one, count) for one in (starts, ends))
    return list(zip(firsts, seconds, strict=True))


@serves("cudaGraphAddDependencies cuGraphAddDependencies")
def _add_edges(c: Caller, graph: int, starts: Ref, ends: Ref, data: int, count: int) -> None:
    for start, end in _edges(c, graph, starts, ends, count):
        require(start is not end and start not in end.after)
        end.after.append(start)


@serves("cudaGraphRemoveDependencies cuGraphRemoveDependencies")
def _remove_edges(c: Caller, graph: int, starts: Ref, ends: Ref, data: int, count: int) -> None:
    for start, end in _edges(c, graph, starts, ends, count):
        require(start in end.after)
        end.after.remove(start)


@serves("cudaGraphDestroyNode cuGraphDestroyNode")
def _destroy_node(c: Caller, handle: int) -> None:
    node = c.context.destroy(handle, Node, "InvalidValue")
    node.graph.nodes.remove(node)
    node.is_destroyed = True
    let_go(c, *node.children)
    for other in node.graph.nodes:
        other.after = [one for one in other.after if one is not node]


def _list(c: Caller, count: Ref, *columns: tuple[Ref, list[Node]]) -> None:
    """With no array, only the count. Otherwise as many as it has room for, and then nulls."""
    room, found = count.get(), len(columns[0][1])
    for out, nodes in columns:
        if out:
            out.set(*[*map(c.context.handle_of, nodes), *[0] * room][:room])
    count.set(min(room, found) if columns[0][0] else found)


@serves("cudaGraphGetNodes cuGraphGetNodes")
def _nodes(c: Caller, graph: int, out: Ref, count: Ref) -> None:
    _list(c, count, (out, graph_at(c, graph).nodes))


@serves("cudaGraphGetRootNodes cuGraphGetRootNodes")
def _roots(c: Caller, graph: int, out: Ref, count: Ref) -> None:
    _list(c, count, (out, [one for one in graph_at(c, graph).nodes if not one.after]))


@serves("cudaGraphGetEdges cuGraphGetEdges")
def _list_edges(c: Caller, graph: int, starts: Ref, ends: Ref, data: Ref, count: Ref) -> None:
    edges = [(start, end) for end in graph_at(c, graph).nodes for start in end.after]
    _list(c, count, (starts, [one for one, _ in edges]), (ends, [one for _, one in edges]))
    if data:
        data.set(*[{}] * count.get())


@serves("cudaGraphNodeGetDependencies cuGraphNodeGetDependencies")
def _dependencies(c: Caller, node: int, out: Ref, data: int, count: Ref) -> None:
    _list(c, count, (out, node_at(c, node).after))


@serves("cudaGraphNodeGetDependentNodes cuGraphNodeGetDependentNodes")
def _dependents(c: Caller, handle: int, out: Ref, data: int, count: Ref) -> None:
    node = node_at(c, handle)
    _list(c, count, (out, [one for one in node.graph.nodes if node in one.after]))


@serves("cudaGraphNodeGetType cuGraphNodeGetType")
def _type(c: Caller, node: int, out: Ref) -> None:
    kinds = names_of("enum cudaGraphNodeType", "cudaGraphNodeType")
    out.set(next(number for number, kind in kinds.items() if kind == node_at(c, node).kind))


@serves("cudaGraphChildGraphNodeGetGraph cuGraphChildGraphNodeGetGraph")
def _child(c: Caller, node: int, out: Ref) -> None:
    require(isinstance(child := node_at(c, node).content, Graph))
    out.set(c.context.handle_of(child))


@serves("cudaGraphNodeGetContainingGraph cuGraphNodeGetContainingGraph")
def _containing_graph(c: Caller, node: int, out: Ref) -> None:
    out.set(c.context.handle_of(node_at(c, node).graph))
