// A manylinux wheel may lean only on what its tag promises, whatever else this machine has. The
// promises are those of auditwheel's policies.
#include "judge/checks.h"

#include "common/path.h"

#include <fnmatch.h>

static bool is_promised(const char *name, int manylinux) {
    static const char always[] =
        "libc.so.6 libm.so.6 libdl.so.2 librt.so.1 libpthread.so.0 libutil.so.1 libnsl.so.1 "
        "libanl.so.1 libresolv.so.2 libgcc_s.so.1 libstdc++.so.6 libatomic.so.1 libz.so.1 "
        "libX11.so.6 libXext.so.6 libXrender.so.1 libICE.so.6 libSM.so.6 libGL.so.1 "
        "libglib-2.0.so.0 libgobject-2.0.so.0 libgthread-2.0.so.0";
    return string_among(name, always) || fnmatch("ld@(-linux*|64).so.?", name, FNM_EXTMATCH) == 0 ||
           (manylinux >= 12 && string_equal(name, "libexpat.so.1")) ||
           (manylinux >= 24 && string_equal(name, "libmvec.so.1"));
}

// NULL if the tag sets no ceiling for the family.
static const char *promised_number(struct arena *arena, const struct loaded *file,
                                   const char *family) {
    // A tag between two rows gets the later row. Where machines differ, a row has the higher
    // number.
    static const struct {
        int manylinux;
        const char *glibcxx, *cxxabi, *gcc, *zlib;
    } rows[] = {
        {5, "3.4.8", "1.3.1", "4.2.0", NULL},         {12, "3.4.13", "1.3.3", "4.3.0", "1.2.2.4"},
        {17, "3.4.19", "1.3.7", "4.8.0", "1.2.5.2"},  {24, "3.4.22", "1.3.10", "4.8.0", "1.2.5.2"},
        {28, "3.4.24", "1.3.11", "7.0.0", "1.2.9"},   {31, "3.4.28", "1.3.12", "7.0.0", "1.2.9"},
        {34, "3.4.29", "1.3.13", "11.0", "1.2.9"},    {38, "3.4.30", "1.3.13", "12.0.0", "1.2.12"},
        {41, "3.4.33", "1.3.15", "14.0.0", "1.2.12"},
    };
    int manylinux = file->member->manylinux;
    if (string_equal(family, "GLIBC")) // CentOS 7 for aarch64 has some symbols of 2.18
        return arena_printf(
            arena, "2.%d",
            manylinux + (manylinux == 17 && file->library.object->machine.number == EM_AARCH64));
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (manylinux <= rows[i].manylinux)
            return string_equal(family, "GLIBCXX")  ? rows[i].glibcxx
                   : string_equal(family, "CXXABI") ? rows[i].cxxabi
                   : string_equal(family, "GCC")    ? rows[i].gcc
                   : string_equal(family, "ZLIB")   ? rows[i].zlib
                                                    : NULL;
    return NULL;
}

// Another wheel's library lies in a site folder, or is opened by `import torch`.
static bool comes_with_a_wheel(const struct closure *closure, const struct loaded *library) {
    if (library->member ||
        (library->stage->kind == STAGE_TORCH && torch_ships(library->library.path)))
        return true;
    return strstr(path_normal(closure->search.arena, library->library.path), "-packages/");
}

static void check_promised_library(struct report *report, const struct closure *closure,
                                   const struct need *need) {
    struct arena *arena = closure->search.arena;
    int manylinux = need->by->member->manylinux;
    if (!need->found || is_promised(need->name, manylinux) ||
        comes_with_a_wheel(closure, need->found) || system_provides(closure->system, need->name))
        return;
    report_add(report, &(struct finding){
                           .code = "missing-library",
                           .cause = "manylinux",
                           .file = need->by->library.path,
                           .subject = need->name,
                           .message = arena_printf(
                               arena, "%s is here as %s, but manylinux_2_%d does not promise it",
                               need->name, need->found->library.path, manylinux),
                           .hint = "bundle it with `auditwheel repair`, or pass --provided if its "
                                   "users must install it"});
}

static void check_promised_version(struct report *report, const struct closure *closure,
                                   const struct loaded *file, const struct floor *floor) {
    struct arena *arena = closure->search.arena;
    int manylinux = file->member->manylinux;
    const char *family = floor->release.family;
    const char *highest = family ? promised_number(arena, file, family) : NULL;
    const struct loaded *library = closure_find(closure, floor->library);
    bool above = highest ? release_is_above(arena, floor->release.number, highest)
                         : !family && string_starts(floor->version, "GLIBC_");
    if (!above || (library && library->member))
        return;
    report_add(
        report,
        &(struct finding){.code = "version-ceiling",
                          .cause = "manylinux",
                          .file = floor->file,
                          .subject = floor->version,
                          .message = arena_printf(
                              arena, "it needs %s of %s, which manylinux_2_%d does not promise",
                              floor->version, floor->library, manylinux),
                          .hint = "build it in that manylinux image, or give the wheel a later tag",
                          .symbols = floor->symbols});
}

void check_manylinux(struct report *report, const struct closure *closure) {
    for (size_t i = 0; i < closure->objects.count; i++) {
        const struct loaded *file = closure->objects.items[i];
        if (!file->member || !file->member->manylinux)
            continue;
        for (size_t n = 0; n < file->needs.count; n++)
            check_promised_library(report, closure, &file->needs.items[n]);
        struct floors floors = floors_of(closure->search.arena, file->library);
        for (size_t n = 0; n < floors.count; n++)
            check_promised_version(report, closure, file, &floors.items[n]);
    }
}
