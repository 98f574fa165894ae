/* Runs a launch, one thread at a time. A thread runs until it must wait, and a warp until it meets
 * a barrier: as far from lockstep as CUDA allows, so that a missing barrier gives wrong values. */
#include "card.h"
#include "fibre.h"

#include <stdio.h>

enum wait {
    WAIT_EXIT,
    WAIT_BARRIER,
    WAIT_SHUFFLE,
    WAIT_MATRIX,
};

struct thread {
    void *fibre;
    struct emulation_index index;
    enum wait wait;
    int line;
    uint64_t lanes;
    unsigned lane_mask;
    uint32_t sent, received;
    struct emulation_fragments *fragments;
};

struct emulation_position emulation_position;

static const struct emulation_launch *current_launch;
static struct thread threads[MAX_FIBRES];
static struct thread *running;
static void *scheduler;

static void wait_for(enum wait wait, int line) {
    running->wait = wait;
    running->line = line;
    fibre_switch(&running->fibre, scheduler);
}

void emulation_barrier(int line) {
    wait_for(WAIT_BARRIER, line);
}

uint32_t emulation_shuffle_xor(uint64_t lanes, uint32_t value, unsigned lane_mask, int line) {
    running->lanes = lanes;
    running->lane_mask = lane_mask;
    running->sent = value;
    wait_for(WAIT_SHUFFLE, line);
    return running->received;
}

void emulation_multiply(struct emulation_fragments *own, int line) {
    running->fragments = own;
    wait_for(WAIT_MATRIX, line);
}

static void thread_main(void) {
    for (;;) {
        current_launch->run(current_launch->kernel, current_launch->argument);
        wait_for(WAIT_EXIT, 0);
    }
}

static uint64_t in_turn(uint64_t turn, uint64_t count) {
    return emulation_settings.backwards ? count - 1 - turn : turn;
}

static struct emulation_index unflatten(uint64_t flat, struct emulation_index size) {
    return (struct emulation_index){flat % size.x, flat / size.x % size.y, flat / size.x / size.y};
}

static bool agree(const struct thread *group, unsigned count, unsigned step) {
    static const char *const names[] = {"the end", "a barrier", "a shuffle",
                                        "a matrix instruction"};
    for (unsigned other = step; other < count; other += step) {
        if (group[other].wait == group->wait && group[other].line == group->line)
            continue;
        fprintf(stderr, "emulation: thread %td is at %s (line %d), thread %td at %s (line %d)\n",
                group - threads, names[group->wait], group->line, group + other - threads,
                names[group[other].wait], group[other].line);
        return false;
    }
    return true;
}

static bool exchange(struct thread *warp, unsigned size) {
    uint64_t every_lane = size < 64 ? ((uint64_t)1 << size) - 1 : UINT64_MAX;
    for (unsigned lane = 0; lane < size; lane++) {
        unsigned partner = lane ^ warp[lane].lane_mask;
        if (partner >= size || (warp[lane].lanes & every_lane) != every_lane) {
            fprintf(stderr, "emulation: the shuffle on line %d does not fit a warp of %u lanes\n",
                    warp->line, size);
            return false;
        }
        warp[lane].received = warp[partner].sent;
    }
    return true;
}

static bool multiply(const struct thread *warp, unsigned size) {
    struct emulation_fragments *lanes[64] = {warp->fragments};
    for (unsigned lane = 1; lane < size; lane++)
        lanes[lane] = warp[lane].fragments;
    if (matrix_multiply(lanes, size))
        return true;
    fprintf(stderr,
            "emulation: the matrix instruction on line %d does not fit a warp of %u lanes\n",
            warp->line, size);
    return false;
}

/* Runs a warp to its next barrier, or to the end. */
static bool warp_advance(struct thread *warp, unsigned size) {
    for (;;) {
        for (unsigned turn = 0; turn < size; turn++) {
            running = &warp[in_turn(turn, size)];
            emulation_position.thread = running->index;
            fibre_switch(&scheduler, running->fibre);
        }
        if (!agree(warp, size, 1))
            return false;
        if (warp->wait == WAIT_EXIT || warp->wait == WAIT_BARRIER)
            return true;
        if (!(warp->wait == WAIT_SHUFFLE ? exchange(warp, size) : multiply(warp, size)))
            return false;
    }
}

static bool block_run(unsigned count) {
    unsigned width = emulation_settings.warp_size, warps = (count + width - 1) / width;
    do {
        for (unsigned turn = 0; turn < warps; turn++) {
            unsigned first = in_turn(turn, warps) * width;
            if (!warp_advance(&threads[first], count - first < width ? count - first : width))
                return false;
        }
        if (!agree(threads, count, width))
            return false;
    } while (threads->wait == WAIT_BARRIER);
    return true;
}

cudaError_t grid_run(const struct emulation_launch *launch) {
    struct emulation_index grid = launch->grid_size, block = launch->block_size;
    unsigned count = block.x * block.y * block.z;
    current_launch = launch;
    emulation_position.grid_size = grid;
    emulation_position.block_size = block;
    for (unsigned flat = 0; flat < count; flat++) {
        threads[flat].fibre = fibre_prepare(flat, thread_main);
        threads[flat].index = unflatten(flat, block);
    }
    uint64_t blocks = (uint64_t)grid.x * grid.y * grid.z;
    for (uint64_t turn = 0; turn < blocks; turn++) {
        emulation_position.block = unflatten(in_turn(turn, blocks), grid);
        if (emulation_settings.before_block)
            emulation_settings.before_block();
        if (!block_run(count))
            return cudaErrorLaunchFailure;
    }
    return cudaSuccess;
}
