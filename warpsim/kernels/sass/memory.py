"""Loads, stores and atomic operations."""

from collections.abc import Iterator

from warpsim.core._native import (
    CONSTANT_BANK_BITS,
    LOCAL_REGION,
    SHARED_REGION,
    Access,
    Combine,
    Level,
    Op,
    Space,
    Type,
    region_base,
)
from warpsim.core.tables import ONE, ZERO, Slot
from warpsim.kernels.emitter import EQUAL, LESS, Pair
from warpsim.kernels.sass.decoder import Decoder, handles
from warpsim.kernels.sass.syntax import Kind, Operand
from warpsim.kernels.sass.warp import lane_id

_SPACES = {
    **dict.fromkeys(("LDG", "STG", "ATOMG", "REDG"), Space.GLOBAL),
    **dict.fromkeys(("LDS", "STS", "ATOMS"), Space.SHARED),
    **dict.fromkeys(("LDL", "STL"), Space.LOCAL),
    **dict.fromkeys(("LD", "ST", "ATOM", "RED"), Space.GENERIC),
}
_BYTES = {
    **dict.fromkeys(("U8", "S8"), 1),
    **dict.fromkeys(("U16", "S16"), 2),
    **dict.fromkeys(("64", "S64", "U64", "F64", "F32x2"), 8),
    **dict.fromkeys(("128", "F32x4"), 16),
    "256": 32,
}
_SCALES = {"X4": 4, "X8": 8, "X16": 16}
_COMBINES = {combine.name: combine for combine in Combine} | {"CAST": Combine.CAS}
_ATOMIC_TYPES = {"64": Type.U64} | {name: Type[name] for name in ("S32", "S64", "F32", "F64")}


def _size_bytes(d: Decoder) -> int:
    return d.choice(_BYTES, 4)


def data_words(d: Decoder) -> range:
    return range((_size_bytes(d) + 3) // 4)


def _is_signed(d: Decoder) -> bool:
    return d.has("S8") or d.has("S16")


def _address_terms(d: Decoder, operand: Operand, wide: bool, extra: int = 0) -> tuple[Pair, Pair]:
    """Two values that add up to the address."""
    offset = operand.offset + extra
    terms = [(d.constant(offset), d.constant(offset >> 32) if wide else ZERO)]
    for register in operand.registers:
        low = register.slot
        for suffix in register.suffixes:
            low = d.multiply_add(low, d.constant(_SCALES[suffix])) if suffix in _SCALES else low
        terms.append((low, register.slot + 1 if wide and "U32" not in register.suffixes else ZERO))
    if len(terms) == 3:
        (a, a_high), (b, b_high) = terms.pop(), terms.pop()
        low, carry = d.pair(Op.ADD_CARRY, a, b)
        terms.append((low, d.add(a_high, b_high, carry) if wide else ZERO))
    return terms[-1] if len(terms) > 1 else (ZERO, ZERO), terms[0]


def _access(d: Decoder, operand: Operand, space: Space, access: Access, size_bytes: int) -> None:
    wide = space in (Space.GLOBAL, Space.GENERIC)
    bank = operand.bank << CONSTANT_BANK_BITS
    base, offset = _address_terms(d, operand, wide, bank)
    if d.has("ZFILL") and space == Space.GLOBAL:
        base = d.bit_and(base[0], d.constant(-size_bytes)), base[1]
    d.effect(Op.ACCESS, *base, *offset, modes=(space, access, size_bytes))
    d.row.goes_to_l1 |= wide or space == Space.LOCAL
    if d.has("BYPASS") or (d.has("STRONG") and (d.has("GPU") or d.has("SYS"))):
        d.row.level = Level.PAST_L1


def _parts(d: Decoder) -> tuple[list[Operand], Operand, list[Operand]]:
    """The registers before the address, the address, and the registers after it."""
    at = [one.kind for one in d.operands].index(Kind.MEMORY)
    before, after = (
        [one for one in part if one.kind == Kind.REGISTER]
        for part in (d.operands[:at], d.operands[at + 1 :])
    )
    return before, d.operands[at], after


def _places(d: Decoder, registers: list[Operand]) -> Iterator[tuple[int, Operand, int]]:
    """Each word of the data, with the operand and the word of it that hold it.

    An operand holds up to four. A mask after them leaves words out, and the rest close up.
    """
    last, every = d.operands[-1], data_words(d)
    mask = int(last.text, 16) if len(every) == 8 and last.kind == Kind.NUMBER else -1
    for half, register in enumerate(registers):
        at = 0
        for word in every[4 * half : 4 * half + 4]:
            if mask >> word & 1:
                yield word, register, at
                at += 1


@handles("LDG LDS LDL LD", None)
def _load(d: Decoder) -> None:
    results, address, _ = _parts(d)
    _access(d, address, _SPACES[d.sass.opcode], Access.LOAD, _size_bytes(d))
    for word, result, at in _places(d, results[::-1]):
        if result.slot >= 0:
            d.assign(result.slot + at, d.value(Op.LOAD, modes=(word, _is_signed(d))))


@handles("STG STS STL ST", None)
def _store(d: Decoder) -> None:
    _, address, sources = _parts(d)
    _access(d, address, _SPACES[d.sass.opcode], Access.STORE, _size_bytes(d))
    for word, source, at in _places(d, sources):
        d.effect(Op.STORE, d.raw(source, at), modes=(word,))


@handles("LDC LDCU", " ".join(["IL", *_BYTES]))
def _load_constant(d: Decoder) -> None:
    result, source = d.operands
    size_bytes = min(_size_bytes(d), 4)
    if source.kind != Kind.CONSTANT:
        values = [d.value(Op.UNKNOWN) for _ in data_words(d)]
    elif source.registers:
        _access(d, source, Space.CONSTANT, Access.LOAD, _size_bytes(d))
        values = [d.value(Op.LOAD, modes=(word, _is_signed(d))) for word in data_words(d)]
    else:
        offsets = [source.offset + 4 * word for word in data_words(d)]
        values = [d.bank_bytes(source.bank, at, size_bytes, _is_signed(d)) for at in offsets]
    d.write(result, *values)


@handles("LDGSTS", None)
def _copy_to_shared(d: Decoder) -> None:
    """cp.async. Lanes whose last operand is false read nothing, and write zeros."""
    target, source, *reads = d.operands
    condition = d.condition(reads[0]) if reads else ONE
    values = [ZERO] * len(data_words(d))
    if condition != ZERO:
        d.effect(Op.LIMIT_ACCESS, condition)
        _access(d, source, Space.GLOBAL, Access.LOAD, _size_bytes(d))
        loaded = [d.value(Op.LOAD, modes=(word,)) for word in data_words(d)]
        if d.has("ZFILL"):
            loaded = _zero_filled(d, loaded, source)
        values = [d.select(condition, value, ZERO) for value in loaded]
    _access(d, target, Space.SHARED, Access.STORE, _size_bytes(d))
    for word, value in enumerate(values):
        d.effect(Op.STORE, value, modes=(word,))


def _zero_filled(d: Decoder, words: list[Slot], source: Operand) -> list[Slot]:
    """The bits of the address below its alignment count the bytes at the end that are zeros."""
    (low, _), _ = _address_terms(d, source, wide=True)
    zero_bytes = d.bit_and(low, d.constant(4 * len(words) - 1))
    kept = []
    for index, word in enumerate(words, 1):
        bits = d.multiply_add(zero_bytes, d.constant(8), d.constant(32 * (index - len(words))))
        bits = d.select(d.compare(bits, LESS, ZERO, Type.S32), ZERO, bits)
        kept.append(d.bit_and(word, d.shift_right(d.constant(-1), bits)))
    return kept


@handles("TEX TLD TLD4 TXD", None)
def _fetch_texture(d: Decoder) -> None:
    """Only marks its results as unknown: up to two in its second register, then in its first."""
    later, first, *_, last = (one for one in d.operands if one.kind != Kind.PREDICATE)
    count = int(last.text, 16).bit_count() if last.kind == Kind.NUMBER else 4
    d.write(first, *[d.value(Op.UNKNOWN)] * min(count, 2))
    d.write(later, *[d.value(Op.UNKNOWN)] * (count - 2))


@handles("LDSM STSM", None)
def _move_matrices(d: Decoder) -> None:
    """Eight lanes each give a 16-byte row of one matrix. The values are not followed."""
    results, address, _ = _parts(d)
    matrices = d.choice({"2": 2, "4": 4}, 1)
    d.effect(Op.LIMIT_ACCESS, d.compare(lane_id(d), LESS, d.constant(8 * matrices)))
    _access(d, address, Space.SHARED, Access.LOAD if results else Access.STORE, 16)
    for result in results:
        d.write(result, *[d.value(Op.UNKNOWN)] * matrices)
    for word in range(0 if results else 4):
        d.effect(Op.STORE, d.value(Op.UNKNOWN), modes=(word,))


@handles("ATOM ATOMG ATOMS RED REDG", None)
def _atomic(d: Decoder) -> None:
    results, address, sources = _parts(d)
    counts = d.has("POPC") and not d.has("ARRIVE")  # adds 1 for each lane
    wide = _size_bytes(d) == 8
    how = Combine.ADD if counts else d.choice(_COMBINES, Combine.ADD)
    access = Access.COUNT if counts else Access.ATOMIC
    _access(d, address, _SPACES[d.sass.opcode], access, _size_bytes(d))
    words = [ONE] if counts else [w for source in sources for w in d.integer_pair(source, wide)]
    is_vector = _size_bytes(d) > 8 or any("x" in modifier for modifier in d.sass.modifiers)
    if is_vector or d.has("ARRIVE"):  # the latter updates an mbarrier, whose layout is private
        words = [d.value(Op.UNKNOWN)]
    kind = d.choice(_ATOMIC_TYPES, Type.U32)
    if how == Combine.EXCH and results[0].slot == ZERO:  # a store, as of a tensor map
        d.effect(Op.ATOMIC, *words, modes=(how, kind))
        return
    old = d.pair(Op.ATOMIC, *words, modes=(how, kind))
    if d.has("CAST"):  # gives whether it stored
        stored = d.compare_pairs(old, EQUAL, (words[0], words[1]), kind)
        d.write(d.operands[0], *(stored, ZERO)[: 1 + (wide and bool(results))])
        return
    for result in results:
        d.write(result, *(words * len(data_words(d)) if is_vector else old[: 1 + wide]))
    if d.operands[0].kind == Kind.PREDICATE:  # whether the hardware could do it in that space
        d.write(d.operands[0], ONE)


@handles("QSPC", "E S L G")
def _query_space(d: Decoder) -> None:
    (_, high), _ = _address_terms(d, _parts(d)[1], wide=True)

    def is_in(region: int) -> Slot:
        return d.compare(high, EQUAL, d.constant(region_base(region) >> 32))

    shared, local = is_in(SHARED_REGION), is_in(LOCAL_REGION)
    outcome = d.choice({"S": shared, "L": local, "G": d.is_not(d.either(shared, local))})
    d.write(d.operands[0], outcome)
