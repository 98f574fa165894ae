// The banks of shared memory that the tiled kernels touch, from the kernels' own code.
#include "device/slab.cuh"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <algorithm>
#include <set>
#include <vector>

extern "C" {
#include <cmocka.h>
}

namespace {

using namespace ixb;

// The most words that one bank must serve, when each `lanes` threads in turn reach `words` words
// from word_of(thread) on. Threads that reach the same word share it.
template <class WordOf> size_t worst_conflict(int banks, int lanes, int words, WordOf word_of) {
    size_t worst = 0;
    for (int first = 0; first < SLAB_THREADS; first += lanes) {
        std::vector<std::set<ptrdiff_t>> in_bank(banks);
        for (int at = 0; at < lanes * words; at++) {
            const ptrdiff_t word = word_of(first + at / words) + at % words;
            in_bank[word % banks].insert(word);
        }
        for (const auto &served : in_bank)
            worst = std::max(worst, served.size());
    }
    return worst;
}

// Where stage() puts the element `index` of a thread's run.
ptrdiff_t staged_word(int thread, int index) {
    Slab slab = {};
    Run<Pack<float, 1>> run = {};
    run.packs[index].element = 1;
    slab.stage(SlabShare(thread), run);
    return std::find(std::begin(slab.cells), std::end(slab.cells), 1.0F) - slab.cells;
}

void staging_has_no_conflict(void ** /*state*/) {
    for (const int warp : {32, 64})
        for (int index = 0; index < RUN; index++)
            assert_int_equal(worst_conflict(warp, warp, 1,
                                            [=](int thread) { return staged_word(thread, index); }),
                             1);
}

// Loads of 16 bytes are served a quarter of a warp at a time.
void patches_are_read_with_no_conflict(void ** /*state*/) {
    Slab slab = {};
    for (const int warp : {32, 64})
        for (int depth = 0; depth < SLAB_DEPTH; depth++)
            for (const auto first : {&SlabShare::patch_row, &SlabShare::patch_column})
                assert_int_equal(
                    worst_conflict(warp, warp / PATCH, PATCH,
                                   [&](int thread) {
                                       return slab.at(depth, SlabShare(thread).*first) - slab.cells;
                                   }),
                    1);
}

// Padding cannot do it: patches need it in fours, and the runs are eight deep.
void a_padded_slab_would_have_conflicts(void ** /*state*/) {
    assert_int_equal(worst_conflict(32, 32, 1,
                                    [](int thread) {
                                        const SlabShare share(thread);
                                        return share.staged_depth * (SLAB_ROWS + PATCH) +
                                               share.staged_row;
                                    }),
                     4);
}

} // namespace

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(staging_has_no_conflict),
        cmocka_unit_test(patches_are_read_with_no_conflict),
        cmocka_unit_test(a_padded_slab_would_have_conflicts),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
