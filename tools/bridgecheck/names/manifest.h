// A list of entries in tiers, from a manifest, a linker version script or another tool's list.
#ifndef NAMES_MANIFEST_H
#define NAMES_MANIFEST_H

#include "common/map.h"
#include "names/entry.h"

enum {
    MANIFEST_MAX_SIZE = 16 << 20,
    MANIFEST_MAX_GLOBS = 4096
};

struct manifest_entry {
    struct entry entry;
    size_t tier; // the number of headings above it: with 0 it belongs to every tier
};

// Starts as {0}.
struct manifest {
    struct strings tiers;
    struct {
        LIST_OF(struct manifest_entry);
    } entries;
    struct map tier_names;
    size_t globs;
    size_t given_apart; // the entries that were there before the file was read
};

struct manifest_error {
    const char *message; // NULL if there is none
    size_t line;         // 0 if no one line is at fault
};

// Each adds to the manifest.
struct manifest_error manifest_read(struct arena *arena, const char *path, struct manifest *into);
struct manifest_error manifest_parse(struct arena *arena, const char *text, struct manifest *into);
// These return NULL, or what is wrong. An entry joins the latest tier.
const char *manifest_add_tier(struct arena *arena, struct manifest *manifest, const char *name);
const char *manifest_add_entry(struct arena *arena, struct manifest *manifest, const char *text);

// A tier's number, counting from 1; 0 if there is no such tier.
size_t manifest_tier_number(const struct manifest *manifest, const char *name);
// Whether that tier, or one above it, has an entry; python: ones count if `imported`.
bool manifest_asks_anything(const struct manifest *manifest, size_t tier, bool imported);

#endif
