#include "resolve/python.h"

#include "common/child.h"
#include "common/path.h"
#include "read/symbol.h"
#include "resolve/site.h"

#include <ctype.h>
#include <stdlib.h>

enum {
    START_SECONDS = 20
};

static int minor_after(const char *text, const char *lead) {
    const char *at = strstr(text, lead);
    return at && isdigit((unsigned char)at[strlen(lead)]) ? (int)strtol(at + strlen(lead), NULL, 10)
                                                          : 0;
}

// Python is built into its program, or is a library that the program needs.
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
    const char *path = strchr(name, '/') ? name : path_of_program(arena, name);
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

static bool survey_torch(struct system *system, const char *package, struct torch_files *torch) {
    struct store *store = system->store;
    struct arena *arena = store->arena;
    int minor = system->python ? system->python->minor : 0;
    struct strings names = store_list(store, package);
    *torch = (struct torch_files){.package = package};
    for (size_t i = 0; i < names.count && !torch->locals.count; i++) {
        int tagged = python_tagged_minor(names.items[i]);
        if (string_starts(names.items[i], "_C.") && string_ends(names.items[i], ".so") &&
            (!minor || !tagged || tagged == minor))
            strings_add(arena, &torch->locals, path_join(arena, package, names.items[i]));
    }
    const char *global = path_join(arena, package, "lib/libtorch_global_deps.so");
    if (store_open(store, global))
        torch->global_dependencies = global;
    return torch->locals.count > 0;
}

bool python_find_torch(struct system *system, struct library module, struct torch_files *torch) {
    struct strings folders = site_folders(system, module.path);
    for (size_t i = 0; i < folders.count; i++) {
        const char *package = path_join(system->store->arena, folders.items[i], "torch");
        if (!survey_torch(system, package, torch))
            continue;
        // Torch's own files are not opened after it.
        const char *real = store_real_path(system->store, torch->locals.items[0]);
        return !string_equal(real, store_real_path(system->store, module.path));
    }
    return false;
}

bool python_is_torch_library(const char *needed) {
    const char *name = path_name(needed);
    return string_starts(name, "libc10") || string_starts(name, "libtorch.") ||
           string_starts(name, "libtorch_");
}

bool python_is_interpreter_symbol(const char *name) {
    name += *name == '_';
    return string_starts(name, "PY_") ||
           (string_starts(name, "Py") && (name[2] == '_' || isupper((unsigned char)name[2])) &&
            !string_starts(name, "PyInit_"));
}

const char *python_module_name(struct arena *arena, const char *path) {
    const char *file = path_name(path);
    if (!string_ends(file, ".so"))
        return NULL;
    const char *name = arena_copy(arena, file, strcspn(file, "."));
    if (string_equal(name, "__init__"))
        return path_name(path_folder(arena, path_normal(arena, path)));
    return name;
}

int python_tagged_minor(const char *path) {
    return minor_after(path_name(path), ".cpython-3");
}

struct strings python_init_functions(struct arena *arena, const struct object *object) {
    struct strings names = {0};
    for (uint32_t s = 1; s < object->symbol_count; s++) {
        const char *name = symbol_name(object, s);
        if (*name == 'P' && (string_starts(name, "PyInit_") || string_starts(name, "PyInitU_")) &&
            symbol_is_export(object, s))
            strings_add(arena, &names, name);
    }
    return names;
}

static bool exports_init(struct arena *arena, const struct object *object, const char *module) {
    return symbol_find(object, arena_printf(arena, "PyInit_%s", module), NULL);
}

bool python_is_module(struct library library) {
    struct arena scratch = {0};
    const char *name = python_module_name(&scratch, library.path);
    bool is_module = false;
    // Ordinary libraries embed modules too. "libx.so" with PyInit_x is a module with a wrong name.
    if (name && string_starts(name, "lib") && !python_tagged_minor(library.path))
        is_module = exports_init(&scratch, library.object, name) ||
                    exports_init(&scratch, library.object, name + 3);
    else if (name && !library.object->is_program)
        is_module = exports_init(&scratch, library.object, name) ||
                    python_init_functions(&scratch, library.object).count;
    arena_release(&scratch);
    return is_module;
}
