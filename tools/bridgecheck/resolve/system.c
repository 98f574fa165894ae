#include "resolve/system.h"

#include "common/path.h"
#include "resolve/host_record.h"

#include <fnmatch.h>
#include <stdlib.h>

struct platform *system_platform(struct system *system, struct machine machine) {
    for (size_t i = 0; i < system->platforms.count; i++)
        if (machine_equal(system->platforms.items[i]->machine, machine))
            return system->platforms.items[i];
    struct platform *platform = platform_learn(system->store, machine);
    LIST_PUSH(system->store->arena, &system->platforms, platform);
    return platform;
}

const char *system_variable(const struct system *system, const char *name) {
    if (system->ignore_environment)
        return NULL;
    const char *value =
        system->store->snapshot ? host_record_variable(system->store, name) : getenv(name);
    return value && *value ? value : NULL;
}

const char *system_find_program(const struct system *system, const char *name) {
    struct store *store = system->store;
    if (!store->sysroot)
        return path_of_program(store->arena, name);
    const char *recorded = store->snapshot ? host_record_variable(store, "PATH") : NULL;
    struct strings folders =
        strings_words(store->arena, recorded ? recorded : "/usr/local/bin:/usr/bin:/bin", ":");
    for (size_t i = 0; i < folders.count; i++) {
        const char *path = store_rooted(store, path_join(store->arena, folders.items[i], name));
        if (path_within(path, store->sysroot) && store_open(store, path))
            return path;
    }
    return NULL;
}

bool system_provides(const struct system *system, const char *library) {
    for (size_t i = 0; i < system->provided.count; i++)
        if (fnmatch(system->provided.items[i], library, 0) == 0 ||
            fnmatch(system->provided.items[i], path_name(library), 0) == 0)
            return true;
    return false;
}
