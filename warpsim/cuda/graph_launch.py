"""Queues the work of a graph's nodes. Each chain of nodes is a stream on the timeline."""

from collections.abc import Iterator
from itertools import count

from warpsim.cuda.context import Context
from warpsim.cuda.errors import require
from warpsim.cuda.graphs import Conditional, EventUse, Graph, Node
from warpsim.cuda.operations import Allocate, Free
from warpsim.cuda.streams import Frontier, Stream, merged

_AUTO_FREE_ON_LAUNCH = 1  # of cudaGraphInstantiateFlags
_SUSPECT_ITERATIONS = 20_000


class GraphLaunch:
    def __init__(self, context: Context, stream: Stream) -> None:
        self._context, self._queue, self._stream = context, context.queue, stream

    def submit(self, graph: Graph) -> None:
        queue, stream = self._queue, self._stream
        stale = self._check_memory(graph)
        queue.make_room()
        after = merged(queue.frontier_of(stream), graph.frontier)
        for free in stale:
            self._context.memory.release(free.block)
            queue.add(free, stream, stream.number, after)
        conditions = (pair for one in graph.with_children() for pair in one.conditions.items())
        if defaults := {handle: value for handle, value in conditions if value is not None}:
            queue.flush()
            self._context.executor.conditions |= defaults
        stream.frontier = graph.frontier = self._add_graph(graph, stream.number, after)
        queue.host_us += self._context.device.launch_period_us

    def _check_memory(self, graph: Graph) -> list[Free]:
        """Raises if a node would fail. Gives what the last launch has left allocated."""
        contents = (node.content for one in graph.with_children() for node in one.nodes)
        has_steps = any(isinstance(one, Allocate | Free) for one in contents)
        steps = list(_memory_steps(graph)) if has_steps else []
        own = [one.block for one in steps if isinstance(one, Allocate)]
        stale = [one for one in own if not one.is_reservation]
        require(not stale or (graph.flags or 0) & _AUTO_FREE_ON_LAUNCH)
        memory = self._context.memory
        used_bytes = memory.used_bytes - sum(one.size_bytes for one in stale)
        for step in steps:
            require(step.block in own or not step.block.is_reservation)
            used_bytes += step.block.size_bytes * (1 if isinstance(step, Allocate) else -1)
            require(used_bytes <= memory.total_bytes, "MemoryAllocation")
        return list(map(Free, stale))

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
            for iterations in count():
                if not self._value_of(conditional):
                    return
                if iterations == _SUSPECT_ITERATIONS:
                    self._context.warn(
                        f"A graph's while node has run {iterations:,} times. If it should not, see "
                        "that its body calls cudaGraphSetConditional with 0."
                    )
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
        if (value := context.executor.conditions[conditional.handle]) is None:
            context.assumed["condition_not_computed"] = None
        return value or 0


def _memory_steps(graph: Graph) -> Iterator[Allocate | Free]:
    """In the order in which they are queued."""
    for node in graph.in_order():
        if isinstance(node.content, Allocate | Free):
            yield node.content
        for child in node.children:
            yield from _memory_steps(child)
