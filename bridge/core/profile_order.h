/* From verdicts and times to the order in which calls try an operator's candidates. The trial makes
 * each order with this, and the reader of a profile makes it again when results have lapsed. */
#ifndef IXB_PROFILE_ORDER_H
#define IXB_PROFILE_ORDER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    PROFILE_MAX_SHAPES = 10,
    LARGEST_DECODE = 32, /* tokens */
    LONG_CHUNK = 4096,
};

/* A route has an order for each, since the fastest kernel for a few tokens is rarely the fastest
 * for thousands. */
enum size_class {
    SIZE_DECODE,
    SIZE_PREFILL,
    SIZE_CLASS_COUNT,
};

static inline enum size_class size_class_of(int64_t tokens) {
    return tokens > LARGEST_DECODE ? SIZE_PREFILL : SIZE_DECODE;
}

static inline const char *size_class_name(enum size_class size_class) {
    return size_class == SIZE_DECODE ? "decode" : "prefill";
}

/* Those from VERDICT_DECLINED on settle a case. */
enum verdict {
    VERDICT_UNTRIED,
    VERDICT_NOT_RUN,
    VERDICT_DECLINED,
    VERDICT_RIGHT,
    VERDICT_WRONG,
    VERDICT_COUNT,
};

const char *verdict_name(enum verdict verdict);
/* VERDICT_UNTRIED if there is none of that name. */
enum verdict verdict_named(const char *name);

/* A summary of repeated measurements, in seconds. All 0 if nothing was measured. */
struct spread {
    double median, lower_quartile, upper_quartile, least, most;
};

/* Five numbers in the struct's order, with points whatever the locale. */
struct spread spread_parse(const char *text);

/* One candidate's result in one case. */
struct ranked_result {
    const char *op, *name;
    enum verdict verdict;
    const char *input_key; /* times compare only under the same key */
    struct spread times[PROFILE_MAX_SHAPES];
    size_t refused_sizes;
};

bool times_exist(const struct spread times[PROFILE_MAX_SHAPES]);
/* Whether `a` is faster than `b` by more than the noise, over the shapes that both were timed at.
 */
bool times_beat(const struct spread a[PROFILE_MAX_SHAPES],
                const struct spread b[PROFILE_MAX_SHAPES]);

/* Below, `group` has a result for each candidate of an operator and of those grouped with it, in
 * the default order. */

/* Whether anything is settled. If not, the default order applies. */
bool order_is_settled(const struct ranked_result *group, size_t count);
/* Fills `order`, which has room for `count`, and returns its length. */
size_t order_make(const struct ranked_result *group, size_t count, const char *op,
                  const struct ranked_result **order);

#endif
