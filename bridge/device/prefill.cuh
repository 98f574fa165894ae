// The kernel of prefill attention. A block takes a tile of query rows of one sequence that share a
// KV head; a row is one head of one token. It walks the context with a running softmax, so it needs
// no memory of its own. How it multiplies is up to a Block:
//   ROWS                        the rows of a tile
//   Shared                      its shared memory
//   Block(tile, shared).run()
//
// A position whose block number is outside the cache is left out of the softmax.
#ifndef IXB_DEVICE_PREFILL_CUH
#define IXB_DEVICE_PREFILL_CUH

#include "device/attention_operands.cuh"
#include "device/sequences.cuh"
#include "device/softmax.cuh"

namespace ixb {

constexpr int PREFILL_THREADS = 256;

struct PrefillJob : AttentionOperands {
    int kv_heads;
    Batch batch;
};

struct QueryTile {
    const PrefillJob &job;
    int sequence, kv_head, first_token, first_row, rows;
    int past; // positions before the sequence's first query's

    // A row past the last stands for the last.
    DEVICE_INLINE int token_of(int row) const {
        return (first_row + least(row, rows - 1)) / job.heads_per_kv;
    }

    DEVICE_INLINE int head_of(int row) const {
        return kv_head * job.heads_per_kv + (first_row + least(row, rows - 1)) % job.heads_per_kv;
    }

    DEVICE_INLINE int position_of(int row) const {
        return past + token_of(row);
    }

    DEVICE_INLINE float slope_of(int row) const {
        return job.slopes ? job.slopes[head_of(row)] : 0.0f;
    }

    template <class T> DEVICE_INLINE T *row_of(Rows tensor, int row) const {
        return tensor.row<T>(first_token + token_of(row)) + head_of(row) * job.cache.head_size;
    }

    // How many positions the last row sees.
    DEVICE_INLINE int seen() const {
        return position_of(rows - 1) + 1;
    }

    // The cache's block for a position before `end`; -1 where there is none to attend to.
    DEVICE_INLINE int block_of(int position, int end) const {
        const int block = position < end
                              ? job.block_tables.row<int>(sequence)[position / job.cache.block_size]
                              : -1;
        return block >= 0 && block < job.cache.blocks ? block : -1;
    }

    template <class T> DEVICE_INLINE const T *head_in(Rows cache, int block) const {
        return cache.row<T>(block) + job.cache.head_start(kv_head);
    }
};

// A sequence's last tiles see the most positions, so they come first. Past the last there is a tile
// of no rows.
template <int ROWS>
DEVICE_INLINE QueryTile query_tile(const PrefillJob &job, int sequence, int index) {
    const TokenRange tokens = job.batch.tokens_of(sequence);
    const int rows = tokens.count * job.heads_per_kv;
    const int first_row = (divide_up(rows, ROWS) - 1 - index / job.kv_heads) * ROWS;
    return {job,
            sequence,
            index % job.kv_heads,
            tokens.first,
            first_row,
            first_row < 0 ? 0 : least(rows - first_row, ROWS),
            clamped(job.context_lens[sequence], 0, job.max_context_len) - tokens.count};
}

// Each tile reads its sequence's bounds again, which leaves their registers to the Block.
template <class Block>
__global__ void __launch_bounds__(PREFILL_THREADS) prefill_attention_kernel(PrefillJob job) {
    __shared__ typename Block::Shared shared;
    for (int sequence = (int)blockIdx.y; sequence < job.batch.sequences;
         sequence += (int)gridDim.y) {
        for (int index = (int)blockIdx.x;; index += (int)gridDim.x) {
            const QueryTile tile = query_tile<Block::ROWS>(job, sequence, index);
            if (tile.rows == 0)
                break;
            Block(tile, shared).run();
        }
    }
}

inline PrefillJob prefill_job(const op_call *call) {
    const prefill_attention_args &args = call->prefill_attention;
    PrefillJob job = {};
    fill_operands(job, call, args);
    job.kv_heads = (int)args.cache.kv_heads;
    job.batch = batch_of(args.starts, args.query);
    return job;
}

template <class Block> cudaError_t queue_prefill(const op_call *call, const PrefillJob &job) {
    const int64_t tiles =
        divide_up(call->prefill_attention.max_query_len * job.heads_per_kv, Block::ROWS);
    const dim3 grid(grid_axis(tiles * job.kv_heads), grid_axis(job.batch.sequences));
    return launch(call, prefill_attention_kernel<Block>, grid, PREFILL_THREADS, job);
}

} // namespace ixb

#endif
