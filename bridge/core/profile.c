#define _GNU_SOURCE
#include "core/profile.h"

#include "core/error.h"
#include "core/profile_binding.h"
#include "core/profile_card.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ADVICE "Run ixbridge-trial on this host to make a new one"

static pthread_once_t chosen_once = PTHREAD_ONCE_INIT;
static struct profile chosen;
static char chosen_source[PATH_MAX];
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
        if (!dladdr(&chosen, &library) || !realpath(library.dli_fname, base))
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

static bool adopt(bool is_sound, const char *source) {
    if (is_sound && profile_matches(&chosen, ixb_build_record(), library_find_loaded, NULL)) {
        snprintf(chosen_source, sizeof chosen_source, "%s", source);
        return true;
    }
    log_line("the profile %s is ignored, because %s. " ADVICE, source, chosen.reason);
    profile_release(&chosen);
    return false;
}

static void choose_profile(void) {
    locate_installed();
    const char *named = secure_getenv("IXBRIDGE_PROFILE");
    if (named && strcmp(named, "none") == 0)
        return;
    if (named && *named && adopt(profile_read(&chosen, named), named))
        return;
    bool is_other = !named || strcmp(named, installed_path) != 0;
    if (is_other && (access(installed_path, F_OK) == 0 || errno == EACCES) &&
        adopt(profile_read(&chosen, installed_path), installed_path))
        return;
    if (*configured_profile)
        adopt(profile_parse(&chosen, configured_profile, strlen(configured_profile)),
              "given to configure");
}

/* Asked only before the first call on a card, since it starts the driver. */
static bool fits_card(void) {
    const char *measured = profile_find(&chosen, NULL, "card");
    char capability[CAPABILITY_SIZE];
    if (!measured || !card_capability(RTLD_DEFAULT, capability) ||
        profile_skip(measured, capability))
        return true;
    log_line("the profile %s is ignored on the card, because it is stale: it measured capability "
             "%.100s, but this card has %s. " ADVICE,
             chosen_source, measured, capability);
    return false;
}

const struct profile *profile_in_force(int32_t device_type) {
    pthread_once(&chosen_once, choose_profile);
    return chosen.lines && (device_type == IXB_DEVICE_CPU || fits_card()) ? &chosen : NULL;
}

const char *ixb_profile_fact(const char *key) {
    bool has_profile = profile_in_force(IXB_DEVICE_CPU) != NULL;
    if (key && strcmp(key, "source") == 0 && has_profile)
        return chosen_source;
    return key && strcmp(key, "install-path") == 0 && *installed_path ? installed_path : NULL;
}
