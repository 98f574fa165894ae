/* What a profile is bound to: facts of the build record, and the libraries that were loaded. */
#ifndef IXB_PROFILE_BINDING_H
#define IXB_PROFILE_BINDING_H

#include "core/profile_text.h"

enum {
    FINGERPRINT_SIZE = 48,
    RECORD_VALUE_SIZE = 128,
};

struct bound_fact {
    const char *key;     /* in the build record */
    const char *meaning; /* for messages */
};

/* Ends with a NULL key. */
extern const struct bound_fact bound_facts[];

/* The value of `key` in a build record, or "none". */
void record_value(const char *record, const char *key, char value[RECORD_VALUE_SIZE]);

/* Whether a profile is bound to a library of this file name: the vendor's, torch's or the SDK's. */
bool library_is_bound(const char *name);

/* The file's size and a hash of its bytes. False if it cannot be read. */
bool library_fingerprint(const char *path, char fingerprint[FINGERPRINT_SIZE]);

/* Fingerprints the library with a file name. Returns its path, or NULL if there is none. */
typedef const char *library_finder(const char *name, const void *context,
                                   char fingerprint[FINGERPRINT_SIZE]);

/* Among those that this process has loaded. It takes no context. */
library_finder library_find_loaded;

/* Whether a sound profile measured this build and these libraries. If not, it becomes stale. */
bool profile_matches(struct profile *profile, const char *record, library_finder *find,
                     const void *context);

#endif
