/* What a profile records of the host, and which results a change there touches. */
#ifndef IXB_PROFILE_BINDING_H
#define IXB_PROFILE_BINDING_H

#include "core/profile_record.h"
#include "core/profile_text.h"

enum {
    FINGERPRINT_SIZE = 48,
};

enum host_part {
    PART_MACHINE = 1 << 0,
    PART_SDK = 1 << 1,
    PART_TORCH = 1 << 2,
    PART_VENDOR = 1 << 3,
    PART_CARD = 1 << 4,
};

struct bound_fact {
    const char *key;     /* in the build record */
    const char *meaning; /* for messages */
    unsigned part;       /* 0 for a digest of the bridge itself */
};

/* Ends with a NULL key. */
extern const struct bound_fact bound_facts[];

/* Whether a profile is bound to a library of this file name: the vendor's, torch's or the SDK's. */
bool library_is_bound(const char *name);

/* The file's size and a hash of its bytes. False if it cannot be read. */
bool library_fingerprint(const char *path, char fingerprint[FINGERPRINT_SIZE]);

/* Fingerprints the library with a file name. Returns its path, or NULL if there is none. */
typedef const char *library_finder(const char *name, const void *context,
                                   char fingerprint[FINGERPRINT_SIZE]);

/* Among those that this process has loaded. It takes no context. */
library_finder library_find_loaded;

/* How the host differs from the one that a profile measured. */
struct host_changes {
    unsigned parts;
    char reason[512]; /* a clause about the first difference */
};

/* Compares the facts of the build record, and the libraries. */
struct host_changes host_changes_find(const struct profile *profile, const char *record,
                                      library_finder *find, const void *context);
/* Adds the card, if the profile measured another kind. */
void host_changes_add_card(struct host_changes *changes, const struct profile *profile,
                           const char *capability);
/* Whether they cast doubt on a result of this candidate. */
bool host_changes_touch(const struct host_changes *changes, const struct built_candidate *candidate,
                        bool is_on_card);

#endif
