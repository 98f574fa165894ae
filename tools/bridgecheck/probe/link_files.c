#include "probe/link_files.h"

#include "common/path.h"
#include "common/textfile.h"
#include "probe/pattern.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    LARGEST_LINKER_SCRIPT = 1 << 16
};

static bool file_begins_with(const char *path, const char *magic) {
    char start[8] = {0};
    int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file < 0)
        return false;
    bool readable = read(file, start, sizeof start - 1) > 0;
    close(file);
    return readable && string_starts(start, magic);
}

bool link_file_is_thin(const char *path) {
    return file_begins_with(path, "!<thin>");
}

enum link_file_kind link_file_kind(const char *path) {
    if (file_begins_with(path, "\177ELF"))
        return LINK_FILE_ELF;
    return file_begins_with(path, "!<arch>") || link_file_is_thin(path) ? LINK_FILE_ARCHIVE
                                                                        : LINK_FILE_OTHER;
}

struct strings link_files_sorted(struct arena *arena, const struct strings *files, bool archives) {
    struct strings chosen = {0};
    for (size_t i = 0; i < files->count; i++)
        if ((link_file_kind(files->items[i]) == LINK_FILE_ARCHIVE) == archives)
            strings_add(arena, &chosen, files->items[i]);
    return chosen;
}

struct strings link_directories(struct arena *arena, const struct strings *command) {
    struct strings folders = {0};
    for (size_t i = 0; i < command->count; i++) {
        const char *folder = pattern_group(arena, command->items[i], "^(-Wl,)?-L,?(.*)", 2);
        if (string_equal(command->items[i], "-L") && i + 1 < command->count)
            folder = command->items[++i];
        if (folder && *folder)
            strings_add(arena, &folders, folder);
    }
    return folders;
}

struct strings link_search_path(const struct request *request, const struct strings *command) {
    struct arena *arena = request->arena;
    const char *variable = getenv("LIBRARY_PATH");
    struct strings folders = link_directories(arena, command);
    struct strings own = request_list(request, "compiler-folders");
    struct strings users = strings_words(arena, variable ? variable : "", ":");
    strings_add_all(arena, &folders, &own);
    strings_add_all(arena, &folders, &users);
    return folders;
}

static bool is_a_file(const char *path) {
    return access(path, F_OK) == 0 && !path_is_folder(path);
}

const char *link_locate(struct arena *arena, const char *item, const struct strings *folders) {
    if (*item == '/')
        return is_a_file(item) ? item : NULL;
    struct strings names = {0};
    if (string_starts(item, "-l:")) {
        strings_add(arena, &names, item + 3);
    } else if (pattern_matches(item, "^[^-].*\\.(a|so[.0-9]*)$")) {
        strings_add(arena, &names, item);
    } else {
        const char *stem = string_starts(item, "-l") ? item + 2 : item;
        strings_add(arena, &names, arena_printf(arena, "lib%s.so", stem));
        strings_add(arena, &names, arena_printf(arena, "lib%s.a", stem));
    }
    for (size_t f = 0; f < folders->count; f++)
        for (size_t n = 0; n < names.count; n++) {
            const char *path = path_join(arena, folders->items[f], names.items[n]);
            if (is_a_file(path))
                return path;
        }
    return NULL;
}

struct strings link_items(struct arena *arena, const struct strings *words) {
    struct strings items = {0};
    for (size_t i = 0; i < words->count; i++)
        if (*words->items[i] == '/' || string_starts(words->items[i], "-l"))
            strings_add(arena, &items, words->items[i]);
    return items;
}

struct strings link_script_items(struct arena *arena, const char *script) {
    const char *line = pattern_replace(arena, script, "[\t\r\n]", " ");
    line = pattern_replace(arena, line, "/\\*([^*]|\\*+[^*/])*\\*+/", " ");
    struct strings items = {0};
    struct strings lists =
        pattern_groups(arena, line, "(INPUT|GROUP) *\\((([^()]|\\([^()]*\\))*)", 2);
    struct strings words =
        pattern_groups(arena, strings_join(arena, &lists, " "), "\"[^\"]*\"|[^ ,;()\"]+", 0);
    for (size_t i = 0; i < words.count; i++) {
        const char *item = string_replace(arena, words.items[i], "\"", "");
        if (*item && !string_equal(words.items[i], "AS_NEEDED"))
            strings_add(arena, &items,
                        strchr("/-", *item) ? item : arena_printf(arena, "-l:%s", item));
    }
    return items;
}

static void resolve_item(const struct request *request, const char *item, struct strings *folders,
                         struct link_files *files) {
    struct arena *arena = request->arena;
    const char *file = link_locate(arena, item, folders), *error = NULL;
    if (!file || strings_contain(&files->libraries, file) || strings_contain(&files->scripts, file))
        return;
    const char *script = link_file_kind(file) == LINK_FILE_OTHER
                             ? textfile_read(arena, file, LARGEST_LINKER_SCRIPT, &error)
                             : NULL;
    struct strings items = link_script_items(arena, script ? script : "");
    strings_add(arena, items.count ? &files->scripts : &files->libraries, file);
    if (items.count)
        strings_add(arena, folders, path_folder(arena, file));
    // The absolute paths of a script that lies in the sysroot are the sysroot's.
    const char *sysroot = request_value(request, "compiler-sysroot");
    for (size_t i = 0; i < items.count; i++) {
        bool rooted = *items.items[i] == '/' && string_starts(file, sysroot);
        resolve_item(request, arena_printf(arena, "%s%s", rooted ? sysroot : "", items.items[i]),
                     folders, files);
    }
}

struct link_files link_resolve(const struct request *request, const struct strings *items,
                               const struct strings *folders) {
    struct link_files files = {0};
    struct strings searched = {0};
    strings_add_all(request->arena, &searched, folders);
    for (size_t i = 0; i < items->count; i++)
        resolve_item(request, items->items[i], &searched, &files);
    return files;
}
