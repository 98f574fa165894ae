// From the words of a link command to the files that the linker takes for them.
#ifndef PROBE_LINK_FILES_H
#define PROBE_LINK_FILES_H

#include "probe/request.h"

enum link_file_kind {
    LINK_FILE_ELF,
    LINK_FILE_ARCHIVE,
    LINK_FILE_OTHER, // a linker script, or a file that is damaged or absent
};

struct link_files {
    struct strings libraries;
    struct strings scripts; // the linker scripts that led to some of them
};

enum link_file_kind link_file_kind(const char *path);
bool link_file_is_thin(const char *path);
// The archives among the files, or else all the others.
struct strings link_files_sorted(struct arena *arena, const struct strings *files, bool archives);
// The folders of a command's -L flags.
struct strings link_directories(struct arena *arena, const struct strings *command);
// Those, the compiler's own, and LIBRARY_PATH's.
struct strings link_search_path(const struct request *request, const struct strings *command);
// The file for a path, a -l flag or a library's name; NULL if there is none.
const char *link_locate(struct arena *arena, const char *item, const struct strings *folders);
// The words that name libraries: absolute paths and -l flags.
struct strings link_items(struct arena *arena, const struct strings *words);
// The items of a linker script's INPUT and GROUP commands.
struct strings link_script_items(struct arena *arena, const char *script);
// Locates the items, and follows the linker scripts among them.
struct link_files link_resolve(const struct request *request, const struct strings *items,
                               const struct strings *folders);

#endif
