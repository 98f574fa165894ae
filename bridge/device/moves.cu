// Each move has a row of the grid, and a team takes one piece of a row at a time. Rules that only
// copy do not look at the type, so one kernel serves all.
#include "device/moves.h"

#include "device/collective.cuh"
#include "device/pack.cuh"

namespace ixb {

constexpr int MOVE_THREADS = 128, MOVE_TEAMS = MOVE_THREADS / TEAM;
constexpr int PIECE_BYTES = 4096, PIECE_INDICES = 256;
constexpr int MOVE_MAX_BLOCKS = 1024;

// Sizes are in bytes for a rule that copies, and else in elements.
struct DeviceMove {
    Rows to, from;
    void *guide;
    int64_t rows, row_size, piece_size, pieces, guide_size, low, high;
    move_rule rule;
    element_type to_type, from_type;
    bool is_wide;
};

struct MoveJob {
    DeviceMove moves[MAX_MOVES];
};

// A spare team repeats the last piece and writes nothing, since it may share a warp's shuffles.
struct Piece {
    int64_t row, begin, end;
    bool writes;
};

DEVICE_INLINE float float_at(const char *row, element_type type, int64_t index) {
    if (type == ELEMENT_F32)
        return reinterpret_cast<const float *>(row)[index];
    return type == ELEMENT_F16 ? widen(reinterpret_cast<const __half *>(row)[index])
                               : widen(reinterpret_cast<const Bfloat *>(row)[index]);
}

DEVICE_INLINE void set_float(char *row, element_type type, int64_t index, float value) {
    if (type == ELEMENT_F32)
        reinterpret_cast<float *>(row)[index] = value;
    else if (type == ELEMENT_F16)
        narrow(reinterpret_cast<__half *>(row)[index], value);
    else
        narrow(reinterpret_cast<Bfloat *>(row)[index], value);
}

DEVICE_INLINE bool has_slot(const DeviceMove &move, int64_t token) {
    const int64_t slot = static_cast<const int64_t *>(move.guide)[token];
    return slot >= 0 && slot < move.high;
}

// Or -1. Every team finds the same, and mostly in its first round.
DEVICE_INLINE int64_t last_with_a_slot(const DeviceMove &move) {
    for (int64_t end = move.guide_size; end > 0; end -= TEAM) {
        const int64_t token = end - TEAM + lane_index();
        const float lane =
            team_max(token >= 0 && has_slot(move, token) ? (float)lane_index() : -1.0f);
        if (lane >= 0.0f)
            return end - TEAM + (int)lane;
    }
    return -1;
}

// Without `from`, each word becomes `fill`.
DEVICE_INLINE void copy_bytes(const DeviceMove &move, const Piece &piece, char *to,
                              const char *from, unsigned fill = 0) {
    if (to == from)
        return;
    using Words = WordsOf<LOAD_BYTES>::Type;
    Words filled = {};
#pragma unroll
    for (int word = 0; word < LOAD_BYTES / 4; word++)
        filled[word] = fill;
    const int64_t step = move.is_wide ? LOAD_BYTES : 2;
    for (int64_t at = piece.begin + lane_index() * step; at < piece.end; at += TEAM * step) {
        if (!move.is_wide)
            *reinterpret_cast<unsigned short *>(to + at) =
                from ? *reinterpret_cast<const unsigned short *>(from + at) : (unsigned short)fill;
        else if (from)
            *reinterpret_cast<Words *>(to + at) = *reinterpret_cast<const Words *>(from + at);
        else
            *reinterpret_cast<Words *>(to + at) = filled;
    }
}

DEVICE_INLINE void copy_piece(const DeviceMove &move, const Piece &piece, int64_t stand_in) {
    int64_t to = piece.row, from = piece.row;
    if (move.rule == MOVE_ZEROS || ((move.rule == MOVE_OR_ZEROS || move.rule == MOVE_OR_NAN) &&
                                    static_cast<const int *>(move.guide)[piece.row] <= 0))
        from = -1;
    else if (move.rule == MOVE_GATHER)
        from = static_cast<const int64_t *>(move.guide)[piece.row];
    else if (move.rule == MOVE_SCATTER)
        to = static_cast<const int64_t *>(move.guide)[piece.row];
    else if (move.rule == MOVE_SLOTTED_ROWS && !has_slot(move, piece.row))
        from = stand_in < 0 ? 0 : stand_in;
    const unsigned fill = move.rule == MOVE_OR_NAN ? ~0u : 0u; // all ones is NaN in every type
    if (to >= 0)
        copy_bytes(move, piece, move.to.row<char>(to),
                   from < 0 ? nullptr : move.from.row<char>(from), fill);
}

DEVICE_INLINE void write_indices(const DeviceMove &move, const Piece &piece, int64_t stand_in) {
    for (int64_t at = piece.begin + lane_index(); at < piece.end; at += TEAM) {
        int64_t value = 0;
        if (move.rule == MOVE_CLAMP)
            value = clamped<int64_t>(move.from.row<int>(piece.row)[at], move.low, move.high);
        else if (move.rule == MOVE_QUOTIENTS)
            value = at / move.high;
        else if (stand_in >= 0)
            value = static_cast<const int64_t *>(move.guide)[has_slot(move, at) ? at : stand_in];
        if (move.to_type == ELEMENT_I64)
            move.to.row<int64_t>(piece.row)[at] = value;
        else
            move.to.row<int>(piece.row)[at] = (int)value;
    }
}

DEVICE_INLINE void write_floats(const DeviceMove &move, const Piece &piece) {
    const char *from = move.from.row<char>(piece.row);
    float top = -INFINITY, squares = 0.0f;
    for (int64_t at = piece.begin + lane_index(); at < piece.end; at += TEAM) {
        const float value = float_at(from, move.from_type, at);
        top = fmaxf(top, value == value ? value : INFINITY);
        squares += value * value;
    }
    bool is_kept = true;
    float factor = 1.0f;
    if (move.rule == MOVE_LOGITS) {
        top = team_max(top);
        is_kept = top > -INFINITY && top < INFINITY;
        if (piece.writes && lane_index() == 0)
            static_cast<int *>(move.guide)[piece.row] = is_kept;
    } else {
        factor = rsqrtf(team_sum(squares) + DELTA_RULE_NORM_EPS);
    }
    for (int64_t at = piece.begin + lane_index(); piece.writes && at < piece.end; at += TEAM)
        set_float(move.to.row<char>(piece.row), move.to_type, at,
                  is_kept ? float_at(from, move.from_type, at) * factor : 0.0f);
}

__host__ DEVICE_INLINE bool makes_indices(move_rule rule) {
    return rule == MOVE_CLAMP || rule == MOVE_QUOTIENTS || rule == MOVE_SLOTS;
}

__host__ DEVICE_INLINE bool makes_floats(move_rule rule) {
    return rule == MOVE_LOGITS || rule == MOVE_UNIT_HEADS;
}

__global__ void __launch_bounds__(MOVE_THREADS) moves_kernel(MoveJob job) {
    // An index that varies might put the whole job into local memory.
    DeviceMove move = job.moves[0];
#pragma unroll
    for (int at = 1; at < MAX_MOVES; at++)
        if (at == (int)blockIdx.y)
            move = job.moves[at];
    const bool has_slots =
        move.rule == MOVE_SLOTTED_ROWS || move.rule == MOVE_SLOTS || move.rule == MOVE_IF_NO_SLOT;
    const int64_t stand_in = has_slots ? last_with_a_slot(move) : -1;
    if (move.rule == MOVE_IF_NO_SLOT && stand_in >= 0)
        return;
    const int64_t count = move.rows * move.pieces, step = (int64_t)gridDim.x * MOVE_TEAMS;
    for (int64_t first = (int64_t)blockIdx.x * MOVE_TEAMS; first < count; first += step) {
        const int64_t index = least(first + team_index(), count - 1),
                      begin = index % move.pieces * move.piece_size;
        const Piece piece = {index / move.pieces, begin,
                             least(begin + move.piece_size, move.row_size),
                             first + team_index() < count};
        if (makes_floats(move.rule))
            write_floats(move, piece);
        else if (piece.writes && makes_indices(move.rule))
            write_indices(move, piece, stand_in);
        else if (piece.writes)
            copy_piece(move, piece, stand_in);
    }
}

static DeviceMove device_move_of(const move &given) {
    const view &shape = given.rule == MOVE_SCATTER ? given.from : given.to;
    DeviceMove move = {};
    move.to = rows_of(given.to);
    move.from = rows_of(given.from);
    move.guide = given.guide.data;
    move.guide_size = given.guide.shape[0];
    move.low = given.low;
    move.high = given.high;
    move.rule = given.rule;
    move.to_type = given.to.type;
    move.from_type = given.from.type;
    move.rows = shape.rank == 1 ? 1 : shape.shape[0];
    move.row_size = shape.rank == 1 ? shape.shape[0] : view_row_size(&shape);
    move.piece_size = makes_floats(move.rule) ? shape.shape[shape.rank - 1] : PIECE_INDICES;
    if (!makes_floats(move.rule) && !makes_indices(move.rule)) {
        move.row_size *= element_size(shape.type);
        move.piece_size = PIECE_BYTES;
        move.is_wide = move.row_size % PACK_BYTES == 0 && starts_on_packs(move.to) &&
                       starts_on_packs(move.from);
    }
    move.pieces = (move.row_size + move.piece_size - 1) / move.piece_size;
    return move;
}

} // namespace ixb

bool device_move(const op_call *call, const move *moves, int count) {
    using namespace ixb;
    MoveJob job = {};
    unsigned blocks = 1;
    for (int at = 0; at < count; at++) {
        const DeviceMove &made = job.moves[at] = device_move_of(moves[at]);
        blocks = clamped(grid_axis(made.rows * made.pieces, MOVE_TEAMS), blocks,
                         (unsigned)MOVE_MAX_BLOCKS);
    }
    const DeviceScope scope(call);
    return succeeded(scope.error()) &&
           succeeded(launch(call, moves_kernel, dim3(blocks, count), MOVE_THREADS, job));
}
