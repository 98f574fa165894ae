#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "core/profile_binding.h"

#include <fcntl.h>
#include <inttypes.h>
#include <link.h>
#include <stdarg.h>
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
    {"machine", "machine", PART_MACHINE},
    {"arch", "device architecture", PART_SDK},
    {"corex", "CoreX version", PART_SDK},
    {"torch", "torch version", PART_TORCH},
    {"ixformer", "ixformer version", PART_VENDOR},
    {"vendor-device", "IXBRIDGE_VENDOR_DEVICE", PART_VENDOR},
    {"sources", NULL, 0},
    {"compiled", NULL, 0},
    {NULL, NULL, 0},
};

/* 0 for a library that no profile is bound to. */
static unsigned library_part(const char *name) {
    static const struct {
        const char *start;
        enum host_part part;
    } known[] = {{"libixformer", PART_VENDOR}, {"_ixformer", PART_VENDOR},
                 {"libixattn", PART_VENDOR},   {"libtorch_c", PART_TORCH},
                 {"libc10", PART_TORCH},       {"libcudart.", PART_SDK},
                 {"libcuinfer", PART_SDK},     {"libcublas", PART_SDK}};
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (strncmp(name, known[i].start, strlen(known[i].start)) == 0)
            return known[i].part;
    return 0;
}

bool library_is_bound(const char *name) {
    return library_part(name) != 0;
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

__attribute__((format(printf, 3, 4))) static void
add_change(struct host_changes *changes, unsigned part, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (!changes->parts)
        vsnprintf(changes->reason, sizeof changes->reason, format, arguments);
    va_end(arguments);
    changes->parts |= part;
}

struct host_changes host_changes_find(const struct profile *profile, const char *record,
                                      library_finder *find, const void *context) {
    struct host_changes changes = {0};
    for (const struct bound_fact *fact = bound_facts; fact->key; fact++) {
        char ours[RECORD_VALUE_SIZE];
        record_value(record, fact->key, ours);
        const char *measured = profile_fact_value(&profile->built, fact->key);
        if (fact->part && (!measured || strcmp(measured, ours) != 0))
            add_change(&changes, fact->part, "it measured %s '%.100s', but this bridge has '%s'",
                       fact->meaning, measured ? measured : "none", ours);
    }
    for (size_t i = 0; i < profile->libraries.count; i++) {
        const char *name = profile->libraries.items[i].name;
        char fingerprint[FINGERPRINT_SIZE];
        const char *path = find(name, context, fingerprint);
        if (!path)
            add_change(&changes, library_part(name), "it measured %s, which is not there now",
                       name);
        else if (strcmp(profile->libraries.items[i].value, fingerprint) != 0)
            add_change(&changes, library_part(name), "%.400s has changed since the trial", path);
    }
    return changes;
}

void host_changes_add_card(struct host_changes *changes, const struct profile *profile,
                           const char *capability) {
    if (profile->capability && strcmp(profile->capability, capability) != 0)
        add_change(changes, PART_CARD, "it measured capability %.100s, but this card has %.100s",
                   profile->card, capability);
}

static unsigned parts_used_by(const struct built_candidate *candidate) {
    if (strcmp(candidate->needs, "-") == 0)
        return PART_MACHINE;
    if (strcmp(candidate->needs, "device_compiler") == 0)
        return PART_MACHINE | PART_SDK;
    if (strcmp(candidate->needs, "torch") == 0)
        return PART_MACHINE | PART_SDK | PART_TORCH;
    return PART_MACHINE | PART_SDK | PART_TORCH | PART_VENDOR;
}

bool host_changes_touch(const struct host_changes *changes, const struct built_candidate *candidate,
                        bool is_on_card) {
    return (changes->parts & (parts_used_by(candidate) | (is_on_card ? PART_CARD : 0))) != 0;
}
