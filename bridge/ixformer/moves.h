// Runs the moves of device/moves.h: as one launch where our kernels are compiled for the vendor's
// memory, and else with ATen.
#ifndef IXB_IXFORMER_MOVES_H
#define IXB_IXFORMER_MOVES_H

#include <ATen/ops/arange.h>

#include <array>
#include <cmath>
#include <stdexcept>
#include <vector>

#include "device/moves.h"
#include "torch/tensors.h"

namespace ixb {

struct Move {
    move_rule rule;
    at::Tensor to, from = {}, guide = {};
    int64_t low = 0, high = 0;
};

// False if nothing was done, which a launch that finds no code for the card also means.
inline bool move_in_one_launch([[maybe_unused]] const op_call &call,
                               [[maybe_unused]] const std::vector<Move> &moves) {
#ifdef IXB_DEVICE_MOVES
    std::array<move, MAX_MOVES> plain{};
    for (size_t at = 0; at < moves.size(); at++) {
        const Move &each = moves[at];
        plain.at(at) = {each.rule,           view_of(each.to), view_of(each.from),
                        view_of(each.guide), each.low,         each.high};
    }
    return device_move(&call, plain.data(), static_cast<int>(moves.size()));
#else
    return false;
#endif
}

// One truth value for each row, in a shape that broadcasts over `rows`.
inline at::Tensor per_row(const at::Tensor &truths, const at::Tensor &rows) {
    std::vector<int64_t> shape(rows.dim(), 1);
    shape[0] = -1;
    return truths.view(shape);
}

inline void fill_rows_with_aten(const Move &move, const at::Tensor &chosen, double value) {
    if (!move.to.is_same(move.from))
        move.to.copy_(move.from);
    move.to.masked_fill_(per_row(chosen, move.to), value);
}

inline void move_with_aten(const Move &move) {
    const at::Tensor &to = move.to, &from = move.from, &guide = move.guide;
    switch (move.rule) {
    case MOVE_COPY:
        to.copy_(from);
        break;
    case MOVE_ZEROS:
        to.zero_();
        break;
    case MOVE_OR_ZEROS:
    case MOVE_OR_NAN:
        fill_rows_with_aten(move, guide.le(0), move.rule == MOVE_OR_NAN ? NAN : 0);
        break;
    case MOVE_GATHER:
        fill_rows_with_aten({MOVE_COPY, to, from.index_select(0, guide.clamp_min(0))}, guide.lt(0),
                            0);
        break;
    case MOVE_SCATTER: {
        const at::Tensor kept = guide.ge(0).nonzero().squeeze(1);
        to.index_copy_(0, guide.index_select(0, kept), from.index_select(0, kept));
        break;
    }
    case MOVE_CLAMP:
        to.copy_(from.clamp(move.low, move.high));
        break;
    case MOVE_QUOTIENTS:
        to.copy_(at::arange(to.size(0), to.options()).floor_divide(move.high));
        break;
    case MOVE_LOGITS:
        guide.copy_(to.copy_(from).amax(1).isfinite());
        to.masked_fill_(per_row(guide.eq(0), to), 0);
        break;
    case MOVE_UNIT_HEADS:
        to.copy_(unit_heads(from.to(at::kFloat)));
        break;
    default:
        throw std::logic_error("without our kernels, write_cache() handles the slots");
    }
}

inline void run_moves(const op_call &call, const std::vector<Move> &moves) {
    if (moves.empty() || move_in_one_launch(call, moves))
        return;
    for (const Move &each : moves)
        move_with_aten(each);
}

} // namespace ixb

#endif
