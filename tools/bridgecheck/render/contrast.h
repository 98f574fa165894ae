// Two names, one above the other, with the part that differs marked.
#ifndef RENDER_CONTRAST_H
#define RENDER_CONTRAST_H

#include "common/terminal.h"

struct labelled {
    const char *label, *name;
};

// The mark is colour on a terminal, and else a line of its own. The second name may be NULL.
// Unless they are wanted `whole`, long names are cut to fit a line, around the part that differs.
void contrast_write(const struct terminal *terminal, struct labelled first, struct labelled second,
                    bool whole);

#endif
