/* Reads a trial's profile, and finds out whether it is whole. */
#ifndef IXB_PROFILE_TEXT_H
#define IXB_PROFILE_TEXT_H

#include "core/profile_data.h"

#define PROFILE_MAGIC "ixbridge-trial-profile"
#define PROFILE_FILE_NAME "trial-profile.txt"
#define PROFILE_ALONE "only:" /* before the path in IXBRIDGE_PROFILE: no other profile is read */

enum {
    PROFILE_VERSION = 3,
    PROFILE_MAX_BYTES = 4 << 20,
};

/* A damaged profile has the records that could still be read. Only its faults may be believed. */
struct profile profile_read(struct arena *arena, const char *path);
struct profile profile_parse(struct arena *arena, const char *bytes, size_t size);

/* What the last line of a profile with this text before it must hold. */
uint64_t profile_checksum(struct arena *arena, const char *text);

/* Detects accidents, not forgery. Start with 0, and pass the result on to add more bytes. */
uint64_t profile_hash(uint64_t hash, const void *bytes, size_t size);

#endif
