#include "core/overlap.h"

/* `count` runs of `width` bytes, `pitch` bytes apart. */
struct runs {
    uintptr_t start, width, pitch, count;
};

static struct runs runs_of(const struct view *view) {
    uintptr_t size = (uintptr_t)element_size(view->type);
    struct runs runs = {(uintptr_t)view->data, (uintptr_t)view_row_size(view) * size,
                        (uintptr_t)view->stride[0] * size, (uintptr_t)view->shape[0]};
    if (runs.width == runs.pitch) {
        runs.width = runs.pitch = runs.width * runs.count;
        runs.count = 1;
    }
    return runs;
}

static uintptr_t runs_end(struct runs runs) {
    return runs.start + (runs.count - 1) * runs.pitch + runs.width;
}

static bool runs_touch(struct runs runs, uintptr_t start, uintptr_t width) {
    if (start + width <= runs.start || start >= runs_end(runs))
        return false;
    if (start <= runs.start)
        return true;
    uintptr_t offset = (start - runs.start) % runs.pitch;
    return offset < runs.width || offset + width > runs.pitch;
}

bool views_overlap(const struct view *a, const struct view *b) {
    struct runs first = runs_of(a->data <= b->data ? a : b);
    struct runs second = runs_of(a->data <= b->data ? b : a);
    if (!first.width || !first.count || !second.width || !second.count)
        return false;
    /* At equal pitches every run falls on the same offsets, so one decides. */
    uintptr_t count = first.pitch == second.pitch ? 1 : second.count;
    uintptr_t end = runs_end(first);
    for (uintptr_t start = second.start; count > 0 && start < end; count--, start += second.pitch)
        if (runs_touch(first, start, second.width))
            return true;
    return false;
}

bool views_coincide(const struct view *a, const struct view *b) {
    return a->data == b->data && a->type == b->type && a->shape[0] == b->shape[0] &&
           a->stride[0] == b->stride[0] && view_row_size(a) == view_row_size(b);
}
