// Where the loader looks for a library, and what it finds there.
#ifndef RESOLVE_SEARCH_H
#define RESOLVE_SEARCH_H

#include "resolve/system.h"

// How a library came to be loaded.
enum rule {
    RULE_RPATH,
    RULE_OPTION,
    RULE_ENVIRONMENT,
    RULE_RUNPATH,
    RULE_CACHE,
    RULE_DEFAULT,
    RULE_PATH, // the name holds a slash
    RULE_PRELOAD,
    RULE_PYTHON,
    RULE_TORCH,
    RULE_PROVIDED,
    RULE_MISSING,
};

struct place {
    const struct folder *folder; // NULL for ld.so.cache
    enum rule rule;
    const char *owner; // the file whose run path names it, or NULL
    bool on_target;    // an install is judged, and its target has the owner
};

struct places {
    LIST_OF(struct place);
};

struct folder {
    const char *path;
    bool exists;
    struct strings subfolders; // the hwcaps ones that exist, as paths
    bool listed;
    struct strings names; // sorted, once it is listed
};

struct search {
    struct arena *arena;
    struct store *store;
    struct platform *platform;
};

// What the loader would open. The object is NULL if nothing; it may have a defect.
struct sighting {
    struct library library;
    struct place place;
    struct library foreign;  // the first file that was passed over as another machine's
    const char *left_behind; // the first path that was passed over as one of the build tree
};

const char *search_rule_name(enum rule rule);
// Expands $ORIGIN, $LIB and $PLATFORM, and puts an absolute path under the sysroot.
const char *search_expand(const struct search *search, const char *path, const char *origin);
// Each adds the folders that the list lacks so far.
void search_add_folder(const struct search *search, struct places *places, const char *folder,
                       struct place how);
void search_add_path_list(const struct search *search, struct places *places, const char *list,
                          const char *origin, struct place how);
void search_add_places(const struct search *search, struct places *places,
                       const struct places *more);

// `no_defaults` is DF_1_NODEFLIB, which also voids cache entries in the default folders.
struct sighting search_places(const struct search *search, const struct places *places,
                              const char *name, bool no_defaults);
struct sighting search_file(const struct search *search, const char *path);
// The same for a path that a DT_NEEDED entry holds. `on_target` is as for a place.
struct sighting search_needed_path(const struct search *search, const char *path, bool on_target);
// The names in a folder whose first `length` bytes are those of `name`. A folder is read once.
struct strings search_names_like(const struct search *search, const char *folder, const char *name,
                                 size_t length);

#endif
