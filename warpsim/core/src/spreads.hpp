// How values differ from lane to lane. Most of those that branches and addresses need differ in one
// of a few ways, as threadIdx.x does, so a launch keeps each way once.
#pragma once

#include <cstddef>
#include <vector>

#include "lanes.hpp"

namespace warpsim {

class Spreads {
  public:
    explicit Spreads(size_t micro_ops);

    // Whether the micro-op may look for the spreads of its results. If so, those that are added
    // until the next call count against it.
    bool admit(int micro_op) { return *(allowance_ = &allowances_[micro_op]) > 0; }

    // The spread of these lanes about the first, which is added if it is new.
    Spread find(const Lanes& values);

    // The spread of `scaled` * `factor` + `added`.
    Spread combine(Spread scaled, uint32_t factor, Spread added) {
        if (scaled == kUniform) return added;
        if (factor == 1 && added == kUniform) return scaled;
        Combination& known =
            combinations_[(factor + (scaled << 8) + (added << 20)) * kGolden >> (32 - kMemoBits)];
        if (known.scaled != scaled || known.factor != factor || known.added != added)
            known = {scaled, factor, added, find_combined(scaled, factor, added)};
        return known.result;
    }

    // The view holds until a spread is added.
    LaneView lanes(Affine value) const { return {&offsets_[value.spread], value.base}; }

    struct Extremes {
        int32_t lowest, highest;
    };
    Extremes extremes(Spread spread) const { return extremes_[spread]; }

  private:
    static constexpr int kIndexBits = 12, kMemoBits = 7;
    static constexpr uint32_t kGolden = 0x9e3779b1;

    struct Combination {
        Spread scaled = kUniform;
        uint32_t factor = 0;
        Spread added = kUniform, result = kUniform;
    };

    Spread find_combined(Spread scaled, uint32_t factor, Spread added);
    uint16_t* place_of(const Lanes& values);
    Spread add(const Lanes& values);

    std::vector<int> allowances_;  // by micro-op
    int* allowance_ = nullptr;
    std::vector<Lanes> offsets_;
    std::vector<Extremes> extremes_;
    std::array<uint16_t, 1 << kIndexBits> index_{};  // open addressing; kUniform marks a free place
    std::array<Combination, 1 << kMemoBits> combinations_;
};

}  // namespace warpsim
