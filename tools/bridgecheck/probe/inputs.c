#include "probe/inputs.h"

#include "common/file.h"
#include "common/path.h"
#include "probe/inspector.h"
#include "probe/link_files.h"
#include "probe/pattern.h"
#include "probe/tool.h"

#include <stdlib.h>

// Adds the words with -Wl lists and response files opened, and notes each response file.
static void open_words(struct arena *arena, const struct strings *given, struct strings *words,
                       struct strings *responses) {
    for (size_t i = 0; i < given->count; i++) {
        const char *word = given->items[i];
        struct strings inner = {0};
        if (string_starts(word, "-Wl,")) {
            inner = strings_words(arena, word + strlen("-Wl,"), ",");
        } else if (string_starts(word, "@/") && !strings_contain(responses, word + 1)) {
            strings_add(arena, responses, word + 1);
            const char *text = file_read(arena, word + 1, NULL);
            inner =
                pattern_groups(arena, text ? text : "", "([^[:space:]\"']|\"[^\"]*\"|'[^']*')+", 0);
            for (size_t w = 0; w < inner.count; w++)
                inner.items[w] = pattern_replace(arena, inner.items[w], "[\"']", "");
        } else if (!string_equal(word, "-Xlinker")) {
            strings_add(arena, words, word);
        }
        open_words(arena, &inner, words, responses);
    }
}

struct strings inputs_of_link(const struct job *job, const struct strings *command) {
    struct arena *arena = job->arena;
    struct strings words = {0}, files = {0}, items = {0};
    open_words(arena, command, &words, &files);
    // A path counts by its name, since a flag such as -Map names a file that each link writes.
    for (size_t i = 0; i < words.count; i++)
        if (string_equal(words.items[i], "-l") && i + 1 < words.count)
            strings_add(arena, &items, arena_printf(arena, "-l%s", words.items[++i]));
        else if (pattern_matches(words.items[i], "^-l|^/.*\\.(a|o|lds?|so[.0-9]*)$"))
            strings_add(arena, &items, words.items[i]);
    struct strings folders = link_search_path(&job->request, &words);
    struct link_files found = link_resolve(&job->request, &items, &folders);
    strings_add_all(arena, &files, &found.scripts);
    strings_add_all(arena, &files, &found.libraries);
    return files;
}

void inputs_add_members(struct job *job, struct strings *files) {
    for (size_t i = 0, given = files->count; i < given; i++) {
        if (!link_file_is_thin(files->items[i]))
            continue;
        const char *words[] = {"ar", "t", files->items[i]};
        struct tool_run run = tool_run(job, &STRINGS_OF(words), NULL);
        struct strings members = pattern_groups(job->arena, run.log, "^/.+", 0);
        job->disturbed |= !run.ok;
        strings_add_all(job->arena, files, &members);
    }
}

void inputs_add_closure(struct arena *arena, struct strings *files, const struct closure *closure,
                        const struct strings *folders) {
    const char *variable = getenv("LD_LIBRARY_PATH");
    struct strings places = strings_words(arena, variable ? variable : "", ":");
    strings_add_all(arena, &places, folders);
    struct needs needs = closure_needs(closure);
    for (size_t i = 0; i < needs.count; i++) {
        const char *path = needs.items[i]->sighting.library.path;
        strings_add_once(arena, files, path ? path : "/etc/ld.so.cache");
        for (size_t p = 0; !path && p < places.count; p++)
            strings_add_once(arena, files, path_join(arena, places.items[p], needs.items[i]->name));
    }
}

void inputs_add_needed(struct job *job, struct strings *files, const struct strings *command) {
    struct arena *arena = job->arena;
    struct strings words = {0}, responses = {0};
    open_words(arena, command, &words, &responses);
    struct load_question question = {.sysroot = request_value(&job->request, "compiler-sysroot")};
    for (size_t i = 0; i < words.count; i++) {
        const char *path = pattern_group(arena, words.items[i], "^--?rpath(-link)?(=(.*))?$", 3);
        if (path && !*path && i + 1 < words.count)
            path = words.items[++i];
        struct strings listed = strings_words(arena, path ? path : "", ":");
        for (size_t f = 0; f < listed.count; f++)
            if (path_is_folder(listed.items[f]))
                strings_add_once(arena, &question.folders, listed.items[f]);
    }
    for (size_t i = 0, given = files->count; i < given; i++) {
        question.library = files->items[i];
        const struct closure *closure = NULL;
        if (pattern_matches(question.library, "\\.so[.0-9]*$") &&
            link_file_kind(question.library) == LINK_FILE_ELF)
            job->inspector->verify(&question, &closure);
        if (closure)
            inputs_add_closure(arena, files, closure, &question.folders);
    }
}

struct strings inputs_header_folders(struct arena *arena, const struct strings *command) {
    static const char *const variables[] = {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"};
    struct strings words = {0}, responses = {0}, folders = {0};
    open_words(arena, command, &words, &responses);
    for (size_t i = 0; i < words.count; i++) {
        const char *folder = pattern_group(arena, words.items[i], "^-(I|isystem|iquote)(.*)", 2);
        if (folder && !*folder && i + 1 < words.count)
            folder = words.items[++i];
        if (folder && *folder == '/')
            strings_add_once(arena, &folders, folder);
    }
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *value = getenv(variables[i]);
        struct strings listed = strings_words(arena, value ? value : "", ":");
        strings_add_all(arena, &folders, &listed);
    }
    strings_add_once(arena, &folders, "/usr/local/include");
    return folders;
}

bool inputs_hide_headers(const struct strings *command) {
    for (size_t i = 0; i < command->count; i++)
        if (pattern_matches(command->items[i], "^(-Wp,)?-MM?D(,|$)"))
            return true;
    return false;
}
