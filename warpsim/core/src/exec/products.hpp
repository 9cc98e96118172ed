// The values of a tensor-core product, D = A x B + C. The layouts of its fragments and of its
// matrices in shared memory are those of the PTX ISA, for `mma` and `wgmma`.
#pragma once

#include "exec/tensor_memory.hpp"

namespace warpsim {

// Multiply-adds of a product that take the host as long as a plain instruction does.
constexpr int kFmasPerInstruction = 128;

// One warp's part of it.
struct Product {
    explicit Product(const MicroOp& op);

    bool is_valid() const;
    bool has(ProductFlag flag) const { return flags >> static_cast<int>(flag) & 1; }

    // The stage holds A, B and C in turn, and `sums` gets D. A matrix in shared memory is its
    // descriptor there. Returns the flags of the shared words that it has read.
    uint32_t compute(std::span<const Lanes> stage, std::span<Lanes> sums,
                     std::span<const Word> shared, int warp) const;

    int m, n, k;
    Element a, b, c;
    int flags;
};

// A whole block's, as tcgen05.mma makes it: D is in tensor memory, and B in shared memory.
struct ColumnProduct {
    // D also gets the `flags` of the operands, and is unknown for a form that is not modelled.
    void compute(std::span<const Word> shared, TensorMemory& columns, uint32_t flags) const;

    Element kind;  // kF16, kE4M3 or kU8, from which the instruction descriptor counts on
    bool has_a_in_columns;
    int halvings;   // of the old sums
    uint64_t a, b;  // descriptors, or A's address
    uint32_t d, instruction;
    bool keeps_sums;
};

}  // namespace warpsim
