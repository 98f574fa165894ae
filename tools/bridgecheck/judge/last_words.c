#include "judge/last_words.h"

#include "common/child.h"

#include <fnmatch.h>

enum {
    LONGEST_QUOTE = 600
};

static bool line_matches(const char *glob, const char *line) {
    return fnmatch(glob, line, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

static bool is_stack_frame(const char *line) {
    return line_matches("@(frame #*|#[0-9]*|Exception raised from *|@ *0x*|File \"*|*\\[0x*\\]|"
                        "*stack trace*|*backtrace:|*most recent call*)",
                        line);
}

static struct strings message_lines(struct arena *arena, const char *text, const char *separator) {
    struct strings lines = strings_split(arena, text, separator), kept = {0};
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = string_trim(
            arena, arena_copy(arena, lines.items[i], strnlen(lines.items[i], LONGEST_QUOTE)));
        if (*line && !is_stack_frame(line))
            strings_add(arena, &kept, line);
    }
    return kept;
}

const char *last_words_of_crash(struct arena *arena, const struct text *errors) {
    // The most telling first. Of each kind the first line is taken, as later ones follow from it.
    static const char *const announcements[] = {
        "@(terminate called*|libc++abi: terminating*|terminating with uncaught*)",
        ("*@(ERROR: *Sanitizer|ASan runtime|Inconsistency detected|Relink `|symbol lookup error|"
         "OMP: Error|LLVM ERROR|Check failed|Assertion *failed|panicked at)*"),
        "*fatal*",
    };
    struct strings lines = message_lines(arena, text_string(errors), "\n");
    for (size_t kind = 0; kind < COUNT_OF(announcements); kind++) {
        for (size_t i = 0; i < lines.count; i++) {
            if (!line_matches(announcements[kind], lines.items[i]))
                continue;
            const char *next = i + 1 < lines.count ? lines.items[i + 1] : "";
            bool goes_on = string_starts(next, "what():") || string_ends(lines.items[i], ":");
            return goes_on ? arena_printf(arena, "%s %s", lines.items[i], next) : lines.items[i];
        }
    }
    return lines.count ? lines.items[lines.count - 1] : child_last_line(arena, errors);
}

const char *last_words_of_exception(struct arena *arena, const char *text) {
    struct strings lines = message_lines(arena, text, "\t");
    return strings_join(arena, &lines, " ");
}
