#include "resolve/python.h"

#include "common/child.h"
#include "common/path.h"
#include "read/skeleton.h"
#include "read/symbol.h"
#include "resolve/closure.h"
#include "resolve/site.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>

enum {
    START_SECONDS = 20
};

static int minor_after(const char *text, const char *lead) {
    const char *at = strstr(text, lead);
    return at && isdigit((unsigned char)at[strlen(lead)]) ? (int)strtol(at + strlen(lead), NULL, 10)
                                                          : 0;
}

// The interpreter's table of suffixes is not exported, but its strings are in the file.
static void add_suffixes(struct arena *arena, const struct object *runtime, const char *lead,
                         struct strings *suffixes) {
    const char *at = (const char *)runtime->bytes, *end = at + runtime->size;
    for (; (at = memmem(at, (size_t)(end - at), lead, strlen(lead))); at++) {
        const char *suffix = arena_copy(arena, at, strnlen(at, (size_t)(end - at)));
        if (string_ends(suffix, ".so") && !strpbrk(suffix, " %*\n"))
            strings_add_once(arena, suffixes, suffix);
    }
}

// Python is built into its program, or is a library that the program needs.
static void inspect_runtime(struct system *system, struct interpreter *python) {
    struct arena *arena = system->store->arena;
    const struct scope *objects = &closure_build(arena, system, python->program)->objects;
    for (size_t i = 0; i < objects->count; i++) {
        const struct object *runtime = objects->items[i]->library.object;
        if (!symbol_find(runtime, "Py_Initialize", NULL))
            continue;
        python->free_threaded = symbol_find(runtime, "_Py_MergeZeroLocalRefcount", NULL);
        add_suffixes(arena, runtime, SKELETON_PYTHON_SUFFIX, &python->suffixes);
        if (!python->suffixes.count)
            return;
        python->minor = python_tagged_minor(python->suffixes.items[0]);
        add_suffixes(arena, runtime, SKELETON_ABI3_SUFFIX, &python->suffixes);
        strings_add(arena, &python->suffixes, ".so");
        return;
    }
}

static bool inspect_program(struct system *system, struct interpreter *python) {
    const struct object *object = python->program.object;
    const char *real = store_real_path(system->store, python->program.path);
    bool is_python = symbol_find(object, "Py_Initialize", NULL);
    python->minor = real ? minor_after(path_name(real), "python3.") : 0;
    for (size_t i = 0; i < object->needed.count; i++) {
        int minor = minor_after(object->needed.items[i], "libpython3.");
        python->minor = minor ? minor : python->minor;
        is_python |= strstr(object->needed.items[i], "libpython") != NULL;
    }
    if (!python->minor)
        python->minor = site_environment_minor(system->store, python->program.path);
    if (is_python)
        inspect_runtime(system, python);
    return is_python;
}

// An interpreter that does not answer is left to --load or --import to report.
static void ask_interpreter(struct system *system, struct interpreter *python) {
    struct arena *arena = system->store->arena;
    const char *argv[] = {
        python->path, system->ignore_environment ? "-EsBc" : "-Bc",
        "import os, sys; os.write(3, os.fsencode('\\n'.join([sys.executable] + sys.path)))", NULL};
    struct child_result result =
        child_run(arena, &(struct child_request){.argv = argv, .seconds = START_SECONDS});
    struct strings lines = strings_split(arena, text_string(&result.reply), "\n");
    struct object *program =
        child_succeeded(&result) ? store_open(system->store, lines.items[0]) : NULL;
    if (!program || program->defect.cause)
        return;
    python->program = (struct library){lines.items[0], program};
    for (size_t i = 1; i < lines.count; i++)
        if (*lines.items[i])
            strings_add(arena, &python->search_path, lines.items[i]);
}

const struct interpreter *python_open(struct system *system, const char *name, bool may_run,
                                      const char **error) {
    struct arena *arena = system->store->arena;
    const char *path = strchr(name, '/')         ? name
                       : system->store->snapshot ? system_find_program(system, name)
                                                 : path_of_program(arena, name);
    struct object *object = path ? store_open(system->store, path) : NULL;
    if (!object) {
        *error = "there is no such program";
        return NULL;
    }
    struct interpreter *python = ARENA_NEW(arena, struct interpreter, 1);
    python->path = path_absolute(arena, path);
    python->program = (struct library){python->path, object->is_script ? NULL : object};
    if (may_run && !system->store->sysroot && (object->is_script || !object->defect.cause))
        ask_interpreter(system, python);
    if (!(object = python->program.object))
        return python;
    if (!object->defect.cause && inspect_program(system, python))
        return python;
    *error = arena_printf(
        arena, "it %s", object->defect.cause ? object->defect.detail : "is no Python interpreter");
    return NULL;
}

bool python_is_interpreter_symbol(const char *name) {
    name += *name == '_';
    return string_starts(name, "PY_") ||
           (string_starts(name, "Py") && (name[2] == '_' || isupper((unsigned char)name[2])) &&
            !string_starts(name, "PyInit_") && !string_starts(name, "PyModExport_"));
}

int python_tagged_minor(const char *path) {
    return minor_after(path_name(path), ".cpython-3");
}

bool python_tagged_free_threaded(const char *path) {
    return fnmatch("*.@(cpython-3+([0-9])|abi3)t*", path_name(path), FNM_EXTMATCH) == 0;
}
