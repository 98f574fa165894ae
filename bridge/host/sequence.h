/* One sequence of a call that keeps a state for each. */
#ifndef IXB_HOST_SEQUENCE_H
#define IXB_HOST_SEQUENCE_H

#include "core/call.h"

#include <string.h>

struct sequence {
    int64_t first, end; /* its tokens */
    int64_t slot;
    bool has_state;
};

static inline struct sequence sequence_at(const struct sequences *all, int64_t index) {
    const int32_t *starts = all->starts.data;
    return (struct sequence){starts[index], starts[index + 1],
                             ((const int32_t *)all->slots.data)[index],
                             ((const int32_t *)all->has_state.data)[index] != 0};
}

/* Whether it has anything to compute. Padding gets zeros in these columns of the output. */
static inline bool sequence_begin(const struct sequence *sequence, const struct view *output,
                                  int64_t column, int64_t width) {
    for (int64_t token = sequence->first; sequence->slot < 0 && token < sequence->end; token++)
        memset(view_element(output, token, column), 0,
               (size_t)(width * element_size(output->type)));
    return sequence->slot >= 0 && sequence->first < sequence->end;
}

#endif
