"""The table of the calls that are served, and how their arguments reach a handler.

A handler takes the `Caller`, and then as many of the call's arguments as it needs. One that it
annotates as `Ref` points into the program's memory. A dim3 comes as `Sides`, another struct as cffi
has it, and all else as a number. One that takes `**given` gets the rest by name.
It raises `CudaError` for anything but success.
"""

import inspect
import re
import struct
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import count
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from warpsim.cuda._headers import ffi
from warpsim.cuda.errors import require
from warpsim.cuda.operations import Sides
from warpsim.cuda.process import Process

if TYPE_CHECKING:
    from warpsim.cuda.context import Context
    from warpsim.cuda.streams import Stream

Handler = TypeVar("Handler", bound=Callable[..., None])
Struct = Any  # as cffi gives it
_SIDES = struct.Struct("3I")
_PER_THREAD = re.compile(r"_pt(sz|ds)$")
_VERSION = re.compile(r"_v\d$")
_MOST_ELEMENTS = 1 << 24


@dataclass(eq=False)
class Caller:
    """A thread of the program, and the call that it is in."""

    context: "Context"
    process: Process
    number: int = field(default_factory=count(1).__next__)
    name: str = ""  # of the call, without its version
    is_per_thread: bool = False  # whether stream 0 is the thread's own in this call
    callers: Sequence[int] = ()
    own_stream: "Stream | None" = None
    ranges: list[tuple[str, float]] = field(default_factory=list)  # of NVTX, with their starts
    driver_contexts: list[int] = field(default_factory=list)  # the current one last
    capture_mode: int = 0

    @property
    def is_driver(self) -> bool:
        return not self.name.startswith("cuda")


class Ref:
    """A pointer into the program's memory, with its type."""

    __slots__ = ("_process", "address", "type")

    def __init__(self, process: Process, address: int, item_type: Any) -> None:
        self._process, self.address, self.type = process, address, item_type

    def __bool__(self) -> bool:
        return bool(self.address)

    @classmethod
    def of(cls, process: Process, pointer: Any) -> "Ref":
        """From a pointer in a struct."""
        return cls(process, number_of(pointer), ffi.typeof(pointer).item)

    @property
    def size_bytes(self) -> int:
        return int(ffi.sizeof(self.type))

    def can_hold(self, value: Struct) -> bool:
        return value is not None and ffi.typeof(value) is self.type

    def get(self) -> Any:
        return self.array(1)[0]

    def array(self, count: int) -> list[Any]:
        require(count <= _MOST_ELEMENTS and (self.address or not count))
        size = ffi.sizeof(self.type)
        data = self._process.read(self.address, count * size) if count else b""
        return [_decoder(self.type)(data, n * size) for n in range(count)]

    def set(self, *values: Any) -> None:
        """Consecutive elements: numbers, or the fields of structs by name."""
        require(self.address or not values)
        self._process.write(self.address, b"".join(_encoded(self.type, one) for one in values))

    def set_if_given(self, value: Any) -> None:
        if self.address:
            self.set(value)

    def text(self) -> str:
        return self._process.string(self.address).decode(errors="surrogateescape")

    def set_text(self, text: bytes, room_bytes: int) -> None:
        require(room_bytes > 0)
        self._process.write(self.address, text[: room_bytes - 1] + b"\0")


def number_of(pointer: Any) -> int:
    return int(ffi.cast("uintptr_t", pointer))


def as_pointer(address: int, type_name: str = "void *") -> Any:
    """For a field of a struct."""
    return ffi.cast(type_name, address)


@cache
def names_of(enum: str, prefix: str) -> dict[int, str]:
    """Of its values, without the prefix."""
    return {n: name.removeprefix(prefix) for n, name in ffi.typeof(enum).elements.items()}


@cache
def _layout(ctype: Any) -> struct.Struct | None:
    """None for a struct or a union."""
    if ctype.kind in ("struct", "union"):
        return None
    if ctype.cname in ("float", "double"):
        return struct.Struct(ctype.cname[0])
    letter = {1: "B", 2: "H", 4: "I", 8: "Q"}[ffi.sizeof(ctype)]
    is_signed = ctype.kind in ("primitive", "enum") and int(ffi.cast(ctype, -1)) < 0
    return struct.Struct(letter.lower() if is_signed else letter)


@cache
def _decoder(ctype: Any) -> Callable[[bytes, int], Any]:
    if layout := _layout(ctype):
        return lambda data, offset: layout.unpack_from(data, offset)[0]
    pointer, size = ffi.typeof(ffi.getctype(ctype, "*")), ffi.sizeof(ctype)

    def copied(data: bytes, offset: int) -> Any:
        ffi.memmove(found := ffi.new(pointer), data[offset : offset + size], size)
        return found[0]  # which keeps its memory alive

    return copied


def _encoded(ctype: Any, value: Any) -> bytes:
    if layout := _layout(ctype):
        return layout.pack(value)
    return bytes(ffi.buffer(ffi.new(ffi.getctype(ctype, "*"), value)))


class _Served(NamedTuple):
    handler: Callable[..., None]
    survives_faults: bool


_SERVED: dict[str, _Served] = {}


def serves(names: str, *, survives_faults: bool = False) -> Callable[[Handler], Handler]:
    """Names have no `_v2` and no `_ptsz`. After a sticky error, most calls only repeat it."""

    def register(handler: Handler) -> Handler:
        _SERVED.update(dict.fromkeys(names.split(), _Served(handler, survives_faults)))
        return handler

    return register


def served_names() -> set[str]:
    return set(_SERVED)


def call_names() -> list[str]:
    """Of all that the libraries pass on, by number."""
    return list(names_of("enum calls", "call_").values())


def base_name(symbol: str) -> str:
    return _VERSION.sub("", _PER_THREAD.sub("", symbol))


class Call:
    """One of the functions that the libraries export."""

    def __init__(self, number: int) -> None:
        symbol = names_of("enum calls", "call_")[number]
        self.name, self.is_per_thread = base_name(symbol), bool(_PER_THREAD.search(symbol))
        served = _SERVED.get(self.name)
        self.handler = served.handler if served else None
        self.survives_faults = bool(served and served.survives_faults)
        hints = list(self.handler.__annotations__.items()) if self.handler else []
        wanted = [hint for name, hint in hints if name != "return"][1:]
        fields = [one for name, one in ffi.typeof(f"struct {symbol}_call").fields if name != "none"]
        self.names: list[str] = []  # of its last arguments, if the handler takes those so
        if self.handler and inspect.getfullargspec(self.handler).varkw:
            every = [name for name, _ in ffi.typeof(f"struct {symbol}_call").fields]
            self.names = every[len(wanted) - 1 :]
            wanted += [int] * len(fields)
        self._fields: list[tuple[Callable[[bytes, int], Any], int, Any]] = [
            (
                _SIDES.unpack_from if hint is Sides else _decoder(one.type),
                one.offset,
                one.type.item if hint is Ref else None,
            )
            for one, hint in zip(fields, wanted, strict=False)
        ]

    def serve(self, caller: Caller, data: bytes) -> None:
        assert self.handler
        arguments = [
            decode(data, at) if item is None else Ref(caller.process, decode(data, at), item)
            for decode, at, item in self._fields
        ]
        if self.names:
            first, rest = arguments[: -len(self.names)], arguments[-len(self.names) :]
            return self.handler(caller, *first, **dict(zip(self.names, rest, strict=True)))
        self.handler(caller, *arguments)
