#include "exec/products.hpp"

#include <algorithm>

#include "exec/bulk_copy.hpp"
#include "isa/numbers.hpp"

namespace warpsim {
namespace {

constexpr int kWarpsPerGroup = 4;

constexpr int bits_of(Element element) {
    constexpr int kBits[] = {16, 16, 32, 32, 64, 8, 8, 8, 8, 4, 4, 1, 32};
    return kBits[static_cast<int>(element)];
}

template <Type kType>
const float* small_floats() {
    static const std::vector<float> values = [] {
        std::vector<float> all(size_t{1} << 8 * size_bytes(kType));
        for (size_t one = 0; one < all.size(); ++one)
            all[one] = static_cast<float>(to_double(one, kType));
        return all;
    }();
    return values.data();
}

// Calls `use` with what gives the value of the element in the low end of some bits. So the type is
// looked at once for a whole loop.
template <class Use>
auto with_reader(Element element, Use use) {
    const auto from_table = [&](const float* values, uint64_t mask) {
        return use([=](uint64_t bits) -> double { return values[bits & mask]; });
    };
    const auto as_float = [&](int shift, uint32_t mask) {
        return use([=](uint64_t bits) -> double {
            return std::bit_cast<float>(static_cast<uint32_t>(bits) << shift & mask);
        });
    };
    const int spare_bits = 32 - bits_of(element);
    switch (element) {
        case Element::kF16:
            return from_table(small_floats<Type::kF16>(), 0xffff);
        case Element::kE4M3:
            return from_table(small_floats<Type::kE4M3>(), 0xff);
        case Element::kE5M2:
            return from_table(small_floats<Type::kE5M2>(), 0xff);
        case Element::kBF16:
            return as_float(16, ~0u);
        case Element::kTF32:
            return as_float(0, ~0x1fffu);
        case Element::kF32:
            return as_float(0, ~0u);
        case Element::kF64:
            return use([](uint64_t bits) { return std::bit_cast<double>(bits); });
        case Element::kS4:
        case Element::kS8:
        case Element::kS32:
            return use([=](uint64_t bits) -> double {
                return static_cast<int32_t>(bits << spare_bits) >> spare_bits;
            });
        default:
            return use([=](uint64_t bits) -> double {
                return static_cast<uint32_t>(bits << spare_bits) >> spare_bits;
            });
    }
}

// A lane's elements are numbered through its registers, from the low end.
struct ElementsOfLanes {
    ElementsOfLanes(std::span<const Lanes> registers, int index, Element element)
        : low(registers[index * bits_of(element) / 32]),
          high(element == Element::kF64 ? registers[2 * index + 1] : low),
          shift(index * bits_of(element) % 32) {}

    uint64_t bits(int lane) const { return join(low[lane] >> shift, high[lane]); }

    const Lanes &low, &high;
    int shift;
};

// Room for A, B and their product, which lasts from one instruction to the next.
double* room_for(size_t count) {
    thread_local std::vector<double> room;
    if (room.size() < count) room.resize(count);
    return room.data();
}

// A, or B transposed: `rows` by `depth` along K.
struct Operand {
    double& at(int row, int position) const { return values[position * rows + row]; }
    double* end() const { return values + rows * depth; }

    // Returns how many registers it takes.
    int read_fragments(std::span<const Lanes> registers) const {
        const int run = std::max(1, 32 / bits_of(element)), count = rows * depth / kWarpSize;
        with_reader(element, [&](auto value_of) {
            for (int index = 0, first = 0; index < count; first += 4 * run)
                for (int row = 0; row < rows; row += 8)
                    for (int position = first; position < first + run; ++position) {
                        const ElementsOfLanes own(registers, index++, element);
                        for (int column = 0; column < 4; ++column) {
                            double* const into = &at(row, position + column * run);
                            for (int one = 0; one < 8; ++one)
                                into[one] = value_of(own.bits(4 * one + column));
                        }
                    }
        });
        return count * bits_of(element) / 32;
    }

    uint32_t read_shared(uint64_t descriptor, std::span<const Word> shared, int first_row,
                         bool is_transposed) const {
        const auto field = [&](int bit) { return uint32_t(descriptor >> bit & 0x3fff) << 4; };
        const uint32_t start = field(0), leading = field(16), stride = field(32);
        const uint32_t width = descriptor >> 62 ? 256 >> (descriptor >> 62) : 16;
        // From one run of `width` contiguous bytes to the next, and from 8 such runs to the next 8.
        const bool swaps = is_transposed && width == 16;
        const uint32_t along = swaps ? stride : leading, across = swaps ? leading : stride;
        const int bits = bits_of(element), width_bits = std::countr_zero(width);
        const int lines = is_transposed ? depth : rows, length = is_transposed ? rows : depth;
        const int first_line = is_transposed ? 0 : first_row, first = is_transposed ? first_row : 0;
        const int line_step = is_transposed ? rows : 1, step = is_transposed ? 1 : rows;
        uint32_t flags = 0;
        // A swizzle moves 16 bytes as one.
        const auto read_chunk = [&](uint32_t line, int index, double* into, auto value_of) {
            const uint32_t byte = index * bits / 8;
            const uint32_t offset =
                swizzled(start + line % 8 * width + line / 8 * across + (byte & (width - 1)) +
                             (byte >> width_bits) * along,
                         width);
            for (size_t at = offset / 4; at < offset / 4 + 4 && index < first + length; ++at) {
                const Word word = at < shared.size() ? shared[at] : kUnknownWord;
                flags |= word.flags;
                for (int bit = 0; bit < 32 && index++ < first + length; bit += bits, into += step)
                    *into = value_of(word.bits >> bit);
            }
        };
        with_reader(element, [&](auto value_of) {
            for (int line = 0; line < lines; ++line)
                for (int index = 0; index < length; index += 128 / bits)
                    read_chunk(first_line + line, first + index,
                               values + line * line_step + index * step, value_of);
        });
        return flags;
    }

    Element element;
    int rows, depth;
    double* values;
};

// `m` and `n` are multiples of 8. Each sum is taken in the order of K.
WARPSIM_VECTORIZED void multiply(const double* a, const double* b, double* __restrict sums, int m,
                                 int n, int k) {
    using Four = double __attribute__((vector_size(32), aligned(8), may_alias));
    for (int row = 0; row < m; row += 4)
        for (int column = 0; column < n; column += 8) {
            Four tile[4][2] = {};
            for (int position = 0; position < k; ++position) {
                const Four* const right = reinterpret_cast<const Four*>(b + position * n + column);
                for (int one = 0; one < 4; ++one)
                    for (int half = 0; half < 2; ++half)
                        tile[one][half] += a[position * m + row + one] * right[half];
            }
            for (int one = 0; one < 4; ++one)
                for (int half = 0; half < 2; ++half)
                    reinterpret_cast<Four*>(sums + (row + one) * n + column)[half] =
                        tile[one][half];
        }
}

}  // namespace

Product::Product(const MicroOp& op)
    : m(op.modes[0] & 0xff),
      n(op.modes[0] >> 8 & 0xfff),
      k(op.modes[0] >> 20),
      a(static_cast<Element>(op.modes[1] & 0xff)),
      b(static_cast<Element>(op.modes[1] >> 8 & 0xff)),
      c(static_cast<Element>(op.modes[1] >> 16)),
      flags(op.modes[2]) {}

bool Product::is_valid() const {
    if (std::max({a, b, c}) > Element::kS32 || bits_of(a) != bits_of(b)) return false;
    const int depth_bits = k * bits_of(a);
    return (m == 8 || m == 16) && n > 0 && n % 8 == 0 && bits_of(c) >= 16 &&
           (n == 8 || (has(ProductFlag::kSharedB) && m == 16 && n * bits_of(c) <= 256 * 32)) &&
           k > 0 && k % 4 == 0 && depth_bits % 128 == 0 && depth_bits <= (n == 8 ? 1024 : 256);
}

// Sums are kept as doubles, and rounded once.
uint32_t Product::compute(std::span<const Lanes> stage, std::span<Lanes> sums,
                          std::span<const Word> shared, int warp) const {
    uint32_t read_flags = 0;
    const auto read = [&](Operand into, ProductFlag is_shared, ProductFlag transposes, int first) {
        if (has(is_shared))
            read_flags |=
                into.read_shared(join(stage[0][0], stage[1][0]), shared, first, has(transposes));
        stage = stage.subspan(has(is_shared) ? 2 : into.read_fragments(stage));
    };
    const Operand left{a, m, k, room_for((m + n) * k + m * n)}, right{b, n, k, left.end()};
    read(left, ProductFlag::kSharedA, ProductFlag::kTransposeA, warp % kWarpsPerGroup * m);
    read(right, ProductFlag::kSharedB, ProductFlag::kTransposeB, 0);
    const std::span<double> products(right.end(), m * n);
    // As bits are 0 or 1, x ^ y is (1 - (1 - 2x)(1 - 2y)) / 2.
    if (has(ProductFlag::kXor))
        for (double& value : std::span(left.values, right.end())) value = 1 - 2 * value;
    multiply(left.values, right.values, products.data(), m, n, k);
    if (has(ProductFlag::kXor))
        for (double& sum : products) sum = (k - sum) / 2;
    if (has(ProductFlag::kNegate))
        for (double& sum : products) sum = -sum;

    const Type type = c == Element::kF16            ? Type::kF16
                      : c == Element::kF32          ? Type::kF32
                      : c == Element::kF64          ? Type::kF64
                      : has(ProductFlag::kSaturate) ? Type::kS32
                                                    : Type::kS64;
    for (int index = 0, bit = 0; index < m * n / kWarpSize; ++index, bit += bits_of(c)) {
        const double* const first = &products[index / 2 % 2 * 8 * n + index / 4 * 8 + index % 2];
        const ElementsOfLanes before(stage, index, c);
        std::array<double, kWarpSize> totals;
        with_reader(c, [&](auto value_of) {
            for (int row = 0, lane = 0; row < 8; ++row)
                for (int column = 0; column < 8; column += 2, ++lane)
                    totals[lane] = first[row * n + column] + value_of(before.bits(lane));
        });
        Lanes& words = sums[bit / 32];
        if (type == Type::kF32) {
            for (int lane = 0; lane < kWarpSize; ++lane)
                words[lane] = std::bit_cast<uint32_t>(static_cast<float>(totals[lane]));
            continue;
        }
        for (int lane = 0; lane < kWarpSize; ++lane) {
            const uint64_t bits = from_double(totals[lane], type);
            words[lane] =
                static_cast<uint32_t>(bit % 32 ? (words[lane] & 0xffff) | bits << 16 : bits);
            if (c == Element::kF64) sums[bit / 32 + 1][lane] = static_cast<uint32_t>(bits >> 32);
        }
    }
    return read_flags;
}

void ColumnProduct::compute(std::span<const Word> shared, TensorMemory& columns,
                            uint32_t flags) const {
    const auto field = [&](int first, int bits) {
        return instruction >> first & ((1 << bits) - 1);
    };
    const auto element = [&](int first) {
        if (kind == Element::kU8) return field(first, 3) ? Element::kS8 : Element::kU8;
        return static_cast<Element>(static_cast<int>(kind) + std::min(field(first, 3), 2u));
    };
    const auto [m, n] = ProductShape(instruction);
    const bool is_sparse = field(2, 1),
               has_small_atoms = (b | (has_a_in_columns ? 0 : a)) >> 61 & 1;
    const bool has_narrow_floats = kind == Element::kE4M3 && (field(7, 3) | field(10, 3)) > 1;
    if (is_sparse || has_small_atoms || has_narrow_floats) flags |= kUnknownWord.flags;
    // Of 64 rows, each quarter takes the first 16 lanes of 32.
    const auto lane_of = [&, m = m](int row) { return m == 64 ? row / 16 * 32 + row % 16 : row; };

    const int bits = bits_of(element(7)), k = 256 / bits;
    const Operand left{element(7), m, k, room_for((m + n) * k + m * n)},
        right{element(10), n, k, left.end()};
    flags |= right.read_shared(b, shared, 0, field(16, 1));
    if (!has_a_in_columns) flags |= left.read_shared(a, shared, 0, field(15, 1));
    with_reader(left.element, [&](auto value_of) {
        for (int row = 0; has_a_in_columns && row < m; ++row)
            for (int position = 0; position < k; ++position) {
                const Word word =
                    columns.at(static_cast<uint32_t>(a), lane_of(row), position * bits / 32);
                flags |= word.flags;
                left.at(row, position) = value_of(word.bits >> position * bits % 32);
            }
    });
    double* const products = right.end();
    multiply(left.values, right.values, products, m, n, k);

    const uint32_t format = std::min(field(4, 2), 2u);
    const Element sum = std::array{Element::kF16, Element::kF32, Element::kS32}[format];
    const Type type =
        std::array{Type::kF16, Type::kF32, field(3, 1) ? Type::kS32 : Type::kS64}[format];
    const double sign = field(13, 1) != field(14, 1) ? -1 : 1, kept = 1.0 / (1 << halvings);
    const uint32_t taint = (flags & Word::kUnknown ? Word::kUnknown : 0) |
                           (flags & Word::kSynthetic ? Word::kSynthetic : 0);
    with_reader(sum, [&](auto value_of) {
        for (int row = 0; row < m; ++row)
            for (int column = 0; column < n; ++column) {
                Word& word = columns.at(d, lane_of(row), column);
                const double before = keeps_sums ? kept * value_of(word.bits) : 0;
                word = {static_cast<uint32_t>(
                            from_double(sign * products[row * n + column] + before, type)),
                        taint | (keeps_sums ? word.flags : 0)};
            }
    });
}

}  // namespace warpsim
