#include "resolve/python.h"

#include "common/path.h"
#include "read/symbol.h"
#include "resolve/site.h"

#include <ctype.h>
#include <stdlib.h>

static int minor_after(const char *text, const char *lead) {
    const char *at = strstr(text, lead);
    return at && isdigit((unsigned char)at[strlen(lead)]) ? (int)strtol(at + strlen(lead), NULL, 10)
                                                          : 0;
}

// Python is built into its program, or is a library that the program needs.
static bool inspect_program(struct system *system, struct interpreter *python) {
    const struct object *object = python->program.object;
    const char *real = store_real_path(system->store, python->path);
    bool is_python = symbol_find(object, "Py_Initialize", NULL);
    python->minor = real ? minor_after(path_name(real), "python3.") : 0;
    for (size_t i = 0; i < object->needed.count; i++) {
        int minor = minor_after(object->needed.items[i], "libpython3.");
        python->minor = minor ? minor : python->minor;
        is_python |= strstr(object->needed.items[i], "libpython") != NULL;
    }
    if (!python->minor)
        python->minor = site_environment_minor(system->store, python->path);
    return is_python;
}

const struct interpreter *python_open(struct system *system, const char *name, const char **error) {
    struct arena *arena = system->store->arena;
    const char *path = strchr(name, '/') ? name : path_of_program(arena, name);
    struct object *object = path ? store_open(system->store, path) : NULL;
    if (!object) {
        *error = "there is no such program";
        return NULL;
    }
    struct interpreter *python = ARENA_NEW(arena, struct interpreter, 1);
    python->path = path_absolute(arena, path);
    if (object->defect.cause && string_starts(object->defect.detail, "is a script"))
        return python;
    python->program = (struct library){python->path, object};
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
