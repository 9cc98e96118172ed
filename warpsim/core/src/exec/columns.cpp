// The executor's micro-ops on tensor memory.
#include "exec/executor.hpp"
#include "exec/products.hpp"

namespace warpsim {

void Executor::allocate_columns(const MicroOp& op) {
    TensorMemory& columns = warp_->block->tensor_memory;
    if (op.modes[0]) return columns.keep_only(scalar(op.sources[0]));
    const auto first = columns.allocate(scalar(op.sources[0]));
    results_[0].fill(first.value_or(0));
    results_[1].fill(first.has_value());
    commit(op, taint(op.sources[0]));
}

// Packed, a register is the low halves of two columns.
uint32_t Executor::move_columns(const MicroOp& op, uint32_t flags) {
    TensorMemory& columns = warp_->block->tensor_memory;
    const uint32_t address = scalar(op.sources[1]), parts = op.modes[2] ? 2 : 1;
    const uint32_t mask = parts == 2 ? 0xffff : ~0u;
    uint32_t found_flags = 0;
    for_each_lane(lanes_ & lanes_with(op.sources[2]), [&](int thread) {
        for (int word = 0; word < op.modes[1]; ++word) {
            const auto [lane, column] = TensorMemory::place(op.mode<ColumnShape>(0), thread, word);
            uint32_t loaded = 0;
            for (uint32_t part = 0; part < parts; ++part) {
                Word& there = columns.at(address, lane, column * parts + part);
                if (op.op == Op::kStoreColumns)
                    there = {staged_[word][thread] >> 16 * part & mask, flags};
                loaded |= (there.bits & mask) << 16 * part;
                found_flags |= there.flags;
            }
            staged_results_[word][thread] = loaded;
        }
    });
    return found_flags;
}

void Executor::multiply_into_columns(const MicroOp& op, uint32_t flags) {
    const auto staged = [&](int place) { return staged_[place][first_lane(warp_->active)]; };
    if (!staged(7)) return;
    const ColumnProduct product{
        op.mode<Element>(0),        op.modes[1] != 0, op.modes[2], join(staged(0), staged(1)),
        join(staged(2), staged(3)), staged(4),        staged(5),   staged(6) != 0};
    const ProductShape shape(product.instruction);
    watchdog_.tick(shape.m * shape.n * 16 / kFmasPerInstruction);
    product.compute(warp_->block->shared, warp_->block->tensor_memory, flags);
}

}  // namespace warpsim
