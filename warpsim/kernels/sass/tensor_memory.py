"""Blackwell's tcgen05: tensor memory, and the products that a whole block makes into it."""

from warpsim.core._native import ColumnShape, Control, Element, Op, Special
from warpsim.core.tables import ONE, ZERO, Slot
from warpsim.kernels.emitter import LESS
from warpsim.kernels.sass.decoder import Decoder, UnmodelledError, handles
from warpsim.kernels.sass.syntax import Kind, Operand, Sass

# By modifier: the shape, and a thread's registers for each repeat.
_SHAPES = {
    "16dp32bit_t0_t15": (ColumnShape.HALF_WARP, 1),
    "16dp32bit_t16_t31": (ColumnShape.HALF_WARP, 1),
    "16dp64bit": (ColumnShape.TWO_WORDS, 1),
    "16dp128bit": (ColumnShape.FOUR_WORDS, 2),
    "16dp256bit": (ColumnShape.EIGHT_WORDS, 4),
}
_REPEATS = {f"x{2**power}": 2**power for power in range(1, 8)}
_FORMS = " ".join([*_SHAPES, *_REPEATS, "PACK16BIT", "EXPAND16BIT"])
_KINDS = {"UTCHMMA": Element.F16, "UTCQMMA": Element.E4M3, "UTCIMMA": Element.U8}
COLUMN_PRODUCTS = (*_KINDS, "UTCOMMA")


def moved_words(sass: Sass) -> int:
    """A thread's registers in a load or a store."""
    each = next((_SHAPES[one][1] for one in sass.modifiers if one in _SHAPES), 1)
    return each * next((_REPEATS[one] for one in sass.modifiers if one in _REPEATS), 1)


def _address(d: Decoder, operand: Operand) -> Slot:
    return d.add(d.constant(operand.offset), *(one.slot for one in operand.registers))


def _move(d: Decoder, op: Op, token: Slot, place: Operand) -> tuple[Slot, Slot]:
    """Its token, and whether each thread takes part."""
    shape, _ = d.choice(_SHAPES, (ColumnShape.THREAD_PER_LANE, 1))
    takes_part = ONE
    if shape == ColumnShape.HALF_WARP:
        lane = d.pair(Op.SPECIAL, modes=(Special.LANE,))[0]
        takes_part = d.compare(lane, LESS, d.constant(16))
        takes_part = takes_part if d.has("16dp32bit_t0_t15") else d.is_not(takes_part)
    modes = shape, moved_words(d.sass), d.has("PACK16BIT") or d.has("EXPAND16BIT")
    return d.value(op, token, _address(d, place), takes_part, modes=modes), takes_part


@handles("LDTM", _FORMS)
def _load(d: Decoder) -> None:
    result, place = d.operands
    token, takes_part = _move(d, Op.LOAD_COLUMNS, ZERO, place)
    words = enumerate(d.unstage(token, moved_words(d.sass)))
    d.write(result, *(d.select(takes_part, word, d.raw(result, at)) for at, word in words))


@handles("STTM", _FORMS)
def _store(d: Decoder) -> None:
    place, data = d.operands
    token = d.stage(*(d.raw(data, word) for word in range(moved_words(d.sass))))
    _move(d, Op.STORE_COLUMNS, token, place)


@handles("UTCATOMSWS", "FIND_AND_SET ALIGN AND")
def _allocate(d: Decoder) -> None:
    if d.has("AND"):
        return d.effect(Op.ALLOCATE_COLUMNS, d.raw(d.operands[-1]), modes=(True,))
    succeeded, result, units = d.operands
    first, has_room = d.pair(Op.ALLOCATE_COLUMNS, d.raw(units))
    d.write(result, first)
    d.write(succeeded, has_room)


@handles("UVIRTCOUNT", None)
def _give_up_the_right_to_allocate(d: Decoder) -> None:
    pass


@handles(" ".join(COLUMN_PRODUCTS), "")
def _multiply(d: Decoder) -> None:
    """With block scales or a mask of lanes, it takes its time and leaves unknown sums."""
    left, right, sums, _, instruction, *rest = d.operands
    (keeps,) = (one for one in rest if one.kind == Kind.PREDICATE)
    halvings = int(rest[-1].text, 0) if rest[-1].kind == Kind.NUMBER else 0
    is_in_columns, descriptor = left.text.startswith("tmem"), _address(d, instruction)
    if not right.registers:
        raise UnmodelledError
    a = (_address(d, left), ZERO) if is_in_columns else _pair(left)
    staged = [*a, *_pair(right), _address(d, sums), descriptor, d.condition(keeps)]
    staged.append(d.condition(d.sass.guard) if d.sass.guard else ONE)
    if rest[0] is not keeps or d.sass.opcode not in _KINDS:
        staged.append(d.value(Op.UNKNOWN))
    modes = _KINDS.get(d.sass.opcode, Element.E4M3), is_in_columns, halvings
    d.effect(Op.COLUMN_PRODUCT, d.stage(*staged), modes=modes)
    d.row.control = Control.COLUMN_PRODUCT
    d.row.product_fmas = 128 * 128 * 16  # a usual shape, as its own is in a register
    d.row.operands = descriptor, ZERO if is_in_columns else ONE


def _pair(operand: Operand) -> tuple[Slot, Slot]:
    first = operand.registers[0].slot
    return first, first + 1


@handles("UTCBAR", "MULTICAST")
def _signal_after_products(d: Decoder) -> None:
    receivers = d.raw(d.operands[2]) if d.has("MULTICAST") else ZERO
    d.row.control = Control.SIGNAL_AFTER_PRODUCTS
    d.row.operands = _address(d, d.operands[0]), receivers
