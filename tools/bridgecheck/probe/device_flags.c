// Which of a project's flags reach its device sources, and in which form.
#include "probe/questions.h"

#include "probe/pattern.h"

#include <ctype.h>

// The items of a CMake list. They go back to CMake, so an escaped semicolon stays as it is.
static struct strings flags_in_list(struct arena *arena, const char *list) {
    struct strings items = {0};
    for (const char *start = list, *at = list;; at++) {
        if (*at && (*at != ';' || (at > list && at[-1] == '\\')))
            continue;
        if (at > start)
            strings_add(arena, &items, arena_copy(arena, start, (size_t)(at - start)));
        if (!*at)
            return items;
        start = at + 1;
    }
}

void answer_host_definitions(struct job *job, const char *text) {
    struct arena *arena = job->arena;
    struct strings given = flags_in_list(arena, text), flags = {0};
    for (size_t i = 0; i < given.count; i++) {
        const char *flag = given.items[i];
        if (string_among(flag, "-D -U -I") && i + 1 < given.count)
            flag = arena_printf(arena, "%s%s", flag, given.items[++i]);
        // These two macros would break device code. They reach the host's code as hardening flags.
        if (pattern_matches(flag, "^-[DUI].") &&
            !pattern_matches(flag, "^-[DU](_FORTIFY_SOURCE|_GLIBCXX_ASSERTIONS)"))
            strings_add(arena, &flags, flag);
    }
    question_set_list(job, "flags", &flags);
}

// nvcc splits the value of -Xcompiler at commas, and hands the pieces to a shell.
static const char *escaped_for_nvcc(struct arena *arena, const char *flag) {
    struct text escaped = {.arena = arena};
    for (; *flag; flag++) {
        bool is_plain = isalnum((unsigned char)*flag) || strchr("-_=./+", *flag);
        text_printf(&escaped, "%s%c", is_plain ? "" : "\\\\", *flag);
    }
    return text_string(&escaped);
}

void answer_host_hardening(struct job *job, const char *text) {
    static const char wanted[] =
        "^(-fstack-protector.*|-fstack-clash-protection|-fcf-protection.*|-mbranch-protection=.*|"
        "-[DU]_FORTIFY_SOURCE.*|-D_GLIBCXX_ASSERTIONS|-fno-omit-frame-pointer|"
        "-f(file|debug|macro)-prefix-map=.*|-g[1-3]?)$";
    struct arena *arena = job->arena;
    struct strings given = flags_in_list(arena, text), flags = {0}, for_nvcc = {0};
    for (size_t i = 0; i < given.count; i++) {
        const char *flag = given.items[i];
        struct strings pieces = strings_words(arena, flag, string_starts(flag, "-Wp,") ? "," : "");
        for (size_t j = 0; j < pieces.count; j++)
            if (pattern_matches(pieces.items[j], wanted))
                strings_add_once(arena, &flags, pieces.items[j]);
    }
    for (size_t i = 0; i < flags.count; i++)
        strings_add(arena, &for_nvcc, escaped_for_nvcc(arena, flags.items[i]));
    question_set_list(job, "flags", &flags);
    question_set_list(job, "flags_for_nvcc", &for_nvcc);
}

void answer_host_warnings(struct job *job, const char *text) {
    struct arena *arena = job->arena;
    struct strings flags = flags_in_list(arena, text);
    long depth = 0; // a generator expression may span several items
    for (size_t i = 0; i < flags.count; i++) {
        const char *flag = flags.items[i];
        if (depth == 0 && pattern_matches(flag, "^-(W[-a-z0-9=+]+|pedantic(-errors)?)$"))
            flags.items[i] = arena_printf(arena, "$<$<NOT:$<COMPILE_LANGUAGE:CUDA>>:%s>", flag);
        for (; *flag; flag++)
            depth += string_starts(flag, "$<") - (*flag == '>' && depth > 0);
    }
    question_set_list(job, "flags", &flags);
}

void answer_device_options(struct job *job, const char *text) {
    struct arena *arena = job->arena;
    struct strings given = flags_in_list(arena, text), flags = {0};
    bool relocatable = false, names_standard = false;
    for (size_t i = 0; i < given.count; i++) {
        const char *flag = given.items[i], *next = i + 1 < given.count ? given.items[i + 1] : NULL;
        bool value_follows =
            string_among(flag, "-rdc --relocatable-device-code") && string_equal(next, "true");
        if (value_follows ||
            string_among(flag, "-dc --device-c -rdc=true --relocatable-device-code=true")) {
            relocatable = true;
            i += value_follows;
            continue;
        }
        names_standard = names_standard || pattern_matches(flag, "^--?std(=|$)");
        strings_add(arena, &flags, flag);
    }
    question_set_list(job, "flags", &flags);
    question_set(job, "relocatable", relocatable ? "TRUE" : "FALSE");
    question_set(job, "names_standard", names_standard ? "TRUE" : "FALSE");
}

void answer_nvcc_library_folders(struct job *job, const char *text) {
    struct arena *arena = job->arena;
    struct strings folders = pattern_groups(arena, text, "\"-L([^\"]+)", 1);
    const char *top = pattern_group(arena, text, "#[$] TOP=(.+)", 1);
    if (top) {
        strings_add(arena, &folders, arena_printf(arena, "%s/lib64", top));
        strings_add(arena, &folders, arena_printf(arena, "%s/lib", top));
    }
    question_set_list(job, "folders", &folders);
}
