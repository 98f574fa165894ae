#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "core/profile_binding.h"

#include <fcntl.h>
#include <inttypes.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Torch's libraries run to a gigabyte, which is too much to read at every start. Past the first
 * part, which holds the build ID and the symbols, evenly spaced pieces stand for the rest. */
enum {
    PIECE_BYTES = 8192,
    WHOLLY_HASHED_BYTES = 16 << 20,
    SAMPLED_PIECES = 256,
};

const struct bound_fact bound_facts[] = {
    {"machine", "machine"},
    {"arch", "device architecture"},
    {"corex", "CoreX version"},
    {"torch", "torch version"},
    {"ixformer", "ixformer version"},
    {"vendor-device", "IXBRIDGE_VENDOR_DEVICE"},
    {"sources", "bridge sources"},
    {"compiled", "set of compiled candidates"},
    {NULL, NULL},
};

void record_value(const char *record, const char *key, char value[RECORD_VALUE_SIZE]) {
    char start[64];
    int length = snprintf(start, sizeof start, "\n%s ", key);
    const char *line = strstr(record, start);
    const char *found = line && !strchr("\n", line[length]) ? line + length : "none";
    snprintf(value, RECORD_VALUE_SIZE, "%.*s", (int)strcspn(found, "\n"), found);
}

bool library_is_bound(const char *name) {
    static const char *const starts[] = {"libixformer", "_ixformer",  "libixattn",  "libtorch_c",
                                         "libc10",      "libcudart.", "libcuinfer", "libcublas"};
    for (size_t i = 0; i < sizeof starts / sizeof *starts; i++)
        if (strncmp(name, starts[i], strlen(starts[i])) == 0)
            return true;
    return false;
}

bool library_fingerprint(const char *path, char fingerprint[FINGERPRINT_SIZE]) {
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return false;
    struct stat facts = {0};
    bool readable = fstat(file, &facts) == 0;
    off_t leap = (facts.st_size - WHOLLY_HASHED_BYTES) / SAMPLED_PIECES;
    uint64_t hash = 0;
    for (off_t at = 0; readable && at < facts.st_size;) {
        char piece[PIECE_BYTES];
        ssize_t got = pread(file, piece, sizeof piece, at);
        readable = got > 0;
        hash = profile_hash(hash, piece, readable ? (size_t)got : 0);
        at += at >= WHOLLY_HASHED_BYTES && leap > got ? leap : got;
    }
    close(file);
    snprintf(fingerprint, FINGERPRINT_SIZE, "%jd-%016" PRIx64, (intmax_t)facts.st_size, hash);
    return readable;
}

struct loaded_search {
    const char *name, *path;
};

/* Another part of the process may have loaded it first through a link, such as libcudart.so. */
static int match_loaded(struct dl_phdr_info *object, size_t size, void *context) {
    (void)size;
    struct loaded_search *search = context;
    const char *slash = strrchr(object->dlpi_name, '/');
    if (!slash || strncmp(slash + 1, search->name, strcspn(search->name, ".") + 1) != 0)
        return 0;
    search->path = object->dlpi_name;
    return strcmp(slash + 1, search->name) == 0;
}

const char *library_find_loaded(const char *name, const void *context,
                                char fingerprint[FINGERPRINT_SIZE]) {
    (void)context;
    struct loaded_search search = {name, NULL};
    dl_iterate_phdr(match_loaded, &search);
    return search.path && library_fingerprint(search.path, fingerprint) ? search.path : NULL;
}

static bool facts_match(struct profile *profile, const char *record) {
    for (const struct bound_fact *fact = bound_facts; fact->key; fact++) {
        char ours[RECORD_VALUE_SIZE];
        record_value(record, fact->key, ours);
        const char *measured = profile_find(profile, NULL, "built %s", fact->key);
        if (!measured || strcmp(measured, ours) != 0)
            return profile_refuse(profile, PROFILE_STALE,
                                  "it is stale: it measured %s '%.100s', but this bridge has '%s'",
                                  fact->meaning, measured ? measured : "none", ours);
    }
    return true;
}

bool profile_matches(struct profile *profile, const char *record, library_finder *find,
                     const void *context) {
    if (!facts_match(profile, record))
        return false;
    for (const char *line = NULL; (line = profile_find(profile, line, "library")) != NULL;) {
        char name[256];
        snprintf(name, sizeof name, "%.*s", (int)strcspn(line, " "), line);
        char fingerprint[FINGERPRINT_SIZE];
        const char *path = find(name, context, fingerprint);
        const char *measured = profile_skip(line, name);
        if (!path || !measured)
            return profile_refuse(profile, PROFILE_STALE,
                                  "it is stale: it measured %s, which is not there now", name);
        if (strcmp(measured, fingerprint) != 0)
            return profile_refuse(profile, PROFILE_STALE,
                                  "it is stale: %.400s has changed since the trial", path);
    }
    return true;
}
