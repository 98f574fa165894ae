#include "device/cells.cuh"

namespace ixb {

// A row whose source is out of range becomes zeros.
template <class P> struct ExpandCell {
    Rows output, input;
    const int *dst_src;
    int entries, topk;

    DEVICE_INLINE void operator()(int64_t row, int pack) const {
        const int source = dst_src[row];
        P copy = {};
        if (source >= 0 && source < entries)
            copy = fetch(input.row<P>(source / topk) + pack);
        copy.copy_to(output.row<P>(row) + pack);
    }
};

} // namespace ixb

int device_queue_moe_expand_input(const op_call *call) {
    using namespace ixb;
    const moe_expand_input_args &args = call->moe_expand_input;
    const Rows output = rows_of(args.output), input = rows_of(args.input);
    const int entries = (int)args.output.shape[0], width = (int)args.output.shape[1];
    return with_pack(call, whole_packs(call, width, output, input), [&](auto pack) {
        using P = decltype(pack);
        const ExpandCell<P> cell = {output, input, (const int *)args.dst_src.data, entries,
                                    (int)args.topk};
        return for_each_cell(call, entries, width / P::WIDTH, cell);
    });
}
