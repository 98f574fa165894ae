// A table of candidates, parsed. docs/cmake.md gives its format.
#ifndef PLAN_TABLE_H
#define PLAN_TABLE_H

#include "common/text.h"

enum {
    TABLE_MAX_BYTES = 1 << 20,
    TABLE_MAX_LINES = 4096, // blank lines and comments aside
};

struct table_provider {
    const char *name;
    size_t rank;        // its place in the table's list
    const char *memory; // "cpu", "cuda" or "any"
    const char *needs;  // what a host must have for it, or NULL
    bool probed;        // each of its candidates has a prototype
    bool fallback;      // in host memory, it goes after the others
    bool composed;      // it calls other operators
    bool reference;     // the trial holds the others against it
};

struct table_providers {
    LIST_OF(const struct table_provider *);
};

struct table_candidate {
    size_t index;       // among all candidates
    const char *source; // as the table spells it
    const char *name;   // that, less its extension
    const char *id;     // an identifier that no other candidate has
    const struct table_operator *op;
    const struct table_provider *provider;
    // NULL without a prototype. `parameters` has its parentheses and qualifiers, or is "" for data.
    const char *returns, *function, *parameters;
    struct strings readings; // if it is unproven
    bool partial;
    size_t line;
};

struct table_candidates {
    LIST_OF(const struct table_candidate *);
};

// Operators that one provider must serve together.
struct table_group {
    size_t number; // from 1
    const char *label;
    struct {
        LIST_OF(const struct table_operator *);
    } members;
};

struct table_operator {
    size_t index;
    const char *name;
    const struct table_tier *tier; // NULL if the table declares none
    struct strings traits;
    const struct table_group *group; // or NULL
    const struct table_group
        *follows; // or NULL: it waits with this group, which does not wait for it
    struct table_candidates candidates; // best first
};

struct table_tier {
    const char *name, *node;
    size_t rank; // it includes those of lower rank
};

// An exported function that is no operator.
struct table_export {
    const char *name, *node;
    const struct table_tier *tier;
};

struct table_exports {
    LIST_OF(struct table_export);
};

struct table {
    struct table_providers providers;
    struct table_candidates candidates;
    struct {
        LIST_OF(const struct table_operator *);
    } operators;
    struct {
        LIST_OF(const struct table_tier *);
    } tiers;
    struct table_exports exports;
    const char *error; // if set, nothing else is: "line 3: ..."
};

// `text` is UTF-8 with "\n" line ends.
struct table table_parse(struct arena *arena, const char *text);

// The providers of these candidates, in order, once each.
struct table_providers table_providers_of(struct arena *arena, const struct table_candidates *list);
struct table_candidates table_candidates_of(struct arena *arena,
                                            const struct table_candidates *list,
                                            const struct table_provider *provider);
bool table_has_provider(const struct table_providers *list, const struct table_provider *provider);
bool table_has_candidate(const struct table_candidates *list,
                         const struct table_candidate *candidate);
// Appends those of `more` that the list lacks.
void table_append(struct arena *arena, struct table_candidates *list,
                  const struct table_candidates *more);

#endif
