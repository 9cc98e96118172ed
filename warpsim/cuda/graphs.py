"""Graphs, and what their nodes may hold."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from graphlib import CycleError, TopologicalSorter
from typing import Any, Literal

from warpsim.cuda.errors import CudaError
from warpsim.cuda.operations import Allocate, Free, HostCall, KernelCall, Move, Operation
from warpsim.cuda.streams import Event
from warpsim.gpu import Pointer

_KINDS = {KernelCall: "Kernel", HostCall: "Host", Allocate: "MemAlloc", Free: "MemFree"}


@dataclass(frozen=True, slots=True)
class EventUse:
    event: Event
    is_record: bool


@dataclass(frozen=True, slots=True)
class Conditional:
    kind: Literal["If", "While", "Switch"]
    value: Pointer  # its handle is this address, at which kernels set it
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
    flags: int = 0  # that it was instantiated with
    defaults: list[Move] = field(default_factory=list)  # set its conditions as a launch starts
    user_objects: Counter[UserObject] = field(default_factory=Counter)  # with its references

    def add(self, kind: str, content: "Content", after: Iterable[Node]) -> Node:
        self.nodes.append(Node(self, kind, content, list(after)))
        return self.nodes[-1]

    def clone(self) -> "Graph":
        """It has references of its own to the user objects."""
        clone = Graph(defaults=list(self.defaults), user_objects=self.user_objects.copy())
        for one, references in clone.user_objects.items():
            one.graph_references += references
        own = {node: clone.add(node.kind, _cloned(node.content), ()) for node in self.nodes}
        for node, copy in own.items():
            copy.after = [own[other] for other in node.after]
            copy.given, copy.attributes = node.given, dict(node.attributes)
            for child in copy.children:
                clone.originals |= child.originals
        clone.originals |= own
        return clone

    def take_parameters(self, other: "Graph") -> None:
        """From one of the same shape. Those of child graphs are left to them."""
        self.defaults = list(other.defaults)
        for own, given in zip(self.nodes, other.nodes, strict=True):
            if isinstance(given.content, Conditional):
                own.content = replace(given.content, bodies=own.children)
            elif not own.children:
                own.content, own.given = given.content, given.given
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
