// pybind11 keeps one registry of types for each compiler and C++ library. With torch's tags, an
// extension joins torch's registry whichever compiler builds it.
#include "probe/questions.h"

#include "common/child.h"
#include "common/path.h"
#include "probe/pattern.h"
#include "read/store.h"

enum {
    TAGS_IMPORT_SECONDS = 120,
    TAGS_REGISTRY_MAX_NAME = 200,
};

static const char *const tag_names[] = {"PYBIND11_COMPILER_TYPE", "PYBIND11_STDLIB",
                                        "PYBIND11_BUILD_ABI"};

// Answers with one line: each tag's value, or "-" where torch has no such tag.
static const char tags_script[] =
    "import os, sys\n"
    "sys.path.insert(0, sys.argv[1])\n"
    "import torch\n"
    "values = [getattr(torch._C, '_' + name, None) for name in sys.argv[2:]]\n"
    "os.write(3, ','.join('-' if value is None else value for value in values).encode())\n";

static bool import_tag_values(struct arena *arena, const char *torch, const char *python,
                              struct strings *values) {
    const char *const argv[] = {
        python,       "-B",         "-c",         tags_script, path_folder(arena, torch),
        tag_names[0], tag_names[1], tag_names[2], NULL};
    struct child_result run =
        child_run(arena, &(struct child_request){.argv = argv, .seconds = TAGS_IMPORT_SECONDS});
    *values = strings_split(arena, text_string(&run.reply), ",");
    return values->count == COUNT_OF(tag_names);
}

// The registry's name in libtorch_python holds the tags. A newer pybind11 names the registry alike
// for gcc and clang, and so needs none.
static struct strings read_tag_values(struct arena *arena, const char *torch) {
    static const char start[] = "__pybind11_internals_v";
    static const char name[] = "^__pybind11_internals_v[0-9]+(_gcc|_clang)(_libstdcpp|_libcpp)"
                               "(_cxxabi[0-9]+)__$";
    struct store store = {.arena = arena, .lookups_only = true};
    const struct object *library =
        store_open(&store, path_join(arena, torch, "lib/libtorch_python.so"));
    struct strings values = {0};
    for (size_t done = 0; library && done < library->size && values.count == 0; done++) {
        const char *bytes = (const char *)library->bytes;
        const char *found = memmem(bytes + done, library->size - done, start, strlen(start));
        if (!found)
            break;
        done = (size_t)(found - bytes);
        size_t left = library->size - done;
        size_t length = left < TAGS_REGISTRY_MAX_NAME ? left : TAGS_REGISTRY_MAX_NAME;
        const char *string = arena_copy(arena, found, strnlen(found, length));
        for (size_t i = 0; i < COUNT_OF(tag_names) && pattern_matches(string, name); i++)
            strings_add(arena, &values, pattern_group(arena, string, name, i + 1));
    }
    store_close(&store);
    return values;
}

void answer_pybind11_tags(struct job *job, const char *text) {
    struct arena *arena = job->arena;
    struct strings given = request_split_list(arena, text), values = {0}, tags = {0};
    bool known = given.count > 0;
    if (given.count > 1)
        known = import_tag_values(arena, given.items[0], given.items[1], &values);
    else if (known)
        values = read_tag_values(arena, given.items[0]);
    for (size_t i = 0; known && i < values.count && i < COUNT_OF(tag_names); i++)
        if (pattern_matches(values.items[i], "^[A-Za-z0-9_]*$"))
            strings_add(arena, &tags,
                        arena_printf(arena, "%s=\"%s\"", tag_names[i], values.items[i]));
    question_set(job, "known", known ? "TRUE" : "FALSE");
    question_set_list(job, "tags", &tags);
}
