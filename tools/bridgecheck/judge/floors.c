#include "judge/floors.h"

#include "read/symbol.h"

#include <ctype.h>
#include <fnmatch.h>

static const char packed_relocations_version[] = "GLIBC_ABI_DT_RELR";

struct release release_of(struct arena *arena, const char *version) {
    if (string_equal(version, packed_relocations_version))
        return (struct release){"GLIBC", "2.36"};
    for (const char *at = version; *at && (at = strchr(at + 1, '_'));)
        if (isdigit(at[1] & 0xff) && !at[strspn(at, "0123456789._")])
            return (struct release){arena_copy(arena, version, (size_t)(at - version)), at + 1};
    return (struct release){0};
}

bool release_is_above(struct arena *arena, const char *number, const char *other) {
    return strverscmp(string_replace(arena, number, "_", "."),
                      string_replace(arena, other, "_", ".")) > 0;
}

// A glob of the numbers that glibc or gcc gives to a family; NULL for the families of others.
static const char *toolchain_numbers(const char *family) {
    static const char *const shapes[][2] = {{"GLIBC", "2.[0-9]?([0-9])?(.+([0-9]))"},
                                            {"GLIBCXX", "3.4?(.+([0-9]))"},
                                            {"CXXABI", "1.3?(.+([0-9]))"},
                                            {"GCC", "+([0-9])+(.+([0-9]))"},
                                            {"GOMP", "[1-9]+(.+([0-9]))"},
                                            {"OMP", "[1-9]+(.+([0-9]))"}};
    for (size_t i = 0; i < COUNT_OF(shapes); i++)
        if (strcasecmp(family, shapes[i][0]) == 0)
            return shapes[i][1];
    return NULL;
}

bool release_is_well_formed(struct release release) {
    if (!release.family || strpbrk(release.family, " ,"))
        return false;
    const char *shape = toolchain_numbers(release.family);
    return !shape || fnmatch(shape, release.number, FNM_EXTMATCH) == 0;
}

struct floors floors_of(struct arena *arena, struct library file) {
    const struct object *object = file.object;
    struct strings *users = ARENA_NEW(arena, struct strings, object->version_count);
    for (uint32_t s = 1; s < object->symbol_count; s++) {
        const struct version *version = symbol_version(object, s);
        if (version && version->file)
            strings_add(arena, &users[version - object->versions], symbol_name(object, s));
    }
    struct floors floors = {0};
    bool unmarked = object->has_packed_relocations;
    for (size_t v = 0; v < object->version_count; v++) {
        const struct version *version = &object->versions[v];
        if (!version->file || version->weak)
            continue;
        unmarked &= !string_equal(version->name, packed_relocations_version);
        strings_sort(&users[v]);
        LIST_PUSH(arena, &floors,
                  (struct floor){file.path, version->file, version->name,
                                 release_of(arena, version->name), users[v]});
    }
    if (unmarked)
        LIST_PUSH(arena, &floors,
                  (struct floor){file.path,
                                 "libc.so.6",
                                 packed_relocations_version,
                                 release_of(arena, packed_relocations_version),
                                 {0}});
    return floors;
}

static void report_floor(struct report *report, struct arena *arena, const struct floor *floor,
                         struct release ceiling) {
    report_add(
        report,
        &(struct finding){
            .code = "version-ceiling",
            .cause = "above",
            .file = floor->file,
            .subject = floor->version,
            .message = arena_printf(
                arena, "it needs %s of %s, which %s %s_%s", floor->version, floor->library,
                floor->release.family ? "is above" : "has no number, and may be missing from",
                ceiling.family, ceiling.number),
            .hint = arena_printf(arena,
                                 "build it on a system, or against a sysroot, with %s_%s or older",
                                 ceiling.family, ceiling.number),
            .symbols = floor->symbols,
        });
}

void floors_check(struct report *report, struct library file, const struct ceilings *ceilings) {
    struct arena arena = {0};
    struct floors floors = ceilings->count ? floors_of(&arena, file) : (struct floors){0};
    for (size_t i = 0; i < floors.count; i++) {
        struct release needed = floors.items[i].release;
        if (!needed.family && string_starts(floors.items[i].version, "GLIBC_"))
            needed.family = "GLIBC";
        for (size_t c = 0; needed.family && c < ceilings->count; c++) {
            struct ceiling *ceiling = &ceilings->items[c];
            if (strcasecmp(needed.family, ceiling->release.family) != 0)
                continue;
            ceiling->applied = true;
            if (!needed.number || release_is_above(&arena, needed.number, ceiling->release.number))
                report_floor(report, &arena, &floors.items[i], ceiling->release);
        }
    }
    arena_release(&arena);
}

void floors_check_unapplied(struct report *report, const struct ceilings *ceilings) {
    for (size_t i = 0; i < ceilings->count; i++) {
        const char *family = ceilings->items[i].release.family;
        if (!ceilings->items[i].applied && !toolchain_numbers(family))
            report_add(report,
                       &(struct finding){
                           .code = "skipped",
                           .cause = "ceiling",
                           .subject = family,
                           .message = arena_printf(
                               report->arena,
                               "no file needs any version of %s, so --max-version checked nothing",
                               family),
                           .hint = "see `bridgecheck requires` for the names of the versions",
                       });
    }
}
