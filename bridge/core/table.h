/* What candidates.txt says of the operators and the providers. Configure generates the tables, and
 * the library and the trial both link them. */
#ifndef IXB_TABLE_H
#define IXB_TABLE_H

#include "core/call.h"

#include <string.h>

/* The words that may follow an operator's tier. */
enum operator_trait {
    OPERATOR_kv_cache = 1 << 0, /* its calls have a KV layout */
    OPERATOR_untyped = 1 << 1,  /* it has no float tensor, and its calls count as fp32 */
};

enum provider_trait {
    PROVIDER_fallback = 1 << 0,  /* last in host memory; logged, and forbidden by IXBRIDGE_STRICT */
    PROVIDER_composed = 1 << 1,  /* it calls other operators */
    PROVIDER_reference = 1 << 2, /* the trial holds the others against it */
};

struct operator_facts {
    const char *name;
    int group, follows; /* groups' numbers; 0 for none */
    unsigned traits;
};

struct provider_facts {
    const char *name;
    unsigned traits;
};

extern const struct operator_facts operator_table[OPERATOR_COUNT];
extern const struct provider_facts provider_table[]; /* best first */
extern const size_t provider_count;

static inline bool operator_has(enum operator_id op, enum operator_trait trait) {
    return (operator_table[op].traits & trait) != 0;
}

/* Whether two operators are one, or must come from one provider until a trial has proven each. */
static inline bool operators_are_grouped(enum operator_id a, enum operator_id b) {
    return a == b ||
           (operator_table[a].group && operator_table[a].group == operator_table[b].group);
}

/* Whether the order of `op` depends on what a trial found of `other`. */
static inline bool operator_waits_with(enum operator_id op, enum operator_id other) {
    return operators_are_grouped(op, other) ||
           (operator_table[op].follows &&
            operator_table[op].follows == operator_table[other].group);
}

/* Its place in provider_table, or provider_count if there is none of that name. */
static inline size_t provider_rank(const char *name) {
    size_t rank = 0;
    while (rank < provider_count && strcmp(provider_table[rank].name, name) != 0)
        rank++;
    return rank;
}

static inline bool provider_has(const char *name, enum provider_trait trait) {
    size_t rank = provider_rank(name);
    return rank < provider_count && (provider_table[rank].traits & trait) != 0;
}

#endif
