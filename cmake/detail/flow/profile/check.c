/* Configure's way to the bridge's own profile reader.
 *
 *   check PROFILE RECORD [FOLDER]...
 *
 * Prints the profile's tidied lines if it is sound and measured the build of that record, with the
 * libraries in those folders. Else prints why not, and exits 1. */
#include "core/profile_binding.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

static const char *find_in_folders(const char *name, const void *context,
                                   char fingerprint[FINGERPRINT_SIZE]) {
    static char path[PATH_MAX];
    for (char *const *folder = context; *folder; folder++) {
        snprintf(path, sizeof path, "%s/%s", *folder, name);
        if (library_fingerprint(path, fingerprint))
            return path;
    }
    return NULL;
}

int main(int argc, char **argv) {
    if (argc < 3)
        return 2;
    struct profile profile;
    bool usable = profile_read(&profile, argv[1]) &&
                  profile_matches(&profile, argv[2], find_in_folders, (void *)(argv + 3));
    if (!usable)
        fputs(profile.reason, stdout);
    for (const char *line = profile.lines; usable && *line; line += strlen(line) + 1)
        puts(line);
    profile_release(&profile);
    return !usable;
}
