// A team for each token. Each round finds the best expert that ranks below the last one found, so
// nothing is stored or marked, and any number of experts fits.
#include "device/collective.cuh"
#include "device/pack.cuh"

namespace ixb {

constexpr int ROUTER_THREADS = 128;
constexpr int ROUTER_TOKENS = ROUTER_THREADS / TEAM;

struct RouterJob {
    Rows weights, ids, gating;
    int64_t tokens;
    int experts, topk;
    bool renormalize;
};

struct Ranked {
    unsigned key;
    int expert;

    DEVICE_INLINE bool beats(Ranked other) const {
        return key > other.key || (key == other.key && expert < other.expert);
    }
};

// Orders as the floats do, with both zeros equal and NaN on top. Never 0.
DEVICE_INLINE unsigned order_key(float logit) {
    const unsigned bits = __float_as_uint(logit), magnitude = bits & 0x7fffffffu;
    if (magnitude > 0x7f800000u)
        return 0xffffffffu;
    return bits == magnitude ? 0x80000000u + magnitude : 0x80000000u - magnitude;
}

template <class T> DEVICE_INLINE Ranked best_below(Ranked last, const T *logits, int experts) {
    Ranked best = {0, 0};
    for (int expert = lane_index(); expert < experts; expert += TEAM) {
        const Ranked candidate = {order_key(widen(logits[expert])), expert};
        if (last.beats(candidate) && candidate.beats(best))
            best = candidate;
    }
#pragma unroll
    for (int distance = TEAM / 2; distance > 0; distance /= 2) {
        const Ranked other = {(unsigned)partner_value((int)best.key, distance),
                              partner_value(best.expert, distance)};
        if (other.beats(best))
            best = other;
    }
    return best;
}

template <class T> DEVICE_INLINE void route(const RouterJob &job, int64_t token, bool writes) {
    const T *logits = job.gating.row<T>(token);
    float *weights = job.weights.row<float>(token);
    float top = 0.0f, sum = 0.0f;
    Ranked last = {0xffffffffu, -1};
    for (int rank = 0; rank < job.topk; rank++) {
        last = best_below(last, logits, job.experts);
        const float logit = widen(logits[last.expert]);
        top = rank == 0 ? logit : top;
        const float weight = expf(logit - top);
        sum += weight;
        if (writes && rank % TEAM == lane_index()) {
            job.ids.row<int>(token)[rank] = last.expert;
            weights[rank] = weight;
        }
    }
    if (!job.renormalize) {
        sum = 0.0f;
        for (int expert = lane_index(); expert < job.experts; expert += TEAM)
            sum += expf(widen(logits[expert]) - top);
        sum = team_sum(sum);
    }
    for (int rank = lane_index(); writes && rank < job.topk; rank += TEAM)
        weights[rank] /= sum;
}

template <class T> __global__ void __launch_bounds__(ROUTER_THREADS) router_kernel(RouterJob job) {
    const int64_t step = (int64_t)gridDim.x * ROUTER_TOKENS;
    for (int64_t first = (int64_t)blockIdx.x * ROUTER_TOKENS; first < job.tokens; first += step) {
        // A spare team may share its warp with a busy one, so it goes through the same shuffles.
        const int64_t token = first + team_index();
        route<T>(job, least(token, job.tokens - 1), token < job.tokens);
    }
}

} // namespace ixb

int device_queue_topk_softmax(const op_call *call) {
    using namespace ixb;
    const topk_softmax_args &args = call->topk_softmax;
    const RouterJob job = {rows_of(args.weights), rows_of(args.ids),         rows_of(args.gating),
                           args.gating.shape[0],  (int)args.gating.shape[1], (int)args.ids.shape[1],
                           args.renormalize};
    return with_pack(call, false, [&](auto pack) {
        return launch(call, router_kernel<typename decltype(pack)::Element>,
                      grid_axis(job.tokens, ROUTER_TOKENS), ROUTER_THREADS, job);
    });
}
