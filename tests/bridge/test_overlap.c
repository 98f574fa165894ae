#include "core/overlap.h"
#include "support/unit.h"

#include <stdlib.h>

static char memory[2048];

static struct view random_view(unsigned *seed) {
    enum element_type type = rand_r(seed) % 2 ? ELEMENT_F16 : ELEMENT_F32;
    struct view view = view_matrix(memory + rand_r(seed) % 24 * element_size(type), type, true,
                                   rand_r(seed) % 5, 1 + rand_r(seed) % 4);
    view.stride[0] += rand_r(seed) % 8;
    return view;
}

/* Marks the view's bytes, and returns whether any was marked already. */
static bool paint(const struct view *view) {
    bool met = false;
    for (int64_t row = 0; row < view->shape[0]; row++)
        for (int64_t byte = 0; byte < view->shape[1] * element_size(view->type); byte++)
            met |= ((char *)view_row(view, row))[byte]++ != 0;
    return met;
}

static void overlap_agrees_with_painting_every_byte(void **state) {
    (void)state;
    unsigned seed = 7;
    for (int round = 0; round < 50000; round++) {
        struct view a = random_view(&seed);
        struct view b = random_view(&seed);
        memset(memory, 0, sizeof memory);
        paint(&a);
        assert_int_equal(views_overlap(&a, &b), paint(&b));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(overlap_agrees_with_painting_every_byte)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
