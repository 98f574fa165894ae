// Scratch memory where torch's allocator is not at hand. CUDA 10.2 has no stream-ordered malloc,
// and cudaFree waits for the whole card, so blocks are kept and lent again.
#include "device/launch.cuh"

#include <pthread.h>
#include <stdlib.h>

namespace ixb {

struct ScratchBlock {
    ScratchBlock *next;
    void *memory;
    size_t bytes;
    int device;
    bool lent;
    cudaStream_t stream; // of the last borrower
    cudaEvent_t returned;
};

static pthread_mutex_t pool_lock = PTHREAD_MUTEX_INITIALIZER;
static ScratchBlock *pool;

// Four sizes for each power of two: few kinds of block, and at most a quarter wasted.
static size_t size_class(size_t bytes) {
    size_t step = 4096;
    while (step < bytes / 8)
        step *= 2;
    return bytes > SIZE_MAX - step ? bytes : (bytes / step + 1) * step;
}

// Another stream's block is taken only once it is idle, so that streams never wait for each other.
static ScratchBlock *smallest_fit(const op_call *call, size_t bytes) {
    ScratchBlock *best = nullptr;
    for (ScratchBlock *block = pool; block; block = block->next) {
        if (block->lent || block->device != device_of(call) || block->bytes < bytes ||
            (best && best->bytes <= block->bytes))
            continue;
        if (block->stream == stream_of(call) || succeeded(cudaEventQuery(block->returned)))
            best = block;
    }
    return best;
}

static void free_unlent_blocks(int device) {
    for (ScratchBlock **link = &pool; *link;) {
        ScratchBlock *block = *link;
        if (block->lent || block->device != device) {
            link = &block->next;
            continue;
        }
        *link = block->next;
        succeeded(cudaFree(block->memory));
        succeeded(cudaEventDestroy(block->returned));
        free(block);
    }
}

static ScratchBlock *add_block(int device, size_t bytes) {
    ScratchBlock *block = (ScratchBlock *)calloc(1, sizeof *block);
    if (block && succeeded(cudaEventCreateWithFlags(&block->returned, cudaEventDisableTiming))) {
        if (succeeded(cudaMalloc(&block->memory, bytes))) {
            block->bytes = bytes;
            block->device = device;
            block->next = pool;
            return pool = block;
        }
        succeeded(cudaEventDestroy(block->returned));
    }
    free(block);
    return nullptr;
}

static ScratchBlock *find_block(const op_call *call, size_t bytes) {
    // Equal handles need not be one stream: a destroyed one's is reused, and each thread has its
    // own behind cudaStreamPerThread. Hence the wait, which otherwise costs nothing.
    ScratchBlock *block = smallest_fit(call, bytes);
    if (block && succeeded(cudaStreamWaitEvent(stream_of(call), block->returned, 0)))
        return block;
    block = add_block(device_of(call), size_class(bytes));
    if (block)
        return block;
    free_unlent_blocks(device_of(call));
    return add_block(device_of(call), bytes);
}

} // namespace ixb

// Lends nothing to a graph, which would go on using the block after its release.
void *device_acquire(const op_call *call, size_t bytes) {
    using namespace ixb;
    const DeviceScope scope(call);
    if (!succeeded(scope.error()) || is_being_captured(stream_of(call)))
        return nullptr;
    pthread_mutex_lock(&pool_lock);
    ScratchBlock *block = find_block(call, bytes);
    if (block)
        block->lent = true;
    pthread_mutex_unlock(&pool_lock);
    return block ? block->memory : nullptr;
}

void device_release(const op_call *call, void *memory) {
    using namespace ixb;
    const DeviceScope scope(call);
    pthread_mutex_lock(&pool_lock);
    for (ScratchBlock *block = pool; block; block = block->next) {
        // Without its event nobody could tell when the block is idle, so it would stay lent.
        if (block->memory == memory &&
            succeeded(cudaEventRecord(block->returned, stream_of(call)))) {
            block->stream = stream_of(call);
            block->lent = false;
        }
    }
    pthread_mutex_unlock(&pool_lock);
}
