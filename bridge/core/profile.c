#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "core/profile.h"

#include "core/error.h"
#include "core/exhaustion.h"
#include "core/profile_card.h"
#include "core/profile_review.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>

enum {
    MAX_SOURCES = 3
};

struct source {
    const char *name;
    struct profile stored;
    struct host_changes changes;
    bool only_faults; /* it is damaged, or one above it is up to date */
};

/* All of these are written once, and kept as long as the process. */
static struct arena profile_memory;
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

/* Adds what still holds of a source to `joined`. Returns what needs trying again, or "". */
static const char *join_source(struct profile *joined, const struct source *source,
                               const struct host_changes *changes) {
    const char *retry = "";
    struct profile reviewed =
        source->only_faults
            ? profile_faults(&profile_memory, &source->stored)
            : profile_review(&profile_memory, &source->stored, ixb_build_record(), changes, &retry);
    if (source == sources)
        *joined = reviewed;
    else
        profile_join(&profile_memory, joined, &reviewed, ixb_build_record());
    return retry;
}

/* Without the profile, a candidate that it found wrong would serve again. So no call is served. */
static void refuse_calls(const struct profile *stored, const char *name) {
    const char *remedy =
        stored->fault == PROFILE_DAMAGED
            ? "Restore it, or run ixbridge-trial with it as --output"
            : "Correct its path or its permissions, or make one with ixbridge-trial";
    for_host = (struct profile){
        .fault = stored->fault,
        .reason = arena_printf(&profile_memory,
                               "the profile %.1024s cannot be used, because %s. No call is served "
                               "without it, since it may hold a verdict of wrong. %s; "
                               "IXBRIDGE_PROFILE=none goes without any profile",
                               name, stored->reason, remedy)};
    log_line("%s", for_host.reason);
}

/* The first profile routes the calls. Those below it add their faults, and all their results if it
 * needs a new trial. */
static void adopt(struct profile stored, const char *name) {
    static bool has_current;
    if (for_host.fault)
        return;
    if (stored.fault && source_count == 0) {
        refuse_calls(&stored, name);
        return;
    }
    if (stored.fault)
        log_line("of the profile %s, only the faults that can be read count, because %s", name,
                 stored.reason);
    struct source *source = &sources[source_count++];
    *source = (struct source){.name = arena_string(&profile_memory, name),
                              .stored = stored,
                              .only_faults = stored.fault || has_current};
    if (!source->only_faults)
        source->changes = host_changes_find(&stored, ixb_build_record(), library_find_loaded, NULL);
    const char *retry = join_source(&for_host, source, &source->changes);
    if (*retry)
        log_line("the profile %s: %s. Run ixbridge-trial", name, retry);
    has_current |= !*retry && !source->only_faults;
}

/* A link that leads nowhere counts as there, and so does a path that cannot be looked at. */
static bool may_be_installed(void) {
    struct stat facts;
    return lstat(installed_path, &facts) == 0 || (errno != ENOENT && errno != ENOTDIR);
}

static void choose_profile(void *unused) {
    (void)unused;
    locate_installed();
    const char *named = secure_getenv("IXBRIDGE_PROFILE");
    if (string_equal(named, "none"))
        return;
    bool is_alone = named && string_starts(named, PROFILE_ALONE);
    named = is_alone ? named + strlen(PROFILE_ALONE) : named;
    if (is_alone || (named && *named))
        adopt(profile_read(&profile_memory, named), named);
    if (is_alone)
        return;
    if (!string_equal(named, installed_path) && may_be_installed())
        adopt(profile_read(&profile_memory, installed_path), installed_path);
    if (*configured_profile)
        adopt(profile_parse(&profile_memory, configured_profile, strlen(configured_profile)),
              "given to configure");
}

/* Not before the first call on a card, since asking for its capability starts the driver. */
static void review_for_card(void *unused) {
    (void)unused;
    if (for_host.fault) {
        for_card = for_host;
        return;
    }
    char capability[CAPABILITY_SIZE];
    bool is_known = source_count > 0 && card_capability(RTLD_DEFAULT, capability);
    for (const struct source *source = sources; source < sources + source_count; source++) {
        struct host_changes changes = source->changes;
        if (is_known)
            host_changes_add_card(&changes, &source->stored, capability);
        const char *retry = join_source(&for_card, source, &changes);
        if (*retry && changes.parts != source->changes.parts)
            log_line("the profile %s, on this card: %s. Run ixbridge-trial", source->name, retry);
    }
}

static const struct profile out_of_memory = {
    .fault = PROFILE_UNREADABLE, .reason = "there was no memory to read the trial's profile"};

static void prepare_for_host(void) {
    if (!run_unless_exhausted(choose_profile, NULL))
        for_host = out_of_memory;
}

static void prepare_for_card(void) {
    if (!run_unless_exhausted(review_for_card, NULL))
        for_card = out_of_memory;
}

const struct profile *profile_in_force(int32_t device_type) {
    static pthread_once_t host_once = PTHREAD_ONCE_INIT;
    static pthread_once_t card_once = PTHREAD_ONCE_INIT;
    pthread_once(&host_once, prepare_for_host);
    if (device_type == IXB_DEVICE_CPU)
        return &for_host;
    pthread_once(&card_once, prepare_for_card);
    return &for_card;
}

const char *ixb_profile_fact(const char *key) {
    const struct profile *profile = profile_in_force(IXB_DEVICE_CPU);
    if (string_equal(key, "source"))
        return source_count > 0 && !profile->fault ? sources[0].name : NULL;
    if (string_equal(key, "fault"))
        return profile->reason;
    return string_equal(key, "install-path") && *installed_path ? installed_path : NULL;
}
