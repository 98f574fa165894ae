// Tells from a mangled name alone that its demangled form cannot hold any of some texts.
//
// Each run of letters in a demangled name is copied from the mangled one, or is one of the
// demangler's own words. So a text with a run that is part of no such word can only match names
// that hold that run, and the other names need not be demangled.
#ifndef NAMES_SIEVE_H
#define NAMES_SIEVE_H

#include "common/text.h"

#include <stdint.h>

// A set of offsets in a string table.
struct sieve {
    const uint64_t *passed; // NULL: every name passes, as some text has no such run
    size_t size;
};

// Case is ignored. Without texts, every name passes.
struct sieve sieve_run(struct arena *arena, const struct strings *texts, const char *table,
                       size_t size);

// The names that hold one of the runs as they are stored, in any case.
struct sieve sieve_of_runs(struct arena *arena, const struct strings *runs, const char *table,
                           size_t size);
// The longest run of a text that must come from the mangled name; "" if it has none.
const char *sieve_best_run(struct arena *arena, const char *text);

// False only if no text can match the name that starts at this offset.
static inline bool sieve_passes(struct sieve sieve, size_t offset) {
    return !sieve.passed || (offset < sieve.size && (sieve.passed[offset / 64] >> offset % 64 & 1));
}

#endif
