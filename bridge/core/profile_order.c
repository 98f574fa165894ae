#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "core/profile_order.h"

#include "common/text.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>

/* How much faster a candidate's upper quartile must be than another's lower quartile. */
static const double WINNING_RATIO = 1.1;

const char *verdict_name(enum verdict verdict) {
    static const char *const names[] = {"untried", "not-run", "declined", "right", "wrong"};
    return names[verdict];
}

enum verdict verdict_named(const char *name) {
    for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        if (string_equal(name, verdict_name(verdict)))
            return verdict;
    return VERDICT_UNTRIED;
}

struct spread spread_parse(const char *text) {
    double values[5] = {0};
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    for (size_t i = 0; plain && i < sizeof values / sizeof *values; i++) {
        char *end = NULL;
        values[i] = strtod_l(text, &end, plain);
        text = end;
    }
    if (plain)
        freelocale(plain);
    return (struct spread){values[0], values[1], values[2], values[3], values[4]};
}

bool times_exist(const struct spread times[PROFILE_MAX_SHAPES]) {
    for (size_t shape = 0; shape < PROFILE_MAX_SHAPES; shape++)
        if (times[shape].median > 0)
            return true;
    return false;
}

/* The geometric mean, so that each shape counts alike. */
bool times_beat(const struct spread a[PROFILE_MAX_SHAPES],
                const struct spread b[PROFILE_MAX_SHAPES]) {
    double lead = 1;
    for (size_t shape = 0; shape < PROFILE_MAX_SHAPES; shape++)
        if (a[shape].median > 0 && b[shape].median > 0)
            lead *= b[shape].lower_quartile / a[shape].upper_quartile / WINNING_RATIO;
    return lead > 1;
}

/* Whether both names are the same up to `separator`: '/' for a provider, ':' for a function. */
static bool share_prefix(const char *a, const char *b, char separator) {
    size_t length = strcspn(a, (const char[]){separator, '\0'});
    return a[length] == separator && strncmp(a, b, length + 1) == 0;
}

/* A candidate that was not run serves as it does without a trial; a reading serves only once it was
 * found right. If several readings of a function are right, the one with the fewest refusals
 * serves, and among equals the likeliest. */
static bool may_serve(const struct ranked_result *group, size_t count,
                      const struct ranked_result *result) {
    if (result->verdict < VERDICT_DECLINED)
        return !strchr(result->name, ':');
    for (const struct ranked_result *other = group; other < group + count; other++)
        if (other->verdict == VERDICT_RIGHT && share_prefix(result->name, other->name, ':') &&
            (other->refused_sizes < result->refused_sizes ||
             (other->refused_sizes == result->refused_sizes && other < result)))
            return false;
    return result->verdict == VERDICT_RIGHT;
}

static bool provider_serves(const struct ranked_result *group, size_t count, const char *op,
                            const char *member) {
    for (const struct ranked_result *each = group; each < group + count; each++)
        if (string_equal(each->op, op) && share_prefix(member, each->name, '/') &&
            may_serve(group, count, each))
            return true;
    return false;
}

static bool provider_serves_group(const struct ranked_result *group, size_t count,
                                  const char *member) {
    for (const struct ranked_result *each = group; each < group + count; each++)
        if (!provider_serves(group, count, each->op, member))
            return false;
    return true;
}

/* Grouped operators may differ in provider only if all that serve them were found right. */
static bool must_keep_together(const struct ranked_result *group, size_t count) {
    bool has_two_operators = false;
    bool has_unproven = false;
    for (const struct ranked_result *each = group; each < group + count; each++) {
        has_two_operators |= !string_equal(each->op, group->op);
        has_unproven |= each->verdict != VERDICT_RIGHT && may_serve(group, count, each);
    }
    return has_two_operators && has_unproven;
}

static bool is_beaten(const struct ranked_result *result, const struct ranked_result **rivals,
                      size_t count) {
    for (size_t i = 0; i < count; i++)
        if (times_beat(rivals[i]->times, result->times) &&
            string_equal(rivals[i]->input_key, result->input_key))
            return true;
    return false;
}

/* Keeps the default order unless a later candidate is clearly faster. A beaten candidate's place
 * goes to the first one that was timed and that nobody beats. */
static void promote_faster(const struct ranked_result **order, size_t count) {
    for (size_t place = 0; place < count; place++) {
        size_t winner = place;
        while (winner < count && (is_beaten(order[winner], order + place, count - place) ||
                                  (winner > place && !times_exist(order[winner]->times))))
            winner++;
        for (; winner > place && winner < count; winner--) {
            const struct ranked_result *moved = order[winner];
            order[winner] = order[winner - 1];
            order[winner - 1] = moved;
        }
    }
}

bool order_is_settled(const struct ranked_result *group, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (group[i].verdict >= VERDICT_DECLINED)
            return true;
    return false;
}

size_t order_make(const struct ranked_result *group, size_t count, const char *op,
                  const struct ranked_result **order) {
    bool together = must_keep_together(group, count);
    size_t length = 0;
    for (const struct ranked_result *each = group; each < group + count; each++)
        if (string_equal(each->op, op) && may_serve(group, count, each) &&
            (!together || provider_serves_group(group, count, each->name)))
            order[length++] = each;
    if (!together)
        promote_faster(order, length);
    return length;
}
