// What the candidates for fused_experts share. The first product reads the tokens' rows where they
// are, and applies the gate as it writes.
#ifndef IXB_DEVICE_EXPERT_LAYER_CUH
#define IXB_DEVICE_EXPERT_LAYER_CUH

#include "device/combine.cuh"
#include "device/gemm.cuh"
#include "device/sort.cuh"

namespace ixb {

// A call's products and its scratch memory, which is one piece.
struct ExpertLayer {
    const fused_experts_args &args;
    int tokens, entries, experts, hidden, intermediate;
    Choices choices;
    int64_t element_bytes;

    explicit ExpertLayer(const op_call *call)
        : args(call->fused_experts), tokens((int)args.ids.shape[0]),
          entries(tokens * (int)args.ids.shape[1]), experts((int)args.w2.shape[0]),
          hidden((int)args.w2.shape[1]), intermediate((int)args.w2.shape[2]),
          choices(choices_of(args.weights, args.ids, experts)),
          element_bytes(element_size(call->type)) {}

    Gemm product(Rows output, Rows input, const view &weights) const {
        Gemm gemm = gemm_of(output, input, weights, entries);
        gemm.experts = experts;
        return gemm;
    }

    Gemm gated_product(Rows activated) const {
        Gemm gemm = product(activated, rows_of(args.hidden), args.w13);
        gemm.repeats = choices.topk;
        gemm.gated = true;
        return gemm;
    }

    size_t bytes_of_rows(int width) const {
        return divide_up((size_t)entries * width * element_bytes, SCRATCH_ALIGNMENT) *
               SCRATCH_ALIGNMENT;
    }
};

// A sort that also cuts the tiles, both products, and the weighted sum.
inline cudaError_t queue_sorted(const op_call *call, const ExpertLayer &layer, GemmQueue *queue) {
    TileTable table = tile_table(layer.entries, layer.experts);
    const size_t terms_at = layer.bytes_of_rows(layer.intermediate);
    const size_t tiles_at = terms_at + layer.bytes_of_rows(layer.hidden);
    const size_t order_at = tiles_at + table.size * sizeof(RowTile);
    const Scratch memory(call, order_at + layer.entries * sizeof(int));
    if (!memory.get())
        return cudaErrorMemoryAllocation;
    const Rows activated = {memory.get(), layer.intermediate * layer.element_bytes};
    const Rows terms = {memory.get() + terms_at, layer.hidden * layer.element_bytes};
    table.tiles = (RowTile *)(memory.get() + tiles_at);
    int *dst_src = (int *)(memory.get() + order_at);

    Gemm up = layer.gated_product(activated), down = layer.product(terms, activated, layer.args.w2);
    up.tiles = down.tiles = table.tiles;
    up.sources = down.places = dst_src;
    down.place_count = layer.entries;
    cudaError_t error = queue_sort(call, {(const int *)layer.args.ids.data, layer.entries,
                                          layer.experts, dst_src, nullptr, nullptr, table});
    error = error ? error : queue(call, up);
    error = error ? error : queue(call, down);
    return error ? error : queue_combine(call, layer.args.output, terms, layer.choices);
}

} // namespace ixb

#endif
