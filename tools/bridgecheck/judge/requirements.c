#include "judge/requirements.h"

#include "common/path.h"
#include "names/demangle.h"
#include "read/fatbin.h"
#include "read/symbol.h"
#include "resolve/python.h"

#include <stdlib.h>

const char *requirements_gcc(struct release release) {
    static const char *const firsts[][2] = {
        {"3.4.19", "4.8.3"}, {"3.4.20", "4.9"},  {"3.4.21", "5.1"},  {"3.4.22", "6.1"},
        {"3.4.23", "7.1"},   {"3.4.24", "7.2"},  {"3.4.25", "8.1"},  {"3.4.26", "9.1"},
        {"3.4.27", "9.2"},   {"3.4.28", "9.3"},  {"3.4.29", "11.1"}, {"3.4.30", "12.1"},
        {"3.4.31", "13.1"},  {"3.4.32", "13.2"}, {"3.4.33", "14.1"}, {"3.4.34", "15.1"}};
    for (size_t i = 0; string_equal(release.family, "GLIBCXX") && i < COUNT_OF(firsts); i++)
        if (string_equal(release.number, firsts[i][0]))
            return firsts[i][1];
    return NULL;
}

static void raise_floor(struct arena *arena, struct floors *highest, struct floor floor) {
    for (size_t i = 0; i < highest->count; i++) {
        struct floor *known = &highest->items[i];
        if (!string_equal(known->release.family, floor.release.family))
            continue;
        int order = strverscmp(floor.release.number, known->release.number);
        if (order > 0)
            *known = floor;
        for (size_t s = 0; order == 0 && s < floor.symbols.count; s++)
            strings_add_once(arena, &known->symbols, floor.symbols.items[s]);
        return;
    }
    LIST_PUSH(arena, highest, floor);
}

static void require_libraries(struct arena *arena, struct requirements *all, struct library file,
                              const struct map *supplied) {
    const struct strings *needed = &file.object->needed;
    for (size_t i = 0; i < needed->count; i++)
        if (*needed->items[i] == '/' || !map_get(supplied, path_name(needed->items[i])))
            strings_add_once(arena, &all->libraries, needed->items[i]);
    struct floors floors = floors_of(arena, file);
    for (size_t i = 0; i < floors.count; i++) {
        if (map_get(supplied, floors.items[i].library))
            continue;
        if (floors.items[i].release.family)
            raise_floor(arena, &all->floors, floors.items[i]);
        else
            strings_add_once(arena, &all->other_versions, floors.items[i].version);
    }
}

// "Ss" is the old std::string, but may also be part of an identifier.
static const char *string_abi_of_import(struct arena *arena, const char *name) {
    if (!demangle_applies(name))
        return NULL;
    if (strstr(name, "St7__cxx11") || strstr(name, "B5cxx11"))
        return "cxx11";
    const char *readable = strstr(name, "Ss") ? demangle(arena, name) : "";
    return strstr(readable, "std::string") || strstr(readable, "std::basic_string<") ? "pre-cxx11"
                                                                                     : NULL;
}

static const char *python_of_file(struct arena *arena, struct library file, bool uses_python) {
    int minor = python_tagged_minor(file.path);
    if (minor)
        return arena_printf(arena, "3.%d%s", minor,
                            python_tagged_free_threaded(file.path) ? "t" : "");
    if (strstr(path_name(file.path), ".abi3"))
        return "abi3";
    return uses_python && !object_needs(file.object, "libpython") ? "any" : NULL;
}

static void require_runtimes(struct arena *arena, struct requirements *all, struct library file) {
    bool uses_python = false;
    for (uint32_t s = 1; s < file.object->imports_end; s++) {
        if (!symbol_is_import(file.object, s))
            continue;
        const char *name = symbol_name(file.object, s), *abi = string_abi_of_import(arena, name);
        uses_python |= python_is_interpreter_symbol(name);
        if (abi)
            all->string_abi = all->string_abi && !string_equal(all->string_abi, abi) ? "both" : abi;
    }
    const char *python = python_of_file(arena, file, uses_python);
    if (python)
        strings_add_once(arena, &all->pythons, python);
}

static int compare_families(const void *left, const void *right) {
    const struct floor *a = left, *b = right;
    return strcmp(a->release.family, b->release.family);
}

struct requirements requirements_of(struct arena *arena, const struct libraries *files) {
    struct requirements all = {0};
    struct map supplied = {0};
    for (size_t i = 0; i < files->count; i++) {
        const struct library *file = &files->items[i];
        map_add(arena, &supplied, path_name(file->path), file);
        if (file->object->soname)
            map_add(arena, &supplied, file->object->soname, file);
    }
    for (size_t i = 0; i < files->count; i++) {
        struct library file = files->items[i];
        require_libraries(arena, &all, file, &supplied);
        require_runtimes(arena, &all, file);
        strings_add_once(arena, &all.machines, machine_describe(arena, file.object->machine));
        struct strings architectures = fatbin_read(arena, file.object).architectures;
        for (size_t a = 0; a < architectures.count; a++)
            strings_add_once(arena, &all.architectures, architectures.items[a]);
        if (file.object->x86_level > all.x86_level)
            all.x86_level = file.object->x86_level;
    }
    // An untagged helper library says nothing more than the modules beside it.
    struct strings tagged = {0};
    for (size_t i = 0; i < all.pythons.count; i++)
        if (!string_equal(all.pythons.items[i], "any"))
            strings_add(arena, &tagged, all.pythons.items[i]);
    all.pythons = tagged.count ? tagged : all.pythons;
    strings_sort(&all.libraries);
    if (all.floors.count)
        qsort(all.floors.items, all.floors.count, sizeof *all.floors.items, compare_families);
    return all;
}
