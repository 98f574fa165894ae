#include "judge/store.h"

#include "common/child.h"
#include "common/path.h"
#include "judge/profile_lines.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

// Every user of the bridge must be able to read an installed profile, whatever root's umask is.
static void make_folders(struct arena *arena, const char *folder) {
    size_t length = strlen(folder);
    for (size_t end = 1; end <= length; end++) {
        const char *part = arena_copy(arena, folder, end);
        if (strchr("/", folder[end]) && mkdir(part, 0755) == 0)
            chmod(part, 0755);
    }
}

const char *store_locate(struct trial *trial) {
    const struct options *options = trial->options;
    if (options->no_profile)
        return NULL;
    const char *path = options->output ? options->output : PROFILE_FILE_NAME;
    if (options->install) {
        path = trial->install_path;
        if (!path)
            give_up("the bridge cannot tell where its configuration folder is. Use --output");
        make_folders(trial->arena, path_folder(trial->arena, path));
    }
    // If the path is a symbolic link, replace its target and keep the link.
    const char *real = path_real(trial->arena, path);
    path = real ? real : path_absolute(trial->arena, path);
    const char *folder = path_folder(trial->arena, path);
    if (access(path_join(trial->arena, folder, "."), W_OK) != 0)
        give_up("the profile cannot be written to %s: %s. Choose a file with --output, or pass "
                "--no-profile",
                folder, strerror(errno));
    return path;
}

const char *store_load(struct trial *trial, const char *path) {
    if (access(path, F_OK) != 0)
        return NULL;
    struct profile profile;
    const char *retry = profile_read(&profile, path) ? profile_adopt(trial, &profile) : NULL;
    profile_release(&profile);
    if (profile.fault == PROFILE_FOREIGN || profile.fault == PROFILE_UNREADABLE)
        give_up("%s is left as it is, because %s. Remove it, or choose another with --output", path,
                profile.reason);
    if (!retry)
        return arena_printf(trial->arena, "%s will be replaced, because %s.", path, profile.reason);
    return *retry ? arena_printf(trial->arena, "In %s, %s.", path, retry) : NULL;
}

// While a temporary file has a name, a signal must not end the trial. Returns the mask to restore.
static sigset_t hold_signals(void) {
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    return before;
}

// `pattern` ends in XXXXXX, and becomes the new file's name. Leaves no file if it fails.
static bool write_new_file(char *pattern, const char *text, mode_t mode) {
    int descriptor = mkostemp(pattern, O_CLOEXEC);
    if (descriptor < 0)
        return false;
    bool written = dprintf(descriptor, "%s", text) == (int)strlen(text) &&
                   fchmod(descriptor, mode) == 0 && fsync(descriptor) == 0;
    int error = errno;
    close(descriptor);
    if (!written)
        unlink(pattern);
    errno = error;
    return written;
}

const char *store_save(struct trial *trial, const char *path) {
    // Another trial may have added to the file meanwhile.
    int folder = open(path_folder(trial->arena, path), O_RDONLY | O_CLOEXEC);
    flock(folder, LOCK_EX);
    store_load(trial, path);
    struct stat old;
    mode_t mode = stat(path, &old) == 0 ? old.st_mode & 0777 : 0644;
    char *temporary = arena_printf(trial->arena, "%s.XXXXXX", path);
    const char *problem = NULL;
    const char *text = profile_compose(trial, OPERATOR_COUNT);
    sigset_t before = hold_signals();
    if (!write_new_file(temporary, text, mode)) {
        problem = strerror(errno);
    } else if (rename(temporary, path) != 0) {
        problem = strerror(errno);
        unlink(temporary);
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
    if (folder >= 0)
        close(folder);
    return problem;
}

// Workers inherit the descriptor, so it must lie above those that child_run replaces.
static int open_unnamed_file(struct arena *arena, const char *folder) {
    char *path = arena_printf(arena, "%s/ixbridge-trial.XXXXXX", folder);
    sigset_t before = hold_signals();
    int first = mkstemp(path);
    if (first >= 0)
        unlink(path);
    sigprocmask(SIG_SETMASK, &before, NULL);
    if (first < 0)
        return -1;
    int descriptor = fcntl(first, F_DUPFD, CHILD_REPLY_FD + 1);
    close(first);
    return descriptor;
}

int store_for_stages(const struct trial *trial, enum operator_id op) {
    const char *folders[] = {getenv("TMPDIR"), "/tmp", "."};
    const char *text = profile_compose(trial, op);
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        int descriptor =
            folders[i] && *folders[i] ? open_unnamed_file(trial->arena, folders[i]) : -1;
        if (descriptor < 0)
            continue;
        if (dprintf(descriptor, "%s", text) == (int)strlen(text))
            return descriptor;
        close(descriptor);
    }
    give_up("no temporary file can be written: %s. Set TMPDIR", strerror(errno));
}
