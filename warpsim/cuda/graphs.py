"""Graphs, and what their nodes may hold."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from graphlib import CycleError, TopologicalSorter
from typing import Any, Literal

from warpsim.cuda.errors import CudaError
from warpsim.cuda.operations import Allocate, Free, HostCall, KernelCall, Move, Operation
from warpsim.cuda.streams import Event, Frontier

ConditionalKind = Literal["If", "While", "Switch"]  # as cudaGraphConditionalNodeType
_KINDS = {KernelCall: "Kernel", HostCall: "Host", Allocate: "MemAlloc", Free: "MemFree"}


@dataclass(frozen=True, slots=True)
class EventUse:
    event: Event
    is_record: bool


@dataclass(frozen=True, slots=True)
class Conditional:
    kind: ConditionalKind
    handle: int  # of its condition
    bodies: "tuple[Graph, ...]"


@dataclass(eq=False)
class UserObject:
    destructor: HostCall
    own_references: int  # the program's
    graph_references: int = 0


@dataclass(eq=False)
class Node:
    graph: "Graph"
    kind: str  # as in cudaGraphNodeType
    content: "Content"
    after: list["Node"]
    given: Any = None  # the struct that it was made from
    attributes: dict[int, bytes] = field(default_factory=dict)  # of a kernel, by their numbers
    is_enabled: bool = True
    is_destroyed: bool = False

    @property
    def children(self) -> "tuple[Graph, ...]":
        if isinstance(self.content, Conditional):
            return self.content.bodies
        return (self.content,) if isinstance(self.content, Graph) else ()


@dataclass(eq=False)
class Graph:
    nodes: list[Node] = field(default_factory=list)
    # Of a clone: its node for each, those of child graphs too.
    originals: dict[Node, Node] = field(default_factory=dict)
    lanes: list[int] = field(default_factory=list)  # streams for its branches, once it has run
    flags: int | None = None  # of an instance
    frontier: Frontier = ()  # of an instance's last launch
    # By their handles, with the value that each gets as a launch starts, if it has one.
    conditions: dict[int, int | None] = field(default_factory=dict)
    user_objects: Counter[UserObject] = field(default_factory=Counter)  # with its references

    def add(self, kind: str, content: "Content", after: Iterable[Node]) -> Node:
        """A capture may name a node that has been destroyed since."""
        self.nodes.append(Node(self, kind, content, [n for n in after if not n.is_destroyed]))
        return self.nodes[-1]

    def clone(self) -> "Graph":
        """It has references of its own to the user objects."""
        clone = Graph(conditions=dict(self.conditions), user_objects=self.user_objects.copy())
        for one, references in clone.user_objects.items():
            one.graph_references += references
        own = {node: clone.add(node.kind, _cloned(node.content), ()) for node in self.nodes}
        for node, copy in own.items():
            copy.after = [own[other] for other in node.after]
            copy.given, copy.attributes = node.given, dict(node.attributes)
            copy.is_enabled = node.is_enabled
            for child in copy.children:
                clone.originals |= child.originals
        clone.originals |= own
        return clone

    def difference_from(self, other: "Graph") -> "tuple[str, Node | None] | None":
        """What keeps it from taking the other's parameters, and at which of the other's nodes."""
        if len(self.nodes) != len(other.nodes):
            return "TopologyChanged", None
        own_of = dict(zip(other.nodes, self.nodes, strict=True))
        for given, own in own_of.items():
            if own.kind != given.kind:
                return "NodeTypeChanged", given
            is_alike = own.after == [own_of[one] for one in given.after]
            if not is_alike or len(own.children) != len(given.children):
                return "TopologyChanged", given
            for child, given_child in zip(own.children, given.children, strict=True):
                if found := child.difference_from(given_child):
                    return found
        return None

    def take_parameters(self, other: "Graph") -> None:
        """From one of the same shape."""
        self.conditions = dict(other.conditions)
        for own, given in zip(self.nodes, other.nodes, strict=True):
            if isinstance(given.content, Conditional):
                own.content = replace(given.content, bodies=own.children)
            elif not own.children:
                own.content, own.given = given.content, given.given
            for child, given_child in zip(own.children, given.children, strict=True):
                child.take_parameters(given_child)
        for one in other.user_objects.keys() - self.user_objects.keys():
            self.user_objects[one] = 1
            one.graph_references += 1

    def with_children(self) -> "Iterator[Graph]":
        yield self
        for node in self.nodes:
            for child in node.children:
                yield from child.with_children()

    def in_order(self) -> list[Node]:
        try:
            return list(TopologicalSorter({one: one.after for one in self.nodes}).static_order())
        except CycleError:
            raise CudaError("InvalidValue") from None


Content = Operation | EventUse | Graph | Conditional | None


def _cloned(content: Content) -> Content:
    if isinstance(content, Conditional):
        return replace(content, bodies=tuple(one.clone() for one in content.bodies))
    return content.clone() if isinstance(content, Graph) else content


def node_kind(operation: Operation) -> str:
    if isinstance(operation, Move):
        return "Memset" if isinstance(operation.source, bytes) else "Memcpy"
    return _KINDS[type(operation)]
