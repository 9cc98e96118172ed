"""Objects of the program's that live as long as a graph refers to them."""

from warpsim.cuda.api.streams import host_call
from warpsim.cuda.calls import Caller, Ref, serves
from warpsim.cuda.errors import require
from warpsim.cuda.graphs import Graph, UserObject

_MOVE = 1  # of cudaUserObjectRetainFlags


def _object(c: Caller, handle: int) -> UserObject:
    return c.context.find(handle, UserObject, "InvalidValue")


def _destroy_if_unused(c: Caller, one: UserObject) -> None:
    """Behind all queued work, as a launch of a destroyed graph may still use it."""
    if not (one.own_references or one.graph_references):
        c.context.destroy(c.context.handle_of(one), UserObject)
        c.context.queue.add(one.destructor, c.context.queue.legacy, 0, ())


def _release_by_graph(c: Caller, graph: Graph, one: UserObject, count: int) -> None:
    graph.user_objects[one] -= count
    one.graph_references -= count
    if not graph.user_objects[one]:
        del graph.user_objects[one]
    _destroy_if_unused(c, one)


def let_go(c: Caller, *destroyed: Graph) -> None:
    for graph in (one for parent in destroyed for one in parent.with_children()):
        for one, count in list(graph.user_objects.items()):
            _release_by_graph(c, graph, one, count)


@serves("cudaUserObjectCreate cuUserObjectCreate")
def _create(c: Caller, out: Ref, data: int, destructor: int, count: int) -> None:
    require(count)
    out.set(c.context.handle_of(UserObject(host_call(c, destructor, data), count)))


@serves("cudaUserObjectRetain cuUserObjectRetain")
def _retain(c: Caller, handle: int, count: int) -> None:
    require(count)
    _object(c, handle).own_references += count


@serves("cudaUserObjectRelease cuUserObjectRelease")
def _release(c: Caller, handle: int, count: int) -> None:
    require(0 < count <= (one := _object(c, handle)).own_references)
    one.own_references -= count
    _destroy_if_unused(c, one)


@serves("cudaGraphRetainUserObject cuGraphRetainUserObject")
def _retain_in_graph(c: Caller, graph: int, handle: int, count: int, flags: int) -> None:
    one, moved = _object(c, handle), count * (flags & _MOVE)
    require(count and moved <= one.own_references)
    c.context.find(graph, Graph, "InvalidValue").user_objects[one] += count
    one.own_references -= moved
    one.graph_references += count


@serves("cudaGraphReleaseUserObject cuGraphReleaseUserObject")
def _release_in_graph(c: Caller, graph_handle: int, handle: int, count: int) -> None:
    graph, one = c.context.find(graph_handle, Graph, "InvalidValue"), _object(c, handle)
    require(0 < count <= graph.user_objects[one])
    _release_by_graph(c, graph, one, count)
