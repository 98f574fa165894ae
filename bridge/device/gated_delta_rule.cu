// The rows of a head's state do not depend on each other. So a few lanes keep one row in registers
// from a sequence's first token to its last, and the state is read and written once. A block stages
// a chunk of tokens at a time, with each token's query and key loaded by one row's lanes.
#include "device/collective.cuh"
#include "device/pack.cuh"
#include "device/sequences.cuh"

namespace ixb {

constexpr int DELTA_THREADS = 128;
constexpr int DELTA_CHUNK = 16;
constexpr int QUAD = 4; // floats in a pack
constexpr int LANE_RUNS = 2, LANE_FLOATS = LANE_RUNS * RUN, LANE_QUADS = LANE_FLOATS / QUAD;
static_assert(DEVICE_MAX_HEAD_SIZE <= LANE_FLOATS * TEAM, "a row's lanes lie in one team");

struct DeltaJob {
    Rows output, query, key, value, g, beta, state;
    Batch batch;
    StateRows state_rows;
    int value_heads, heads_per_key, key_size, value_size;
    int row_lanes, head_blocks;
    float scale;
    bool normalize, is_key_major;
};

// Each thread's part of a query or a key, laid out so that neighbours read neighbouring packs.
using StagedVectors = float[LANE_QUADS][DELTA_THREADS][QUAD];

struct alignas(PACK_BYTES) DeltaShared {
    StagedVectors queries, keys;
    float values[DELTA_CHUNK][DELTA_THREADS]; // and then the outputs
    float decays[DELTA_CHUNK], betas[DELTA_CHUNK];
};

template <class P> struct DeltaBlock {
    using T = typename P::Element;
    using StatePack = Pack<float, P::WIDTH == 1 ? 1 : QUAD>;
    using Part = Floats<LANE_FLOATS>;

    const DeltaJob &job;
    DeltaShared &shared;
    int thread, lane, own_row, head, first_row, rows;

    DEVICE_INLINE DeltaBlock(const DeltaJob &whole, DeltaShared &memory, int piece)
        : job(whole), shared(memory), thread((int)threadIdx.x), lane(thread % whole.row_lanes),
          own_row(thread / whole.row_lanes), head(piece / whole.head_blocks),
          first_row(piece % whole.head_blocks * (DELTA_THREADS / whole.row_lanes)),
          rows(least(whole.value_size - first_row, DELTA_THREADS / whole.row_lanes)) {}

    // Which element of a key, or of a row of the state, is this lane's `index`.
    DEVICE_INLINE int element_of(int index) const {
        return (index / RUN * job.row_lanes + lane) * RUN + index % RUN;
    }

    // With a `size` of 0, nothing is read.
    template <class Stored>
    DEVICE_INLINE Part load_part(const typename Stored::Element *vector, int size) const {
        Part part;
#pragma unroll
        for (int first = 0; first < LANE_FLOATS; first += RUN) {
            const auto run = Run<Stored>::of(vector, element_of(first), size);
#pragma unroll
            for (int i = 0; i < RUN; i++)
                part.at[first + i] = run[i];
        }
        return part;
    }

    // In a key-major state, the elements of a row lie value_size apart, and neighbouring rows lie
    // side by side.
    DEVICE_INLINE float *row_in(float *head_state) const {
        return head_state + (int64_t)(first_row + own_row) * (job.is_key_major ? 1 : job.key_size);
    }

    DEVICE_INLINE Part load_state(const float *row, int size) const {
        if (!job.is_key_major)
            return load_part<StatePack>(row, size);
        Part state;
#pragma unroll
        for (int i = 0; i < LANE_FLOATS; i++)
            state.at[i] = element_of(i) < size ? row[element_of(i) * job.value_size] : 0.0f;
        return state;
    }

    DEVICE_INLINE void store_state(float *row, const Part &state) const {
        if (job.is_key_major) {
#pragma unroll
            for (int i = 0; i < LANE_FLOATS; i++)
                if (element_of(i) < job.key_size)
                    row[element_of(i) * job.value_size] = state.at[i];
            return;
        }
#pragma unroll
        for (int first = 0; first < LANE_FLOATS; first += StatePack::WIDTH)
            if (element_of(first) < job.key_size)
                store_floats<StatePack::WIDTH>(row + element_of(first), &state.at[first]);
    }

    DEVICE_INLINE void stage_vector(StagedVectors &staged, Rows vectors, TokenRange chunk) const {
        const T *vector = vectors.row<T>(chunk.first + least(own_row, chunk.count - 1)) +
                          head / job.heads_per_key * job.key_size;
        Part part = load_part<P>(vector, own_row < chunk.count ? job.key_size : 0);
        if (job.normalize) {
            const float factor =
                rsqrtf(team_sum(dot(part, part), job.row_lanes) + DELTA_RULE_NORM_EPS);
#pragma unroll
            for (int i = 0; i < LANE_FLOATS; i++)
                part.at[i] *= factor;
        }
#pragma unroll
        for (int first = 0; first < LANE_FLOATS; first += QUAD)
            store_floats<QUAD>(staged[first / QUAD][thread], &part.at[first]);
    }

    DEVICE_INLINE Part staged_part(const StagedVectors &staged, int token) const {
        Part part;
#pragma unroll
        for (int quad = 0; quad < LANE_QUADS; quad++) {
            const auto floats = shared_floats<QUAD>(staged[quad][token * job.row_lanes + lane]);
#pragma unroll
            for (int i = 0; i < QUAD; i++)
                part.at[quad * QUAD + i] = floats.at[i];
        }
        return part;
    }

    DEVICE_INLINE T *block_rows_of(Rows tensor, int token) const {
        return tensor.row<T>(token) + head * job.value_size + first_row;
    }

    DEVICE_INLINE void stage(TokenRange chunk) const {
        stage_vector(shared.queries, job.query, chunk);
        stage_vector(shared.keys, job.key, chunk);
        for (int at = thread; at < chunk.count * rows; at += DELTA_THREADS)
            shared.values[at / rows][at % rows] =
                widen(block_rows_of(job.value, chunk.first + at / rows)[at % rows]);
        if (thread < chunk.count) {
            shared.decays[thread] = expf(job.g.row<float>(chunk.first + thread)[head]);
            shared.betas[thread] = widen(job.beta.row<T>(chunk.first + thread)[head]);
        }
    }

    // A row's first lane alone reads its value, and then leaves its output in that place.
    DEVICE_INLINE void step(Part &state, int token) const {
        const bool leads = lane == 0 && own_row < rows;
        float &place = shared.values[token][own_row];
        const float decay = shared.decays[token];
        const Part key = staged_part(shared.keys, token);
        const float missing = (leads ? place : 0.0f) - decay * dot(state, key);
        const float delta = shared.betas[token] * team_sum(missing, job.row_lanes);
#pragma unroll
        for (int i = 0; i < LANE_FLOATS; i++)
            state.at[i] = state.at[i] * decay + delta * key.at[i];
        const float output =
            team_sum(dot(state, staged_part(shared.queries, token)), job.row_lanes);
        if (leads)
            place = output * job.scale;
    }

    DEVICE_INLINE void write(TokenRange range, bool is_padding) const {
        for (int at = thread; at < range.count * rows; at += DELTA_THREADS)
            narrow(block_rows_of(job.output, range.first + at / rows)[at % rows],
                   is_padding ? 0.0f : shared.values[at / rows][at % rows]);
    }

    DEVICE_INLINE void run(int sequence) const {
        const TokenRange tokens = job.batch.tokens_of(sequence);
        const int slot = job.state_rows.slot_of(sequence);
        const bool keeps_state = slot >= 0 && own_row < rows && tokens.count > 0;
        const int64_t head_start = (int64_t)head * job.value_size * job.key_size;
        float *row = keeps_state ? row_in(job.state.row<float>(slot) + head_start) : nullptr;
        Part state = load_state(row, row && job.state_rows.has_state[sequence] ? job.key_size : 0);
        const int chunk_tokens = least(DELTA_THREADS / job.row_lanes, DELTA_CHUNK);
        for (int done = 0; done < tokens.count; done += chunk_tokens) {
            const TokenRange chunk = {tokens.first + done,
                                      least(tokens.count - done, chunk_tokens)};
            if (slot >= 0) {
                stage(chunk);
                __syncthreads();
                for (int token = 0; token < chunk.count; token++)
                    step(state, token);
                __syncthreads();
            }
            write(chunk, slot < 0);
            __syncthreads();
        }
        if (row)
            store_state(row, state);
    }
};

template <class P> __global__ void __launch_bounds__(DELTA_THREADS) delta_kernel(DeltaJob job) {
    __shared__ DeltaShared shared;
    for (int sequence = (int)blockIdx.y; sequence < job.batch.sequences; sequence += (int)gridDim.y)
        for (int piece = (int)blockIdx.x; piece < job.value_heads * job.head_blocks;
             piece += (int)gridDim.x)
            DeltaBlock<P>(job, shared, piece).run(sequence);
}

static DeltaJob delta_job(const gated_delta_rule_args &args) {
    DeltaJob job = {};
    job.output = rows_of(args.output);
    job.query = rows_of(args.query);
    job.key = rows_of(args.key);
    job.value = rows_of(args.value);
    job.g = rows_of(args.g);
    job.beta = rows_of(args.beta);
    job.state = rows_of(args.state);
    job.batch = batch_of(args.sequences.starts, args.value);
    job.state_rows = state_rows_of(args.sequences, args.state);
    job.value_heads = (int)args.value.shape[1];
    job.heads_per_key = job.value_heads / (int)args.key.shape[1];
    job.key_size = (int)args.key.shape[2];
    job.value_size = (int)args.value.shape[2];
    job.row_lanes = power_of_two_from(divide_up(job.key_size, LANE_FLOATS));
    job.head_blocks = divide_up(job.value_size, DELTA_THREADS / job.row_lanes);
    job.scale = (float)args.scale;
    job.normalize = args.normalize;
    job.is_key_major = view_is_key_major(&args.state);
    return job;
}

} // namespace ixb

int device_queue_gated_delta_rule(const op_call *call) {
    using namespace ixb;
    const DeltaJob job = delta_job(call->gated_delta_rule);
    const int pieces = job.value_heads * job.head_blocks;
    const dim3 grid(grid_axis(pieces), grid_axis(job.batch.sequences));
    return with_pack(
        call, whole_packs(call, job.key_size, job.query, job.key, job.state), [&](auto pack) {
            return launch(call, delta_kernel<decltype(pack)>, grid, DELTA_THREADS, job);
        });
}
