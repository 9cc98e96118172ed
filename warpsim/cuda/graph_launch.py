"""Queues the work of a graph's nodes. Each chain of nodes is a stream on the timeline."""

from collections.abc import Iterator

from warpsim.cuda.context import Context
from warpsim.cuda.errors import require
from warpsim.cuda.graphs import Conditional, EventUse, Graph, Node
from warpsim.cuda.operations import Allocate, Free
from warpsim.cuda.streams import Frontier, Stream, merged

_AUTO_FREE_ON_LAUNCH = 1  # of cudaGraphInstantiateFlags


class GraphLaunch:
    def __init__(self, context: Context, stream: Stream) -> None:
        self._context, self._queue, self._stream = context, context.queue, stream

    def submit(self, graph: Graph) -> None:
        queue, stream = self._queue, self._stream
        graphs = list(graph.with_children())
        stale = self._unfreed(graphs)
        require(not stale or graph.flags & _AUTO_FREE_ON_LAUNCH)
        queue.make_room()
        after = queue.frontier_of(stream)
        for free in stale:
            self._context.memory.release(free.block)
            queue.add(free, stream, stream.number, after)
        for move in (move for one in graphs for move in one.defaults):
            queue.add(move, stream, stream.number, after)
        stream.frontier = self._add_graph(graph, stream.number, after)
        queue.host_us += self._context.device.launch_period_us

    def _unfreed(self, graphs: list[Graph]) -> list[Free]:
        """What its last launch has left allocated. Raises if it frees what is not there."""
        contents = [node.content for graph in graphs for node in graph.nodes]
        own = [one.block for one in contents if isinstance(one, Allocate)]
        freed = (one.block for one in contents if isinstance(one, Free))
        require(all(one in own or not one.is_reservation for one in freed))
        return [Free(one) for one in own if not one.is_reservation]

    def _add_graph(self, graph: Graph, lane: int, after: Frontier) -> Frontier:
        reached: dict[Node, Frontier] = {}
        open_lanes: dict[Node | None, int] = {None: lane}  # by the last node in each
        branches = 0
        for node in graph.in_order():
            lasts: list[Node | None] = [*node.after] or [None]
            before = next((one for one in lasts if one in open_lanes), node)
            if before is node and branches == len(graph.lanes):
                graph.lanes.append(self._queue.new_lane())
            open_lanes[node] = own = (
                graph.lanes[branches] if before is node else open_lanes.pop(before)
            )
            branches += before is node
            ready = merged(*(reached[one] for one in node.after)) if node.after else after
            reached[node] = self._add_node(node, own, ready) if node.is_enabled else ready
        return merged(after, *reached.values())

    def _add_node(self, node: Node, lane: int, after: Frontier) -> Frontier:
        match node.content:
            case None:
                return after
            case Graph() as child:
                return self._add_graph(child, lane, after)
            case Conditional() as conditional:
                for body in self._bodies_to_run(conditional):
                    after = self._add_graph(body, lane, after)
                return after
            case EventUse(event, is_record=True):
                event.frontier, event.issue_us = after, self._queue.host_us
                return after
            case EventUse(event):
                return merged(after, event.frontier)
            case operation:
                if isinstance(operation, Allocate):
                    self._context.memory.commit(operation.block)
                elif isinstance(operation, Free):
                    self._context.memory.release(operation.block)
                return self._queue.add(operation, self._stream, lane, after)

    def _bodies_to_run(self, conditional: Conditional) -> Iterator[Graph]:
        if conditional.kind == "While":
            while self._value_of(conditional):
                yield conditional.bodies[0]
        else:
            value = self._value_of(conditional)
            chosen = value if conditional.kind == "Switch" else int(not value)
            yield from conditional.bodies[chosen : chosen + 1]

    def _value_of(self, conditional: Conditional) -> int:
        """All that is queued is executed for it, though the host's clock does not wait."""
        context = self._context
        context.assumed["conditional_node"] = None
        self._queue.flush()
        if context.executor.error:
            return 0
        if (value := context.executor.word_at(conditional.value)) is None:
            context.warn(
                "A graph's condition was not computed, and is taken to be 0. `--compute all` "
                "computes it."
            )
        return value or 0
