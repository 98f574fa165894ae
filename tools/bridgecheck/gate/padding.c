#include "gate/padding.h"

#include "common/file.h"
#include "common/path.h"

#include <sys/stat.h>

static size_t trailing_colons(const char *start, size_t length) {
    size_t count = 0;
    while (count < length && start[length - count - 1] == ':')
        count++;
    return count;
}

// The linker adds one colon where it joins the project's own entries to bare padding.
static bool script_removes_padding(const char *script, size_t colons) {
    static const char keyword[] = "OLD_RPATH \"";
    for (const char *at = script; (at = strstr(at, keyword));) {
        at += strlen(keyword);
        size_t length = strcspn(at, "\"\n"), padding = trailing_colons(at, length);
        if (padding == colons || (padding == length && padding + 1 == colons))
            return true;
    }
    return false;
}

// Any directory of the project may hold the target's install rule.
static bool tree_removes_padding(const char *folder, size_t colons) {
    struct arena arena = {0};
    const char *script = file_read(&arena, path_join(&arena, folder, "cmake_install.cmake"), NULL);
    bool found = script && script_removes_padding(script, colons);
    struct strings names = {0};
    path_list(&arena, folder, &names);
    for (size_t i = 0; !found && i < names.count; i++) {
        const char *path = path_join(&arena, folder, names.items[i]);
        struct stat status;
        found = lstat(path, &status) == 0 && S_ISDIR(status.st_mode) &&
                tree_removes_padding(path, colons);
    }
    arena_release(&arena);
    return found;
}

bool padding_is_cmakes(struct arena *arena, const char *run_path, const char *build_tree) {
    size_t colons = run_path ? trailing_colons(run_path, strlen(run_path)) : 0;
    if (colons == 0)
        return false;
    const char *entries = arena_copy(arena, run_path, strlen(run_path) - colons);
    // Only an install rule makes CMake pad, so any other colon is the project's own mistake.
    return *entries != ':' && !strstr(entries, "::") && tree_removes_padding(build_tree, colons);
}
