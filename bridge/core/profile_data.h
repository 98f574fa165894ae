/* A trial's profile as typed records; docs/dev/trial.md gives its format. The bridge, the trial and
 * configure all work on these records, and only profile_parse.c knows the lines. */
#ifndef IXB_PROFILE_DATA_H
#define IXB_PROFILE_DATA_H

#include "common/text.h"
#include "core/profile_order.h"
#include "inputs/input.h"

enum profile_fault {
    PROFILE_SOUND,
    PROFILE_UNREADABLE,
    PROFILE_FOREIGN, /* no profile at all, or one of a later release */
    PROFILE_DAMAGED,
};

struct profile_fact {
    const char *name, *value;
};

struct profile_facts {
    LIST_OF(struct profile_fact);
};

/* What an input key stands for. */
struct profile_inputs {
    const char *key;
    const char *text; /* "seed=N SHAPE... [edges]" */
    const char *seed;
    struct shape shapes[PROFILE_MAX_SHAPES];
    size_t shape_count;
    bool with_edges;
};

struct profile_input_list {
    LIST_OF(const struct profile_inputs *);
};

/* Calls whose size lies in this range go to the next candidate. */
struct size_refusal {
    const char *size;
    int64_t least, most;
    const char *input_key, *message;
};

struct size_refusals {
    LIST_OF(struct size_refusal);
};

/* What a trial found of one candidate in one case. */
struct profile_result {
    enum verdict verdict;
    const char *detail;    /* "cause: detail" if wrong */
    const char *input_key; /* stands for the shapes and the seed */
    bool needs_retry;      /* it was measured with other sources or libraries */
    struct spread times[PROFILE_MAX_SHAPES];
    const struct profile_inputs *inputs; /* NULL if the profile does not say */
};

struct profile_entry {
    const char *op, *case_name, *candidate;
    struct profile_result result; /* VERDICT_UNTRIED if only refusals are left */
    struct size_refusals refusals;
    bool is_classless; /* from a format without size classes, so each time counts for both */
};

struct profile_entries {
    LIST_OF(struct profile_entry);
};

struct profile_order {
    const char *op, *case_name;
    enum size_class size_class;
    struct strings candidates;
};

struct profile_orders {
    LIST_OF(struct profile_order);
};

/* Starts as {0}. Its memory belongs to the arena that it was read into. */
struct profile {
    enum profile_fault fault;
    const char *reason; /* for a fault: a clause about "it" */
    const char *text;   /* its lines, without comments or extra blanks */
    struct profile_facts built, sources, libraries;
    struct profile_input_list inputs;
    const char *capability, *card; /* the card's architecture, and that with its name; or NULL */
    struct profile_entries entries;
    struct profile_orders orders;
};

/* NULL if there is no fact of that name. */
const char *profile_fact_value(const struct profile_facts *facts, const char *name);

/* Whether a trial with the inputs `later` has repeated all of `earlier`. Either may be NULL. */
bool profile_inputs_include(const struct profile_inputs *later,
                            const struct profile_inputs *earlier);

/* All that the profile says of a candidate in a case. Where profiles were joined, the first result
 * counts unless any says `wrong`, and every refusal counts. */
struct profile_entry profile_entry_of(struct arena *arena, const struct profile *profile,
                                      const char *op, const char *case_name, const char *candidate);

/* NULL if the default order applies. */
const struct profile_order *profile_order_of(const struct profile *profile, const char *op,
                                             const char *case_name, enum size_class size_class);

/* The entry as the order of one size class ranks it: with the times of that class's shapes. */
struct ranked_result profile_entry_ranked(const struct profile_entry *entry,
                                          enum size_class size_class);

#endif
