import re
from collections.abc import Sequence
from functools import lru_cache

from warpsim.core._native import Control, Pipe
from warpsim.core.tables import Instruction

# The other pipes are slow enough to read their operands in the gaps.
_FAST_PIPES = (Pipe.FP32, Pipe.IMAD, Pipe.INT, Pipe.FP16)
_REGISTER = re.compile(r"[-~|]*R(\d+)\|?(\.reuse)?")
_PREDICATES = ("P", "UP", "!P", "!UP")


def set_bank_reads(code: Sequence[Instruction], texts: Sequence[str]) -> None:
    kept: dict[int, int | None] = {}  # by twice the position, plus the bank
    no_control = Control.NONE
    for row, text in zip(code, texts, strict=True):
        if row.control != no_control:
            kept.clear()
        if row.pipe not in _FAST_PIPES:
            continue
        reads, missed, seen, place = [0, 0], [0, 0], [], 0
        for step, number, to_keep in map(_source, text.split(", ")[1:]):
            if number is not None:
                bank = number & 1
                if number not in seen:
                    seen.append(number)
                    reads[bank] += 1
                    missed[bank] += kept.get(place + bank) != number
                kept[place + bank] = to_keep
            place += step
        row.bank_reads, row.bank_reads_with_reuse = (reads[0], reads[1]), (missed[0], missed[1])


@lru_cache(maxsize=1 << 14)
def _source(text: str) -> tuple[int, int | None, int | None]:
    """The places that it takes in the reuse cache, its register, and what it leaves there."""
    if match := _REGISTER.match(text):
        return 2, int(match[1]), int(match[1]) if match[2] else None
    return 0 if text.startswith(_PREDICATES) else 2, None, None
