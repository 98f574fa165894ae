#include "resolve/platform.h"

#include "common/path.h"
#include "read/ld_cache.h"
#include "read/skeleton.h"
#include "resolve/host_record.h"

#include <stdlib.h>

enum {
    FIRST_WITH_HWCAPS_FOLDER = 33,
    LAST_WITH_LEGACY_HWCAPS = 36
};

static const struct object *find_libc(struct store *store, struct machine machine,
                                      const char *lib) {
    static const char *const prefixes[] = {"", "/usr"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        const char *path = arena_printf(store->arena, "%s/%s/libc.so.6", prefixes[i], lib);
        const struct object *libc = store_open(store, store_rooted(store, path));
        if (libc && !libc->defect.cause && machine_equal(libc->machine, machine))
            return libc;
    }
    return NULL;
}

static int glibc_minor_of(const struct object *libc) {
    static const char banner[] = SKELETON_GLIBC_BANNER;
    const char *at = memmem(libc->bytes, libc->size, banner, sizeof banner - 1);
    char digits[4] = "";
    if (at && at + sizeof banner + 2 < (const char *)libc->bytes + libc->size)
        memcpy(digits, at + sizeof banner - 1, 3);
    return (int)strtol(digits, NULL, 10);
}

static void add_default_folders(struct store *store, struct platform *platform, const char *lib) {
    strings_add_once(store->arena, &platform->default_folders,
                     store_rooted(store, path_join(store->arena, "/", lib)));
    strings_add_once(store->arena, &platform->default_folders,
                     store_rooted(store, path_join(store->arena, "/usr", lib)));
}

// The loader's own folders are those where its libc lies. Debian's loaders add /lib and /usr/lib.
static void learn_layout(struct store *store, struct platform *platform) {
    const struct machine_facts *facts = machine_facts(platform->machine);
    const char *layouts[] = {facts ? path_join(store->arena, "lib", facts->triplet) : "lib",
                             platform->machine.wide ? "lib64" : "lib32", "lib"};
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        const struct object *libc = find_libc(store, platform->machine, layouts[i]);
        if (!libc)
            continue;
        platform->lib = layouts[i];
        platform->glibc_minor = glibc_minor_of(libc);
        add_default_folders(store, platform, layouts[i]);
        if (!string_equal(layouts[i], "lib64"))
            add_default_folders(store, platform, "lib");
        return;
    }
    platform->lib = platform->machine.wide ? "lib64" : "lib";
    for (size_t i = 0; i < COUNT_OF(layouts); i++)
        add_default_folders(store, platform, layouts[i]);
}

// Every selection of the names, in the loader's order: tls/haswell/x86_64 first, x86_64 last.
static void add_legacy_subfolders(struct arena *arena, struct platform *platform,
                                  const struct strings *names) {
    for (size_t chosen = ((size_t)1 << names->count) - 1; chosen; chosen--) {
        const char *subfolder = "";
        for (size_t i = 0; i < names->count; i++)
            if (chosen >> (names->count - 1 - i) & 1)
                subfolder = path_join(arena, subfolder, names->items[i]);
        strings_add_once(arena, &platform->subfolders, subfolder);
    }
}

struct platform *platform_learn(struct store *store, struct machine machine) {
    struct arena *arena = store->arena;
    struct platform *platform = ARENA_NEW(arena, struct platform, 1);
    platform->machine = machine;
    learn_layout(store, platform);

    struct processor processor = processor_describe(arena, machine);
    if (store->snapshot)
        host_record_processor(store, machine, &processor, &platform->page_size);
    platform->name = processor.platform;
    platform->x86_level = processor.x86_level;
    int minor = platform->glibc_minor;
    for (size_t i = 0; (!minor || minor >= FIRST_WITH_HWCAPS_FOLDER) && i < processor.levels.count;
         i++)
        strings_add(arena, &platform->subfolders,
                    path_join(arena, "glibc-hwcaps", processor.levels.items[i]));
    if (minor && minor <= LAST_WITH_LEGACY_HWCAPS)
        add_legacy_subfolders(arena, platform, &processor.legacy_names);

    const char *cache = store_confine(store, store_rooted(store, "/etc/ld.so.cache"));
    if (cache)
        platform->cache = ld_cache_read(arena, cache);
    return platform;
}

bool platform_is_system_path(const struct platform *platform, const char *path) {
    for (size_t i = 0; i < platform->default_folders.count; i++)
        if (path_within(path, platform->default_folders.items[i]))
            return true;
    return false;
}
