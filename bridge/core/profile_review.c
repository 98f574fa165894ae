#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "core/profile_review.h"

#include "core/profile_order.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    NAMES_SHOWN = 8,
    FORMAT_1_OPERATORS = 13, /* the first so many of the table */
};

/* Collects a profile's new lines. */
struct rewrite {
    FILE *stream;
    char *lines;
    size_t size;
};

static bool rewrite_open(struct rewrite *rewrite) {
    rewrite->stream = open_memstream(&rewrite->lines, &rewrite->size);
    return rewrite->stream != NULL;
}

static void rewrite_add(struct rewrite *rewrite, const char *line) {
    fwrite(line, 1, strlen(line) + 1, rewrite->stream);
}

/* The stream's own final NUL is the empty last line. */
static bool rewrite_close(struct rewrite *rewrite, struct profile *profile) {
    bool is_whole = !ferror(rewrite->stream);
    is_whole = fclose(rewrite->stream) == 0 && is_whole && rewrite->lines;
    free(is_whole ? profile->lines : rewrite->lines);
    if (is_whole)
        profile->lines = rewrite->lines;
    return is_whole;
}

static const char *next_line(const char *line) {
    return line + strlen(line) + 1;
}

/* The text from word `index` on; "" if it has fewer words. */
static const char *from_word(const char *text, int index) {
    for (; index > 0; index--) {
        text += strcspn(text, " ");
        text += *text == ' ';
    }
    return text;
}

static int word_length(const char *text) {
    return (int)strcspn(text, " ");
}

enum result_state {
    RESULT_CURRENT,
    RESULT_DOUBTFUL, /* it stays, and needs trying again */
    RESULT_LAPSED,
};

static bool fact_is_same(const struct profile *profile, const char *record, const char *key) {
    char ours[RECORD_VALUE_SIZE];
    record_value(record, key, ours);
    return profile_find(profile, NULL, "built %s %s", key, ours) != NULL;
}

/* `line` is "result OP CASE CANDIDATE VERDICT ...". */
static enum result_state judge_result(const struct profile *stored, const char *line,
                                      const struct built_candidate *built, const char *record,
                                      const struct host_changes *changes) {
    const char *digest = profile_find(stored, NULL, "sources %s", built->name);
    bool is_on_card = strncmp(from_word(line, 2), "cuda/", strlen("cuda/")) == 0;
    if (host_changes_touch(changes, built, is_on_card) ||
        (digest && strcmp(digest, built->digest) != 0))
        return verdict_named(from_word(line, 4)) == VERDICT_WRONG ? RESULT_DOUBTFUL : RESULT_LAPSED;
    bool is_bound = digest || fact_is_same(stored, record, "sources");
    return is_bound && !profile_skip(next_line(line), "retry") ? RESULT_CURRENT : RESULT_DOUBTFUL;
}

/* Marks, by their places in the record, the candidates that need trying again. */
static void copy_what_holds(struct rewrite *rewrite, const struct profile *stored,
                            const char *record, const struct host_changes *changes,
                            bool *needs_retry) {
    enum result_state state = RESULT_CURRENT; /* of the last result, which its times follow */
    for (const char *line = stored->lines; *line; line = next_line(line)) {
        if (!profile_skip(line, "result")) {
            if (!profile_skip(line, "retry") &&
                (state != RESULT_LAPSED || !profile_skip(line, "time")))
                rewrite_add(rewrite, line);
            continue;
        }
        struct built_candidate built;
        enum verdict verdict = verdict_named(from_word(line, 4));
        if (record_find_candidate(record, from_word(line, 3), &built)) {
            state = judge_result(stored, line, &built, record, changes);
            needs_retry[built.place] |= state != RESULT_CURRENT && verdict >= VERDICT_DECLINED;
        } else {
            /* A later build may have this candidate again. */
            state = verdict == VERDICT_WRONG ? RESULT_DOUBTFUL : RESULT_LAPSED;
        }
        if (state != RESULT_LAPSED)
            rewrite_add(rewrite, line);
        const char *subject = from_word(line, 1);
        const char *name = from_word(line, 3);
        if (state == RESULT_DOUBTFUL)
            fprintf(rewrite->stream, "retry %.*s%c", (int)(name - subject) + word_length(name),
                    subject, '\0');
    }
}

static void describe_retry(char text[RETRY_TEXT_SIZE], const char *record, const bool *needs_retry,
                           const struct host_changes *changes) {
    char names[RETRY_TEXT_SIZE / 2] = "";
    size_t count = 0;
    struct built_candidate built = {0};
    while (record_next_candidate(record, &built))
        if (needs_retry[built.place] && count++ < NAMES_SHOWN)
            snprintf(names + strlen(names), sizeof names - strlen(names), "%s%s",
                     count > 1 ? ", " : "", built.name);
    if (count > NAMES_SHOWN)
        snprintf(names + strlen(names), sizeof names - strlen(names), " and %zu more",
                 count - NAMES_SHOWN);
    *text = '\0';
    if (count)
        snprintf(text, RETRY_TEXT_SIZE,
                 "%s %s trying again, because %.300s. What was found wrong stays out of use", names,
                 count == 1 ? "needs" : "need",
                 changes->parts ? changes->reason
                                : "the bridge's code has changed since the trial");
}

/* Whether the bridge that was tried had the operator, whose place in the table is `index`. */
static bool knew_operator(const struct profile *stored, const char *record, const char *op,
                          size_t index) {
    if (!profile_find(stored, NULL, "sources"))
        return index < FORMAT_1_OPERATORS;
    for (struct built_candidate each = {0}; record_next_candidate(record, &each);)
        if (strcmp(each.op, op) == 0 && profile_find(stored, NULL, "sources %s", each.name))
            return true;
    return false;
}

static void add_text(char text[RETRY_TEXT_SIZE], const char *separator, const char *words) {
    size_t used = strlen(text);
    snprintf(text + used, RETRY_TEXT_SIZE - used, "%s%s", used ? separator : "", words);
}

static void describe_new_operators(char text[RETRY_TEXT_SIZE], const struct profile *stored,
                                   const char *record) {
    size_t index = 0;
    size_t count = 0;
    struct built_candidate last = {0};
    for (struct built_candidate each = {0}; record_next_candidate(record, &each); last = each)
        if (strcmp(each.op, last.op) != 0 && !knew_operator(stored, record, each.op, index++))
            add_text(text, count++ ? ", " : "; ", each.op);
    if (count)
        add_text(text, " ",
                 count == 1 ? "is newer than the trial, and needs trying"
                            : "are newer than the trial, and need trying");
}

static size_t count_candidates_in(const char *record) {
    struct built_candidate built = {0};
    size_t count = 0;
    while (record_next_candidate(record, &built))
        count++;
    return count;
}

bool profile_review(struct profile *reviewed, const struct profile *stored, const char *record,
                    const struct host_changes *changes, char retry[RETRY_TEXT_SIZE]) {
    *reviewed = (struct profile){0};
    struct rewrite rewrite;
    bool *needs_retry = calloc(count_candidates_in(record) + 1, sizeof *needs_retry);
    bool is_made = needs_retry && rewrite_open(&rewrite);
    if (is_made) {
        copy_what_holds(&rewrite, stored, record, changes, needs_retry);
        describe_retry(retry, record, needs_retry, changes);
        describe_new_operators(retry, stored, record);
        is_made = rewrite_close(&rewrite, reviewed);
    }
    free(needs_retry);
    if (!is_made)
        return false;
    bool is_same_build =
        fact_is_same(stored, record, "sources") && fact_is_same(stored, record, "compiled");
    return (is_same_build && !changes->parts) || profile_remake_orders(reviewed, record);
}

bool profile_append(struct profile *profile, const struct profile *other) {
    struct rewrite rewrite;
    if (!rewrite_open(&rewrite))
        return false;
    const char *parts[] = {profile->lines, other->lines};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        for (const char *line = parts[i]; line && *line; line = next_line(line))
            rewrite_add(&rewrite, line);
    return rewrite_close(&rewrite, profile);
}

/* Where profiles were joined, the first result counts, unless any says `wrong`. */
static struct ranked_result read_ranked_result(const struct profile *profile, const char *case_name,
                                               const struct built_candidate *built) {
    struct ranked_result result = {.op = built->op, .name = built->name};
    char subject[3 * RECORD_VALUE_SIZE];
    snprintf(subject, sizeof subject, "%s %s %s", built->op, case_name, built->name);
    const char *line = profile_find(profile, NULL, "result %s", subject);
    if (!line)
        return result;
    result.verdict = profile_find(profile, NULL, "result %s wrong", subject) ? VERDICT_WRONG
                                                                             : verdict_named(line);
    result.input_key = from_word(line, 1);
    for (line = next_line(line); profile_skip(line, "retry") || profile_skip(line, "time");
         line = next_line(line)) {
        size_t shape = strtoul(from_word(line, 4), NULL, 10) - 1;
        if (shape < PROFILE_MAX_SHAPES)
            result.times[shape] = spread_parse(from_word(line, 5));
    }
    for (line = NULL; (line = profile_find(profile, line, "refuses %s", subject)) != NULL;)
        result.refused_sizes++;
    return result;
}

/* Room for every candidate of the build. */
struct order_room {
    struct built_candidate *built;
    struct ranked_result *group;
    const struct ranked_result **order;
};

static void remake_order(struct rewrite *rewrite, const struct profile *profile, const char *record,
                         const char *op, const char *case_name, const struct order_room *room) {
    size_t count = 0;
    for (struct built_candidate each = {0}; record_next_candidate(record, &each);) {
        bool takes_memory = strcmp(each.memory, "any") == 0 ||
                            strncmp(case_name, each.memory, strlen(each.memory)) == 0;
        if (!takes_memory || !record_groups(record, op, each.op))
            continue;
        room->built[count] = each;
        room->group[count] = read_ranked_result(profile, case_name, &room->built[count]);
        count++;
    }
    if (!order_is_settled(room->group, count))
        return;
    size_t length = order_make(room->group, count, op, room->order);
    fprintf(rewrite->stream, "order %s %s", op, case_name);
    for (size_t i = 0; i < length; i++)
        fprintf(rewrite->stream, " %s", room->order[i]->name);
    rewrite_add(rewrite, length ? "" : " -");
}

static void remake_case(struct rewrite *rewrite, const struct profile *profile, const char *record,
                        const char *result, const struct order_room *room) {
    char case_name[32];
    snprintf(case_name, sizeof case_name, "%.*s", word_length(from_word(result, 2)),
             from_word(result, 2));
    struct built_candidate last = {0};
    for (struct built_candidate each = {0}; record_next_candidate(record, &each); last = each)
        if (strcmp(each.op, last.op) != 0)
            remake_order(rewrite, profile, record, each.op, case_name, room);
}

static bool is_first_of_its_case(const struct profile *profile, const char *result) {
    const char *first = profile->lines;
    while (!profile_skip(first, "result") ||
           !words_equal(from_word(first, 2), from_word(result, 2)))
        first = next_line(first);
    return first == result;
}

bool profile_remake_orders(struct profile *profile, const char *record) {
    size_t most = count_candidates_in(record) + 1;
    struct order_room room = {calloc(most, sizeof *room.built), calloc(most, sizeof *room.group),
                              (const struct ranked_result **)calloc(most, sizeof(void *))};
    struct rewrite rewrite;
    bool is_open = room.built && room.group && room.order && rewrite_open(&rewrite);
    for (const char *line = profile->lines; is_open && *line; line = next_line(line)) {
        if (profile_skip(line, "result") && is_first_of_its_case(profile, line))
            remake_case(&rewrite, profile, record, line, &room);
        if (!profile_skip(line, "order"))
            rewrite_add(&rewrite, line);
    }
    free(room.built);
    free(room.group);
    free((void *)room.order);
    return is_open && rewrite_close(&rewrite, profile);
}
