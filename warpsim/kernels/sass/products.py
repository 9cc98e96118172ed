"""The values of tensor-core products. `tensor` has their time."""

from warpsim.core._native import Control, Element, Op, ProductFlag
from warpsim.core.tables import ONE, ZERO, Slot
from warpsim.kernels.sass.decoder import Decoder, UnmodelledError, handles
from warpsim.kernels.sass.syntax import Operand
from warpsim.kernels.sass.tensor import GROUP_PRODUCTS, shape_of

_BITS = {
    **dict.fromkeys((Element.F16, Element.BF16), 16),
    **dict.fromkeys((Element.TF32, Element.F32, Element.S32), 32),
    **dict.fromkeys((Element.E4M3, Element.E5M2, Element.S8, Element.U8), 8),
    **dict.fromkeys((Element.S4, Element.U4), 4),
    Element.F64: 64,
    Element.B1: 1,
}
_FLAGS = {
    "SAT": ProductFlag.SATURATE,
    "XOR": ProductFlag.XOR,
    "tnspA": ProductFlag.TRANSPOSE_A,
    "tnspB": ProductFlag.TRANSPOSE_B,
}
_UNDERSTOOD = {*Element.__members__, *_FLAGS, "AND", "POPC", "RN"}
_WARP_BITS = 32 * 32  # of a register
_ROWS_PER_WARP = 16  # of a warp group's product


def _elements(d: Decoder) -> tuple[Element, Element, Element]:
    """Of A, of B and of the sums. A product of floats names the last first."""
    if not _UNDERSTOOD.issuperset(d.sass.modifiers[1:]):
        raise UnmodelledError
    named = [Element[one] for one in d.sass.modifiers if one in Element.__members__]
    match d.sass.opcode[0]:
        case "D":
            return Element.F64, Element.F64, Element.F64
        case "B":
            return Element.B1, Element.B1, Element.S32
        case "I":
            return named[0], named[-1], Element.S32
    sums, *inputs = named
    a, b = (inputs * 2)[:2] or (Element.F16, Element.F16)
    return a, b, sums


def _words(d: Decoder, operand: Operand, elements: int, element: Element) -> list[Slot]:
    count, rest = divmod(elements * _BITS[element], _WARP_BITS)
    if rest or not count:
        raise UnmodelledError
    return [d.raw(operand, word) for word in range(count)]


def _product(
    d: Decoder, shape: tuple[int, int, int], staged: list[Slot], flags: set[ProductFlag]
) -> Slot:
    (m, n, k), (a, b, c) = shape, _elements(d)
    flags |= {_FLAGS[one] for one in d.sass.modifiers if one in _FLAGS}
    modes = m | n << 8 | k << 20, a | b << 8 | c << 16, sum(1 << flag for flag in flags)
    d.row.product_fmas = m * n * k
    return d.value(Op.PRODUCT, d.stage(*staged), modes=modes)


@handles("HMMA IMMA DMMA QMMA BMMA", None)
def _multiply(d: Decoder) -> None:
    result, left, right, addend, *_ = d.operands
    (m, n, k), (a, b, c) = shape_of(d.sass), _elements(d)
    if addend.negated or any(one.absolute for one in (left, right, addend)):
        raise UnmodelledError
    sums = _words(d, addend, m * n, c)
    staged = [*_words(d, left, m * k, a), *_words(d, right, n * k, b), *sums]
    flags = {ProductFlag.NEGATE} if left.negated != right.negated else set()
    d.write(result, *d.unstage(_product(d, (m, n, k), staged, flags), len(sums)))


@handles(" ".join(GROUP_PRODUCTS), None)
def _multiply_in_group(d: Decoder) -> None:
    """The descriptors of A and B are in four uniform registers. A predicate keeps the old sums."""
    result, *sources = (one for one in d.operands if one.text != "gsb0")
    d.row.control = Control.LAST_PRODUCT if d.operands[-1].text == "gsb0" else Control.PRODUCT
    _, n, k = shape_of(d.sass)
    if d.has("SP"):
        d.write(result, *[d.value(Op.UNKNOWN)] * (n // (4 if d.has("F16") else 2)))
        return
    a, _, c = _elements(d)
    left = None if sources[0].text.startswith("gdesc") else sources.pop(0)
    descriptors, addend, *keeps = sources
    first, marks = descriptors.registers[0].slot, descriptors.suffixes
    flags = {ProductFlag.SHARED_B, *(_FLAGS[one] for one in marks if one in _FLAGS)}
    flags |= set() if left else {ProductFlag.SHARED_A}
    if (left.negated if left else "negA" in marks) != ("negB" in marks):
        flags.add(ProductFlag.NEGATE)
    keep = d.condition(keeps[0]) if keeps else ONE
    sums = [d.select(keep, word, ZERO) for word in _words(d, addend, _ROWS_PER_WARP * n, c)]
    staged = _words(d, left, _ROWS_PER_WARP * k, a) if left else [first, first + 1]
    product = _product(d, (_ROWS_PER_WARP, n, k), [*staged, first + 2, first + 3, *sums], flags)
    words = d.unstage(product, len(sums))
    if d.sass.guard:  # the micro-ops of a control instruction are not under its guard
        runs = d.condition(d.sass.guard)
        words = [d.select(runs, word, d.raw(result, at)) for at, word in enumerate(words)]
    d.write(result, *words)
