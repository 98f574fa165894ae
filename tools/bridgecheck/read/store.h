// Opens files, each real one once, and keeps paths under a sysroot inside it.
#ifndef READ_STORE_H
#define READ_STORE_H

#include "common/lines.h"
#include "common/map.h"
#include "read/overlay.h"
#include "read/target.h"

#include <sys/stat.h>

// Parts a package's path from a member's, where such a file is shown.
#define STORE_MEMBER_MARK "!/"

enum {
    STORE_MAX_LINKS = 40 // in one path, as in Linux
};

struct mapping {
    const char *path;
    void *bytes;
    size_t size;
    struct timespec modified;
};

// The paths that a store was asked about, each once. Starts as {0}.
struct visits {
    struct strings paths;
    struct map seen;
};

// Starts as {.arena = ...}. Every path is a path of this host, the sysroot's prefix included.
struct store {
    struct arena *arena;
    const char *sysroot;            // NULL, or absolute with its links followed
    const struct records *snapshot; // NULL unless the sysroot is one; see resolve/host_record.h
    struct visits *visits;          // may be NULL
    bool lookups_only;              // skips object_audit
    struct overlay overlay;         // empty unless packages or stages are checked
    struct target target;
    struct map by_identity;
    struct {
        LIST_OF(struct mapping);
    } mapped;
};

// A file of some object.
struct library {
    const char *path;
    struct object *object;
};

struct libraries {
    LIST_OF(struct library);
};

// NULL, with errno, if nothing can be opened there. What is no sound ELF file has a defect.
struct object *store_open(struct store *store, const char *path);
// Where an absolute path of the target system lies on this host.
const char *store_rooted(const struct store *store, const char *path);
// The path to hand to the kernel: under the sysroot, links are followed as if it were "/".
// They are followed through the overlay too, and then the path may be a member's.
// NULL, with errno, on a link loop.
const char *store_confine(const struct store *store, const char *path);

// The links that a path has gone through. Starts as {0}.
struct trail {
    bool through_member;   // a link of the overlay
    const char *host_link; // the first of this host's links after the last of the overlay's
};

// As store_confine.
const char *store_trace(const struct store *store, const char *path, struct trail *trail);
// The file of a package or stage that the path leads to; NULL if it leads to none.
const struct member *store_member(const struct store *store, const char *path);
// The overlay's entry for the path itself, which may be a link or a removed file; or NULL.
const struct member *store_entry(const struct store *store, const char *path);
// With every link followed; NULL if there is no such file.
const char *store_real_path(const struct store *store, const char *path);
bool store_is_folder(const struct store *store, const char *path);
// The target of the link at this path; NULL if it is no link.
const char *store_link(const struct store *store, const char *path);
// The path as the user knows it: that within its package, if it is a member's.
const char *store_shown(const struct store *store, const char *path);
// A small text file, such as a list of settings; "" if it cannot be read.
const char *store_text(const struct store *store, const char *path);
// The sorted names in a folder; none if it cannot be read.
struct strings store_list(const struct store *store, const char *folder);
// The mapped file that holds the address, or else one that has changed since it was opened; NULL if
// there is none. It is for a handler of SIGBUS and SIGSEGV, and allocates nothing.
const char *store_changed_file(const struct store *store, const void *address);
// Unmaps every file. Call it before the arena is released.
void store_close(struct store *store);

#endif
