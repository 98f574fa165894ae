// The export whose name is most like a wanted one: a typing slip, or a longer or shorter form.
#ifndef NAMES_SIMILAR_H
#define NAMES_SIMILAR_H

#include "read/store.h"

struct similar {
    const struct library *library; // NULL if nothing is close
    const char *name;
};

// `identifier` has no scope and no parameters.
struct similar similar_find(const char *identifier, const struct libraries *libraries);

#endif
