#define _GNU_SOURCE
#include "core/profile.h"

#include "core/error.h"
#include "core/profile_card.h"
#include "core/profile_review.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ADVICE "Run ixbridge-trial on this host to make a new one"

enum {
    MAX_SOURCES = 3
};

struct source {
    char name[PATH_MAX];
    struct profile stored;
    struct host_changes changes;
};

static pthread_once_t chosen_once = PTHREAD_ONCE_INIT;
static struct source sources[MAX_SOURCES];
static size_t source_count;
static struct profile for_host, for_card;
static char installed_path[PATH_MAX];

static void cut_last_name(char *path) {
    char *slash = strrchr(path, '/');
    if (slash)
        *slash = '\0';
}

/* The folder moves with the install, except that /usr keeps its configuration in /etc. */
static void locate_installed(void) {
    char base[PATH_MAX] = "";
    const char *route = configuration_folder;
    if (*route != '/') {
        Dl_info library;
        if (!dladdr(&for_host, &library) || !realpath(library.dli_fname, base))
            return;
        cut_last_name(base);
        for (; strncmp(route, "../", 3) == 0; route += 3)
            cut_last_name(base);
        if (strcmp(base, "/usr") == 0 && strncmp(route, "etc/", 4) == 0)
            *base = '\0';
    }
    if (snprintf(installed_path, sizeof installed_path, "%s%s%s/" PROFILE_FILE_NAME, base,
                 *route == '/' ? "" : "/", route) >= (int)sizeof installed_path)
        *installed_path = '\0';
}

/* Adds what still holds of a source to `joined`. `retry` becomes what needs trying again. */
static void join_source(struct profile *joined, const struct source *source,
                        const struct host_changes *changes, char retry[RETRY_TEXT_SIZE]) {
    struct profile reviewed;
    bool is_first = !joined->lines;
    if (!profile_review(&reviewed, &source->stored, ixb_build_record(), changes, retry) ||
        !profile_append(joined, &reviewed) ||
        !(is_first || profile_remake_orders(joined, ixb_build_record())))
        snprintf(retry, RETRY_TEXT_SIZE, "it may not be in force, for want of memory");
    profile_release(&reviewed);
}

/* Takes the profile that was just read into the next source. Returns whether it is up to date, so
 * that none below it is needed. */
static bool adopt(bool is_sound, const char *name) {
    struct source *source = &sources[source_count];
    if (!is_sound) {
        log_line("the profile %s is ignored, because %s. " ADVICE, name, source->stored.reason);
        profile_release(&source->stored);
        return false;
    }
    source_count++;
    snprintf(source->name, sizeof source->name, "%s", name);
    source->changes =
        host_changes_find(&source->stored, ixb_build_record(), library_find_loaded, NULL);
    char retry[RETRY_TEXT_SIZE];
    join_source(&for_host, source, &source->changes, retry);
    if (*retry)
        log_line("the profile %s: %s. Run ixbridge-trial", name, retry);
    return !*retry;
}

static bool adopt_file(const char *path) {
    return adopt(profile_read(&sources[source_count].stored, path), path);
}

static void choose_profile(void) {
    locate_installed();
    const char *named = secure_getenv("IXBRIDGE_PROFILE");
    if (named && strcmp(named, "none") == 0)
        return;
    if (named && *named && adopt_file(named))
        return;
    bool is_other = !named || strcmp(named, installed_path) != 0;
    if (is_other && (access(installed_path, F_OK) == 0 || errno == EACCES) &&
        adopt_file(installed_path))
        return;
    if (*configured_profile)
        adopt(profile_parse(&sources[source_count].stored, configured_profile,
                            strlen(configured_profile)),
              "given to configure");
}

/* Not before the first call on a card, since asking for its capability starts the driver. */
static void review_for_card(void) {
    char capability[CAPABILITY_SIZE];
    bool is_known = source_count > 0 && card_capability(RTLD_DEFAULT, capability);
    for (const struct source *source = sources; source < sources + source_count; source++) {
        struct host_changes changes = source->changes;
        if (is_known)
            host_changes_add_card(&changes, &source->stored, capability);
        char retry[RETRY_TEXT_SIZE];
        join_source(&for_card, source, &changes, retry);
        if (*retry && changes.parts != source->changes.parts)
            log_line("the profile %s, on this card: %s. Run ixbridge-trial", source->name, retry);
    }
}

const struct profile *profile_in_force(int32_t device_type) {
    static pthread_once_t card_once = PTHREAD_ONCE_INIT;
    pthread_once(&chosen_once, choose_profile);
    if (device_type != IXB_DEVICE_CPU)
        pthread_once(&card_once, review_for_card);
    const struct profile *profile = device_type == IXB_DEVICE_CPU ? &for_host : &for_card;
    return profile->lines ? profile : NULL;
}

const char *ixb_profile_fact(const char *key) {
    bool has_profile = profile_in_force(IXB_DEVICE_CPU) != NULL;
    if (key && strcmp(key, "source") == 0 && has_profile)
        return sources[0].name;
    return key && strcmp(key, "install-path") == 0 && *installed_path ? installed_path : NULL;
}
