"""Source lines from `.debug_line`: a DWARF line program, with NVIDIA's opcode for inlining."""

import bisect
import re
import struct
from collections.abc import Iterator
from typing import NamedTuple

from warpsim.toolchain.elf import Elf, Fixup, Section, string_at

_COPY, _ADVANCE_PC, _ADVANCE_LINE, _SET_FILE, _CONST_ADD_PC, _FIXED_ADVANCE_PC = 1, 2, 3, 4, 8, 9
_END_SEQUENCE, _SET_ADDRESS, _INLINED_AT = 1, 2, 0x90
# The headers of the system, and of a toolkit as its wheels and its installers lay it out.
_FOREIGN = re.compile(
    r"^/usr/(lib|include)/|/(cu\d+|cuda[^/]*|targets/[^/]+)/(bin/\.\./+)?include/"
)


class _Row(NamedTuple):
    address: int
    file: str
    is_foreign: bool
    line: int
    caller: "_Row | None"  # the row into which this one's function was inlined


class _Cursor:
    def __init__(self, data: bytes) -> None:
        self.data, self.at = data, 0

    def unpack(self, layout: str) -> tuple[int, ...]:
        values = struct.unpack_from(layout, self.data, self.at)
        self.at += struct.calcsize(layout)
        return values

    def byte(self) -> int:
        self.at += 1
        return self.data[self.at - 1]

    def leb128(self, signed: bool = False) -> int:
        value = 0
        for shift in range(0, 70, 7):
            byte = self.byte()
            value |= (byte & 0x7F) << shift
            if byte < 0x80:
                return value - (0x80 << shift if signed and byte & 0x40 else 0)
        raise ValueError("a number that does not end")

    def string(self) -> str:
        text = string_at(self.data, self.at)
        self.at = self.data.index(0, self.at) + 1
        return text


Rows = dict[int, list[_Row]]  # by the index of a section of code


def line_rows(elf: Elf) -> Rows:
    rows: Rows = {}
    for section_index, sequence in _sequences(elf):
        rows.setdefault(section_index, []).extend(sequence)
    return rows


def source_lines(rows: Rows, sections: list[Section], file: str | None) -> list[int | None]:
    """For each instruction of `sections`, its innermost line in `file`.

    With no `file`, that is the one in which its section begins.
    """
    lines: list[int | None] = []
    for section in sections:
        own = rows.get(section.index, [])
        name = file or (min(own, key=lambda row: row.address).file if own else None)
        table = {row.address: _line_in(row, name) for row in own}
        starts = sorted(table)
        for address in range(0, section.size_bytes, 16):
            after = bisect.bisect_right(starts, address)
            lines.append(table[starts[after - 1]] if after else None)
    return lines


def source_places(rows: Rows, sections: list[Section]) -> Iterator[tuple[int, str, int]]:
    """A file and a line, each after the first instruction from which it holds.

    They are the innermost in the user's own files, or else the outermost. Line 0 is none.
    """
    first, last = 0, ("", 0)
    for section in sections:
        table = {first + row.address // 16: row for row in rows.get(section.index, [])}
        for position in sorted({first, *table}):
            row = table.get(position)
            while row and row.caller and (row.is_foreign or not _is_line(row.line)):
                row = row.caller
            place = (row.file, row.line) if row and _is_line(row.line) else ("", 0)
            if place != last and position < first + section.size_bytes // 16:
                yield position, *(last := place)
        first += section.size_bytes // 16


def _is_line(number: int) -> bool:
    return 0 < number < 1 << 31


def _line_in(row: _Row | None, file: str | None) -> int | None:
    while row and (row.file != file or not _is_line(row.line)):
        row = row.caller
    return row.line if row else None


def _sequences(elf: Elf) -> Iterator[tuple[int, list[_Row]]]:
    """Each run of rows, with the index of the code section that it describes."""
    if (section := elf.by_name.get(".debug_line")) is None:
        return
    fixups = {fixup.offset: fixup for fixup in elf.fixups(section)}
    cursor = _Cursor(bytes(section.data))
    while cursor.at < len(cursor.data):
        length, version, header_length = cursor.unpack("<IHI")
        end, start = cursor.at - 6 + length, cursor.at + header_length
        if version not in (2, 3) or end < start:
            return
        program = _Program(cursor, fixups)
        cursor.at = start
        while cursor.at < end:
            yield program.run_sequence(end)


class _Program:
    """One unit's header, and the state machine that it sets up."""

    def __init__(self, cursor: _Cursor, fixups: dict[int, Fixup]) -> None:
        self.cursor, self.fixups = cursor, fixups
        self.step, _, self.line_base, self.line_range, self.opcode_base = cursor.unpack("<BBbBB")
        self.operand_counts = [0] + [cursor.byte() for _ in range(self.opcode_base - 1)]
        folders = dict(enumerate(iter(cursor.string, ""), start=1))
        self.files = {}
        for number, name in enumerate(iter(cursor.string, ""), start=1):
            folder, _time, _size = (cursor.leb128() for _ in range(3))
            path = f"{folders[folder]}/{name}" if folder in folders else name
            self.files[number] = name.rpartition("/")[2], bool(_FOREIGN.search(path))

    def run_sequence(self, end: int) -> tuple[int, list[_Row]]:
        cursor = self.cursor
        rows: list[_Row] = []
        section, address, file, line, caller = 0, 0, 1, 1, None
        while cursor.at < end:
            opcode = cursor.byte()
            if opcode >= self.opcode_base:
                steps, lines = divmod(opcode - self.opcode_base, self.line_range)
                address, line = address + steps * self.step, line + self.line_base + lines
                opcode = _COPY
            if opcode == _COPY:
                rows.append(_Row(address, *self.files.get(file, ("", True)), line, caller))
            elif opcode == _ADVANCE_LINE:
                line += cursor.leb128(signed=True)
            elif opcode == _SET_FILE:
                file = cursor.leb128()
            elif opcode:
                address += self._advance(opcode)
            else:
                following = cursor.leb128() + cursor.at
                extended = cursor.byte()
                if extended == _END_SEQUENCE:
                    break
                if extended == _SET_ADDRESS:
                    section, address = self._address()
                elif extended == _INLINED_AT:
                    number = cursor.leb128()  # of an earlier row of the sequence, from 1
                    caller = rows[number - 1] if 0 < number <= len(rows) else None
                cursor.at = following
        return section, rows

    def _advance(self, opcode: int) -> int:
        """The bytes by which a standard opcode moves the address."""
        if opcode == _CONST_ADD_PC:
            return (255 - self.opcode_base) // self.line_range * self.step
        if opcode == _FIXED_ADVANCE_PC:
            return self.cursor.unpack("<H")[0]
        operands = [self.cursor.leb128() for _ in range(self.operand_counts[opcode])]
        return operands[0] * self.step if opcode == _ADVANCE_PC else 0

    def _address(self) -> tuple[int, int]:
        fixup = self.fixups.get(self.cursor.at)
        (stored,) = self.cursor.unpack("<Q")
        if fixup is None:
            return 0, stored
        addend = stored if fixup.addend is None else fixup.addend
        return fixup.symbol.section, fixup.symbol.value + addend
