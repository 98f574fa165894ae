/* Reads a trial's profile; docs/trial.md gives its format. The bridge, the trial and configure
 * all use this one reader. */
#ifndef IXB_PROFILE_TEXT_H
#define IXB_PROFILE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PROFILE_MAGIC "ixbridge-trial-profile"
#define PROFILE_FILE_NAME "trial-profile.txt"

enum {
    PROFILE_VERSION = 2,
    PROFILE_MAX_BYTES = 4 << 20,
};

enum profile_fault {
    PROFILE_SOUND,
    PROFILE_UNREADABLE,
    PROFILE_FOREIGN, /* no profile at all, or one of a later release */
    PROFILE_DAMAGED,
};

/* Starts as {0}. */
struct profile {
    char *lines; /* without comments or extra blanks; each ends in NUL, and an empty one is last */
    enum profile_fault fault;
    char reason[512]; /* a clause about "it" */
};

/* Each returns whether the profile is sound. It must be released either way. */
bool profile_read(struct profile *profile, const char *path);
bool profile_parse(struct profile *profile, const char *bytes, size_t size);
void profile_release(struct profile *profile);

/* Sets the fault and its reason, and returns false. */
bool profile_refuse(struct profile *profile, enum profile_fault fault, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* What follows the given words on the first line that starts with them; NULL if none does.
 * `after` is NULL, or an earlier answer to search on from. */
const char *profile_find(const struct profile *profile, const char *after, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* If `text` starts with the whole words `words`, what follows them; else NULL. */
const char *profile_skip(const char *text, const char *words);

/* Whether both texts start with the same word. */
bool words_equal(const char *a, const char *b);

/* What the last line of a profile with this text before it must hold. False if out of memory. */
bool profile_checksum(const char *text, uint64_t *checksum);

/* Detects accidents, not forgery. Start with 0, and pass the result on to add more bytes. */
uint64_t profile_hash(uint64_t hash, const void *bytes, size_t size);

#endif
