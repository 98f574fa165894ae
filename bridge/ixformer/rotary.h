// The operands of rotary_embedding.
#ifndef IXB_IXFORMER_ROTARY_H
#define IXB_IXFORMER_ROTARY_H

#include "ixformer/operands.h"

namespace ixb {

inline const char *rotary_limit(const op_call &call) {
    const rotary_embedding_args &args = call.rotary_embedding;
    if (args.cos_sin_cache.shape[1] != args.head_size)
        return "a rotary width below the head size";
    if (args.cos_sin_cache.type != call.type)
        return "a cos_sin_cache of another type than the query's";
    return is_plain(args.cos_sin_cache) ? nullptr : "a strided or misaligned cos_sin_cache";
}

struct Rotary : Operands {
    explicit Rotary(const op_call &call)
        : Operands(call), positions(plain_input(call.rotary_embedding.positions)),
          cache(as_tensor(call, call.rotary_embedding.cos_sin_cache)),
          query(result(call.rotary_embedding.query, Access::update)) {
        const rotary_embedding_args &args = call.rotary_embedding;
        if (args.key.data != nullptr)
            key = result(args.key, Access::update);
        else // The vendor always wants a key, so it gets one head to spoil.
            key = before({MOVE_ZEROS, query.new_empty({positions.size(0), args.head_size})});
        prepare();
    }

    at::Tensor positions, cache, query, key;
};

} // namespace ixb

#endif
