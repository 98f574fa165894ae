// Finds the first definition of many names in a list of libraries at once.
#ifndef RESOLVE_JOIN_H
#define RESOLVE_JOIN_H

#include "resolve/closure.h"

// One name in one version, however many objects want it.
struct wanted {
    const char *name;
    const struct version *version;
    uint32_t hash;
    uint32_t next;   // the next open one of this hash, counting from 1
    uint32_t except; // the object that may not define it, by its index from 1; or 0
    // The answer.
    uint32_t definer; // by its index from 1; 0 if there is none
    uint32_t definition;
    bool indirect; // the definition is an IFUNC
};

struct join {
    struct wanted *wanted;
    size_t count, open;
    struct slot *slots;
    unsigned slot_shift;
    uint64_t *filter; // one bit for each key; it fits the cache where the slots do not
    unsigned filter_shift;
};

// Makes room for `most` names.
struct join join_begin(struct arena *arena, size_t most);
// Tells the processor that a name of this hash will be added soon.
void join_expect(const struct join *join, uint32_t hash);
// Takes the question's members, and returns the index of the equal one in `wanted`.
uint32_t join_add(struct join *join, struct wanted question);
void join_answer(struct join *join, const struct scope *libraries);

#endif
