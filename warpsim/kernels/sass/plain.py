"""Float arithmetic and loads, which are most of an unrolled kernel and seldom steer it.

Their rows are copied from one for each shape, and compute no result. Slicing asks for the
micro-ops of those whose result a branch or an address needs.
"""

import re
from collections.abc import Callable

from warpsim.core.tables import ZERO, Instruction, Machine, MicroOp
from warpsim.kernels.emitter import FIRST_TEMPORARY
from warpsim.kernels.sass.decoder import Decoder
from warpsim.kernels.sass.memory import data_words
from warpsim.kernels.sass.syntax import parse
from warpsim.kernels.sass.timing import set_cost

_FLOAT = re.compile(r"(F(?:FMA|MUL|ADD)(?:\.[.\w]+)?) R(\d+),")
# Not into R0 or R1: every write to the stack pointer has to be seen.
_LOAD = re.compile(
    r"(LD[SG](?:\.[.\w]+)?) R([2-9]|\d\d+), ((?:desc\[\w+\])?\[(?:U?R[.\w]+\+)*)(-?0x[0-9a-f]+)\]"
)

# A row, and a bit for each register that the instruction writes and for each that the row reads.
Plain = tuple[Instruction, tuple[int, int]]


class PlainRows:
    def __init__(
        self, decoder: Decoder, machine: Machine, lower: Callable[[str], Instruction]
    ) -> None:
        """`lower` gives the whole row of an instruction's text, with its cost."""
        self._decoder, self._machine, self._lower = decoder, machine, lower
        self._floats: dict[str, Instruction] = {}
        self._loads: dict[tuple[str, str], Plain] = {}  # as if into R0, from offset 0

    def row(self, text: str) -> Plain | None:
        """None if the instruction is not plain."""
        if match := _FLOAT.match(text):
            name, result = match.groups()
            return _copy(self._floats.get(name) or self._float_shape(name)), (1 << int(result), 0)
        if match := _LOAD.fullmatch(text):
            return self._load(*match.groups())
        return None

    def _load(self, name: str, result: str, base: str, offset: str) -> Plain:
        shape, (writes, reads) = self._loads.get((name, base)) or self._load_shape(name, base)
        *before, (access, _, (low, high, _, _), modes) = shape.ops
        row, offset_bytes, constant = _copy(shape), int(offset, 16), self._decoder.constant
        terms = (constant(offset_bytes), constant(offset_bytes >> 32) if row.goes_to_l1 else ZERO)
        row.ops = [*before, MicroOp(access, (), (low, high, *terms), modes)]
        return row, (writes << int(result), reads)

    def _float_shape(self, name: str) -> Instruction:
        self._floats[name] = shape = Instruction(name=name)
        set_cost(shape, parse(name), self._machine)
        return shape

    def _load_shape(self, name: str, base: str) -> Plain:
        # A load into RZ has only the micro-ops of its address, and the access is the last.
        shape = self._lower(f"{name} RZ, {base}0x0]")
        writes = (1 << len(data_words(self._decoder))) - 1
        reads = {
            1 << slot for op in shape.ops for slot in op.sources if 0 <= slot < FIRST_TEMPORARY
        }
        return self._loads.setdefault((name, base), (shape, (writes, sum(reads))))


def _copy(shape: Instruction) -> Instruction:
    """Of all that a plain instruction's text decides. Ten times faster than `replace`."""
    return Instruction(
        name=shape.name,
        goes_to_l1=shape.goes_to_l1,
        level=shape.level,
        pipe=shape.pipe,
        interval_cycles=shape.interval_cycles,
        latency_cycles=shape.latency_cycles,
    )
