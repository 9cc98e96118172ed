// The executor's micro-ops that take their operands from the stage.
#include <algorithm>

#include "exec/driver.hpp"
#include "exec/executor.hpp"
#include "exec/products.hpp"
#include "exec/textures.hpp"

namespace warpsim {
namespace {

Taint taint_of_flags(uint32_t flags, Mask lanes) {
    return taint_of(flags & Word::kSynthetic ? lanes : 0, flags & Word::kUnknown ? lanes : 0);
}

uint32_t flags_of(Taint taint) {
    return (synthetic_lanes(taint) ? Word::kSynthetic : 0) |
           (unknown_lanes(taint) ? Word::kUnknown : 0);
}

const Texture* find_texture(const Kernel& kernel, uint32_t handle) {
    const auto found = std::ranges::lower_bound(kernel.textures, handle, {}, &Texture::handle);
    return found != kernel.textures.end() && found->handle == handle ? &*found : nullptr;
}

TexelRequest request_of(const MicroOp& op, std::span<const Lanes> stage, int lane) {
    return {op.mode<TexelAccess>(0),
            op.mode<Geometry>(1),
            stage[1][lane],
            {stage[2][lane], stage[3][lane], stage[4][lane]},
            std::bit_cast<float>(stage[5][lane])};
}

// Of a fragment of 8 by 8 halves.
Lanes transposed(const Lanes& fragment) {
    Lanes found;
    for (int row = 0; row < 8; row += 2)
        for (int word = 0; word < 4; ++word) {
            const uint32_t upper = fragment[8 * word + row / 2],
                           lower = fragment[8 * word + 4 + row / 2];
            found[4 * row + word] = (upper & 0xffff) | lower << 16;
            found[4 * row + 4 + word] = upper >> 16 | (lower & 0xffff0000);
        }
    return found;
}

std::string triple(uint32_t x, uint32_t y, uint32_t z) {
    std::string text(1, '[');
    for (const uint32_t one : {x, y, z}) text += std::to_string(one) + ',';
    text.back() = ']';
    return text;
}

}  // namespace

void Executor::run_staged(const MicroOp& op) {
    Taint tainted = taint(op.sources[0]);
    switch (op.op) {
        case Op::kStage:
            for (int index = 0; index < op.modes[1]; ++index)
                staged_[op.modes[0] + index] = value(op.sources[index]).copy();
            for (const Slot slot : op.sources) tainted |= taint(slot);
            break;
        case Op::kUnstage:
            results_ = {staged_results_[op.modes[0]], staged_results_[op.modes[0] + 1]};
            return commit(op, tainted);
        case Op::kMoveMatrices:
            tainted = move_matrices(op, tainted);
            break;
        case Op::kProduct: {
            const Product product(op);
            watchdog_.tick(product.m * product.n * product.k / kFmasPerInstruction);
            const uint32_t flags =
                product.compute(staged_, staged_results_, warp_->block->shared, warp_->index);
            tainted = pooled(tainted & both_halves(lanes_)) | taint_of_flags(flags, kAllLanes);
            break;
        }
        case Op::kLoadColumns:
        case Op::kStoreColumns:
            tainted = (tainted | taint(op.sources[1])) & both_halves(lanes_);
            tainted = taint_of_flags(move_columns(op, flags_of(tainted)), kAllLanes) | tainted;
            break;
        case Op::kColumnProduct:
            return multiply_into_columns(op, flags_of(tainted & both_halves(lanes_)));
        case Op::kTexelAddress:
            return find_texel_addresses(op);
        case Op::kTexels:
            tainted |= read_texels(op);
            break;
        default:
            tainted = call_driver(op);
    }
    commit(op, {}, {}, tainted);
}

// A matrix is 8 by 8 halves. As rows, lane 8 m + r has row r of matrix m in four words. As a
// fragment, lane 4 r + c has word c of row r in one.
Taint Executor::move_matrices(const MicroOp& op, Taint taint) {
    const MatrixMove move = op.mode<MatrixMove>(0);
    const int matrices = op.modes[2];
    for (int matrix = 0; matrix < matrices; ++matrix) {
        Lanes fragment = staged_[matrix];
        if (move == MatrixMove::kFromRows)
            for (int lane = 0; lane < kWarpSize; ++lane)
                fragment[lane] = staged_[lane % 4][8 * matrix + lane / 4];
        if (op.modes[1]) fragment = transposed(fragment);
        if (move == MatrixMove::kToRows)
            for (int lane = 0; lane < kWarpSize; ++lane)
                staged_results_[lane % 4][8 * matrix + lane / 4] = fragment[lane];
        else
            staged_results_[matrix] = fragment;
    }
    const Mask given = move == MatrixMove::kFromRows ? kAllLanes >> (32 - 8 * matrices) : kAllLanes;
    return pooled(taint & both_halves(given));
}

void Executor::find_texel_addresses(const MicroOp& op) {
    for_each_lane(lanes_, [&](int lane) {
        const Texture* texture = find_texture(kernel, staged_[0][lane]);
        const uint64_t address =
            texture ? texel_address(*texture, request_of(op, staged_, lane), op.modes[2]) : 0;
        if (texture) texel_bytes_ = texel_bytes(*texture);
        if (!texture) note(Event::kUnknownTexture, lane);
        results_[0][lane] = static_cast<uint32_t>(address);
        results_[1][lane] = static_cast<uint32_t>(address >> 32);
    });
    commit(op, taint(op.sources[0]));
}

Taint Executor::read_texels(const MicroOp& op) {
    Taint tainted = 0;
    watchdog_.tick(kWarpSize);
    for_each_lane(lanes_, [&](int lane) {
        const Texture* texture = find_texture(kernel, staged_[0][lane]);
        const auto words =
            texture ? sample(*texture, request_of(op, staged_, lane), op.modes[2], memory)
                    : std::array<Word, 4>{unwritten_word()};
        for (int one = 0; one < 4; ++one) staged_results_[one][lane] = words[one].bits;
        tainted |= taint_of_flags(words[0].flags, 1u << lane);
    });
    return tainted;
}

// Lanes take their turns in order. Text is made only where the launch's values are.
Taint Executor::call_driver(const MicroOp& op) {
    const Taint given = taint(op.sources[0]);
    Mask unknown = 0;
    Heap heap(memory, kernel.heap_address);
    for_each_lane(lanes_, [&](int lane) {
        const auto calls = [&](DriverFunction function) {
            return value(op.sources[1])[lane] == warpsim::address_of(function);
        };
        const auto wide = [&](int at) { return join(staged_[at][lane], staged_[at + 1][lane]); };
        const ReadWord read = [&](uint64_t address) { return read_generic(lane, address).bits; };
        const bool has_heap = !(unknown_lanes(given) >> lane & 1) && heap.is_known();
        uint64_t result = 0;
        if (calls(DriverFunction::kMalloc) && has_heap) {
            result = heap.allocate(wide(0));
        } else if (calls(DriverFunction::kFree) && has_heap) {
            if (!heap.free(wide(0))) note(Event::kBadFree, lane, wide(0));
        } else if (calls(DriverFunction::kPrintf) && !makes_requests) {
            result = print(memory.output, read, wide(0), wide(2));
        } else if (calls(DriverFunction::kAssert) && !makes_requests) {
            const auto [x, y, z] = warp_->block->position;
            const int thread = warp_->index * kWarpSize + lane, row = thread / kernel.block[0];
            memory.error_output +=
                read_string(read, wide(2)) + ":" + std::to_string(staged_[4][lane]) + ": " +
                read_string(read, wide(6)) + ": block: " + triple(x, y, z) + ", thread: " +
                triple(thread % kernel.block[0], row % kernel.block[1], row / kernel.block[1]) +
                " Assertion `" + read_string(read, wide(0)) + "` failed.\n";
        } else if (calls(DriverFunction::kSetConditional) && !makes_requests) {
            memory.conditions[wide(0)] = staged_[2][lane];
        } else {
            unknown |= 1u << lane;
        }
        staged_results_[0][lane] = static_cast<uint32_t>(result);
        staged_results_[1][lane] = static_cast<uint32_t>(result >> 32);
    });
    return taint_of(0, unknown);
}

}  // namespace warpsim
