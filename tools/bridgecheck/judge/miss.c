#include "judge/miss.h"

const char *miss_explanation(struct arena *arena, const struct near_miss *miss) {
    return miss->offered ? arena_printf(arena, "%s: %s", miss->reason, miss->offered)
                         : miss->reason;
}

struct finding miss_finding(struct arena *arena, const struct entry *wanted, const char *verdict,
                            const struct near_miss *miss) {
    const char *readable = near_miss_wanted(arena, wanted);
    return (struct finding){
        .cause = miss->cause,
        .subject = wanted->text,
        .message =
            arena_printf(arena, "%s %s; %s", readable, verdict, miss_explanation(arena, miss)),
        .hint = miss->fix,
        .library = miss->library,
        .wanted = readable,
        .offered = miss->offered,
        .reason = miss->reason,
    };
}

struct near_miss miss_explain_export(struct arena *arena, const struct entry *wanted,
                                     const struct libraries *libraries, bool suggest) {
    struct near_miss near = near_miss_find(arena, wanted, libraries);
    // Among many libraries, that one of them imports the name says less than a near miss does.
    bool imports_count = libraries->count == 1 || string_equal(near.cause, "absent");
    struct near_miss exact = near_miss_unexported(arena, wanted, libraries, imports_count);
    if (exact.cause)
        return exact;
    if (suggest)
        near_miss_suggest(arena, wanted, libraries, &near);
    return near;
}
