#include "resolve/extension.h"

#include "common/path.h"
#include "read/section.h"
#include "read/symbol.h"
#include "resolve/python.h"

static const char *file_stem(struct arena *arena, const char *path) {
    return arena_copy(arena, path_name(path), strcspn(path_name(path), "."));
}

const char *extension_name(struct arena *arena, const char *path) {
    const char *stem = file_stem(arena, path);
    if (string_equal(stem, "__init__"))
        return path_name(path_folder(arena, path_normal(arena, path)));
    return stem;
}

// A name that is not ASCII gets a U and Punycode.
static bool is_init_function(const char *name) {
    return *name == 'P' &&
           (string_starts(name, "PyInit_") || string_starts(name, "PyInitU_") ||
            string_starts(name, "PyModExport_") || string_starts(name, "PyModExportU_"));
}

struct strings extension_init_functions(struct arena *arena, const struct object *object) {
    struct strings names = {0};
    for (uint32_t s = 1; s < object->symbol_count; s++)
        if (is_init_function(symbol_name(object, s)) && symbol_is_export(object, s))
            strings_add(arena, &names, symbol_name(object, s));
    return names;
}

static const char *mangled_function(struct arena *arena, const char *name) {
    return arena_printf(arena, "_Z%zu%sv", strlen(name), name);
}

static bool exports_init(struct arena *arena, const struct object *object, const char *module) {
    const char *init = arena_printf(arena, "PyInit_%s", module);
    return symbol_find(object, init, NULL) ||
           symbol_find(object, mangled_function(arena, init), NULL) ||
           symbol_find(object, arena_printf(arena, "PyModExport_%s", module), NULL);
}

static bool hides_init(struct arena *arena, const struct object *object, const char *module) {
    const char *init = arena_printf(arena, "PyInit_%s", module);
    struct strings locals = section_local_names(arena, object);
    if (locals.count)
        return strings_contain(&locals, init) ||
               strings_contain(&locals, mangled_function(arena, init));
    // In a stripped file, all that is left is that it makes a module and embeds no interpreter.
    return !string_starts(module, "lib") &&
           (symbol_find_import(object, "PyModule_Create2") ||
            symbol_find_import(object, "PyModuleDef_Init")) &&
           !symbol_find_import(object, "Py_Initialize") &&
           !symbol_find_import(object, "PyImport_AppendInittab") &&
           !object_needs(object, "libpython");
}

bool extension_is_meant(struct library library) {
    const struct object *object = library.object;
    if (!string_ends(library.path, ".so") || object->is_program)
        return false;
    struct arena scratch = {0};
    const char *name = extension_name(&scratch, library.path);
    bool meant = exports_init(&scratch, object, name);
    // Ordinary libraries embed modules too. "libx.so" with PyInit_x is a module with a wrong name.
    if (string_starts(name, "lib") && !python_tagged_minor(library.path))
        meant = meant || exports_init(&scratch, object, name + strlen("lib"));
    else
        meant = meant || extension_init_functions(&scratch, object).count ||
                hides_init(&scratch, object, name);
    arena_release(&scratch);
    return meant;
}

bool extension_has_init(const struct closure *closure, const char *prefix) {
    struct arena *arena = closure->search.arena;
    const char *module = extension_name(arena, closure->target->library.path);
    const char *name = arena_printf(arena, "%s%s", prefix, string_replace(arena, module, "-", "_"));
    const struct scope *below = &closure_target_stage(closure)->own;
    for (size_t i = 0; i < below->count; i++)
        if (symbol_find(below->items[i]->library.object, name, NULL))
            return true;
    return false;
}

bool extension_is_target(const struct closure *closure) {
    struct library file = closure->target->library;
    if (!string_ends(file.path, ".so") || file.object->is_program)
        return false;
    if (extension_is_meant(file) || extension_has_init(closure, "PyInit_") ||
        extension_has_init(closure, "PyModExport_"))
        return true;
    bool tagged = python_tagged_minor(file.path) || strstr(path_name(file.path), ".abi3");
    return tagged && !closure_needs_torch(closure);
}

static const char *first_file(const struct search *search, const char *stem,
                              const struct strings *suffixes) {
    for (size_t i = 0; i < suffixes->count; i++) {
        const char *path = arena_printf(search->arena, "%s%s", stem, suffixes->items[i]);
        if (store_real_path(search->store, path) && !store_is_folder(search->store, path))
            return path;
    }
    return NULL;
}

const char *extension_finder_choice(const struct search *search, const char *path,
                                    const struct strings *suffixes) {
    static const char *sources[] = {".py", ".pyc"};
    struct arena *arena = search->arena;
    const char *stem = path_join(arena, path_folder(arena, path), file_stem(arena, path));
    const char *package = path_join(arena, stem, "__init__"), *choice = NULL;
    if (store_is_folder(search->store, stem) && !(choice = first_file(search, package, suffixes)))
        choice = first_file(search, package, &(struct strings){sources, COUNT_OF(sources), 0});
    return choice ? choice : first_file(search, stem, suffixes);
}
