"""Reads one kernel out of a cubin.

NVIDIA does not document the `.nv.info` records. Their codes and layouts here are those that
nvdisasm prints, and the tests hold the figures against `ptxas -v` on every target.
"""

import contextlib
import functools
import re
import struct
from collections.abc import Iterator, Sequence

from warpsim.errors import SpecError
from warpsim.toolchain import names, targets, toolkits
from warpsim.toolchain.compiled import CompiledKernel, Parameter
from warpsim.toolchain.elf import FUNCTION, DamagedError, Elf, Symbol
from warpsim.toolchain.lines import Rows, line_rows, source_lines, source_places
from warpsim.toolchain.linking import ENTRY, Image
from warpsim.toolchain.machine_code import MachineCode, Note

_MAX_THREADS, _PARAM_CBANK, _REQNTID, _FRAME_SIZE, _MIN_STACK_SIZE = 0x05, 0x0A, 0x10, 0x11, 0x12
_KPARAM_INFO, _REGCOUNT, _CTA_PER_CLUSTER, _KPARAM_INFO_V2 = 0x17, 0x2F, 0x3D, 0x45
_EXPLICIT_CLUSTER, _MAX_CLUSTER_RANK, _NUM_BARRIERS, _BLOCKS_ARE_CLUSTERS = 0x3E, 0x3F, 0x4C, 0x5B
_COMPAT_SPECIFIC_TARGET = 0x09
_SIZED_RECORD = 4
_UNBOUNDED = 0xFFFFFFFF
_RESERVED_SHARED_BYTES = 1024

Records = dict[int, list[bytes]]


@contextlib.contextmanager
def reading_untrusted() -> Iterator[None]:
    """Any index, length or number in a user's cubin may be wrong."""
    try:
        yield
    except (ValueError, LookupError, ArithmeticError, struct.error) as error:
        cause = error if isinstance(error, DamagedError) else "its tables are corrupt"
        raise SpecError({"cubin": [f"The cubin cannot be read: {cause}."]}) from error


class Module:
    """A cubin, which may hold many kernels."""

    def __init__(self, data: bytes) -> None:
        self._elf = elf = Elf(data)
        self.sm = elf.flags >> 8 & 0xFF if elf.abi_version >= 8 else elf.flags & 0xFF
        self._entries = {
            symbol.name: symbol
            for symbol in elf.symbols
            if symbol.type == FUNCTION and symbol.other & ENTRY and symbol.section
        }
        self.kernels = [names.signature_of(symbol) for symbol in self._entries]

    @property
    def virtual_sm(self) -> int:
        """That of the PTX which it was assembled from."""
        if self._elf.abi_version < 8:
            return self._elf.flags >> 16 & 0xFF
        note = self._elf.contents(".note.nv.cuinfo") or self._elf.contents(".note.nv.cuver")
        return int.from_bytes(note[26:28], "little") or self.sm

    def check_runs_on(self, device_sm: int) -> None:
        elf = self._elf
        marks = _records(elf.contents(".nv.compat")).get(_COMPAT_SPECIFIC_TARGET, [b"\0"])
        specific = bool(marks[0][0] or elf.flags & (0x8 if elf.abi_version >= 8 else 0x800))
        targets.check_cubin_runs(self.sm, specific, device_sm)
        if elf.relocatable:
            raise DamagedError("it is not linked; compile without -rdc, or link it with nvlink")

    def read(self, kernel: names.Signature, log: str = "", file: str | None = None) -> MachineCode:
        """`log` is that of `ptxas -v`, which alone tells of spills. Lines are those of `file`."""
        elf, symbol = self._elf, self._entries[kernel.symbol]
        image = Image(elf, symbol)
        records = _records(elf.contents(f".nv.info.{symbol.name}"))
        figures = self._figures(symbol)
        code_section = elf.sections[symbol.section]
        bounds = _dimensions(records, _MAX_THREADS)
        stack_bytes = figures.get(_MIN_STACK_SIZE, 0)
        frame_bytes = figures.get(_FRAME_SIZE, 0)
        spill_store_bytes, spill_load_bytes = _spills(log, symbol.name)
        # Older cubins keep these two in the header of the code's section.
        registers = figures.get(_REGCOUNT, code_section.info >> 24)
        barriers = records.get(_NUM_BARRIERS, [[code_section.flags >> 20 & 0x1F]])[0][0]
        if not 0 < registers <= 255 or barriers > 16:
            raise DamagedError("its count of registers or barriers is impossible")
        lines = source_lines(self._line_rows, image.sections, file)
        compiled = CompiledKernel(
            name=kernel.name,
            sm=targets.current_name(self.sm),
            compiler_version=self._compiler_version(),
            registers=registers,
            shared_bytes=self._shared_bytes(symbol),
            local_bytes=frame_bytes if stack_bytes == _UNBOUNDED else max(stack_bytes, frame_bytes),
            spill_store_bytes=spill_store_bytes,
            spill_load_bytes=spill_load_bytes,
            barriers=barriers,
            max_threads_per_block=bounds and bounds[0] * bounds[1] * bounds[2],
            required_block=_dimensions(records, _REQNTID),
            required_cluster=_dimensions(records, _CTA_PER_CLUSTER),
            parameters=_parameters(records, kernel.parameter_types),
            instructions=(),
            constant_banks={bank: bytes(data) for bank, data in image.banks.items()},
            constant_symbols=tuple(image.constant_symbols()),
            global_variables=tuple(image.global_variables()),
            relocations=tuple(image.relocations),
            notes=tuple(_notes(stack_bytes, image)),
            symbol=symbol.name,
            places=() if file else tuple(source_places(self._line_rows, image.sections)),
            function_entries=image.function_entries(),
            externals=tuple(sorted(image.externals)),
            max_cluster_blocks=int.from_bytes(
                records.get(_MAX_CLUSTER_RANK, [b""])[0][:4], "little"
            )
            or None,
            needs_cluster=_EXPLICIT_CLUSTER in records,
            grid_counts_clusters=_BLOCKS_ARE_CLUSTERS in records,
        )
        return MachineCode(compiled, bytes(image.code), tuple(lines), image.operands)

    @functools.cached_property
    def _line_rows(self) -> Rows:
        return line_rows(self._elf)

    def _figures(self, kernel: Symbol) -> dict[int, int]:
        """The module's records that give one number for a function."""
        records = _records(self._elf.contents(".nv.info"))
        return {
            code: value
            for code in (_REGCOUNT, _FRAME_SIZE, _MIN_STACK_SIZE)
            for number, value in (struct.unpack("<II", item) for item in records.get(code, ()))
            if number == kernel.number
        }

    def _shared_bytes(self, kernel: Symbol) -> int:
        section = self._elf.by_name.get(f".nv.shared.{kernel.name}")
        size = section.size_bytes if section else 0
        # From 9.0 on, a section that is there at all begins with the driver's part.
        includes_reserved = self.sm >= 90 and size >= _RESERVED_SHARED_BYTES
        return size - _RESERVED_SHARED_BYTES * includes_reserved

    def _compiler_version(self) -> str | None:
        match = re.search(rb", V(\d+\.\d+\.\d+)", self._elf.contents(".note.nv.tkinfo"))
        # CUDA 12 writes no such note. A user's own cubin is read beside the wheels, which add none.
        return match[1].decode() if match else toolkits.served().version


def _records(data: bytes) -> Records:
    """A record is a format, a code, and two bytes: its value, or the size of what follows."""
    records: Records = {}
    at = 0
    while at < len(data):
        layout, code, size = struct.unpack_from("<BBH", data, at)
        start, at = (at + 4, at + 4 + size) if layout == _SIZED_RECORD else (at + 2, at + 4)
        records.setdefault(code, []).append(data[start:at])
    return records


def _dimensions(records: Records, code: int) -> tuple[int, int, int] | None:
    if code not in records:
        return None
    x, y, z = struct.unpack("<III", records[code][0])
    if 0 in (x, y, z):
        raise DamagedError("a dimension of its block or cluster is zero")
    return x, y, z


def _parameters(records: Records, types: Sequence[str] | None) -> tuple[Parameter, ...]:
    places = []
    for code in (_KPARAM_INFO, _KPARAM_INFO_V2):  # the second is for blocks of over 4 KiB
        for record in records.get(code, ()):
            _, position, offset, bits = struct.unpack("<IHHI", record)
            places.append((position, offset, bits >> 18 if code == _KPARAM_INFO else bits & 0xFFFF))
    if not places:
        return ()
    _, base, total_bytes = struct.unpack("<IHH", records[_PARAM_CBANK][0])
    if any(offset + size > total_bytes for _, offset, size in places):
        raise DamagedError("a parameter lies outside the parameter block")
    known = types if types and len(types) == len(places) else [None] * len(places)
    return tuple(
        Parameter(base + offset, size, type_name, names.is_pointer(type_name, size))
        for (_, offset, size), type_name in zip(sorted(places), known, strict=True)
    )


def _spills(log: str, symbol: str) -> tuple[int, int] | tuple[None, None]:
    _, _, rest = log.rpartition(f"Function properties for {symbol}\n")
    match = re.match(r".* (\d+) bytes spill stores, (\d+) bytes spill loads", rest)
    return (int(match[1]), int(match[2])) if match else (None, None)


def _notes(stack_bytes: int, image: Image) -> Iterator[Note]:
    if stack_bytes == _UNBOUNDED:
        yield (
            "unbounded_stack",
            "The compiler cannot bound the stack, because of recursion or calls through pointers. "
            "`local_bytes` counts the kernel's own frame only.",
        )
    if image.unresolved:
        symbols = ", ".join(sorted(map(names.demangle, image.unresolved))[:5])
        yield "unresolved_address", f"The address of {symbols} is taken to be zero."
